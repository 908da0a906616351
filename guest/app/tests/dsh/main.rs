//! The decisions for DSH, on logs written here in DSH's shapes. `dsh-plugin/test` runs them in DSH itself.

mod api;
mod binding;
mod log;
mod observation;
mod trust;
