//! The flags of `grant`, and the keys of the config that they set.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use toml_edit::{Array, Item, TableLike};

use super::PROJECT;
use crate::capabilities::Capability;
use crate::config::{Setup, trust};
use crate::distribution::document::set;
use crate::distribution::{Edit, path_for_config};
use crate::text::quote;

const FILES: &str = "For files and git";
const DATABASE: &str = "For a database";
const HTTP: &str = "For http";
const URL_KEYS: [&str; 3] = ["url", "url_env", "url_file"];

#[derive(clap::Args, Default)]
pub struct Options {
    /// The folder, for a label other than `project`
    #[arg(long, value_name = "DIR", help_heading = FILES)]
    pub path: Option<PathBuf>,
    /// Show only what matches (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = FILES)]
    pub allow: Vec<String>,
    /// Hide what matches, on top of what is hidden already (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = FILES)]
    pub deny: Vec<String>,

    /// sqlite:FILE or postgres://…
    #[arg(long, group = "location", help_heading = DATABASE)]
    pub url: Option<String>,
    /// The environment variable that holds the URL
    #[arg(long, value_name = "NAME", group = "location", help_heading = DATABASE)]
    pub url_env: Option<String>,
    /// The file that holds the URL
    #[arg(long, value_name = "FILE", group = "location", help_heading = DATABASE)]
    pub url_file: Option<PathBuf>,
    /// Tables whose columns and counts it may see, or '*'
    #[arg(long, value_name = "TABLE,…", value_delimiter = ',', help_heading = DATABASE)]
    pub schema: Vec<String>,
    /// Tables whose rows it may read too, or '*'
    #[arg(long, value_name = "TABLE,…", value_delimiter = ',', help_heading = DATABASE)]
    pub tables: Vec<String>,
    /// Columns whose values it never reads, on top of those hidden already
    #[arg(long, value_name = "TABLE.COLUMN,…", value_delimiter = ',', help_heading = DATABASE)]
    pub hide: Vec<String>,
    /// Copy the queries that the pack proposes: these, or all of them
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', num_args = 0.., help_heading = DATABASE)]
    pub queries: Option<Vec<String>>,
    /// Let the pack write its own SELECT
    #[arg(long, help_heading = DATABASE)]
    pub sql: bool,

    /// The URL below which it may GET
    #[arg(long, value_name = "URL", help_heading = HTTP)]
    pub base: Option<String>,
    /// A header to add, and the environment variable that holds its value (repeatable)
    #[arg(long, value_name = "HEADER=NAME", help_heading = HTTP)]
    pub header_env: Vec<String>,
}

impl Options {
    /// Refuses a flag that `kind` would ignore.
    pub fn check(&self, kind: Option<Capability>) -> anyhow::Result<()> {
        use Capability::{Database, Files, Git, Http};
        let flags: [(&str, bool, &[Capability]); 13] = [
            ("path", self.path.is_some(), &[Files]),
            ("allow", !self.allow.is_empty(), &[Files, Git]),
            ("deny", !self.deny.is_empty(), &[Files, Git]),
            ("url", self.url.is_some(), &[Database]),
            ("url-env", self.url_env.is_some(), &[Database]),
            ("url-file", self.url_file.is_some(), &[Database]),
            ("schema", !self.schema.is_empty(), &[Database]),
            ("tables", !self.tables.is_empty(), &[Database]),
            ("hide", !self.hide.is_empty(), &[Database]),
            ("queries", self.queries.is_some(), &[Database]),
            ("sql", self.sql, &[Database]),
            ("base", self.base.is_some(), &[Http]),
            ("header-env", !self.header_env.is_empty(), &[Http]),
        ];
        for (flag, is_given, kinds) in flags {
            let fits = kind.is_some_and(|kind| kinds.contains(&kind));
            ensure!(fits || !is_given, "`--{flag}` goes with `prompthost grant PACK {}`", kinds[0].name());
        }
        Ok(())
    }

    /// Sets the keys that were given, and leaves the others as they are.
    pub fn write(&self, setup: &Setup, edit: &mut Edit, kind: Capability, label: &str) -> anyhow::Result<()> {
        let table = edit.table(&kind.keys(label));
        if let Some(path) = &self.path {
            set(table, "path", existing(setup, path, Path::is_dir, "folder")?);
        }
        if let Some((key, value)) = self.location(setup)? {
            URL_KEYS.iter().filter(|other| **other != key).for_each(|other| drop(table.remove(other)));
            set(table, key, value);
        }
        if let Some(base) = &self.base {
            set(table, "base", base.as_str());
        }
        for (key, items) in [("allow", &self.allow), ("schema", &self.schema), ("tables", &self.tables)] {
            if !items.is_empty() {
                set(table, key, items.iter().map(|item| item.trim()).collect::<Array>());
            }
        }
        // Replacing these would show what an earlier command hid.
        extend(table, "deny", &self.deny);
        extend(table, "hide", &self.hide);
        if self.sql {
            set(table, "sql", true);
        }
        for pair in &self.header_env {
            let (header, variable) = pair.split_once('=').context("`--header-env` takes HEADER=VARIABLE")?;
            let headers =
                table.entry("headers_env").or_insert(toml_edit::value(toml_edit::InlineTable::new()));
            set(headers.as_table_like_mut().context("`headers_env` is no table")?, header, variable);
        }
        match kind {
            Capability::Files if label != PROJECT && !table.contains_key("path") => {
                bail!("say which folder {} is, with `--path DIR`", quote(label))
            }
            Capability::Database if !URL_KEYS.iter().any(|key| table.contains_key(key)) => {
                bail!("say where the database {} is, with `--url`, `--url-env` or `--url-file`", quote(label))
            }
            Capability::Http if !table.contains_key("base") => {
                bail!("say what it may fetch, with `--base URL`")
            }
            Capability::Sampling => set(table, "sampling", true),
            _ => {}
        }
        Ok(())
    }

    /// The key and value that say where the database is.
    fn location(&self, setup: &Setup) -> anyhow::Result<Option<(&'static str, String)>> {
        if let Some(path) = &self.url_file {
            return Ok(Some(("url_file", existing(setup, path, Path::is_file, "file")?)));
        }
        let Some(url) = &self.url else { return Ok(self.url_env.clone().map(|name| ("url_env", name))) };
        if let Some(path) = url.strip_prefix("sqlite://").or(url.strip_prefix("sqlite:")) {
            return Ok(Some((
                "url",
                format!("sqlite:{}", existing(setup, path.as_ref(), Path::is_file, "file")?),
            )));
        }
        let has_password =
            url.contains("password=") || url::Url::parse(url).is_ok_and(|it| it.password().is_some());
        ensure!(
            !(has_password && trust::is_team_file(setup)),
            "the URL holds a password, and this config is a team's file; use `--url-env` or `--url-file`"
        );
        Ok(Some(("url", url.clone())))
    }
}

/// Adds `items` to the list at `key`.
pub fn extend(table: &mut dyn TableLike, key: &str, items: &[String]) {
    let mut list = table.get(key).and_then(Item::as_array).cloned().unwrap_or_default();
    for item in items.iter().map(|item| item.trim()) {
        if list.iter().all(|old| old.as_str() != Some(item)) {
            list.push(item);
        }
    }
    if !items.is_empty() {
        set(table, key, list);
    }
}

fn existing(setup: &Setup, path: &Path, is_right: fn(&Path) -> bool, noun: &str) -> anyhow::Result<String> {
    ensure!(is_right(&setup.locations.expand(path)), "there is no {noun} {}", quote(&path.to_string_lossy()));
    path_for_config(setup, path)
}
