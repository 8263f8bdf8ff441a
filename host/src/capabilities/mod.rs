//! All that a pack can reach.
//!
//! A capability is one unit: its `unit.rs` has its grant, with the validation, secrets and flags of
//! that, and its `imports.rs` has the functions that guests call. A new one is its folder, its
//! interface in `wit/`, and its entry in [`ALL`].

pub mod assets;
pub mod client;
pub mod database;
mod deadline;
pub mod files;
pub mod git;
mod grants;
pub mod http;
mod log;
pub mod notes;
mod private;
mod reach;
mod related;
mod sampling;
mod scene;
mod secret;
mod table;
mod trace;
mod ungranted;
pub mod unit;

pub use deadline::Deadline;
pub use grants::{Grants, Withheld};
pub use log::check_volume;
pub use private::Private;
pub use reach::{MAX_HANDLES, Reach, Tenant};
pub use related::is_test;
pub use scene::Scene;
pub use table::GrantTable;
pub use trace::{Access, Trace};
pub use unit::Capability;

pub static ALL: &[&Capability] =
    &[&files::CAPABILITY, &database::CAPABILITY, &git::CAPABILITY, &http::CAPABILITY, &sampling::CAPABILITY];

/// The capability that a need or a command names.
pub fn named(name: &str) -> Option<&'static Capability> {
    ALL.iter().copied().find(|capability| capability.name == name)
}
