//! The files in `tests/output` are what the real runners printed for a tiny project.

mod diagnostics;
mod output;
mod tap;
mod xml;

use proctor_reports::{Counts, Flaw, Report};

/// Passed, failed and skipped, and the flaw.
type Gist = ([u64; 3], Option<Flaw>);

fn gist(
    Report {
        counts: Counts {
            passed,
            failed,
            skipped,
        },
        flaw,
        ..
    }: Report,
) -> Gist {
    ([passed, failed, skipped], flaw)
}
