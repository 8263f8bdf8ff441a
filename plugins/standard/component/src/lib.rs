//! The prompts of the pack `standard` that need logic. The others are files in `../prompts`.
//!
//! Each prompt puts its material first and its request last, where a model heeds it best. Only
//! the material is shortenable, so the request survives any token budget.

#[path = "../../../../common/bulk.rs"]
mod bulk;
mod changes;
mod code;
mod document;
mod excerpt;
mod incident;
mod logs;
mod order;
mod outline;
mod patience;
mod project;
mod trace;

use prompthost_sdk::{ErrorKind, Result, pack, token_budget};

pack!(
    code::review::code_review,
    code::write_tests::write_tests,
    code::refactor::refactor,
    code::debug::debug_help,
    code::api_docs::generate_api_docs,
    code::symbol::explain_symbol,
    changes::branch_review::review_changes,
    changes::release_notes::release_notes,
    changes::commit_message::write_commit_message,
    changes::summary::summarize_pr,
    changes::review::review_pull_request,
    project::overview::project_overview,
    incident::investigate_incident,
    document::summarize_document,
);

/// For what a prompt can do without. Only `waiting` is passed on, so that the host can ask the client.
fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind == ErrorKind::Waiting => Err(error),
        result => Ok(result.ok()),
    }
}

/// The token budget, in bytes of text.
fn budget_bytes() -> usize {
    (token_budget() as usize).saturating_mul(3)
}

/// Whether `word` is in a list that has spaces between its words.
fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// Completions: the `values` that start with `typed`, in any letter case.
fn starting_with<'a>(typed: &str, values: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let fits = |value: &&str| value.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed));
    values.into_iter().filter(fits).map(String::from).collect()
}
