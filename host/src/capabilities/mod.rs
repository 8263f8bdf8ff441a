//! All that a pack can reach. Each capability validates its grant and enforces it.

pub mod assets;
pub mod client;
pub mod database;
mod deadline;
pub mod files;
pub mod git;
mod grants;
pub mod handle;
pub mod http;
mod kind;
mod secret;

pub use deadline::Deadline;
pub use grants::{GrantTables, Grants, Withheld};
pub use kind::Capability;
