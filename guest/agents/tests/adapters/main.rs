//! Each agent's tools, hooks and log, with records in the shapes that the real clients send.

mod answers;
mod events;
mod logs;
mod profiles;
mod tools;

use proctor_agents::hook::{ClientFiles, HookEvent};
use serde_json::{Value, json};

/// Whatever file is asked for has this text.
struct OneFile<'a>(Option<&'a str>);

impl ClientFiles for OneFile<'_> {
    fn end_of(&self, _path: &str, _bytes: usize) -> Option<String> {
        self.0.map(str::to_owned)
    }
}

fn parse(agent: &str, name: &str, fields: Value) -> HookEvent {
    parse_with_file(agent, name, fields, None)
}

fn parse_with_file(agent: &str, name: &str, mut event: Value, file: Option<&str>) -> HookEvent {
    event["hook_event_name"] = json!(name);
    event["session_id"] = json!("own");
    event["transcript_path"] = json!("/log.jsonl");
    let protocol = proctor_agents::hooks_of(agent).unwrap();
    protocol
        .parse(event.to_string().as_bytes(), &OneFile(file))
        .unwrap()
}
