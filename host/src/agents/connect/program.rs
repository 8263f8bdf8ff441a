//! The program that an entry starts. `npx` and `uvx` run it from a cache that may be cleared, and starting
//! the server through them would then need the network. So the entry gets a copy in a folder of our own.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::config::Setup;
use crate::error::{Context, Result};
use crate::platform;
use crate::storage::Staged;

/// Those of npm, of pnpm and of pipx on Windows, and the systems' own.
const CACHES: [&str; 5] = ["_npx", "dlx", "Cache", ".cache", "Caches"];
/// Those of uv, Bun and Yarn, which end in a version or an id.
const NUMBERED_CACHES: [&str; 4] = ["archive-v", "environments-v", "bunx-", "dlx-"];
const RETIRED: &str = "retired-";

pub struct Program {
    pub path: PathBuf,
    /// Whether it is a copy that has just been made or replaced.
    pub is_new_copy: bool,
}

impl Program {
    /// This program, at a path that lasts.
    pub fn lasting(setup: &Setup) -> Result<Self> {
        let running = std::env::current_exe().context("cannot find this program's path")?;
        if !is_cached(&running) {
            return Ok(Self { path: running, is_new_copy: false });
        }
        let path = copy_path(setup).context("there is no home folder; set HOME")?;
        let bytes = fs::read(&running).cannot("read", &running)?;
        let is_new_copy = !fs::read(&path).is_ok_and(|old| old == bytes);
        if is_new_copy {
            replace(&path, &bytes).cannot("write", &path)?;
        }
        platform::make_executable(&path).cannot("write", &path)?;
        Ok(Self { path, is_new_copy })
    }

    /// The same, but only if there is a copy already.
    pub fn renewed(setup: &Setup) -> Result<Option<Self>> {
        copy_path(setup).filter(|path| path.exists()).map(|_| Self::lasting(setup)).transpose()
    }
}

fn copy_path(setup: &Setup) -> Option<PathBuf> {
    Some(setup.locations.state.as_ref()?.join("bin").join(format!("prompthost{EXE_SUFFIX}")))
}

fn is_cached(program: &Path) -> bool {
    program.iter().filter_map(|name| name.to_str()).any(|name| {
        let mut numbers = NUMBERED_CACHES.iter().filter_map(|start| name.strip_prefix(start));
        CACHES.contains(&name) || numbers.any(|it| it.starts_with(|c: char| c.is_ascii_digit()))
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    platform::create_private_folder(folder)?;
    let staged = Staged::new(path, bytes)?;
    // Windows lets a running program be renamed, but not replaced or deleted.
    if cfg!(windows) && path.exists() {
        fs::rename(path, folder.join(format!("{RETIRED}{}", std::process::id())))?;
    }
    staged.commit()?;
    for file in fs::read_dir(folder)?.flatten() {
        if file.file_name().to_string_lossy().starts_with(RETIRED) {
            let _ = fs::remove_file(file.path());
        }
    }
    Ok(())
}
