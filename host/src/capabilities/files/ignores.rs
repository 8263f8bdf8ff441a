//! The `.gitignore` files that apply in a folder, read through its handle.

use std::rc::Rc;

use cap_std::fs::Dir;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::open::OpenFile;
use super::path::join;
use crate::contract::{Error, Result};
use crate::text::quote;

pub const FILE_NAME: &str = ".gitignore";
const MAX_BYTES: u64 = 256 << 10;

/// A chain from the innermost file outwards, which sibling folders share.
#[derive(Clone, Default)]
pub struct Ignores(Option<Rc<Layer>>);

struct Layer {
    patterns: Gitignore,
    /// How many bytes of a path name this file's folder.
    prefix: usize,
    outer: Ignores,
}

impl Ignores {
    /// These and the file in `dir`, whose real path is `real`. Like git, it passes over a
    /// file that is a link or is unreadable, and a line that is no pattern.
    pub fn and_in(&self, dir: &Dir, real: &str) -> Result<Self> {
        let Ok(bytes) = OpenFile::within(dir, FILE_NAME).and_then(|file| file.read(MAX_BYTES)) else {
            return Ok(self.clone());
        };
        let too_large = || {
            let (path, limit) = (quote(&join(real, FILE_NAME)), MAX_BYTES >> 10);
            Error::failed(format!("{path} is over {limit} KiB or too intricate to match; shorten it"))
        };
        let bytes = bytes.ok_or_else(too_large)?;
        let mut builder = GitignoreBuilder::new(".");
        for line in encoding_rs::UTF_8.decode(&bytes).0.lines() {
            let _ = builder.add_line(None, line);
        }
        let patterns = builder.build().map_err(|_| too_large())?;
        Ok(Self(Some(Rc::new(Layer { patterns, prefix: join(real, "").len(), outer: self.clone() }))))
    }

    /// Whether git ignores the entry at the real path `real`.
    pub fn cover(&self, real: &str, is_folder: bool) -> bool {
        std::iter::successors(self.0.as_deref(), |layer| layer.outer.0.as_deref())
            .map(|layer| layer.patterns.matched(&real[layer.prefix..], is_folder))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}
