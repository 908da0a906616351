//! Files that the human asks for: pages, exports and contracts.

use proctor_base::ports::UserCommandLine;
use proctor_base::{Job, Result, paths, text};

/// Writes a file, and returns a note for standard error if the file is itself a change to the workspace.
pub fn write_output(
    job: Job,
    typed: &dyn UserCommandLine,
    path: &str,
    content: &str,
) -> Result<String> {
    let destination = paths::absolute(&job.context.cwd, path);
    let is_inside = job
        .context
        .root
        .as_ref()
        .is_some_and(|root| paths::is_within(root, &destination));
    let fingerprint = || {
        if is_inside {
            crate::status::outcome(job, None).map(|it| it.fingerprint)
        } else {
            Ok(None)
        }
    };

    let before = fingerprint()?;
    typed.write_file(path, content.as_bytes())?;
    if fingerprint()? == before {
        return Ok(String::new());
    }
    let note =
        format!("{path} is a change to the workspace, so evidence is stale until you move it out");
    Ok(format!(
        "{} {}\n",
        text::paint(text::WARN, "note:"),
        text::harmless(&note)
    ))
}
