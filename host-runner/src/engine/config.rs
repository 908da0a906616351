//! The engine's settings. The build script shares this file, as native code loads only under those it was made for.

pub(crate) fn engine_config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true);
    // Nothing reads a guest's backtrace, and their tables would be a third of the embedded code.
    config.generate_address_map(false);
    config.native_unwind_info(false);
    config
}
