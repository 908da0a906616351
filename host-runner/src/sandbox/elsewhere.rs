//! Systems for which Proctor has no sandbox.

use std::io;
use std::path::Path;

use super::Policy;
use super::process::{Finished, Limits};
use crate::Machine;

pub(super) enum Confinement {}

impl Confinement {
    pub(super) fn probe(_machine: &Machine, _workspace: Option<&Path>) -> Result<Self, String> {
        Err(format!(
            "Proctor has a sandbox only for Linux, and this is {}",
            std::env::consts::OS
        ))
    }

    pub(super) fn name(&self) -> &'static str {
        match *self {}
    }

    pub(super) fn write_refusals(&self) -> &'static [&'static str] {
        match *self {}
    }

    pub(super) fn run(
        &self,
        _policy: &Policy,
        _argv: &[String],
        _limits: &Limits,
    ) -> io::Result<Finished> {
        match *self {}
    }
}

/// Here a process that leaves its group cannot be found again.
pub(super) struct Orphans;

impl Orphans {
    pub(super) fn adopt() -> io::Result<Self> {
        Ok(Self)
    }

    pub(super) fn kill(&self) {}
}
