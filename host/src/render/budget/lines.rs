//! Lines, and keeping a long one from taking the room of those after it.

use std::borrow::Cow;

use memchr::memmem;

/// A line up to a quarter of the room is never shortened, within these bounds. A paragraph of
/// prose is under the upper one.
const LONG_LINE_BYTES: (usize, usize) = (200, 2000);
/// Enough for the mark of a shortened line, and its line break.
const MARK_BYTES: usize = 50;
const DATA_START: &str = ";base64,";
const DATA_KEPT_BYTES: usize = 16;

pub struct Line<'a> {
    pub whole: &'a str,
    pub shown: Cow<'a, str>,
}

pub fn count(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
        + usize::from(!text.is_empty() && !text.ends_with('\n'))
}

/// The size of `text` with each long line shortened as far as it may be.
pub fn shortest(text: &str) -> usize {
    text.split_inclusive('\n').map(|line| line.len().min(LONG_LINE_BYTES.1)).sum()
}

/// The first lines of `text` that fit in `room`, and their size.
pub fn first(text: &str, room: usize) -> (Vec<Line<'_>>, usize) {
    fitting(text.split_inclusive('\n'), longest(text, room), room)
}

/// Like [`first`], from the last line backwards.
pub fn last(text: &str, room: usize) -> (Vec<Line<'_>>, usize) {
    fitting(text.split_inclusive('\n').rev(), longest(text, room), room)
}

fn fitting<'a>(lines: impl Iterator<Item = &'a str>, longest: usize, room: usize) -> (Vec<Line<'a>>, usize) {
    let (mut kept, mut size) = (Vec::new(), 0);
    for whole in lines {
        let shown = shortened(whole, longest);
        if size + shown.len() > room {
            break;
        }
        size += shown.len();
        kept.push(Line { whole, shown });
    }
    (kept, size)
}

/// How long a line may be: the long ones share what all the others leave of `room`.
fn longest(text: &str, room: usize) -> usize {
    let floor = (room / 4).clamp(LONG_LINE_BYTES.0, LONG_LINE_BYTES.1);
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]);
    let lengths = ends.scan(0, |start, end| Some(end - std::mem::replace(start, end)));
    let mut long: Vec<_> = lengths.filter(|length| *length > floor).collect();
    long.sort_unstable();
    let mut spare = room.saturating_sub(text.len() - long.iter().sum::<usize>());
    for (done, length) in long.iter().enumerate() {
        let share = spare / (long.len() - done);
        if *length > share {
            return share.max(floor);
        }
        spare -= length;
    }
    usize::MAX
}

fn shortened(line: &str, longest: usize) -> Cow<'_, str> {
    // Without its end, such a line could open or close a code block where it did not.
    if line.len() <= longest || ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence)) {
        return line.into();
    }
    let (text, line_break) = line.strip_suffix('\n').map_or((line, ""), |text| (text, "\n"));
    let (kept, rest) = text.split_at(text.floor_char_boundary(longest - MARK_BYTES));
    format!("{kept}…[{} bytes of this line left out]{line_break}", rest.len()).into()
}

/// Takes the data out of long data URIs, which no model can read.
pub fn drop_data(text: &mut String) {
    let (mut kept, mut from) = (String::new(), 0);
    for at in memmem::find_iter(text.as_bytes(), DATA_START) {
        let start = at + DATA_START.len();
        let is_data = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
        let length = text[start..].bytes().take_while(is_data).count();
        if length > LONG_LINE_BYTES.0 {
            kept += &text[from..start + DATA_KEPT_BYTES];
            kept += &format!("…[{} bytes of data left out]", length - DATA_KEPT_BYTES);
            from = start + length;
        }
    }
    if from > 0 {
        *text = kept + &text[from..];
    }
}
