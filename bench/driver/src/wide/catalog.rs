//! Large catalogs: starting, listing, reloading, checking, packing and installing them.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::survey::{Interface, Survey, on_command_line, sample, serve, timed};
use crate::call::{Call, Expect};
use crate::inputs::{task_file, write_tasks};
use crate::process::PATIENCE;
use crate::samples::{megabytes, seconds};
use crate::scratch::{PLUGINS, Scratch};
use crate::session::Session;
use crate::texts;
use crate::usage::Usage;
use crate::wire::{Http, Transport};

const PROMPTS_IN_A_PACK: usize = 10;
const GOAL: &str = "ship it";

/// A plugin's file, and its bytes once the text of `task-0` has this ending.
type Edit<'a> = (&'a str, &'a dyn Fn(&str) -> Result<Vec<u8>>);

pub fn files(survey: &mut Survey, scratch: &Scratch, scale: usize) -> Result<()> {
    let (tasks, size) = (1000 * scale, format!("{scale},000 files"));
    write_tasks(scratch, PLUGINS, 0..tasks)?;
    rows(survey, &size, scratch, tasks, ("task-0.prompt", &|ending| Ok(task_file(0, ending).into())))?;
    survey.command("`pack`", &size, || Ok(timed(|| scratch.pack(PLUGINS))?.0));

    let packed = scratch.pack(PLUGINS)?;
    survey.command("`install` from a file", &size, || install(&scratch.sibling()?, &packed, tasks));
    Ok(())
}

pub fn packs(survey: &mut Survey, scratch: &Scratch, scale: usize) -> Result<()> {
    let (packs, size) = (10 * scale, format!("{} packs of {PROMPTS_IN_A_PACK}", 10 * scale));
    // Packing happens elsewhere, so that it does not load the packs made so far.
    let workshop = scratch.sibling()?;
    let pack = |number: usize| {
        let folder = format!("team-{number}");
        write_tasks(&workshop, &folder, number * PROMPTS_IN_A_PACK..(number + 1) * PROMPTS_IN_A_PACK)?;
        workshop.pack(&folder)
    };
    for number in 0..packs {
        scratch.plugin(&format!("team-{number}.wasm"), pack(number)?)?;
    }
    let edited = |ending: &str| {
        workshop.write("team-0/task-0.prompt", task_file(0, ending))?;
        workshop.pack("team-0")
    };
    rows(survey, &size, scratch, packs * PROMPTS_IN_A_PACK, ("team-0.wasm", &edited))?;

    let another = pack(packs)?;
    survey.command("`install` one more", &size, || {
        let time = install(scratch, &another, (packs + 1) * PROMPTS_IN_A_PACK)?;
        scratch.run(&["remove", "another"])?;
        Ok(time)
    });
    Ok(())
}

fn rows(survey: &mut Survey, size: &str, scratch: &Scratch, tasks: usize, edit: Edit) -> Result<()> {
    let list = Call::list(tasks);
    let start = |scratch: &Scratch, interface| match interface {
        Interface::Server(transport) => {
            // A first list waits only so long for the packs to load.
            let mut session = serve(scratch, transport)?;
            Ok(until_right(&mut session, &list)? - session.process.started)
        }
        Interface::CommandLine => on_command_line(scratch, &list),
    };
    survey.row("Start to full list, empty cache", size, |interface| {
        let time = scratch.cold().and_then(|cold| start(&cold, interface));
        Some(time.map(|time| seconds(time.as_secs_f64())))
    });
    scratch.warm()?;
    survey.row("Start to full list", size, |interface| Some(sample(|| start(scratch, interface))));
    survey.served("Peak memory, listed and rendered", size, |transport| {
        let mut session = serve(scratch, transport)?;
        session.ask(&list)?;
        session.ask(&render(tasks - 1, ""))?;
        Ok(megabytes(Usage::of(session.process.id)?.peak_memory as f64))
    });
    survey.call("Render", size, scratch, &render(tasks - 1, ""));
    survey.command("`check`", size, || Ok(timed(|| scratch.run(&["check"]))?.0));
    survey.row("Health, first probe", size, |interface| match interface {
        Interface::Server(Transport::Http) => Some(sample(|| probe(scratch, tasks))),
        Interface::Server(_) => None,
        Interface::CommandLine => Some(sample(|| {
            let (time, report) = timed(|| scratch.run(&["health", "--json"]))?;
            covers(&report, tasks).map(|()| time)
        })),
    });
    let mut edits = 0;
    survey.served("Saved edit until served", size, |transport| {
        let mut session = serve(scratch, transport)?;
        session.ask(&list)?;
        sample(|| {
            edits += 1;
            let ending = format!(", edit {edits}");
            let (bytes, call) = (edit.1(&ending)?, render(0, &ending));
            // Long enough for the last reload to be over.
            thread::sleep(Duration::from_millis(50));
            scratch.replace(&format!("{PLUGINS}/{}", edit.0), bytes)?;
            let saved = Instant::now();
            Ok(until_right(&mut session, &call)? - saved)
        })
    });
    Ok(())
}

/// Repeats a call until its reply is the expected one, and returns when that arrived.
fn until_right(session: &mut Session, call: &Call) -> Result<Instant> {
    let started = Instant::now();
    while let Err(error) = session.ask(call) {
        ensure!(started.elapsed() < PATIENCE, "still wrong after {PATIENCE:?}: {error:#}");
        // Pausing leaves the processors to the server, and adds a fiftieth to a long wait.
        thread::sleep(Duration::from_micros(500).max(started.elapsed() / 50));
    }
    Ok(session.answered)
}

fn render(number: usize, ending: &str) -> Call {
    let text = texts::task(&number.to_string(), GOAL) + ending;
    Call::get(&format!("task-{number}"), json!({"goal": GOAL}), Expect::Text(text))
}

/// A server answers later probes from memory, so each needs a new one.
fn probe(scratch: &Scratch, tasks: usize) -> Result<Duration> {
    let mut session = serve(scratch, Transport::Http)?;
    session.ask(&Call::list(tasks))?;
    let mut connection = Http::connect(session.address.context("no HTTP server")?)?;
    let (time, report) = timed(|| Ok(connection.get("/health/prompts")?.to_vec()))?;
    covers(&report, tasks).map(|()| time)
}

fn covers(health: &[u8], tasks: usize) -> Result<()> {
    let health: Value = serde_json::from_slice(health)?;
    let checks = health["checks"].as_object().context("the health report has no checks")?;
    let checked = checks.keys().filter(|name| name.starts_with("task-")).count();
    ensure!(
        health["status"] == "ok" && checked == tasks,
        "health is {} for {checked} tasks",
        health["status"]
    );
    Ok(())
}

/// Installs the pack `another`, after which there must be `tasks` numbered prompts.
fn install(scratch: &Scratch, pack: &[u8], tasks: usize) -> Result<Duration> {
    scratch.write("home/another.wasm", pack)?;
    let (time, _) = timed(|| scratch.run(&["install", "../home/another.wasm"]))?;
    on_command_line(scratch, &Call::list(tasks))?;
    Ok(time)
}
