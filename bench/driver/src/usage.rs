//! What a process uses, from `/proc`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};

/// The unit of CPU time in `/proc`.
const TICK: Duration = Duration::from_millis(10);

pub struct Usage {
    /// Resident bytes.
    pub memory: u64,
    pub peak_memory: u64,
    pub threads: u64,
    pub descriptors: u64,
    pub cpu: Duration,
    /// How often each thread has gone to sleep.
    sleeps: BTreeMap<OsString, u64>,
}

impl Usage {
    pub fn of(process: u32) -> Result<Self> {
        let status = fs::read_to_string(format!("/proc/{process}/status"))?;
        let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
        let (_, after_name) = stat.rsplit_once(')').context("a process has no name")?;
        let user_and_system = after_name.split_whitespace().skip(11).take(2);
        let mut sleeps = BTreeMap::new();
        for thread in fs::read_dir(format!("/proc/{process}/task"))? {
            let thread = thread?;
            // A thread may end while it is listed.
            if let Ok(status) = fs::read_to_string(thread.path().join("status")) {
                sleeps.insert(thread.file_name(), field(&status, "voluntary_ctxt_switches:")?);
            }
        }
        Ok(Self {
            memory: field(&status, "VmRSS:")? * 1024,
            peak_memory: field(&status, "VmHWM:")? * 1024,
            threads: field(&status, "Threads:")?,
            descriptors: fs::read_dir(format!("/proc/{process}/fd"))?.count() as u64,
            cpu: TICK * user_and_system.map(str::parse::<u32>).sum::<Result<u32, _>>()?,
            sleeps,
        })
    }

    /// How often threads woke since `before`. One that has ended woke at least once to do so.
    pub fn wake_ups_since(&self, before: &Self) -> u64 {
        let ended = before.sleeps.keys().filter(|thread| !self.sleeps.contains_key(*thread)).count();
        let woken = self.sleeps.iter().map(|(thread, now)| now - before.sleeps.get(thread).unwrap_or(&0));
        ended as u64 + woken.sum::<u64>()
    }
}

fn field(status: &str, name: &str) -> Result<u64> {
    let value = status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    Ok(value.with_context(|| format!("no {name} in a process's status"))?.parse()?)
}
