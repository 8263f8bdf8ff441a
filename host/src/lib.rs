//! An MCP server whose every prompt is rendered by a WebAssembly component in a fresh sandbox.
//!
//! ```text
//! cli ─▶ server ─▶ render ─▶ catalog ─▶ sandbox ─▶ capabilities
//!                               └─────▶ config ───────┘
//! ```
//!
//! Imports run along the arrows. `docs/architecture.md` has the map and the invariants.

pub mod cli;

mod agents;
mod authoring;
mod capabilities;
mod catalog;
mod config;
mod distribution;
mod granting;
mod package;
mod render;
mod sandbox;
mod server;

mod arguments;
#[path = "../../common/bulk.rs"]
mod bulk;
mod contract;
mod digest;
mod error;
mod invisible;
mod limits;
mod logging;
mod masking;
mod operator;
mod platform;
mod proxy;
mod storage;
mod text;
mod tls;
mod workers;
