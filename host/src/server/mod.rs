//! MCP, in both eras. rmcp runs the protocol; its types go no further than this module.

mod ask;
mod changes;
mod handler;
pub mod http;
pub mod last_start;
mod lists;
mod parse;
mod peer;
pub mod stdio;
mod tools;
pub mod wire;

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::catalog::LiveCatalog;
use crate::config::{Config, Setup};

/// What all sessions of one process share.
pub struct Server {
    setup: Setup,
    catalog: LiveCatalog,
    has_tools: bool,
    /// Whether one client started this process for itself, on its user's machine.
    is_local: bool,
    requests: Semaphore,
    /// For requests that stay open until a person answers or the client leaves.
    waiting: Semaphore,
}

impl Server {
    fn start(setup: Setup, has_tools: bool, is_local: bool) -> anyhow::Result<Arc<Self>> {
        // Below what each transport lets in at once, so that there is always room for the answers.
        let waiting = Semaphore::new(if is_local { stdio::MAX_IN_FLIGHT } else { http::MAX_CONNECTIONS } / 2);
        let catalog = LiveCatalog::start(&setup, Config::load(&setup)?);
        let requests = Semaphore::new(http::MAX_CONNECTIONS);
        Ok(Arc::new(Self { setup, catalog, has_tools, is_local, requests, waiting }))
    }
}
