//! How Gemini CLI reports a command's result and its tokens, in hook events and in its log alike.

use proctor_session::{CallResult, Usage};
use serde_json::Value;

/// A command's result, from the text that the model saw:
///
/// ```text
/// Output: 1 test failed
/// Exit Code: 1
/// Process Group PGID: 4711
/// ```
///
/// There is no exit code for 0. So only a text that is whole to its last line shows a success.
pub(super) fn command(text: &str) -> CallResult {
    let truncated = text.starts_with("Output too large.");
    let text = text.strip_suffix("\n</untrusted_context>").unwrap_or(text);
    let mut rest = text.strip_prefix("<untrusted_context>\n").unwrap_or(text);
    let ran = truncated || rest.starts_with("Output: ");
    let background = rest.starts_with("Command moved to background")
        || rest.starts_with("Command is running in background");
    let mut take_last = |label: &str| {
        let (before, last) = rest.rsplit_once('\n')?;
        let value = last.strip_prefix(label)?;
        rest = before;
        Some(value)
    };
    let is_whole = take_last("Process Group PGID: ").is_some();
    take_last("Background PIDs: ");
    let signalled = take_last("Signal: ").is_some();
    let exit_code = match take_last("Exit Code: ") {
        Some(code) => code.parse().ok(),
        None => is_whole.then_some(0),
    };
    let ended = ran && !signalled;
    let output = rest.strip_prefix("Output: ").unwrap_or(rest);
    CallResult {
        exit_code: if ended { exit_code } else { None },
        output: if output == "(empty)" { "" } else { output }.to_owned(),
        truncated,
        interrupted: !ended && !background,
        background,
        ..CallResult::default()
    }
}

/// The id and tokens of the model call behind a record.
pub(super) fn usage(record: &Value) -> Option<(&str, Usage)> {
    let counts = record.get("tokens").filter(|counts| counts.is_object())?;
    let tokens = |field: &str| counts[field].as_u64().unwrap_or(0);
    let usage = Usage {
        provider: "google".to_owned(),
        model: record["model"].as_str()?.to_owned(),
        estimated: false,
        input_tokens: tokens("input").saturating_sub(tokens("cached")),
        output_tokens: tokens("output").saturating_add(tokens("thoughts")),
        cache_tokens: tokens("cached"),
    };
    Some((record["id"].as_str()?, usage))
}
