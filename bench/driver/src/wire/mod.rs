//! The ways to reach a server. All block, and reuse their buffers.

mod http;
mod stdio;

use anyhow::Result;
pub use http::Http;
pub use stdio::Stdio;

use crate::call::Call;

const BUFFER_BYTES: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq)]
pub enum Transport {
    /// Stdio as clients on Node and Bun give it.
    Sockets,
    /// Stdio as other clients give it.
    Pipes,
    Http,
}

pub trait Wire {
    /// The bytes that carry `json`, which is the request of `call`.
    fn frame(&self, call: &Call, json: &str) -> String;

    fn send(&mut self, bytes: &[u8]) -> Result<()>;

    /// The JSON of the next reply.
    fn receive(&mut self) -> Result<&[u8]>;
}
