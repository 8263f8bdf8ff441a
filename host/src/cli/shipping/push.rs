//! `prompthost push`: publishes a pack in an OCI registry.

use std::path::PathBuf;

use anyhow::Context;
use bytesize::ByteSize;

use super::tell;
use crate::cli::terminal;
use crate::distribution::{Artifact, Release};

#[derive(clap::Args)]
pub struct Args {
    /// The pack's .wasm
    file: PathBuf,
    /// Where to put it; the login is the one that `docker login` stored
    #[arg(value_name = "oci://HOST/REPOSITORY:TAG")]
    target: Artifact,
}

pub async fn run(Args { file, target }: Args) -> anyhow::Result<()> {
    let Release { bytes, digest, signer } =
        Release::read(&file).with_context(|| format!("cannot push {}", file.display()))?;
    if signer.is_none() {
        tell(
            "warning: the pack is not signed, so nobody can tell that an update is yours; see `prompthost sign`",
        );
    }
    tell(format!("Uploading {}", ByteSize(bytes.len() as u64)));
    target.push(bytes).await.with_context(|| format!("cannot push to {target}"))?;
    let pin = signer.map_or_else(|| format!("--sha256 {digest}"), |signer| format!("--signer {signer}"));
    Ok(terminal::print(format!(
        "Pushed {target}\nsha256: {digest}\nOthers install it with:\n  prompthost install {target} {pin}"
    ))?)
}
