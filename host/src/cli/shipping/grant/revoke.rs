//! `prompthost revoke`: takes grants out of the config.

use anyhow::{bail, ensure};

use super::options::extend;
use super::{PROJECT, Target, granted};
use crate::capabilities::Capability;
use crate::cli::shipping::command_line;
use crate::cli::terminal;
use crate::config::{STANDARD, Setup};
use crate::distribution::Edit;
use crate::text::{did_you_mean, quote};

const PROJECT_FILES: (Capability, &str) = (Capability::Files, PROJECT);
const GIT: (Capability, &str) = (Capability::Git, "");

pub fn revoke(setup: &Setup, target: Target) -> anyhow::Result<()> {
    target.check()?;
    let (name, pack) = (target.pack.as_str(), quote(&target.pack));
    let is_meant = |(kind, label): &(Capability, &str)| {
        target.kind.is_none_or(|it| it == *kind) && target.label.as_deref().is_none_or(|it| it == *label)
    };
    let mut edit = Edit::begin(setup, name)?;
    let table = edit.before.file.packs.get(name).cloned().unwrap_or_default();
    // The built-in pack has these without a table, so its tables can only narrow them.
    let by_default: &[_] = if name == STANDARD { &[PROJECT_FILES, GIT] } else { &[] };
    let (revoked, kept): (Vec<_>, Vec<_>) =
        granted(&table).into_iter().partition(|grant| is_meant(grant) && !by_default.contains(grant));
    if revoked.is_empty() {
        ensure!(
            !by_default.iter().any(is_meant),
            "the built-in pack has the project's files and history by default; narrow that with `{}`, \
             or set `builtin = false` in the config",
            command_line(setup, "grant standard files --deny GLOB")
        );
        let others = edit.before.file.packs.keys().map(String::as_str).filter(|other| *other != name);
        ensure!(!kept.is_empty(), "the config grants nothing to {pack}{}", did_you_mean(name, others));
        bail!("{pack} has no such grant; it has {}", described(&kept));
    }
    if revoked.contains(&PROJECT_FILES) && kept.contains(&GIT) {
        // History obeys the rules of the project's files, and must not show more once they are gone.
        let (files, git) = (&table.files[PROJECT], edit.table(&["git"]));
        extend(git, "deny", &files.deny);
        if table.git.as_ref().is_some_and(|git| git.allow.is_empty()) {
            extend(git, "allow", &files.allow);
        }
    }
    revoked.iter().for_each(|(kind, label)| edit.remove(&kind.keys(label)));
    edit.commit()?;
    let left = if kept.is_empty() { String::new() } else { format!(" It still has {}.", described(&kept)) };
    Ok(terminal::print(format!("Revoked from {pack}: {}.{left}", described(&revoked)))?)
}

fn described(grants: &[(Capability, &str)]) -> String {
    grants.iter().map(|(kind, label)| kind.describe(label)).collect::<Vec<_>>().join(", ")
}
