//! Who is asking: from the request itself in the new era, and from the handshake in the old.

use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{InitializeRequestParams, JsonObject};
use rmcp::service::RequestContext;
use serde_json::Value;

use super::Server;
use super::wire::LATEST_REVISION;
use crate::capabilities::client::Caller;
use crate::config::Config;
use crate::render::fit::Profile;

pub const REVISION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const INFO_KEY: &str = "io.modelcontextprotocol/clientInfo";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

/// The name of the bearer token that a request came with.
#[derive(Clone)]
pub struct User(pub Arc<str>);

/// Reads `_meta` in place: rmcp's accessors copy and decode it at each call.
pub struct Client<'a> {
    meta: &'a JsonObject,
    handshake: Option<Arc<InitializeRequestParams>>,
    pub user: Option<Arc<str>>,
}

impl<'a> Client<'a> {
    pub fn of(context: &'a RequestContext<RoleServer>) -> Self {
        let request = context.extensions.get::<axum::http::request::Parts>();
        let user = context.extensions.get::<User>().or_else(|| request?.extensions.get());
        let user = user.map(|user| user.0.clone());
        Self { meta: &context.meta, handshake: context.peer.peer_info(), user }
    }

    pub fn name(&self) -> &str {
        let stated = self.meta.get(INFO_KEY).and_then(|info| info["name"].as_str());
        stated.or_else(|| Some(&self.handshake.as_ref()?.client_info.name)).unwrap_or_default()
    }

    pub fn revision(&self) -> &str {
        let stated = self.meta.get(REVISION_KEY).and_then(Value::as_str);
        stated.or_else(|| Some(self.handshake.as_ref()?.protocol_version.as_str())).unwrap_or_default()
    }

    /// Whether questions go back as a result, and not as requests of the server's.
    pub fn retries_with_answers(&self) -> bool {
        self.revision() >= LATEST_REVISION
    }

    pub fn profile(&self, config: &Config) -> Profile {
        Profile::of(self.name(), self.revision(), config)
    }

    pub fn caller(&self, server: &Server) -> Caller {
        // A client that names no mode of elicitation means forms.
        let (can_ask_user, can_ask_model, has_roots) =
            match (self.meta.get(CAPABILITIES_KEY), &self.handshake) {
                (Some(stated), _) => {
                    let modes = stated["elicitation"].as_object();
                    let has_forms =
                        modes.is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"));
                    (has_forms, stated["sampling"].is_object(), stated["roots"].is_object())
                }
                (None, Some(handshake)) => {
                    let declared = &handshake.capabilities;
                    let has_forms =
                        declared.elicitation.as_ref().is_some_and(|it| it.form.is_some() || it.url.is_none());
                    (has_forms, declared.sampling.is_some(), declared.roots.is_some())
                }
                (None, None) => Default::default(),
            };
        // A remote client's roots would name folders on the server's machine.
        let can_ask_roots = has_roots && server.is_local;
        let project = server.setup.project.clone();
        Caller { can_ask_user, can_ask_model, can_ask_roots, project, answers: Default::default() }
    }
}
