//! Builds the hostile component just as the native host builds the real one.

#[path = "../../host-runner/src/engine/config.rs"]
mod config;
#[path = "../../host-runner/build/guest.rs"]
mod guest;

fn main() -> wasmtime::Result<()> {
    guest::precompile("proctor-hostile", config::engine_config())
}
