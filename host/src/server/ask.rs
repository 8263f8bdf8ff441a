//! Renders until no question is open. The old era asks on the connection; the new one sends the
//! questions as the result, with the answers so far, so that any replica can take the retry.

use std::time::Duration;

use base64::prelude::*;
use rmcp::model::{
    CancelledNotificationParam, CustomRequest, InputRequiredResult, InputResponses, JsonObject, RequestId,
    ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{ErrorData, Peer, RoleServer};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::peer::Client;
use super::{Server, wire};
use crate::arguments::{self, Values};
use crate::capabilities::client::{Answer, Answers, Question, Questions, ROOTS_KEY};
use crate::catalog::Entry;
use crate::config::project_from_roots;
use crate::contract::{Argument, ArgumentKind};
use crate::render::fit::Profile;
use crate::render::{self, Rendered, Request, Step};
use crate::workers;

const ANSWER_WAIT: Duration = Duration::from_secs(600);

pub enum Outcome {
    Done(Rendered),
    InputRequired(InputRequiredResult),
}

/// It holds only the client's own answers, so a client gains nothing by changing it.
#[derive(Default, Serialize, Deserialize)]
pub struct State {
    round: u32,
    answers: Answers,
}

impl State {
    pub fn resume(state: Option<String>, responses: Option<InputResponses>) -> Result<Self, ErrorData> {
        let decode = |state: String| postcard::from_bytes(&BASE64_STANDARD.decode(state).ok()?).ok();
        let mut state: Self = state.map_or_else(|| Some(Self::default()), decode).ok_or_else(|| {
            ErrorData::invalid_params(
                "`requestState` is not one that this server gave; ask again without it",
                None,
            )
        })?;
        state.answers.extend(responses.into_iter().flatten().map(|(key, response)| (key, answer(&response))));
        Ok(state)
    }
}

pub fn values(arguments: Option<JsonObject>) -> Values {
    arguments.into_iter().flatten().map(|(name, value)| (name, arguments::from_json(value))).collect()
}

pub async fn render(
    server: &Server,
    context: &RequestContext<RoleServer>,
    (entry, profile): (&Entry, Profile),
    mut given: Values,
    mut state: State,
) -> Result<Outcome, ErrorData> {
    let client = Client::of(context);
    loop {
        let mut caller = client.caller(server);
        if let Some(Answer::Roots(uris)) = state.answers.get(ROOTS_KEY).filter(|_| caller.can_ask_roots) {
            caller.project =
                caller.project.or_else(|| project_from_roots(uris, server.setup.locations.home.as_deref()));
        }
        caller.answers = state.answers.clone();
        let may_repeat = (caller.can_ask_user || caller.can_ask_model || caller.can_ask_roots)
            && !client.retries_with_answers();
        let arguments = if may_repeat { given.clone() } else { std::mem::take(&mut given) };
        let request = Request { arguments, caller, profile, user: client.user.clone(), round: state.round };
        let questions = match render::render(entry, request).await.map_err(wire::error)? {
            Step::Done(rendered) => return Ok(Outcome::Done(rendered)),
            Step::Ask(questions) => questions,
        };
        state.round = state.round.saturating_add(1);
        if client.retries_with_answers() {
            return input_required(questions, &state).map(Outcome::InputRequired);
        }
        let _waiting = server.waiting.try_acquire().map_err(|_| too_many_waiting())?;
        for (key, question) in questions {
            // Boxed, as every render would otherwise carry room for it.
            state.answers.insert(key, Box::pin(ask_now(context, question)).await);
        }
    }
}

pub fn too_many_waiting() -> ErrorData {
    ErrorData::internal_error("too many requests are waiting on clients; answer or cancel some first", None)
}

fn input_required(questions: Questions, state: &State) -> Result<InputRequiredResult, ErrorData> {
    let requests = questions.into_iter().map(|(key, question)| {
        let (method, params) = request(question);
        Ok((key, serde_json::from_value(json!({"method": method, "params": params}))?))
    });
    let requests = requests.collect::<serde_json::Result<_>>();
    let requests = requests
        .map_err(|error| ErrorData::internal_error(format!("a question cannot be sent: {error}"), None))?;
    let state = BASE64_STANDARD.encode(postcard::to_stdvec(state).expect("plain data serializes"));
    Ok(InputRequiredResult::new(Some(requests), Some(state)))
}

async fn ask_now(context: &RequestContext<RoleServer>, question: Question) -> Answer {
    let (method, params) = request(question);
    let request = ServerRequest::CustomRequest(CustomRequest::new(method, Some(params)));
    let sent =
        context.peer.send_request_with_option(request, PeerRequestOptions::with_timeout(ANSWER_WAIT)).await;
    let Ok(sent) = sent else { return Answer::Failed };
    /// Tells the client to close its dialog if the render is cancelled meanwhile.
    struct Withdraw(Option<(Peer<RoleServer>, RequestId)>);
    impl Drop for Withdraw {
        fn drop(&mut self) {
            if let Some((peer, id)) = self.0.take() {
                workers::spawn(async move {
                    peer.notify_cancelled(CancelledNotificationParam::new(Some(id), None)).await
                });
            }
        }
    }
    let mut withdraw = Withdraw(Some((context.peer.clone(), sent.id.clone())));
    let response = sent.await_response().await;
    withdraw.0 = None;
    response.map_or(Answer::Failed, |response| answer(&json!(response)))
}

fn request(question: Question) -> (&'static str, Value) {
    match question {
        Question::User { message, fields } => {
            let properties: JsonObject =
                fields.iter().map(|field| (field.name.clone(), schema(field))).collect();
            let required = fields.iter().filter(|field| field.must_be_given());
            let required: Vec<_> = required.map(|field| &field.name).collect();
            let schema = json!({"type": "object", "properties": properties, "required": required});
            ("elicitation/create", json!({"mode": "form", "message": message, "requestedSchema": schema}))
        }
        Question::Model { prompt, max_tokens } => {
            let messages = json!([{"role": "user", "content": {"type": "text", "text": prompt}}]);
            ("sampling/createMessage", json!({"messages": messages, "maxTokens": max_tokens}))
        }
        Question::Roots => ("roots/list", json!({})),
    }
}

fn schema(field: &Argument) -> Value {
    let kind = match field.kind {
        _ if !field.choices.is_empty() => "string",
        ArgumentKind::Integer => "integer",
        ArgumentKind::Number => "number",
        ArgumentKind::Boolean => "boolean",
        _ => "string",
    };
    let choices =
        Some(&field.choices).filter(|choices| !choices.is_empty() && field.kind != ArgumentKind::Items);
    let default = field.default.as_ref().filter(|_| kind == "string");
    let mut schema = json!({"type": kind, "title": field.title, "description": field.description, "enum": choices, "default": default});
    schema.as_object_mut().expect("it was made as an object").retain(|_, value| !value.is_null());
    schema
}

fn answer(response: &Value) -> Answer {
    let content = &response["content"];
    if let Some(action) = response["action"].as_str() {
        return if action == "accept" {
            Answer::Form(values(content.as_object().cloned()))
        } else {
            Answer::Declined
        };
    }
    if let Some(roots) = response["roots"].as_array() {
        return Answer::Roots(roots.iter().filter_map(|root| Some(root["uri"].as_str()?.into())).collect());
    }
    let blocks = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    let texts: Vec<_> = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
    if texts.is_empty() { Answer::Failed } else { Answer::Model(texts.concat()) }
}
