//! The commands that take a pack from an empty folder to someone else's menu.

mod grant;
mod install;
mod keys;
mod new;
mod push;
mod remove;
mod test;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{bail, ensure};

use crate::catalog::{Catalog, Origin, Pack, names};
use crate::config::{Config, STANDARD, Setup};
use crate::storage;
use crate::text::{config_table, did_you_mean, printable, quote};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a folder with a working pack, a test and a build command
    New(new::Args),
    /// Run a pack's cases in _tests/ in the real sandbox
    Test(test::Args),
    /// Make a key for signing packs
    Keygen(keys::Keygen),
    /// Sign a pack's code and assets
    Sign(keys::Sign),
    /// Publish a pack in an OCI registry
    Push(Box<push::Args>),
    /// Install a pack, or all that the config names
    Install(Box<install::Args>),
    /// Install newer versions from the packs' sources
    Update(install::UpdateArgs),
    /// Take a pack and its grants away
    Remove(remove::Args),
    /// Let a pack reach files, a database, git, an HTTP base or the client's model
    Grant(Box<grant::Args>),
    /// Take grants away from a pack
    Revoke(grant::Target),
}

pub async fn run(setup: &Setup, command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Test(args) => return test::run(setup, args).await,
        Command::Install(args) => return install::run(setup, *args).await,
        Command::Update(args) => return install::update(setup, args).await,
        Command::New(args) => new::run(args)?,
        Command::Keygen(args) => keys::keygen(setup, args)?,
        Command::Sign(args) => keys::sign(setup, args)?,
        Command::Push(args) => push::run(*args).await?,
        Command::Remove(args) => remove::run(setup, args).await?,
        Command::Grant(args) => grant::run(setup, *args).await?,
        Command::Revoke(target) => grant::revoke(setup, target)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Refuses a name that could not be a file's on every system, such as one with a path in it.
fn check_name(name: &str) -> anyhow::Result<()> {
    ensure!(
        names::usable(name) == name && !name.starts_with('-'),
        "{} cannot be a name; use up to 64 letters, digits, `-` and `_`, and no path",
        quote(name)
    );
    Ok(())
}

fn check_pack_name(name: &str) -> anyhow::Result<()> {
    ensure!(!name.eq_ignore_ascii_case(STANDARD), "the name `standard` belongs to the built-in pack");
    check_name(name)
}

/// The pack that `[packs.NAME]` is about, or else the only one of that name.
fn find_pack<'a>(catalog: &'a Catalog, name: &str) -> anyhow::Result<&'a Pack> {
    let named: Vec<&Pack> =
        catalog.packs.iter().map(|pack| &**pack).filter(|pack| pack.name == name).collect();
    match (named.iter().copied().find(|pack| pack.is_bound), &named[..]) {
        (Some(pack), _) | (None, &[pack]) => Ok(pack),
        (None, []) => {
            let mut cure = did_you_mean(name, catalog.packs.iter().map(|pack| pack.name.as_str()));
            if cure.is_empty() {
                let names: Vec<_> = catalog.packs.iter().map(|pack| quote(&pack.name)).collect();
                cure = if names.is_empty() { cure } else { format!("; the packs are {}", names.join(", ")) };
                cure += "; if it is served with `--plugins DIR` or `--config FILE`, pass that here too";
            }
            bail!("there is no pack {}{cure}", quote(name))
        }
        (None, _) => {
            let origins: Vec<_> = named.iter().map(|pack| pack.origin.to_string()).collect();
            let (origins, table) = (origins.join(" and "), config_table(name, &[]));
            bail!("{origins} are both named {}; rename one, or set `path` in {table}", quote(name))
        }
    }
}

/// A pack, or a table's `path`, that has the file at `path` under another name than `name`.
fn other_owner<'a>(catalog: &'a Catalog, name: &str, path: &Path) -> Option<&'a str> {
    let mut others = catalog.packs.iter().filter(|pack| pack.name != name);
    let owner = others.find(|pack| matches!(&pack.origin, Origin::File(file) if leads_to(file, path)));
    owner.map(|pack| pack.name.as_str())
}

/// Whether `start` is `file` or a link to it, even if that has yet to be written.
fn leads_to(start: &Path, file: &Path) -> bool {
    const MAX_LINKS: usize = 40;
    let real =
        |path: &Path| if path.is_symlink() { storage::resolve_parent(path) } else { storage::resolve(path) };
    let follow = |link: &PathBuf| Some(real(&link.parent()?.join(link.read_link().ok()?)));
    let file = real(file);
    std::iter::successors(Some(real(start)), follow).take(MAX_LINKS).any(|step| step == file)
}

/// Refuses to act on a `path` or `source` that someone else wrote, and that the user has not seen.
fn require_trust(setup: &Setup, config: &Config, pack: &str) -> anyhow::Result<()> {
    ensure!(
        config.trust.covers_pack(pack),
        "{} is in a team's config, and is new or has changed; review it with `{}`",
        config_table(pack, &[]),
        command_line(setup, "trust")
    );
    Ok(())
}

/// A command to suggest, with the flags that make it mean the same config and packs.
fn command_line(setup: &Setup, arguments: &str) -> String {
    let config = setup.flags.config.iter().map(|path| ("--config", path));
    let flags = config.chain(setup.flags.plugins.iter().map(|path| ("--plugins", path)));
    let here = std::env::current_dir().unwrap_or_default();
    flags.fold(format!("prompthost {arguments}"), |line, (flag, path)| {
        let path = path.strip_prefix(&here).ok().filter(|it| it.file_name().is_some()).unwrap_or(path);
        format!("{line} {flag} {}", shell_word(&path.to_string_lossy()))
    })
}

fn shell_word(text: &str) -> Cow<'_, str> {
    shlex::try_quote(text).unwrap_or(text.into())
}

/// Tells the person something that is not the command's result.
fn tell(text: impl AsRef<str>) {
    eprintln!("{}", printable(text.as_ref()));
}

fn exit_code(failures: usize) -> ExitCode {
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
