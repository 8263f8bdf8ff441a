//! Compiles in a child process, as Cranelift itself can be neither stopped nor capped.

use std::io::{Read, Write};
use std::process::Stdio;
use std::time::Duration;

use bytesize::ByteSize;
use clap::ValueEnum;
use tokio::io::AsyncWriteExt;
use wasmtime::{Engine, OptLevel};

use super::checkpoints;
use super::engine::{self, Layout};
use crate::platform;
use crate::text::{one_line, shorten};

/// The hidden subcommand that the child runs.
pub const COMMAND: &str = "compile-component";

const MEMORY_BYTES: u64 = 4 << 30;

/// The most native code that a component of `wasm` bytes may become.
/// A few bytes of sparse data can become a gigabyte, which the server would have to hold.
fn max_native_bytes(wasm: usize) -> usize {
    wasm.saturating_mul(16).clamp(32 << 20, 1 << 30)
}

pub struct Failure {
    pub message: String,
    /// Whether trying again would only fail again.
    pub is_lasting: bool,
}

/// Native code for the component `wasm`.
pub(super) async fn compile(
    wasm: &[u8],
    layout: Layout,
    is_builtin: bool,
    limit: Duration,
) -> Result<Vec<u8>, Failure> {
    let run = async {
        let layout = layout.to_possible_value().expect("no layout is skipped");
        let mut command = tokio::process::Command::new(platform::own_executable()?);
        let (bytes, seconds) = (wasm.len().to_string(), limit.as_secs().to_string());
        command.args([COMMAND, layout.get_name(), &bytes, &seconds]).kill_on_drop(true);
        // They are compiled at a user's very first start, and their own code is a few percent of a render.
        command.args(is_builtin.then_some("--quick"));
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // Stays open while we wait: its end tells the child that this process has gone.
        let mut input = child.stdin.take().expect("stdin is piped");
        // The child reads all its input before it writes. If it dies first, its status says why.
        let _ = input.write_all(wasm).await;
        child.wait_with_output().await
    };
    let (message, is_lasting) = match tokio::time::timeout(limit, run).await {
        Ok(Ok(output)) if output.status.success() => return Ok(output.stdout),
        Ok(Ok(output)) if output.status.code() == Some(1) => {
            let cause = String::from_utf8_lossy(&output.stderr);
            let cause = one_line(&shorten(cause.trim().trim_start_matches("error: "), 500)).into_owned();
            (format!("the component is not valid: {cause}"), true)
        }
        Ok(Ok(output)) => (
            format!(
                "the compiler stopped ({}); the component may need more than its 4 GiB of memory",
                output.status
            ),
            !platform::was_killed_from_outside(output.status) && layout == Layout::Guarded,
        ),
        Ok(Err(error)) => (format!("the compiler cannot be started: {error}"), false),
        Err(_) => {
            let limit = humantime::format_duration(limit);
            (
                format!(
                    "compiling took more than {limit}; raise `limits.compile_timeout` if you trust the pack"
                ),
                true,
            )
        }
    };
    Err(Failure { message, is_lasting })
}

#[derive(clap::Args)]
pub struct Child {
    layout: Layout,
    bytes: usize,
    seconds: u64,
    #[arg(long)]
    quick: bool,
}

impl Child {
    /// Reads a component from stdin and writes its native code to stdout.
    pub fn run(self) -> anyhow::Result<()> {
        // The parent's limit comes first. This one ends a child whose parent was suspended.
        let cores = std::thread::available_parallelism().map_or(1, usize::from) as u64;
        platform::restrain_this_process(MEMORY_BYTES, Duration::from_secs((self.seconds + 2) * cores));
        let mut wasm = vec![0; self.bytes];
        std::io::stdin().read_exact(&mut wasm)?;
        std::thread::spawn(|| {
            let _ = std::io::stdin().read(&mut [0]);
            std::process::exit(2)
        });
        let level = if self.quick { OptLevel::None } else { OptLevel::Speed };
        let engine = Engine::new(engine::config(self.layout).cranelift_opt_level(level));
        let native = engine.and_then(|engine| engine.precompile_component(&checkpoints::insert(&wasm)?));
        let native = native.map_err(|error| anyhow::anyhow!("{error:#}"))?;
        let limit = max_native_bytes(wasm.len());
        let shown = ByteSize(limit as u64);
        anyhow::ensure!(native.len() <= limit, "it compiles to more than {shown}, the limit for its size");
        let mut stdout = std::io::stdout();
        stdout.write_all(&native)?;
        Ok(stdout.flush()?)
    }
}
