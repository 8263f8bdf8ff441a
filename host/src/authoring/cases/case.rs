//! One `_tests/*.toml`: what to render, and what should come of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use similar::TextDiff;
use toml_edit::{Item, Table};

use super::history::History;
use super::moment::Moment;
use super::servers::Server;
use crate::arguments::{self, Values};
use crate::capabilities::database::DatabaseGrant;
use crate::capabilities::files::FilesGrant;
use crate::config::explain_toml;
use crate::contract::Role;
use crate::distribution::document::{Document, set};
use crate::error::{Context, Error, ErrorKind, Result, ensure};
use crate::render::{Rendered, Turn};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub prompt: String,
    #[serde(default)]
    arguments: BTreeMap<String, toml::Value>,
    /// A folder below `_tests/`, in place of `project`.
    pub project: Option<PathBuf>,
    #[serde(default)]
    pub settings: toml::Table,
    #[serde(default)]
    pub files: BTreeMap<String, FilesGrant>,
    #[serde(default)]
    pub databases: BTreeMap<String, DatabaseGrant>,
    pub git: Option<History>,
    #[serde(default)]
    pub http: BTreeMap<String, Server>,
    pub now: Option<Moment>,
    /// Compared only if it is given.
    description: Option<String>,
    #[serde(default)]
    messages: Vec<Message>,
    /// A part of the error's message.
    error: Option<String>,
    #[serde(skip)]
    text: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
struct Message {
    role: String,
    text: String,
}

impl Message {
    fn all_of(rendered: &Rendered) -> Vec<Self> {
        let role = |turn: &Turn| if turn.role == Role::User { "user" } else { "assistant" }.into();
        rendered
            .turns
            .iter()
            .map(|turn| Self { role: role(turn), text: turn.part.to_text().into() })
            .collect()
    }
}

impl Case {
    pub fn parse(text: String, name: &str) -> Result<Self> {
        // Git may have changed the line endings, and with them every expected text.
        let plain = text.replace("\r\n", "\n");
        let case: Self = toml::from_str(&plain).map_err(|error| explain_toml(&error, &plain, name))?;
        ensure!(
            case.error.is_none() || case.messages.is_empty(),
            "a case has `messages` or an `error`, not both"
        );
        Ok(Self { text, ..case })
    }

    pub fn values(&self) -> Values {
        self.arguments.iter().map(|(name, value)| (name.clone(), arguments::from_toml(value))).collect()
    }

    /// How `outcome` is not what the case expects.
    pub fn differences(&self, outcome: &Result<Rendered>) -> Option<String> {
        match (outcome, &self.error) {
            (Err(got), Some(part)) if !part.is_empty() && got.message.contains(part) => None,
            (Err(got), Some(part)) => Some(format!("expected an error with: {part}\ngot: {got}")),
            (Err(got), None) if got.kind == ErrorKind::Denied => Some(format!(
                "error: {}\nA case does not read prompthost.toml. Put the table in the case itself, as \
                 [git], [files.LABEL], [databases.LABEL] or [http.LABEL].",
                got.message.trim_end()
            )),
            (Err(got), None) => Some(format!("error: {got}")),
            (Ok(rendered), _) => {
                let description =
                    self.description.as_ref().and(Some(rendered.description.as_deref().unwrap_or_default()));
                let messages = Message::all_of(rendered);
                if messages == self.messages && description == self.description.as_deref() {
                    return None;
                }
                let error = self.error.as_ref().map(|part| format!("[error]\n{part}\n")).unwrap_or_default();
                let expected = error + &transcript(self.description.as_deref(), &self.messages);
                let rendered = transcript(description, &messages);
                let diff = TextDiff::from_lines(expected.as_str(), rendered.as_str());
                Some(diff.unified_diff().header("expected", "rendered").to_string())
            }
        }
    }

    /// An error is recorded only where one is expected, so that `--update` cannot bless a broken prompt.
    pub fn can_record(&self, outcome: &Result<Rendered>) -> bool {
        self.error.is_some() || outcome.is_ok()
    }

    /// The case's text, expecting `outcome`.
    pub fn recording(&self, outcome: &Result<Rendered>) -> Result<String> {
        let mut document = Document::parse(&self.text)?;
        let root = document.table(&[]);
        match outcome {
            Err(Error { message, .. }) => {
                // The pack's name depends on its file or folder, so it is left out.
                let cause = message.strip_prefix("pack `").and_then(|rest| rest.split_once(": "));
                set(root, "error", cause.map_or(message.as_str(), |(_, cause)| cause));
            }
            Ok(rendered) => {
                root.remove("error");
                if self.description.is_some() {
                    set(root, "description", rendered.description.as_deref().unwrap_or_default());
                }
                let old = root.remove("messages").and_then(|old| old.into_array_of_tables().ok());
                let mut old = old.unwrap_or_default().into_iter();
                let tables = root.entry("messages").or_insert(toml_edit::array());
                let tables = tables.as_array_of_tables_mut().context("`messages` is no list")?;
                for message in Message::all_of(rendered) {
                    let mut table: Table = old.next().unwrap_or_default();
                    set(&mut table, "role", message.role.as_str());
                    set(&mut table, "text", message.text.as_str());
                    tables.push(table);
                }
                document.keep_comments_of(Item::ArrayOfTables(old.collect()));
            }
        }
        Ok(document.text())
    }
}

/// Messages as lines to compare, in which a space at the end of a line can be seen.
fn transcript(description: Option<&str>, messages: &[Message]) -> String {
    let description = description.map(|text| ("description", text));
    let parts =
        description.into_iter().chain(messages.iter().map(|message| (&*message.role, &*message.text)));
    let text: String = parts.map(|(heading, text)| format!("[{heading}]\n{text}\n")).collect();
    text.replace(" \n", "·\n").replace('\r', "\\r")
}
