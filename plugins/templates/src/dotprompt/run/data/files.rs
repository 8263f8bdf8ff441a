//! Helpers for granted folders.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem::replace;

use prompthost_sdk::wit::files::{self, Folder, Part};
use prompthost_sdk::{Cut, Error, ErrorKind, Result, format};
use serde_json::Value;

use super::{Given, Helper, Machine, Operands, PROJECT, succeeds};
use crate::dotprompt::run::output::Output;
use crate::dotprompt::run::value::{items, path_of};

const MAX_MATCHES: u32 = 1000;
const MAX_TREE_ENTRIES: u32 = 500;
const TREE_DEPTH: u32 = 3;
const CODE_FILES: u32 = 50;
/// `codeFiles` reads no further file once it has this much, which no prompt has room for.
const MAX_CODE_BYTES: usize = 16 << 20;
/// Longer text is no path, and is not worth copying to the host.
const MAX_PATH_BYTES: usize = 4096;

impl Machine<'_> {
    pub(super) fn files(
        &mut self,
        helper: Helper,
        operands: &Operands,
        is_written: bool,
    ) -> Result<Given<'static>> {
        let open = || files::open(&operands.option_or("label", PROJECT));
        let path = &*operands.text(0);
        Ok(match helper {
            Helper::ReadFile => Reading::of(operands)?.read(&open()?, path)?,
            Helper::CodeFile => {
                let text = Reading::of(operands)?.read(&open()?, path)?;
                self.fenced(text, format::language_of(path), is_written)
            }
            Helper::CodeFiles if is_written => {
                self.code_files(&open()?, operands)?;
                Given::nothing()
            }
            Helper::CodeFiles => {
                let outer = replace(&mut self.output, Output::new(0));
                let outcome = open().and_then(|folder| self.code_files(&folder, operands));
                let text = replace(&mut self.output, outer).into_text();
                outcome.map(|()| Given::shortenable("the files", text))?
            }
            Helper::FileExists if path.len() > MAX_PATH_BYTES => Given::new(false),
            Helper::FileExists => {
                let entry = succeeds(open().and_then(|folder| folder.stat(path)))?;
                Given::new(entry.is_some_and(|entry| !entry.is_folder))
            }
            Helper::Glob => {
                let listing = open()?.glob(path, MAX_MATCHES)?;
                self.note_cap(
                    listing.truncated,
                    &format!("files that match `{path}`"),
                    listing.entries.len(),
                );
                let paths = listing.entries.into_iter().map(|entry| entry.path);
                if is_written {
                    Given::shortenable(
                        path,
                        paths.map(|path| format::one_line(&path)).collect::<Vec<_>>().join("\n"),
                    )
                } else {
                    Given::new(paths.collect::<Vec<_>>())
                }
            }
            Helper::Tree => {
                let listing =
                    open()?.walk(path, operands.count_or("depth", TREE_DEPTH)?, MAX_TREE_ENTRIES)?;
                Given::shortenable("the tree", format::tree(&listing))
            }
            Helper::Search => self.search(&open()?, operands, is_written)?,
            Helper::Related => super::search::related(operands, is_written)?,
            _ => unreachable!("each helper has an arm in the file of its family"),
        })
    }

    /// Writes each file below its name. One that cannot be read has a line that says why.
    fn code_files(&mut self, folder: &Folder, operands: &Operands) -> Result<()> {
        let (reading, limit) = (Reading::of(operands)?, operands.count_or("limit", CODE_FILES)?);
        let (mut files, mut is_truncated) = (Vec::new(), false);
        for item in items(operands.value(0)) {
            match item {
                Value::String(typed) if operands.value(0).is_string() => {
                    (files, is_truncated) = matching(folder, typed, limit)?;
                }
                // In a list, only a `*` makes a pattern: files have names such as `[id].tsx`. One that gives
                // nothing stays, to get its line.
                Value::String(typed)
                    if typed.contains('*')
                        && let Ok((paths, has_more)) = matching(folder, typed, limit)
                        && !paths.is_empty() =>
                {
                    files.extend(paths);
                    is_truncated |= has_more;
                }
                _ => files.push(Cow::Borrowed(item)),
            }
        }
        let (mut seen, mut bytes) = (BTreeSet::new(), 0);
        let mut blocks = 0;
        for item in &files {
            let path = path_of(item)?;
            if !seen.insert(path.clone()) {
                continue;
            }
            if blocks == limit || bytes > MAX_CODE_BYTES {
                is_truncated = true;
                break;
            }
            let gap = if blocks == 0 { "" } else { "\n\n" };
            let reason = item["reason"].as_str().map(|reason| format!(" ({reason})")).unwrap_or_default();
            let name = format::one_line(&format!("`{path}`{reason}"));
            blocks += 1;
            match reading.read(folder, &path) {
                Ok(text) => {
                    bytes += text.value.as_str().map_or(0, str::len);
                    self.output.write(format!("{gap}{name}:\n").into(), None);
                    self.fenced(text, format::language_of(&path), true);
                }
                Err(error) => {
                    let cause = why_unread(error, item)?;
                    self.output.write(format!("{gap}[{name} left out: {cause}]").into(), None);
                }
            }
        }
        if is_truncated {
            let gap = if blocks == 0 { "" } else { "\n\n" };
            self.output.write(format!("{gap}[truncated: files beyond these {blocks} left out]").into(), None);
        } else if blocks == 0 {
            let at_top = operands.value(0).as_str().filter(|it| it.starts_with("*.") && !it.contains('/'));
            let hint =
                at_top.map(|it| format::one_line(&format!(" at the top; `**/{it}` looks in every folder")));
            self.output.write(format!("(no files{})", hint.unwrap_or_default()).into(), None);
        }
        Ok(())
    }
}

/// The paths that a file's name, a folder's or a pattern stands for, and whether there are more.
fn matching(folder: &Folder, pattern: &str, limit: u32) -> Result<(Vec<Cow<'static, Value>>, bool)> {
    let item = |path: &str| Cow::Owned(path.into());
    let listing = match succeeds(folder.stat(pattern))? {
        Some(entry) if !entry.is_folder => return Ok((vec![item(&entry.path)], false)),
        Some(_) => folder.walk(pattern, u32::MAX, u32::MAX)?,
        // Reading it says why it is missing.
        None if !pattern.contains(['*', '?', '[', '{']) => return Ok((vec![item(pattern)], false)),
        None => folder.glob(pattern, limit)?,
    };
    let files = listing.entries.into_iter().filter(|entry| !entry.is_folder);
    Ok((files.map(|entry| item(&entry.path)).collect(), listing.truncated))
}

/// The cause in words for the model, if it lies with the one file.
fn why_unread(error: Error, item: &Value) -> Result<String> {
    Ok(match error.kind {
        ErrorKind::NotFound if item["kind"] == "deleted" => "it was deleted".into(),
        ErrorKind::NotFound if item.as_str().is_some_and(|it| it.starts_with('!')) => {
            "no file has that name, and a `!` excludes nothing here".into()
        }
        ErrorKind::NotFound => "it does not exist".into(),
        ErrorKind::Denied => "this pack may not read it".into(),
        ErrorKind::InvalidArgument => format::one_line(&error.message),
        _ => return Err(error),
    })
}

/// Which lines of a file, and how they are shown.
struct Reading {
    part: Part,
    is_numbered: bool,
}

impl Reading {
    fn of(operands: &Operands) -> Result<Self> {
        let part = match (operands.lines()?, operands.count("tail")?) {
            (Some(_), Some(_)) => return Err(Error::invalid_argument("give `lines=` or `tail=`, not both")),
            (_, Some(0)) => return Err(Error::invalid_argument("`tail` must be at least 1")),
            (Some(range), _) => Part::Lines(range),
            (_, Some(count)) => Part::Tail(count),
            _ => Part::All,
        };
        Ok(Self { part, is_numbered: operands.flag("numbered")? })
    }

    /// A part has a name of its own, as the budget treats all text under one name alike.
    fn read(&self, folder: &Folder, path: &str) -> Result<Given<'static>> {
        let passage = folder.excerpt(path, self.part)?;
        let text = if self.is_numbered { format::numbered(&passage) } else { passage.text };
        Ok(match self.part {
            Part::All => Given::shortenable(path, text),
            Part::Lines((first, _)) => Given::shortenable(&format!("{path} from line {first}"), text),
            Part::Tail(_) => Given::shortenable(&format!("the end of {path}"), text).cut(Cut::Start),
        })
    }
}
