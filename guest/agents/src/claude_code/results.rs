//! How Claude Code reports a call's result and its tokens, in hook events and in its transcript alike.

use proctor_session::{CallResult, Usage};
use serde_json::Value;

/// A call that the client calls a success: a `tool_response`, or a transcript's `toolUseResult`.
///
/// For a command that is not yet an exit code of 0: it may have been interrupted or moved to the background, and the
/// client forgives an exit code of 1 from `grep`, `diff` and the like.
pub fn success(response: &Value) -> CallResult {
    let Some(stdout) = response["stdout"].as_str() else {
        return CallResult::default();
    };
    let has = |field: &str| !response[field].is_null();
    let (interrupted, background) = (response["interrupted"] == true, has("backgroundTaskId"));
    let output = match response["stderr"].as_str() {
        None | Some("") => stdout.to_owned(),
        Some(stderr) => format!("{}\n{stderr}", stdout.trim_end_matches('\n')),
    };
    CallResult {
        exit_code: (!interrupted && !background).then(|| has("returnCodeInterpretation").into()),
        truncated: has("persistedOutputPath") || is_cut(&output),
        output,
        interrupted,
        background,
        ..CallResult::default()
    }
}

/// A call that failed, from its error text. A command's begins with its exit code, unless the shell never started.
pub fn failure(error: &str) -> CallResult {
    let (first, output) = error.split_once('\n').unwrap_or((error, ""));
    let exit_code = first
        .strip_prefix("Exit code ")
        .and_then(|code| code.trim().parse().ok());
    let interrupted = ["Command timed out", "[Request interrupted"]
        .iter()
        .any(|notice| output.starts_with(notice));
    CallResult {
        exit_code: exit_code.filter(|&code| code != 0 && !interrupted),
        output: output.to_owned(),
        truncated: is_cut(output),
        interrupted,
        failed: exit_code.is_none(),
        ..CallResult::default()
    }
}

/// The id and tokens of the model call behind a transcript record. Each block of one answer repeats them.
pub fn usage(record: &Value) -> Option<(&str, Usage)> {
    let message = &record["message"];
    let tokens = |field: &str| message["usage"][field].as_u64();
    let usage = Usage {
        provider: "anthropic".to_owned(),
        model: message["model"]
            .as_str()
            .filter(|model| *model != "<synthetic>")?
            .to_owned(),
        estimated: false,
        input_tokens: tokens("input_tokens")?,
        output_tokens: tokens("output_tokens")?,
        cache_tokens: (tokens("cache_read_input_tokens").unwrap_or(0))
            .saturating_add(tokens("cache_creation_input_tokens").unwrap_or(0)),
    };
    Some((message["id"].as_str()?, usage))
}

fn is_cut(output: &str) -> bool {
    output
        .lines()
        .any(|line| line.starts_with("... [") && line.ends_with(" truncated] ..."))
}
