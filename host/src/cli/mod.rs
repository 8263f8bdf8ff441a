//! The command line. Each command is a module with its `Args` and a `run`.

mod check;
mod diagnostics;
mod health;
mod inspect;
mod list;
mod pack;
mod render;
mod serve;
mod setup;
mod shipping;
mod terminal;
mod trust;

use std::process::ExitCode;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use tracing::Level;

use crate::config::{Flags, Setup};
use crate::sandbox::compiler;
use crate::{logging, platform, text, workers};

/// An MCP server whose every prompt is rendered in a fresh WebAssembly sandbox.
///
/// Without a command, it serves MCP over stdio. Try `prompthost list` or `prompthost setup`.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Args,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP over stdio, or over HTTP with --http (the default command)
    Serve(serve::Args),
    /// Print the entry that connects a client to prompthost
    Setup(setup::Args),
    /// List the prompts
    List(list::Args),
    /// Render one prompt
    Render(render::Args),
    /// Load everything, and report problems and missing grants
    Check,
    /// Render each prompt's example arguments
    Health(health::Args),
    /// Show a pack's prompts, needs, digest and signer
    Inspect(inspect::Args),
    /// Review a team's config, so that its grants count
    Trust(trust::Args),
    /// Make one .wasm from a folder of prompt files
    Pack(pack::Args),
    #[command(flatten)]
    Shipping(shipping::Command),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    #[command(name = compiler::COMMAND, hide = true)]
    Compile(compiler::Child),
}

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    let outcome = run(parse());
    logging::flush();
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {}", text::printable(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

/// Gives every command the shared flags as its own. With clap's global flags, a `--plugins` after
/// the command would silently replace one before it.
fn command() -> clap::Command {
    fn with_flags(command: clap::Command) -> clap::Command {
        let flags = Flags::augment_args(clap::Command::new(""));
        command.args(flags.get_arguments()).mut_subcommands(with_flags)
    }
    Cli::command().mut_subcommands(with_flags)
}

fn parse() -> Cli {
    let matches = command().get_matches();
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    for (_, level) in std::iter::successors(matches.subcommand(), |(_, level)| level.subcommand()) {
        let (flags, after) =
            (&mut cli.flags, Flags::from_arg_matches(level).unwrap_or_else(|error| error.exit()));
        flags.plugins.extend(after.plugins);
        flags.config = after.config.or(flags.config.take());
        flags.project = after.project.or(flags.project.take());
        flags.no_builtin |= after.no_builtin;
    }
    cli
}

fn run(Cli { command, serve, flags }: Cli) -> anyhow::Result<ExitCode> {
    let command = match command {
        None => Command::Serve(serve),
        Some(Command::Serve(after)) => Command::Serve(serve.merged(after)),
        Some(Command::Compile(child)) => return child.run().map(|()| ExitCode::SUCCESS),
        Some(_) if serve != serve::Args::default() => {
            anyhow::bail!("the server's options go with `serve` only")
        }
        Some(command) => command,
    };
    logging::start(if matches!(command, Command::Serve(_)) { Level::INFO } else { Level::WARN });
    platform::raise_open_file_limit();
    platform::keep_freed_memory();
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().on_thread_park(workers::idle).build()?;
    let outcome = runtime.block_on(dispatch(command, flags));
    // A thread that is reading a terminal cannot be joined.
    runtime.shutdown_background();
    outcome
}

async fn dispatch(command: Command, flags: Flags) -> anyhow::Result<ExitCode> {
    platform::survive_file_size_limit();
    let setup = || Setup::local(flags.clone());
    match command {
        Command::Check => return check::run(&setup()?).await,
        Command::Health(args) => return health::run(&setup()?, args).await,
        Command::Shipping(command) => return shipping::run(&setup()?, command).await,
        Command::Serve(args) => serve::run(flags, args).await?,
        Command::Setup(args) => setup::run(&setup()?, args)?,
        Command::List(args) => list::run(&setup()?, args).await?,
        Command::Render(args) => render::run(&setup()?, args).await?,
        Command::Inspect(args) => inspect::run(&setup()?, args).await?,
        Command::Trust(args) => trust::run(&setup()?, args)?,
        Command::Pack(args) => pack::run(&setup()?, args).await?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut self::command(), "prompthost", &mut script);
            terminal::print(String::from_utf8(script)?)?;
        }
        Command::Compile(_) => unreachable!("the compiler runs without a runtime"),
    }
    Ok(ExitCode::SUCCESS)
}
