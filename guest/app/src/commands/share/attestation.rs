//! The answer to `verify --attestation`, for a person.

use proctor_base::text::{BAD, GOOD, WARN, count, paint};
use proctor_evidence::Status;
use proctor_share::attestation::Answer;
use proctor_share::word;

pub(super) fn show(answer: &Answer) -> String {
    let (files, result) = (count(answer.files, "file"), word(answer.result));
    let mut lines = Vec::new();
    if answer.matches {
        let style = if answer.status == Status::Passed {
            GOOD
        } else {
            BAD
        };
        lines.push(format!(
            "The statement is about this content ({files}), and says {}.",
            paint(style, result)
        ));
        let lists = [
            ("passed", &answer.passed),
            ("warned", &answer.warned),
            ("failed", &answer.failed),
        ];
        for (heading, names) in lists.into_iter().chain([("left out", &answer.left_out)]) {
            lines.extend(names.iter().map(|name| format!("  {heading:<8}  {name}")));
        }
    } else {
        let other = paint(WARN, "The statement is about other content");
        lines.push(format!(
            "{other}, and says nothing of this checkout ({files})."
        ));
    }
    lines.push(
        "It is unsigned: anyone can write such a file, so trust it only as far as its source."
            .to_owned(),
    );
    lines.join("\n")
}
