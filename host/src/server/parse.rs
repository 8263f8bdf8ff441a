//! From bytes to messages, or to the error that JSON-RPC names for it.

use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, GetMeta, GetPromptRequest, GetPromptRequestParams, JsonRpcRequest,
    JsonRpcVersion2_0, RequestId, ServerJsonRpcMessage,
};
use serde::Deserialize;
use serde_json::Value;

use crate::arguments;

pub type Parsed = Result<ClientJsonRpcMessage, Box<ServerJsonRpcMessage>>;

#[expect(clippy::large_enum_variant, reason = "a box would be one more allocation for each request")]
pub enum Frame {
    Single(Parsed),
    Batch(Vec<Value>),
}

/// The one request that is both frequent and large. rmcp would try it against each kind of message in turn.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PromptRequest<'a> {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    id: RequestId,
    method: &'a str,
    params: GetPromptRequestParams,
}

#[derive(Deserialize)]
struct Identified {
    id: RequestId,
}

pub fn prompt_request(bytes: &[u8]) -> Option<(RequestId, ClientRequest)> {
    // serde would also read a struct from an array.
    bytes.trim_ascii_start().starts_with(b"{").then_some(())?;
    let Ok(PromptRequest { id, method: "prompts/get", mut params, .. }) = sonic_rs::from_slice(bytes) else {
        return None;
    };
    let meta = params.meta.take();
    let mut request = ClientRequest::GetPromptRequest(GetPromptRequest::new(params));
    if let Some(meta) = meta {
        *request.get_meta_mut() = meta;
    }
    Some((id, request))
}

pub fn frame(line: &[u8]) -> Frame {
    if let Some((id, request)) = prompt_request(line) {
        return Frame::Single(Ok(ClientJsonRpcMessage::request(request, id)));
    }
    match serde_json::from_slice(line) {
        Ok(Value::Array(messages)) => Frame::Batch(messages),
        Ok(value) => Frame::Single(message(value)),
        Err(error) => {
            let error = ErrorData::parse_error(format!("the line is not JSON: {error}"), None);
            // With half a surrogate pair in a value, say, the id can still be read, and its request answered.
            let id = serde_json::from_slice::<Identified>(line).ok().map(|it| it.id);
            Frame::Single(Err(ServerJsonRpcMessage::error(error, id).into()))
        }
    }
}

pub fn message(mut value: Value) -> Parsed {
    let others = value.pointer_mut("/params/context/arguments").and_then(Value::as_object_mut);
    others.into_iter().flatten().for_each(|(_, other)| *other = arguments::from_json(other.take()).into());
    // rmcp would drop it and list from the start.
    if let Some(cursor) = value.pointer_mut("/params/cursor").filter(|it| !it.is_null() && !it.is_string()) {
        *cursor = cursor.to_string().into();
    }
    let (has_id, id) = (value.get("id").is_some(), RequestId::deserialize(&value["id"]).ok());
    let has_bad_params =
        value["jsonrpc"] == "2.0" && value["method"].is_string() && value["params"].is_array();
    match serde_json::from_value(value) {
        // rmcp takes a request whose id is of the wrong type for a notification.
        Ok(ClientJsonRpcMessage::Notification(_)) if has_id => {
            Err(invalid("`id` must be a string or an integer", None))
        }
        Ok(ClientJsonRpcMessage::Request(JsonRpcRequest {
            request: ClientRequest::CustomRequest(request),
            ..
        })) if request.method == "initialize" => {
            let why = "`initialize` needs `protocolVersion`, `capabilities` and `clientInfo` with `name` and `version`";
            Err(ServerJsonRpcMessage::error(ErrorData::invalid_params(why, None), id).into())
        }
        Ok(message) => Ok(message),
        Err(_) if has_bad_params && id.is_some() => Err(ServerJsonRpcMessage::error(
            ErrorData::invalid_params("`params` must be an object", None),
            id,
        )
        .into()),
        Err(_) => Err(invalid("expected an object with `jsonrpc`, `method`, and an object as `params`", id)),
    }
}

pub fn invalid(why: &str, id: Option<RequestId>) -> Box<ServerJsonRpcMessage> {
    ServerJsonRpcMessage::error(ErrorData::invalid_request(format!("invalid request: {why}"), None), id)
        .into()
}
