//! Says why a file is related. A file of which nothing can be said is not.

use super::lexicon::Hit;
use super::overlap::Census;
use super::parts::{letters_of, part_with};
use super::paths::Place;
use super::score::Evidence;
use super::topic::Topic;
use super::words::{is_compound, is_plain};

/// How alike two names must be for that to be worth saying.
const ALIKE: f32 = 0.5;
/// A word this short, such as `the` or `fix`, explains nothing.
const SHORT_WORD_BYTES: usize = 3;
/// How many words of a text are quoted, where one alone says little.
const PLAIN_WORDS: usize = 3;

/// The two most telling things that are true of a file, or else one that may be chance.
pub fn explain(
    evidence: &Evidence<'_>,
    seeds: &[Place],
    census: &Census<'_>,
    topic: &Topic,
) -> Option<String> {
    let Evidence { candidate, overlap, likeness, past, bearing, mention } = *evidence;
    let (place, hits) = (&candidate.place, candidate.hits.as_slice());
    let all = if seeds.len() == 1 { "it" } else { "them" };
    let one = |seed: usize| {
        if seeds.len() == 1 { "it".to_owned() } else { format!("`{}`", seeds[seed].file_name()) }
    };
    let is_pair = likeness.test_pair.0 >= ALIKE && seeds[likeness.test_pair.1].is_source;
    let is_namesake = likeness.namesake.0 >= ALIKE;
    let verb = if place.is_test { "tests" } else { "is tested by" };
    let asked = asked_words(hits, census);
    let links = linking_words(hits, census);
    let is_unsaid = |hit: &Hit| asked.iter().all(|other| other.term() != hit.term());
    let link = links.iter().find(|hit| is_unsaid(hit));
    let link = link.filter(|hit| is_credible(hit, evidence, seeds, census));
    let named_seed = hits
        .iter()
        .filter(|hit| is_rare(hit.term(), census) && is_unsaid(hit))
        .find_map(|hit| census.get(hit.term()).0.subject_of);
    let is_named = overlap.named_by_seed > 0.0
        && census.lexicon.find(place.subject).is_some_and(|term| is_rare(term, census));
    // The word that was found is quoted, as it may share only its start with the one that was asked for.
    let found =
        |share, text| part_with(topic.stem(share)?, text).filter(|word| word.len() > SHORT_WORD_BYTES);

    let telling = [
        (mention > 0.0).then(|| "is named in the text".to_owned()),
        is_pair.then(|| format!("{verb} {}", one(likeness.test_pair.1))),
        (past.commits > 1).then(|| format!("changed with {all} in {} commits", past.commits)),
        phrase(&asked, place, census),
        link.and_then(|hit| phrase(&[hit], place, census)),
        (mention <= 0.0 && overlap.named_by_text > 0.0)
            .then(|| "is named like a word of the text".to_owned()),
        found(bearing.path, &place.path)
            .filter(|_| mention <= 0.0 && overlap.named_by_text <= 0.0)
            .map(|word| format!("has `{word}` in its path")),
        found(past.on_topic, past.subject).map(|word| format!("changed in a commit about `{word}`")),
        (is_namesake && !is_pair).then(|| format!("is named like {}", one(likeness.namesake.1))),
        named_seed.filter(|_| !is_namesake).map(|seed| format!("mentions {}", one(seed))),
        (is_named && !is_namesake && !place.is_test).then(|| format!("is mentioned in {all}")),
        (past.commits == 1).then(|| format!("changed with {all} once")),
    ];
    let start = || topic.stem(bearing.text).map(letters_of).filter(|start| start.len() > SHORT_WORD_BYTES);
    let shared = || links.first().copied().or_else(|| shared_word(hits, census));
    (telling.into_iter().flatten().take(2).reduce(|first, second| format!("{first}; {second}")))
        .or_else(|| shared().map(|hit| format!("also has {}", quoted(hit, census))))
        .or_else(|| is_named.then(|| format!("is named like a word in {all}")))
        .or_else(|| start().map(|start| format!("has a word that starts with `{start}`")))
}

/// The best word of the free text that the file has, or a few if that one could be prose.
fn asked_words<'a>(hits: &'a [Hit], census: &Census<'_>) -> Vec<&'a Hit> {
    let mut words = by_worth(hits, census, |hit| {
        let (term, spread) = census.get(hit.term());
        let is_telling =
            (hit.is_defined || term.spelling.len() > SHORT_WORD_BYTES || !census.is_prose(hit.term()))
                && spread.files as usize <= (census.files / 2).max(3);
        f32::from(term.is_asked && is_telling) * spread.rarity * if hit.is_defined { 2.0 } else { 1.0 }
    });
    let is_prose = |hit: &&Hit| !hit.is_defined && census.is_prose(hit.term());
    words.truncate(if words.first().is_some_and(is_prose) { PLAIN_WORDS } else { 1 });
    words
}

/// The words that the file defines and a seed has, or the other way round.
fn linking_words<'a>(hits: &'a [Hit], census: &Census<'_>) -> Vec<&'a Hit> {
    by_worth(hits, census, |hit| {
        let is_telling = is_rare(hit.term(), census) || !is_plain(&census.get(hit.term()).0.spelling);
        f32::from(is_telling) * census.using(hit).max(census.defining(hit))
    })
}

/// Whether a linking word is more than a namesake. Code does not use what tests define, and a word such
/// as `pop` counts only where the one that uses it also names the other's module.
fn is_credible(hit: &Hit, evidence: &Evidence<'_>, seeds: &[Place], census: &Census<'_>) -> bool {
    let Evidence { candidate, overlap, .. } = *evidence;
    let is_distinct = !is_plain(&census.get(hit.term()).0.spelling);
    if hit.is_defined {
        let may_serve = !candidate.place.is_test || seeds.iter().any(|seed| seed.is_test);
        may_serve && (is_distinct || overlap.named_by_seed > 0.0)
    } else {
        is_distinct || overlap.names_seed > 0.0
    }
}

fn shared_word<'a>(hits: &'a [Hit], census: &Census<'_>) -> Option<&'a Hit> {
    let words = by_worth(hits, census, |hit| {
        let is_telling =
            hit.is_verbatim && is_rare(hit.term(), census) && is_compound(&census.get(hit.term()).0.spelling);
        f32::from(is_telling) * census.sharing(hit)
    });
    words.first().copied()
}

/// The hits that have some worth, the best first. A word that could be prose makes a poor example.
fn by_worth<'a>(hits: &'a [Hit], census: &Census<'_>, worth: impl Fn(&Hit) -> f32) -> Vec<&'a Hit> {
    let appeal = |hit: &Hit| -> f32 { if census.is_prose(hit.term()) { 0.3 } else { 1.0 } };
    let mut valued: Vec<_> =
        hits.iter().map(|hit| (worth(hit) * appeal(hit), hit)).filter(|&(value, _)| value > 0.0).collect();
    valued.sort_by(|a, b| b.0.total_cmp(&a.0));
    valued.into_iter().map(|(_, hit)| hit).collect()
}

fn is_rare(term: usize, census: &Census<'_>) -> bool {
    census.get(term).1.files as usize <= (census.files / 10).max(3)
}

/// What the file does with the words, if there are any.
fn phrase(hits: &[&Hit], place: &Place, census: &Census<'_>) -> Option<String> {
    let verb = match hits {
        [] => return None,
        [hit] if place.is_source && hit.is_defined => "defines",
        [hit] if place.is_source && census.using(hit) > 0.0 => "uses",
        _ => "mentions",
    };
    let words: Vec<_> = hits.iter().map(|hit| quoted(hit, census)).collect();
    Some(format!("{verb} {}", words.join(", ")))
}

fn quoted(hit: &Hit, census: &Census<'_>) -> String {
    format!("`{}`", String::from_utf8_lossy(&census.get(hit.term()).0.spelling))
}
