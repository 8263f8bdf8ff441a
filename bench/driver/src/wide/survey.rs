//! Times one piece of work through each interface, and prints its row.

use std::fmt::Display;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::call::Call;
use crate::report::{BLANK, Report, print_row};
use crate::samples::Samples;
use crate::scratch::Scratch;
use crate::session::{Era, Session};
use crate::wire::Transport;

/// A cell is measured for this long, and at least `FEWEST` times.
const CELL_TIME: Duration = Duration::from_millis(150);
const FEWEST: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Interface {
    Server(Transport),
    CommandLine,
}

pub struct Survey {
    pub report: Report,
    pub interfaces: Vec<(&'static str, Interface)>,
}

impl Survey {
    /// `measure` gives nothing for an interface that cannot do this work.
    pub fn row<T: Display>(
        &mut self,
        work: &str,
        size: &str,
        mut measure: impl FnMut(Interface) -> Option<Result<T>>,
    ) {
        let mut cells = vec![work.to_owned(), size.to_owned()];
        for &(title, interface) in &self.interfaces {
            let place = format!("{work}, {size}, {title}");
            cells
                .push(measure(interface).map_or_else(|| BLANK.into(), |cell| self.report.cell(&place, cell)));
        }
        if cells[2..].iter().any(|cell| cell != BLANK) {
            print_row(&cells);
        }
    }

    /// Work that only a running server can do.
    pub fn served<T: Display>(
        &mut self,
        work: &str,
        size: &str,
        mut measure: impl FnMut(Transport) -> Result<T>,
    ) {
        self.row(work, size, |interface| match interface {
            Interface::Server(transport) => Some(measure(transport)),
            Interface::CommandLine => None,
        });
    }

    /// Work that only the command line can do. `run` does it once, and returns the time that counts.
    pub fn command(&mut self, work: &str, size: &str, mut run: impl FnMut() -> Result<Duration>) {
        self.row(work, size, |interface| (interface == Interface::CommandLine).then(|| sample(&mut run)));
    }

    /// A request to a running server, and the command that does the same.
    pub fn call(&mut self, work: &str, size: &str, scratch: &Scratch, call: &Call) {
        self.row(work, size, |interface| match interface {
            Interface::Server(transport) => {
                Some(serve(scratch, transport).and_then(|mut session| round_trips(&mut session, call)))
            }
            Interface::CommandLine if call.method == "completion/complete" => None,
            Interface::CommandLine => Some(sample(|| on_command_line(scratch, call))),
        });
    }
}

pub fn serve(scratch: &Scratch, transport: Transport) -> Result<Session> {
    Session::start(scratch.server(transport)?, transport, Era::usual(transport))
}

pub fn round_trips(session: &mut Session, call: &Call) -> Result<Samples> {
    // The first answer also waits for the packs to load.
    session.ask(call)?;
    let mut samples = Samples::default();
    samples.add_times(&session.repeat(&mut session.prepare(call), 1, is_enough)?);
    Ok(samples)
}

/// Repeats `run`, which returns the time that counts.
pub fn sample(mut run: impl FnMut() -> Result<Duration>) -> Result<Samples> {
    let (started, mut times) = (Instant::now(), Vec::new());
    while !is_enough(times.len(), started.elapsed()) {
        times.push(run()?);
    }
    let mut samples = Samples::default();
    samples.add_times(&times);
    Ok(samples)
}

fn is_enough(runs: usize, time: Duration) -> bool {
    runs >= FEWEST && time >= CELL_TIME
}

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let started = Instant::now();
    let outcome = work()?;
    Ok((started.elapsed(), outcome))
}

/// Runs `list` or `render` in place of a call, and checks what it prints.
pub fn on_command_line(scratch: &Scratch, call: &Call) -> Result<Duration> {
    let mut words = match call.params["name"].as_str() {
        Some(prompt) => vec!["render".to_owned(), prompt.to_owned()],
        None => vec!["list".to_owned()],
    };
    for (name, value) in call.params["arguments"].as_object().into_iter().flatten() {
        words.push(format!("{name}={}", value.as_str().context("an argument is no text")?));
    }
    let words: Vec<&str> = words.iter().map(String::as_str).chain(["--json"]).collect();
    let (time, output) = timed(|| scratch.run(&words))?;
    call.check(&json!({"result": serde_json::from_slice::<Value>(&output)?}))?;
    Ok(time)
}
