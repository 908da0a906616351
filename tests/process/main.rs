//! Tests of the `proctor` program as a process, with the real component inside.

mod audit;
mod autonomy;
mod boundary;
mod content;
mod contracts;
mod harness;
mod hooks;
mod limits;
mod model_server;
mod pull_requests;
#[cfg(target_os = "linux")]
mod released_stores;
mod review;
mod sandbox;
mod settings;
mod setup;
mod share;
mod store_faults;
mod subcommands;
mod trust;
