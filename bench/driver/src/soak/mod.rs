//! Renders without pause while packs and config change. Fails on any wrong answer, on a change that
//! is never served, and on growth of memory, threads or descriptors.

mod growth;
mod sources;

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use self::sources::{Source, Sources};
use crate::call::text_of;
use crate::process::PATIENCE;
use crate::report::{Report, print_header, print_row};
use crate::samples::megabytes;
use crate::scratch::Scratch;
use crate::session::{Era, Session};
use crate::usage::Usage;
use crate::wire::Transport;

const STAGES: usize = 10;
const IN_FLIGHT: usize = 32;
const RENDERS_PER_CHANGE: usize = 1024;
/// With fewer, the first stages would not hold every kind of change.
const FEWEST_RENDERS: usize = 50_000;

struct Soak {
    session: Session,
    sources: Sources,
    renders: usize,
    /// The version that each source last answered with.
    served: BTreeMap<Source, usize>,
    /// How often that changed.
    switches: usize,
}

/// Renders at least `renders` prompts, and prints what the server uses after each tenth.
pub fn run(renders: usize) -> Result<()> {
    ensure!(renders >= FEWEST_RENDERS, "a soak needs {FEWEST_RENDERS} renders or more");
    let scratch = Scratch::new()?;
    let sources = Sources::install(&scratch)?;
    let session = Session::start(scratch.server(Transport::Sockets)?, Transport::Sockets, Era::Handshake)?;
    let mut soak = Soak { session, sources, renders: 0, served: BTreeMap::new(), switches: 0 };

    let report = Report::begin();
    print_header(&["Renders", "Changes made", "New versions served", "Memory", "Threads", "Descriptors"]);
    let mut usages = Vec::new();
    for stage in 1..=STAGES {
        soak.stage(renders / STAGES + usize::from(stage <= renders % STAGES)).with_context(|| {
            format!("after {} renders; {}", soak.renders, soak.session.process.last_words())
        })?;
        soak.session.process.clear_log()?;
        let usage = Usage::of(soak.session.process.id)?;
        print_row(&[
            soak.renders.to_string(),
            soak.sources.changes.to_string(),
            soak.switches.to_string(),
            megabytes(usage.memory as f64),
            usage.threads.to_string(),
            usage.descriptors.to_string(),
        ]);
        usages.push(usage);
    }
    growth::check(&usages)?;
    println!("\nNo answer failed or mixed two versions, and nothing grew.");
    report.finish()
}

impl Soak {
    /// Renders amid changes, then until the last change of each source is served.
    fn stage(&mut self, renders: usize) -> Result<()> {
        for done in (0..renders).step_by(IN_FLIGHT) {
            self.batch(done.is_multiple_of(RENDERS_PER_CHANGE))?;
        }
        self.sources.finish_copy()?;
        let started = Instant::now();
        while let Some(source) =
            Source::ALL.into_iter().find(|it| self.served[it] != self.sources.latest(*it))
        {
            ensure!(started.elapsed() < PATIENCE, "the last change to {source:?} is never served");
            self.batch(false)?;
        }
        Ok(())
    }

    fn batch(&mut self, with_change: bool) -> Result<()> {
        let mut open = BTreeMap::new();
        for source in Source::ALL.into_iter().cycle().take(IN_FLIGHT) {
            self.renders += 1;
            // No two requests are alike, so an answer cannot pass for another's.
            let name = format!("request-{}", self.renders);
            open.insert(self.session.send(&source.call(&name))?, (source, name));
        }
        if with_change {
            self.sources.change()?;
        }
        let mut last_in_batch = BTreeMap::new();
        while !open.is_empty() {
            let reply = self.session.receive()?;
            let asked = reply["id"].as_u64().and_then(|id| open.remove(&id));
            let (source, name) = asked.with_context(|| format!("a reply to no open request: {reply}"))?;
            last_in_batch.insert(source, self.sources.version_in(source, &name, text_of(&reply)?)?);
        }
        // Replies come in any order, so within a batch two versions may alternate.
        for (source, version) in last_in_batch {
            self.switches +=
                usize::from(self.served.insert(source, version).is_some_and(|last| last != version));
        }
        Ok(())
    }
}
