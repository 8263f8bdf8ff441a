//! Answers a `prompts/get` of the new era whose headers are plainly right, without the service that
//! rmcp would start for it. Any other request, and so every refusal, is rmcp's.

use std::sync::Arc;

use axum::http::request::Parts;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use rmcp::model::{ClientRequest, GetExtensions, GetMeta, ProtocolVersion, ServerJsonRpcMessage};
use rmcp::{Peer, RoleServer};

use crate::server::handler::Handler;
use crate::server::peer::{REVISION_KEY, User};
use crate::server::wire::LATEST_REVISION;
use crate::server::{Server, parse};

const JSON: &str = "application/json";

pub struct Shortcut {
    handler: Handler,
    /// Leads nowhere: in this era the server sends no requests.
    peer: Peer<RoleServer>,
}

impl Shortcut {
    pub fn new(server: Arc<Server>) -> Self {
        let nowhere = (tokio::io::empty(), tokio::io::sink());
        let peer = rmcp::service::serve_directly(Handler::new(server.clone()), nowhere, None).peer().clone();
        Self { handler: Handler::new(server), peer }
    }

    pub async fn answer(&self, head: &Parts, body: &[u8]) -> Option<Response> {
        let is = |name: &str, value: &str| head.headers.get_all(name).iter().eq([value]);
        let is_plain = head.method == Method::POST
            && is("mcp-protocol-version", LATEST_REVISION)
            && is("mcp-method", "prompts/get")
            && is("content-type", JSON)
            && is("accept", "application/json, text/event-stream");
        let (id, mut request) = is_plain.then(|| parse::prompt_request(body))??;
        let ClientRequest::GetPromptRequest(get) = &request else { return None };
        if !is("mcp-name", &get.params.name) || *request.get_meta().get(REVISION_KEY)? != LATEST_REVISION {
            return None;
        }
        if let Some(user) = head.extensions.get::<User>() {
            request.extensions_mut().insert(user.clone());
        }
        let message = match self.handler.answer(id.clone(), request, self.peer.clone()).await {
            Ok(result) => ServerJsonRpcMessage::response(result, id),
            Err(_) if !has_whole_meta(body) => return None,
            Err(error) => ServerJsonRpcMessage::error(error, Some(id)),
        };
        Some(([(header::CONTENT_TYPE, JSON)], sonic_rs::to_vec(&message).ok()?).into_response())
    }
}

/// Without it the request was refused before it rendered, and the refusal has a status of its own.
fn has_whole_meta(body: &[u8]) -> bool {
    let missing =
        |request: &ClientRequest| request.get_meta().missing_required_keys(&ProtocolVersion::V_2026_07_28);
    parse::prompt_request(body).is_some_and(|(_, request)| missing(&request).is_empty())
}
