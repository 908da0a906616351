//! The reviewer against a scripted host and a scripted model. Commands here are only read, never run.

mod answers;
mod budget;
mod consent;
mod failures;
mod hooks;
mod investigation;
mod log;
mod protocols;
mod requests;
mod restrictions;
mod sharing;
mod support;
mod tiers;
mod unattended;
