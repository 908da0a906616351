//! The precompiled component, as part of this program.
#![expect(unsafe_code, reason = "loading native code cannot be checked")]

use std::sync::OnceLock;

use wasmtime::component::Component;
use wasmtime::{Config, Result};

use super::Guest;
use crate::platform::native_code;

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
        #[allow(unsafe_code)]
        static CODE: $crate::engine::NativeCode =
            // SAFETY: the build script wrote these bytes with `Engine::precompile_component`.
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

    pub(super) fn load(&self, config: Config) -> Result<Component> {
        // SAFETY: `new` vouches for the bytes.
        unsafe { native_code::load(config, self.bytes) }
    }
}
