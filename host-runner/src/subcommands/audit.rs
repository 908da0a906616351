//! `proctor audit`: opens the log, and shows how far the guest has read.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use proctor_base::Reply;

use crate::capabilities::Source;
use crate::{NativeHost, sessions};

/// A shorter log is done before a progress bar could be read.
const LONG_LOG_BYTES: u64 = 2 << 20;

pub(super) fn run(host: &NativeHost, log: Option<PathBuf>, arguments: &[String]) -> Result<Reply> {
    let place = host.machine.here();
    let file = sessions::open(&host.machine, &place, log)?;
    let length = file.metadata()?.len();
    let progress = if length < LONG_LOG_BYTES {
        ProgressBar::hidden()
    } else {
        ProgressBar::new(length)
    };
    progress.set_style(ProgressStyle::with_template(
        "Auditing {wide_bar} {bytes} of {total_bytes}",
    )?);
    let reply = host.audit(
        &place,
        arguments,
        Source(Box::new(progress.wrap_read(file))),
    );
    progress.finish_and_clear();
    Ok(reply?)
}
