//! wasmtime's configuration, and the linkers that all packs share.

use std::sync::OnceLock;

use wasmtime::component::{Component, HasSelf, InstancePre, Linker};
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

use super::state::{CORE_INSTANCES_PER_PACK, MEMORIES_PER_PACK, State, TABLE_ELEMENTS, TABLES_PER_PACK};
use super::ticker::Ticker;
use super::{SLOTS, wasi};
use crate::capabilities::Reach;
use crate::contract::World;
use crate::error::{Context, Result};
use crate::workers;

/// Bytes of each memory that are wiped in place for the next call, which is far cheaper than
/// handing them back to the system and faulting them in again.
const KEPT_RESIDENT: usize = 2 << 20;

/// How guest memory is laid out. Compiled code depends on it.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Layout {
    /// 4 GiB of address space for each memory, so that guard pages do the bounds checks.
    Guarded,
    /// Explicit bounds checks, for a process whose address space is capped.
    Compact,
}

pub fn config(layout: Layout) -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).wasm_backtrace_max_frames(None).generate_address_map(false);
    config.wasm_memory64(false).debug_symbols(false);
    // Registering unwind tables is slow, and only profilers use them. Windows requires them.
    config.native_unwind_info(cfg!(windows));
    if layout == Layout::Compact {
        config.memory_reservation(0).memory_guard_size(64 << 10).memory_reservation_for_growth(8 << 20);
    }
    config
}

fn pool() -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    // Each worker, and the main thread, may keep an instance between calls.
    let slots = SLOTS + workers::MAX_THREADS as u32 + 1;
    pool.total_component_instances(slots).total_stacks(slots);
    pool.total_core_instances(slots * CORE_INSTANCES_PER_PACK);
    pool.max_core_instances_per_component(CORE_INSTANCES_PER_PACK);
    pool.total_memories(slots * MEMORIES_PER_PACK).max_memories_per_component(MEMORIES_PER_PACK);
    pool.total_tables(slots * TABLES_PER_PACK).max_tables_per_component(TABLES_PER_PACK);
    pool.max_memories_per_module(MEMORIES_PER_PACK).max_tables_per_module(TABLES_PER_PACK);
    pool.table_elements(TABLE_ELEMENTS).max_component_instance_size(16 << 20).max_core_instance_size(8 << 20);
    pool.max_unused_warm_slots(8).table_keep_resident(64 << 10).pagemap_scan(Enabled::Auto);
    // Without the scan that finds the dirty pages, every kept page has to be wiped.
    let can_scan = PoolingAllocationConfig::is_pagemap_scan_available();
    pool.linear_memory_keep_resident(if can_scan { KEPT_RESIDENT } else { 0 });
    pool
}

pub struct Runtime {
    pub engine: Engine,
    pub layout: Layout,
    pub ticker: Ticker,
    contract: Linker<State>,
    with_wasi: OnceLock<Linker<State>>,
}

impl Runtime {
    pub fn new() -> Result<Self> {
        let build = || {
            let mut guarded = config(Layout::Guarded);
            // Windows would commit all of a pool's tables at once, and has no cheap way to wipe a slot.
            if !cfg!(windows) {
                guarded.allocation_strategy(pool());
            }
            let (engine, layout) = match Engine::new(&guarded) {
                Ok(engine) => (engine, Layout::Guarded),
                Err(error) => {
                    tracing::debug!(
                        "no address space for an instance pool, so renders are slower: {error:#}"
                    );
                    (Engine::new(&config(Layout::Compact))?, Layout::Compact)
                }
            };
            let mut contract = Linker::new(&engine);
            World::add_to_linker::<State, HasSelf<Reach>>(&mut contract, |state| &mut state.reach)?;
            let ticker = Ticker::start(engine.weak())?;
            wasmtime::Result::<_>::Ok(Self { engine, layout, ticker, contract, with_wasi: OnceLock::new() })
        };
        build().context("the sandbox cannot start")
    }

    /// Resolves a component's imports once, for all its calls.
    pub fn link(&self, component: &Component) -> wasmtime::Result<InstancePre<State>> {
        let uses_wasi =
            component.component_type().imports(&self.engine).any(|(name, _)| name.starts_with("wasi:"));
        if !uses_wasi {
            return self.contract.instantiate_pre(component);
        }
        let linker = self.with_wasi.get_or_init(|| {
            let mut linker = self.contract.clone();
            wasi::add_to_linker(&mut linker, |state| &mut state.reach)
                .expect("WASI shares no name with the contract");
            linker
        });
        linker.instantiate_pre(component)
    }
}
