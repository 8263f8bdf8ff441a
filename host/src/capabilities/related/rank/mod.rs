//! Ranks the files that someone who changes the seeds needs, by their words, paths and history.
//!
//! Nothing here reads or keeps anything: each file passes once through [`Query::examine`], which
//! notes the words that it has in common with the query, and [`Query::rank`] weighs the notes.

mod history;
mod lexicon;
mod likeness;
mod mentions;
mod overlap;
mod parts;
mod paths;
mod reason;
mod score;
mod topic;
mod words;

use lexicon::{Hit, Lexicon};
use mentions::Mentions;
use overlap::Census;
use paths::Place;
pub use paths::{is_source, is_test};
use score::Evidence;
use topic::{Tally, Topic};
pub use words::MAX_TEXT_BYTES;

use crate::capabilities::git::Footprint;

/// What to find related files for: some files (the seeds), free text, or both.
pub struct Query {
    seeds: Vec<Place>,
    lexicon: Lexicon,
    mentions: Mentions,
    topic: Topic,
}

/// What one file has in common with a query.
pub struct Candidate {
    place: Place,
    /// A guess from the path alone, higher for the files to read first.
    pub promise: f32,
    size: usize,
    hits: Vec<Hit>,
    stems: Tally,
    path_stems: Tally,
}

impl Candidate {
    pub fn path(&self) -> &str {
        &self.place.path
    }
}

impl Query {
    /// Each seed is a path and its text, which may be empty. `text` is a task, a diff or a trace.
    pub fn new(seeds: &[(&str, &[u8])], text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
        let mut lexicon = Lexicon::default();
        let mut places = Vec::new();
        for &(path, contents) in seeds {
            let place = Place::of(path);
            lexicon.add_seed(places.len(), &place, &contents[..contents.len().min(MAX_TEXT_BYTES)]);
            places.push(place);
        }
        lexicon.add_text(text.as_bytes());
        let topic = Topic::of(text, &seeds.iter().map(|&(_, contents)| contents).collect::<Vec<_>>());
        Self { seeds: places, lexicon, mentions: Mentions::of(text), topic }
    }

    /// How much each commit is about the free text, by its subject.
    pub fn weigh_subjects(&self, subjects: &[String]) -> Vec<f32> {
        self.topic.in_subjects(subjects.iter().map(String::as_str)).iter().map(|share| share.worth).collect()
    }

    /// A file that is never examined can still rank by its path and history.
    pub fn candidate(&self, path: &str) -> Candidate {
        let place = Place::of(path);
        let nearness = self.seeds.iter().map(|seed| likeness::rough(seed, &place)).fold(0.0, f32::max);
        let path_stems = self.topic.tally(place.without_extension().as_bytes());
        let is_named = self.lexicon.find(place.subject).is_some();
        let is_mentioned = self.mentions.has_name(place.file_name());
        // A huge repository is mostly fixtures, whose long paths have a word of nearly any text.
        let is_code = place.is_source && !place.is_test;
        let promise = nearness
            + 0.2 * path_stems.terms().min(3) as f32
            + 0.5 * (f32::from(is_named) + f32::from(is_code))
            + f32::from(place.is_source)
            + 3.0 * f32::from(is_mentioned);
        Candidate { place, promise, size: 0, hits: Vec::new(), stems: Tally::default(), path_stems }
    }

    pub fn examine(&self, candidate: &mut Candidate, text: &[u8]) {
        (candidate.size, candidate.hits) = (text.len(), self.lexicon.hits_in(text));
        candidate.stems = self.topic.tally(text);
    }

    /// The best paths, each with a reason. `history` has the newest commit first.
    pub fn rank(
        &self,
        candidates: Vec<Candidate>,
        history: &[Footprint],
        limit: usize,
    ) -> Vec<(String, String)> {
        let seeds: foldhash::HashSet<&str> = self.seeds.iter().map(|seed| seed.path.as_str()).collect();
        let census = Census::take(&self.lexicon, &candidates);
        let wants_tests = self.seeds.iter().any(|seed| !seed.is_test);
        let overlaps = census.overlaps(&candidates, wants_tests);
        let likenesses = likeness::measure(&self.seeds, &candidates);
        let mentions = self.mentions.shares(&self.seeds, &candidates);
        let pasts = history::measure(&seeds, &self.topic, &candidates, history);
        let bearings = self.topic.bearings(&candidates);
        let has_history = pasts.iter().any(|past| past.commits > 0);

        let mut scored = Vec::with_capacity(candidates.len());
        for (at, candidate) in candidates.iter().enumerate() {
            let evidence = Evidence {
                candidate,
                overlap: &overlaps[at],
                likeness: &likenesses[at],
                past: &pasts[at],
                bearing: &bearings[at],
                mention: mentions[at],
            };
            scored.push((evidence.score(has_history, wants_tests), candidate.place.path.as_str(), evidence));
        }
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1)));
        scored
            .iter()
            .filter_map(|(_, path, evidence)| {
                reason::explain(evidence, &self.seeds, &census, &self.topic)
                    .map(|reason| ((*path).to_owned(), reason))
            })
            .take(limit)
            .collect()
    }
}
