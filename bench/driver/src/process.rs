//! A server's process. Its stderr goes to a file, and it ends when it is dropped.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

/// How long anything may take before it counts as lost.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub struct Process {
    pub id: u32,
    pub started: Instant,
    child: Arc<Mutex<Child>>,
    log: NamedTempFile,
}

impl Process {
    /// Takes the command, so that its ends of the child's streams close.
    pub fn start(mut command: Command) -> Result<Self> {
        let log = NamedTempFile::new()?;
        command.stderr(File::options().append(true).open(log.path())?);
        let started = Instant::now();
        let child =
            command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
        Ok(Self { id: child.id(), started, child: Arc::new(Mutex::new(child)), log })
    }

    /// Waits for an HTTP server to say where it listens.
    pub fn address(&self) -> Result<SocketAddr> {
        while self.started.elapsed() < PATIENCE && self.child.lock().unwrap().try_wait()?.is_none() {
            let log = self.log();
            let rest = log.split_once("listening on http://").map_or("", |(_, rest)| rest);
            if let Some((address, _)) = rest.split_once("/mcp") {
                return Ok(address.parse()?);
            }
            thread::sleep(Duration::from_micros(500));
        }
        bail!("the server does not listen; {}", self.last_words())
    }

    fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path()).unwrap_or_default()).into_owned()
    }

    pub fn clear_log(&self) -> Result<()> {
        Ok(self.log.as_file().set_len(0)?)
    }

    /// The end of the log, for an error message.
    pub fn last_words(&self) -> String {
        let log = self.log();
        let lines: Vec<&str> = log.lines().collect();
        format!("its log ends:\n{}", lines[lines.len().saturating_sub(5)..].join("\n"))
    }

    pub fn watchdog(&self) -> Watchdog {
        let (beats, child) = (Arc::<AtomicU64>::default(), self.child.clone());
        let (stop, stopped) = mpsc::channel();
        let watchdog = Watchdog { beats: beats.clone(), _stop: stop };
        thread::spawn(move || {
            let mut last = 0;
            while stopped.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                let now = beats.load(Ordering::Relaxed);
                if now == last && now % 2 == 1 {
                    let _ = child.lock().unwrap().kill();
                }
                last = now;
            }
        });
        watchdog
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut child = self.child.lock().unwrap();
        let _ = child.kill();
        let _ = child.wait();
    }
}

/// Ends a server that keeps the driver waiting. Pipes have no timeout, and polling them would add
/// a system call to each round trip.
pub struct Watchdog {
    /// Odd while the driver waits.
    beats: Arc<AtomicU64>,
    _stop: mpsc::Sender<()>,
}

impl Watchdog {
    pub fn watch<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.beats.fetch_add(1, Ordering::Relaxed);
        let outcome = wait();
        self.beats.fetch_add(1, Ordering::Relaxed);
        outcome
    }
}
