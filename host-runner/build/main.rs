//! Builds the guest and compiles it to native code, so that the native host embeds it and needs no compiler.

#[path = "../src/engine/config.rs"]
mod config;
mod guest;
mod scripts;

fn main() -> wasmtime::Result<()> {
    scripts::embed()?;
    guest::precompile("proctor-component", config::engine_config())
}
