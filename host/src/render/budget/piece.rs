//! One stretch of text that may be cut, and the ways to cut it.

use std::borrow::Cow;

use super::diff::{self, Diff};
use super::fence::Fence;
use super::lines;
use crate::capabilities::files::is_log;
use crate::capabilities::notes::{CUT, Notes};
use crate::text::{count, short_line};

const MAX_NAME_BYTES: usize = 200;

/// What a text loses.
#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    End,
    Start,
    Diff,
}

impl Cut {
    pub fn of(source: &str, text: &str, notes: &Notes) -> Self {
        Self::stated(source, text, notes)
            .unwrap_or_else(|| if is_log(source) { Self::Start } else { Self::End })
    }

    /// As the pack's note says, or else the text's first line.
    pub fn stated(source: &str, text: &str, notes: &Notes) -> Option<Self> {
        match notes.get(source, CUT) {
            Some("end") => Some(Self::End),
            Some("start") => Some(Self::Start),
            Some("diff") => Some(Self::Diff),
            _ => diff::starts(text).then_some(Self::Diff),
        }
    }
}

/// The code blocks that are open at the two ends of a text.
#[derive(Clone, Copy)]
pub struct Edges {
    pub start: Fence,
    pub end: Fence,
}

pub struct Piece<'a> {
    text: &'a str,
    name: String,
    lines: usize,
    edges: Edges,
    cut: Cut,
    diff: Option<Diff<'a>>,
    /// What it is with room for all: a diff is without its bulky files even then.
    whole: Cow<'a, str>,
}

impl<'a> Piece<'a> {
    pub fn new(source: &str, text: &'a str, edges: Edges, cut: Cut) -> Self {
        let name = short_line(source, MAX_NAME_BYTES);
        let diff = if cut == Cut::Diff { Diff::parse(text, &name) } else { None };
        let mut piece = Self { text, name, lines: lines::count(text), edges, cut, diff, whole: text.into() };
        if let Some(diff) = piece.diff.as_ref().filter(|diff| diff.size() < text.len()) {
            piece.whole = piece.mended(diff.fit(usize::MAX)).into();
        }
        piece
    }

    pub fn whole(&self) -> usize {
        self.whole.len()
    }

    /// Its size with every line, but only the start of a long one.
    pub fn with_short_lines(&self) -> usize {
        lines::shortest(&self.whole)
    }

    /// Its size as a notice alone.
    pub fn least(&self) -> usize {
        self.left_out().len().min(self.whole())
    }

    /// Its size when it names all that it holds, which for a diff is each file.
    pub fn least_with_names(&self) -> usize {
        let Edges { start, end } = self.edges;
        let names = self.diff.as_ref().map_or(0, |diff| diff.least() + start.bridge_bytes(end));
        names.clamp(self.least(), self.whole())
    }

    /// No longer than `room`, if that is [`Self::least`] or more.
    pub fn fit(&self, room: usize) -> Cow<'a, str> {
        if self.whole() <= room {
            return self.whole.clone();
        }
        let fitted = match &self.diff {
            // What the fences need shows only once it is cut.
            Some(diff) => [room, room - room / 8, room / 2]
                .into_iter()
                .map(|room| self.mended(diff.fit(room)))
                .find(|text| text.len() <= room),
            None if self.cut == Cut::Start => self.end(room),
            None => self.start(room),
        };
        fitted.unwrap_or_else(|| self.left_out()).into()
    }

    fn left_out(&self) -> String {
        self.ending(0, self.edges.start)
    }

    fn notice(&self, first: usize, last: usize) -> String {
        format!("[{}: lines {first}-{last} of {} left out to fit the token budget]\n", self.name, self.lines)
    }

    /// It gives no line numbers, as the text may be only the end of a far longer log.
    fn notice_before(&self, kept: usize) -> String {
        format!(
            "[{}: all but the last {} left out to fit the token budget]\n",
            self.name,
            count(kept, "line")
        )
    }

    /// What follows the first `kept` lines, at whose end `open` is open.
    fn ending(&self, kept: usize, open: Fence) -> String {
        let (notice, outside) = (self.notice(kept + 1, self.lines), Fence::default());
        self.ended_alike(match self.edges.end {
            end if end == open => notice,
            end => open.bridge(outside) + &notice + &outside.bridge(end),
        })
    }

    /// As many of its first lines as fit, if any do.
    fn start(&self, room: usize) -> Option<String> {
        let (mut kept, mut size) = lines::first(self.text, room);
        let mut ending = String::new();
        if kept.len() < self.lines {
            let after = |open: &mut Fence, line: &lines::Line| {
                *open = open.after(line.whole);
                Some(*open)
            };
            let mut fences: Vec<_> = kept.iter().scan(self.edges.start, after).collect();
            let notice = self.notice(self.lines, self.lines).len();
            while size + notice + fences.last()?.bridge_bytes(self.edges.end) > room {
                size -= kept.pop()?.shown.len();
                fences.pop();
            }
            ending = self.ending(kept.len(), fences.pop()?);
        }
        Some(kept.iter().map(|line| &*line.shown).chain([&*ending]).collect())
    }

    /// As many of its last lines as fit, if any do.
    fn end(&self, room: usize) -> Option<String> {
        let (mut kept, mut size) = lines::last(self.text, room);
        let mut opening = String::new();
        if kept.len() < self.lines {
            let before = self.text.len() - kept.iter().map(|line| line.whole.len()).sum::<usize>();
            let mut open = self.edges.start.after_all(&self.text[..before]);
            let notice = self.notice_before(self.lines).len();
            while size + notice + self.edges.start.bridge_bytes(open) > room {
                let line = kept.pop()?;
                (size, open) = (size - line.shown.len(), open.after(line.whole));
            }
            opening = self.notice_before(kept.len()) + &self.edges.start.bridge(open);
        }
        (!kept.is_empty())
            .then(|| [&*opening].into_iter().chain(kept.iter().rev().map(|line| &*line.shown)).collect())
    }

    /// `text` with the code block open at its end that was open there before.
    fn mended(&self, mut text: String) -> String {
        let bridge = self.edges.start.after_all(&text).bridge(self.edges.end);
        if !bridge.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        self.ended_alike(text + &bridge)
    }

    /// `text` without a final line break that the original did not have.
    fn ended_alike(&self, mut text: String) -> String {
        if !self.text.ends_with('\n') && text.ends_with('\n') {
            text.pop();
        }
        text
    }
}
