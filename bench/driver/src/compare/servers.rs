//! The servers, and how each is set up and started.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::rows::{FILE, LARGE};
use crate::inputs::{rust_pack, source_text, write_tasks};
use crate::scratch::{CONFIG, PLUGINS, Scratch, built, in_repository};
use crate::wire::Transport;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Server {
    Echo,
    TypeScript,
    FastMcp,
    Rmcp,
    RmcpPipes,
    RustPack,
    PromptFile,
}

impl Server {
    pub const ALL: [Self; 7] = [
        Self::Echo,
        Self::TypeScript,
        Self::FastMcp,
        Self::Rmcp,
        Self::RmcpPipes,
        Self::RustPack,
        Self::PromptFile,
    ];

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Echo => ("echo", "Echo (floor)"),
            Self::TypeScript => ("ts", "TS SDK"),
            Self::FastMcp => ("fastmcp", "FastMCP"),
            Self::Rmcp => ("rmcp", "rmcp"),
            Self::RmcpPipes => ("rmcp-pipes", "rmcp `stdio_pipes()`"),
            Self::RustPack => ("pack", "Rust pack"),
            Self::PromptFile => ("prompt", "`.prompt` file"),
        }
    }

    pub fn key(self) -> &'static str {
        self.names().0
    }

    pub fn title(self) -> &'static str {
        self.names().1
    }

    pub fn is_ours(self) -> bool {
        matches!(self, Self::RustPack | Self::PromptFile)
    }

    pub fn is_peer(self) -> bool {
        !self.is_ours() && self != Self::Echo
    }

    pub fn speaks(self, transport: Transport) -> bool {
        match self {
            Self::Echo => transport != Transport::Http,
            // On sockets it falls back to `stdio()`.
            Self::RmcpPipes => transport == Transport::Pipes,
            _ => true,
        }
    }

    /// Writes the project, and for prompthost the prompts and their one grant. All else is the default.
    pub fn install(self, scratch: &Scratch, tasks: usize) -> Result<()> {
        scratch.write(&format!("project/{FILE}"), source_text(LARGE))?;
        match self {
            Self::RustPack => {
                scratch.plugin("bench.wasm", rust_pack()?)?;
                let config =
                    format!("[packs.bench]\nsettings.tasks = {tasks}\n[packs.bench.files.project]\n");
                scratch.write(CONFIG, config)?;
            }
            Self::PromptFile => {
                for file in fs::read_dir(in_repository("bench/prompts"))? {
                    let file = file?;
                    fs::copy(file.path(), scratch.path(PLUGINS).join(file.file_name()))?;
                }
                write_tasks(scratch, PLUGINS, 0..tasks)?;
                scratch.write(CONFIG, "[packs.plugins.files.project]\n")?;
            }
            _ => return Ok(()),
        }
        scratch.warm()
    }

    pub fn command(self, scratch: &Scratch, transport: Transport, tasks: usize) -> Result<Command> {
        let peers = in_repository("target/bench/peers");
        let (program, script) = match self {
            Self::RustPack | Self::PromptFile => return scratch.server(transport),
            Self::Echo => (built("bench-echo")?, None),
            Self::TypeScript => ("node".into(), Some(peers.join("server.js"))),
            Self::FastMcp => (peers.join("venv/bin/python"), Some(peers.join("server.py"))),
            Self::Rmcp | Self::RmcpPipes => (built("bench-rmcp")?, None),
        };
        let mode = match (self, transport) {
            (_, Transport::Http) => "http",
            (Self::RmcpPipes, _) => "stdio-pipes",
            _ => "stdio",
        };
        let mut command = scratch.command(program);
        command.args(script).arg(mode).arg(tasks.to_string()).env("FASTMCP_CHECK_FOR_UPDATES", "off");
        Ok(command)
    }
}
