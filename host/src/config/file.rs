//! The shape of `prompthost.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::limits::LimitsTable;
use super::{Locations, STANDARD};
use crate::capabilities::GrantTables;
use crate::capabilities::database::DatabaseGrant;
use crate::capabilities::files::FilesGrant;
use crate::capabilities::git::GitGrant;
use crate::capabilities::http::HttpGrant;
use crate::digest::Digest;
use crate::package::Signer;
use crate::text::config_table;

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ConfigFile {
    pub plugins: Option<Vec<PathBuf>>,
    pub builtin: Option<bool>,
    pub packs: BTreeMap<String, PackTable>,
    pub limits: LimitsTable,
    pub clients: BTreeMap<String, ClientTable>,
}

/// `[packs.NAME]`
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PackTable {
    pub path: Option<PathBuf>,
    pub source: Option<String>,
    pub sha256: Option<String>,
    pub signer: Option<String>,
    pub disable: Vec<String>,
    pub settings: toml::Table,
    pub files: BTreeMap<String, FilesGrant>,
    pub databases: BTreeMap<String, DatabaseGrant>,
    pub git: Option<GitGrant>,
    pub http: BTreeMap<String, HttpGrant>,
    pub client: ClientGrant,
    pub limits: LimitsTable,
}

/// `[packs.NAME.client]`
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ClientGrant {
    pub sampling: bool,
}

/// `[clients.NAME]`: each key that is set overrides what is known of that client.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ClientTable {
    pub single_message: Option<bool>,
    pub text_only: Option<bool>,
    pub alternate_roles: Option<bool>,
    pub expands_syntax: Option<bool>,
    pub splits_words: Option<bool>,
    pub single_argument: Option<bool>,
}

/// What a pack's file must be in order to load.
#[derive(Clone, Default, PartialEq)]
pub struct Pins {
    pub sha256: Option<Digest>,
    pub signer: Option<Signer>,
}

impl ConfigFile {
    pub fn parse(text: &str, name: &str, locations: &Locations) -> anyhow::Result<Self> {
        let mut file: Self = toml::from_str(text).map_err(|error| super::explain_toml(&error, text, name))?;
        for (pack, table) in &file.packs {
            ensure!(!pack.is_empty(), "{name}: a pack's name cannot be empty");
            let header = config_table(pack, &[]);
            let pins = table.pins().with_context(|| format!("{name}: in {header}"))?;
            let has_origin = table.path.is_some() || table.source.is_some() || pins != Pins::default();
            ensure!(
                pack != STANDARD || !has_origin,
                "{name}: {header} is the built-in pack, which takes no `path`, `source` or pin; choose another name"
            );
        }
        file.paths_mut().for_each(|path| *path = locations.expand(path));
        Ok(file)
    }

    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let of_packs = self.packs.values_mut().flat_map(|pack| {
            let folders = pack.files.values_mut().filter_map(|grant| grant.path.as_mut());
            let urls = pack.databases.values_mut().filter_map(|grant| grant.url_file.as_mut());
            let headers = pack.http.values_mut().flat_map(|grant| grant.headers_file.values_mut());
            pack.path.iter_mut().chain(folders).chain(urls).chain(headers)
        });
        self.plugins.iter_mut().flatten().chain(of_packs)
    }

    /// The variables that grants take their secrets from, and that this process lacks.
    pub fn missing_variables(&self) -> Vec<String> {
        let named = self.packs.values().flat_map(|pack| {
            let urls = pack.databases.values().filter_map(|grant| grant.url_env.as_ref());
            urls.chain(pack.http.values().flat_map(|grant| grant.headers_env.values()))
        });
        let missing = named.filter(|name| std::env::var_os(name).is_none_or(|value| value.is_empty()));
        missing.cloned().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

impl PackTable {
    pub fn pins(&self) -> anyhow::Result<Pins> {
        Ok(Pins {
            sha256: self.sha256.as_deref().map(str::parse).transpose().context("`sha256` is not valid")?,
            signer: self.signer.as_deref().map(str::parse).transpose().context("`signer` is not valid")?,
        })
    }

    pub fn grants(&self) -> GrantTables<'_> {
        GrantTables {
            files: &self.files,
            databases: &self.databases,
            git: self.git.as_ref(),
            http: &self.http,
            sampling: self.client.sampling,
        }
    }

    /// Every file and folder that the table names.
    pub fn paths(&self, base: &Path) -> Vec<PathBuf> {
        let folders = self.files.values().filter_map(|grant| grant.path.as_ref());
        let named = self.path.iter().chain(folders).map(|path| base.join(path));
        named.chain(self.private_files(base)).collect()
    }

    /// The files that grants take their secrets from, and the databases that grants guard.
    pub fn private_files(&self, base: &Path) -> Vec<PathBuf> {
        let headers = self.http.values().flat_map(|grant| grant.headers_file.values());
        let secrets = self.databases.values().filter_map(|grant| grant.url_file.as_ref()).chain(headers);
        secrets
            .map(|path| base.join(path))
            .chain(self.databases.values().flat_map(|it| it.files(base)))
            .collect()
    }

    /// The settings as guests see them.
    pub fn settings(&self) -> BTreeMap<String, String> {
        let as_text = |value: &toml::Value| match value {
            toml::Value::String(text) => text.clone(),
            toml::Value::Datetime(time) => time.to_string(),
            other => serde_json::to_string(other).unwrap_or_default(),
        };
        self.settings.iter().map(|(key, value)| (key.clone(), as_text(value))).collect()
    }

    /// Adds what the built-in pack has unless the config narrows it.
    pub(super) fn with_standard_grants(mut self) -> Self {
        self.files.entry("project".into()).or_default();
        self.git.get_or_insert_default();
        self
    }
}
