//! `proctor audit`: opens the log, and shows how far the guest has read.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use proctor_base::Reply;

use crate::capabilities::Source;
use crate::{Runner, sessions};

/// A shorter log is done before a progress bar could be read.
const LONG_LOG_BYTES: u64 = 2 << 20;

pub(super) fn run(runner: &Runner, log: Option<PathBuf>, arguments: &[String]) -> Result<Reply> {
    let place = runner.machine.here();
    let file = sessions::open(&runner.machine, &place, log)?;
    let length = file.metadata()?.len();
    let progress = if length < LONG_LOG_BYTES {
        ProgressBar::hidden()
    } else {
        ProgressBar::new(length)
    };
    progress.set_style(ProgressStyle::with_template(
        "Auditing {wide_bar} {bytes} of {total_bytes}",
    )?);
    let reply = runner.audit(
        &place,
        arguments,
        Source(Box::new(progress.wrap_read(file))),
    );
    progress.finish_and_clear();
    Ok(reply?)
}
