//! The files that a pack asks about. Paths are relative to the project.

use std::collections::BTreeSet;

use globset::{Glob, GlobBuilder, GlobSet};

use crate::capabilities::files::{Gate, fixed_part};
use crate::contract::git::Selection;
use crate::error::{Error, Result};
use crate::text::quote;

const MAX_ENTRIES: usize = 10_000;
const MAX_PATTERNS: usize = 512;
const MAX_PATTERN_BYTES: usize = 1024;

pub struct Selected {
    /// `None`: every file.
    wanted: Option<Entries>,
    unwanted: Entries,
}

#[derive(Default)]
struct Entries {
    /// Each also counts as it is spelled, for names such as `[id].tsx`.
    spelled: BTreeSet<String>,
    patterns: GlobSet,
    /// All that matches is at or below one of these.
    roots: BTreeSet<String>,
}

impl Selected {
    pub fn new(Selection { paths, exclude }: &Selection, gate: &Gate) -> Result<Self> {
        let (negated, plain): (Vec<_>, Vec<_>) =
            paths.iter().map(String::as_str).partition(|it| it.starts_with('!'));
        let unwanted = exclude.iter().map(String::as_str).chain(negated);
        let unwanted: Vec<_> = unwanted.map(|it| it.strip_prefix('!').unwrap_or(it)).collect();
        let wanted =
            Some(Entries::new(&plain, gate)?).filter(|it| !it.spelled.is_empty() && !it.spelled.contains(""));
        Ok(Self { wanted, unwanted: Entries::new(&unwanted, gate)? })
    }

    pub fn is_everything(&self) -> bool {
        self.wanted.is_none() && self.unwanted.spelled.is_empty()
    }

    /// Whether a file is selected or, with a final `/`, a folder may hold one that is.
    pub fn has(&self, path: &str) -> bool {
        let is_wanted = |wanted: &Entries| {
            if !path.ends_with('/') {
                return wanted.cover(path);
            }
            wanted.roots.range(path.to_owned()..).next().is_some_and(|root| root.starts_with(path))
                || ancestors(path).any(|folder| wanted.roots.contains(folder))
        };
        self.wanted.as_ref().is_none_or(is_wanted) && !self.unwanted.cover(path.trim_end_matches('/'))
    }

    /// The deepest file or folder that holds all that is selected.
    pub fn root(&self) -> &str {
        let Some(Entries { roots, .. }) = &self.wanted else { return "" };
        let holds_all = |path: &&str| roots.iter().all(|root| ancestors(root).any(|above| above == *path));
        roots.first().and_then(|first| ancestors(first).find(holds_all)).unwrap_or_default()
    }
}

impl Entries {
    fn new(typed: &[&str], gate: &Gate) -> Result<Self> {
        let (mut entries, mut patterns) = (Self::default(), Vec::new());
        let too_many = || {
            let limits = format!("{MAX_ENTRIES} paths, or {MAX_PATTERNS} patterns");
            Error::invalid(format!("over {limits}, or too intricate ones, are selected; name their folders"))
        };
        for (at, typed) in typed.iter().filter(|typed| !typed.is_empty()).enumerate() {
            let plain = gate.relative(typed)?.into_owned();
            let mut root = plain.as_str();
            if plain.contains(['*', '?', '[', '{']) {
                let is_anchored = typed.trim_end_matches(['/', '\\']).contains(['/', '\\']);
                match pattern(&plain, if is_anchored { "" } else { "**/" }, true) {
                    Ok(pattern) => {
                        patterns.push(pattern);
                        root = fixed_part(&plain);
                    }
                    Err(error) if plain.contains('*') => return Err(error),
                    Err(_) => {}
                }
            }
            if at == MAX_ENTRIES || patterns.len() > MAX_PATTERNS {
                return Err(too_many());
            }
            entries.roots.insert(root.to_owned());
            entries.spelled.insert(plain);
        }
        Ok(Self { patterns: GlobSet::new(patterns).map_err(|_| too_many())?, ..entries })
    }

    fn cover(&self, path: &str) -> bool {
        ancestors(path).any(|it| self.spelled.contains(it) || (!it.is_empty() && self.patterns.is_match(it)))
    }
}

/// The pattern `start` and then `typed`.
pub fn pattern(typed: &str, start: &str, stops_at_slash: bool) -> Result<Glob> {
    let invalid = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!(
            "{} is no pattern ({cause}); write one such as `v*` or `src/**/*.rs`",
            quote(typed)
        ))
    };
    if typed.len() > MAX_PATTERN_BYTES {
        return Err(invalid(&format!("it is over {MAX_PATTERN_BYTES} bytes long")));
    }
    let glob = GlobBuilder::new(&[start, typed].concat()).literal_separator(stops_at_slash).build();
    glob.map_err(|error| invalid(error.kind()))
}

/// `path` itself, and then each folder above it, up to the empty path.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    [path].into_iter().chain(path.rmatch_indices('/').map(|(at, _)| &path[..at])).chain([""])
}
