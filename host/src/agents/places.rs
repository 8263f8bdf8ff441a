//! Where each agent keeps its files, and the variables that move them.

use std::path::PathBuf;

use etcetera::BaseStrategy;

use super::Agent;
use crate::config::Setup;
use crate::error::{Context, Result};

const CLAUDE_CONFIG_DIR: &str = "CLAUDE_CONFIG_DIR";
const CLAUDE_DESKTOP_FILE: &str = "claude_desktop_config.json";

fn variable(name: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(name)?).ok()
}

/// Installed as a package (MSIX), it has a folder of its own, whose files hide those of the usual one.
fn claude_desktop_on_windows(native: &impl BaseStrategy) -> PathBuf {
    let usual = native.config_dir().join("Claude");
    let packages = std::fs::read_dir(native.cache_dir().join("Packages")).into_iter().flatten().flatten();
    packages
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join(r"LocalCache\Roaming\Claude"))
        .find(|own| own.join(CLAUDE_DESKTOP_FILE).exists() || !usual.join(CLAUDE_DESKTOP_FILE).exists())
        .unwrap_or(usual)
}

impl Agent {
    /// Its own folder: the user's, or the project's where its entry is about one project.
    pub(super) fn folder(self, setup: &Setup) -> Result<PathBuf> {
        let home = || setup.locations.home.as_deref().context("there is no home folder; set HOME");
        let moved = |name, usual| variable(name).map_or_else(|| home().map(|it| it.join(usual)), Ok);
        let project =
            || setup.project.as_deref().context("this is no project; go to one, or pass `--project DIR`");
        let native = || etcetera::base_strategy::choose_native_strategy().context("there is no home folder");
        Ok(match self {
            Self::ClaudeCode => moved(CLAUDE_CONFIG_DIR, ".claude")?,
            Self::ClaudeDesktop if cfg!(target_os = "macos") => native()?.data_dir().join("Claude"),
            Self::ClaudeDesktop if cfg!(windows) => claude_desktop_on_windows(&native()?),
            Self::ClaudeDesktop => native()?.config_dir().join("Claude"),
            Self::Vscode => project()?.join(".vscode"),
            // Cursor's `${workspaceFolder}` is the folder that holds this one, so not the one at home.
            Self::Cursor => project()?.join(".cursor"),
            Self::GeminiCli => moved("GEMINI_CLI_HOME", "")?.join(".gemini"),
            Self::QwenCode => moved("QWEN_HOME", ".qwen")?,
            Self::Codex => moved("CODEX_HOME", ".codex")?,
            Self::CopilotCli => moved("COPILOT_HOME", ".copilot")?,
            Self::Opencode => moved("XDG_CONFIG_HOME", ".config")?.join("opencode"),
            Self::Continue => moved("CONTINUE_GLOBAL_DIR", ".continue")?,
            Self::Goose if cfg!(windows) => native()?.config_dir().join("Block").join("goose").join("config"),
            Self::Goose => moved("XDG_CONFIG_HOME", ".config")?.join("goose"),
            Self::Zed if cfg!(windows) => native()?.config_dir().join("Zed"),
            Self::Zed if cfg!(target_os = "macos") => home()?.join(".config/zed"),
            Self::Zed => moved("XDG_CONFIG_HOME", ".config")?.join("zed"),
        })
    }

    /// The file that lists its MCP servers.
    pub fn config_file(self, setup: &Setup) -> Result<PathBuf> {
        let folder = self.folder(setup)?;
        Ok(match self {
            Self::ClaudeCode if variable(CLAUDE_CONFIG_DIR).is_some() => folder.join(".claude.json"),
            Self::ClaudeCode => folder.with_file_name(".claude.json"),
            Self::ClaudeDesktop => folder.join(CLAUDE_DESKTOP_FILE),
            Self::Vscode | Self::Cursor => folder.join("mcp.json"),
            Self::GeminiCli | Self::QwenCode | Self::Zed => folder.join("settings.json"),
            Self::Codex => folder.join("config.toml"),
            Self::CopilotCli => folder.join("mcp-config.json"),
            Self::Opencode if folder.join("opencode.jsonc").exists() => folder.join("opencode.jsonc"),
            Self::Opencode => folder.join("opencode.json"),
            Self::Continue | Self::Goose => folder.join("config.yaml"),
        })
    }
}
