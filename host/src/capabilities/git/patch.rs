//! Writes changes as a unified diff, with paths relative to the project.

use std::path::Path;

use git2::{AttrCheckFlags, AttrValue, DiffOptions};

use super::changes::MAX_CHANGES;
use super::pair::{Pair, Version, Visible};
use super::{Checkout, failure};
use crate::capabilities::deadline::Deadline;
use crate::contract::git::{ChangeKind, Comparison, Patch};
use crate::contract::{ErrorKind, Result};
use crate::text::one_line;

const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_PATCH_BYTES: usize = 4 << 20;

impl Checkout {
    pub(super) fn diff(&self, what: &Comparison, deadline: &Deadline) -> Result<Patch> {
        let Visible { pairs, hidden } = self.compare(what, deadline)?;
        let mut patch = Patch { text: String::new(), changes: Vec::new(), hidden, truncated: false };
        for pair in pairs {
            deadline.check()?;
            if patch.changes.len() == MAX_CHANGES {
                patch.truncated = true;
                break;
            }
            // Once the text is full, the remaining changes are still listed.
            if !patch.truncated {
                match self.file_diff(&pair) {
                    Ok(Some(text)) => append(&mut patch, &text),
                    Ok(None) => continue,
                    Err(error) if error.kind == ErrorKind::Denied => {
                        patch.hidden += 1;
                        continue;
                    }
                    Err(error) => return Err(error),
                }
            }
            patch.changes.push(pair.into_change());
        }
        Ok(patch)
    }

    /// `None` if the file turns out to be as it was.
    fn file_diff(&self, pair: &Pair) -> Result<Option<String>> {
        let (old_name, new_name) = (one_line(pair.path_before()), one_line(&pair.path));
        let is_working = pair.new.is_some_and(|new| new.id.is_none() && !new.is_submodule());
        if pair.kind() == ChangeKind::Conflicted && !is_working {
            return Ok(Some(format!("* Unmerged path {new_name}\n")));
        }
        let mut text = format!("diff --git a/{old_name} b/{new_name}\n");
        let title_length = text.len();
        text += &match (pair.old.map(|old| old.mode), pair.new.map(|new| new.mode)) {
            (None, Some(mode)) => format!("new file mode {mode:o}\n"),
            (Some(mode), None) => format!("deleted file mode {mode:o}\n"),
            (Some(old), Some(new)) if old != new => format!("old mode {old:o}\nnew mode {new:o}\n"),
            _ => String::new(),
        };
        if pair.old_path.is_some() {
            text += &format!("rename from {old_name}\nrename to {new_name}\n");
        }
        let is_same_blob = matches!((pair.old, pair.new), (Some(old), Some(new)) if old.id == new.id);
        if !is_same_blob {
            let from = pair.old.map_or_else(|| "/dev/null".to_owned(), |_| format!("a/{old_name}"));
            let to = pair.new.map_or_else(|| "/dev/null".to_owned(), |_| format!("b/{new_name}"));
            text += &self.body(pair, is_working, &from, &to)?;
        }
        Ok((text.len() > title_length || pair.kind() == ChangeKind::Conflicted).then_some(text))
    }

    fn body(&self, pair: &Pair, is_working: bool, from: &str, to: &str) -> Result<String> {
        let (Some(old), Some(mut new)) =
            (self.contents(pair.path_before(), pair.old)?, self.contents(&pair.path, pair.new)?)
        else {
            return Ok(format!("Files {from} and {to} differ, and are over {} MiB\n", MAX_FILE_BYTES >> 20));
        };
        let is_binary = [&old, &new].iter().any(|bytes| memchr::memchr(0, bytes).is_some());
        if is_working && !is_binary && has_crlf(&new) && !has_crlf(&old) && self.stores_with_lf(pair) {
            new = with_lf(&new);
        }
        if old == new {
            return Ok(String::new());
        }
        if is_binary || self.attribute(pair, "diff") == AttrValue::False {
            return Ok(format!("Binary files {from} and {to} differ\n"));
        }
        Ok(format!("--- {from}\n+++ {to}\n{}", hunks(&old, &new).map_err(failure)?))
    }

    /// `None` if the file is too large to compare.
    fn contents(&self, path: &str, version: Option<Version>) -> Result<Option<Vec<u8>>> {
        let Some(version) = version else { return Ok(Some(Vec::new())) };
        match version.id {
            Some(id) if version.is_submodule() => Ok(Some(format!("Subproject commit {id}\n").into_bytes())),
            Some(id) => self.blob(path, id, MAX_FILE_BYTES),
            None if version.is_submodule() => Ok(Some(b"Subproject checkout\n".to_vec())),
            None => self.project.read_unfollowed(path, MAX_FILE_BYTES),
        }
    }

    /// Whether git would turn this file's CRLF into LF on adding it.
    fn stores_with_lf(&self, pair: &Pair) -> bool {
        match (self.attribute(pair, "text"), self.attribute(pair, "eol")) {
            (AttrValue::False, _) => false,
            (AttrValue::Unspecified, AttrValue::Unspecified) => self.git.config().is_ok_and(|config| {
                config.get_bool("core.autocrlf").unwrap_or(false)
                    || config.get_string("core.autocrlf").is_ok_and(|value| value == "input")
            }),
            _ => true,
        }
    }

    fn attribute(&self, pair: &Pair, name: &str) -> AttrValue<'_> {
        let path = format!("{}{}", self.prefix, pair.path);
        let value = self.git.get_attr_bytes(Path::new(&path), name, AttrCheckFlags::FILE_THEN_INDEX);
        AttrValue::from_bytes(value.ok().flatten())
    }
}

/// Adds as many whole lines of `text` as fit.
fn append(patch: &mut Patch, text: &str) {
    let room = MAX_PATCH_BYTES - patch.text.len();
    patch.truncated = text.len() > room;
    let end = memchr::memrchr(b'\n', &text.as_bytes()[..room.min(text.len())]).map_or(0, |at| at + 1);
    patch.text += &text[..end];
}

/// Compares bare buffers, so that no driver from the repository's config takes part.
fn hunks(old: &[u8], new: &[u8]) -> Result<String, git2::Error> {
    let mut options = DiffOptions::new();
    options.force_text(true).indent_heuristic(true);
    let patch = git2::Patch::from_buffers(old, None, new, None, Some(&mut options))?;
    let mut text = String::new();
    for at in 0..patch.num_hunks() {
        let (hunk, lines) = patch.hunk(at)?;
        text += &String::from_utf8_lossy(hunk.header());
        for number in 0..lines {
            let line = patch.line_in_hunk(at, number)?;
            // The other origins mark the note that a file has no final line break.
            if matches!(line.origin(), ' ' | '+' | '-') {
                text.push(line.origin());
            }
            text += &String::from_utf8_lossy(line.content());
        }
    }
    Ok(text)
}

fn has_crlf(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\r\n").is_some()
}

fn with_lf(bytes: &[u8]) -> Vec<u8> {
    let is_kept = |&(at, &byte): &(usize, &u8)| byte != b'\r' || bytes.get(at + 1) != Some(&b'\n');
    bytes.iter().enumerate().filter(is_kept).map(|(_, &byte)| byte).collect()
}
