//! Problems as a compiler shows them: the place, the line, and what to do.

use std::collections::BTreeMap;
use std::path::Path;

use crate::capabilities::assets::Assets;
use crate::contract::{Problem, Severity};
use crate::text::{self, count, one_line, shorten};

const FILES_NAMED_IN_A_NOTE: usize = 3;

#[derive(Default)]
pub struct Diagnostics {
    pub text: String,
    pub errors: usize,
    pub warnings: usize,
}

impl Diagnostics {
    pub fn say(&mut self, severity: Severity, message: &str) {
        let word = match severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        self.errors += usize::from(severity == Severity::Error);
        self.warnings += usize::from(severity == Severity::Warning);
        let gap = if self.text.is_empty() { "" } else { "\n" };
        self.text += &format!("{gap}{word}: {}\n", message.replace("\n\n", "\n").replace('\n', "\n    "));
    }

    /// The problems of the pack at `root`. Notes with one message are shown once, so 80 files stay short.
    pub fn show(&mut self, problems: &[Problem], root: &Path, assets: &Assets) {
        let mut notes = BTreeMap::<&str, Vec<&Problem>>::new();
        for problem in problems {
            match problem.severity {
                Severity::Note => notes.entry(&problem.message).or_default().push(problem),
                _ => self.in_full(problem, root, assets),
            }
        }
        for (message, mut same) in notes {
            same.dedup_by_key(|problem| &problem.file);
            if let [only] = same[..] {
                self.in_full(only, root, assets);
                continue;
            }
            self.say(Severity::Note, message);
            let places: Vec<_> =
                same.iter().take(FILES_NAMED_IN_A_NOTE).map(|it| place(it, Path::new(""))).collect();
            let more = if same.len() > places.len() { ", …" } else { "" };
            self.text += &format!(" --> {}: {}{more}\n", count(same.len(), "file"), places.join(", "));
        }
    }

    fn in_full(&mut self, problem: &Problem, root: &Path, assets: &Assets) {
        self.say(problem.severity, &problem.message);
        self.text += &format!(" --> {}\n", place(problem, root));
        if let Some((number, line)) = source_line(problem, assets) {
            self.text += &format!("{number:>4} | {line}\n");
        }
        if let Some(help) = &problem.help {
            self.text += &format!("help: {help}\n");
        }
    }
}

fn place(problem: &Problem, root: &Path) -> String {
    let path = problem.file.as_ref().map_or_else(|| root.into(), |file| root.join(file));
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}", one_line(&path.to_string_lossy()))
}

fn source_line(problem: &Problem, assets: &Assets) -> Option<(u32, String)> {
    let (file, number) = (problem.file.as_ref()?, problem.line?);
    let text = text::decode(file, &assets.get(file)?.bytes).ok()?;
    let line = text.lines().nth((number as usize).checked_sub(1)?)?;
    Some((number, shorten(line, 200).into()))
}
