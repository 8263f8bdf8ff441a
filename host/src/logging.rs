//! The log, on stderr. A client that never reads stderr cannot stall the server.

use std::io::{self, Write};
use std::sync::{Condvar, Mutex, Once};
use std::time::Duration;

use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

const BACKLOG_BYTES: usize = 4 << 20;
/// Lines are written in batches, so that a render never pays for waking the writer.
const BATCH_TIME: Duration = Duration::from_millis(10);

struct Backlog {
    lines: Vec<u8>,
    dropped: u64,
    writer_is_idle: bool,
}

static BACKLOG: Mutex<Backlog> = Mutex::new(Backlog { lines: Vec::new(), dropped: 0, writer_is_idle: true });
static WAKE_WRITER: Condvar = Condvar::new();

/// Starts logging at the level in `PROMPTHOST_LOG`, else at `default`.
pub fn start(default: Level) {
    let level = std::env::var("PROMPTHOST_LOG").ok().and_then(|level| level.parse().ok());
    // Other crates stay silent: at some levels they log requests, and so argument values.
    let ours = Targets::new().with_target("prompthost", level.unwrap_or(LevelFilter::from(default)));
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(|| Queue);
    let registry = tracing_subscriber::registry().with(ours);
    if std::env::var_os("PROMPTHOST_LOG_FORMAT").is_some_and(|format| format == "json") {
        registry.with(lines.json().flatten_event(true)).init();
    } else {
        registry.with(lines).init();
    }
}

/// Waits, briefly, until all that was logged is written.
pub fn flush() {
    for _ in 0..500 {
        if BACKLOG.lock().unwrap().writer_is_idle {
            return;
        }
        WAKE_WRITER.notify_one();
        std::thread::sleep(Duration::from_micros(200));
    }
}

struct Queue;

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        static WRITER: Once = Once::new();
        WRITER.call_once(|| drop(std::thread::Builder::new().name("log".into()).spawn(write_batches)));
        let mut backlog = BACKLOG.lock().unwrap();
        if backlog.lines.len() < BACKLOG_BYTES {
            backlog.lines.extend_from_slice(line);
        } else {
            backlog.dropped += 1;
        }
        if std::mem::take(&mut backlog.writer_is_idle) {
            WAKE_WRITER.notify_one();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_batches() {
    let mut batch = Vec::new();
    let mut backlog = BACKLOG.lock().unwrap();
    loop {
        if backlog.lines.is_empty() {
            backlog.writer_is_idle = true;
            backlog = WAKE_WRITER.wait_while(backlog, |backlog| backlog.writer_is_idle).unwrap();
        }
        std::mem::swap(&mut batch, &mut backlog.lines);
        let dropped = std::mem::take(&mut backlog.dropped);
        drop(backlog);
        // There is nowhere to report that stderr is gone.
        let _ = io::stderr().write_all(&batch);
        batch.clear();
        if dropped > 0 {
            tracing::warn!(dropped, "log lines were dropped because stderr is not being read");
        }
        backlog = WAKE_WRITER.wait_timeout(BACKLOG.lock().unwrap(), BATCH_TIME).unwrap().0;
    }
}
