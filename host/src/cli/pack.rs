//! `prompthost pack`

use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use bytesize::ByteSize;

use super::diagnostics::Diagnostics;
use super::{inspect, terminal};
use crate::catalog::{self, Terms, builtin};
use crate::config::{Config, Setup};
use crate::contract::Severity;
use crate::digest::Digest;
use crate::distribution::require_replaceable;
use crate::text::{count, one_line, printable};
use crate::{package, storage};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of prompt files
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The file to write [default: the folder's name, with .wasm]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Add the folder to this compiled pack as its assets, and read no prompt files
    #[arg(long, value_name = "FILE")]
    component: Option<PathBuf>,
}

pub async fn run(setup: &Setup, Args { folder, output, component }: Args) -> anyhow::Result<()> {
    let config = Config::load(setup)?;
    let name = storage::resolve(&folder)
        .file_name()
        .map_or("prompts".into(), |name| name.to_string_lossy().into_owned());
    let sandbox = catalog::open_sandbox(setup, &config);
    let (terms, private, mut found) = (Terms::plain(&name), config.private.clone(), Diagnostics::default());
    let unusable = |cause: String| anyhow!("cannot pack {}: {cause}", folder.display());
    let (contents, bytes) = if let Some(file) = &component {
        let code = storage::read(file, package::MAX_PACK_BYTES)
            .with_context(|| format!("cannot read {}", file.display()))?;
        let (bytes, left_out) =
            catalog::with_assets(&code, &folder, private).map_err(|error| unusable(format!("{error:#}")))?;
        left_out.iter().for_each(|reason| found.say(Severity::Warning, &format!("left out: {reason}")));
        (catalog::load_package(&sandbox, terms, bytes.clone()).await.map_err(unusable)?, bytes)
    } else {
        let contents = catalog::load_folder(&sandbox, terms, &folder, private).await.map_err(unusable)?;
        let bytes = package::assemble(builtin::TEMPLATES, contents.assets());
        (contents, bytes)
    };
    found.show(&contents.problems, &folder, contents.assets());
    if !found.text.is_empty() {
        eprintln!("{}", printable(&found.text));
    }
    if found.errors > 0 {
        bail!("{} has {}, so nothing was packed", folder.display(), count(found.errors, "error"));
    }
    ensure!(
        contents.has_prompt_files(),
        "{} holds no prompt; add a file that ends in .prompt, .md or .toml",
        folder.display()
    );

    let output = output.unwrap_or_else(|| format!("{name}.wasm").into());
    ensure!(
        bytes.len() as u64 <= package::MAX_PACK_BYTES,
        "the pack would be over the limit of 256 MiB; split it"
    );
    require_replaceable(&output, "choose another `-o FILE`")?;
    storage::replace(&output, &bytes).with_context(|| format!("cannot write {}", output.display()))?;

    let files =
        contents.fates.iter().map(|(file, fate)| format!("  {}: {}\n", one_line(file), one_line(fate)));
    let (prompts, size) = (count(contents.offers.len(), "prompt"), ByteSize(bytes.len() as u64));
    Ok(terminal::print(format!(
        "Packed {prompts} into {} ({size}):\n{}\n{}\nsha256: {}",
        output.display(),
        files.collect::<String>(),
        inspect::needs_report(&contents, None),
        Digest::of(&bytes)
    ))?)
}
