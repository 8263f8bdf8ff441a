//! Builds JSON from YAML events, within limits and with the line of each key.

use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput};
use serde_json::{Map, Number, Value};

use crate::Fault;
use crate::common::as_typed;

const MAX_DEPTH: usize = 32;
const MAX_ALIASED_BYTES: usize = 4 << 20;

/// Where a key stands.
pub struct Key {
    /// The position of the key that this one is nested in.
    pub parent: Option<usize>,
    pub name: String,
    pub line: u32,
}

/// The mapping that `source` holds, and all of its keys.
pub fn load(source: &str) -> Result<(Map<String, Value>, Vec<Key>), Fault> {
    let mut loader = Loader {
        parser: Parser::new_from_str(source),
        lines: source.lines().collect(),
        keys: Vec::new(),
        anchors: Vec::new(),
        copied_bytes: 0,
    };
    loop {
        match loader.next()? {
            (Event::StreamStart | Event::DocumentStart(_), _) => {}
            (Event::StreamEnd, _) => return Ok(Default::default()),
            event => {
                let Value::Object(fields) = loader.value(event, None, 0)? else {
                    return Err(malformed("it is not a list of `key: value` lines", 1));
                };
                while loader.next()?.0 != Event::StreamEnd {}
                return Ok((fields, loader.keys));
            }
        }
    }
}

/// Whether `source` is no YAML, or has text such as `!important` that YAML takes for a tag.
pub fn is_malformed(source: &str) -> bool {
    let mut parser = Parser::new_from_str(source);
    loop {
        match parser.next_event() {
            Some(Ok((event, _))) if !has_own_tag(&event) => {}
            Some(_) => return true,
            None => return false,
        }
    }
}

fn has_own_tag(event: &Event) -> bool {
    matches!(event, Event::Scalar(.., Some(tag)) if !tag.is_yaml_core_schema())
}

fn malformed(cause: &str, line: usize) -> Fault {
    Fault::new(format!("the front matter is not valid YAML: {cause}"))
        .at(line as u32)
        .help("write one `key: value` a line, and indent nested keys evenly with spaces")
}

struct Loader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    lines: Vec<&'a str>,
    keys: Vec<Key>,
    /// By the parser's id, which counts up from 1.
    anchors: Vec<Value>,
    copied_bytes: usize,
}

impl<'a> Loader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), Fault> {
        match self.parser.next_event() {
            Some(Ok((event, span))) if has_own_tag(&event) => {
                Err(malformed("unknown tag", span.start.line()))
            }
            Some(Ok(event)) => Ok(event),
            Some(Err(error)) => Err(malformed(error.info(), error.marker().line().min(self.lines.len()))),
            None => Err(malformed("it ends too early", self.lines.len())),
        }
    }

    fn value(
        &mut self,
        (event, span): (Event, Span),
        key: Option<usize>,
        depth: usize,
    ) -> Result<Value, Fault> {
        let line = span.start.line() as u32;
        if depth > MAX_DEPTH {
            return Err(too_deep().at(line));
        }
        let (value, anchor) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (self.plain(&text, span), anchor),
            Event::Scalar(text, _, anchor, _) => (Value::String(text.into_owned()), anchor),
            Event::SequenceStart(anchor, _) => (self.sequence(key, depth + 1)?, anchor),
            Event::MappingStart(anchor, _) => (self.mapping(key, depth + 1)?, anchor),
            Event::Alias(anchor) => {
                let original = self.anchors.get(anchor).unwrap_or(&Value::Null);
                count_copy(original, depth, &mut self.copied_bytes).map_err(|fault| fault.at(line))?;
                (original.clone(), 0)
            }
            _ => return Err(malformed("a value is missing", span.start.line())),
        };
        if anchor > 0 {
            count_copy(&value, depth, &mut self.copied_bytes).map_err(|fault| fault.at(line))?;
            self.anchors.resize(self.anchors.len().max(anchor + 1), Value::Null);
            self.anchors[anchor] = value.clone();
        }
        Ok(value)
    }

    fn sequence(&mut self, key: Option<usize>, depth: usize) -> Result<Value, Fault> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Value::Array(items)),
                event => items.push(self.value(event, key, depth)?),
            }
        }
    }

    fn mapping(&mut self, parent: Option<usize>, depth: usize) -> Result<Value, Fault> {
        let mut fields = Map::new();
        loop {
            let (name, span) = match self.next()? {
                (Event::MappingEnd, _) => return Ok(Value::Object(fields)),
                (Event::Scalar(name, ..), span) => (name.into_owned(), span),
                // `{{name}}` is a mapping whose key is a mapping. `Document::text` has its use.
                (event, span) => (self.value((event, span), parent, depth).map(|_| String::new())?, span),
            };
            let key = self.keys.len();
            self.keys.push(Key { parent, name: name.clone(), line: span.start.line() as u32 });
            let event = self.next()?;
            match self.value(event, Some(key), depth)? {
                Value::Object(merged) if name == "<<" => {
                    for (name, value) in merged {
                        fields.entry(name).or_insert(value);
                    }
                }
                value => drop(fields.insert(name, value)),
            }
        }
    }

    /// A scalar without quotes. YAML takes the end of `Fix issue #12` for a comment; people do not.
    fn plain(&mut self, text: &str, span: Span) -> Value {
        // Taking the line keeps this linear when one line holds many values.
        let line =
            self.lines.get_mut(span.end.line().wrapping_sub(1)).map(std::mem::take).unwrap_or_default();
        let rest = line.char_indices().nth(span.end.col()).map_or("", |(at, _)| line[at..].trim_end());
        let comment = rest.trim_start().strip_prefix('#').filter(|_| text.contains(' '));
        if comment.is_some_and(|comment| comment.starts_with(char::is_alphanumeric)) {
            return Value::String(format!("{text}{rest}"));
        }
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Value::Null,
            "true" | "True" | "TRUE" => Value::Bool(true),
            "false" | "False" | "FALSE" => Value::Bool(false),
            _ => {
                let number = text.parse::<Number>().ok().map(Value::Number);
                number
                    .filter(|number| as_typed(number).is_some_and(|it| it == text))
                    .unwrap_or_else(|| text.into())
            }
        }
    }
}

fn too_deep() -> Fault {
    Fault::new(format!("the front matter is nested more than {MAX_DEPTH} levels deep"))
}

/// Adds the memory that a copy of `value` takes to `total`, as aliases of aliases grow exponentially.
fn count_copy(value: &Value, depth: usize, total: &mut usize) -> Result<(), Fault> {
    *total += 16 + value.as_str().map_or(0, str::len);
    match value {
        _ if depth > MAX_DEPTH => Err(too_deep()),
        _ if *total > MAX_ALIASED_BYTES => {
            Err(Fault::new("the front matter's aliases expand to more than 4 MiB"))
        }
        Value::Array(items) => items.iter().try_for_each(|item| count_copy(item, depth + 1, total)),
        Value::Object(fields) => fields.iter().try_for_each(|(name, field)| {
            *total += name.len();
            count_copy(field, depth + 1, total)
        }),
        _ => Ok(()),
    }
}
