//! A team's config can change with any pull, so its grants count only once the user has seen them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

use super::{ConfigFile, STANDARD, Setup};
use crate::digest::Digest;
use crate::storage;

/// The key of what the config says outside any pack's table.
pub const GENERAL: &str = "";

/// Which parts of the config wait for `prompthost trust`.
#[derive(Clone, Default, PartialEq)]
pub struct Trust {
    /// Pack names, and [`GENERAL`].
    pub waiting: BTreeSet<String>,
    /// The work tree or project that a team's file is in.
    root: Option<PathBuf>,
}

impl Trust {
    pub(super) fn assess(setup: &Setup, file: &ConfigFile) -> Self {
        let Some(root) = shared_root(setup) else { return Self::default() };
        let (recorded, claims) = (read_record(setup), claims(setup, file));
        let changed = claims.iter().filter(|(key, claim)| recorded.get(*key) != Some(&fingerprint(claim)));
        let mut waiting: BTreeSet<_> = changed.map(|(key, _)| key.clone()).collect();
        // The built-in pack's table can narrow what it has, so taking the table away can widen that.
        if recorded.contains_key(STANDARD) && !claims.contains_key(STANDARD) {
            waiting.insert(STANDARD.into());
        }
        Self { waiting, root: Some(root) }
    }

    /// Whether the claim under `key` may have `path` loaded. A folder's files become a pack's assets,
    /// so naming one outside the work tree is a grant.
    pub fn may_load(&self, key: &str, path: &Path) -> bool {
        !self.waiting.contains(key)
            || self.root.as_ref().is_some_and(|root| storage::resolve(path).starts_with(root))
    }

    /// The paths whose links a pull could change.
    pub fn paths_to_watch(&self, setup: &Setup, file: &ConfigFile) -> Vec<PathBuf> {
        let tables = file.packs.values().filter(|_| self.root.is_some());
        tables.flat_map(|table| table.paths(setup.base())).collect()
    }

    pub fn covers_pack(&self, pack: &str) -> bool {
        !self.waiting.contains(pack)
    }

    pub fn covers_general(&self) -> bool {
        !self.waiting.contains(GENERAL)
    }
}

pub fn is_team_file(setup: &Setup) -> bool {
    shared_root(setup).is_some()
}

/// The project or git work tree that `--config` names a file in, directly or by a symlink.
fn shared_root(setup: &Setup) -> Option<PathBuf> {
    let given = setup.flags.config.as_deref().filter(|_| !setup.has_default_config())?;
    let is_shared = |folder: &Path| setup.project.as_deref() == Some(folder) || folder.join(".git").exists();
    // In `project/../own.toml`, the project is only passed through.
    let mut levels_up = 0_usize;
    let mut holders = given.ancestors().filter(|path| {
        let is_left = levels_up > 0 || path.ends_with("..");
        levels_up = if path.ends_with("..") { levels_up + 1 } else { levels_up.saturating_sub(1) };
        !is_left
    });
    let root_of =
        |path| storage::resolve(path).ancestors().find(|folder| is_shared(folder)).map(Path::to_owned);
    // The file's own link comes last: paths start beside the link, wherever it leads.
    let file = holders.next();
    holders.chain(file).find_map(root_of)
}

/// All in the config that grants something or says to whom, by pack, without what is unset.
pub fn claims(setup: &Setup, file: &ConfigFile) -> BTreeMap<String, Value> {
    let root = shared_root(setup).unwrap_or_default();
    let plugins = || file.plugins.iter().flatten().map(|path| setup.base().join(path));
    let outside = plugins().map(|path| storage::resolve(&path)).filter(|path| !path.starts_with(&root));
    let outside: Vec<_> = outside.map(|path| path.to_string_lossy().into_owned()).collect();
    let general =
        json!({"plugins_outside_the_work_tree": outside, "limits": file.limits, "clients": file.clients});
    let general = (GENERAL.to_owned(), general);
    let packs = file.packs.iter().map(|(name, table)| {
        let mut claim = json!(table);
        (claim["settings"], claim["disable"]) = (Value::Null, Value::Null);
        if table.path.is_none() && name != STANDARD && without_unset(claim.clone(), 0).is_some() {
            // Without a path, these decide which pack has the name.
            claim["plugins"] = json!(file.plugins);
        }
        claim["links"] = links(table.paths(setup.base()), &root);
        (name.clone(), claim)
    });
    packs.chain([general]).filter_map(|(key, claim)| Some((key, without_unset(claim, 0)?))).collect()
}

/// Where those of `paths` lead that pass a link inside `root`.
fn links(paths: Vec<PathBuf>, root: &Path) -> Value {
    let is_link = |step: &Path| step.is_symlink() && storage::resolve_parent(step).starts_with(root);
    let linked = paths.iter().filter(|path| path.ancestors().any(is_link));
    let lead = |path: &PathBuf| {
        let end = dunce::canonicalize(path)
            .or_else(|_| path.read_link())
            .unwrap_or_else(|_| storage::resolve(path));
        (path.to_string_lossy().into_owned(), end.to_string_lossy().into_owned())
    };
    linked.map(lead).collect()
}

/// Drops defaults, so that a key which a later release adds does not void what was trusted.
fn without_unset(value: Value, depth: usize) -> Option<Value> {
    match value {
        Value::Null => None,
        Value::Array(items) if items.is_empty() => None,
        Value::Object(entries) => {
            let set = entries.into_iter().filter_map(|(key, value)| {
                // `[packs.NAME.git]` and `[packs.NAME.files.project]` grant by being there.
                let is_grant = value.is_object() && matches!((depth, &*key), (0, "git") | (1, "project"));
                let is_off = value == false && matches!(&*key, "sql" | "sampling");
                let value = without_unset(value, depth + 1).filter(|_| !is_off);
                Some((key, value.or_else(|| is_grant.then(|| json!({})))?))
            });
            let mut set: serde_json::Map<_, _> = set.collect();
            set.sort_keys();
            (!set.is_empty()).then_some(Value::Object(set))
        }
        other => Some(other),
    }
}

fn fingerprint(claim: &Value) -> String {
    Digest::of(claim.to_string()).to_string()
}

/// The file that records what was trusted of this config.
pub fn record_path(setup: &Setup) -> Option<PathBuf> {
    // Relative paths in the config start at its folder, so the same text elsewhere is another grant.
    let config = storage::resolve_parent(setup.flags.config.as_deref()?);
    Some(setup.locations.trust()?.join(format!("{}.json", Digest::of(config.as_os_str().as_encoded_bytes()))))
}

fn read_record(setup: &Setup) -> BTreeMap<String, String> {
    let bytes = record_path(setup).and_then(|path| storage::read(&path, super::MAX_CONFIG_BYTES).ok());
    bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// Records as trusted those claims of `file` whose key is `accepted`.
pub fn record(setup: &Setup, file: &ConfigFile, accepted: impl Fn(&str) -> bool) -> anyhow::Result<()> {
    let path = record_path(setup).context("there is no home folder to record trust in; set HOME")?;
    let mut recorded = read_record(setup);
    recorded.retain(|key, _| !accepted(key));
    let accepted = claims(setup, file).into_iter().filter(|(key, _)| accepted(key));
    recorded.extend(accepted.map(|(key, claim)| (key, fingerprint(&claim))));
    storage::replace(&path, &serde_json::to_vec_pretty(&recorded)?)
        .with_context(|| format!("cannot write {}", path.display()))
}
