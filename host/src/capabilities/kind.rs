//! The capabilities by name, as needs, the config and messages spell them.

use crate::contract::Need;
use crate::text::{config_table, quote};

/// The label that stands for the user's project.
pub(super) const PROJECT: &str = "project";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Capability {
    Files,
    Database,
    Git,
    Http,
    Sampling,
}

impl Capability {
    const ALL: [Self; 5] = [Self::Files, Self::Database, Self::Git, Self::Http, Self::Sampling];

    /// Its name in a need, and after `prompthost grant PACK`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Files => "files",
            Self::Database => "database",
            Self::Git => "git",
            Self::Http => "http",
            Self::Sampling => "sampling",
        }
    }

    pub fn of(need: &Need) -> Option<Self> {
        Self::ALL.into_iter().find(|capability| capability.name() == need.capability)
    }

    /// Such as "the database `main`".
    pub fn describe(self, label: &str) -> String {
        match self {
            Self::Files if label == PROJECT => "the project's files".into(),
            Self::Files => format!("the folder {}", quote(label)),
            Self::Database => format!("the database {}", quote(label)),
            Self::Git => "the project's git history".into(),
            Self::Http => format!("the HTTP base {}", quote(label)),
            Self::Sampling => "the client's model".into(),
        }
    }

    /// The keys of its table below `[packs.NAME]`.
    pub fn keys(self, label: &str) -> Vec<&str> {
        match self {
            Self::Files => vec!["files", label],
            Self::Database => vec!["databases", label],
            Self::Git => vec!["git"],
            Self::Http => vec!["http", label],
            Self::Sampling => vec!["client"],
        }
    }

    /// The config lines that would grant it.
    pub(super) fn lines(self, pack: &str, label: &str) -> String {
        let body = match self {
            Self::Files if label == PROJECT => "",
            Self::Files => "\npath = \"path/to/folder\"",
            Self::Database => {
                "\nurl = \"sqlite:path/to/app.db\"  # or postgres://…, or url_env\ntables = [\"*\"]"
            }
            Self::Git => "",
            Self::Http if label == "github" => "\nbase = \"https://api.github.com/repos/OWNER/REPOSITORY/\"",
            Self::Http => "\nbase = \"https://host.example/path/\"",
            Self::Sampling => "\nsampling = true",
        };
        config_table(pack, &self.keys(label)) + body
    }
}
