//! How Copilot reports a command's result and its tokens, in hook events and in its log alike.

use proctor_session::{CallResult, Usage};
use serde_json::Value;

/// A command's result, from the text that the model saw.
///
/// Copilot adds the last line, so no output can pose as it: `<shellId: 3 completed with exit code 1>`.
pub(super) fn command(text: &str) -> CallResult {
    let (output, status) = text.rsplit_once('\n').unwrap_or(("", text));
    let code = || {
        let (notice, code) = status.strip_suffix('>')?.rsplit_once(" with exit code ")?;
        if notice != "<exited" && !notice.starts_with("<shellId: ") {
            return None;
        }
        code.parse().ok()
    };
    CallResult {
        exit_code: code(),
        output: output.to_owned(),
        truncated: text.starts_with("Output too large") || text.contains("<output too long"),
        background: status.starts_with("<command ") && status.contains("shellId: "),
        ..CallResult::default()
    }
}

/// The id of the shell that a command's last line names.
pub(super) fn shell_id(text: &str) -> Option<&str> {
    let (_, rest) = text.lines().next_back()?.split_once("shellId: ")?;
    rest.split([' ', '>']).next()
}

/// The id and tokens of the model call behind a record.
pub(super) fn usage(record: &Value) -> Option<(&str, Usage)> {
    if record["type"] != "session.usage_record" {
        return None;
    }
    let counts = &record["data"]["usage"];
    let tokens = |field: &str| counts[field].as_u64().unwrap_or(0);
    let cache_tokens = tokens("cacheReadTokens").saturating_add(tokens("cacheWriteTokens"));
    let usage = Usage {
        provider: "github".to_owned(),
        model: counts["model"].as_str()?.to_owned(),
        estimated: false,
        input_tokens: tokens("inputTokens").saturating_sub(cache_tokens),
        output_tokens: tokens("outputTokens"),
        cache_tokens,
    };
    Some((record["id"].as_str()?, usage))
}
