//! Streamable HTTP at `/mcp`, with `/health/prompts` and `/metrics` beside it.

mod connections;
mod guard;
mod probe;
mod sessions;
mod shortcut;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use guard::Guard;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use sessions::Sessions;
use shortcut::Shortcut;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::Server;
use super::handler::Handler;
use crate::config::Setup;
use crate::render::metrics;
use crate::text::quote;
use crate::{platform, workers};

pub const MAX_CONNECTIONS: usize = 2048;
const MAX_BODY_BYTES: usize = 4 << 20;
const BODY_WAIT: Duration = Duration::from_secs(30);

#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct Options {
    /// With --http: a file of `NAME TOKEN` lines; the name appears in the log
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    /// With --http: a host name that clients reach this server by (repeatable)
    #[arg(long, value_name = "NAME")]
    pub allow_host: Vec<String>,
    /// With --http: an Origin to accept besides the server's own (repeatable)
    #[arg(long, value_name = "ORIGIN")]
    pub allow_origin: Vec<String>,
}

struct Mcp {
    shortcut: Shortcut,
    service: StreamableHttpService<Handler, LocalSessionManager>,
    sessions: Sessions,
}

/// Serves until a signal comes, then lets the requests in flight finish.
pub async fn serve(mut setup: Setup, has_tools: bool, address: &str, options: Options) -> anyhow::Result<()> {
    let port_only = address.trim_start_matches(':').parse::<u16>().map(|port| format!("127.0.0.1:{port}"));
    let listener =
        std::net::TcpListener::bind(port_only.as_deref().unwrap_or(address)).with_context(|| {
            format!("cannot listen on {} (give a free address such as 127.0.0.1:8080)", quote(address))
        })?;
    let address = listener.local_addr()?;
    listener.set_nonblocking(true)?;
    setup.secrets.extend(options.token_file.clone());
    let guard = Arc::new(Guard::new(options, address.ip().is_loopback())?);
    let server = Server::start(setup, has_tools, false)?;
    let stop = platform::stop_requested()?;
    eprintln!("listening on http://{address}/mcp");
    workers::run(async move {
        let end_streams = CancellationToken::new();
        let router = routes(server, end_streams.clone());
        connections::accept(TcpListener::from_std(listener)?, guard, router, stop, end_streams).await;
        Ok(())
    })
    .await
}

fn routes(server: Arc<Server>, end_streams: CancellationToken) -> Router {
    // The guard has checked Host and Origin, for every route.
    let config = StreamableHttpServerConfig::default().disable_allowed_hosts().with_json_response(true);
    let config = config.with_cancellation_token(end_streams).with_max_request_body_bytes(MAX_BODY_BYTES);
    let sessions = Sessions::new();
    let (probe, catalog) = (Arc::new(probe::Probe::new(server.clone())), server.catalog.clone());
    let shortcut = Shortcut::new(server.clone());
    let service = StreamableHttpService::new(
        move || Ok(Handler::new(server.clone())),
        sessions.manager.clone(),
        config,
    );
    let mcp = Arc::new(Mcp { shortcut, service, sessions });
    let exposition = metrics::start_counting();
    let metrics = async move || {
        let format = [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
        (format, exposition(&*catalog.current().await))
    };
    Router::new()
        .route("/mcp", any(move |request| exchange(mcp, request)))
        .route(probe::PATH, get(move |request| probe.answer(request)))
        .route("/metrics", get(metrics))
        .fallback((StatusCode::NOT_FOUND, "not found; MCP is served at /mcp\n"))
}

async fn exchange(mcp: Arc<Mcp>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let body = match tokio::time::timeout(BODY_WAIT, Limited::new(body, MAX_BODY_BYTES).collect()).await {
        Ok(Ok(body)) => body.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => {
            return (StatusCode::PAYLOAD_TOO_LARGE, "a request may have 4 MiB at most\n").into_response();
        }
        _ => {
            return (StatusCode::REQUEST_TIMEOUT, "the body did not arrive whole within 30 s\n")
                .into_response();
        }
    };
    if let Some(response) = mcp.shortcut.answer(&head, &body).await {
        return response;
    }
    mcp.sessions.note_request(&head.headers);
    let response = Box::pin(mcp.service.handle(Request::from_parts(head, Full::new(body)))).await;
    mcp.sessions.note_response(response.headers()).await;
    response.map(Body::new)
}
