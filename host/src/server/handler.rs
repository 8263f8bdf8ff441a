//! What each MCP method does.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Once, OnceLock};

use futures_util::FutureExt;
use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, Peer, RoleServer, ServerHandler};
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use super::ask::{self, Outcome, State};
use super::changes::Changes;
use super::peer::Client;
use super::{Server, last_start, lists, tools, wire};
use crate::text::quote;
use crate::{render, workers};

type Context = RequestContext<RoleServer>;
type Reply<T> = Result<T, ErrorData>;

const MAX_COMPLETIONS: usize = 100;

/// One session, or one request of a client that has none.
pub struct Handler {
    server: Arc<Server>,
    notifier: OnceLock<AbortOnDropHandle<()>>,
    recorded: Once,
}

impl Handler {
    pub fn new(server: Arc<Server>) -> Self {
        Self { server, notifier: OnceLock::new(), recorded: Once::new() }
    }

    /// What rmcp's loop would do with `request`, its checks included, without the tasks and channels.
    pub async fn answer(
        &self,
        id: RequestId,
        mut request: ClientRequest,
        peer: Peer<RoleServer>,
    ) -> Reply<ServerResult> {
        let mut context = Context::new(id, peer);
        context.meta = std::mem::take(request.get_meta_mut());
        context.extensions = std::mem::take(request.extensions_mut());
        let answer =
            AssertUnwindSafe(rmcp::Service::handle_request(self, request, context)).catch_unwind().await;
        answer.unwrap_or_else(|_| {
            Err(ErrorData::internal_error("the request failed unexpectedly; see the log", None))
        })
    }

    /// In a session a request outlives its connection, so the limit on connections does not bound them.
    async fn admit<T>(&self, context: &Context, work: impl Future<Output = Reply<T>>) -> Reply<T> {
        let Ok(_seat) = self.server.requests.try_acquire() else {
            return Err(ErrorData::internal_error(
                "the server has too many requests open; try again shortly",
                None,
            ));
        };
        until_cancelled(context, work).await
    }

    fn record_start(&self, client: &str) {
        if self.server.is_local {
            self.recorded.call_once(|| {
                let (server, client) = (self.server.clone(), client.to_owned());
                workers::spawn(async move {
                    let config = server.catalog.current().await.config.clone();
                    workers::blocking(move || last_start::record(&server.setup, &config, &client)).await;
                });
            });
        }
    }
}

/// rmcp only signals a cancellation. Dropping the work is what stops a render.
pub async fn until_cancelled<T>(context: &Context, work: impl Future<Output = Reply<T>>) -> Reply<T> {
    let outcome = context.ct.run_until_cancelled(work).await;
    outcome.unwrap_or_else(|| Err(ErrorData::internal_error("the request was cancelled", None)))
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities =
            json!({"prompts": {"listChanged": true}, "resources": {"listChanged": true}, "completions": {}});
        if self.server.has_tools {
            capabilities["tools"] = json!({});
        }
        ServerConfig::new(serde_json::from_value(capabilities).expect("these are valid capabilities"))
            .with_server_info(Implementation::new("prompthost", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Reply<InitializeResult> {
        self.record_start(&request.client_info.name);
        let result = self.negotiate_initialize(&request)?;
        context.peer.set_peer_info(request.with_protocol_version(result.protocol_version.clone()));
        Ok(result)
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let catalog = self.server.catalog.clone();
        let notify = async move {
            let mut changes = Changes::from_now(&catalog).await;
            while let Some(change) = changes.next().await {
                let _ = context.peer.send_notification(change).await;
            }
        };
        self.notifier.get_or_init(|| AbortOnDropHandle::new(tokio::spawn(notify)));
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Reply<()> {
        let _waiting = self.server.waiting.try_acquire().map_err(|_| ask::too_many_waiting())?;
        let notify = async {
            let mut changes = Changes::from_now(&self.server.catalog).await;
            while let Some(change) = changes.next().await {
                // The sink refuses what the client did not ask for.
                let _ = subscription.sink().send(change).await;
            }
        };
        subscription.request_context().ct.run_until_cancelled(notify).await;
        Ok(())
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Reply<ListPromptsResult> {
        lists::refuse_cursor(request)?;
        let (catalog, client) = (self.server.catalog.current().await, Client::of(&context));
        self.record_start(client.name());
        let profile = client.profile(&catalog.config);
        let profile = if self.server.is_local { profile } else { profile.with_common_list() };
        Ok(match context.extensions.get::<Arc<lists::Serialized>>() {
            Some(serialized) => serialized.stand_in(&catalog, profile),
            None => lists::prompts(&catalog, profile),
        })
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Reply<GetPromptResponse> {
        self.admit(&context, async {
            let catalog = self.server.catalog.for_prompt(&request.name).await;
            let entry = catalog.find(&request.name).map_err(wire::error)?;
            let profile = Client::of(&context).profile(&catalog.config);
            let state = State::resume(request.request_state, request.input_responses)?;
            Ok(
                match ask::render(
                    &self.server,
                    &context,
                    (entry, profile),
                    ask::values(request.arguments),
                    state,
                )
                .await?
                {
                    Outcome::Done(rendered) => wire::result(rendered).into(),
                    Outcome::InputRequired(questions) => questions.into(),
                },
            )
        })
        .await
    }

    async fn complete(&self, request: CompleteRequestParams, context: Context) -> Reply<CompleteResult> {
        let Reference::Prompt(prompt) = request.r#ref else { return Ok(CompleteResult::default()) };
        let others = request.context.and_then(|context| context.arguments).into_iter().flatten().collect();
        // A completion cannot stop for a question.
        let caller = crate::capabilities::client::Caller {
            project: self.server.setup.project.clone(),
            ..Default::default()
        };
        self.admit(&context, async {
            let catalog = self.server.catalog.for_prompt(&prompt.name).await;
            let entry = catalog.find(&prompt.name).map_err(wire::error)?;
            let values =
                render::complete(entry, &request.argument.name, request.argument.value, others, caller).await;
            let mut completion = CompletionInfo::default();
            completion.values = values.map_err(wire::error)?;
            completion.has_more = Some(completion.values.len() > MAX_COMPLETIONS);
            completion.values.truncate(MAX_COMPLETIONS);
            Ok(CompleteResult::new(completion))
        })
        .await
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Reply<ListResourcesResult> {
        lists::refuse_cursor(request)?;
        let catalog = self.server.catalog.current().await;
        Ok(workers::blocking(move || lists::resources(&catalog)).await)
    }

    async fn list_resource_templates(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Reply<ListResourceTemplatesResult> {
        lists::refuse_cursor(request).map(|()| Default::default())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Reply<ReadResourceResponse> {
        let found = render::resources::read(&*self.server.catalog.current().await, &request.uri);
        let missing = |error: crate::contract::Error| {
            ErrorData::resource_not_found(error.message, Some(json!({"uri": request.uri})))
        };
        let (mime_type, body) = found.map_err(missing)?;
        Ok(ReadResourceResult::new(vec![wire::contents(request.uri, mime_type, body)]).into())
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Reply<ListToolsResult> {
        if !self.server.has_tools {
            return Err(no_tools());
        }
        self.record_start(Client::of(&context).name());
        lists::refuse_cursor(request).map(|()| tools::list())
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Reply<CallToolResponse> {
        if !self.server.has_tools {
            return Err(no_tools());
        }
        self.admit(&context, Box::pin(tools::call(&self.server, request, &context))).await
    }

    /// rmcp takes a known method with malformed params for an unknown method.
    async fn on_custom_request(&self, request: CustomRequest, _: Context) -> Reply<CustomResult> {
        let params = request.params.unwrap_or_else(|| json!({}));
        let cause = match &*request.method {
            "prompts/get" => serde_json::from_value::<GetPromptRequestParams>(params).err(),
            "completion/complete" => serde_json::from_value::<CompleteRequestParams>(params).err(),
            "resources/read" => serde_json::from_value::<ReadResourceRequestParams>(params).err(),
            "prompts/list" | "resources/list" => {
                serde_json::from_value::<PaginatedRequestParams>(params).err()
            }
            "subscriptions/listen" | "server/discover" => None,
            other => {
                return Err(ErrorData::new(
                    ErrorCode::METHOD_NOT_FOUND,
                    format!("unknown method {}", quote(other)),
                    None,
                ));
            }
        };
        let cause = cause
            .map(|cause| format!(": {}", crate::text::shorten(&cause.to_string(), 200)))
            .unwrap_or_default();
        Err(ErrorData::invalid_params(format!("the params of {} are not valid{cause}", request.method), None))
    }
}

fn no_tools() -> ErrorData {
    ErrorData::new(
        ErrorCode::METHOD_NOT_FOUND,
        "this server has tools only when started with `--tools`",
        None,
    )
}
