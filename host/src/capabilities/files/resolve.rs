//! Follows a path name by name, so that the rules see where its links really lead.

use std::io;
use std::path::Component;
use std::sync::Arc;

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, Metadata};

use super::path::{Kind, below, is_plain, join, plain_name, shown};
use super::{Folder, open, unreadable};
use crate::error::{Error, Result};
use crate::text::{nearest, quote};

const MAX_LINKS: usize = 40;
const MAX_LEVELS: usize = 128;
/// Bounds the search for a near name, which may run on the thread that serves requests.
const MAX_NAMES_COMPARED: usize = 2000;

/// A regular file or a folder. Opening `name` in `parent` without following a link gives
/// what is at `real`, or fails.
pub struct Place {
    pub parent: Arc<Dir>,
    pub name: String,
    /// The path with no link along it.
    pub real: String,
    pub metadata: Metadata,
}

impl Place {
    pub fn kind(&self) -> Kind {
        if self.metadata.is_dir() { Kind::Folder } else { Kind::File }
    }
}

/// Whether to look for what was meant when a path is missing. That lists a folder, which is
/// too dear for a pack that only asks which of several files are there.
#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    NearName,
    None,
}

/// Where following a path ended.
enum Stop {
    At(Place),
    /// The real folder `folder` has no `name`, which `rest` was to follow.
    Missing {
        folder: String,
        name: String,
        rest: String,
    },
}

impl Folder {
    /// What a plain path leads to, if both may be seen. A hidden path gives the same answer
    /// whether or not it exists: `wanted` says what to judge it as.
    pub(super) fn locate(&self, path: &str, wanted: Kind, hint: Hint) -> Result<Place> {
        match self.follow(path)? {
            Stop::At(place) => match self.admit(path, &place) {
                Err(_) if wanted == Kind::Folder && place.kind() == Kind::File => Err(missing(path, None)),
                verdict => verdict.map(|()| place),
            },
            Stop::Missing { folder, name, rest } => {
                self.gate.check(path, wanted)?;
                self.gate.check_resolved(path, &(join(&folder, &name) + &rest), wanted)?;
                let near = if hint == Hint::NearName { self.near_name(&folder, &name) } else { None };
                Err(missing(path, near.map(|near| join(&folder, &near) + &rest)))
            }
        }
    }

    /// What a link that a listing came across leads to. The caller applies the rules.
    pub(super) fn target_of(&self, path: &str) -> Result<Place> {
        match self.follow(path)? {
            Stop::At(place) => check_regular(path, &place).map(|()| place),
            Stop::Missing { .. } => Err(Error::not_found(format!("{} is a link to nothing", quote(path)))),
        }
    }

    /// Checks both what was asked for and what it leads to.
    pub(super) fn admit(&self, path: &str, place: &Place) -> Result<()> {
        self.gate.check(path, place.kind())?;
        self.gate.check_resolved(path, &place.real, place.kind())?;
        check_regular(path, place)
    }

    fn follow(&self, path: &str) -> Result<Stop> {
        let failed = |error: io::Error| unreadable(path, &error);
        let mut pending: Vec<String> =
            path.rsplit('/').filter(|name| !name.is_empty()).map(Into::into).collect();
        // The folders entered so far, with their real paths. `..` goes back along these,
        // so it cannot leave even if one of them is moved meanwhile.
        let mut entered: Vec<(Arc<Dir>, String)> = Vec::new();
        let mut links = 0;
        loop {
            let (parent, folder) =
                entered.last().cloned().unwrap_or_else(|| (self.top.clone(), String::new()));
            let Some(name) = pending.pop() else {
                let metadata = parent.dir_metadata().map_err(failed)?;
                return Ok(Stop::At(Place { parent, name: ".".into(), real: folder, metadata }));
            };
            if name == ".." {
                entered.pop().ok_or_else(|| leads_out(path))?;
                continue;
            }
            match open::refuse_alias(&parent, &name).and_then(|()| parent.symlink_metadata(&name)) {
                Ok(metadata) if metadata.is_symlink() => {
                    links += 1;
                    if links > MAX_LINKS {
                        return Err(Error::invalid(format!(
                            "{} leads through more than {MAX_LINKS} links; check them for a loop",
                            quote(path)
                        )));
                    }
                    let target = parent.read_link_contents(&name).map_err(failed)?;
                    if target.has_root() {
                        entered.clear();
                    }
                    for part in below(self.gate.root(), &target).unwrap_or(&target).components().rev() {
                        match (part, part.as_os_str().to_str()) {
                            (Component::CurDir, _) => {}
                            (Component::ParentDir, _) => pending.push("..".into()),
                            (Component::Normal(_), Some(name)) if is_plain(name) => pending.push(name.into()),
                            _ => return Err(leads_out(path)),
                        }
                    }
                }
                Ok(metadata) if pending.is_empty() => {
                    return Ok(Stop::At(Place { parent, real: join(&folder, &name), name, metadata }));
                }
                Ok(metadata) if metadata.is_dir() => {
                    if entered.len() == MAX_LEVELS {
                        return Err(Error::invalid(format!(
                            "{} is more than {MAX_LEVELS} folders deep; move it higher up",
                            quote(path)
                        )));
                    }
                    let inner = parent.open_dir_nofollow(&name).map_err(failed)?;
                    entered.push((Arc::new(inner), join(&folder, &name)));
                }
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(failed(error)),
                _ => {
                    let rest = pending.iter().rev().flat_map(|name| ["/", name.as_str()]).collect();
                    return Ok(Stop::Missing { folder, name, rest });
                }
            }
        }
    }

    /// The visible entry of the real folder `folder` that `name` is most likely a slip for.
    fn near_name(&self, folder: &str, name: &str) -> Option<String> {
        let (mut names, mut count) = (Vec::new(), 0);
        let _ = open::list(&self.top, folder, |found, kind| {
            if let (Some(found), Some(kind)) = (plain_name(found), kind)
                && found != name
                && self.gate.permits(&join(folder, found), kind)
            {
                names.push(found.to_owned());
            }
            count += 1;
            if count < MAX_NAMES_COMPARED { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
        });
        nearest(name, names.iter().map(String::as_str)).map(str::to_owned)
    }
}

fn check_regular(path: &str, place: &Place) -> Result<()> {
    if place.metadata.is_dir() || place.metadata.is_file() {
        return Ok(());
    }
    Err(Error::invalid(format!("{} is a pipe, socket or device; name a regular file", quote(path))))
}

fn missing(path: &str, near: Option<String>) -> Error {
    let hint = match near {
        _ if path.contains('*') => "; a path is needed here, not a pattern".into(),
        Some(near) => format!("; did you mean {}?", quote(&near)),
        None => String::new(),
    };
    Error::not_found(format!("{} does not exist{hint}", shown(path)))
}

fn leads_out(path: &str) -> Error {
    Error::denied(format!(
        "{} goes through a link that leads outside the granted folder; copy its target into the folder",
        quote(path)
    ))
}
