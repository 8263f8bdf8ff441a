//! All that one instance has, and the limits on what it may grow to. It ends with the call.

use std::fmt;
use std::sync::Arc;

use bytesize::ByteSize;
use wasmtime::ResourceLimiter;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::{WasiCtxView, WasiView};

use super::Tenant;
use super::engine::{CORE_INSTANCES_PER_PACK, MEMORIES_PER_PACK, TABLE_ELEMENTS, TABLES_PER_PACK};
use super::log::Log;
use super::trace::Trace;
use super::wasi::Wasi;
use crate::capabilities::Deadline;
use crate::capabilities::assets::Assets;
use crate::capabilities::client::{Caller, Conversation};

pub const MAX_HANDLES: usize = 256;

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
    /// The length of all the paths in `trace.observed`.
    pub observed_bytes: usize,
    pub log: Log,
    pub memory_bytes: u64,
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
    pub fn new(tenant: Arc<Tenant>, assets: Arc<Assets>, observes_assets: bool) -> Self {
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(MAX_HANDLES);
        Self {
            deadline: Deadline::after(tenant.limits.timeout),
            tenant,
            assets,
            conversation: Conversation::new(Caller::default()),
            handles,
            trace: Trace::default(),
            observes_assets,
            http_requests: 0,
            observed_bytes: 0,
            log: Log::default(),
            memory_bytes: 0,
            wasi: None,
        }
    }

    /// Gives a started instance its grants, its caller and its time.
    pub fn begin(&mut self, tenant: Arc<Tenant>, caller: Caller) {
        self.deadline = Deadline::after(tenant.limits.timeout);
        (self.tenant, self.conversation) = (tenant, Conversation::new(caller));
    }

    /// Logs what the guest printed, and returns its last words, which may explain a crash.
    pub fn drain_output(&mut self) -> Option<String> {
        let printed = self.wasi.as_ref().map(|wasi| wasi.printed(&self.tenant.name)).unwrap_or_default();
        self.log.finish(&self.tenant.name, &printed)
    }

    /// Stops a guest that is about to have `bytes` of memory, if that is too much.
    pub fn check_memory(&self, bytes: u64) -> wasmtime::Result<()> {
        if bytes > self.tenant.limits.memory {
            let limit = ByteSize(self.tenant.limits.memory);
            let message = format!(
                "it needs more than its memory limit of {limit}; raise `limits.memory` to allow that"
            );
            return Err(Exceeded(message).into());
        }
        Ok(())
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // Stops blocking host calls that would outlive a cancelled render.
        self.deadline.abandon();
    }
}

impl ResourceLimiter for State {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let total = self.memory_bytes.saturating_add(desired.saturating_sub(current) as u64);
        self.check_memory(total)?;
        // Past the memory's own maximum, growth fails in the ordinary way and takes nothing.
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        self.memory_bytes = total;
        Ok(true)
    }

    /// Left to itself, a guest would abort here, and its author would get the blame.
    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(Exceeded(format!("it asked for more memory than the system can give it ({error:#})")).into())
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        if desired > TABLE_ELEMENTS {
            return Err(
                Exceeded(format!("it grew a table past the limit of {TABLE_ELEMENTS} elements")).into()
            );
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
        let wasi = self.wasi.get_or_insert_with(|| Box::new(Wasi::empty(self.tenant.limits.output)));
        WasiCtxView { ctx: &mut wasi.context, table: &mut self.handles }
    }
}
