//! Splits names into their parts, and cuts those down to stems.

use std::ops::Range;

/// With no grammar to go by, this many letters are taken to tell one word from another.
const STEM_BYTES: usize = 5;

/// The start of a part, in lower case: the same for `Redirect` and `redirects`.
pub type Stem = u64;

/// Splits `src/JSONTag_v2` into `src`, `JSON`, `Tag` and `v2`.
pub fn parts(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].iter().position(u8::is_ascii_alphanumeric)?;
        let capitals = past(text, start, u8::is_ascii_uppercase);
        let letters = past(text, capitals, u8::is_ascii_lowercase);
        let lends_capital = capitals - start > 1 && letters > capitals;
        at = if lends_capital { capitals - 1 } else { past(text, letters, u8::is_ascii_digit) };
        Some(start..at)
    })
}

/// Each part with its stem, but for single letters.
pub fn stems(text: &[u8]) -> impl Iterator<Item = (Stem, &[u8])> {
    parts(text).map(|part| &text[part]).filter(|part| part.len() > 1).map(|part| {
        let start = &part[..part.len().min(STEM_BYTES)];
        (start.iter().fold(0, |stem, byte| stem << 8 | Stem::from(byte.to_ascii_lowercase())), part)
    })
}

/// The first part of `text` that has this stem.
pub fn part_with(stem: Stem, text: &str) -> Option<&str> {
    str::from_utf8(stems(text.as_bytes()).find(|(own, _)| *own == stem)?.1).ok()
}

pub fn letters_of(stem: Stem) -> String {
    stem.to_be_bytes().into_iter().filter(|byte| *byte != 0).map(char::from).collect()
}

fn past(text: &[u8], start: usize, belongs: impl Fn(&u8) -> bool) -> usize {
    start + text[start..].iter().take_while(|byte| belongs(byte)).count()
}
