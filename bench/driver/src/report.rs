//! Markdown on stdout, a row at a time, and the failures behind its cells.

use std::borrow::Borrow;
use std::fmt::Display;
use std::time::Instant;

use anyhow::{Result, ensure};

/// The cell of something that does not apply.
pub const BLANK: &str = "–";

pub struct Report {
    started: Instant,
    failures: Vec<String>,
}

impl Report {
    /// Starts with the hardware.
    pub fn begin() -> Self {
        let processors = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let model = model.map_or(std::env::consts::ARCH, |(_, model)| model);
        println!("{cores} cores of {model}, Linux {}.", kernel.trim());
        Self { started: Instant::now(), failures: Vec::new() }
    }

    /// The text of a cell. A failure is kept for the end, so that the other cells are still measured.
    pub fn cell(&mut self, place: &str, outcome: Result<impl Display, impl Display>) -> String {
        match outcome {
            Ok(value) => value.to_string(),
            Err(error) => {
                self.failures.push(format!("{place}: {error:#}"));
                "**failed**".into()
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        println!("\nThe run took {} s.", self.started.elapsed().as_secs());
        ensure!(self.failures.is_empty(), "some cells failed\n\n{}", self.failures.join("\n\n"));
        Ok(())
    }
}

pub fn print_header(titles: &[&str]) {
    println!();
    print_row(titles);
    println!("|{}", "---|".repeat(titles.len()));
}

pub fn print_row(cells: &[impl Borrow<str>]) {
    println!("| {} |", cells.join(" | "));
}
