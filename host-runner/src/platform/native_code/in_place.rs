//! Runs precompiled code where it lies in the executable. Copying it first would be a third of a hook's time.
#![expect(unsafe_code, reason = "loading native code cannot be checked")]

use std::ptr::NonNull;
use std::sync::Arc;

use rustix::mm::{MprotectFlags, mprotect};
use wasmtime::component::Component;
use wasmtime::{Config, CustomCodeMemory, Engine, Result};

/// # Safety
/// `bytes` must be the unchanged output of `Engine::precompile_component`, and start on a page boundary.
pub(crate) unsafe fn load(mut config: Config, bytes: &'static [u8]) -> Result<Component> {
    let engine = Engine::new(config.with_custom_code_memory(Some(Arc::new(InPlace))))?;
    // SAFETY: the caller vouches for the bytes, and being static and immutable they outlive the component.
    unsafe { Component::deserialize_raw(&engine, NonNull::from(bytes)) }
}

struct InPlace;

impl CustomCodeMemory for InPlace {
    fn required_alignment(&self) -> usize {
        rustix::param::page_size()
    }

    fn publish_executable(&self, start: *const u8, length: usize) -> Result<()> {
        // SAFETY: wasmtime passes whole pages of the code's text section. They stay readable, and never writable.
        Ok(unsafe {
            mprotect(
                start.cast_mut().cast(),
                length,
                MprotectFlags::READ | MprotectFlags::EXEC,
            )
        }?)
    }

    /// The code stays loaded until the process ends.
    fn unpublish_executable(&self, _: *const u8, _: usize) -> Result<()> {
        Ok(())
    }
}
