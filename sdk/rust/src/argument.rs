//! The types that a prompt's parameters can have.

use serde_json::value::RawValue;

use crate::wit::types::{Argument, ArgumentKind, Completion, Need};
use crate::{Error, Result};

/// A type that an argument can have. Derive [`Choice`](crate::Choice) for an enum.
pub trait FromArgument: Sized {
    /// Reads a value that the host has checked. The error says what the value must be.
    fn parse(text: &str) -> Result<Self, String>;

    /// Says how this type differs from required text.
    fn declare(_argument: &mut Argument) {}

    /// The value when the user gives none.
    fn absent() -> Option<Self> {
        None
    }

    /// What a prompt with such an argument needs.
    fn need(_argument: &Argument) -> Option<Need> {
        None
    }
}

/// An argument of type `T`, such as a field for [`ask::user`](crate::ask::user).
pub fn field<T: FromArgument>(name: &str) -> Argument {
    let mut argument = Argument {
        name: name.into(),
        title: None,
        description: None,
        required: true,
        default: None,
        kind: ArgumentKind::Text,
        choices: Vec::new(),
        completion: Completion::None,
    };
    T::declare(&mut argument);
    argument
}

/// Values by name: a prompt's arguments, or the user's answers.
#[derive(Clone, Debug, Default)]
pub struct Arguments(pub Vec<(String, String)>);

impl Arguments {
    /// A value as text.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// A value as a `T`.
    pub fn parse<T: FromArgument>(&self, name: &str) -> Result<T> {
        let value = match self.get(name) {
            Some(text) => T::parse(text).map_err(|rule| format!("argument `{name}` must be {rule}")),
            None => T::absent().ok_or_else(|| format!("missing required argument `{name}`")),
        };
        value.map_err(Error::invalid_argument)
    }
}

impl FromArgument for String {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }
}

macro_rules! scalar {
    ($kind:ident, $type:ty, $rule:expr) => {
        impl FromArgument for $type {
            fn parse(text: &str) -> Result<Self, String> {
                text.parse().map_err(|_| $rule.into())
            }

            fn declare(argument: &mut Argument) {
                argument.kind = ArgumentKind::$kind;
            }
        }
    };
}

macro_rules! integers {
    ($($type:ty),*) => {
        $(scalar!(Integer, $type, format!("a whole number from {} to {}", <$type>::MIN, <$type>::MAX));)*
    };
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
scalar!(Number, f64, "a number such as 2.5");
scalar!(Boolean, bool, "true or false");

impl<T: FromArgument> FromArgument for Option<T> {
    fn parse(text: &str) -> Result<Self, String> {
        T::parse(text).map(Some)
    }

    fn declare(argument: &mut Argument) {
        T::declare(argument);
        argument.required = false;
    }

    fn absent() -> Option<Self> {
        Some(None)
    }

    fn need(argument: &Argument) -> Option<Need> {
        T::need(argument)
    }
}

impl<T: FromArgument> FromArgument for Vec<T> {
    fn parse(text: &str) -> Result<Self, String> {
        let items: Vec<&RawValue> = serde_json::from_str(text).map_err(|_| "a JSON array")?;
        let parse = |item: &RawValue| {
            let unquoted = serde_json::from_str::<String>(item.get());
            T::parse(unquoted.as_deref().unwrap_or(item.get()))
                .map_err(|rule| format!("a list in which each item is {rule}"))
        };
        items.into_iter().map(parse).collect()
    }

    fn declare(argument: &mut Argument) {
        T::declare(argument);
        argument.kind = ArgumentKind::Items;
    }

    fn need(argument: &Argument) -> Option<Need> {
        T::need(argument)
    }
}
