//! MCP over stdin and stdout, with a transport of our own: rmcp's drops bad input silently, lets in
//! any number of requests, and spends more on parsing one than a render takes.

mod lines;
mod outbox;
mod parse;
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
    let outbox = outbox::Outbox::new();
    let transport = transport::Stdio::new(input, outbox.clone());
    let session = async {
        match handler.serve(transport).await {
            Ok(running) => drop(running.waiting().await),
            Err(error) => {
                tracing::warn!("the session did not open: {}", crate::text::quote(&error.to_string()))
            }
        }
    };
    tokio::select! {
        () = session => {}
        () = outbox.write_to(output) => {}
        () = stop => {}
    }
    Ok(())
}
