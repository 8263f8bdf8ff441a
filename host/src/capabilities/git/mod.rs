//! The `git` capability: the project's repository, read in this process and never written.

mod attributes;
mod blame;
mod changes;
mod convert;
mod discover;
mod disk;
mod entry;
mod examine;
mod excludes;
mod footprints;
mod history;
mod hunks;
mod imports;
mod index;
mod log;
mod mailmap;
mod moved;
mod pair;
mod patch;
mod pipes;
mod renames;
mod revision;
mod selection;
mod survey;
mod tags;
mod trees;
mod unit;
mod unstaged;
mod walk;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cap_std::fs::Dir;
pub use footprints::Footprint;
use git2::{Config, ErrorClass, ErrorCode};
pub use unit::{CAPABILITY, open};

use super::Private;
use super::deadline::Deadline;
use super::files::{Folder, Gate, Rules};
use crate::error::{Error, Result};

/// The project's part of a repository.
#[derive(Clone)]
pub struct Repository(Arc<Mutex<Checkout>>);

struct Checkout {
    git: git2::Repository,
    /// The top of the working tree, with no grant applied.
    top: Arc<Dir>,
    /// The project's path in the repository, with a final `/`; empty at its top.
    prefix: String,
    /// Working files are read through this and not by libgit2, which opens them by path.
    project: Folder,
    /// Judges the far side of a rename that crosses the project's edge.
    surroundings: Gate,
}

impl Repository {
    /// Opens the repository that holds `project`, which is canonical. Denials quote the config
    /// header `table`.
    pub fn open(project: &Path, table: Arc<str>, rules: Arc<Rules>, private: Arc<Private>) -> Result<Self> {
        let (git, top) = discover::open(project)?;
        let mut prefix = String::new();
        for name in project.iter().skip(top.iter().count()) {
            let name = name.to_str().ok_or_else(|| {
                Error::failed("the project's path in its repository is not UTF-8; rename the folder")
            })?;
            prefix.extend([name, "/"]);
        }
        let surroundings = Gate::new(top, table.clone(), Arc::new(rules.without_allow()), private.clone())?;
        let project = Folder::open(project, table, rules, private)?;
        let top = Dir::open_ambient_dir(top, cap_std::ambient_authority())
            .map_err(|error| disk::unreadable("the repository's folder", &error))?;
        Ok(Self(Arc::new(Mutex::new(Checkout { git, top: Arc::new(top), prefix, project, surroundings }))))
    }

    /// Local branches, then remote ones.
    pub fn branches(&self, deadline: &Deadline) -> Result<Vec<String>> {
        self.checkout(deadline)?.branches(deadline)
    }

    /// Whether `word` names a commit. A few hex digits that happen to start a hash do not.
    pub fn has_revision(&self, word: &str, deadline: &Deadline) -> Result<bool> {
        let id = self.checkout(deadline)?.commit(word, deadline)?.id().to_string();
        Ok(word.len() >= 7 || !id.starts_with(&word.to_ascii_lowercase()))
    }

    fn checkout(&self, deadline: &Deadline) -> Result<MutexGuard<'_, Checkout>> {
        deadline.check()?;
        Ok(self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Checkout {
    fn config(&self) -> Result<Config> {
        self.git.config().and_then(|mut config| config.snapshot()).map_err(failure)
    }
}

/// libgit2's own words name host paths, so they go only to the log.
fn failure(error: git2::Error) -> Error {
    tracing::warn!("git: {}", crate::text::one_line(error.message()));
    Error::failed(match (error.code(), error.class()) {
        (ErrorCode::Owner, _) => {
            "the git repository belongs to another user; if you trust it, add it to git's `safe.directory`"
        }
        (ErrorCode::NotFound, ErrorClass::Odb) => {
            "the git repository lacks an object that this needs; in a partial clone, git fetches it when you run \
             the same diff, log or blame"
        }
        (_, ErrorClass::Config) => "git's config cannot be read; `git config --list` shows where it is wrong",
        _ => "the git repository cannot be read; the server's log says why",
    })
}
