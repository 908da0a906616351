//! The WebAssembly component: WIT bindings around the pure core.
