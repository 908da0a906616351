//! How a call to DSH's ordinary `bash` ended: by the live result, by its job, or by the text that the model saw.

use proctor_session::CallResult;
use serde::Deserialize;

use crate::log::between;

/// The value of a live result.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LiveValue {
    kind: String,
    exit_code: Option<i32>,
    signal: Option<String>,
    timed_out: bool,
    aborted: bool,
    stdout: Stream,
    stderr: Stream,
    sandbox: Sandbox,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stream {
    text: String,
    truncated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sandbox {
    denied: bool,
    runner_failed: bool,
}

impl From<LiveValue> for CallResult {
    fn from(value: LiveValue) -> Self {
        // A command that the sandbox could not start, or made fail, says nothing about the work.
        let hindered =
            value.sandbox.runner_failed || (value.sandbox.denied && value.exit_code != Some(0));
        Self {
            exit_code: if hindered { None } else { value.exit_code },
            output: format!("{}\n{}", value.stdout.text, value.stderr.text),
            truncated: value.stdout.truncated || value.stderr.truncated,
            interrupted: value.timed_out || value.aborted || value.signal.is_some(),
            background: ["background", "promoted"].contains(&value.kind.as_str()),
            ..Self::default()
        }
    }
}

/// A job's exit code, from a detail such as `exit code: 3`. A note from the sandbox after it means that there is none.
pub(super) fn job_exit_code(detail: &str) -> Option<i32> {
    detail.strip_prefix("exit code: ")?.parse().ok()
}

/// The job that a command became at its timeout, if the text says so.
pub(super) fn promoted_to(text: &str) -> Option<&str> {
    let (_, notice) = text.rsplit_once("[still running after ")?;
    between(notice, "moved to background job ", "]")
}

/// How a foreground call went, from its text alone.
///
/// DSH adds a last line such as `[exit code: 3]`, with no newline after it, to anything but a success. A command can
/// print such a line itself, but cannot remove the real one: so a lookalike can make a success read as a failure or as
/// unknown, and never a failure as a success.
pub(super) fn from_text(text: &str) -> CallResult {
    let code = |line: &str| {
        let code = line.strip_prefix("[exit code: ")?.strip_suffix(']')?;
        code.parse::<i32>().ok()
    };
    let is_stop = |line: &str| {
        [
            "[timed out after ",
            "[stopped: ",
            "[killed by signal: ",
            "[shell ",
        ]
        .iter()
        .any(|start| line.starts_with(start))
    };
    let is_marker = |line: &str| is_stop(line) || code(line).is_some_and(|code| code != 0);

    let (mut output, mut exit_code, mut interrupted) = (text, None, false);
    while let (before, last) = output.rsplit_once('\n').unwrap_or(("", output))
        && is_marker(last)
    {
        output = before;
        exit_code = exit_code.or(code(last));
        interrupted |= is_stop(last);
    }
    let unmarked = output.len() == text.len();
    // A plugin may have added a note after the real marker. Text that ends in a newline is the command's own.
    if unmarked && (text.ends_with('\n') || !text.lines().any(is_marker)) {
        exit_code = Some(0);
    }
    let cuts = ["[output truncated; ", "Full formatted result stored at"];
    CallResult {
        exit_code,
        output: output.to_owned(),
        truncated: cuts.iter().any(|cut| output.contains(cut)),
        interrupted,
        ..CallResult::default()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_printed_exit_marker_never_makes_a_success() {
        let cases = [
            ("ok\n", Some(0)),
            ("(no output)", Some(0)),
            ("no\n[exit code: 3]", Some(3)),
            ("[exit code: 7]\n", Some(0)),
            ("[exit code: 0]\n[exit code: 1]", Some(1)),
            ("[exit code: 2]\n[exit code: 1]", Some(1)),
            ("[exit code: 1]\n\n(a plugin's note)", None),
            (
                "[exit code: 0]\n[timed out after 300ms]\n[killed by signal: SIGTERM]",
                None,
            ),
            ("trapped\n[timed out after 300ms]", None),
        ];
        for (text, exit_code) in cases {
            assert_eq!(super::from_text(text).exit_code, exit_code, "{text:?}");
        }
    }
}
