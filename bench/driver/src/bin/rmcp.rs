//! The benchmark's prompts on a plain rmcp server. Usage: bench-rmcp stdio|stdio-pipes|http TASKS

use std::path::Path;
use std::sync::Arc;

use anyhow::bail;
use axum::serve::ListenerExt;
use prompthost_bench::texts;
use rmcp::model::{
    GetPromptRequestParams, GetPromptResponse, GetPromptResult, ListPromptsResult, PaginatedRequestParams,
    Prompt, PromptArgument, PromptMessage, Role, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::io::{stdio, stdio_pipes};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

#[derive(Clone)]
struct Peer {
    prompts: Arc<[Prompt]>,
}

impl Peer {
    fn new(tasks: usize) -> Self {
        let optional = |name: &str, about: &str| PromptArgument::new(name).with_description(about);
        let required = |name: &str, about: &str| optional(name, about).with_required(true);
        let prompt = |name: &str, about: &str, arguments| Prompt::new(name, Some(about), Some(arguments));
        let release = vec![
            required("service", "What is released"),
            required("version", "Its new version"),
            optional("audience", "Who reads the plan"),
            optional("risks", "Known risks"),
            optional("deadline", "When it must be out"),
        ];
        let named = [
            prompt("greet", "Greet someone", vec![required("name", "Who to greet")]),
            prompt("summarize", "Summarize a text", vec![required("text", "The text")]),
            prompt("review", "Review a file", vec![required("file", "A file in the project")]),
            prompt("plan", "Plan a release", release),
        ];
        let numbered = (0..tasks).map(|number| {
            let arguments = vec![required("goal", "What to achieve")];
            prompt(&format!("task-{number}"), &texts::task_description(number), arguments)
        });
        Self { prompts: named.into_iter().chain(numbered).collect() }
    }
}

fn render(request: &GetPromptRequestParams) -> Result<String, String> {
    let optional = |name: &str| request.arguments.as_ref()?.get(name)?.as_str();
    let required = |name: &str| optional(name).ok_or_else(|| format!("missing argument {name}"));
    Ok(match request.name.as_str() {
        "greet" => texts::greet(required("name")?),
        "summarize" => texts::summarize(required("text")?),
        "review" => {
            let file = required("file")?;
            let name = Path::new(file).file_name().ok_or("no file name")?;
            texts::review(file, &std::fs::read_to_string(name).map_err(|error| error.to_string())?)
        }
        "plan" => {
            let risks: Vec<&str> =
                optional("risks").into_iter().flat_map(|risks| risks.split(',')).map(str::trim).collect();
            let audience = optional("audience").unwrap_or("operators");
            texts::plan(required("service")?, required("version")?, audience, &risks, optional("deadline"))
        }
        name => texts::task(name.strip_prefix("task-").ok_or("unknown prompt")?, required("goal")?),
    })
}

impl ServerHandler for Peer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_prompts().build())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(self.prompts.to_vec()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let text = render(&request).map_err(|message| ErrorData::invalid_params(message, None))?;
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }
}

/// Serves without sessions or event streams, which is rmcp's fastest setting.
async fn serve_http(peer: Peer) -> anyhow::Result<()> {
    let config =
        StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(peer.clone()), sessions, config);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    eprintln!("listening on http://{}/mcp", listener.local_addr()?);
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    Ok(axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await?)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, transport, tasks] = arguments.as_slice() else { bail!("give a transport and a number of tasks") };
    let peer = Peer::new(tasks.parse()?);
    let running = match transport.as_str() {
        "stdio" => peer.serve(stdio()).await?,
        "stdio-pipes" => peer.serve(stdio_pipes()).await?,
        "http" => return serve_http(peer).await,
        other => bail!("unknown transport {other}; give stdio, stdio-pipes or http"),
    };
    running.waiting().await?;
    Ok(())
}
