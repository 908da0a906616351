//! An unsigned in-toto statement, with the test-result predicate, about the workspace's content.

mod check;
mod commit;
mod statement;

pub use check::{Answer, Claimed, check};
use proctor_base::{Code, Error, Job, Result};
use proctor_content::{Snapshot, Unknown, View};
pub(crate) use statement::statement;

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "https://in-toto.io/attestation/test-result/v0.1";
/// Says how the subject's digest is made.
const SUBJECT_NAME: &str = "proctor.workspace.v1";

/// The content as any checkout sees it: under the ignore files as they are, not as some contract froze them.
fn portable_snapshot(job: Job, left_out: &[String]) -> Result<Snapshot> {
    let trusted = job
        .settings
        .verification
        .lists_workspace(job.context.require_root()?);
    let confirmed = trusted || !proctor_ledger::contracts::list(job)?.is_empty();
    Snapshot::take(
        job,
        View {
            named: &[],
            rules: None,
            left_out,
            confirmed,
        },
    )
    .map_err(|unknown| match unknown {
        Unknown::Store(error) => error,
        _ => Error::new(Code::EvidenceMissing, unknown.to_string()),
    })
}
