//! `prompthost trust`

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::terminal;
use crate::config::trust::{self, GENERAL};
use crate::config::{Config, STANDARD, Setup};

#[derive(clap::Args)]
pub struct Args {
    /// The team's config [default: the one that --config names]
    file: Option<std::path::PathBuf>,
    /// Do not ask on a terminal
    #[arg(short, long)]
    yes: bool,
}

pub fn run(setup: &Setup, args: Args) -> anyhow::Result<()> {
    let mut flags = setup.flags.clone();
    flags.config = args.file.or(flags.config);
    let path = flags.config.clone().context("name the team's config: `prompthost trust --config FILE`")?;
    let setup = &Setup::local(flags)?;
    let config = Config::load(setup)?;
    let claims = trust::claims(setup, &config.file);
    ensure!(!setup.has_default_config(), "{} is your own config, which needs no trust", path.display());
    if claims.is_empty() && config.trust.waiting.is_empty() {
        return Ok(terminal::print(format!(
            "{} grants nothing, so there is nothing to trust.",
            path.display()
        ))?);
    }
    let mut text = format!("{} says:\n", path.display());
    if config.trust.waiting.contains(STANDARD) && !claims.contains_key(STANDARD) {
        text += "\n# [packs.standard] is gone, so the built-in pack may read all of the project again\n";
    }
    for (pack, mut claim) in claims {
        hide_secrets(&mut claim);
        let state = if config.trust.waiting.contains(&pack) { "# new or changed\n" } else { "" };
        let table = if pack == GENERAL { claim } else { json!({"packs": {pack: claim}}) };
        text += &format!("\n{state}{}", toml::to_string(&table)?);
    }
    terminal::print(text + "\n")?;
    // In a script, running the command is the agreement.
    if terminal::is_interactive() && !args.yes {
        ensure!(terminal::confirm("Trust all of this?")?, "nothing was trusted");
    }
    trust::record(setup, &config.file, |_| true)?;
    Ok(terminal::print("Trusted. A change to any of it will wait for `prompthost trust` again.")?)
}

/// The output may end up in a CI log.
fn hide_secrets(claim: &mut Value) {
    fn entries<'a>(table: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        table.get_mut(key).and_then(Value::as_object_mut).into_iter().flat_map(|it| it.values_mut())
    }
    entries(claim, "http").flat_map(|grant| entries(grant, "headers")).for_each(|value| *value = "…".into());
    for url in entries(claim, "databases").filter_map(|grant| grant.get_mut("url")) {
        *url = without_password(url.as_str().unwrap_or_default()).into();
    }
}

fn without_password(text: &str) -> String {
    let Some(mut url) = url::Url::parse(text).ok().filter(|url| url.scheme() != "sqlite") else {
        return text.into();
    };
    if url.password().is_some() {
        let _ = url.set_password(Some("HIDDEN"));
    }
    let query: Vec<_> = url.query_pairs().into_owned().filter(|(key, _)| key != "password").collect();
    url.set_query(None);
    if !query.is_empty() {
        url.query_pairs_mut().extend_pairs(query);
    }
    url.into()
}
