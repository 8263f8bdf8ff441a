//! Reads what is inside one tag.

use serde_json::Value;

use super::scan::ESCAPE_HELP;
use super::{Operands, Path, Term};
use crate::Fault;
use crate::dotprompt::limits::{MAX_OPERANDS, MAX_TAG_BYTES, check_count, check_depth};
use crate::dotprompt::program::Origin;

const SPACES: [char; 4] = [' ', '\t', '\n', '\r'];
const QUOTES: [char; 2] = ['"', '\''];

pub fn parse(text: &str) -> Result<Operands, Fault> {
    check_count(text.len(), MAX_TAG_BYTES, "bytes in this tag")?;
    let mut reader = Reader { text, rest: text };
    let mut operands = reader.operands(0)?;
    operands.aliases = reader.aliases()?;
    if reader.rest.is_empty() { Ok(operands) } else { Err(reader.unexpected()) }
}

/// Why the tag that holds `text` cannot be read.
pub fn unreadable(text: &str, cause: &str) -> Fault {
    let shown = text.lines().next().unwrap_or_default();
    Fault::new(format!("`{shown:.60}` is not valid in a tag: {cause}"))
        .help(format!("a tag holds a name, `name|fallback`, or a helper and its operands; {ESCAPE_HELP}"))
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    /// Reads up to the end, a `)` or an `as`.
    fn operands(&mut self, depth: usize) -> Result<Operands, Fault> {
        check_depth(depth)?;
        let mut operands = Operands::default();
        loop {
            self.skip_spaces();
            let word = self.next_word();
            if let Some(value) = self.rest[word.len()..].trim_start_matches(SPACES).strip_prefix('=')
                && !word.is_empty()
            {
                self.rest = value.trim_start_matches(SPACES);
                // Of two options with one key, the later counts.
                operands.options.retain(|(key, _)| key != word);
                operands.options.push((word.into(), self.term(depth)?));
            } else if self.rest.is_empty() || self.rest.starts_with(')') || word == "as" {
                return Ok(operands);
            } else {
                operands.positional.push(self.term(depth)?);
            }
            let count = operands.positional.len() + operands.options.len();
            check_count(count, MAX_OPERANDS, "operands in this tag")?;
        }
    }

    /// `as |item|` or `as |item index|`, if that comes next.
    fn aliases(&mut self) -> Result<Vec<String>, Fault> {
        if !self.skip("as") {
            return Ok(Vec::new());
        }
        self.skip_spaces();
        let (names, rest) = self.rest.strip_prefix('|').and_then(|it| it.split_once('|')).unwrap_or_default();
        let names: Vec<_> = names.split_ascii_whitespace().map(String::from).collect();
        if !matches!(names.len(), 1 | 2) || !names.iter().all(|name| name.chars().all(is_in_word)) {
            return Err(self.fault("`as` takes one or two names between bars, such as `as |item index|`"));
        }
        self.rest = rest.trim_start_matches(SPACES);
        Ok(names)
    }

    fn term(&mut self, depth: usize) -> Result<Term, Fault> {
        if self.skip("(") {
            return self.call(depth + 1);
        }
        if self.rest.starts_with(QUOTES) {
            return self.string().map(Term::Literal);
        }
        if let Some(value) = self.list_or_object()? {
            return Ok(Term::Literal(value));
        }
        if matches!(self.next_word(), "as" | "else") {
            return Err(
                self.fault(&format!("`{0}` is a keyword; write `[{0}]` for a name", self.next_word()))
            );
        }
        // A number, `true`, `false` and `null` have the form of a path.
        let path = self.path()?;
        let digits = path.written.strip_prefix('-').unwrap_or(&path.written);
        let is_numeric = digits.starts_with(|c: char| c.is_ascii_digit())
            && digits.chars().all(|c| c.is_ascii_digit() || c == '.');
        match path.written.parse::<Value>() {
            Ok(value) => Ok(Term::Literal(value)),
            Err(_) if is_numeric => {
                Err(self.fault(&format!("`{:.40}` is no number; put it in quotes", path.written)))
            }
            Err(_) => Ok(Term::Path(path)),
        }
    }

    /// What follows a `(`.
    fn call(&mut self, depth: usize) -> Result<Term, Fault> {
        self.skip_spaces();
        let (name, operands) = (self.path()?.written, self.operands(depth)?);
        if self.skip(")") {
            Ok(Term::Call(name, operands))
        } else {
            Err(self.fault(&format!("`({name:.40}` has no `)`")))
        }
    }

    /// A string in either kind of quotes. Any backslash but these of JSON stays, as a regex needs it.
    fn string(&mut self) -> Result<Value, Fault> {
        let mut characters = self.rest.chars();
        let (quote, mut json) = (characters.next(), String::from('"'));
        loop {
            match characters.next() {
                None => return Err(self.fault("a quote is never closed")),
                closing if closing == quote => break,
                Some('"') => json.push_str("\\\""),
                Some('\\') => match characters.next() {
                    Some('\'') => json.push('\''),
                    Some(escaped @ ('"' | '\\' | '/' | 'n' | 'r' | 't' | 'u')) => {
                        json.extend(['\\', escaped])
                    }
                    other => json.extend(['\\', '\\'].into_iter().chain(other)),
                },
                Some(other) => json.push(other),
            }
        }
        self.rest = characters.as_str();
        let cause = "in quotes, write `\\\\` for a backslash, `\\n` for a line break and `\\t` for a tab";
        (json + "\"").parse().map_err(|_| self.fault(cause))
    }

    /// JSON in brackets or braces. Anything else in brackets is a name, such as `[first name]`.
    fn list_or_object(&mut self) -> Result<Option<Value>, Fault> {
        if !self.rest.starts_with(['[', '{']) {
            return Ok(None);
        }
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter();
        if let Some(Ok(value)) = values.next() {
            self.rest = &self.rest[values.byte_offset()..];
            return Ok(Some(value));
        }
        let mut items = self.rest[1..].split(']').next().unwrap_or_default().split(',');
        if self.rest.starts_with('{') || items.any(|item| item.trim_start().starts_with(QUOTES)) {
            return Err(self.fault("a list or an object must be JSON, with its text in double quotes"));
        }
        Ok(None)
    }

    fn path(&mut self) -> Result<Path, Fault> {
        let start = self.rest;
        let is_here = self.skip("./");
        let is_data = self.skip("@");
        let mut up = 0_u8;
        while self.skip("../") {
            up = up.saturating_add(1);
        }
        let is_dot = self.rest.split([' ', '\t', '\n', '\r', ')']).next() == Some(".") && self.skip(".");
        let mut names = vec![if is_dot { "this" } else { self.name()? }];
        while self.skip(".") || self.skip("/") {
            names.push(self.name()?);
        }
        let origin = match names[0] {
            "root" if is_data => {
                names.remove(0);
                Origin::Root
            }
            _ if is_data => {
                names.truncate(1);
                Origin::Loop(up)
            }
            first if is_here || first == "this" => Origin::This(up),
            _ => Origin::Nearest(up),
        };
        let names = names.into_iter().filter(|name| is_data || *name != "this").map(String::from).collect();
        Ok(Path { origin, names, written: start[..start.len() - self.rest.len()].into() })
    }

    /// A word, or any text in brackets.
    fn name(&mut self) -> Result<&'a str, Fault> {
        let name;
        (name, self.rest) = match (self.rest.strip_prefix('['), self.next_word()) {
            (Some(inside), _) => inside.split_once(']').ok_or_else(|| self.fault("a `[` is never closed"))?,
            (None, "") => return Err(self.unexpected()),
            (None, word) => self.rest.split_at(word.len()),
        };
        Ok(name)
    }

    fn next_word(&self) -> &'a str {
        self.rest.split(|c| !is_in_word(c)).next().unwrap_or_default()
    }

    fn skip(&mut self, sign: &str) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start_matches(SPACES);
    }

    fn unexpected(&self) -> Fault {
        match self.rest.chars().next().filter(|c| !SPACES.contains(c)) {
            Some(sign) => self.fault(&format!("`{sign}` is out of place")),
            None => self.fault("a name or a value is missing"),
        }
    }

    fn fault(&self, cause: &str) -> Fault {
        unreadable(self.text, cause)
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || !c.is_ascii() || matches!(c, '-' | '_' | '$' | ':')
}
