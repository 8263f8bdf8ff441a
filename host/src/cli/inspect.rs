//! `prompthost inspect`

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use bytesize::ByteSize;

use super::diagnostics::Diagnostics;
use super::{list, terminal};
use crate::capabilities::{Capability, Grants};
use crate::catalog::{self, Contents, Terms};
use crate::config::{Config, STANDARD, Setup};
use crate::package::{MAX_PACK_BYTES, Package};
use crate::storage;
use crate::text::{one_line, shorten};

#[derive(clap::Args)]
pub struct Args {
    /// The pack's .wasm file. It is described in the sandbox, with no grant
    file: PathBuf,
}

pub async fn run(setup: &Setup, Args { file }: Args) -> anyhow::Result<()> {
    ensure!(
        !file.is_dir(),
        "{} is a folder, and `inspect` takes a .wasm file; run `prompthost check --plugins DIR` on it, \
         or make it one file with `prompthost pack DIR`",
        file.display()
    );
    ensure!(
        file != Path::new(STANDARD) || file.exists(),
        "the built-in pack has no file to inspect; `prompthost list` shows its prompts, \
         and `prompthost check` what they lack"
    );
    let unusable = || format!("cannot inspect {}", file.display());
    let bytes = storage::read(&file, MAX_PACK_BYTES).with_context(unusable)?;
    let signer = Package::parse(&bytes).and_then(|package| package.signer()).with_context(unusable)?;
    let (config, size) = (Config::load(setup)?, ByteSize(bytes.len() as u64));
    let installed = installed_as(&file, setup, &config);
    let name =
        installed.clone().unwrap_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into());
    let table = config.file.packs.get(&name).filter(|_| installed.is_some());
    let settings = table.map(|table| table.settings()).unwrap_or_default();
    let terms = Terms { settings, limits: config.limits(&name, table), ..Terms::plain(&name) };
    let contents = catalog::load_package(&catalog::open_sandbox(setup, &config), terms, bytes).await;
    let contents = contents.map_err(|cause| anyhow!(cause)).with_context(unusable)?;

    let mut text = format!("{} {} ({size})\n", one_line(&name), contents.version).replace("  (", " (");
    if !contents.summary.is_empty() {
        text += &format!("{}\n", one_line(&contents.summary));
    }
    text += &format!("sha256: {}\n", contents.digest.context("a file has a digest")?);
    text +=
        &format!("signer: {}\n\nprompts:\n", signer.map_or("not signed".into(), |signer| signer.to_string()));
    for offer in &contents.offers {
        text += &format!(
            "  {}\n      {}\n",
            list::usage(&offer.name, &offer.prompt),
            list::summary(&offer.prompt)
        );
    }
    let ungranted = || Grants::none(&name, None, config.private.clone()).into();
    let grants = installed.map(|name| config.grants(&name).unwrap_or_else(ungranted));
    let mut found = Diagnostics::default();
    found.show(&contents.problems, &file, contents.assets());
    Ok(terminal::print(
        format!("{text}\n{}\n{}", needs_report(&contents, grants.as_deref()), found.text).trim_end(),
    )?)
}

/// The name under which the config grants to this very file, if it does.
fn installed_as(file: &Path, setup: &Setup, config: &Config) -> Option<String> {
    let file = storage::resolve_parent(&std::path::absolute(file).ok()?);
    catalog::bound_name(setup, config, &catalog::Origin::File(file))
}

/// What a pack asks for and why, beside what it has where `grants` says so.
pub fn needs_report(contents: &Contents, grants: Option<&Grants>) -> String {
    let needs = contents.needs();
    let mut lines = Vec::new();
    for need in &needs {
        let what =
            Capability::of(need).map_or_else(|| need.capability.clone(), |it| it.describe(&need.label));
        let state =
            grants.map_or("", |grants| if grants.covers(need) { " [granted]" } else { " [not granted]" });
        let reason = if need.reason.is_empty() { String::new() } else { format!(": {}", need.reason) };
        lines.push(format!("  {} {what}{state}{reason}", if need.required { "needs" } else { "can use" }));
    }
    let granted = grants.map(Grants::all).unwrap_or_default();
    for (capability, label) in &granted {
        if !needs.iter().any(|need| Capability::of(need) == Some(*capability) && need.label == *label) {
            lines.push(format!("  has {}, which it does not ask for", capability.describe(label)));
        }
    }
    for query in contents.queries() {
        let [name, database, sql] =
            [&query.name, &query.database, &query.sql].map(|it| one_line(&shorten(it, 2000)).into_owned());
        lines.push(format!("  proposes the query `{name}` on `{database}`: {sql}"));
    }
    // With grants, what it can do; without, what it would be able to.
    let reach: Vec<_> = match grants {
        Some(_) => granted.iter().map(|(capability, _)| *capability).collect(),
        None => needs.iter().filter_map(|need| Capability::of(need)).collect(),
    };
    let reads_private =
        reach.iter().any(|it| matches!(it, Capability::Files | Capability::Database | Capability::Git));
    if reads_private && reach.contains(&Capability::Http) {
        lines.push(
            "  caution: it can both read private data and reach the network, so it could send what it reads \
             to whoever runs that server"
                .into(),
        );
    }
    if lines.is_empty() { "  needs nothing\n".into() } else { lines.join("\n") + "\n" }
}
