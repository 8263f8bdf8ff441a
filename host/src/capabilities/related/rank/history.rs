//! What past commits say: which files changed with the seeds, which for the topic, and which lately.

use foldhash::{HashMap, HashSet};

use super::Candidate;
use super::topic::{Share, Topic, against_best};
use crate::capabilities::git::Footprint;

#[derive(Clone, Default)]
pub struct Past<'a> {
    /// How many commits changed both this file and a seed.
    pub commits: u32,
    /// How often this file changed when a seed did.
    pub follows: f32,
    /// How often a seed changed when this file did.
    pub leads: f32,
    /// How much it changed in the last few commits.
    pub churn: f32,
    /// How much it changed in commits about the topic, against the best file.
    pub on_topic: Share,
    /// That of the commit which counts most among them.
    pub subject: &'a str,
}

pub fn measure<'a>(
    seeds: &HashSet<&str>,
    topic: &Topic,
    candidates: &[Candidate],
    history: &'a [Footprint],
) -> Vec<Past<'a>> {
    let positions: HashMap<&str, usize> =
        candidates.iter().enumerate().map(|(at, candidate)| (candidate.place.path.as_str(), at)).collect();
    let mut pasts = vec![Past::default(); candidates.len()];
    let mut own_totals = vec![0.0_f32; candidates.len()];
    let (mut seed_commits, mut seed_total) = (0.0_f32, 0.0_f32);
    let on_topic = topic.in_subjects(history.iter().map(|commit| commit.subject.as_str()));
    for (age, (Footprint { subject, paths }, on_topic)) in history.iter().zip(on_topic).enumerate() {
        let (age, size) = (age as f32, paths.len() as f32);
        let share = 1.0 / (size - 1.0).max(1.0);
        let by_age = share / (1.0 + age / 200.0);
        // The seeds have a clock of their own, so that the last commits of a quiet file count in full.
        let by_turn = share / (1.0 + seed_commits / 3.0);
        let has_seed = paths.iter().any(|path| seeds.contains(path.as_str()));
        if has_seed {
            seed_commits += 1.0;
            seed_total += by_turn;
        }
        for &at in paths.iter().filter_map(|path| positions.get(path.as_str())) {
            let past = &mut pasts[at];
            own_totals[at] += by_age;
            past.churn += 1.0 / (size.sqrt() * (1.0 + age / 3.0));
            if past.on_topic.add(on_topic, 1.0 / (size * (1.0 + age / 300.0))) {
                past.subject = subject;
            }
            if has_seed {
                past.commits += 1;
                past.follows += by_turn;
                past.leads += by_age;
            }
        }
    }
    against_best(&mut pasts, |past| &mut past.on_topic);
    // The added halves keep a single commit from looking like a rule.
    for (past, own_total) in pasts.iter_mut().zip(own_totals) {
        past.follows = (30.0 * (past.follows / (seed_total + 0.5)).sqrt()).ln_1p();
        past.leads = (past.leads / (own_total + 0.5)).sqrt();
        past.churn = past.churn.sqrt();
    }
    pasts
}
