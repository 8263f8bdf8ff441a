//! Finds the value of a name.

use std::borrow::Cow;
use std::iter::successors;

use serde_json::Value;

use super::value::{NULL, field};
use crate::dotprompt::program::{Origin, Seq};

/// What one block makes visible. Scopes live on the stack, and only borrow their values.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub arguments: &'a [(String, Value)],
    pub outer: Option<&'a Scope<'a>>,
    pub this: Option<&'a Value>,
    pub names: &'a [(&'a str, &'a Value)],
    pub turn: Option<Turn<'a>>,
}

/// Where a loop is.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub index: usize,
    pub is_last: bool,
    /// The field's name in an object, else the index.
    pub key: &'a Value,
}

impl<'a> Scope<'a> {
    pub fn root(arguments: &'a [(String, Value)]) -> Self {
        Self { arguments, outer: None, this: None, names: &[], turn: None }
    }

    pub fn inner(&'a self, this: Option<&'a Value>, names: &'a [(&'a str, &'a Value)]) -> Self {
        Self { outer: Some(self), this, names, turn: None, ..*self }
    }

    pub fn get(&'a self, origin: Origin, names: &Seq<&str>) -> Cow<'a, Value> {
        let mut names = names.iter();
        let start = match origin {
            Origin::Nearest(up) => self.nearest(up, names.next().unwrap_or_default()),
            Origin::This(up) => match self.outward(up).find_map(|scope| scope.this) {
                Some(this) => Cow::Borrowed(this),
                None => self.argument(names.next()),
            },
            Origin::Loop(up) => {
                let turn = self.outward(0).filter_map(|scope| scope.turn).nth(up.into());
                turn.map_or(Cow::Borrowed(&NULL), |turn| turn.get(names.next()))
            }
            Origin::Root => self.argument(names.next()),
        };
        names.fold(start, field)
    }

    /// This scope and those around it, after `up` times `../`.
    fn outward(&'a self, mut up: u8) -> impl Iterator<Item = &'a Scope<'a>> {
        successors(Some(self), |scope| scope.outer).skip_while(move |scope| {
            let is_left = up > 0;
            up -= u8::from(is_left && scope.this.is_some());
            is_left
        })
    }

    fn nearest(&'a self, up: u8, name: &str) -> Cow<'a, Value> {
        for scope in self.outward(up) {
            let alias = scope.names.iter().find(|(alias, _)| *alias == name).map(|(_, value)| *value);
            match (alias.or_else(|| scope.this?.get(name)), scope.turn, name) {
                (Some(value), ..) => return Cow::Borrowed(value),
                (_, Some(_), "item") => return Cow::Borrowed(scope.this.unwrap_or(&NULL)),
                (_, Some(turn), "index") => return Cow::Owned(turn.index.into()),
                _ => {}
            }
        }
        self.argument(Some(name))
    }

    /// One argument, or all of them as an object.
    fn argument(&self, name: Option<&str>) -> Cow<'a, Value> {
        let Some(name) = name else {
            return Cow::Owned(Value::Object(self.arguments.iter().cloned().collect()));
        };
        Cow::Borrowed(
            self.arguments.iter().find(|(given, _)| given == name).map_or(&NULL, |(_, value)| value),
        )
    }
}

impl<'a> Turn<'a> {
    fn get(self, name: Option<&str>) -> Cow<'a, Value> {
        match name {
            Some("index") => Cow::Owned(self.index.into()),
            Some("first") => Cow::Owned((self.index == 0).into()),
            Some("last") => Cow::Owned(self.is_last.into()),
            Some("key") => Cow::Borrowed(self.key),
            _ => Cow::Borrowed(&NULL),
        }
    }
}
