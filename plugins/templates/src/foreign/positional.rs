//! Decides whether a file's `$1` is a placeholder. Far more often it is awk, SQL or money.

use super::draft::{Draft, Note};
use super::markdown::Fences;
use super::piece::leading;
use crate::Fault;

const FROM: [Note; 2] = [
    ("`$0` is read as the first word of the arguments", "set `positional: 1` or `false` if it is not"),
    ("`$1` is read as the first word of the arguments", "set `positional: 0` or `false` if it is not"),
];
const AS_TEXT: Note = (
    "`$1` and the like stay text in a code fence, as an amount, or without `argument-hint`",
    "where a word of the arguments is meant, write `$ARGUMENTS[0]` for the first",
);
const MAGNITUDES: [&str; 4] = ["thousand", "million", "billion", "usd"];
const UNITS: [&str; 16] = [
    "minute", "min", "hour", "hr", "day", "week", "month", "mo", "year", "yr", "user", "seat", "request",
    "million", "gb", "tb",
];

/// Which of `$0` to `$9` a file uses as placeholders.
#[derive(Default)]
pub struct Positional {
    /// The digit that stands for the first word.
    first: usize,
    is_placeholder: [bool; 10],
}

impl Positional {
    /// Reads the draft's body, given the file's `positional` key with its line, and notes how.
    pub fn of(draft: &mut Draft, fences: &Fences, key: Option<(String, Option<u32>)>) -> Result<Self, Fault> {
        let stated = match key {
            None => None,
            Some((value, _)) if value.eq_ignore_ascii_case("false") => return Ok(Self::default()),
            Some((value, _)) if value == "0" || value == "1" => Some(usize::from(value == "1")),
            Some((_, line)) => {
                let help = "give the number of the first word, or `false` to leave `$1` as text";
                return Err(Fault::new("`positional` must be 0, 1 or false").at(line).help(help));
            }
        };
        let body = draft.body;
        let candidates = || body.match_indices('$').filter_map(|(at, _)| Some((at, digit(&body[at..])?)));
        let mut used = [false; 10];
        for (_, digit) in candidates().filter(|(at, _)| !fences.contain(*at)) {
            used[digit] = true;
        }
        let reading =
            Self::decide(used, draft.hint().map_or(0, |hint| hint.split_whitespace().count()), stated);
        for (at, digit) in candidates() {
            let is_word = reading.is_placeholder[digit] && !fences.contain(at);
            draft.note(if is_word { FROM[reading.first] } else { AS_TEXT }, at);
        }
        Ok(reading)
    }

    fn decide(used: [bool; 10], hinted_words: usize, stated: Option<usize>) -> Self {
        let first = stated.unwrap_or(usize::from(!used[0]));
        let mut is_placeholder = [false; 10];
        // The key vouches for the lowest number, and each placeholder for the next.
        let mut vouched = stated.and_then(|_| (first..10).find(|digit| used[*digit]));
        for digit in first..10 {
            if used[digit] && (digit - first < hinted_words || vouched == Some(digit)) {
                is_placeholder[digit] = true;
                vouched = Some(digit + 1);
            }
        }
        Self { first, is_placeholder }
    }

    /// The word, from 0, that the two bytes at the start of `text` stand for.
    pub fn word(&self, text: &str) -> Option<usize> {
        digit(text).filter(|digit| self.is_placeholder[*digit]).map(|digit| digit - self.first)
    }
}

/// The digit after the `$` that `text` starts with, unless it is written like an amount.
fn digit(text: &str) -> Option<usize> {
    let digit = text[1..].chars().next()?.to_digit(10)?;
    let rest = &text[2..];
    let is_amount = rest.starts_with(|c: char| c.is_ascii_alphanumeric())
        || rest.strip_prefix(['.', ',']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        || is_followed_by(rest, " ", &MAGNITUDES)
        || is_followed_by(rest, "/", &UNITS)
        || is_followed_by(rest, " per ", &UNITS);
    (!is_amount).then_some(digit as usize)
}

fn is_followed_by(rest: &str, joint: &str, words: &[&str]) -> bool {
    rest.strip_prefix(joint).is_some_and(|rest| {
        // The whole name counts, so that `$1/user.json` and `$1/user/a` are paths.
        let word = leading(rest, |c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.' | '/'));
        word.trim_end_matches('.').split('/').all(|part| words.iter().any(|it| it.eq_ignore_ascii_case(part)))
    })
}
