//! How OpenCode reports a call's result, to a plugin and in its database alike.

use proctor_session::CallResult;
use serde_json::Value;

use crate::log::string;

/// A completed call, such as `{"output": "1 failed", "metadata": {"exit": 1}}`. A killed command's `exit` is null.
pub(super) fn completed(state: &Value) -> CallResult {
    let metadata = &state["metadata"];
    CallResult {
        exit_code: metadata["exit"].as_i64().and_then(|it| it.try_into().ok()),
        output: string(&state["output"]).to_owned(),
        truncated: metadata["truncated"] == true,
        interrupted: metadata.get("exit") == Some(&Value::Null),
        ..CallResult::default()
    }
}
