//! The WebAssembly component: WIT bindings around the pure core. It decides nothing.
#![cfg(target_family = "wasm")]

mod call;
mod capabilities;
mod dsh;
mod exports;

#[allow(
    unsafe_code,
    unreachable_pub,
    clippy::all,
    clippy::undocumented_unsafe_blocks
)]
mod bindings {
    wit_bindgen::generate!({ path: "../../wit", world: "proctor" });

    use super::Proctor;
    export!(Proctor);
}

use bindings::proctor::guard as wit;

struct Proctor;

/// Quicker than the C library's for small blocks, which are most of the work on a long log.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
