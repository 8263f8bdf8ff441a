//! Adds up the evidence for one file.

use super::Candidate;
use super::history::Past;
use super::likeness::Likeness;
use super::overlap::Overlap;
use super::topic::Bearing;

pub struct Evidence<'a> {
    pub candidate: &'a Candidate,
    pub overlap: &'a Overlap,
    pub likeness: &'a Likeness,
    pub past: &'a Past<'a>,
    pub bearing: &'a Bearing,
    pub mention: f32,
}

impl Evidence<'_> {
    /// `has_history` says whether any file ever changed with a seed.
    pub fn score(&self, has_history: bool, wants_tests: bool) -> f32 {
        let Self { candidate, overlap, likeness, past, bearing, mention } = *self;
        // Each signal, with its weight without history and with it. They were fitted to the commits of
        // other repositories than the manual scores, then rounded. The last two, and churn without
        // history, are set by hand.
        let signals: [(f32, f32, f32); 23] = [
            (overlap.vocabulary, 5.5, 3.0),
            (overlap.test_vocabulary, 5.5, 2.0),
            (overlap.uses, 1.5, 1.0),
            (overlap.defines, 1.0, 0.5),
            (overlap.names_seed, 3.0, 2.0),
            (overlap.names_folder, 3.0, 2.5),
            (overlap.named_by_seed, 0.5, 1.0),
            (likeness.path, 5.0, 3.0),
            (likeness.name, 1.5, 2.0),
            (likeness.test_pair.0, 1.5, 1.5),
            (f32::from(wants_tests && candidate.place.is_test), -0.5, 3.0),
            (past.follows, 0.0, 2.5),
            (past.leads, 0.0, 4.0),
            (past.churn, 3.0, 5.0),
            (overlap.asked, 4.0, 5.0),
            (overlap.defines_asked, 7.0, 3.0),
            (overlap.named_by_text, 2.5, 4.0),
            (bearing.text.worth, 5.0, 0.0),
            (bearing.with_seed.worth, 7.5, 8.0),
            (bearing.path.worth, 4.0, 6.5),
            (past.on_topic.worth.sqrt(), 5.0, 6.0),
            (mention, 25.0, 25.0),
            // A changelog changes with everything.
            (f32::from(!candidate.place.is_source), -10.0, -10.0),
        ];
        signals.iter().map(|&(value, without, with)| value * if has_history { with } else { without }).sum()
    }
}
