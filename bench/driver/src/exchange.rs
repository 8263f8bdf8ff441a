//! A call made ready to repeat, so that the driver adds next to nothing to a round trip.
//!
//! Every id has the same width. A request is encoded once, and only its id is rewritten. The first
//! reply is parsed and checked; a later one passes if it has the same bytes but for its id.

use std::io::Write;

use anyhow::{Context, Result};
use memchr::memmem;
use serde_json::Value;

use crate::call::Call;

pub const FIRST_ID: u64 = 1_000_000_000;
const ID_WIDTH: usize = 10;

pub struct Exchange {
    call: Call,
    request: Message,
    checked: Option<Message>,
}

struct Message {
    bytes: Vec<u8>,
    id_at: usize,
}

impl Message {
    fn new(bytes: &[u8], id: u64) -> Option<Self> {
        let field = format!("\"id\":{id}");
        let end = memmem::find(bytes, field.as_bytes())? + field.len();
        Some(Self { bytes: bytes.into(), id_at: end.checked_sub(ID_WIDTH)? })
    }

    /// The id of a message that is otherwise the same as this one.
    fn id_of_twin(&self, other: &[u8]) -> Option<u64> {
        let (start, end) = (self.id_at, self.id_at + ID_WIDTH);
        let is_twin = other.len() == self.bytes.len()
            && other[..start] == self.bytes[..start]
            && other[end..] == self.bytes[end..];
        if is_twin { str::from_utf8(&other[start..end]).ok()?.parse().ok() } else { None }
    }
}

impl Exchange {
    /// `request` is the call as it goes on the wire, with the id [`FIRST_ID`].
    pub fn new(call: Call, request: &[u8]) -> Self {
        Self { call, request: Message::new(request, FIRST_ID).expect("a request has an id"), checked: None }
    }

    pub fn request(&mut self, id: u64) -> &[u8] {
        let Message { bytes, id_at } = &mut self.request;
        write!(&mut bytes[*id_at..*id_at + ID_WIDTH], "{id}").expect("ids have ten digits");
        bytes
    }

    /// Checks a reply, and returns its id.
    pub fn check(&mut self, reply: &[u8]) -> Result<u64> {
        if let Some(id) = self.checked.as_ref().and_then(|checked| checked.id_of_twin(reply)) {
            return Ok(id);
        }
        let message: Value = serde_json::from_slice(reply).context("a reply is no JSON")?;
        self.call.check(&message)?;
        let id = message["id"].as_u64().context("a reply has no id")?;
        self.checked = Message::new(reply, id);
        Ok(id)
    }
}
