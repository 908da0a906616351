//! The values that cross the boundary in an export.

use proctor_base::{Exit, Reply};

use super::bindings::proctor::guard::types;

impl From<types::Reply> for Reply {
    fn from(
        types::Reply {
            exit_code,
            stdout,
            stderr,
        }: types::Reply,
    ) -> Self {
        let known = [Exit::Success, Exit::Failed, Exit::Inconclusive]
            .into_iter()
            .find(|exit| *exit as u8 == exit_code);
        Self {
            exit: known.unwrap_or(Exit::Error),
            stdout,
            stderr,
        }
    }
}
