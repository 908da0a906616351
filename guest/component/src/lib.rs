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
