//! A changed file, and how much of the change the pack may see.

use git2::{Delta, FileMode, Oid};

use super::Checkout;
use crate::capabilities::files::{Gate, Kind, is_plain};
use crate::contract::git::{Change, ChangeKind};

/// One state of a file.
#[derive(Clone, Copy, PartialEq)]
pub struct Version {
    /// `None`: what is in the working tree.
    pub id: Option<Oid>,
    pub mode: i32,
}

impl Version {
    pub fn is_submodule(self) -> bool {
        self.mode == i32::from(FileMode::Commit)
    }
}

/// A file before and after.
pub struct Pair {
    pub path: String,
    /// The path before a rename.
    pub old_path: Option<String>,
    pub old: Option<Version>,
    pub new: Option<Version>,
    pub status: Delta,
}

impl Pair {
    pub fn kind(&self) -> ChangeKind {
        match (self.status, self.old, self.new) {
            (Delta::Conflicted, ..) => ChangeKind::Conflicted,
            (Delta::Untracked, ..) => ChangeKind::Untracked,
            (_, None, _) => ChangeKind::Added,
            (_, _, None) => ChangeKind::Deleted,
            _ if self.old_path.is_some() => ChangeKind::Renamed,
            _ => ChangeKind::Modified,
        }
    }

    pub fn path_before(&self) -> &str {
        self.old_path.as_deref().unwrap_or(&self.path)
    }

    pub fn into_change(self) -> Change {
        Change { kind: self.kind(), path: self.path, old_path: self.old_path }
    }

    /// What is left of a rename whose new side has gone.
    pub fn without_new(self) -> Self {
        Self { path: self.old_path.unwrap_or(self.path), old_path: None, new: None, ..self }
    }
}

/// Changes as the pack sees them: sorted, with paths relative to the project.
pub struct Visible {
    pub pairs: Vec<Pair>,
    pub hidden: u32,
}

impl Checkout {
    pub(super) fn visible(&self, pairs: Vec<Pair>) -> Visible {
        let inside = |path: &str| path.starts_with(&self.prefix);
        let permits = |path: &str| match path.strip_prefix(&self.prefix) {
            Some(relative) => shows(self.project.gate(), relative),
            None => shows(&self.surroundings, path),
        };
        let mut visible = Visible { pairs: Vec::new(), hidden: 0 };
        for pair in pairs {
            let is_permitted = permits(&pair.path) && pair.old_path.as_deref().is_none_or(permits);
            let mut pair = match (inside(pair.path_before()), inside(&pair.path)) {
                (false, false) => continue,
                _ if !is_permitted => {
                    visible.hidden += 1;
                    continue;
                }
                (true, true) => pair,
                (false, true) => Pair { old_path: None, old: None, ..pair },
                (true, false) => pair.without_new(),
            };
            for path in std::iter::once(&mut pair.path).chain(&mut pair.old_path) {
                path.drain(..self.prefix.len());
            }
            visible.pairs.push(pair);
        }
        visible.pairs.sort_by(|a, b| a.path.cmp(&b.path));
        visible
    }
}

/// An untracked repository is listed as one folder, with a final `/`.
fn shows(gate: &Gate, path: &str) -> bool {
    let (path, kind) = path.strip_suffix('/').map_or((path, Kind::File), |folder| (folder, Kind::Folder));
    is_plain(path) && gate.permits(path, kind)
}
