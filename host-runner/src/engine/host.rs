//! The host's side of one call.

use std::time::{Duration, Instant};

use proctor_base::limits::{MAX_MEMORY_BYTES, MAX_PANIC_BYTES};
use wasmtime::component::{Resource, ResourceTable};
use wasmtime::{Result, StoreLimits, StoreLimitsBuilder, format_err};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

const MAX_TABLE_ELEMENTS: usize = 100_000;

/// The capabilities lent to one call, and its limits.
pub struct Host {
    pub(super) table: ResourceTable,
    pub(super) limits: StoreLimits,
    wasi: WasiCtx,
    stderr: MemoryOutputPipe,
    time_limit: Duration,
    deadline: Instant,
}

impl Host {
    pub(super) fn new(time_limit: Duration) -> Self {
        let stderr = MemoryOutputPipe::new(MAX_PANIC_BYTES);
        Self {
            table: ResourceTable::new(),
            limits: StoreLimitsBuilder::new()
                .memory_size(MAX_MEMORY_BYTES)
                .memories(1)
                .table_elements(MAX_TABLE_ELEMENTS)
                .build(),
            // It starts with no variables and no arguments.
            wasi: WasiCtx::builder().stderr(stderr.clone()).build(),
            stderr,
            time_limit,
            deadline: Instant::now() + time_limit,
        }
    }

    /// Hands a capability to this call.
    pub fn lend<T: Send>(&mut self, capability: T) -> Result<Resource<T>> {
        Ok(Resource::new_borrow(self.table.push(capability)?.rep()))
    }

    /// The time to the deadline, or the trap for having passed it.
    pub(super) fn time_left(&self) -> Result<Duration> {
        let left = self.deadline.checked_duration_since(Instant::now());
        left.ok_or_else(|| {
            format_err!(
                "it ran past its deadline of {} ms",
                self.time_limit.as_millis()
            )
        })
    }

    /// Starts the time limit again, once the guest has been given more input.
    pub(super) fn renew_deadline(&mut self) {
        self.deadline = Instant::now() + self.time_limit;
    }

    /// Runs `wait` without charging its time to the guest.
    pub(super) fn off_the_clock<T>(&mut self, wait: impl FnOnce(&mut ResourceTable) -> T) -> T {
        let start = Instant::now();
        let result = wait(&mut self.table);
        self.deadline += start.elapsed();
        result
    }

    pub(super) fn panic_message(&self) -> Option<String> {
        let printed = self.stderr.contents();
        let message = String::from_utf8_lossy(&printed)
            .trim()
            .lines()
            .take(2)
            .collect::<Vec<_>>()
            .join(" ");
        Some(message).filter(|message| !message.is_empty())
    }
}

impl WasiView for Host {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView {
            ctx: &mut self.wasi,
            table: &mut self.table,
        }
    }
}
