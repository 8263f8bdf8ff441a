//! The catalog as two read-only tools, for clients that have no prompts.

use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::{Value, json};

use super::ask::{self, Outcome, State};
use super::peer::Client;
use super::{Server, wire};
use crate::catalog::{Catalog, Entry};
use crate::contract::Role;
use crate::render::Part;
use crate::render::fit::Profile;
use crate::text::{quote, shorten};

const FIND: &str = "find_prompts";
const RENDER: &str = "render_prompt";
const MAX_FOUND: usize = 50;

pub fn list() -> ListToolsResult {
    let tools = json!([
        {
            "name": FIND,
            "description": "Find the user's prompts: ready-made instructions, with live context, for jobs such as \
                            reviewing code. Gives each one's name, purpose and arguments.",
            "inputSchema": {
                "type": "object",
                "properties": {"query": {"type": "string", "description": "Words to look for; leave out to list all"}},
            },
            "annotations": {"readOnlyHint": true},
        },
        {
            "name": RENDER,
            "description": "Render a prompt that find_prompts gave, then follow the instructions in it.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "name": {"type": "string", "description": "The prompt's name"},
                    "arguments": {"type": "object", "description": "Argument names and values", "additionalProperties": true},
                },
                "required": ["name"],
            },
            "annotations": {"readOnlyHint": true},
        },
    ]);
    ListToolsResult::with_all_items(serde_json::from_value(tools).expect("these are valid tools"))
}

pub async fn call(
    server: &Server,
    request: CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Result<CallToolResponse, ErrorData> {
    let input = Value::Object(request.arguments.unwrap_or_default());
    let catalog = server.catalog.current().await;
    if request.name == FIND {
        let found = find(&catalog, input["query"].as_str().unwrap_or_default());
        return Ok(CallToolResult::success(vec![ContentBlock::text(found)]).into());
    }
    if request.name != RENDER {
        let name = quote(&request.name);
        return Err(ErrorData::invalid_params(
            format!("unknown tool {name}; there are {FIND} and {RENDER}"),
            None,
        ));
    }
    let rendering = async {
        let entry = catalog.find(input["name"].as_str().unwrap_or_default()).map_err(wire::error)?;
        if !matches!(input["arguments"], Value::Object(_) | Value::Null) {
            return Err(ErrorData::invalid_params("`arguments` must be an object of names and values", None));
        }
        // What a client does to prompts, it does not do to the results of tools.
        let profile = Profile::of("", Client::of(context).revision(), &catalog.config);
        let state = State::resume(request.request_state, request.input_responses)?;
        ask::render(
            server,
            context,
            (entry, profile),
            ask::values(input["arguments"].as_object().cloned()),
            state,
        )
        .await
    };
    Ok(match rendering.await {
        Ok(Outcome::Done(rendered)) => {
            let (mut blocks, mut speaker) = (Vec::new(), Role::User);
            for turn in rendered.turns {
                if std::mem::replace(&mut speaker, turn.role) != turn.role {
                    blocks.push(ContentBlock::text(if turn.role == Role::User {
                        "[user]"
                    } else {
                        "[assistant]"
                    }));
                }
                let is_media = matches!(turn.part, Part::Image(_) | Part::Audio(_));
                blocks.push(if is_media {
                    wire::content(turn.part)
                } else {
                    ContentBlock::text(turn.part.to_text())
                });
            }
            CallToolResult::success(blocks).into()
        }
        Ok(Outcome::InputRequired(questions)) => questions.into(),
        // As a result, so that the model reads it and can correct itself.
        Err(error) => CallToolResult::error(vec![ContentBlock::text(error.message)]).into(),
    })
}

fn find(catalog: &Catalog, query: &str) -> String {
    let query = shorten(query, 256).to_lowercase();
    let words: Vec<_> = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let score = |entry: &Entry| {
        let prompt = &entry.offer.prompt;
        let (name, text) = (entry.name.to_lowercase(), prompt.title.iter().chain(&prompt.description));
        let text: String = text.map(|text| text.to_lowercase()).collect();
        words
            .iter()
            .map(|word| 2 * usize::from(name.contains(word)) + usize::from(text.contains(word)))
            .sum::<usize>()
    };
    let mut found: Vec<_> = catalog.listed().map(|entry| (score(entry), entry)).collect();
    found.retain(|(score, _)| *score > 0 || words.is_empty());
    found.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let shown = found
        .iter()
        .take(MAX_FOUND)
        .map(|(_, entry)| wire::prompt(entry, Profile { lacks_icons: true, ..Profile::default() }));
    let note = match found.len() {
        0 => Some("Nothing matches; leave out the query to list all.".to_owned()),
        count if count > MAX_FOUND => Some(format!("These are {MAX_FOUND} of {count}; narrow the query.")),
        _ => None,
    };
    let mut result = json!({"prompts": shown.collect::<Vec<_>>()});
    if let Some(note) = note {
        result["note"] = note.into();
    }
    result.to_string()
}
