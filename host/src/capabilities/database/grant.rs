//! A database's table in the config, and the URL in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{bail, ensure};
use serde::{Deserialize, Serialize};

use super::postgres::Target;
use crate::capabilities::secret::Secret;
use crate::text::quote;

/// A `[packs.NAME.databases.LABEL]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct DatabaseGrant {
    pub url: Option<String>,
    pub url_env: Option<String>,
    pub url_file: Option<PathBuf>,
    /// Tables whose columns and counts the pack may see.
    pub schema: Vec<String>,
    /// Tables whose rows it may read too.
    pub tables: Vec<String>,
    /// Columns, as `table.column`, whose values are never read.
    pub hide: Vec<String>,
    pub queries: BTreeMap<String, String>,
    /// Whether the pack may write its own SELECT.
    pub sql: bool,
}

impl DatabaseGrant {
    /// A SQLite database's own files, which hold all that this grant keeps back.
    pub fn files(&self, base: &Path) -> Vec<PathBuf> {
        let url = self.validate(base).ok().and_then(|url| url.read("").ok());
        let Some(Ok(Location::Sqlite(path))) = url.map(|url| Location::parse(&url, base)) else {
            return Vec::new();
        };
        let real = crate::storage::resolve(&path).into_os_string();
        let logs = ["-wal", "-journal"]
            .map(|suffix| [&*real, suffix.as_ref()].join(std::ffi::OsStr::new("")).into());
        [path].into_iter().chain(logs).collect()
    }

    /// Checks all that needs no database, and returns the source of the URL.
    pub(super) fn validate(&self, base: &Path) -> anyhow::Result<Secret> {
        for entry in &self.hide {
            let is_whole = entry.contains('.') && entry.split('.').all(|name| !name.trim().is_empty());
            ensure!(
                is_whole && !entry.contains('*'),
                "{} in `hide` is no column; write `table.column`",
                quote(entry)
            );
        }
        for name in self.schema.iter().chain(&self.tables) {
            let is_name = !name.trim().is_empty() && !name.contains('*');
            ensure!(
                is_name || name == "*",
                "{} is no table; name each table, or write \"*\" for all",
                quote(name)
            );
        }
        for (name, sql) in &self.queries {
            ensure!(!sql.trim().is_empty(), "the query {} is empty; write its SELECT", quote(name));
        }
        match (&self.url, &self.url_env, &self.url_file) {
            (Some(url), None, None) => Location::parse(url.trim(), base).map(|_| Secret::Value(url.clone())),
            (None, Some(name), None) => Secret::variable("url_env", name),
            (None, None, Some(path)) => Ok(Secret::File(base.join(path))),
            _ => bail!("a database needs exactly one of `url`, `url_env` and `url_file`"),
        }
    }
}

/// What a URL points to.
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Arc<Target>),
}

impl Location {
    /// An error never repeats the URL.
    pub fn parse(url: &str, base: &Path) -> anyhow::Result<Self> {
        if url.starts_with("postgres://") || url.starts_with("postgresql://") {
            return Ok(Self::Postgres(Arc::new(Target::parse(url, base)?)));
        }
        let Some(path) = url.strip_prefix("sqlite://").or(url.strip_prefix("sqlite:")) else {
            bail!("the database's URL must start with `sqlite:` or `postgres://`");
        };
        ensure!(
            !path.is_empty() && path != ":memory:",
            "the URL names no file; write one like `sqlite:data/app.db`"
        );
        ensure!(!path.contains('?'), "a `sqlite:` URL takes no options; remove the `?` and what follows it");
        let path = match (path.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => base.join(path),
        };
        // Absolute, so that SQLite cannot take it for a `file:` URI.
        Ok(Self::Sqlite(std::path::absolute(path)?))
    }
}
