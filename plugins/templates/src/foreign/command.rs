//! Markdown commands, and the bodies of skills.

use serde_json::Value;

use super::draft::{Draft, NOT_RUN, VARIABLE};
use super::markdown::Fences;
use super::piece::{self, Match, Piece, leading};
use super::positional::Positional;
use crate::Fault;
use crate::common::as_typed;
use crate::front_matter::Document;

const ARGUMENTS: &str = "ARGUMENTS";
const MAX_NAME_BYTES: usize = 64;

/// Splits the draft's body at `$ARGUMENTS`, `$name`, `$1` and `` !`command` ``, and finds each `@path`.
pub fn read(draft: &mut Draft, document: &Document) -> Result<(), Fault> {
    let declared = declare_arguments(draft, document)?;
    let body = draft.body;
    let fences = Fences::of(body);
    let key = document.text("positional").map(|value| (value, document.line_of("positional")));
    let positional = Positional::of(draft, &fences, key)?;
    let mut scanner = Scanner { draft, fences, positional, declared };
    let pieces = piece::split(body, b"$!@", &mut |at| match body.as_bytes()[at] {
        b'$' => scanner.placeholder(at, body.len()),
        b'!' => scanner.shell(at),
        _ => {
            scanner.mention(at);
            None
        }
    });
    draft.prepared.body = pieces;
    Ok(())
}

/// Takes `arguments:`: names in a list or on one line, or maps that say more. Returns the names, sorted.
fn declare_arguments(draft: &mut Draft, document: &Document) -> Result<Vec<String>, Fault> {
    let entries: Vec<(&str, &Value)> = match document.fields.get("arguments") {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::String(names)) => {
            let names =
                names.split([' ', '\t', '\n', ',', '[', ']', '<', '>']).filter(|name| !name.is_empty());
            names.map(|name| (name, &Value::Null)).collect()
        }
        Some(Value::Array(items)) => items
            .iter()
            .map(|item| (item.as_str().or(item["name"].as_str()).unwrap_or_default(), item))
            .collect(),
        Some(Value::Object(map)) => map.iter().map(|(name, details)| (name.as_str(), details)).collect(),
        Some(other) => vec![("", other)],
    };
    let mut names = Vec::new();
    for (name, details) in entries {
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_name_character);
        if !is_name || name.len() > MAX_NAME_BYTES {
            let help = format!(
                "a name has letters, digits, `_` and `-`, no digit first, and {MAX_NAME_BYTES} bytes at most"
            );
            let fault = Fault::new("`arguments` must list names, such as `arguments: [issue, branch]`");
            return Err(fault.at(document.line_of("arguments")).help(help));
        }
        let argument = draft.argument(name);
        let description = details["description"].as_str().or(details.as_str().filter(|text| *text != name));
        argument.description = description.map(str::to_owned);
        argument.default = as_typed(&details["default"]);
        argument.required = details["required"] == true && argument.default.is_none();
        names.push(name.to_owned());
    }
    names.sort_unstable();
    Ok(names)
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

struct Scanner<'d, 'a> {
    draft: &'d mut Draft<'a>,
    fences: Fences,
    positional: Positional,
    declared: Vec<String>,
}

impl Scanner<'_, '_> {
    /// The placeholder at the `$` at `at`, which may reach up to `end`.
    fn placeholder(&mut self, at: usize, end: usize) -> Match {
        let text = &self.draft.body[at..end];
        if let Some(word) = self.positional.word(text).filter(|_| !self.fences.contain(at)) {
            return Some((self.draft.word(word), 2));
        }
        if text.starts_with("${CLAUDE_") {
            self.draft.note(VARIABLE, at);
        }
        let name = self.known_name(leading(&text[1..], is_name_character))?;
        let length = 1 + name.len();
        if name != ARGUMENTS {
            return Some((self.draft.placeholder(name), length));
        }
        let index = text[length..].strip_prefix('[').and_then(|rest| {
            let digits = leading(rest, |c| c.is_ascii_digit());
            (!digits.is_empty() && rest[digits.len()..].starts_with(']')).then_some(digits)
        });
        Some(match index {
            Some(digits) => {
                (self.draft.word(digits.parse().unwrap_or(usize::MAX)), length + digits.len() + 2)
            }
            None => (self.draft.placeholder("arguments"), length),
        })
    }

    /// The longest name that `run` starts with. A name may hold `-`, and may be followed by one or
    /// by a script that puts no space between words.
    fn known_name<'t>(&self, run: &'t str) -> Option<&'t str> {
        let ends = (1..=run.len().min(MAX_NAME_BYTES)).rev().filter_map(|end| run.split_at_checked(end));
        ends.filter(|(_, rest)| !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_'))
            .map(|(name, _)| name)
            .find(|name| {
                *name == ARGUMENTS || self.declared.binary_search_by(|it| it.as_str().cmp(name)).is_ok()
            })
    }

    /// The pieces of `text`, which starts at `start` in the body and holds no command.
    fn inline(&mut self, start: usize, text: &str) -> Vec<Piece> {
        piece::split(text, b"$", &mut |at| self.placeholder(start + at, start + text.len()))
    }

    fn shell(&mut self, at: usize) -> Match {
        let (before, text) = self.draft.body.split_at(at);
        if before.ends_with("```") && text.starts_with("!\n") {
            self.draft.note(NOT_RUN, at);
        }
        // Anywhere else, the backtick closes a code span, as in `println!`.
        if before.ends_with(|c: char| !c.is_whitespace() && !matches!(c, '(' | '*' | '"' | ':')) {
            return None;
        }
        let rest = text.strip_prefix("!`")?;
        let command = leading(rest, |c| !matches!(c, '`' | '\n'));
        if command.is_empty() || command.starts_with(' ') || !rest[command.len()..].starts_with('`') {
            return None;
        }
        let pieces = self.inline(at + 2, command);
        Some((self.draft.shell(pieces, at), command.len() + 3))
    }

    fn mention(&mut self, at: usize) {
        let (before, text) = self.draft.body.split_at(at);
        let is_in_a_word =
            before.ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '/' | '\\' | '@'));
        if is_in_a_word || self.fences.contain(at) {
            return;
        }
        let mut path =
            self.inline(at + 1, leading(&text[1..], |c| c.is_alphanumeric() || "_-./+$[]()".contains(c)));
        // These end the sentence, not the path.
        if let Some(Piece::Text(last)) = path.last_mut() {
            last.truncate(last.trim_end_matches(['.', ')', ']', '$']).len());
        }
        self.draft.mention(path, at);
    }
}
