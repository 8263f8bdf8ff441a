//! What the project's other files add to a prompt. Context is a bonus: what cannot be read in time is
//! left out, and never fails a prompt. What git ignores is left out too, as nobody asked for it.

mod attributes;
pub mod ecosystems;
mod file;
pub mod manifest;
pub mod overview;
pub mod related;
pub mod test_file;

use prompthost_sdk::Result;
use prompthost_sdk::wit::files::{self, Entry, Folder, Found, Part, Query};

pub use self::file::{File, Paragraphs, START_BYTES};
use crate::patience::Patience;
use crate::{is_among, optional, outline};

const MAX_FILE_BYTES: u64 = 2 << 20;
const HUGE_ENTRIES: u32 = 20_000;
const ASIDES: &str = "doc docs example examples samples playground benchmarks fixtures vendor";
const CHANGELOGS: &str = "changelog changes history news releases release-notes release_notes";
/// How many manifests or config files one folder contributes.
const FILES_PER_FOLDER: usize = 8;

/// The user's project, if there is one and the pack may read it.
pub struct Project {
    folder: Option<Folder>,
    patience: Patience,
}

impl Project {
    /// Starts the time that context may take, so a prompt calls it first.
    pub fn open() -> Result<Self> {
        Ok(Self { patience: Patience::start(), folder: optional(files::open("project"))? })
    }

    /// Whether the time for context is over.
    pub fn is_late(&self) -> bool {
        self.patience.is_over()
    }

    /// A text file that is neither empty, huge nor ignored.
    pub fn read(&self, path: &str) -> Option<File> {
        let entry = self.listed(path).filter(|entry| entry.size <= MAX_FILE_BYTES)?;
        let text = self.folder.as_ref()?.excerpt(&entry.path, Part::All).ok()?.text;
        (!text.trim().is_empty()).then_some(File { path: entry.path, text })
    }

    /// Whether a search of it might take all the time that a prompt has.
    pub fn is_huge(&self) -> bool {
        let listing = self.folder.as_ref().and_then(|it| it.walk("", u32::MAX, HUGE_ENTRIES).ok());
        listing.is_none_or(|listing| listing.truncated)
    }

    /// The lines that match, or none if the search fails. It cannot be stopped, so it starts early or never.
    pub fn search(&self, query: &Query) -> Vec<Found> {
        let project = self.folder.as_ref().filter(|_| self.patience.is_early());
        project.and_then(|it| it.search(query).ok()).map(|found| found.matches).unwrap_or_default()
    }

    /// A file that git does not ignore.
    pub fn listed(&self, path: &str) -> Option<Entry> {
        self.glob(&literal(path), 1).pop()
    }

    /// The paths that end in these names, among those of the upper levels.
    pub fn ending_in(&self, names: &str) -> Vec<String> {
        let (mut paths, end) = (self.files_below("", HUGE_ENTRIES), format!("/{names}"));
        paths.retain(|path| path.ends_with(&end));
        paths
    }

    /// The paths of the files below `folder`, the upper levels first to fill `limit`. Unlike a pattern,
    /// which may match nothing in a tree of any size, that bounds the time.
    pub fn files_below(&self, folder: &str, limit: u32) -> Vec<String> {
        let project = self.folder.as_ref().filter(|_| !self.is_late());
        let listing = project.and_then(|project| project.walk(folder, u32::MAX, limit).ok());
        let entries = listing.into_iter().flat_map(|listing| listing.entries);
        entries.filter(|entry| !entry.is_folder).map(|entry| entry.path).collect()
    }

    /// The paths of the files directly in a folder.
    pub fn files_in(&self, folder: &str) -> Vec<String> {
        let Some(Ok(folder)) = self.folder.as_ref().map(|project| project.stat(folder)) else {
            return Vec::new();
        };
        let slash = if folder.path.is_empty() { "" } else { "/" };
        let entries = self.glob(&[&literal(&folder.path), slash, "*"].concat(), 5000);
        entries.into_iter().map(|entry| entry.path).collect()
    }

    /// Of the host's listings, only this one knows when a folder on the way is ignored.
    fn glob(&self, pattern: &str, limit: u32) -> Vec<Entry> {
        let listing = self.folder.as_ref().and_then(|project| project.glob(pattern, limit).ok());
        listing.map(|listing| listing.entries).unwrap_or_default()
    }

    /// The files directly in `folder` whose names are wanted.
    pub fn read_named(&self, folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<File> {
        let wanted = self.files_in(folder).into_iter().filter(|path| is_wanted(split(path).1));
        wanted.filter_map(|path| self.read(&path)).take(FILES_PER_FOLDER).collect()
    }
}

/// A search for plain text in what people write.
pub fn query(text: &str, limit: u32) -> Query {
    Query {
        pattern: text.into(),
        is_regex: false,
        ignore_case: false,
        whole_word: false,
        globs: "!*.min.js !*.map !*.svg !*.lock !*-lock.*".split(' ').map(String::from).collect(),
        context: 0,
        limit,
    }
}

/// Whether a file is beside the product: a test, an example, the manual or a tool's settings.
pub fn is_aside(path: &str) -> bool {
    let top = path.split_once('/').map_or("", |(top, _)| top);
    test_file::is_test(path) || top.starts_with('.') || is_among(ASIDES, top)
}

pub fn is_changelog(path: &str) -> bool {
    is_among(CHANGELOGS, &stem(path).to_ascii_lowercase()) && !outline::is_code(path)
}

/// A pattern that matches only `name`, even one such as `[id].tsx`.
fn literal(name: &str) -> String {
    name.chars().map(|c| if "*?[{}".contains(c) { format!("[{c}]") } else { c.into() }).collect()
}

/// A path's folder and last name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// A file's name without its folder and its extension.
pub fn stem(path: &str) -> &str {
    let name = split(path).1;
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether a file with this stem is imported by its folder's name, as `index.ts` is.
pub fn stands_for_folder(stem: &str) -> bool {
    is_among("mod index __init__", stem)
}

/// What other code calls a file.
pub fn module_name(path: &str) -> &str {
    if stands_for_folder(stem(path)) { split(split(path).0).1 } else { stem(path) }
}

/// From the folder that holds `path` up to the project's top. No real path is as deep as the bound.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..slash]).take(64).chain([""])
}
