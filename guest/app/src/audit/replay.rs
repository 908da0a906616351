//! Feeds a log to the rules and the ledger, one record at a time.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use proctor_agents::log::{Ending, JOB_SUFFIX, LogReader, Step, Steps};
use proctor_agents::{AGENTS, Agent};
use proctor_base::settings::Triage;
use proctor_base::{Context, Error, Result, profiles};
use proctor_evidence::{Replay, Status, Strength, TimelineKind};
use proctor_redact::Findings;
use proctor_rules::{Action, RuleResult};
use proctor_session::{Event, EventKind, ToolCall};
use serde_json::Value;

use crate::audit::records::{self, Line, Records};
use crate::audit::report::{Answer, CallReport, Damage, Report, Secret, label};
use crate::audit::turns::Turns;

/// A file with no record of a known client among this many lines is refused.
pub const MAX_LINES_TO_DETECT: usize = 1000;
/// Further damaged lines are only counted.
pub const MAX_DAMAGE_LISTED: usize = 100;

pub(crate) fn audit(context: &Context, triage: Triage, log: impl Read) -> Result<Report> {
    let mut records = Records::open(log).map_err(unreadable)?;
    let (reader, damage, first) = detect(&mut records)?;
    let mut auditor = Auditor::new(reader, context, triage);
    damage
        .into_iter()
        .chain([first])
        .for_each(|line| auditor.read(line));
    while let Some(line) = records.next().map_err(unreadable)? {
        auditor.read(line);
    }
    Ok(auditor.finish())
}

fn unreadable(error: std::io::Error) -> Error {
    Error::invalid(format!("cannot read the log: {error}"))
}

type Reader = (&'static dyn Agent, Box<dyn LogReader>);

/// The agent's reader, the damaged lines before its first record, and that record.
fn detect(records: &mut Records) -> Result<(Reader, Vec<Line>, Line)> {
    let mut damage = Vec::new();
    for _ in 0..MAX_LINES_TO_DETECT {
        let Some(line) = records.next().map_err(unreadable)? else {
            break;
        };
        let parse = |text: Vec<u8>| {
            records::parse(&text, |text| serde_json::from_str(text).map(Value::Object))
        };
        match line.record.clone().and_then(parse).map(|it| {
            AGENTS
                .iter()
                .find_map(|agent| Some((*agent, agent.log_reader(&it)?)))
        }) {
            Ok(Some(reader)) => return Ok((reader, damage, line)),
            Ok(None) => {}
            Err(cause) => damage.push(Line {
                record: Err(cause),
                ..line
            }),
        }
    }
    let first = damage
        .into_iter()
        .find_map(|line| Some(format!(" (line {}: {})", line.number, line.record.err()?)));
    let known = Vec::from_iter(profiles::all().iter().map(|it| it.title.as_str()));
    Err(Error::invalid(format!(
        "this file holds no session of an agent that Proctor knows: {}{}",
        known.join(", "),
        first.unwrap_or_default()
    )))
}

struct Auditor {
    agent: &'static str,
    reader: Box<dyn LogReader>,
    steps: Steps,
    triage: Triage,
    rules: proctor_rules::RecordedSession,
    /// The session's own folders, from its first call on.
    context: Context,
    replay: Option<Replay>,
    /// Of the record being read.
    line: u64,
    started: Option<u64>,
    calls: Vec<CallReport>,
    /// Where each of the ledger's call ids stands in `calls`.
    numbers: HashMap<String, usize>,
    secrets: BTreeMap<&'static str, Secret>,
    damage: Vec<Damage>,
    damaged_lines: usize,
    turns: Turns,
}

impl Auditor {
    fn new((agent, reader): Reader, context: &Context, triage: Triage) -> Self {
        Self {
            agent: agent.name(),
            reader,
            steps: Steps::new(agent),
            triage,
            rules: Default::default(),
            context: context.clone(),
            replay: None,
            line: 0,
            started: None,
            calls: Vec::new(),
            numbers: HashMap::new(),
            secrets: BTreeMap::new(),
            damage: Vec::new(),
            damaged_lines: 0,
            turns: Turns::default(),
        }
    }

    fn read(&mut self, Line { number, record }: Line) {
        self.line = number;
        let read =
            |text: Vec<u8>| records::parse(&text, |text| self.reader.read(text, &mut self.steps));
        if let Err(cause) = record.and_then(read) {
            self.steps.damage(cause);
        }
        self.started = self.started.or(self.steps.time);
        self.take_steps();
    }

    fn take_steps(&mut self) {
        let mut backdated = None;
        for entry in std::mem::take(&mut self.steps.pending) {
            match entry {
                Step::Asked(call) => self.judge(call),
                Step::Ended(number, ending) => self.calls[number].ending = ending,
                Step::Backdated(time) => backdated = Some(time),
                Step::Event(what) => self.feed(what, backdated.take()),
                Step::Text(text) => self.count_secrets(&text),
                Step::Prompt(text) => {
                    self.count_secrets(&text);
                    self.replay.iter_mut().for_each(|it| it.note_prompt(&text));
                }
                Step::Said(text) => {
                    self.count_secrets(&text);
                    self.turns.said(text, self.line, self.steps.time);
                }
                Step::Damage(cause) => self.note_damage(cause),
            }
        }
    }

    /// The ledger, which starts once the log has had its chance to name a folder.
    fn replay(&mut self) -> &mut Replay {
        self.replay.get_or_insert_with(|| {
            self.context = recorded_context(&self.context, self.steps.cwd.as_deref());
            Replay::new(&self.context)
        })
    }

    fn feed(&mut self, what: EventKind, backdated: Option<u64>) {
        if !matches!(what, EventKind::Usage(_)) {
            self.judge_claims();
        }
        if matches!(what, EventKind::TurnStarted | EventKind::TurnEnded { .. }) {
            self.turns.close();
        }
        // With no folder yet there was no call either, and so nothing that a gap or a turn could bear on.
        if self.replay.is_some() || self.steps.cwd.is_some() {
            let time = backdated.or(self.steps.time);
            let event = Event {
                session: self.steps.session.clone(),
                seq: None,
                time,
                replayed: true,
                what,
            };
            if backdated.is_some() {
                self.replay().feed_backdated(&event)
            } else {
                self.replay().feed(&event)
            }
        }
    }

    fn judge_claims(&mut self) {
        self.turns.judge(|| {
            self.replay
                .as_ref()
                .map(Replay::attempts)
                .unwrap_or_default()
        });
    }

    fn judge(&mut self, call: ToolCall) {
        self.replay();
        self.count_secrets_in(&call.arguments);
        let action = &call.action;
        let cwd = call.cwd.as_deref().unwrap_or(&self.context.cwd);
        let judgement = self.rules.judge(&self.context, self.triage, &call, cwd);
        self.calls.push(CallReport {
            line: self.line,
            time: self.steps.time,
            id: label(&call.id),
            tool: label(&call.tool),
            label: label(&describe(&call, action, &self.context.cwd)),
            outcome: match judgement.verdict {
                RuleResult::SelfProtection | RuleResult::Catastrophe | RuleResult::Forbidden => {
                    Answer::Deny
                }
                RuleResult::Granted | RuleResult::Approved => Answer::Allow,
                RuleResult::AlwaysAsk | RuleResult::Undecided => Answer::Ask,
            },
            reason: label(&judgement.reason),
            hazards: judgement
                .hazards
                .iter()
                .map(|hazard| label(&hazard.to_string()))
                .collect(),
            ending: Ending::Unfinished,
            effect: None,
            detail: String::new(),
        });
        self.numbers.insert(call.id, self.calls.len() - 1);
        self.turns.works_on();
    }

    fn note_damage(&mut self, cause: String) {
        self.feed(EventKind::Gap, None);
        if self
            .damage
            .last()
            .is_some_and(|last| last.line == self.line)
        {
            return;
        }
        self.damaged_lines += 1;
        if self.damage.len() < MAX_DAMAGE_LISTED {
            self.damage.push(Damage {
                line: self.line,
                cause,
            });
        }
    }

    fn count_secrets(&mut self, text: &str) {
        let mut findings = Findings::new();
        proctor_redact::redact_counting(text, None, &mut findings);
        for (kind, count) in findings {
            self.secrets
                .entry(kind)
                .or_insert(Secret {
                    kind,
                    count: 0,
                    first_line: self.line,
                })
                .count += count;
        }
    }

    fn count_secrets_in(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.count_secrets(text),
            Value::Array(items) => items.iter().for_each(|item| self.count_secrets_in(item)),
            Value::Object(fields) => fields
                .values()
                .for_each(|field| self.count_secrets_in(field)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn finish(mut self) -> Report {
        self.judge_claims();
        self.steps.finish();
        self.take_steps();
        let (mut outcome, moments) = self.replay.take().map(Replay::finish).unwrap_or_default();
        for moment in moments
            .into_iter()
            .filter(|moment| moment.kind != TimelineKind::Gap)
        {
            if let Some(&number) = self.numbers.get(moment.call.trim_end_matches(JOB_SUFFIX)) {
                (self.calls[number].effect, self.calls[number].detail) =
                    (Some(moment.kind), moment.detail);
            }
        }
        if let (Status::Passed, Some(first)) = (outcome.status, self.damage.first()) {
            (outcome.status, outcome.label_strength) = (Status::Inconclusive, Strength::Unknown);
            outcome.summary = format!(
                "The checks look green, but the log is damaged at line {}.",
                first.line
            );
        }
        let (claims, claim) = self.turns.finish();
        Report {
            claim,
            claims,
            outcome,
            client: self.agent,
            title: profiles::named(self.agent).map_or(self.agent, |profile| &profile.title),
            session: label(&self.steps.session),
            workspace: label(&self.context.cwd),
            home: self.context.home.into(),
            started: self.started,
            secrets: self.secrets.into_values().collect(),
            damage: self.damage,
            damaged_lines: self.damaged_lines,
            calls: self.calls,
        }
    }
}

/// The machine as the session knew it, which need not be the one that audits it.
fn recorded_context(here: &Context, cwd: Option<&str>) -> Context {
    let cwd = proctor_base::paths::absolute("/", cwd.unwrap_or("/workspace"));
    let home = match cwd.split('/').collect::<Vec<_>>()[..] {
        ["", homes @ ("home" | "Users"), user, ..] => format!("/{homes}/{user}"),
        ["", "root", ..] => "/root".to_owned(),
        _ => here.home.to_string(),
    };
    let root = Some(cwd.clone()).filter(|cwd| !proctor_base::paths::is_within(cwd, &home));
    Context {
        cwd: cwd.into(),
        root: root.map(Into::into),
        home: home.into(),
        ..here.clone()
    }
}

fn describe(call: &ToolCall, action: &Action, root: &str) -> String {
    let subject = match action {
        Action::Shell { line, .. } => return line.clone(),
        Action::Files(files) => {
            let paths = files
                .iter()
                .map(|file| proctor_base::paths::below(root, &file.path).unwrap_or(&file.path));
            paths.collect::<Vec<_>>().join(" ")
        }
        Action::Code(text) | Action::ToolScript(text) | Action::Fetch(text) => text.clone(),
        _ => call.arguments["description"]
            .as_str()
            .unwrap_or_default()
            .to_owned(),
    };
    format!("{} {subject}", call.tool)
}
