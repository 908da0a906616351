use proctor_agents::AGENTS;
use proctor_agents::hook::{ClientFiles, Directive, HookEventKind};

const REASON: &str = "a reason that the client must get";

/// The part of the input after its first zero byte, if any, stands for every file that the event names.
struct Transcript(Option<String>);

impl ClientFiles for Transcript {
    fn end_of(&self, _: &str, _: usize) -> Option<String> {
        self.0.clone()
    }
}

/// Any call that an agent's event proposes can be denied, with the reason.
pub(crate) fn check(input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == 0);
    let payload = parts.next().unwrap_or_default();
    let transcript = Transcript(
        parts
            .next()
            .map(|text| String::from_utf8_lossy(text).into_owned()),
    );
    for hooks in AGENTS.iter().filter_map(|agent| agent.hooks()) {
        for record in transcript.0.iter().flat_map(|text| text.lines()) {
            hooks.usage(record);
        }
        if let Ok(event) = hooks.parse(payload, &transcript)
            && let HookEventKind::CallProposed(_) = event.kind
        {
            let reply = hooks.answer(&event, Directive::Deny(REASON.into()).into());
            assert!((reply.stdout + &reply.stderr).contains(REASON));
        }
    }
}
