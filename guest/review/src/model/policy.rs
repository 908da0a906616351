//! The system prompt: how to review, then the organisation's part.

use proctor_base::Job;

use crate::Stage;
use crate::failure::Failure;

const REVIEWER: &str = include_str!("../../policy/reviewer.md");
const ORGANISATION: &str = include_str!("../../policy/organisation.md");

/// The policy in force. A configured file that cannot be used is a failure, as the default may be laxer.
pub(super) fn load(job: Job) -> Result<String, Failure> {
    let settings = &job.settings.review;
    let Some(path) = &settings.policy_file else {
        return Ok([REVIEWER, ORGANISATION].concat());
    };
    let unusable =
        |cause: String| Failure::new(Stage::Policy, format!("review.policyFile {path}: {cause}"));
    let bytes = job
        .workspace
        .read_all(path, settings.max_input_bytes.get())
        .map_err(|error| unusable(error.to_string()))?;
    let text = String::from_utf8(bytes).map_err(|_| unusable("it is not UTF-8 text".into()))?;
    match text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .trim()
    {
        "" => Err(unusable("it is empty".into())),
        own => Ok([REVIEWER, &proctor_redact::redact(own)].concat()),
    }
}
