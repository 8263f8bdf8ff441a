//! The helpers that find lines and files.

use prompthost_sdk::wit::files::{Folder, Found, Query};
use prompthost_sdk::wit::related;
use prompthost_sdk::{ErrorKind, Result, format};
use serde_json::Value;

use super::{Given, Machine, Operands};
use crate::dotprompt::helper::Helper;
use crate::dotprompt::run::value::{item_of, items, paths};

const RELATED_FILES: u32 = 10;

impl Machine<'_> {
    pub(super) fn search(
        &mut self,
        folder: &Folder,
        operands: &Operands,
        is_written: bool,
    ) -> Result<Given<'static>> {
        let (plain, limit) = (Query::text(operands.text(0)), operands.count("limit")?);
        let context = operands.count_or("context", plain.context)?;
        let (before, after) = (operands.count_or("before", context)?, operands.count_or("after", context)?);
        let query = Query {
            is_regex: operands.flag("regex")?,
            ignore_case: operands.flag("ignoreCase")?,
            whole_word: operands.flag("word")?,
            globs: operands.selected("glob")?.unwrap_or_else(|| vec!["!**".into()]),
            context: before.max(after),
            limit: limit.unwrap_or(plain.limit),
            ..plain
        };
        let mut findings = folder.search(&query)?;
        for found in &mut findings.matches {
            found.before.drain(..found.before.len().saturating_sub(before as usize));
            found.after.truncate(after as usize);
        }
        let what = format!("matches of `{:.80}`", query.pattern);
        if is_written {
            // After a mistyped folder, "no matches" would pass for proof that there are none.
            let text = if findings.matches.is_empty() && selects_nothing(folder, &query.globs)? {
                format!(
                    "(nothing was searched: no text file matches `{}`)",
                    format::one_line(&query.globs.join("`, `"))
                )
            } else {
                format::findings(&findings)
            };
            return Ok(Given::shortenable(&what, text));
        }
        let count = findings.matches.len();
        // The template's own limit leaves out nothing that its author wanted.
        self.note_cap(findings.truncated && limit != Some(count as u32), &what, count);
        let item = |Found { path, line, text, before, after }| {
            item_of(Helper::Search, [path.into(), line.into(), text.into(), before.into(), after.into()])
        };
        Ok(Given::new(findings.matches.into_iter().map(item).collect::<Value>()))
    }
}

fn selects_nothing(folder: &Folder, globs: &[String]) -> Result<bool> {
    if globs.iter().all(|glob| glob.starts_with('!')) {
        return Ok(false);
    }
    let any_line = Query { is_regex: true, globs: globs.to_vec(), limit: 1, ..Query::text("^") };
    Ok(folder.search(&any_line)?.matches.is_empty())
}

pub fn related(operands: &Operands, is_written: bool) -> Result<Given<'static>> {
    let limit = operands.count_or("limit", RELATED_FILES)?;
    let (given, text) = (paths(operands.value(0))?, operands.option_or("text", ""));
    let are_changes = items(operands.value(0)).all(|item| item["kind"].is_string());
    let files = match related::find(&given, &text, limit) {
        // Files that a change deleted are no typos, and their names are what is left to go by.
        Err(error) if error.kind == ErrorKind::NotFound && are_changes => {
            related::find(&given, &given.join("\n"), limit)?
        }
        files => files?,
    };
    if is_written {
        return Ok(Given::shortenable("related files", format::related(&files)));
    }
    let items = files.into_iter().map(|it| item_of(Helper::Related, [it.path.into(), it.reason.into()]));
    Ok(Given::new(items.collect::<Value>()))
}
