//! Runs precompiled code where it lies in the executable. Copying it first would be a third of a hook's time.
#![expect(unsafe_code, reason = "loading native code cannot be checked")]

use std::ptr::NonNull;
use std::sync::{Arc, OnceLock};

use rustix::mm::{MprotectFlags, mprotect};
use wasmtime::component::Component;
use wasmtime::{Config, CustomCodeMemory, Engine, Result};

use super::Guest;

/// The output of wasmtime's compiler, as part of this program.
pub struct NativeCode {
    bytes: &'static [u8],
    /// wasmtime knows code by its address, so a process can load these bytes only once.
    pub(super) loaded: OnceLock<Result<Guest>>,
}

/// Embeds the `component.cwasm` that this package's build script made, on a page boundary.
#[macro_export]
macro_rules! native_code {
    () => {{
        #[cfg_attr(target_arch = "x86_64", repr(C, align(4096)))]
        #[cfg_attr(not(target_arch = "x86_64"), repr(C, align(65536)))]
        struct PageAligned<Bytes: ?Sized>(Bytes);
        static BYTES: &PageAligned<[u8]> = &PageAligned(*include_bytes!(concat!(
            env!("OUT_DIR"),
            "/component.cwasm"
        )));
        // SAFETY: the build script wrote these bytes with `Engine::precompile_component`.
        #[allow(unsafe_code)]
        static CODE: $crate::engine::NativeCode =
            unsafe { $crate::engine::NativeCode::new(&BYTES.0) };
        &CODE
    }};
}

pub(super) static PROCTOR: &NativeCode = native_code!();

impl NativeCode {
    /// Wraps the bytes of a precompiled component.
    ///
    /// # Safety
    /// They must be the unchanged output of `Engine::precompile_component`, and start on a page boundary.
    pub const unsafe fn new(bytes: &'static [u8]) -> Self {
        Self {
            bytes,
            loaded: OnceLock::new(),
        }
    }

    pub(super) fn load(&self, mut config: Config) -> Result<Component> {
        let engine = Engine::new(config.with_custom_code_memory(Some(Arc::new(InPlace))))?;
        // SAFETY: `new` vouches for the bytes, and being static and immutable they outlive the component.
        unsafe { Component::deserialize_raw(&engine, NonNull::from(self.bytes)) }
    }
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
