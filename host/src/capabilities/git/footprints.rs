//! Which files each recent commit changed.

use foldhash::{HashMap, HashSet};
use git2::Commit;

use super::history::message;
use super::renames::with_likely_renames;
use super::walk::Finder;
use super::{Checkout, Repository, failure};
use crate::capabilities::Deadline;
use crate::error::Result;

/// Further back than this, only the commits that changed a seed or are on the topic are worth their cost.
const RECENT: usize = 300;
const MAX_COMMITS: usize = 3000;
const MAX_ON_TOPIC: usize = 100;
/// The part of the time that may go to listing commits, before any is compared with its parent.
const SHARE_OF_TIME: u32 = 3;
/// A larger commit is a sweep, which says nothing about any two of its files.
const MAX_FILES: usize = 50;
/// How much of a sweep is read to learn where it took a seed from.
const MAX_SWEEP_FILES: usize = 5000;

pub struct Footprint {
    /// Masked. Empty unless it was to be weighed, and a log of the project would show it.
    pub subject: String,
    /// The project's files that it changed, by their present paths. None if it was passed over.
    pub paths: Vec<String>,
}

impl Repository {
    /// The commits that are no merges, newest first, as far back as there is `time` to go or history
    /// to read. `weigh` tells by their subjects how much each is on the topic.
    pub fn footprints(
        &self,
        seeds: &[String],
        weigh: Option<impl FnOnce(&[String]) -> Vec<f32>>,
        time: &Deadline,
    ) -> Vec<Footprint> {
        let Ok(checkout) = self.checkout(time) else { return Vec::new() };
        let (commits, subjects): (Vec<_>, Vec<_>) = checkout
            .recent(weigh.is_some(), &time.sooner(time.remaining() / SHARE_OF_TIME))
            .into_iter()
            .unzip();
        let on_topic = weigh.map(|weigh| heaviest(&weigh(&subjects))).unwrap_or_default();
        let mut paths = Vec::new();
        let _ = checkout.changed_in(&commits, seeds, &on_topic, &mut paths, time);
        subjects.into_iter().zip(paths).map(|(subject, paths)| Footprint { subject, paths }).collect()
    }
}

/// The ages of the commits with most weight, among those that are not read anyway.
fn heaviest(weights: &[f32]) -> HashSet<usize> {
    let mut ages: Vec<_> = (RECENT..weights.len()).filter(|&age| weights[age] > 0.0).collect();
    ages.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    ages.into_iter().take(MAX_ON_TOPIC).collect()
}

impl Checkout {
    /// Commits that have one parent, each with its subject if that is wanted.
    fn recent(&self, wants_subjects: bool, time: &Deadline) -> Vec<(Commit<'_>, String)> {
        let (Ok(head), Ok(mut walk)) = (self.commit("HEAD", time), self.git.revwalk()) else {
            return Vec::new();
        };
        let _ = walk.push(head.id());
        let mut finder = Finder::default();
        let mut subject = |commit: &Commit<'_>| {
            let mut project = |commit: &Commit<'_>| finder.find(&self.git, commit, &self.prefix).ok();
            let is_shown = self.prefix.is_empty() || project(commit)? != project(&commit.parent(0).ok()?)?;
            is_shown.then(|| message(commit, self.project.gate()))?.lines().next().map(String::from)
        };
        walk.map_while(|id| self.git.find_commit(id.ok()?).ok().filter(|_| !time.has_passed()))
            .filter(|commit| commit.parent_count() == 1)
            .take(MAX_COMMITS)
            .map(|commit| {
                let subject = wants_subjects.then(|| subject(&commit)).flatten();
                (commit, subject.unwrap_or_default())
            })
            .collect()
    }

    /// Adds the paths of each commit to `found`, which so keeps them when time runs out.
    fn changed_in(
        &self,
        commits: &[Commit<'_>],
        seeds: &[String],
        on_topic: &HashSet<usize>,
        found: &mut Vec<Vec<String>>,
        time: &Deadline,
    ) -> Result<()> {
        let mut seeds: Vec<_> = seeds.iter().map(|seed| [&self.prefix, seed.as_str()].concat()).collect();
        let mut present_paths = HashMap::<String, String>::default();
        for (age, commit) in commits.iter().enumerate() {
            time.check()?;
            let trees = [commit.parent(0).map_err(failure)?.tree_id(), commit.tree_id()].map(Some);
            let changed = |wanted: &dyn Fn(&str) -> bool, limit| {
                self.changed_below(String::new(), trees, wanted, limit, time)
            };
            let leads_to_seed = |path: &str| seeds.iter().any(|seed| seed.starts_with(path));
            let is_of_interest = age < RECENT
                || on_topic.contains(&age)
                || !seeds.is_empty() && !changed(&leads_to_seed, 1)?.is_empty();
            let mut pairs = if is_of_interest { changed(&|_| true, MAX_FILES + 1)? } else { Vec::new() };
            let is_sweep = pairs.len() > MAX_FILES;
            if is_sweep {
                let adds_seed = changed(&leads_to_seed, MAX_FILES)?.iter().any(|pair| pair.old.is_none());
                pairs = if adds_seed { changed(&|_| true, MAX_SWEEP_FILES)? } else { Vec::new() };
            }
            let mut paths = Vec::new();
            for pair in with_likely_renames(pairs).into_iter().filter(|pair| self.permits_both(pair)) {
                let present = present_paths.get(&pair.path).unwrap_or(&pair.path).clone();
                paths.extend(present.strip_prefix(&self.prefix).filter(|_| !is_sweep).map(String::from));
                if let Some(old) = pair.old_path {
                    seeds
                        .iter_mut()
                        .filter(|seed| **seed == pair.path)
                        .for_each(|seed| seed.clone_from(&old));
                    present_paths.insert(old, present);
                }
            }
            found.push(paths);
        }
        Ok(())
    }
}
