//! `prompthost grant` and `prompthost revoke`.

mod options;
mod queries;
mod revoke;
mod walk;

use anyhow::{Context, ensure};
use clap::builder::PossibleValue;
pub use queries::is_copied;
pub use revoke::revoke;
use toml_edit::TableLike;
pub use walk::offer;

use self::options::Options;
use super::{command_line, find_pack, require_trust, tell};
use crate::capabilities::Capability;
use crate::catalog::{Catalog, Origin, Pack};
use crate::cli::{inspect, terminal};
use crate::config::{Config, PackTable, Setup};
use crate::distribution::document::set;
use crate::distribution::{Edit, config_or_empty, path_for_config};
use crate::text::{config_table, did_you_mean, quote};

/// The keys of `[packs.NAME]` that grant something.
pub const GRANT_KEYS: [&str; 5] = ["files", "databases", "git", "http", "client"];
const PROJECT: &str = "project";

#[derive(clap::Args)]
pub struct Target {
    /// The pack's name
    pack: String,
    /// The kind of access [default: every kind]
    #[arg(value_enum)]
    kind: Option<Capability>,
    /// The pack's own name for the folder, database or HTTP base
    label: Option<String>,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    options: Options,
}

impl clap::ValueEnum for Capability {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Files, Self::Database, Self::Git, Self::Http, Self::Sampling]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

impl Target {
    fn check(&self) -> anyhow::Result<()> {
        if let (Some(kind @ (Capability::Git | Capability::Sampling)), Some(label)) = (self.kind, &self.label)
        {
            anyhow::bail!("`{}` takes no label; leave out {}", kind.name(), quote(label));
        }
        Ok(())
    }
}

pub async fn run(setup: &Setup, Args { target, options }: Args) -> anyhow::Result<()> {
    target.check()?;
    options.check(target.kind)?;
    let catalog = Catalog::load(setup, config_or_empty(setup)?).await;
    let pack = find_pack(&catalog, &target.pack)?;
    let Some(kind) = target.kind else {
        require_trust(setup, &catalog.config, &pack.name)?;
        let failure = pack.failure.as_deref().unwrap_or_default();
        ensure!(pack.contents.is_some(), "the pack {} does not load: {failure}", quote(&pack.name));
        return offer(setup, &catalog.config, pack);
    };
    let label = choose_label(pack, kind, target.label, options.path.is_some())?;
    let (heading, shown) = match &options.queries {
        Some(names) => ("Copying these queries", queries::chosen(pack, &label, names)?),
        None => ("`--queries` would copy these too", queries::waiting(&catalog.config, pack, &label)),
    };
    if kind == Capability::Database && !shown.is_empty() {
        terminal::print(format!("{heading}:\n{}\n\n", queries::listing(&shown)))?;
    }
    report(setup, &apply(setup, pack, kind, &label, &options)?, pack)
}

/// Shows what the pack has under `config`, which was just written.
fn report(setup: &Setup, config: &Config, pack: &Pack) -> anyhow::Result<()> {
    if !config.trust.covers_pack(&pack.name) {
        let trust = command_line(setup, "trust");
        tell(format!("warning: others have changed this pack's table, so no grant counts until `{trust}`"));
    } else if let Some(contents) = &pack.contents {
        terminal::print(format!(
            "\n{} now:\n{}",
            quote(&pack.name),
            inspect::needs_report(contents, config.grants(&pack.name).as_deref())
        ))?;
    }
    Ok(())
}

/// The label that was given, or else the one that is plainly meant.
fn choose_label(
    pack: &Pack,
    kind: Capability,
    given: Option<String>,
    has_path: bool,
) -> anyhow::Result<String> {
    let needs = pack.contents.iter().flat_map(|contents| contents.needs());
    let mut wanted: Vec<_> =
        needs.filter(|it| Capability::of(it) == Some(kind)).map(|it| it.label.as_str()).collect();
    if let Some(label) = given {
        if !wanted.is_empty() && !wanted.contains(&label.as_str()) {
            let hint = did_you_mean(&label, wanted);
            tell(format!("warning: the pack does not ask for {}{hint}", kind.describe(&label)));
        }
        return Ok(label);
    }
    wanted.retain(|label| kind != Capability::Files || *label != PROJECT);
    let label = match (kind, &wanted[..]) {
        (Capability::Git | Capability::Sampling, _) => Some(""),
        (Capability::Files, _) if !has_path => Some(PROJECT),
        (_, [only]) => Some(*only),
        (Capability::Database, []) => Some("main"),
        _ => None,
    };
    label.map(Into::into).with_context(|| {
        let wanted: Vec<_> = wanted.iter().map(|label| quote(label)).collect();
        let hint = if wanted.is_empty() { String::new() } else { format!(": {}", wanted.join(" or ")) };
        format!("name a label after `{}`{hint}", kind.name())
    })
}

/// Writes one grant, and shows it.
fn apply(
    setup: &Setup,
    pack: &Pack,
    kind: Capability,
    label: &str,
    options: &Options,
) -> anyhow::Result<Config> {
    let mut edit = Edit::begin(setup, &pack.name)?;
    if let (false, Origin::File(path) | Origin::Folder(path)) = (pack.is_bound, &pack.origin) {
        let table = edit.before.file.packs.get(&pack.name);
        ensure!(
            table.is_none_or(|table| table.path.is_some() || granted(table).is_empty()),
            "{} has grants that were not made for {}; revoke them, or set its `path` yourself",
            config_table(&pack.name, &[]),
            pack.origin
        );
        if table.is_none_or(|table| table.path.is_none()) {
            set(edit.table(&[]), "path", path_for_config(setup, path)?);
        }
    }
    let keys = kind.keys(label);
    options.write(setup, &mut edit, kind, label)?;
    let mut shown = config_table(&pack.name, &keys) + &lines_of(edit.table(&keys));
    if let Some(names) = &options.queries {
        let queries = queries::chosen(pack, label, names)?;
        let table = edit.table(&[&keys[..], &["queries"]].concat());
        queries.iter().for_each(|query| set(table, &query.name, query.sql.as_str()));
        let names: Vec<_> = queries.iter().map(|query| quote(&query.name)).collect();
        shown += &format!("\n# and the queries {}", names.join(", "));
    }
    let config = edit.commit()?;
    let file = setup.config_path.clone().unwrap_or_default();
    terminal::print(format!(
        "Granted {} to {}, in {}:\n{shown}",
        kind.describe(label),
        quote(&pack.name),
        file.display()
    ))?;
    let database = config.file.packs.get(&pack.name).and_then(|table| table.databases.get(label));
    if database
        .filter(|_| kind == Capability::Database)
        .is_some_and(|it| it.schema.is_empty() && it.tables.is_empty() && it.queries.is_empty() && !it.sql)
    {
        tell("warning: the pack can read nothing of it yet; add `--schema`, `--tables` or `--queries`");
    }
    Ok(config)
}

/// A table's keys and values, without those that may hold a secret.
fn lines_of(table: &dyn TableLike) -> String {
    let line = |(key, item): (&str, &toml_edit::Item)| {
        let value = item.as_value()?.clone().decorated("", "");
        let is_file = value.as_str().is_some_and(|url| url.starts_with("sqlite:"));
        let may_be_secret = key == "headers" || (key == "url" && !is_file);
        Some(if may_be_secret { format!("\n{key} = …") } else { format!("\n{key} = {value}") })
    };
    table.iter().filter_map(line).collect()
}

/// Each kind and label that a pack's table grants.
pub fn granted(table: &PackTable) -> Vec<(Capability, &str)> {
    let files = table.files.keys().map(|label| (Capability::Files, label.as_str()));
    let databases = table.databases.keys().map(|label| (Capability::Database, label.as_str()));
    let http = table.http.keys().map(|label| (Capability::Http, label.as_str()));
    let git = table.git.is_some().then_some((Capability::Git, ""));
    let sampling = table.client.sampling.then_some((Capability::Sampling, ""));
    files.chain(databases).chain(git).chain(http).chain(sampling).collect()
}
