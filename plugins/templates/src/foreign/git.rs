//! The read-only git commands that the git capability answers. Nothing here runs a program.

use prompthost_sdk::wit::git::{self, Comparison};
use prompthost_sdk::{Result, format};
use serde::{Deserialize, Serialize};

use super::words;

/// How many commits a `git log` with no number shows.
const DEFAULT_COMMITS: u32 = 20;

/// What a command asks of the repository.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(Debug, PartialEq))]
pub enum Question {
    Status {
        with_branch: bool,
    },
    Diff {
        sides: Sides,
        names_only: bool,
    },
    Log {
        revision: String,
        excluding: Option<String>,
        limit: Option<u32>,
        subjects_only: bool,
    },
    /// `detached` is the answer when there is no current branch.
    Branch {
        detached: String,
    },
    Branches,
}

/// A [`Comparison`] that can be stored.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(Debug, PartialEq))]
pub enum Sides {
    Staged,
    Unstaged,
    Since(String),
    Between(String, String),
    Forked(String, String),
}

impl Question {
    /// Reads a command. Any word that is not understood gives `None`, never a different answer.
    pub fn parse(command: &str) -> Option<Self> {
        // A shell would start another command on a new line.
        let words = words::split(Some(command).filter(|command| !command.contains('\n'))?);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let (["git", "--no-pager", rest @ ..] | ["git", rest @ ..]) = &words[..] else { return None };
        match rest {
            ["status", flags @ ..] => status(flags),
            ["diff", words @ ..] => diff(words),
            ["log", words @ ..] => log(words),
            ["branch", "--show-current"] => Some(Self::Branch { detached: String::new() }),
            ["rev-parse", "--abbrev-ref", "HEAD"] => Some(Self::Branch { detached: "HEAD".into() }),
            ["branch"] | ["branch", "-a" | "--all"] => Some(Self::Branches),
            _ => None,
        }
    }

    /// Asks the project's repository.
    pub fn answer(&self) -> Result<String> {
        let repository = git::open()?;
        Ok(match self {
            Self::Status { with_branch: false } => format::status(&repository.status()?),
            Self::Status { with_branch: true } => {
                let branch = repository.branch()?;
                let place = branch.map_or("HEAD is detached".into(), |branch| format!("On branch {branch}"));
                let changes = format::status(&repository.status()?);
                format!("{place}\n{}", if changes.is_empty() { "No changes" } else { &changes })
            }
            Self::Diff { sides, names_only } => {
                let mut patch = repository.diff(&sides.comparison())?;
                if *names_only {
                    patch.text = patch.changes.iter().flat_map(|change| [&change.path, "\n"]).collect();
                }
                format::patch(&patch)
            }
            Self::Log { revision, excluding, limit, subjects_only } => {
                let wanted = limit.unwrap_or(DEFAULT_COMMITS);
                let mut history = repository.log(revision, excluding.as_deref(), wanted)?;
                // The command's own limit leaves out nothing that its author wanted.
                history.truncated &= limit.is_none_or(|limit| history.commits.len() < limit as usize);
                if *subjects_only {
                    let subjects =
                        history.commits.iter().map(|it| it.message.lines().next().unwrap_or_default());
                    let cut = history.truncated.then_some("[truncated: older commits left out]");
                    subjects.chain(cut).collect::<Vec<_>>().join("\n")
                } else {
                    format::log(&history)
                }
            }
            Self::Branch { detached } => repository.branch()?.unwrap_or_else(|| detached.clone()),
            Self::Branches => {
                let current = repository.branch()?;
                let mark = |name: &String| if Some(name) == current.as_ref() { "* " } else { "  " };
                repository.branches()?.iter().flat_map(|name| [mark(name), name, "\n"]).collect()
            }
        })
    }
}

impl Sides {
    fn comparison(&self) -> Comparison {
        match self {
            Self::Staged => Comparison::Staged,
            Self::Unstaged => Comparison::Unstaged,
            Self::Since(revision) => Comparison::Since(revision.clone()),
            Self::Between(old, new) => Comparison::Between((old.clone(), new.clone())),
            Self::Forked(old, new) => Comparison::Forked((old.clone(), new.clone())),
        }
    }
}

fn status(flags: &[&str]) -> Option<Question> {
    let is_known =
        |flag: &&str| matches!(*flag, "-s" | "--short" | "--porcelain" | "-b" | "--branch" | "-sb");
    let with_branch = flags.is_empty() || flags.iter().any(|flag| flag.contains('b'));
    flags.iter().all(is_known).then_some(Question::Status { with_branch })
}

fn diff(words: &[&str]) -> Option<Question> {
    let rest: Vec<&str> = words.iter().copied().filter(|word| *word != "--name-only").collect();
    let sides = match rest[..] {
        [] => Sides::Unstaged,
        ["--staged" | "--cached"] => Sides::Staged,
        [one] => match (one.split_once("..."), one.split_once("..")) {
            (Some((old, new)), _) => Sides::Forked(revision(old)?, revision(new)?),
            (_, Some((old, new))) => Sides::Between(revision(old)?, revision(new)?),
            _ => Sides::Since(revision(one)?),
        },
        [old, new] => Sides::Between(revision(old)?, revision(new)?),
        _ => return None,
    };
    Some(Question::Diff { sides, names_only: rest.len() < words.len() })
}

fn log(words: &[&str]) -> Option<Question> {
    let (mut range, mut limit, mut subjects_only) = (None, None, false);
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        match word {
            "--oneline" => {}
            "--format=%s" | "--pretty=%s" | "--pretty=format:%s" => subjects_only = true,
            "-n" | "--max-count" => limit = Some(words.next()?.parse().ok()?),
            _ => match ["--max-count=", "-n", "-"].iter().find_map(|flag| word.strip_prefix(flag)) {
                Some(number) => limit = Some(number.parse().ok()?),
                None if range.is_none() => range = Some(word),
                None => return None,
            },
        }
    }
    let range = range.unwrap_or_default();
    let (excluding, tip) = match range.split_once("..") {
        Some((old, new)) => (Some(revision(old)?), new),
        None => (None, range),
    };
    Some(Question::Log { revision: revision(tip)?, excluding, limit, subjects_only })
}

/// One side of a range. Flags, `.` and the marks of a shell are none.
fn revision(word: &str) -> Option<String> {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-./~^@{}".contains(c));
    let is_revision = is_plain && !word.starts_with(['-', '.', '^']) && !word.contains("..");
    is_revision.then(|| if word.is_empty() { "HEAD" } else { word }.into())
}
