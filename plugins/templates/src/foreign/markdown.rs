//! The little of Markdown's structure that matters here: code fences and the first paragraph.

use std::ops::Range;

const SUMMARY_CHARS: usize = 200;

/// Where a text's code fences are, with their opening and closing lines.
pub struct Fences(Vec<Range<usize>>);

impl Fences {
    /// Finds the fences of `text`. One that is never closed runs to the end.
    pub fn of(text: &str) -> Self {
        let mut fences = Vec::new();
        let mut open: Option<(usize, &str)> = None;
        for (at, line) in lines(text) {
            // A fence may be in a quote, and may open on the first line of a list item.
            let margin = if open.is_some() { " \t>" } else { " \t>-*+.0123456789" };
            let Some((marker, info)) = marker(line.trim_start_matches(|c| margin.contains(c))) else {
                continue;
            };
            match open {
                None if marker.starts_with('~') || !info.contains('`') => open = Some((at, marker)),
                Some((start, opening)) if marker.starts_with(opening) && info.trim().is_empty() => {
                    fences.push(start..at + line.len());
                    open = None;
                }
                _ => {}
            }
        }
        fences.extend(open.map(|(start, _)| start..text.len()));
        Self(fences)
    }

    /// Whether the offset `at` is in a fence.
    pub fn contain(&self, at: usize) -> bool {
        let next = self.0.partition_point(|fence| fence.end <= at);
        self.0.get(next).is_some_and(|fence| fence.contains(&at))
    }
}

/// The three or more backticks or tildes that `line` starts with, and the rest.
fn marker(line: &str) -> Option<(&str, &str)> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let length = line.len() - line.trim_start_matches(mark).len();
    (length >= 3).then(|| line.split_at(length))
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

/// The first paragraph on one line, cut to fit a menu; without one, the first heading.
pub fn summary(body: &str) -> Option<String> {
    let fences = Fences::of(body);
    let mut in_comment = false;
    let prose = lines(body).map(|(at, line)| {
        let line = line.trim();
        if fences.contain(at) {
            return None;
        }
        if in_comment || line.starts_with("<!--") {
            in_comment = !line.contains("-->");
            return None;
        }
        let is_blank_or_rule = line.chars().all(|c| matches!(c, '-' | '=' | '*' | '_' | ' '));
        (!is_blank_or_rule && heading(line).is_none()).then_some(line)
    });
    let paragraph: Vec<&str> = prose.skip_while(Option::is_none).map_while(|line| line).collect();
    let mut summary =
        if paragraph.is_empty() { body.lines().find_map(heading)?.to_owned() } else { paragraph.join(" ") };
    if let Some((limit, _)) = summary.char_indices().nth(SUMMARY_CHARS) {
        summary.truncate(summary[..limit].rfind(' ').unwrap_or(limit));
        summary.push('…');
    }
    Some(summary)
}

fn heading(line: &str) -> Option<&str> {
    Some(line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?.trim())
}
