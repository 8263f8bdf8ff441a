//! `prompthost setup`

use std::path::Path;

use anyhow::Context;
use clap::ValueEnum;
use serde_json::{Value, json};

use super::terminal;
use crate::config::Setup;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    #[value(alias = "vs-code")]
    Vscode,
    Cursor,
    #[value(alias = "gemini")]
    GeminiCli,
    Codex,
    Opencode,
    Zed,
}

#[derive(clap::Args)]
pub struct Args {
    /// The shared options that you give here go into the entry
    #[arg(ignore_case = true)]
    client: Option<Client>,
}

/// The entry goes to stdout, and what to do with it to stderr.
pub fn run(setup: &Setup, args: Args) -> anyhow::Result<()> {
    let Some(client) = args.client else {
        let names = Client::value_variants().iter().filter_map(Client::to_possible_value);
        let lines = names.map(|name| format!("\n  prompthost setup {}", name.get_name()));
        return Ok(terminal::print(format!("Name your client:{}", lines.collect::<String>()))?);
    };
    let program = text_of(&std::env::current_exe().context("cannot find this program's path")?)?;
    let arguments = arguments(setup, client)?;
    let plain = json!({"command": program, "args": arguments});
    let under = |key: &str, entry: Value| serde_json::to_string_pretty(&json!({key: {"prompthost": entry}}));
    let command = [&[program.clone()][..], &arguments].concat();
    let (place, entry) = match client {
        Client::ClaudeCode => {
            let command = shlex::try_join(command.iter().map(String::as_str))?;
            ("Run this:", format!("claude mcp add --scope user prompthost -- {command}"))
        }
        Client::ClaudeDesktop => (
            "Add this to claude_desktop_config.json (Settings, Developer, Edit Config), then restart Claude:",
            under("mcpServers", plain)?,
        ),
        Client::Vscode => (
            "Add this to .vscode/mcp.json in your project:",
            under("servers", json!({"type": "stdio", "command": program, "args": arguments}))?,
        ),
        Client::Cursor => (
            "Add this to .cursor/mcp.json in your project, or to ~/.cursor/mcp.json:",
            under("mcpServers", json!({"type": "stdio", "command": program, "args": arguments}))?,
        ),
        Client::GeminiCli => ("Add this to ~/.gemini/settings.json:", under("mcpServers", plain)?),
        Client::Codex => (
            "Add this to ~/.codex/config.toml. Codex has no prompts, so it gets them as tools:",
            toml::to_string(&json!({"mcp_servers": {"prompthost": plain}}))?,
        ),
        Client::Opencode => (
            "Add this to opencode.json. With `--tools`, the model can render prompts whose arguments name files:",
            under("mcp", json!({"type": "local", "command": command, "enabled": true}))?,
        ),
        Client::Zed => ("Add this to Zed's settings.json:", under("context_servers", plain)?),
    };
    eprintln!("{place}\n");
    Ok(terminal::print(entry)?)
}

fn arguments(setup: &Setup, client: Client) -> anyhow::Result<Vec<String>> {
    let flags = &setup.flags;
    let project = match client {
        _ if flags.project.is_some() => setup.project.as_deref(),
        Client::Vscode | Client::Cursor => Some(Path::new("${workspaceFolder}")),
        // It starts servers in no particular folder.
        Client::ClaudeDesktop => setup.project.as_deref(),
        _ => None,
    };
    // Some clients pass on few variables, so a config folder that one names would not be found.
    let moved_config = setup.config_path.as_deref().filter(|_| std::env::var_os("XDG_CONFIG_HOME").is_some());
    let implied_plugins = moved_config.filter(|_| flags.config.is_none()).map(|_| setup.base().join("plugins"));
    let config = flags.config.as_deref().or(moved_config.filter(|path| path.exists()));
    let plugins = flags.plugins.iter().chain(implied_plugins.iter().filter(|path| path.exists()));
    let paths = config.map(|path| ("--config", path)).into_iter().chain(plugins.map(|path| ("--plugins", &**path)));
    let mut arguments = Vec::new();
    for (flag, path) in paths.chain(project.map(|path| ("--project", path))) {
        arguments.extend([flag.to_owned(), text_of(path)?]);
    }
    arguments.extend(flags.no_builtin.then(|| "--no-builtin".into()));
    arguments.extend(matches!(client, Client::Codex | Client::Opencode).then(|| "--tools".into()));
    Ok(arguments)
}

fn text_of(path: &Path) -> anyhow::Result<String> {
    let text = path.to_str().with_context(|| format!("{} is not UTF-8, which a client's config must be", path.display()));
    Ok(text?.into())
}
