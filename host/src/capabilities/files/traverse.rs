//! Visits what may be seen below a folder, level by level.

use std::collections::VecDeque;
use std::io;
use std::ops::ControlFlow;

use cap_std::fs::{Dir, DirEntry, FileType, Metadata};

use super::ignores::{self, Ignores};
use super::path::{Kind, is_plain, join};
use super::{Folder, open, unreadable};
use crate::capabilities::deadline::Deadline;
use crate::contract::{Error, Result};
use crate::text::quote;

/// What a traversal covers.
pub struct Route<'a> {
    /// A plain path.
    pub start: &'a str,
    pub depth: u32,
    pub honours_gitignore: bool,
    pub deadline: &'a Deadline,
}

/// A file or folder that the rules show.
pub struct Seen<'a> {
    pub path: &'a str,
    pub kind: Kind,
    entry: &'a DirEntry,
    link_target: Option<Metadata>,
}

impl Seen<'_> {
    /// Costs a system call. `None` if the entry has gone.
    pub fn metadata(self) -> Option<Metadata> {
        self.link_target.or_else(|| self.entry.metadata().ok())
    }
}

/// Waiting folders are kept by path, as there may be more of them than descriptors.
struct Waiting {
    path: String,
    real: String,
    level: u32,
    ignores: Ignores,
}

impl Folder {
    /// Calls `visit` for each entry that is `wanted`, which is asked first as it is the cheapest
    /// test. A folder that is not wanted, or is a link, is not entered. Returns whether
    /// something was left out, because `visit` broke off or a folder could not be read.
    pub(super) fn traverse(
        &self,
        route: Route<'_>,
        wanted: impl Fn(&str, Kind) -> bool,
        mut visit: impl FnMut(Seen<'_>) -> ControlFlow<()>,
    ) -> Result<bool> {
        let mut queue = VecDeque::from([self.start_of(&route)?]);
        let mut is_partial = false;
        while let Some(folder) = queue.pop_front().filter(|folder| folder.level < route.depth) {
            route.deadline.check()?;
            let (dir, entries) = match self.list(&folder.real, route.deadline) {
                Ok(listed) => listed,
                Err(error) if folder.level == 0 => return Err(unreadable(&folder.path, &error)),
                Err(_) => {
                    is_partial = true;
                    continue;
                }
            };
            let mut ignores = folder.ignores;
            if route.honours_gitignore && entries.iter().any(|(name, _)| name == ignores::FILE_NAME) {
                ignores = ignores.and_in(&dir, &folder.real)?;
            }
            for (at, (name, entry)) in entries.iter().enumerate() {
                if at.is_multiple_of(256) {
                    route.deadline.check()?;
                }
                let Ok(file_type) = type_of(entry) else { continue };
                let path = join(&folder.path, name);
                let (kind, link_target) = if file_type.is_dir() {
                    (Kind::Folder, None)
                } else if file_type.is_file() {
                    (Kind::File, None)
                } else if let Ok(place) = self.target_of(&path)
                    && self.admit(&path, &place).is_ok()
                {
                    (place.kind(), Some(place.metadata))
                } else {
                    continue;
                };
                if !wanted(&path, kind) {
                    continue;
                }
                let real = join(&folder.real, name);
                let is_shown =
                    self.gate.permits(&path, kind) && (real == path || self.gate.permits(&real, kind));
                if !is_shown || ignores.cover(&real, file_type.is_dir()) {
                    continue;
                }
                if visit(Seen { path: &path, kind, entry, link_target }).is_break() {
                    return Ok(true);
                }
                if file_type.is_dir() {
                    queue.push_back(Waiting {
                        path,
                        real,
                        level: folder.level + 1,
                        ignores: ignores.clone(),
                    });
                }
            }
        }
        route.deadline.check()?;
        Ok(is_partial)
    }

    fn start_of(&self, route: &Route<'_>) -> Result<Waiting> {
        self.gate.check(route.start, Kind::Folder)?;
        let place = self.locate(route.start, Kind::Folder)?;
        if place.kind() == Kind::File {
            return Err(Error::invalid(format!("{} is a file; name a folder", quote(route.start))));
        }
        let mut ignores = Ignores::default();
        if route.honours_gitignore && !place.real.is_empty() {
            let ends = std::iter::once(0).chain(place.real.match_indices('/').map(|(at, _)| at));
            for above in ends.map(|end| &place.real[..end]) {
                let dir =
                    open::folder_below(&self.top, above).map_err(|error| unreadable(route.start, &error))?;
                ignores = ignores.and_in(&dir, above)?;
            }
        }
        Ok(Waiting { path: route.start.to_owned(), real: place.real, level: 0, ignores })
    }

    /// The entries of a real folder that a path can name, sorted.
    fn list(&self, real: &str, deadline: &Deadline) -> io::Result<(Dir, Vec<(String, DirEntry)>)> {
        let dir = open::folder_below(&self.top, real)?;
        let mut entries = Vec::new();
        for (at, entry) in dir.entries()?.enumerate() {
            if at % 1024 == 1023 && deadline.has_passed() {
                return Err(io::ErrorKind::TimedOut.into());
            }
            let entry = entry?;
            if let Some(name) = name_of(&entry) {
                entries.push((name, entry));
            }
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok((dir, entries))
    }
}

/// An entry's name, unless no path could name it.
pub fn name_of(entry: &DirEntry) -> Option<String> {
    entry.file_name().into_string().ok().filter(|name| is_plain(name) && !name.contains('\\'))
}

/// Most file systems tell the type along with the name.
fn type_of(entry: &DirEntry) -> io::Result<FileType> {
    match entry.file_type()? {
        known if known.is_file() || known.is_dir() || known.is_symlink() => Ok(known),
        _ => Ok(entry.metadata()?.file_type()),
    }
}
