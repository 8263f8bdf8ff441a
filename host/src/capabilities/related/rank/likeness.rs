//! How much a file's path is like a seed's, with rare parts counting most.

use foldhash::HashMap;

use super::Candidate;
use super::overlap::rarity;
use super::paths::Place;
use super::words::Key;

/// Bounds the time that a common name takes.
const MAX_RIVALS: usize = 200;

/// Each measure is from 0 to 1, for the seed that suits it best.
#[derive(Default)]
pub struct Likeness {
    pub path: f32,
    /// How much of the file's name is in the seed's path: all of `json_tag` is in `json/tag`.
    pub name: f32,
    /// How far each one's name is in the other's path, and for which seed.
    pub namesake: (f32, usize),
    /// The same, where just one of the two is a test.
    pub test_pair: (f32, usize),
}

pub fn measure(seeds: &[Place], candidates: &[Candidate]) -> Vec<Likeness> {
    let mut counts: HashMap<Key, u32> = HashMap::default();
    for &part in candidates.iter().flat_map(|candidate| &candidate.place.all_parts) {
        *counts.entry(part).or_default() += 1;
    }
    let weigh = |parts: &[Key]| -> Vec<(Key, f32)> {
        let having = |part: Key| counts.get(&part).copied().unwrap_or(0);
        parts.iter().map(|&part| (part, rarity(having(part), candidates.len()))).collect()
    };
    let of_seeds: Vec<_> =
        seeds.iter().map(|seed| (weigh(&seed.subject_parts), total(&weigh(&seed.all_parts)))).collect();

    let mut namesakes: HashMap<Key, Vec<&Place>> = HashMap::default();
    let places = candidates.iter().map(|candidate| &candidate.place).chain(seeds);
    for place in places.filter(|place| place.is_source && !place.is_test) {
        namesakes.entry(place.subject).or_default().push(place);
    }
    // Of several files of one name, a test is about the one whose path is most like its own.
    let is_nearest = |test: &Place, code: &Place| {
        let rivals = namesakes.get(&code.subject).into_iter().flatten();
        rivals.take(MAX_RIVALS).all(|rival| nearness(test, rival) <= nearness(test, code))
    };

    let mut likenesses = Vec::with_capacity(candidates.len());
    for Candidate { place, .. } in candidates {
        let (name, path) = (weigh(&place.subject_parts), weigh(&place.all_parts));
        let mut best = Likeness::default();
        for (at, (seed, (seed_name, seed_total))) in seeds.iter().zip(&of_seeds).enumerate() {
            best.path = best.path.max(2.0 * within(&path, seed) / (total(&path) + seed_total));
            let covered = within(&name, seed) / total(&name);
            best.name = best.name.max(covered);
            let mutual = covered * within(seed_name, place) / total(seed_name);
            if mutual > best.namesake.0 {
                best.namesake = (mutual, at);
            }
            let (test, code) = if place.is_test { (place, seed) } else { (seed, place) };
            if mutual > best.test_pair.0
                && place.is_source
                && test.is_test
                && !code.is_test
                && is_nearest(test, code)
            {
                best.test_pair = (mutual, at);
            }
        }
        likenesses.push(best);
    }
    likenesses
}

/// How many folder names two paths have in common.
fn nearness(one: &Place, other: &Place) -> usize {
    let is_shared = |name: &&str| other.path.rsplit('/').skip(1).any(|it| it == *name);
    one.path.rsplit('/').skip(1).filter(is_shared).count()
}

/// From 0 to 2, for when it is not yet known which parts are rare.
pub fn rough(seed: &Place, place: &Place) -> f32 {
    let share = |parts: &[Key]| {
        parts.iter().filter(|&part| seed.all_parts.contains(part)).count() as f32 / parts.len().max(1) as f32
    };
    share(&place.subject_parts) + share(&place.all_parts)
}

/// Never zero, since it divides.
fn total(parts: &[(Key, f32)]) -> f32 {
    parts.iter().map(|(_, weight)| weight).sum::<f32>() + 1e-9
}

fn within(parts: &[(Key, f32)], place: &Place) -> f32 {
    parts.iter().filter(|(part, _)| place.all_parts.contains(part)).map(|(_, weight)| weight).sum()
}
