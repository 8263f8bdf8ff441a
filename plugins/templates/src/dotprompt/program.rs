//! The prepared form of a template: postcard bytes that are run where they lie.

use std::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::helper::Helper;
use super::shape::Shape;

#[derive(Serialize, Deserialize)]
pub struct Program<'a> {
    /// Where the paths of assets start: empty, or ending in `/`.
    pub folder: &'a str,
    /// The arguments that are not plain text.
    pub typed: Seq<'a, (&'a str, Shape)>,
    pub steps: Seq<'a, &'a str>,
    pub description: Seq<'a, Op<'a>>,
    pub body: Seq<'a, Op<'a>>,
}

/// In a body, an operation writes its value; as an operand, it gives it.
#[derive(Serialize, Deserialize)]
pub enum Op<'a> {
    Text(&'a str),
    /// Any other literal, as JSON.
    Literal(&'a str),
    Path(Origin, Seq<'a, &'a str>),
    Call(Call<'a>),
    Block {
        call: Call<'a>,
        aliases: Seq<'a, &'a str>,
        body: Seq<'a, Op<'a>>,
        otherwise: Seq<'a, Op<'a>>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Call<'a> {
    pub helper: Helper,
    #[serde(borrow)]
    pub operands: Seq<'a, Op<'a>>,
    pub options: Seq<'a, (&'a str, Op<'a>)>,
}

/// Where a path starts. The number counts its `../`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// `name`: the nearest block that has it, else the arguments.
    Nearest(u8),
    /// `this.name`
    This(u8),
    /// `@index`
    Loop(u8),
    /// `@root.name`
    Root,
}

/// Encoded values, one after the other. Each is decoded when it is reached, so that a render
/// allocates nothing for its program and never reads a branch that it does not take.
pub struct Seq<'a, T>(&'a [u8], PhantomData<T>);

impl<'a, T> Seq<'a, T> {
    pub fn new(encoded: &'a [u8]) -> Self {
        Self(encoded, PhantomData)
    }

    pub fn byte_length(&self) -> usize {
        self.0.len()
    }
}

impl<'a, T: Deserialize<'a>> Seq<'a, T> {
    pub fn iter(&self) -> impl Iterator<Item = T> + use<'a, T> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            (!rest.is_empty()).then(|| {
                let item;
                (item, rest) = postcard::take_from_bytes(rest).expect("the engine encoded this");
                item
            })
        })
    }
}

impl<T> Serialize for Seq<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

impl<'de: 'a, 'a, T> Deserialize<'de> for Seq<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Self::new)
    }
}

/// A [`Program`] that is being written.
#[derive(Default)]
pub struct Compiled {
    pub folder: String,
    pub typed: Vec<u8>,
    pub steps: Vec<u8>,
    pub description: Vec<u8>,
    pub body: Vec<u8>,
}

impl Serialize for Compiled {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let program = Program {
            folder: &self.folder,
            typed: Seq::new(&self.typed),
            steps: Seq::new(&self.steps),
            description: Seq::new(&self.description),
            body: Seq::new(&self.body),
        };
        program.serialize(serializer)
    }
}
