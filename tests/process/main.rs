//! Tests of the `proctor` program as a process, with the real component inside.

mod boundary;
mod harness;
mod sandbox;
mod trust;
