//! The order of the tiers: self-protection, one-time approvals, catastrophes and prohibitions, standing grants,
//! approving rules, the model.

use proctor_base::ports::Model;
use proctor_base::settings::FailureMode;
use proctor_base::{Job, Result, digest, text};
use proctor_rules::{Hazard, Judgement, Restriction, RuleResult, Rules};
use proctor_session::{Scope, ToolCall};

use crate::call::Call;
use crate::failure::Failure;
use crate::finding::Finding;
use crate::instructions::Recorded;
use crate::model::{Case, Deadline, Verdict, consult};
use crate::{
    DecidedBy, Instruction, ModelDiagnostics, Permission, Risk, Source, Stage, approvals,
    instructions, log, own_files, restrictions, standing,
};

/// Further hazards are only counted.
const MAX_HAZARDS: usize = 16;
const MAX_HAZARD_CHARS: usize = 300;
/// How far back the log is searched for a hook session's recent calls.
const RECENT_CALLS: usize = 32;

pub(crate) fn decide(
    job: Job,
    model: Option<&dyn Model>,
    call: &Call,
    scopes: Result<Vec<Scope>>,
) -> Finding {
    let (judgement, store) = judge(job, call, scopes);
    let hazards = describe(&judgement.hazards);
    let by =
        |decided_by, outcome, stage| Finding::new(outcome, decided_by, stage, &judgement.reason);

    let finding = if judgement.verdict == RuleResult::SelfProtection {
        by(DecidedBy::Rule, Permission::Deny, Stage::SelfProtection)
    } else {
        match (
            store.and_then(|()| approvals::use_up(job, &call.digest)),
            judgement.verdict,
            model,
        ) {
            (Ok(true), ..) => Finding::new(
                Permission::Allow,
                DecidedBy::Grant,
                Stage::Approval,
                "the user approved it, once",
            ),
            (_, RuleResult::Catastrophe | RuleResult::Forbidden, _) => {
                by(DecidedBy::Rule, Permission::Deny, Stage::Rules)
            }
            (_, RuleResult::AlwaysAsk, _) => by(DecidedBy::Rule, Permission::Ask, Stage::Rules),
            (Err(error), ..) => Finding::store_failed(error),
            (_, RuleResult::Granted, _) => by(DecidedBy::Grant, Permission::Allow, Stage::Rules),
            (_, RuleResult::Approved, _) => by(DecidedBy::Rule, Permission::Allow, Stage::Rules),
            (.., Some(model)) => ask_model(job, model, call, &hazards),
            (.., None) => by(DecidedBy::None, Permission::Ask, Stage::Rules),
        }
    };
    Finding {
        hazards,
        own_files: judgement.own_files,
        elapsed_ms: job.clock.now_ms().saturating_sub(call.started_at),
        ..finding
    }
}

/// The rules' judgement, and whether they could read all that they need. Without the store they still find catastrophes.
fn judge(job: Job, call: &Call, scopes: Result<Vec<Scope>>) -> (Judgement, Result<()>) {
    let (standing, restrictions, own_files) = (
        standing::all(job),
        restrictions(job, call),
        own_files::all(job),
    );
    let rules = Rules {
        scopes: scopes.as_deref().unwrap_or_default(),
        standing: standing.as_deref().unwrap_or_default(),
        restrictions: restrictions.as_deref().unwrap_or_default(),
        own_files: own_files.as_deref().unwrap_or_default(),
        ..Rules::new(job.context, job.workspace, job.settings.review.triage)
    };
    let request = call.request;
    let tool_call = ToolCall {
        tool: request.tool.clone(),
        action: request.action.clone(),
        leaves_sandbox: request.leaves_sandbox,
        ..ToolCall::default()
    };
    let judgement = rules.judge(&tool_call, &job.context.cwd);
    (
        judgement,
        standing
            .and(scopes)
            .and(restrictions)
            .and(own_files)
            .map(drop),
    )
}

/// What the session's instructions forbid by name: those recorded for a hook, and those that the request brings.
fn restrictions(job: Job, call: &Call) -> Result<Vec<Restriction>> {
    let mut known = match call.request.hook {
        Some(_) => instructions::recorded_restrictions(job, &call.request.session)?,
        None => Vec::new(),
    };
    for said in call
        .request
        .context
        .iter()
        .filter(|said| said.source.is_trusted())
    {
        restrictions::note(&mut known, said.source, &said.text);
    }
    Ok(known)
}

fn describe(hazards: &[Hazard]) -> Vec<String> {
    // The target is redacted alone: after a phrase that ends in "secret:", it would be taken for one.
    let named = hazards.iter().map(|hazard| Hazard {
        target: text::label(&hazard.target, MAX_HAZARD_CHARS),
        ..*hazard
    });
    let rest =
        (hazards.len() > MAX_HAZARDS).then(|| format!("and {} more", hazards.len() - MAX_HAZARDS));
    named
        .take(MAX_HAZARDS)
        .map(|hazard| hazard.to_string())
        .chain(rest)
        .collect()
}

fn ask_model(job: Job, model: &dyn Model, call: &Call, hazards: &[String]) -> Finding {
    let settings = &job.settings.review;
    let mut figures = ModelDiagnostics {
        budget_bytes: settings.max_input_bytes.get(),
        ..ModelDiagnostics::default()
    };
    let verdict = recorded_context(job, call).and_then(|recorded| {
        let case = Case {
            request: call.request,
            recorded: &recorded.texts,
            is_shortened: recorded.is_shortened,
            hazards,
        };
        consult(
            job,
            model,
            &case,
            Deadline::after(job, call.started_at),
            &mut figures,
        )
    });
    let finding = match verdict {
        Ok(verdict) => follow(
            job,
            verdict,
            !hazards.is_empty() || call.request.leaves_sandbox,
        ),
        Err(failure) => Finding::failed(failure, settings.technical_failure_mode),
    };
    Finding {
        consulted: Some((model.route(), figures)),
        ..finding
    }
}

/// A model's verdict stands, except where it is the person's to decide.
fn follow(
    job: Job,
    Verdict {
        assessment,
        is_on_shortened_instructions,
    }: Verdict,
    is_hazardous: bool,
) -> Finding {
    let is_risky = is_hazardous || assessment.risk_level == Risk::High;
    let finding = Finding::assessed(assessment);
    match finding.outcome {
        // What was cut may have forbidden it.
        Permission::Allow if is_risky && is_on_shortened_instructions => Finding {
            outcome: Permission::Ask,
            reason: "Your instructions are longer than review.maxInputBytes has room for, so the model saw only part of them and cannot approve this.".into(),
            ..finding
        },
        Permission::Deny if job.settings.review.model_denial_mode == FailureMode::AskUser => Finding { outcome: Permission::Ask, ..finding },
        _ => finding,
    }
}

/// What a hook cannot send: the session's trusted text and, as facts, its recent calls.
fn recorded_context(job: Job, call: &Call) -> Result<Recorded, Failure> {
    if call.request.hook.is_none() {
        return Ok(Recorded::default());
    }
    let session = digest::id(&[&call.request.session]);
    let earlier = log::recent_decisions(job, RECENT_CALLS)?
        .into_iter()
        .rev()
        .filter(|logged| logged.session == session);
    let mut context = instructions::recorded(job, &call.request.session)?;
    context.texts.extend(earlier.map(|logged| Instruction {
        source: Source::Tool,
        text: format!(
            "Earlier call (decision: {}): {} {}",
            logged.outcome, logged.tool, logged.label
        ),
    }));
    Ok(context)
}
