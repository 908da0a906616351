//! The model's tier: rounds of investigation that end in a verdict or a technical failure.

mod attempts;
mod deadline;
mod investigate;
mod policy;
mod prompt;
mod queue;
mod wire;

use proctor_base::Job;
use proctor_base::ports::Model;

use self::attempts::{Attempts, Step};
pub(crate) use self::deadline::Deadline;
use self::prompt::Prompt;
use self::wire::Conversation;
use crate::failure::Failure;
use crate::{Assessment, Instruction, ModelDiagnostics, Request, Stage};

/// All that the model is shown about one call.
pub(crate) struct Case<'a> {
    pub(crate) request: &'a Request,
    /// What Proctor itself recorded of the session. It precedes the request's own context.
    pub(crate) recorded: &'a [Instruction],
    pub(crate) hazards: &'a [String],
}

/// Asks the model for a verdict. `figures` says what was sent and spent, however it ends.
pub(crate) fn consult(
    job: Job,
    model: &dyn Model,
    case: &Case,
    deadline: Deadline,
    figures: &mut ModelDiagnostics,
) -> Result<Assessment, Failure> {
    let mut conversation = Conversation::new(model.route(), policy::load(job)?);
    let prompt = Prompt::new(job, case)?;
    // Before the queue, so that a request that can never be sent does not wait for its turn.
    let mut body = prompt.fit(&conversation, figures)?;
    let _place = queue::enter(job, model, deadline)?;

    let mut attempts = Attempts::new(job, model, deadline);
    let rounds = job.settings.review.max_review_rounds.get();
    for round in 1..=rounds {
        match attempts.send(&conversation, &body, figures)? {
            Step::Verdict(assessment) => return Ok(assessment),
            Step::Investigate(turn) if round < rounds => {
                figures.tool_calls += turn.calls.len() as u32;
                let results = investigate::answer(job, &case.request.cwd, &turn.calls);
                conversation.extend(turn, results);
                body = prompt.fit(&conversation, figures)?;
            }
            Step::Investigate(_) => {}
        }
    }
    Err(Failure::new(
        Stage::Model,
        format!("the model gave no verdict in review.maxReviewRounds ({rounds})"),
    ))
}
