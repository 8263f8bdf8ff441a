//! Which files differ between two states.

use std::collections::HashMap;
use std::path::Path;

use git2::{
    Binding, Delta, Diff, DiffFile, DiffFindOptions, DiffOptions, Index, IndexEntryExtendedFlag, Tree,
};

use super::pair::{Pair, Version, Visible};
use super::{Checkout, failure};
use crate::capabilities::deadline::Deadline;
use crate::capabilities::files::is_plain;
use crate::contract::Result;
use crate::contract::git::{Change, Comparison, WorkTree};

pub const MAX_CHANGES: usize = 10_000;
/// Finding edited renames compares each added file with each deleted one, and cannot be
/// interrupted. Past these, only unchanged files are found to be renamed.
const MAX_RENAME_PAIRS: usize = 250_000;
const MAX_RENAME_BYTES: u64 = 128 << 20;
const MAX_RENAME_SOURCES: usize = 5000;
/// The index stage that holds our side of a conflict.
const OURS: i32 = 2;

impl Checkout {
    pub(super) fn status(&self, deadline: &Deadline) -> Result<WorkTree> {
        let mut staged = self.staged("HEAD", deadline)?;
        staged.retain(|pair| pair.status != Delta::Conflicted);
        let staged = self.visible(staged).pairs;
        let unstaged = self.visible(self.unstaged(true, deadline)?).pairs;
        let truncated = staged.len().max(unstaged.len()) > MAX_CHANGES;
        let changes = |pairs: Vec<Pair>| -> Vec<Change> {
            pairs.into_iter().take(MAX_CHANGES).map(Pair::into_change).collect()
        };
        Ok(WorkTree { staged: changes(staged), unstaged: changes(unstaged), truncated })
    }

    pub(super) fn compare(&self, what: &Comparison, deadline: &Deadline) -> Result<Visible> {
        let tree = |commit: git2::Commit<'_>| self.git.find_tree(commit.tree_id()).map_err(failure);
        let pairs = match what {
            Comparison::Staged => self.staged("HEAD", deadline)?,
            Comparison::Unstaged => self.unstaged(false, deadline)?,
            Comparison::Since(revision) => {
                chain(self.staged(revision, deadline)?, self.unstaged(false, deadline)?)
            }
            Comparison::Between((old, new)) => {
                let (old, new) = (self.commit(old, deadline)?, self.commit(new, deadline)?);
                self.between(&tree(old)?, &tree(new)?, deadline)?
            }
            Comparison::Forked((base, new)) => {
                let (base, new) = (self.commit(base, deadline)?, self.commit(new, deadline)?);
                let fork = self.fork_point(&base, &new)?;
                self.between(&tree(fork)?, &tree(new)?, deadline)?
            }
        };
        Ok(self.visible(pairs))
    }

    /// Over the whole repository, like `staged`, so that a rename into the project is known as one.
    fn between(&self, old: &Tree<'_>, new: &Tree<'_>, deadline: &Deadline) -> Result<Vec<Pair>> {
        let diff = self.git.diff_tree_to_tree(Some(old), Some(new), Some(&mut options())).map_err(failure)?;
        self.with_renames(diff, deadline)
    }

    fn staged(&self, revision: &str, deadline: &Deadline) -> Result<Vec<Pair>> {
        let (tree, index) = (self.tree_if_any(revision, deadline)?, self.git.index().map_err(failure)?);
        let diff = self
            .git
            .diff_tree_to_index(tree.as_ref(), Some(&index), Some(&mut options()))
            .map_err(failure)?;
        let mut pairs = self.with_renames(diff, deadline)?;
        pairs.retain(|pair| {
            pair.old.is_some() || !is_marked(&index, pair, IndexEntryExtendedFlag::INTENT_TO_ADD)
        });
        Ok(pairs)
    }

    fn unstaged(&self, with_untracked: bool, deadline: &Deadline) -> Result<Vec<Pair>> {
        deadline.check()?;
        let index = self.git.index().map_err(failure)?;
        let mut options = options();
        // A submodule's checkout is another repository, which must not be opened.
        options
            .ignore_submodules(true)
            .include_untracked(with_untracked)
            .recurse_untracked_dirs(with_untracked);
        if let Some(folder) = self.prefix.strip_suffix('/') {
            options.disable_pathspec_match(true).pathspec(folder).map_err(failure)?;
        }
        let diff = self.git.diff_index_to_workdir(Some(&index), Some(&mut options)).map_err(failure)?;
        deadline.check()?;
        let mut pairs = pairs_of(&diff);
        // libgit2 takes what a sparse checkout leaves out for deleted.
        pairs.retain(|pair| !is_marked(&index, pair, IndexEntryExtendedFlag::SKIP_WORKTREE));
        for pair in &mut pairs {
            pair.new = pair.new.map(|new| Version { id: None, ..new });
            if pair.status == Delta::Conflicted {
                let ours = index_entry(&index, pair, OURS);
                pair.old = ours.map(|ours| Version { id: Some(ours.id), mode: ours.mode as i32 });
            } else if pair.new.is_some() && is_marked(&index, pair, IndexEntryExtendedFlag::INTENT_TO_ADD) {
                pair.old = None;
            }
        }
        Ok(pairs)
    }

    fn with_renames(&self, mut diff: Diff<'_>, deadline: &Deadline) -> Result<Vec<Pair>> {
        deadline.check()?;
        let (mut added, mut deleted) = (Vec::new(), Vec::new());
        for delta in diff.deltas() {
            match delta.status() {
                Delta::Added => added.push(delta.new_file().id()),
                Delta::Deleted => deleted.push(delta.old_file().id()),
                _ => {}
            }
        }
        if !added.is_empty() && !deleted.is_empty() {
            let objects = self.git.odb().map_err(failure)?;
            let sizes = added.iter().chain(&deleted).filter_map(|id| objects.read_header(*id).ok());
            let is_too_much = added.len().saturating_mul(deleted.len()) > MAX_RENAME_PAIRS
                || sizes.fold(0, |sum: u64, (size, _)| sum.saturating_add(size as u64)) > MAX_RENAME_BYTES;
            let mut options = DiffFindOptions::new();
            options.renames(true).exact_match_only(is_too_much).rename_limit(MAX_RENAME_SOURCES);
            diff.find_similar(Some(&mut options)).map_err(failure)?;
            deadline.check()?;
        }
        Ok(pairs_of(&diff))
    }
}

fn options() -> DiffOptions {
    let mut options = DiffOptions::new();
    // Unless told not to, libgit2 writes fresh file times to the index.
    options.update_index(false).include_typechange(true);
    options
}

/// A name that is not UTF-8 gets a NUL, so that it is not plain and counts as hidden.
fn path_of(file: &DiffFile<'_>) -> String {
    let bytes = file.path_bytes().unwrap_or_default();
    str::from_utf8(bytes).map_or_else(|_| format!("{}\0", String::from_utf8_lossy(bytes)), str::to_owned)
}

/// As git reads it. Other tools have written modes such as 100600, on which `DiffFile::mode` panics.
fn mode_of(file: &DiffFile<'_>) -> i32 {
    // SAFETY: the pointer is into the diff that `file` borrows, which cannot change meanwhile.
    let mode = i32::from(unsafe { (*file.raw()).mode });
    match mode & 0o170000 {
        0o100000 if mode & 0o100 != 0 => 0o100755,
        0o100000 => 0o100644,
        other_type => other_type,
    }
}

fn pairs_of(diff: &Diff<'_>) -> Vec<Pair> {
    let version =
        |file: &DiffFile<'_>| file.exists().then(|| Version { id: Some(file.id()), mode: mode_of(file) });
    diff.deltas()
        .map(|delta| {
            let (old, new, status) = (delta.old_file(), delta.new_file(), delta.status());
            let old_path = (status == Delta::Renamed).then(|| path_of(&old));
            Pair { path: path_of(&new), old_path, old: version(&old), new: version(&new), status }
        })
        .filter(|pair| pair.status != Delta::Modified || pair.old != pair.new)
        .collect()
}

fn index_entry(index: &Index, pair: &Pair, stage: i32) -> Option<git2::IndexEntry> {
    // git2 panics on any other path.
    is_plain(&pair.path).then(|| index.get_path(Path::new(&pair.path), stage)).flatten()
}

fn is_marked(index: &Index, pair: &Pair, flag: IndexEntryExtendedFlag) -> bool {
    index_entry(index, pair, 0).is_some_and(|entry| entry.flags_extended & flag.bits() != 0)
}

/// From a revision to the working tree, by way of the index.
fn chain(staged: Vec<Pair>, unstaged: Vec<Pair>) -> Vec<Pair> {
    let mut later: HashMap<String, Pair> =
        unstaged.into_iter().map(|pair| (pair.path.clone(), pair)).collect();
    let mut pairs: Vec<Pair> = staged
        .into_iter()
        .map(|pair| match later.remove(&pair.path) {
            Some(Pair { new: None, .. }) => pair.without_new(),
            Some(Pair { new, .. }) => Pair { new, ..pair },
            None => pair,
        })
        .filter(|pair| pair.old.is_some() || pair.new.is_some())
        .collect();
    pairs.extend(later.into_values());
    pairs
}
