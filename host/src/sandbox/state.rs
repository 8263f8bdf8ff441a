//! All that one instance has, and the limits on what it may grow to. It ends with the call.

use std::fmt;
use std::sync::Arc;

use bytesize::ByteSize;
use wasmtime::ResourceLimiter;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::{WasiCtxView, WasiView};

use super::Tenant;
use super::engine::{CORE_INSTANCES_PER_PACK, MEMORIES_PER_PACK, TABLE_ELEMENTS, TABLES_PER_PACK};
use super::trace::Trace;
use super::wasi::Wasi;
use crate::capabilities::Deadline;
use crate::capabilities::assets::Assets;
use crate::capabilities::client::{Caller, Conversation};
use crate::contract::log::Level;
use crate::text::{one_line, shorten};

pub const MAX_HANDLES: usize = 256;
const MAX_LOG_LINES: u32 = 50;
const MAX_LOG_LINE_BYTES: usize = 1 << 10;

pub struct State {
    pub tenant: Arc<Tenant>,
    pub assets: Arc<Assets>,
    pub conversation: Conversation,
    pub deadline: Deadline,
    pub handles: ResourceTable,
    pub trace: Trace,
    /// Whether the result will be cached by the assets that the call looks at.
    pub observes_assets: bool,
    pub http_requests: u32,
    /// The last error that the guest logged, which for a panic is its message.
    last_error: Option<String>,
    log_lines: u32,
    memory_bytes: u64,
    /// Made at first use: most guests never call WASI.
    wasi: Option<Box<Wasi>>,
}

/// A limit that stopped the guest, said in full for the user.
#[derive(Debug)]
pub struct Exceeded(pub String);

impl fmt::Display for Exceeded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Exceeded {}

impl State {
    pub fn new(tenant: Arc<Tenant>, assets: Arc<Assets>, caller: Caller, observes_assets: bool) -> Self {
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(MAX_HANDLES);
        Self {
            deadline: Deadline::after(tenant.limits.timeout),
            tenant,
            assets,
            conversation: Conversation::new(caller),
            handles,
            trace: Trace::default(),
            observes_assets,
            http_requests: 0,
            last_error: None,
            log_lines: 0,
            memory_bytes: 0,
            wasi: None,
        }
    }

    pub fn log(&mut self, level: Level, message: &str) {
        let (pack, message) = (&self.tenant.name, shorten(message, MAX_LOG_LINE_BYTES));
        self.log_lines = self.log_lines.saturating_add(1);
        if self.log_lines > MAX_LOG_LINES {
            if self.log_lines == MAX_LOG_LINES + 1 {
                tracing::warn!(pack, "the pack logged more than {MAX_LOG_LINES} lines; the rest are dropped");
            }
            return;
        }
        let text = &*message;
        match level {
            Level::Debug => tracing::debug!(pack, text, "pack log"),
            Level::Info => tracing::info!(pack, text, "pack log"),
            Level::Warn => tracing::warn!(pack, text, "pack log"),
            Level::Error => {
                tracing::error!(pack, text, "pack log");
                self.last_error = Some(message.into_owned());
            }
        }
    }

    /// Logs what the guest printed, and returns its last words, which may explain a crash.
    pub fn drain_output(&mut self) -> Option<String> {
        let printed = self.wasi.as_ref().map(|wasi| wasi.printed()).unwrap_or_default();
        printed.lines().for_each(|line| self.log(Level::Info, line));
        let last_printed = || printed.lines().rfind(|line| !line.trim().is_empty()).map(str::to_owned);
        let words = self.last_error.take().or_else(last_printed)?;
        Some(one_line(&shorten(&words.replace('\n', " "), 300)).into_owned())
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // Stops blocking host calls that would outlive a cancelled render.
        self.deadline.abandon();
    }
}

impl ResourceLimiter for State {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.memory_bytes += desired.saturating_sub(current) as u64;
        if self.memory_bytes > self.tenant.limits.memory {
            let limit = ByteSize(self.tenant.limits.memory);
            let message = format!("it needs more than its memory limit of {limit}; raise `limits.memory` to allow that");
            return Err(Exceeded(message).into());
        }
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if desired > TABLE_ELEMENTS {
            return Err(Exceeded(format!("it grew a table past the limit of {TABLE_ELEMENTS} elements")).into());
        }
        Ok(true)
    }

    fn instances(&self) -> usize {
        CORE_INSTANCES_PER_PACK as usize
    }

    fn tables(&self) -> usize {
        TABLES_PER_PACK as usize
    }

    fn memories(&self) -> usize {
        MEMORIES_PER_PACK as usize
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let wasi = self.wasi.get_or_insert_with(|| Box::new(Wasi::empty()));
        WasiCtxView { ctx: &mut wasi.context, table: &mut self.handles }
    }
}
