//! Tests of the `proctor` program as a process, with the real component inside.

mod audit;
mod boundary;
mod harness;
mod limits;
mod model_server;
mod review;
mod sandbox;
mod settings;
mod store_faults;
mod hooks;
mod setup;
mod trust;
mod verbs;
