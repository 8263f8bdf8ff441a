//! The import `related`. It has no grant of its own: it reads what `files` and `git` show.

mod rank;

use std::ops::ControlFlow;

use rayon::prelude::*;

pub use self::rank::is_test;
use self::rank::{Candidate, MAX_TEXT_BYTES, Query, is_source};
use super::files::{self, Folder, PROJECT};
use super::git::{self, Repository};
use super::{Deadline, Reach};
use crate::bulk::Bulk;
use crate::contract::related::{self, Relative};
use crate::error::{Error, ErrorKind, Result};

const MAX_PATHS: usize = 10_000;
/// Of more paths, source files come first, and the rest are only kept out of the answer.
const MAX_SEEDS: usize = 32;
const MAX_SEEDS_BYTES: usize = 2 * MAX_TEXT_BYTES;
const MAX_RESULTS: u32 = 1000;
/// The part of the call's remaining time that is spent on reading: 0.6 s of the default 5 s.
const SHARE_OF_TIME: u32 = 8;

impl related::Host for Reach {
    async fn find(&mut self, paths: Vec<String>, text: String, limit: u32) -> Result<Vec<Relative>> {
        let project = files::open(&self.tenant.grants, PROJECT, &mut self.conversation);
        self.trace.note(&files::CAPABILITY, PROJECT, "(related)", &project);
        let project = project?;
        let open_git = git::open(&self.tenant.grants, &mut self.conversation);
        let limit = limit.min(MAX_RESULTS) as usize;
        let find = move |deadline: &Deadline| {
            find(&project, || open_git.and_then(|open| open()).ok(), &paths, &text, limit, deadline)
        };
        self.deadline.blocking(find).await
    }
}

fn find(
    project: &Folder,
    repository: impl FnOnce() -> Option<Repository> + Send,
    typed: &[String],
    text: &str,
    limit: usize,
    deadline: &Deadline,
) -> Result<Vec<Relative>> {
    let time = deadline.sooner(deadline.remaining() / SHARE_OF_TIME);
    let has_text = !text.trim().is_empty();
    let given = files_of(project, typed, has_text, deadline)?;
    let seeds = &given[..given.len().min(MAX_SEEDS)];
    let share = MAX_SEEDS_BYTES / seeds.len().max(1);
    let texts: Vec<_> = seeds.iter().map(|seed| start_of(project, seed, share, deadline)).collect();
    let texts: Vec<_> =
        seeds.iter().zip(&texts).map(|(seed, text)| (seed.as_str(), text.as_slice())).collect();
    let query = Query::new(&texts, text);
    let weigh = has_text.then_some(|subjects: &[String]| query.weigh_subjects(subjects));
    let (candidates, history) = std::thread::scope(|scope| {
        let history =
            scope.spawn(|| repository().map(|repository| repository.footprints(seeds, weigh, &time)));
        let candidates = examine(project, &query, &given, &time, deadline);
        (candidates, history.join().ok().flatten().unwrap_or_default())
    });
    let best = query.rank(candidates?, &history, limit);
    Ok(best.into_iter().map(|(path, reason)| Relative { path, reason }).collect())
}

/// The plain paths of the files that were named, or lie in a folder that was; source files first.
/// A change may have deleted some, so a missing one is an error only if nothing else is given.
fn files_of(project: &Folder, typed: &[String], has_text: bool, deadline: &Deadline) -> Result<Vec<String>> {
    if typed.len() > MAX_PATHS {
        return Err(Error::invalid(format!(
            "related files are found for {MAX_PATHS} paths at most; name their folder"
        )));
    }
    let (mut paths, mut missing) = (Vec::new(), Vec::new());
    for path in typed {
        deadline.check()?;
        match project.stat(path) {
            Ok(entry) if entry.is_folder && paths.len() < MAX_PATHS => {
                let below = project.walk(path, u32::MAX, MAX_PATHS as u32, deadline)?.entries;
                paths.extend(below.into_iter().filter(|entry| !entry.is_folder).map(|entry| entry.path));
            }
            Ok(entry) => paths.push(entry.path),
            Err(error) if error.kind == ErrorKind::NotFound => {
                paths.push(project.gate().relative(path)?.into_owned());
                missing.push(error);
            }
            Err(error) => return Err(error),
        }
    }
    if missing.len() == typed.len()
        && !has_text
        && let Some(error) = missing.pop()
    {
        return Err(error);
    }
    paths.sort_by_cached_key(|path| !is_source(path) || Bulk::of_path(path).is_some());
    Ok(paths)
}

/// Reads the most promising files first. Those that there is no `time` for go by path and history.
fn examine(
    project: &Folder,
    query: &Query,
    given: &[String],
    time: &Deadline,
    deadline: &Deadline,
) -> Result<Vec<Candidate>> {
    let given: foldhash::HashSet<_> = given.iter().collect();
    let paths = project.all_files(time, deadline)?;
    let wanted = paths.par_iter().filter(|path| !given.contains(path) && Bulk::of_path(path).is_none());
    let mut candidates: Vec<_> = wanted.map(|path| query.candidate(path)).collect();
    candidates.sort_by(|a, b| b.promise.total_cmp(&a.promise));
    let examined = candidates.into_iter().par_bridge().filter_map(|mut candidate| {
        if !time.has_passed() {
            let text = start_of(project, candidate.path(), MAX_TEXT_BYTES, deadline);
            if text.is_empty() || Bulk::of(candidate.path(), &text).is_some() {
                return None;
            }
            query.examine(&mut candidate, &text);
        }
        Some(candidate)
    });
    Ok(examined.collect())
}

/// Masked, since a reason quotes words. Empty for a file that is missing, binary or secret.
fn start_of(project: &Folder, path: &str, bytes: usize, deadline: &Deadline) -> Vec<u8> {
    let mut text = Vec::new();
    let _ = project.each_piece(path, deadline, |piece| {
        text = piece;
        ControlFlow::Break(())
    });
    text.truncate(bytes);
    text
}
