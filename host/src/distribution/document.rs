//! Changes a TOML file that a person wrote, keeping their comments and line endings.

use toml_edit::{DocumentMut, Item, RawString, Table, TableLike, Value};

/// A TOML file that is being changed.
pub struct Document {
    toml: DocumentMut,
    /// The original text, without the comments at its end.
    body: String,
    has_crlf: bool,
}

impl Document {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let toml: DocumentMut = text.parse()?;
        Ok(Self { body: split(&toml).0, has_crlf: text.contains("\r\n"), toml })
    }

    /// The table at `keys`, which is made if need be.
    pub fn table(&mut self, keys: &[&str]) -> &mut dyn TableLike {
        let mut table: &mut dyn TableLike = self.toml.as_table_mut();
        for (depth, key) in keys.iter().enumerate() {
            if !table.get(key).is_some_and(Item::is_table_like) {
                let mut new = Table::new();
                new.set_implicit(depth + 1 < keys.len());
                table.insert(key, Item::Table(new));
            }
            table = table.get_mut(key).and_then(Item::as_table_like_mut).expect("it was just made");
        }
        table
    }

    /// Removes what is at `keys`. Comments above a table's header stay, as they may be about more than it.
    pub fn remove(&mut self, keys: &[&str]) {
        let Some((last, above)) = keys.split_last() else { return };
        let root: &mut dyn TableLike = self.toml.as_table_mut();
        let parent = above.iter().try_fold(root, |table, key| table.get_mut(key)?.as_table_like_mut());
        if let Some(removed) = parent.and_then(|parent| parent.remove(last)) {
            self.keep_comments_of(removed);
        }
    }

    /// Puts the comments above the headers in `removed` before whatever followed them.
    pub fn keep_comments_of(&mut self, mut removed: Item) {
        let mut comments = Vec::new();
        each_header(&mut removed, &mut |position, table| comments.push((position, prefix(table))));
        comments.retain(|(_, comment)| comment.contains('#'));
        comments.sort();
        for (place, comment) in comments.into_iter().rev() {
            let mut later = Vec::new();
            each_header(self.toml.as_item_mut(), &mut |position, _| later.push(position));
            let Some(next) = later.into_iter().filter(|position| *position > place).min() else {
                let trailing = comment + self.toml.trailing().as_str().unwrap_or_default();
                self.toml.set_trailing(trailing);
                continue;
            };
            each_header(self.toml.as_item_mut(), &mut |position, table| {
                if position == next {
                    let both = format!("{comment}{}", prefix(table));
                    table.decor_mut().set_prefix(both);
                }
            });
        }
    }

    pub fn text(&self) -> String {
        let (body, trailing) = split(&self.toml);
        // A table that is added at the end goes below the comments that were there.
        let text = match body.strip_prefix(&self.body).map(str::trim_start) {
            Some(added) if added.starts_with('[') && trailing.contains('#') => {
                format!("{}{}\n\n{added}", self.body, trailing.trim_end())
            }
            _ => body + &trailing,
        };
        let text = text.trim_start_matches('\n');
        if self.has_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.into() }
    }
}

/// Sets `key`, keeping the comments around its old value.
pub fn set(table: &mut dyn TableLike, key: &str, value: impl Into<Value>) {
    let mut value = value.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) if old.is_str() && old.as_str() == value.as_str() => {}
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}

/// The text up to the last value, and the comments after it.
fn split(toml: &DocumentMut) -> (String, String) {
    let mut body = toml.clone();
    body.set_trailing("");
    (body.to_string(), toml.trailing().as_str().unwrap_or_default().into())
}

fn prefix(table: &Table) -> String {
    table.decor().prefix().and_then(RawString::as_str).unwrap_or_default().into()
}

/// Visits each table that has a header in the original text, with its place among them.
fn each_header(item: &mut Item, visit: &mut dyn FnMut(isize, &mut Table)) {
    let tables = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
        _ => Vec::new(),
    };
    for table in tables {
        if let Some(position) = table.position().filter(|_| !table.is_implicit() && !table.is_dotted()) {
            visit(position, table);
        }
        table.iter_mut().for_each(|(_, item)| each_header(item, visit));
    }
}
