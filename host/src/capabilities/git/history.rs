//! Commits, and files as they were.

use std::borrow::Cow;
use std::time::{Duration, SystemTime};

use git2::Oid;

use super::mailmap::Mailmap;
use super::pair::Version;
use super::walk::Finder;
use super::{Checkout, failure};
use crate::capabilities::deadline::Deadline;
use crate::capabilities::files::{Gate, Kind, MAX_READ, is_a_folder, too_large};
use crate::contract::git::Commit;
use crate::error::{Error, Result};
use crate::text::{quote, shorten};

const MAX_MESSAGE_BYTES: usize = 64 << 10;
/// The end of the year 9999, past which RFC 3339 has no dates.
const LAST_SECOND: i64 = 253_402_300_799;

impl Checkout {
    pub(super) fn read(&self, revision: &str, path: &str, deadline: &Deadline) -> Result<Vec<u8>> {
        let gate = self.project.gate();
        let path = gate.relative(path)?;
        gate.check(&path, Kind::File)?;
        let (.., bytes) = self.file_at(revision, &path, deadline)?;
        Ok(gate.mask(&path, bytes))
    }

    /// The commit, and the id and unmasked bytes of its regular file at a plain path that is permitted.
    pub(super) fn file_at(
        &self,
        revision: &str,
        path: &str,
        deadline: &Deadline,
    ) -> Result<(git2::Commit<'_>, Oid, Vec<u8>)> {
        let commit = self.commit(revision, deadline)?;
        match Finder::default().find(&self.git, &commit, &[&self.prefix, path].concat())? {
            None => {
                let revision = quote(if revision.is_empty() { "HEAD" } else { revision });
                Err(Error::not_found(format!("{} does not exist at {revision}", quote(path))))
            }
            Some(version) if version.tree().is_some() => Err(is_a_folder(path)),
            Some(version @ Version { id: Some(id), .. }) if version.is_regular() => {
                Ok((commit, id, self.blob(path, id, MAX_READ)?.ok_or_else(|| too_large(path))?))
            }
            _ => {
                Err(Error::invalid(format!("{} is a link or a submodule; name a regular file", quote(path))))
            }
        }
    }

    /// The unmasked bytes of a version of `path`, or `None` if there are more than `limit`.
    pub(super) fn blob(&self, path: &str, id: Oid, limit: u64) -> Result<Option<Vec<u8>>> {
        let bytes = self.stored(id, limit)?;
        self.project.gate().check_contents(path, path, bytes.as_deref().unwrap_or_default())?;
        Ok(bytes)
    }

    /// Like [`Checkout::blob`], but not even checked.
    pub(super) fn stored(&self, id: Oid, limit: u64) -> Result<Option<Vec<u8>>> {
        let (size, _) = self.git.odb().map_err(failure)?.read_header(id).map_err(failure)?;
        if size as u64 > limit {
            return Ok(None);
        }
        Ok(Some(self.git.find_blob(id).map_err(failure)?.content().to_vec()))
    }

    /// Describes commits as git does, with each author by the name that `.mailmap` gives.
    pub(super) fn describer(&self) -> impl Fn(&git2::Commit<'_>) -> Commit {
        let mailmap = Mailmap::of(self);
        move |commit| describe(commit, &mailmap, self.project.gate())
    }
}

fn describe(commit: &git2::Commit<'_>, mailmap: &Mailmap, gate: &Gate) -> Commit {
    let author = commit.author();
    let name = decoded(commit, author.name_bytes());
    Commit {
        id: commit.id().to_string(),
        author: masked(mailmap.name(&decoded(commit, author.email_bytes()), &name).unwrap_or(&name), gate),
        time: rfc3339(author.when()),
        message: message(commit, gate),
    }
}

pub fn message(commit: &git2::Commit<'_>, gate: &Gate) -> String {
    masked(&decoded(commit, commit.message_bytes()), gate)
}

fn decoded<'a>(commit: &git2::Commit<'_>, bytes: &'a [u8]) -> Cow<'a, str> {
    let label = commit.message_encoding().ok().flatten();
    let encoding = label.and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()));
    encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes).0
}

/// A message or a name, masked and then bounded.
pub fn masked(text: &str, gate: &Gate) -> String {
    shorten(String::from_utf8_lossy(&gate.mask("", text.into())).trim_end(), MAX_MESSAGE_BYTES).into_owned()
}

/// In the author's own time zone.
pub fn rfc3339(time: git2::Time) -> String {
    let offset = time.offset_minutes();
    let local = time.seconds().saturating_add(i64::from(offset) * 60).clamp(0, LAST_SECOND);
    let clock = humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_secs(local as u64));
    let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.unsigned_abs());
    format!("{}{sign}{:02}:{:02}", clock.to_string().trim_end_matches('Z'), minutes / 60, minutes % 60)
}
