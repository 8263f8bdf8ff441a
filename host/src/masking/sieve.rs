//! The one pass over all of a text, 64 bytes at a time, which finds the few places worth a look.
//!
//! It is four times as quick as aho-corasick and a second pass for the runs. Every search waits for it.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

use super::starts::Starts;
use super::tokens::{MIN_ODD, MIN_RUN};

const BLOCK: usize = 64;
/// How much of a word the vectors compare.
const HEAD: usize = 4;
/// Each bank has eight groups of words, one to a bit. With one bank, too much gets through.
const BANKS: usize = 2;

pub enum Place {
    /// One of the words, by its number.
    Word(usize, Range<usize>),
    /// A run that may be a token, by its length and its digits and capitals.
    Run(Range<usize>),
}

pub struct Sieve {
    words: Starts,
    banks: [Bank; BANKS],
}

/// For each byte of a head, the groups that have each low half there, and each high half.
type Bank = [[[u8; 16]; 2]; HEAD];

impl Sieve {
    pub fn new(words: Vec<&'static [u8]>) -> Self {
        let mut groups = [Group::default(); 8 * BANKS];
        let mut by_length = words.clone();
        by_length.sort_by_key(|word| word.len().min(HEAD));
        for word in by_length {
            let best = groups.iter_mut().min_by_key(|group| group.and(word).passes() - group.passes());
            best.into_iter().for_each(|group| *group = group.and(word));
        }
        Self { words: Starts::new(words), banks: from_fn(|number| bank_of(&groups[8 * number..][..8])) }
    }

    /// Tells the words in order, and the runs in order. Of two words at one place, the earlier listed counts.
    pub fn pass(&self, text: &[u8], visit: &mut dyn FnMut(Place)) {
        dispatch!(Level::new(), simd => self.pass_with(simd, text, visit))
    }

    #[inline(always)]
    fn pass_with<S: Simd>(&self, simd: S, text: &[u8], visit: &mut dyn FnMut(Place)) {
        let (mut runs, mut padded) = (Runs::default(), [0; BLOCK + HEAD]);
        // The last block has at least one byte of padding, which ends any run.
        for start in (0..=text.len()).step_by(BLOCK) {
            let block = match text[start..].first_chunk() {
                Some(block) => block,
                None => {
                    let (rest, padding) = padded.split_at_mut(text.len() - start);
                    rest.copy_from_slice(&text[start..]);
                    padding.fill(0);
                    &padded
                }
            };
            let mut heads = self.heads_in(simd, block);
            while heads != 0 {
                self.tell_word(text, start + heads.trailing_zeros() as usize, visit);
                heads &= heads - 1;
            }
            let (parts, odd) = classes(u8x64::from_slice(simd, &block[..BLOCK]));
            runs.add(start, parts, odd, visit);
        }
    }

    /// A bit for each byte at which a word may start.
    #[inline(always)]
    fn heads_in<S: Simd>(&self, simd: S, block: &[u8; BLOCK + HEAD]) -> u64 {
        let mut groups = [u8x64::splat(simd, u8::MAX); BANKS];
        for at in 0..HEAD {
            let bytes = u8x64::from_slice(simd, &block[at..at + BLOCK]);
            for (groups, bank) in groups.iter_mut().zip(&self.banks) {
                *groups &= look_up(simd, &bank[at][0], bytes & 15) & look_up(simd, &bank[at][1], bytes >> 4);
            }
        }
        !(groups[0] | groups[1]).simd_eq(0).to_bitmask()
    }

    fn tell_word(&self, text: &[u8], at: usize, visit: &mut dyn FnMut(Place)) {
        if let Some((number, length)) = self.words.of(&text[at..]) {
            visit(Place::Word(number, at..at + length));
        }
    }
}

#[inline(always)]
fn look_up<S: Simd>(simd: S, table: &[u8; 16], halves: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::from_slice(simd, table)).swizzle_dyn_within_blocks(halves)
}

fn bank_of(groups: &[Group]) -> Bank {
    let having = |at: usize, half: usize, value: usize| {
        groups.iter().fold(0, |bits, group| bits << 1 | (group.0[at][half] >> value & 1) as u8)
    };
    from_fn(|at| from_fn(|half| from_fn(|value| having(at, half, value))))
}

/// Words that share a bit. For each byte of their heads, the low halves that they have, and the high ones.
#[derive(Clone, Copy, Default)]
struct Group([[u16; 2]; HEAD]);

impl Group {
    fn and(self, word: &[u8]) -> Self {
        Self(from_fn(|at| match (self.0[at], word.get(at)) {
            ([low, high], Some(byte)) => [low | 1 << (byte & 15), high | 1 << (byte >> 4)],
            _ => [u16::MAX; 2],
        }))
    }

    /// Roughly how often a text has a head that the group lets through.
    fn passes(self) -> u64 {
        // By the high half. Most of a text is small letters, blanks and signs.
        const SHARES: [u64; 8] = [1, 0, 6, 2, 1, 1, 8, 6];
        let share = |high: u16| (0..8).map(|value| SHARES[value] * u64::from(high >> value & 1)).sum::<u64>();
        self.0.iter().map(|[low, high]| u64::from(low.count_ones()) * share(*high)).product()
    }
}

/// A bit for each byte that `tokens::is_part`, and one for each digit or capital.
#[inline(always)]
fn classes<S: Simd>(bytes: u8x64<S>) -> (u64, u64) {
    let letters = ((bytes | 0x20) - b'a').simd_lt(26);
    let signs = bytes.simd_eq(b'_') | bytes.simd_eq(b'+') | bytes.simd_eq(b'~') | bytes.simd_eq(b'%');
    let odd = (bytes - b'0').simd_lt(10) | (bytes - b'A').simd_lt(26);
    ((letters | signs | (bytes - b'-').simd_lt(13)).to_bitmask(), odd.to_bitmask())
}

/// Follows runs from block to block.
#[derive(Default)]
struct Runs {
    /// Of the run that the last block ended in.
    length: usize,
    odd: usize,
}

impl Runs {
    #[inline(always)]
    fn add(&mut self, start: usize, parts: u64, odd: u64, visit: &mut dyn FnMut(Place)) {
        let first = parts.trailing_ones() as usize;
        if first == BLOCK {
            (self.length, self.odd) = (self.length + BLOCK, self.odd + odd.count_ones() as usize);
            return;
        }
        let odd_in = |from: usize, length: usize| (odd >> from & ((1 << length) - 1)).count_ones() as usize;
        if self.length + first >= MIN_RUN && self.odd + odd_in(0, first) >= MIN_ODD {
            visit(Place::Run(start - self.length..start + first));
        }
        // A bit for each byte from which a run is long enough.
        let mut long = parts & (parts + 1);
        for shift in [1, 2, 4, 8, MIN_RUN - 16] {
            long &= long >> shift;
        }
        while long != 0 {
            let from = long.trailing_zeros() as usize;
            let length = (parts >> from).trailing_ones() as usize;
            if from + length == BLOCK {
                break;
            }
            if odd_in(from, length) >= MIN_ODD {
                visit(Place::Run(start + from..start + from + length));
            }
            long &= u64::MAX << (from + length);
        }
        self.length = parts.leading_ones() as usize;
        self.odd = (odd & !(u64::MAX >> self.length)).count_ones() as usize;
    }
}

#[cfg(test)]
mod tests {
    use super::super::{SEARCH, tokens};
    use super::*;

    #[test]
    fn it_finds_what_a_look_at_each_byte_finds() {
        let (sieve, mut random) = (&SEARCH.0, fastrand::Rng::with_seed(13));
        let listed = sieve.words.words();
        for _ in 0..2000 {
            let mut text = Vec::new();
            for _ in 0..random.usize(..12) {
                match random.u8(..4) {
                    0 => text.extend(listed[random.usize(..listed.len())]),
                    1 => text.extend((0..random.usize(..4)).map(|_| random.u8(..))),
                    2 => text.extend((0..random.usize(..30)).map(|_| random.lowercase() as u8)),
                    _ => text.extend((0..random.usize(..90)).map(|_| random.alphanumeric() as u8)),
                }
            }
            let (mut words, mut runs) = (Vec::new(), Vec::new());
            sieve.pass(&text, &mut |place| match place {
                Place::Word(number, word) => words.push((word.start, number)),
                Place::Run(run) => runs.push(&text[run]),
            });
            let word_at = |at| Some((at, listed.iter().position(|word| text[at..].starts_with(word))?));
            assert_eq!(words, (0..text.len()).filter_map(word_at).collect::<Vec<_>>());
            let is_odd = |byte: &&u8| byte.is_ascii_digit() || byte.is_ascii_uppercase();
            let expected = text.split(|byte| !tokens::is_part(*byte));
            let expected =
                expected.filter(|run| run.len() >= MIN_RUN && run.iter().filter(is_odd).count() >= MIN_ODD);
            assert_eq!(runs, expected.collect::<Vec<_>>());
        }
    }
}
