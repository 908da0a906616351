//! How Codex reports a call's result and its tokens, in hook events and in its rollout.

use percent_encoding::percent_decode_str;
use proctor_session::{CallResult, ToolCall, Usage};
use serde_json::{Value, json};

use super::Codex;
use crate::Agent;

/// A finished command in a rollout record: the one place where Codex always gives its exit code and folder.
pub fn execution(record: &Value) -> Option<(ToolCall, CallResult)> {
    let item = &record["payload"]["item"];
    if record["payload"]["type"] != "item_completed" || item["type"] != "CommandExecution" {
        return None;
    }
    let folder = item["cwd"].as_str()?;
    let folder = folder.strip_prefix("file://").map_or(folder.into(), |url| {
        percent_decode_str(url).decode_utf8_lossy()
    });
    let arguments = json!({ "command": item["command"].as_array()?.last()? });
    let call = ToolCall {
        cwd: Some(folder.into_owned()),
        ..Codex.call(item["id"].as_str()?, "Bash", arguments)
    };
    let mut result = printed(
        item["aggregated_output"].as_str().unwrap_or_default(),
        code(&item["exit_code"]),
    );
    // A command that Codex killed or never started has a negative code.
    result.interrupted = result.exit_code.take_if(|code| *code < 0).is_some();
    Some((call, result))
}

/// A command's result from a hook's `tool_response` alone. The exit code is unknown unless the response has one.
///
/// Some releases put a header before the output and others do not, so a header may be the command's own print.
/// Its claim of success is taken only from a line with no earlier step that could have printed it.
pub fn result(command: &str, response: &Value) -> CallResult {
    let Some(text) = response.as_str() else {
        let output = response["output"].as_str().or(response["stdout"].as_str());
        return printed(output.unwrap_or_default(), code(&response["exit_code"]));
    };
    let starts_like_a_header = ["Chunk ID: ", "Wall time: ", "Exit code: "]
        .iter()
        .any(|start| text.starts_with(start));
    let (true, Some((header, output))) = (starts_like_a_header, text.split_once("\nOutput:\n"))
    else {
        return printed(text, None);
    };
    let exit_code = header.lines().find_map(|line| {
        line.strip_prefix("Process exited with code ")
            .or(line.strip_prefix("Exit code: "))?
            .parse()
            .ok()
    });
    let is_one_step = !command
        .replace("2>&1", "")
        .contains([';', '&', '|', '\n', '(', '`']);
    CallResult {
        background: header.contains("Process running with session ID"),
        ..printed(output, exit_code.filter(|&code| code != 0 || is_one_step))
    }
}

/// The id and tokens of the model call behind a rollout record.
pub fn usage(record: &Value) -> Option<(&str, Usage)> {
    if record["type"] != "token_usage_record" {
        return None;
    }
    let payload = &record["payload"];
    let tokens = |field: &str| payload["usage"][field].as_u64();
    let cache_tokens = tokens("cached_input_tokens")
        .unwrap_or(0)
        .saturating_add(tokens("cache_write_input_tokens").unwrap_or(0));
    let usage = Usage {
        provider: "openai".to_owned(),
        model: payload["model"].as_str()?.to_owned(),
        estimated: false,
        input_tokens: tokens("input_tokens")?.saturating_sub(cache_tokens),
        output_tokens: tokens("output_tokens")?,
        cache_tokens,
    };
    Some((payload["response_id"].as_str()?, usage))
}

fn code(value: &Value) -> Option<i32> {
    value.as_i64()?.try_into().ok()
}

fn printed(output: &str, exit_code: Option<i32>) -> CallResult {
    let truncated = output.starts_with("Warning: truncated output")
        || output.contains(" tokens truncated…")
        || output.contains("\n... command output truncated");
    CallResult {
        exit_code,
        output: output.to_owned(),
        truncated,
        ..CallResult::default()
    }
}
