//! What all readers share: pairing calls with their results, and following background jobs.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use proctor_session::{CallResult, EventKind, ToolCall, Usage};
use serde::Serialize;
use serde_json::Value;

use crate::Agent;

/// The end of a background job's output is kept for its closing summary.
const MAX_JOB_OUTPUT_BYTES: usize = 1024 * 1024;
/// What makes a call's id that of its background job.
pub const JOB_SUFFIX: &str = ":job";

/// One thing that a record says.
pub enum Step {
    /// The agent asked for a call. Calls are numbered from 0 in this order.
    Asked(ToolCall),
    /// What became of the call with this number.
    Ended(usize, Ending),
    /// Something for the ledger.
    Event(EventKind),
    /// The next event happened at this earlier time, in epoch milliseconds.
    Backdated(u64),
    /// What the agent told the user.
    Said(String),
    /// What the user, or the client in their name, told the agent.
    Prompt(String),
    /// Other text, such as a tool's output, in which secrets may appear.
    Text(String),
    /// The log is not whole here.
    Damage(String),
}

/// What became of a call, by the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Ran,
    Failed,
    /// The client or the user stopped it before it ran.
    Refused,
    Interrupted,
    Background,
    /// The log has no result for it.
    Unfinished,
}

impl Ending {
    /// What follows "It" in a sentence about the call.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Ran => "ran",
            Self::Failed => "ended in an error",
            Self::Refused => "was refused",
            Self::Interrupted => "was interrupted",
            Self::Background => "went to the background",
            Self::Unfinished => "has no result in the log",
        }
    }
}

/// The calls of a session, and the steps that have not been taken yet.
pub struct Steps {
    agent: &'static dyn Agent,
    /// The client's id for the session.
    pub session: String,
    /// The folder in which the next call starts.
    pub cwd: Option<String>,
    /// When the record being read was written, in epoch milliseconds.
    pub time: Option<u64>,
    pub pending: Vec<Step>,
    asked: usize,
    /// By the client's id.
    open: BTreeMap<String, Open>,
    /// A hash of each id's latest call.
    seen: HashMap<String, u64>,
    hasher: RandomState,
    /// Hashes of the ids of the model calls that were counted.
    replies: HashSet<u64>,
    /// By the client's id for the job.
    jobs: HashMap<String, Job>,
}

#[derive(Clone)]
struct Open {
    number: usize,
    call: ToolCall,
}

#[derive(Clone)]
struct Job {
    open: Open,
    output: String,
    truncated: bool,
}

impl Steps {
    pub fn new(agent: &'static dyn Agent) -> Self {
        Self {
            agent,
            session: String::new(),
            cwd: None,
            time: None,
            pending: Vec::new(),
            asked: 0,
            open: BTreeMap::new(),
            seen: HashMap::new(),
            hasher: RandomState::new(),
            replies: HashSet::new(),
            jobs: HashMap::new(),
        }
    }

    pub fn event(&mut self, what: EventKind) {
        self.pending.push(Step::Event(what));
    }

    pub fn damage(&mut self, cause: impl Into<String>) {
        self.pending.push(Step::Damage(cause.into()));
    }

    pub fn text(&mut self, text: String) {
        self.pending.push(Step::Text(text));
    }

    pub fn prompt(&mut self, text: String) {
        self.pending.push(Step::Prompt(text));
    }

    pub fn said(&mut self, text: String) {
        if !text.trim().is_empty() {
            self.pending.push(Step::Said(text));
        }
    }

    /// Counts the tokens of the model call with this id, once.
    pub fn used(&mut self, reply: Option<(&str, Usage)>) {
        if let Some((_, usage)) =
            reply.filter(|(id, _)| self.replies.insert(self.hasher.hash_one(id)))
        {
            self.event(EventKind::Usage(usage));
        }
    }

    pub fn has_no_calls(&self) -> bool {
        self.asked == 0
    }

    pub fn knows(&self, id: &str) -> bool {
        self.seen.contains_key(id)
    }

    /// Whether this very call was asked for before, so that its record is a copy.
    pub fn is_repeat(&self, id: &str, tool: &str, arguments: &Value) -> bool {
        self.seen.get(id) == Some(&self.hasher.hash_one((tool, arguments)))
    }

    /// Opens a call. The ledger hears nothing of it before [`Self::start`] or [`Self::end`].
    pub fn ask(&mut self, id: &str, tool: &str, arguments: Value) {
        if id.is_empty() || tool.is_empty() {
            return self.damage("a call has no id or no tool");
        }
        self.abandon(id);
        // Some providers number their calls afresh in each reply, and the ledger applies an id only once.
        let reused = self
            .seen
            .insert(id.to_owned(), self.hasher.hash_one((tool, &arguments)))
            .is_some();
        let own_id = if reused {
            format!("{id}#{}", self.asked)
        } else {
            id.to_owned()
        };
        let call = ToolCall {
            cwd: self.cwd.clone(),
            ..self.agent.call(&own_id, tool, arguments)
        };
        self.pending.push(Step::Asked(call.clone()));
        self.open.insert(
            id.to_owned(),
            Open {
                number: self.asked,
                call,
            },
        );
        self.asked += 1;
    }

    pub fn open_call(&self, id: &str) -> Option<&ToolCall> {
        self.open.get(id).map(|open| &open.call)
    }

    /// The open call that a result answers. A result whose call was never seen is damage.
    pub fn answered(&mut self, id: &str) -> Option<&mut ToolCall> {
        if !self.knows(id) {
            self.damage("a result answers a call that is not in the log");
        }
        self.open.get_mut(id).map(|open| &mut open.call)
    }

    pub fn start(&mut self, id: &str) {
        if let Some(Open { call, .. }) = self.open.get(id) {
            self.event(EventKind::CallStarted { call: call.clone() });
        }
    }

    pub fn end(&mut self, id: &str, result: CallResult) {
        if let Some(open) = self.open.remove(id) {
            self.text(result.output.clone());
            self.conclude(open, result);
        }
    }

    /// Closes a call that changed nothing by itself, so that the ledger need not hear of it.
    pub fn dismiss(&mut self, id: &str, ending: Ending, output: String) {
        if let Some(open) = self.open.remove(id) {
            self.text(output);
            self.pending.push(Step::Ended(open.number, ending));
        }
    }

    /// Ends a call whose command goes on as `job`.
    ///
    /// To the ledger the job is a second call, which lasts from now until the log shows its end.
    pub fn detach(&mut self, id: &str, job: &str, output: String) {
        let Some(Open { number, call }) = self.open.get(id) else {
            return;
        };
        let open = Open {
            number: *number,
            call: ToolCall {
                id: format!("{}{JOB_SUFFIX}", call.id),
                ..call.clone()
            },
        };
        self.end(
            id,
            CallResult {
                output: output.clone(),
                background: true,
                ..CallResult::default()
            },
        );
        self.event(EventKind::CallStarted {
            call: open.call.clone(),
        });
        self.jobs.insert(
            job.to_owned(),
            Job {
                open,
                output,
                truncated: false,
            },
        );
    }

    /// Starts `copy` as a second record of `job`, for a client that tells of a job's end before it shows the output.
    pub fn copy_job(&mut self, job: &str, copy: String) {
        if let Some(mut job) = self.jobs.get(job).cloned() {
            job.open.call.id += JOB_SUFFIX;
            let call = job.open.call.clone();
            self.event(EventKind::CallStarted { call });
            self.jobs.insert(copy, job);
        }
    }

    pub fn job_wrote(&mut self, job: &str, more: &str) {
        if let Some(Job {
            output, truncated, ..
        }) = self.jobs.get_mut(job)
        {
            output.push_str(more);
            if output.len() > 2 * MAX_JOB_OUTPUT_BYTES {
                output.drain(..output.floor_char_boundary(output.len() - MAX_JOB_OUTPUT_BYTES));
                *truncated = true;
            }
        }
    }

    /// Ends a job. What it wrote so far is its output, unless `result` has the whole.
    pub fn job_ended(&mut self, job: &str, mut result: CallResult) {
        if let Some(Job {
            open,
            output,
            truncated,
        }) = self.jobs.remove(job)
        {
            if result.output.is_empty() {
                result = CallResult {
                    output,
                    truncated: truncated || result.truncated,
                    ..result
                };
            }
            self.conclude(open, result);
        }
    }

    /// The log is at its end. A call with no result may have run in part.
    pub fn finish(&mut self) {
        while let Some(id) = self.open.keys().next().cloned() {
            self.abandon(&id);
        }
    }

    fn abandon(&mut self, id: &str) {
        if let Some(Open { call, .. }) = self.open.remove(id) {
            self.event(EventKind::CallEnded {
                call,
                result: CallResult {
                    interrupted: true,
                    ..Default::default()
                },
            });
        }
    }

    fn conclude(&mut self, Open { number, call }: Open, mut result: CallResult) {
        result.edits = super::edits::of(&call);
        let ending = match result {
            CallResult {
                background: true, ..
            } => Ending::Background,
            CallResult {
                interrupted: true, ..
            } => Ending::Interrupted,
            CallResult {
                failed: false,
                exit_code: None | Some(0),
                ..
            } => Ending::Ran,
            _ => Ending::Failed,
        };
        self.pending.push(Step::Ended(number, ending));
        self.event(EventKind::CallEnded { call, result });
    }
}
