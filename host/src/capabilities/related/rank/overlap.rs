//! Weighs the words that files have in common with the query, by how few others have them.

use super::Candidate;
use super::lexicon::{Hit, Lexicon, Term};
use super::words::is_plain;

/// Near 1 for what no file has, and near 0 for what all have.
pub fn rarity(having: u32, files: usize) -> f32 {
    let all = files as f32 + 2.0;
    (all / (having as f32 + 1.0)).ln() / all.ln()
}

/// How each term is spread over the candidates.
pub struct Census<'a> {
    pub lexicon: &'a Lexicon,
    pub files: usize,
    spreads: Vec<Spread>,
}

#[derive(Clone, Default)]
pub struct Spread {
    pub files: u32,
    pub rarity: f32,
    occurrences: u32,
    definitions: u32,
    /// The logarithm of how often the seeds have it.
    emphasis: f32,
}

/// What one file's words say. Each is 0 without evidence.
#[derive(Default)]
pub struct Overlap {
    /// Words that occur mostly in the seeds and here, against the best file.
    pub vocabulary: f32,
    /// Rare words of the seeds, against the best test. Tests get a race of their own because they
    /// share fewer words with a file than its neighbours do, and yet change with it more.
    pub test_vocabulary: f32,
    pub uses: f32,
    pub defines: f32,
    pub names_seed: f32,
    pub names_folder: f32,
    pub named_by_seed: f32,
    /// Rare words of the free text, against the best file.
    pub asked: f32,
    pub defines_asked: f32,
    pub named_by_text: f32,
}

impl<'a> Census<'a> {
    pub fn take(lexicon: &'a Lexicon, candidates: &[Candidate]) -> Self {
        let mut spreads = vec![Spread::default(); lexicon.terms.len()];
        for hit in candidates.iter().flat_map(|candidate| &candidate.hits) {
            let spread = &mut spreads[hit.term()];
            spread.files += 1;
            spread.occurrences += u32::from(hit.count);
            spread.definitions += u32::from(hit.is_defined);
        }
        for (spread, term) in spreads.iter_mut().zip(&lexicon.terms) {
            spread.rarity = rarity(spread.files, candidates.len());
            spread.emphasis = f32::from(term.count).ln_1p();
        }
        Self { lexicon, files: candidates.len(), spreads }
    }

    pub fn get(&self, term: usize) -> (&Term, &Spread) {
        (&self.lexicon.terms[term], &self.spreads[term])
    }

    /// Whether a term could as well be a word of a sentence. A capital tells only of a name that is defined.
    pub fn is_prose(&self, term: usize) -> bool {
        let (term, spread) = self.get(term);
        let may_start_sentence = !term.is_defined && spread.definitions == 0;
        is_plain(term.spelling.get(usize::from(may_start_sentence)..).unwrap_or_default())
    }

    pub fn overlaps(&self, candidates: &[Candidate], wants_tests: bool) -> Vec<Overlap> {
        let mut overlaps: Vec<Overlap> =
            candidates.iter().map(|candidate| self.overlap(candidate, wants_tests)).collect();
        // The floor keeps a field of zeros from being divided by zero.
        let best = |field: fn(&Overlap) -> f32| overlaps.iter().map(field).fold(1e-9, f32::max);
        let (vocabulary, test_vocabulary, asked) =
            (best(|one| one.vocabulary), best(|one| one.test_vocabulary), best(|one| one.asked));
        for overlap in &mut overlaps {
            overlap.vocabulary = (20.0 * (overlap.vocabulary / vocabulary).sqrt()).ln_1p();
            overlap.test_vocabulary = (overlap.test_vocabulary / test_vocabulary).sqrt();
            overlap.asked = (overlap.asked / asked).sqrt();
        }
        overlaps
    }

    /// Highest for a word whose occurrences the seeds and this file divide between them.
    pub fn sharing(&self, hit: &Hit) -> f32 {
        let (term, spread) = self.get(hit.term());
        let (there, here) = (f32::from(term.count), f32::from(hit.count));
        spread.emphasis * here * there / (spread.occurrences as f32 + there).powi(2)
    }

    /// How surely this is a use of what a seed defines.
    pub fn using(&self, hit: &Hit) -> f32 {
        let (term, spread) = self.get(hit.term());
        let is_use = term.is_defined && hit.is_verbatim && !hit.is_defined;
        if is_use { spread.rarity.powi(2) / (spread.definitions + 1) as f32 } else { 0.0 }
    }

    /// How surely this is the definition of what a seed uses.
    pub fn defining(&self, hit: &Hit) -> f32 {
        let (term, _) = self.get(hit.term());
        if term.count > 0 && !term.is_defined { self.ownership(hit) } else { 0.0 }
    }

    fn ownership(&self, hit: &Hit) -> f32 {
        let (_, spread) = self.get(hit.term());
        if hit.is_defined { spread.rarity.powi(2) / spread.definitions as f32 } else { 0.0 }
    }

    fn overlap(&self, candidate: &Candidate, wants_tests: bool) -> Overlap {
        let mut sum = Overlap::default();
        // A long file shares more by chance, but is also more often the one to change.
        let length = (candidate.size as f32 + 1000.0).powf(0.25);
        for hit in &candidate.hits {
            let (term, spread) = self.get(hit.term());
            let weight = || f32::from(hit.count).ln_1p() * spread.rarity.powi(2) / length;
            sum.vocabulary += self.sharing(hit) / length;
            sum.uses += self.using(hit);
            sum.defines += self.defining(hit);
            if wants_tests && candidate.place.is_test {
                sum.test_vocabulary += spread.emphasis * weight();
            }
            if term.is_asked {
                sum.asked += weight();
                sum.defines_asked += self.ownership(hit);
            }
            if term.subject_of.is_some() {
                sum.names_seed = sum.names_seed.max(spread.rarity);
            }
            if term.is_folder {
                sum.names_folder = sum.names_folder.max(spread.rarity);
            }
        }
        if let Some((term, spread)) = self.lexicon.find(candidate.place.subject).map(|term| self.get(term)) {
            sum.named_by_seed = f32::from(term.count > 0) * spread.rarity;
            sum.named_by_text = f32::from(term.is_asked) * spread.rarity;
        }
        Overlap {
            uses: sum.uses.ln_1p(),
            defines: sum.defines.ln_1p(),
            defines_asked: sum.defines_asked.ln_1p(),
            ..sum
        }
    }
}
