//! Answers the two common requests where they are read. One that has to wait goes on in rmcp's loop,
//! which can cancel it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, Peer, RoleServer, Service};
use serde::Serialize;
use serde_json::value::RawValue;

use super::outbox::Outbox;
use crate::server::handler::Handler;
use crate::server::lists::Serialized;

type Reply = Result<ServerResult, ErrorData>;

/// A request that is under way, travelling through rmcp inside a stand-in.
#[derive(Clone)]
struct Started(Arc<Mutex<Option<BoxFuture<'static, Reply>>>>);

#[derive(Clone)]
pub struct Shortcut {
    handler: Arc<Handler>,
    /// Set once rmcp has opened the session.
    pub peer: Arc<OnceLock<Peer<RoleServer>>>,
    list: Arc<Serialized>,
}

#[derive(Serialize)]
struct ListResponse<'a> {
    jsonrpc: JsonRpcVersion2_0,
    id: RequestId,
    result: ListResult<'a>,
}

#[derive(Serialize)]
struct ListResult<'a> {
    #[serde(flatten)]
    hints: BTreeMap<String, serde_json::Value>,
    prompts: &'a RawValue,
}

impl Shortcut {
    pub fn new(handler: Handler) -> Self {
        Self { handler: Arc::new(handler), peer: Arc::default(), list: Arc::default() }
    }

    /// Puts the reply in `outbox`, or returns what rmcp is to get.
    pub fn take(&self, id: &RequestId, request: ClientRequest, outbox: &Outbox) -> Option<ClientRequest> {
        let Some(peer) = self.peer.get().cloned() else { return Some(request) };
        match request {
            ClientRequest::GetPromptRequest(_) => {
                let (handler, own_id) = (self.handler.clone(), id.clone());
                let mut reply = async move { handler.answer(own_id, request, peer).await }.boxed();
                match reply.as_mut().now_or_never() {
                    Some(Ok(result)) => outbox.hold(&ServerJsonRpcMessage::response(result, id.clone())),
                    Some(Err(error)) => outbox.hold(&ServerJsonRpcMessage::error(error, Some(id.clone()))),
                    None => {
                        let mut stand_in = ClientRequest::PingRequest(PingRequest::default());
                        stand_in.extensions_mut().insert(Started(Arc::new(Mutex::new(Some(reply)))));
                        return Some(stand_in);
                    }
                }
                None
            }
            ClientRequest::ListPromptsRequest(_) => {
                self.list(id, request.clone(), peer, outbox).is_none().then_some(request)
            }
            other => Some(other),
        }
    }

    /// Listing changes nothing, so rmcp can simply do it again if it fails or has to wait.
    fn list(
        &self,
        id: &RequestId,
        mut request: ClientRequest,
        peer: Peer<RoleServer>,
        outbox: &Outbox,
    ) -> Option<()> {
        request.extensions_mut().insert(self.list.clone());
        let stand_in = self.handler.answer(id.clone(), request, peer).now_or_never()?.ok()?;
        let mut hints: BTreeMap<_, _> = serde_json::from_value(serde_json::json!(stand_in)).ok()?;
        hints.remove("prompts");
        let result = ListResult { hints, prompts: &self.list.prompts()? };
        let response = ListResponse { jsonrpc: JsonRpcVersion2_0, id: id.clone(), result };
        outbox.hold_with(|line| serde_json::to_writer(line, &response).expect("messages serialize"));
        Some(())
    }
}

impl Service<RoleServer> for Shortcut {
    async fn handle_request(&self, request: ClientRequest, context: RequestContext<RoleServer>) -> Reply {
        match context.extensions.get::<Started>().and_then(|started| started.0.lock().unwrap().take()) {
            Some(reply) => crate::server::handler::until_cancelled(&context, reply).await,
            None => self.handler.handle_request(request, context).await,
        }
    }

    async fn handle_notification(
        &self,
        notification: ClientNotification,
        context: NotificationContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.handler.handle_notification(notification, context).await
    }

    fn get_info(&self) -> ServerConfig {
        Service::get_info(&*self.handler)
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Service::supported_protocol_versions(&*self.handler)
    }
}
