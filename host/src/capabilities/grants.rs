//! What one pack was granted, and what to tell the user about anything else.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::client::Conversation;
use super::database::{Database, DatabaseGrant};
use super::files::{FilesGrant, Folder, Private, Rules};
use super::git::{GitGrant, Repository};
use super::http::{Endpoint, HttpGrant};
use super::kind::{Capability, PROJECT};
use crate::contract::{Error, Need, Result, http};
use crate::text::{config_table, quote};

/// The grants of a pack as the config states them.
pub struct GrantTables<'a> {
    pub files: &'a BTreeMap<String, FilesGrant>,
    pub databases: &'a BTreeMap<String, DatabaseGrant>,
    pub git: Option<&'a GitGrant>,
    pub http: &'a BTreeMap<String, HttpGrant>,
    pub sampling: bool,
}

/// Why a pack gets nothing, whatever the config says under its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Withheld {
    Describing,
    Untrusted,
    Ambiguous,
    /// It comes from a `--plugins` directory that the config does not know.
    Foreign,
    Unverified,
}

struct Scope {
    table: Arc<str>,
    rules: Arc<Rules>,
}

pub struct Grants {
    pack: String,
    /// A folder without a path is the project.
    folders: BTreeMap<String, (Option<PathBuf>, Scope)>,
    databases: BTreeMap<String, Database>,
    git: Option<Scope>,
    endpoints: BTreeMap<String, Endpoint>,
    sampling: bool,
    private: Arc<Private>,
    withheld: Option<Withheld>,
}

impl Grants {
    pub fn none(pack: &str, withheld: Option<Withheld>, private: Arc<Private>) -> Self {
        Self {
            pack: pack.into(),
            folders: BTreeMap::new(),
            databases: BTreeMap::new(),
            git: None,
            endpoints: BTreeMap::new(),
            sampling: false,
            private,
            withheld,
        }
    }

    /// Validates `tables`, whose relative paths start at `base`. Opens nothing.
    pub fn new(pack: &str, tables: &GrantTables, base: &Path, private: Arc<Private>) -> anyhow::Result<Self> {
        let table =
            |capability: Capability, label| Arc::<str>::from(config_table(pack, &capability.keys(label)));
        let scope = |table: Arc<str>, allow: &[String], deny: &[String]| {
            let rules = Arc::new(Rules::new(allow, deny).with_context(|| format!("in {table}"))?);
            anyhow::Ok(Scope { table, rules })
        };
        let mut grants = Self::none(pack, None, private);
        for (label, grant) in tables.files {
            let table = table(Capability::Files, label);
            anyhow::ensure!(
                grant.path.is_some() || label == PROJECT,
                "{table} needs a `path`; only the label `project` has one already"
            );
            let root = grant.path.as_ref().map(|path| base.join(path));
            grants.folders.insert(label.clone(), (root, scope(table, &grant.allow, &grant.deny)?));
        }
        for (label, grant) in tables.databases {
            let table = table(Capability::Database, label);
            let database =
                Database::new(table.clone(), grant, base).with_context(|| format!("in {table}"))?;
            grants.databases.insert(label.clone(), database);
        }
        for (label, grant) in tables.http {
            let table = table(Capability::Http, label);
            let endpoint =
                Endpoint::new(table.clone(), grant, base).with_context(|| format!("in {table}"))?;
            grants.endpoints.insert(label.clone(), endpoint);
        }
        if let Some(git) = tables.git {
            // History holds the project's files, so it must not show what their grant keeps back.
            let files = tables.files.get(PROJECT).cloned().unwrap_or_default();
            let allow = if git.allow.is_empty() { &files.allow } else { &git.allow };
            grants.git =
                Some(scope(table(Capability::Git, ""), allow, &[&git.deny[..], &files.deny].concat())?);
        }
        grants.sampling = tables.sampling;
        Ok(grants)
    }

    pub fn has(&self, capability: Capability, label: &str) -> bool {
        match capability {
            Capability::Files => self.folders.contains_key(label),
            Capability::Database => self.databases.contains_key(label),
            Capability::Git => self.git.is_some(),
            Capability::Http => self.endpoints.contains_key(label),
            Capability::Sampling => self.sampling,
        }
    }

    pub fn covers(&self, need: &Need) -> bool {
        Capability::of(need).is_some_and(|capability| self.has(capability, &need.label))
    }

    /// Every capability and label that is granted.
    pub fn all(&self) -> Vec<(Capability, &str)> {
        let folders = self.folders.keys().map(|label| (Capability::Files, label.as_str()));
        let databases = self.databases.keys().map(|label| (Capability::Database, label.as_str()));
        let endpoints = self.endpoints.keys().map(|label| (Capability::Http, label.as_str()));
        let unlabelled = [Capability::Git, Capability::Sampling].map(|capability| (capability, ""));
        let unlabelled = unlabelled.into_iter().filter(|(capability, _)| self.has(*capability, ""));
        folders.chain(databases).chain(endpoints).chain(unlabelled).collect()
    }

    pub fn folder(&self, label: &str, conversation: &mut Conversation) -> Result<Folder> {
        let (path, scope) = self.folders.get(label).ok_or_else(|| self.denial(Capability::Files, label))?;
        let root = match path {
            None => conversation.project()?,
            Some(path) => Arc::from(dunce::canonicalize(path).map_err(|error| {
                let (label, table, cause) = (quote(label), &scope.table, crate::text::cause(&error));
                Error::unavailable(format!(
                    "the folder {label} cannot be opened ({cause}); check `path` in {table}"
                ))
            })?),
        };
        Folder::open(&root, scope.table.clone(), scope.rules.clone(), self.private.clone())
    }

    pub fn database(&self, label: &str) -> Result<Database> {
        self.databases.get(label).cloned().ok_or_else(|| self.denial(Capability::Database, label))
    }

    /// Finding the repository reads from disk, so that is left to the returned function.
    pub fn repository(
        &self,
        conversation: &mut Conversation,
    ) -> Result<impl FnOnce() -> Result<Repository> + Send + use<>> {
        let scope = self.git.as_ref().ok_or_else(|| self.denial(Capability::Git, ""))?;
        let (table, rules, private) = (scope.table.clone(), scope.rules.clone(), self.private.clone());
        let project = conversation.project()?;
        Ok(move || Repository::open(&project, table, rules, private))
    }

    pub fn endpoint(&self, label: &str) -> Result<Endpoint> {
        self.endpoints.get(label).cloned().ok_or_else(|| self.denial(Capability::Http, label))
    }

    /// The closest granted base above `url`.
    pub fn locate(&self, url: &str) -> Result<http::Location> {
        let below = self.endpoints.iter().filter_map(|(label, endpoint)| {
            endpoint.locate(url).map(|(path, query)| http::Location { label: label.clone(), path, query })
        });
        below.min_by_key(|location| location.path.len()).ok_or_else(|| {
            let cure = self.cure(Capability::Http, "web");
            Error::denied(format!("{} is below no HTTP base that is granted; {cure}", quote(url)))
        })
    }

    pub fn require_sampling(&self) -> Result<()> {
        if self.sampling { Ok(()) } else { Err(self.denial(Capability::Sampling, "")) }
    }

    pub fn denial(&self, capability: Capability, label: &str) -> Error {
        let (what, cure) = (capability.describe(label), self.cure(capability, label));
        Error::denied(format!("access to {what} is not granted; {cure}"))
    }

    fn cure(&self, capability: Capability, label: &str) -> String {
        let pack = quote(&self.pack);
        let lines = capability.lines(&self.pack, label);
        match self.withheld {
            None => format!("to grant it, add this to prompthost.toml:\n\n{lines}"),
            Some(Withheld::Describing) => {
                "a pack can reach only its assets and settings while it starts or describes itself".into()
            }
            Some(Withheld::Untrusted) => "the config is a team's file whose grants are new or have changed; \
                 review them with `prompthost trust --config FILE`"
                .into(),
            Some(Withheld::Ambiguous) => format!(
                "several packs are named {pack}; set `path` in {} to say which one the grants are for",
                config_table(&self.pack, &[])
            ),
            Some(Withheld::Foreign) => format!(
                "to grant it, run `prompthost grant {}` with the same `--plugins`, or add this to prompthost.toml \
                 with the pack's own file or folder as `path`:\n\n{}\npath = \"path/to/pack\"\n\n{lines}",
                shlex::try_quote(&self.pack).unwrap_or_default(),
                config_table(&self.pack, &[])
            ),
            Some(Withheld::Unverified) => {
                "the pack is being checked against its new pin; try again shortly".into()
            }
        }
    }
}
