//! MCP over stdin and stdout, with a transport of our own: rmcp's drops bad input silently, lets in
//! any number of requests, and spends more on parsing one than a render takes.

mod lines;
mod outbox;
mod shortcut;
mod transport;

use rmcp::ServiceExt;

use super::Server;
use super::handler::Handler;
use crate::config::Setup;
use crate::platform;

pub const MAX_IN_FLIGHT: usize = 256;

/// Serves until the input ends, the output closes or a signal comes.
pub async fn serve(setup: Setup, has_tools: bool) -> anyhow::Result<()> {
    let handler = Handler::new(Server::start(setup, has_tools, true)?);
    let stop = platform::stop_requested()?;
    let (input, output, _restore) = platform::take_stdio()?;
    let (outbox, shortcut) = (outbox::Outbox::new(output), shortcut::Shortcut::new(handler));
    let transport = transport::Stdio::new(input, outbox.clone(), shortcut.clone());
    let session = async {
        match shortcut.clone().serve(transport).await {
            Ok(running) => {
                shortcut.peer.get_or_init(|| running.peer().clone());
                drop(running.waiting().await);
            }
            Err(error) => {
                tracing::warn!("the session did not open: {}", crate::text::quote(&error.to_string()))
            }
        }
    };
    tokio::select! {
        () = session => {}
        _ = tokio::spawn(outbox.keep_writing()) => {}
        () = stop => {}
    }
    Ok(())
}
