//! The model's tier: rounds of investigation that end in a verdict or a technical failure.

mod attempts;
mod deadline;
mod investigate;
mod lines;
mod policy;
mod prompt;
mod queue;
mod schemas;
mod trusted;
mod wire;

use proctor_base::Job;
use proctor_base::paths::AbsPath;
use proctor_base::ports::Model;
use proctor_session::Action;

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
    /// That record is not whole.
    pub(crate) is_shortened: bool,
    pub(crate) hazards: &'a [String],
}

pub(crate) struct Verdict {
    pub(crate) assessment: Assessment,
    /// The model did not see all that the user said.
    pub(crate) is_on_shortened_instructions: bool,
}

impl Case<'_> {
    /// Where the call would run, with links resolved and a shell's own `workdir` followed.
    fn folder(&self, job: Job) -> AbsPath {
        match &self.request.action {
            Action::Shell {
                workdir: Some(workdir),
                ..
            } => job.context.cwd.join(workdir),
            _ => job.context.cwd.clone(),
        }
    }
}

/// Asks the model for a verdict. `figures` says what was sent and spent, however it ends.
pub(crate) fn consult(
    job: Job,
    model: &dyn Model,
    case: &Case,
    deadline: Deadline,
    figures: &mut ModelDiagnostics,
) -> Result<Verdict, Failure> {
    let mut conversation = Conversation::new(model.route(), policy::load(job)?);
    let prompt = Prompt::new(job, case)?;
    // Before the queue, so that a request that can never be sent does not wait for its turn.
    let mut request = prompt.fit(&conversation, figures)?;
    let (_place, deadline) = queue::enter(job, model, deadline)?;

    let mut attempts = Attempts::new(job, model, deadline);
    let (mut round, rounds) = (1, job.settings.review.max_review_rounds.get());
    loop {
        match attempts.send(&mut conversation, &request.body, figures)? {
            Step::Verdict(assessment) => {
                let is_on_shortened_instructions = case.is_shortened || request.is_shortened;
                return Ok(Verdict {
                    assessment,
                    is_on_shortened_instructions,
                });
            }
            Step::Investigate(_) if round == rounds => break,
            Step::Investigate(turn) => {
                round += 1;
                figures.tool_calls += turn.calls.len() as u32;
                let results = investigate::answer(job, &case.folder(job), &turn.calls);
                conversation.extend(turn, results);
            }
            Step::AskPlainly => {}
        }
        request = prompt.fit(&conversation, figures)?;
    }
    Err(Failure::new(
        Stage::Model,
        format!("the model gave no verdict in review.maxReviewRounds ({rounds})"),
    ))
}
