//! Ways to use up the host's time, memory, handles and log.

use std::hint::black_box;
use std::mem::forget;

use prompthost_sdk::wit::{assets, files, log, settings};
use prompthost_sdk::{Error, Result};
use wasip2::clocks::monotonic_clock::subscribe_duration;

use crate::ESCAPES;

pub const MANY: u32 = 100_000;
const HOUR_IN_NANOSECONDS: u64 = 3_600_000_000_000;

pub fn spin() -> ! {
    loop {
        black_box(());
    }
}

pub fn sleep() {
    subscribe_duration(HOUR_IN_NANOSECONDS).block();
}

pub fn memory() -> ! {
    loop {
        black_box(vec![1_u8; 8 << 20].leak());
    }
}

pub fn stack() {
    if black_box(true) {
        stack();
    }
    // Work after the call keeps it from becoming a loop.
    black_box(());
}

pub fn handles() -> Result<()> {
    let mut kept = Vec::new();
    loop {
        kept.push(files::open("project")?);
        black_box(&kept);
    }
}

pub fn wasi_handles() -> ! {
    loop {
        forget(subscribe_duration(HOUR_IN_NANOSECONDS));
    }
}

pub fn host_calls() -> ! {
    loop {
        settings::get("key");
    }
}

pub fn big_text() -> String {
    "x".repeat(64 << 20)
}

pub fn big_call() {
    settings::get(&big_text());
}

/// 4 GiB of text for the host to copy, which takes the guest 1 MiB.
pub fn aliased_texts() -> impl Iterator<Item = String> {
    let text = "x".repeat(1 << 20).into_boxed_str();
    let (length, start) = (text.len(), Box::into_raw(text).cast());
    // SAFETY: none is written to, and the host ends this instance before any is freed.
    (0..4096).map(move |_| unsafe { String::from_raw_parts(start, length, length) })
}

pub fn long_key() {
    settings::get(&"x".repeat(1 << 20));
}

/// While a pack describes itself, the host remembers each path that it asks for.
pub fn looks(padding: usize) {
    let padding = "x".repeat(padding);
    for number in 0..MANY {
        assets::paths(&format!("{padding}{number}"));
    }
}

pub fn big_random() {
    wasip2::random::random::get_random_bytes(4 << 30);
}

pub fn logs() {
    let line = ESCAPES.repeat(20);
    for _ in 0..10_000 {
        log::write(log::Level::Error, &line);
    }
}

pub fn endless_logs() -> ! {
    let line = "x".repeat(1 << 20);
    loop {
        log::write(log::Level::Debug, &line);
    }
}

pub fn stdout(lines: u32) -> Result<()> {
    let (stream, line) = (wasip2::cli::stdout::get_stdout(), ESCAPES.repeat(100) + "\n");
    for _ in 0..lines {
        stream.blocking_write_and_flush(line.as_bytes()).map_err(|_| Error::failed("stdout is closed"))?;
    }
    Ok(())
}
