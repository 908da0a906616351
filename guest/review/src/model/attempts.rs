//! Sends one round, and decides which faults deserve another attempt.

use jiff::fmt::rfc2822::DateTimeParser;
use proctor_base::ports::{Model, ModelError, Response};
use proctor_base::{Job, text};

use super::deadline::Deadline;
use super::wire::{self, Conversation, Said, ToolTurn};
use crate::assessment::parse_assessment;
use crate::failure::Failure;
use crate::{Assessment, ModelDiagnostics, Stage, Tokens};

const FIRST_BACKOFF_MS: u32 = 200;
const MAX_BACKOFF_MS: u32 = 10_000;
/// For an answer that comes without a count.
const BYTES_PER_TOKEN: usize = 4;

/// What a round brought.
pub(super) enum Step {
    Verdict(Assessment),
    Investigate(ToolTurn),
    /// The server refused something that the request can do without. The round is to be sent again.
    AskPlainly,
}

enum Fault {
    Passing { cause: String, retry_after_ms: u32 },
    Final(Failure),
}

/// The attempts of one review. A fault in any round uses one up.
pub(super) struct Attempts<'a> {
    job: Job<'a>,
    model: &'a dyn Model,
    deadline: Deadline<'a>,
    left: u32,
    backoff_ms: u32,
}

impl<'a> Attempts<'a> {
    pub(super) fn new(job: Job<'a>, model: &'a dyn Model, deadline: Deadline<'a>) -> Self {
        Self {
            job,
            model,
            deadline,
            left: job.settings.review.max_attempts.get(),
            backoff_ms: FIRST_BACKOFF_MS,
        }
    }

    pub(super) fn send(
        &mut self,
        conversation: &mut Conversation,
        body: &str,
        figures: &mut ModelDiagnostics,
    ) -> Result<Step, Failure> {
        loop {
            let (cause, retry_after_ms) = match self.attempt(conversation, body, figures) {
                Ok(step) => return Ok(step),
                Err(Fault::Final(failure)) => return Err(failure),
                Err(Fault::Passing {
                    cause,
                    retry_after_ms,
                }) => (cause, retry_after_ms),
            };
            self.left -= 1;
            if self.deadline.remaining_ms() == 0 {
                return Err(self.deadline.missed(Stage::Model, &cause));
            }
            if self.left == 0 {
                let allowed = self.job.settings.review.max_attempts;
                return Err(Failure::new(
                    Stage::Model,
                    format!("review.maxAttempts ({allowed}) is used up: {cause}"),
                ));
            }
            let wait_ms = self.next_backoff_ms().max(retry_after_ms);
            self.deadline
                .pause(self.model, wait_ms, Stage::Model, &cause)?;
            figures.retries += 1;
        }
    }

    fn attempt(
        &self,
        conversation: &mut Conversation,
        body: &str,
        figures: &mut ModelDiagnostics,
    ) -> Result<Step, Fault> {
        let timeout_ms = match self.deadline.remaining_ms() {
            0 => return Err(Fault::passing("the time ran out before the next request")),
            remaining if self.left == 1 => remaining,
            // A third is held back, so that a connection that hangs leaves time for another.
            remaining => remaining - remaining / 3,
        };
        figures.requests += 1;
        figures.request_bytes = figures.request_bytes.max(body.len());
        let response = self.model.chat(body, timeout_ms)?;
        if matches!(response.status, 400 | 422) && conversation.simplify(&response.body) {
            return Ok(Step::AskPlainly);
        }
        if !(200..300).contains(&response.status) {
            return Err(self.http_fault(&response));
        }

        let reply = conversation.read(&response.body);
        match reply.tokens {
            Some(tokens) => figures.exact_tokens += tokens,
            None => figures.estimated_tokens += estimate(body, &response.body),
        }
        match reply.said {
            Said::Tools(turn) => Ok(Step::Investigate(turn)),
            Said::Text(answer) => parse_assessment(&answer)
                .map(Step::Verdict)
                .map_err(Fault::passing),
            Said::CutOff => Err(Fault::passing("the model's answer was cut off")),
            Said::Declined => Err(Fault::last("the model declined to answer")),
            Said::Failed(cause) => Err(Fault::last(format!(
                "the model's program failed: {}",
                text::label(&cause, wire::MAX_ERROR_CHARS)
            ))),
            Said::Nothing => Err(Fault::passing(format!(
                "the reply is not in the route's protocol{}",
                wire::error_detail(&response.body)
            ))),
        }
    }

    fn http_fault(&self, response: &Response) -> Fault {
        let cause = format!(
            "the model answered HTTP {}{}",
            response.status,
            wire::error_detail(&response.body)
        );
        match response.status {
            408 | 409 | 429 | 500..=599 => {
                let now = self.job.clock.now_ms();
                match response
                    .retry_after
                    .as_deref()
                    .and_then(|header| retry_after_ms(header.trim(), now))
                {
                    Some(ms) => Fault::Passing {
                        cause: format!("{cause} (retry after {ms} ms)"),
                        retry_after_ms: ms,
                    },
                    None => Fault::passing(cause),
                }
            }
            300..=399 => Fault::last(format!(
                "{cause}. Redirects are not followed: check model.baseUrl"
            )),
            404 => Fault::last(format!(
                "{cause}. Check the route's address and the model's name"
            )),
            401 | 403 => Fault::last(format!("{cause}. Check the route's key")),
            400 if response.body.contains("reasoning_effort") => Fault::last(format!(
                "{cause}. Try model.protocol = \"openai-responses\""
            )),
            _ => Fault::last(cause),
        }
    }

    /// Doubles each time. The clock adds up to a tenth, so that reviews that failed together do not retry together.
    fn next_backoff_ms(&mut self) -> u32 {
        let wait_ms = self.backoff_ms;
        self.backoff_ms = (wait_ms * 2).min(MAX_BACKOFF_MS);
        wait_ms + (self.job.clock.now_ms() % u64::from(wait_ms / 10)) as u32
    }
}

impl Fault {
    fn passing(cause: impl ToString) -> Self {
        Self::Passing {
            cause: cause.to_string(),
            retry_after_ms: 0,
        }
    }

    fn last(cause: impl Into<String>) -> Self {
        Self::Final(Failure::new(Stage::Model, cause))
    }
}

impl From<ModelError> for Fault {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::TimedOut => Self::passing("the model did not answer in time"),
            ModelError::Unreachable(cause) => {
                Self::passing(format!("the model cannot be reached: {cause}"))
            }
            ModelError::Refused(cause) => Self::last(cause),
            ModelError::Cancelled => Self::Final(Failure::cancelled(Stage::Model)),
        }
    }
}

/// `Retry-After` is a number of seconds or an HTTP date. The casts saturate.
fn retry_after_ms(header: &str, now: u64) -> Option<u32> {
    if let Ok(seconds) = header.parse::<f64>() {
        return Some((seconds * 1000.0).ceil() as u32);
    }
    let date = DateTimeParser::new().parse_timestamp(header).ok()?;
    Some((date.as_millisecond() as f64 - now as f64) as u32)
}

fn estimate(sent: &str, received: &str) -> Tokens {
    let tokens = |text: &str| text.len().div_ceil(BYTES_PER_TOKEN) as u64;
    Tokens {
        input: tokens(sent),
        cached_input: 0,
        output: tokens(received),
    }
}
