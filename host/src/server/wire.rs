//! The host's results in MCP's types.

use base64::prelude::*;
use rmcp::ErrorData;
use rmcp::model::{
    self, ContentBlock, GetPromptResult, PromptArgument, PromptMessage, Resource, ResourceContents,
};

use crate::catalog::Entry;
use crate::contract::{Body, Error, ErrorKind, Role};
use crate::render::fit::{self, Profile};
use crate::render::{Part, Rendered};

/// The newest revision, which is what commands print.
pub const LATEST_REVISION: &str = "2026-07-28";

pub fn prompt(entry: &Entry, profile: Profile) -> model::Prompt {
    let prompt = &entry.offer.prompt;
    let title = |title: &Option<String>| title.clone().filter(|_| !profile.lacks_titles);
    let listed = fit::listed_arguments(prompt, profile);
    let arguments = listed.iter().map(|argument| {
        let mut listed = PromptArgument::new(&argument.name).with_required(argument.must_be_given());
        (listed.title, listed.description) = (title(&argument.title), argument.description.clone());
        listed
    });
    let icons = prompt.icons.iter().map(|icon| {
        let data = format!("data:{};base64,{}", icon.mime_type, BASE64_STANDARD.encode(&icon.data));
        model::Icon::new(data).with_mime_type(&icon.mime_type)
    });
    let mut listed = model::Prompt::new(&entry.name, prompt.description.clone(), Some(arguments.collect()));
    listed.title = title(&prompt.title);
    listed.icons = (!prompt.icons.is_empty() && !profile.lacks_icons).then(|| icons.collect());
    listed
}

pub fn result(rendered: Rendered) -> GetPromptResult {
    let messages = rendered.turns.into_iter().map(|turn| {
        let role = if turn.role == Role::User { model::Role::User } else { model::Role::Assistant };
        PromptMessage::new(role, content(turn.part))
    });
    let mut result = GetPromptResult::new(messages.collect());
    (result.description, result.result_type) = (rendered.description, None);
    result
}

pub(super) fn content(part: Part) -> ContentBlock {
    match part {
        Part::Text(text) => ContentBlock::text(text),
        Part::Image(media) => ContentBlock::image(BASE64_STANDARD.encode(media.data), media.mime_type),
        Part::Audio(media) => ContentBlock::audio(BASE64_STANDARD.encode(media.data), media.mime_type),
        Part::Resource { uri, mime_type, body, .. } => ContentBlock::resource(contents(uri, mime_type, body)),
        Part::Link { uri, path, mime_type, description } => {
            let mut link = Resource::new(uri, path).with_mime_type(mime_type);
            link.description = description;
            ContentBlock::resource_link(link)
        }
    }
}

pub(super) fn contents(uri: String, mime_type: String, body: Body) -> ResourceContents {
    match body {
        Body::Text(text) => ResourceContents::text(text, uri),
        Body::Bytes(bytes) => ResourceContents::blob(BASE64_STANDARD.encode(bytes), uri),
    }
    .with_mime_type(mime_type)
}

pub(super) fn error(error: Error) -> ErrorData {
    match error.kind {
        ErrorKind::InvalidArgument | ErrorKind::NotFound => ErrorData::invalid_params(error.message, None),
        _ => ErrorData::internal_error(error.message, None),
    }
}
