//! From bytes to messages, or to the error that JSON-RPC names for it.

use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, GetMeta, GetPromptRequest, GetPromptRequestParams,
    JsonRpcVersion2_0, RequestId, ServerJsonRpcMessage,
};
use serde::Deserialize;
use serde_json::Value;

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

pub fn prompt_request(bytes: &[u8]) -> Option<(RequestId, ClientRequest)> {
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
            Frame::Single(Err(ServerJsonRpcMessage::error(error, None).into()))
        }
    }
}

pub fn message(value: Value) -> Parsed {
    let (has_id, id) = (value.get("id").is_some(), RequestId::deserialize(&value["id"]).ok());
    let has_bad_params =
        value["jsonrpc"] == "2.0" && value["method"].is_string() && value["params"].is_array();
    match serde_json::from_value(value) {
        // rmcp takes a request whose id is of the wrong type for a notification.
        Ok(ClientJsonRpcMessage::Notification(_)) if has_id => {
            Err(invalid("`id` must be a string or an integer", None))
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
