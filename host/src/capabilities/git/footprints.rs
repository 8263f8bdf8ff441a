//! Which files each recent commit changed.

use foldhash::HashMap;

use super::renames::with_likely_renames;
use super::{Checkout, Repository, failure};
use crate::capabilities::Deadline;
use crate::error::Result;

/// Further back than this, only the commits that changed a seed are worth their cost.
const RECENT: usize = 300;
const MAX_COMMITS: usize = 3000;
/// A larger commit is a sweep, which says nothing about any two of its files.
const MAX_FILES: usize = 50;
/// How much of a sweep is read to learn where it took a seed from.
const MAX_SWEEP_FILES: usize = 5000;

impl Repository {
    /// The project's paths in each commit that is no merge, newest first, as far back as there is
    /// `time` to go or history to read. A commit that was passed over has none. A file that has
    /// moved since goes by its present path.
    pub fn footprints(&self, seeds: &[String], time: &Deadline) -> Vec<Vec<String>> {
        let mut commits = Vec::new();
        let _ = self.checkout(time).and_then(|checkout| checkout.footprints(seeds, &mut commits, time));
        commits
    }
}

impl Checkout {
    fn footprints(&self, seeds: &[String], commits: &mut Vec<Vec<String>>, time: &Deadline) -> Result<()> {
        let mut seeds: Vec<_> = seeds.iter().map(|seed| [&self.prefix, seed.as_str()].concat()).collect();
        let mut present_paths = HashMap::<String, String>::default();
        let mut walk = self.git.revwalk().map_err(failure)?;
        walk.push(self.commit("HEAD", time)?.id()).map_err(failure)?;
        for id in walk {
            time.check()?;
            let commit = id.and_then(|id| self.git.find_commit(id)).map_err(failure)?;
            if commit.parent_count() != 1 {
                continue;
            }
            let trees = [commit.parent(0).map_err(failure)?.tree_id(), commit.tree_id()].map(Some);
            let changed = |wanted: &dyn Fn(&str) -> bool, limit| {
                self.changed_below(String::new(), trees, wanted, limit, time)
            };
            let leads_to_seed = |path: &str| seeds.iter().any(|seed| seed.starts_with(path));
            let is_of_interest = commits.len() < RECENT || !changed(&leads_to_seed, 1)?.is_empty();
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
            commits.push(paths);
            if commits.len() == MAX_COMMITS {
                break;
            }
        }
        Ok(())
    }
}
