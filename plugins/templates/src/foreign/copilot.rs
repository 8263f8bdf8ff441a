//! VS Code and Copilot prompt files.

use prompthost_sdk::wit::types::Completion;

use super::draft::{Draft, VARIABLE};
use super::piece::{self, Piece, braced, leading};

/// Variables that only an editor can fill in.
const EDITOR_VARIABLES: [&str; 6] = [
    "workspaceFolder",
    "workspaceFolderBasename",
    "selectedText",
    "fileBasename",
    "fileBasenameNoExtension",
    "fileDirname",
];

/// Splits the draft's body at `${input:name}`, `${selection}` and `${file}`.
pub fn read(draft: &mut Draft) {
    let body = draft.body;
    let pieces = piece::split(body, b"$", &mut |at| {
        let variable = braced(&body[at..], "${")?;
        if EDITOR_VARIABLES.contains(&variable) {
            draft.note(VARIABLE, at);
        }
        Some((placeholder(draft, variable)?, variable.len() + 3))
    });
    draft.prepared.body = pieces;
}

fn placeholder(draft: &mut Draft, variable: &str) -> Option<Piece> {
    let (description, completion) = match variable {
        "selection" => ("The selected text", Completion::None),
        "file" => ("The path of the current file", Completion::Paths("project".into())),
        _ => return input(draft, variable.strip_prefix("input:")?),
    };
    let argument = draft.argument(variable);
    argument.description.get_or_insert_with(|| description.into());
    argument.required = false;
    argument.completion = completion;
    Some(draft.placeholder(variable))
}

/// Reads `name`, `name:hint` or `name|default`. Of several uses, the first hint and default count.
fn input(draft: &mut Draft, text: &str) -> Option<Piece> {
    let (name, rest) = text.split_at(leading(text, |c| c.is_alphanumeric() || "_-. ".contains(c)).len());
    let name = name.trim();
    if name.is_empty() || !(rest.is_empty() || rest.starts_with([':', '|'])) {
        return None;
    }
    let is_new = !draft.has_argument(name);
    let argument = draft.argument(name);
    let is_optional = rest.starts_with('|');
    argument.required = (is_new || argument.required) && !is_optional;
    if let Some(detail) = rest.get(1..).map(str::trim).filter(|detail| !detail.is_empty()) {
        let field = if is_optional { &mut argument.default } else { &mut argument.description };
        field.get_or_insert_with(|| detail.into());
    }
    Some(draft.placeholder(name))
}
