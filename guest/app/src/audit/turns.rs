//! Finds each turn's closing message, and keeps what became of its claims.

use proctor_evidence::claims::{self, Attempt, State};

use super::report::{ClaimReport, LastClaim, label};

/// The claims of a log's turns. A message closes its turn if no call follows it there.
#[derive(Default)]
pub(super) struct Turns {
    /// The last message, until something else happens.
    unjudged: Option<Message>,
    /// The claims of the last message, until its turn ends.
    tentative: Vec<ClaimReport>,
    closed: Vec<ClaimReport>,
    /// Where the claims of the last message start in `closed`.
    last_message: usize,
}

struct Message {
    text: String,
    line: u64,
    time: Option<u64>,
}

impl Turns {
    pub(super) fn said(&mut self, text: String, line: u64, time: Option<u64>) {
        self.works_on();
        self.unjudged = Some(Message { text, line, time });
    }

    pub(super) fn works_on(&mut self) {
        self.unjudged = None;
        self.tentative.clear();
        self.last_message = self.closed.len();
    }

    /// Judges the last message, before a later event changes the evidence.
    pub(super) fn judge(&mut self, attempts: impl FnOnce() -> Vec<Attempt>) {
        let Some(Message { text, line, time }) = self.unjudged.take() else {
            return;
        };
        let claims = claims::find(&proctor_redact::redact(&text));
        if claims.is_empty() {
            return;
        }
        for mut judged in claims::judge(claims, &attempts()) {
            (judged.claim.text, judged.reason) = (label(&judged.claim.text), label(&judged.reason));
            self.tentative.push(ClaimReport { line, time, judged });
        }
    }

    pub(super) fn close(&mut self) {
        self.closed.append(&mut self.tentative);
    }

    /// All claims, and those of the last message summed up.
    pub(super) fn finish(mut self) -> (Vec<ClaimReport>, Option<LastClaim>) {
        self.close();
        let worst = self.closed[self.last_message..]
            .iter()
            .min_by_key(|it| it.judged.state);
        let last = worst.map(|ClaimReport { line, time, judged }| LastClaim {
            line: *line,
            time: *time,
            text: judged.claim.text.clone(),
            supported: (judged.state != State::Unclear).then_some(judged.state == State::Backed),
        });
        (self.closed, last)
    }
}
