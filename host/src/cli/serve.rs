//! `prompthost serve`

use std::io::IsTerminal;

use crate::config::{Flags, Setup};
use crate::server::{http, stdio};

const WAITING: &str = "\
prompthost is waiting for an MCP client to write to its standard input. To try it yourself, press Ctrl-C and run:

  prompthost list                                 the prompts that it serves
  prompthost render code-review file=README.md    one of them, for a file in this folder
  prompthost setup                                how to connect your client
  prompthost --help                               everything else
";

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "serve")]
#[command(next_help_heading = "Server options")]
pub struct Args {
    /// Serve Streamable HTTP at ADDR/mcp, such as 127.0.0.1:8080, and not stdio
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// Also offer the prompts as two tools, for clients without prompts; the model can then start renders
    #[arg(long)]
    tools: bool,
    #[command(flatten)]
    options: http::Options,
}

impl Args {
    /// Options may stand before and after `serve`.
    pub fn merged(self, after: Self) -> Self {
        let options = http::Options {
            token_file: after.options.token_file.or(self.options.token_file),
            allow_host: [self.options.allow_host, after.options.allow_host].concat(),
            allow_origin: [self.options.allow_origin, after.options.allow_origin].concat(),
        };
        Self { http: after.http.or(self.http), tools: self.tools || after.tools, options }
    }
}

pub async fn run(flags: Flags, args: Args) -> anyhow::Result<()> {
    if let Some(address) = args.http {
        return http::serve(Setup::shared(flags)?, args.tools, &address, args.options).await;
    }
    anyhow::ensure!(args.options == http::Options::default(), "tokens, hosts and origins need `--http ADDR`");
    if std::io::stdin().is_terminal() {
        eprintln!("{WAITING}");
    }
    stdio::serve(Setup::local(flags)?, args.tools).await
}
