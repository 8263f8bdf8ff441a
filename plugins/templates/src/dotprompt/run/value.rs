//! What values mean in a template: as text, as conditions and next to each other.

use std::borrow::Cow;
use std::cmp::Ordering;

use prompthost_sdk::{Cut, Error, Result};
use serde_json::Value;

use crate::dotprompt::helper::Helper;

pub static NULL: Value = Value::Null;

/// A value, and where it came from if the host may shorten it.
pub struct Given<'a> {
    pub value: Cow<'a, Value>,
    pub source: Option<Source>,
}

/// The name under which the host may shorten text, and how if not as the name suggests.
pub struct Source {
    pub name: String,
    pub cut: Option<Cut>,
}

impl<'a> Given<'a> {
    pub fn new(value: impl Into<Value>) -> Self {
        Self { value: Cow::Owned(value.into()), source: None }
    }

    pub fn nothing() -> Self {
        Cow::Borrowed(&NULL).into()
    }

    pub fn shortenable(source: &str, text: String) -> Self {
        Self { source: Some(Source { name: source.into(), cut: None }), ..Self::new(text) }
    }

    pub fn cut(self, cut: Cut) -> Self {
        Self { source: self.source.map(|source| Source { cut: Some(cut), ..source }), ..self }
    }

    pub fn into_text(self) -> Cow<'a, str> {
        match self.value {
            Cow::Borrowed(value) => text(value),
            Cow::Owned(Value::String(text)) => text.into(),
            Cow::Owned(value) => text(&value).into_owned().into(),
        }
    }
}

impl<'a> From<Cow<'a, Value>> for Given<'a> {
    fn from(value: Cow<'a, Value>) -> Self {
        Self { value, source: None }
    }
}

pub fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(",").into(),
        other => other.to_string().into(),
    }
}

/// Missing, or a text or list with nothing in it.
pub fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_str() == Some("") || value.as_array().is_some_and(Vec::is_empty)
}

pub fn is_true(value: &Value) -> bool {
    !is_empty(value) && value.as_bool() != Some(false) && value.as_f64() != Some(0.0)
}

pub fn length(value: &Value) -> usize {
    match value {
        Value::String(text) => text.chars().count(),
        Value::Array(items) => items.len(),
        Value::Object(fields) => fields.len(),
        _ => 0,
    }
}

pub fn field<'a>(value: Cow<'a, Value>, name: &str) -> Cow<'a, Value> {
    match value {
        Cow::Owned(value) => Cow::Owned(field(Cow::Borrowed(&value), name).into_owned()),
        Cow::Borrowed(value @ (Value::String(_) | Value::Array(_))) if name == "length" => {
            Cow::Owned(length(value).into())
        }
        Cow::Borrowed(Value::Array(items)) => {
            Cow::Borrowed(name.parse().ok().and_then(|at: usize| items.get(at)).unwrap_or(&NULL))
        }
        Cow::Borrowed(value) => Cow::Borrowed(&value[name]),
    }
}

/// A list's items. Any other value is a list of one, unless it is empty.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter(|it| !is_empty(it))
}

/// One item of the list that `helper` gives.
pub fn item_of<const N: usize>(helper: Helper, values: [Value; N]) -> Value {
    Value::Object(helper.item_fields().map(String::from).zip(values).collect())
}

/// A path, or the `path` of an item that has one.
pub fn path_of(item: &Value) -> Result<String> {
    match if item.is_object() { &item["path"] } else { item } {
        Value::Null | Value::Array(_) | Value::Object(_) => Err(Error::invalid_argument(format!(
            "`{:.60}` is no path; give text, or an item with the field `path`",
            item.to_string()
        ))),
        path => Ok(text(path).into_owned()),
    }
}

pub fn paths(value: &Value) -> Result<Vec<String>> {
    let spelled = |item: &Value| {
        let path = path_of(item)?;
        // An item is a file, so a `!` is part of its name and excludes nothing.
        Ok(if item.is_object() && path.starts_with('!') { format!("./{path}") } else { path })
    };
    items(value).map(spelled).collect()
}

/// `5` equals `5.0`, but not `"5"`.
pub fn are_equal(left: &Value, right: &Value) -> bool {
    left == right || left.is_number() && right.is_number() && order(left, right) == Some(Ordering::Equal)
}

/// Text that is a number counts as one, as undeclared arguments are always text.
pub fn order(left: &Value, right: &Value) -> Option<Ordering> {
    if let (Some(left), Some(right)) = (left.as_i64(), right.as_i64()) {
        return Some(left.cmp(&right));
    }
    let number = |value: &Value| {
        value.as_f64().or_else(|| value.as_str()?.parse::<serde_json::Number>().ok()?.as_f64())
    };
    match (number(left), number(right)) {
        (Some(left), Some(right)) => left.partial_cmp(&right),
        _ => Some(left.as_str()?.cmp(right.as_str()?)),
    }
}

/// JSON with `indent` spaces for each level, and on one line for none.
pub fn json(value: &Value, indent: usize) -> String {
    if indent == 0 {
        return value.to_string();
    }
    // JSON has no line break inside a string, so all leading space is indentation.
    let indented = |line: &str| {
        let content = line.trim_start_matches(' ');
        " ".repeat((line.len() - content.len()) / 2 * indent) + content
    };
    format!("{value:#}").split_inclusive('\n').map(indented).collect()
}
