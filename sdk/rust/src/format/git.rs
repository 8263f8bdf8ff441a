//! A repository's state, history and diffs.

use super::one_line;
use crate::wit::git::{Change, ChangeKind, Commit, History, Patch, WorkTree};

/// Staged and unstaged changes, one a line; empty if there are none.
pub fn status(tree: &WorkTree) -> String {
    let mut lines = Vec::new();
    for (heading, changes) in [("Staged:", &tree.staged), ("Unstaged:", &tree.unstaged)] {
        if !changes.is_empty() {
            lines.push(heading.to_owned());
            lines.extend(changes.iter().map(change));
        }
    }
    if tree.truncated {
        lines.push("[truncated: more changes left out]".into());
    }
    lines.join("\n")
}

fn change(change: &Change) -> String {
    let kind = match change.kind {
        ChangeKind::Added => "added",
        ChangeKind::Modified => "modified",
        ChangeKind::Deleted => "deleted",
        ChangeKind::Renamed => "renamed",
        ChangeKind::Untracked => "untracked",
        ChangeKind::Conflicted => "conflicted",
    };
    let from = change.old_path.as_ref().map(|path| format!("{path} -> ")).unwrap_or_default();
    one_line(&format!("  {kind}: {from}{}", change.path))
}

/// One commit a line: its short hash, date, author and subject.
pub fn log(history: &History) -> String {
    let line = |Commit { id, author, time, message }: &Commit| {
        one_line(&format!("{id:.7} {time:.10} {author}: {}", message.lines().next().unwrap_or_default()))
    };
    let mut lines: Vec<_> = history.commits.iter().map(line).collect();
    if history.truncated {
        lines.push("[truncated: older commits left out]".into());
    }
    lines.join("\n")
}

/// A unified diff; empty if nothing changed. Notes on what it lacks come first, where they
/// outlast any shortening.
pub fn patch(patch: &Patch) -> String {
    let mut text = String::new();
    if patch.hidden > 0 {
        let plural = if patch.hidden == 1 { "" } else { "s" };
        text += &format!("[{} changed file{plural} hidden from this pack]\n", patch.hidden);
    }
    if patch.truncated {
        text += "[truncated: the end of this diff left out]\n";
    }
    text + &patch.text
}
