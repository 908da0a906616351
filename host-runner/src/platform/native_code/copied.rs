//! Loads precompiled code through wasmtime's ordinary call. macOS signs a program's pages, so they stay as they are.
#![expect(unsafe_code, reason = "loading native code cannot be checked")]

use wasmtime::component::Component;
use wasmtime::{Config, Engine, Result};

/// # Safety
/// `bytes` must be the unchanged output of `Engine::precompile_component`.
pub(crate) unsafe fn load(config: Config, bytes: &'static [u8]) -> Result<Component> {
    let engine = Engine::new(&config)?;
    // SAFETY: the caller vouches for the bytes.
    unsafe { Component::deserialize(&engine, bytes) }
}
