//! Joins a deleted file and an added one into a rename.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use git2::Oid;

use super::pair::{EXECUTABLE, Pair, REGULAR, Version};
use super::{Checkout, failure};
use crate::capabilities::deadline::Deadline;
use crate::contract::git::ChangeKind;
use crate::error::Result;

/// Finding edited renames compares each added file with each deleted one.
/// Past these, only unchanged files are found to be renamed.
const MAX_PAIRS: usize = 250_000;
const MAX_BYTES: usize = 128 << 20;
const PIECE_BYTES: usize = 64;
/// Likeness is counted in these parts of a whole.
const WHOLE: u64 = 60_000;

/// Deleted and added files. Each is taken out when its other half is found.
struct Halves {
    deleted: Vec<Option<Pair>>,
    added: Vec<Option<Pair>>,
    joined: Vec<Pair>,
}

/// Reads no file: one that was edited as it moved is known by its name, whatever its extension.
pub(super) fn with_likely_renames(pairs: Vec<Pair>) -> Vec<Pair> {
    let mut halves = Halves::with_unchanged_joined(pairs);
    // Many files are called `index` or `mod`, and their folders tell them apart.
    for names in [2, 1] {
        halves.join_alike(|pair| {
            let stem = std::path::Path::new(&pair.path).with_extension("");
            Some(stem.iter().rev().take(names).map(ToOwned::to_owned).collect::<Vec<_>>())
        });
    }
    halves.into_pairs()
}

impl Checkout {
    pub(super) fn with_renames(&self, pairs: Vec<Pair>, deadline: &Deadline) -> Result<Vec<Pair>> {
        let mut halves = Halves::with_unchanged_joined(pairs);
        for (from, to) in self.edited(&halves, deadline)? {
            halves.join(from, to);
        }
        deadline.check()?;
        Ok(halves.into_pairs())
    }

    /// The halves that are alike, best first. libgit2 would judge by a sample, and often unlike git.
    fn edited(&self, halves: &Halves, deadline: &Deadline) -> Result<Vec<(usize, usize)>> {
        let (deleted, added) = (regular_files(&halves.deleted), regular_files(&halves.added));
        let objects = self.git.odb().map_err(failure)?;
        let sizes =
            deleted.iter().chain(&added).filter_map(|(_, id, _)| Some(objects.read_header(*id).ok()?.0));
        if !(1..=MAX_PAIRS).contains(&deleted.len().saturating_mul(added.len()))
            || sizes.fold(0, usize::saturating_add) > MAX_BYTES
        {
            return Ok(Vec::new());
        }
        let read = |id| self.git.find_blob(id).map(|blob| Pieces::of(blob.content())).map_err(failure);
        let sources = deleted.iter().map(|(_, id, _)| deadline.check().and_then(|()| read(*id)));
        let (sources, mut alike) = (sources.collect::<Result<Vec<_>>>()?, Vec::new());
        for (to, id, new_name) in added {
            deadline.check()?;
            let new = read(id)?;
            for ((from, _, old_name), old) in deleted.iter().zip(&sources) {
                let has_same_name = *old_name == new_name;
                alike.extend(old.likeness(&new).map(|score| (Reverse((score, has_same_name)), *from, to)));
            }
        }
        alike.sort_unstable();
        Ok(alike.into_iter().map(|(_, from, to)| (from, to)).collect())
    }
}

/// A file as git compares it: cut into lines, and long lines into pieces.
struct Pieces {
    size: u64,
    /// How many bytes have each checksum, in the order of those.
    bytes: Vec<(u32, u32)>,
}

impl Pieces {
    fn of(contents: &[u8]) -> Self {
        let mut bytes = BTreeMap::<u32, u32>::new();
        for line in contents.split_inclusive(|&byte| byte == b'\n') {
            let with_lf = line.strip_suffix(b"\r\n").map(|text| [text, &b"\n"[..]].concat());
            for piece in with_lf.as_deref().unwrap_or(line).chunks(PIECE_BYTES) {
                *bytes.entry(crc32fast::hash(piece)).or_default() += piece.len() as u32;
            }
        }
        Self { size: contents.len() as u64, bytes: bytes.into_iter().collect() }
    }

    /// How much of the larger file is in the other, if that is half or more.
    fn likeness(&self, other: &Self) -> Option<u64> {
        let larger = self.size.max(other.size);
        if 2 * self.size.min(other.size) < larger {
            return None;
        }
        let (mut theirs, mut shared) = (other.bytes.iter().peekable(), 0);
        for (sum, bytes) in &self.bytes {
            while let Some((their_sum, their_bytes)) = theirs.next_if(|(their_sum, _)| their_sum <= sum) {
                shared += if their_sum == sum { u64::from(*bytes.min(their_bytes)) } else { 0 };
            }
        }
        (shared * WHOLE).checked_div(larger).filter(|score| *score >= WHOLE / 2)
    }
}

impl Halves {
    fn with_unchanged_joined(mut pairs: Vec<Pair>) -> Self {
        pairs.sort_by(|a, b| a.path.cmp(&b.path));
        let mut take = |kind| pairs.extract_if(.., |pair| pair.kind() == kind).map(Some).collect();
        let mut halves =
            Self { deleted: take(ChangeKind::Deleted), added: take(ChangeKind::Added), joined: pairs };
        let contents = |pair: &Pair| {
            let Version { id, mode } = pair.old.or(pair.new)?;
            Some((id?, if mode == EXECUTABLE { REGULAR } else { mode }))
        };
        // Of several files with the same contents, git prefers one with the same name.
        halves.join_alike(|pair| Some((contents(pair)?, name(&pair.path).to_owned())));
        halves.join_alike(contents);
        halves
    }

    fn into_pairs(self) -> Vec<Pair> {
        self.deleted.into_iter().chain(self.added).flatten().chain(self.joined).collect()
    }

    /// Joins files that have the same `key`, in the order of their paths.
    fn join_alike<K: Eq + Hash>(&mut self, key: impl Fn(&Pair) -> Option<K>) {
        let key = |half: &Option<Pair>| key(half.as_ref()?);
        let mut sources: HashMap<_, Vec<usize>> = HashMap::new();
        for (from, key) in
            self.deleted.iter().enumerate().rev().filter_map(|(at, half)| Some((at, key(half)?)))
        {
            sources.entry(key).or_default().push(from);
        }
        for to in 0..self.added.len() {
            if let Some(from) = key(&self.added[to]).and_then(|key| sources.get_mut(&key)?.pop()) {
                self.join(from, to);
            }
        }
    }

    /// Does nothing if either half is taken.
    fn join(&mut self, from: usize, to: usize) {
        if self.added[to].is_some()
            && let Some(deleted) = self.deleted[from].take()
            && let Some(added) = self.added[to].take()
        {
            self.joined.push(Pair { old_path: Some(deleted.path), old: deleted.old, ..added });
        }
    }
}

/// The position, id and name of each.
fn regular_files(halves: &[Option<Pair>]) -> Vec<(usize, Oid, &str)> {
    let id = |pair: &Pair| pair.old.or(pair.new).filter(|file| file.is_regular())?.id;
    let left = halves.iter().enumerate().filter_map(|(at, half)| Some((at, half.as_ref()?)));
    left.filter_map(|(at, pair)| Some((at, id(pair)?, name(&pair.path)))).collect()
}

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
