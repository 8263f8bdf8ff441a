//! `assets`, `settings` and `log`, which need no grant.

use super::{Answer, Exceeded, State, bounded};
use crate::capabilities::assets::Look;
use crate::contract::{assets, log, settings};
use crate::text;

const MAX_OBSERVATIONS: usize = 10_000;
const MAX_OBSERVED_BYTES: usize = 2 << 20;

impl State {
    fn look(&mut self, look: impl FnOnce(String) -> Look, path: &str) -> wasmtime::Result<()> {
        bounded(path)?;
        if !self.observes_assets {
            return Ok(());
        }
        let observed = &mut self.trace.observed;
        let before = observed.count();
        observed.note(look(path.into()), &self.assets);
        self.observed_bytes += (observed.count() - before) * path.len();
        if observed.count() > MAX_OBSERVATIONS || self.observed_bytes > MAX_OBSERVED_BYTES {
            let message = format!("it looked at more than {MAX_OBSERVATIONS} files, or 2 MiB of paths");
            return Err(Exceeded(message).into());
        }
        Ok(())
    }

    /// The host copies an asset before the guest has to make room for it, so its size is checked first.
    fn asset(&mut self, path: &str) -> Answer<&[u8]> {
        self.look(Look::Read, path)?;
        let bytes = self.assets.read(path).map(|bytes| &bytes[..]);
        self.check_memory(bytes.as_ref().map_or(0, |bytes| bytes.len() as u64))?;
        Ok(bytes)
    }
}

impl assets::Host for State {
    fn read(&mut self, path: String) -> Answer<Vec<u8>> {
        Ok(self.asset(&path)?.map(<[u8]>::to_vec))
    }

    fn read_text(&mut self, path: String) -> Answer<String> {
        Ok(self.asset(&path)?.and_then(|bytes| text::decode(&path, bytes)).map(String::from))
    }

    fn paths(&mut self, prefix: String) -> wasmtime::Result<Vec<String>> {
        self.look(Look::Paths, &prefix)?;
        Ok(self.assets.paths(&prefix).map(String::from).collect())
    }
}

impl settings::Host for State {
    fn get(&mut self, key: String) -> wasmtime::Result<Option<String>> {
        bounded(&key)?;
        Ok(self.tenant.settings.get(&key).cloned())
    }
}

impl log::Host for State {
    fn write(&mut self, level: log::Level, message: String) -> wasmtime::Result<()> {
        self.log.write(&self.tenant, level, &message)
    }
}
