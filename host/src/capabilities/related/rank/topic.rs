//! What the free text is about, by the stems of its words, and which files and commits are about that too.
//!
//! People write "the redirect loses cookies" of code that says `redirectTo` and `CookieJar`.

use foldhash::HashMap;

use super::Candidate;
use super::overlap::rarity;
use super::parts::{Stem, stems};

/// A longer file has to repeat a stem more often for it to count as much.
const USUAL_BYTES: f32 = 10_000.0;
/// Keeps the best of some poor matches from counting as a good one.
const FLOOR: f32 = 0.05;
/// How much of the best file's share is worth saying.
const TELLING: f32 = 0.3;

pub struct Topic {
    terms: Vec<Term>,
    positions: HashMap<Stem, u32>,
}

struct Term {
    stem: Stem,
    is_in_seed: bool,
}

/// The terms that some text has, each with how often.
#[derive(Default)]
pub struct Tally(Vec<(u32, u8)>);

/// How much something has of the topic, and the term that counts most.
#[derive(Clone, Copy, Default)]
pub struct Share {
    pub worth: f32,
    /// That term's own worth, and its position.
    best: (f32, u32),
}

/// Each worth is from 0 to 1, against the best file.
pub struct Bearing {
    pub text: Share,
    /// Of the terms that a seed has too: the part of it that the text is about.
    pub with_seed: Share,
    pub path: Share,
}

impl Topic {
    pub fn of(text: &str, seeds: &[&[u8]]) -> Self {
        let mut topic = Self { terms: Vec::new(), positions: HashMap::default() };
        for (stem, _) in stems(text.as_bytes()) {
            topic.positions.entry(stem).or_insert_with(|| {
                topic.terms.push(Term { stem, is_in_seed: false });
                topic.terms.len() as u32 - 1
            });
        }
        for seed in seeds {
            for (term, _) in topic.tally(seed).0 {
                topic.terms[term as usize].is_in_seed = true;
            }
        }
        topic
    }

    pub fn tally(&self, text: &[u8]) -> Tally {
        if self.terms.is_empty() {
            return Tally::default();
        }
        let mut found: Vec<_> =
            stems(text).filter_map(|(stem, _)| self.positions.get(&stem).copied()).collect();
        found.sort_unstable();
        Tally(
            found.chunk_by(u32::eq).map(|run| (run[0], u8::try_from(run.len()).unwrap_or(u8::MAX))).collect(),
        )
    }

    /// The stem to which a share owes most, if the share is worth saying.
    pub fn stem(&self, share: Share) -> Option<Stem> {
        (share.worth >= TELLING).then(|| self.terms[share.best.1 as usize].stem)
    }

    pub fn bearings(&self, candidates: &[Candidate]) -> Vec<Bearing> {
        let in_texts = self.rarities(candidates.iter().map(|candidate| &candidate.stems));
        let in_paths = self.rarities(candidates.iter().map(|candidate| &candidate.path_stems));
        let bearing = |candidate: &Candidate| {
            let half = 0.6 + 0.6 * candidate.size as f32 / USUAL_BYTES;
            let weight = |term: usize, count: f32| in_texts[term] * count / (count + half);
            let in_seed = |term: usize| f32::from(self.terms[term].is_in_seed) * in_texts[term];
            Bearing {
                text: candidate.stems.share(weight),
                with_seed: candidate.stems.share(|term, count| in_seed(term) * weight(term, count)),
                path: candidate.path_stems.share(|term, _| in_paths[term]),
            }
        };
        let mut bearings: Vec<_> = candidates.iter().map(bearing).collect();
        against_best(&mut bearings, |bearing| &mut bearing.text);
        against_best(&mut bearings, |bearing| &mut bearing.with_seed);
        against_best(&mut bearings, |bearing| &mut bearing.path);
        bearings
    }

    /// How much each commit is about the topic, by its subject.
    pub fn in_subjects<'a>(&self, subjects: impl Iterator<Item = &'a str>) -> Vec<Share> {
        let (tallies, lengths): (Vec<_>, Vec<_>) =
            subjects.map(|subject| (self.tally(subject.as_bytes()), subject.len() as f32)).unzip();
        let rarities = self.rarities(tallies.iter());
        let share = |(tally, length): (&Tally, f32)| {
            let share = tally.share(|term, _| rarities[term].powi(2));
            // Squared, as two words in common are seldom chance where one often is.
            Share { worth: share.worth.powi(2) / (length / 6.0 + 3.0), ..share }
        };
        tallies.iter().zip(lengths).map(share).collect()
    }

    fn rarities<'a>(&self, tallies: impl ExactSizeIterator<Item = &'a Tally>) -> Vec<f32> {
        let (all, mut having) = (tallies.len(), vec![0; self.terms.len()]);
        tallies.flat_map(|tally| &tally.0).for_each(|&(term, _)| having[term as usize] += 1);
        having.into_iter().map(|having| rarity(having, all)).collect()
    }
}

impl Tally {
    pub fn terms(&self) -> usize {
        self.0.len()
    }

    fn share(&self, weight: impl Fn(usize, f32) -> f32) -> Share {
        let mut sum = Share::default();
        for &(term, count) in &self.0 {
            let worth = weight(term as usize, count.into());
            sum.add(Share { worth, best: (worth, term) }, 1.0);
        }
        sum
    }
}

impl Share {
    /// Returns whether `other` is now what counts most.
    pub fn add(&mut self, other: Self, weight: f32) -> bool {
        let worth = other.worth * weight;
        let is_best = worth > self.best.0;
        self.worth += worth;
        if is_best {
            self.best = (worth, other.best.1);
        }
        is_best
    }
}

/// Scales the shares so that the best is near 1.
pub fn against_best<T>(all: &mut [T], share: impl Fn(&mut T) -> &mut Share) {
    let best = all.iter_mut().map(|one| share(one).worth).fold(0.0, f32::max) + FLOOR;
    all.iter_mut().for_each(|one| share(one).worth /= best);
}
