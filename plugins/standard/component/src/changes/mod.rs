//! Prompts about a diff: given, from the project's repository, or from GitHub.

mod base;
pub mod branch_review;
mod callers;
pub mod commit_message;
mod commits;
mod edits;
mod github;
mod importers;
mod pull_request;
pub mod release_notes;
pub mod review;
mod series;
pub mod summary;
mod touched;

use prompthost_sdk::wit::git::Patch;
use prompthost_sdk::{Arguments, Cut, Error, Reply, Result, format};

/// Suggests nothing, so that no typed word can take the place of the repository's changes.
fn by_name_only(_: &str, _: &Arguments) -> Result<Vec<String>> {
    Ok(Vec::new())
}

/// Adds a diff as a paragraph.
fn show_diff(reply: Reply, diff: String) -> Reply {
    reply.fenced_as("the diff", diff, "diff").cut(Cut::Diff).text("\n\n")
}

/// Adds the repository's diff, or fails with `if_empty`.
fn show_patch(mut reply: Reply, patch: &Patch, if_empty: &str) -> Result<Reply> {
    if patch.changes.is_empty() {
        return Err(Error::invalid_argument(match patch.hidden {
            0 => if_empty,
            _ => "every changed file is a secret or outside this pack's grant, so there is nothing to show",
        }));
    }
    // The model should learn of every file, also where the diff has lost its end.
    if patch.truncated {
        let paths: Vec<_> = patch.changes.iter().map(|change| format::one_line(&change.path)).collect();
        reply = reply
            .text(format!("The changed files, {} in all:\n\n", paths.len()))
            .fenced_as("the list of files", paths.join("\n"), "")
            .text("\n\n");
    }
    Ok(show_diff(reply, format::patch(patch)))
}
