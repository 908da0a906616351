//! What a report page shows. Every string may be raw and untrusted: rendering redacts, shortens and escapes it.

pub use proctor_evidence::Status;

/// One report, of a contract or of a recorded session.
#[derive(Debug, Clone, Default)]
pub struct Page {
    /// The goal, or which session this is.
    pub title: String,
    /// The answer to "is it done?".
    pub status: Status,
    /// One sentence that says why.
    pub summary: String,
    /// Short names and values, shown under the verdict.
    pub facts: Vec<(String, String)>,
    /// What the person should look at, most urgent first. The page adds the timeline's denials and hazards, its
    /// edits after the last green run, and nothing else.
    pub attention: Vec<Notice>,
    /// The criteria or, with no contract, the checks that ran.
    pub criteria: Vec<Criterion>,
    /// Oldest first.
    pub timeline: Vec<PageEntry>,
    /// How many calls `timeline` leaves out.
    pub omitted: usize,
    /// The home folder, which the page masks.
    pub home: String,
}

/// One thing that needs a look.
#[derive(Debug, Clone, Default)]
pub struct Notice {
    /// `Failed` is shown as urgent.
    pub status: Status,
    /// What happened.
    pub headline: String,
    /// More about it, or what would settle it. May be empty.
    pub detail: String,
}

/// One criterion with its evidence. Empty text is left out.
#[derive(Debug, Clone, Default)]
pub struct Criterion {
    /// What must hold.
    pub description: String,
    /// Whether it does.
    pub status: Status,
    /// Why.
    pub reason: String,
    /// What would settle it.
    pub remedy: String,
    /// Whether the evidence is about the present content, if that can be said.
    pub fresh: Option<bool>,
    /// Short details of the evidence, such as `12 passed` or `strong`.
    pub details: Vec<String>,
}

/// One tool call, or one thing that the agent said.
#[derive(Debug, Clone, Default)]
pub struct PageEntry {
    /// Milliseconds since the Unix epoch.
    pub at_ms: Option<u64>,
    /// What it did.
    pub step: Step,
    /// The command, or the tool and its path. Text in it is shown as code.
    pub label: String,
    /// A result or a reason. May be empty.
    pub note: String,
    /// The reviewer denied it or, in a replay, would have.
    pub denied: bool,
    /// Named hazards.
    pub hazards: Vec<String>,
}

/// What a call did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Step {
    /// Anything else. Runs of these are folded away, unless denied or hazardous.
    #[default]
    Call,
    /// It changed files, or may have.
    Edit,
    /// A test, build or lint run.
    Check(Status),
    /// The agent said that the work is done.
    Claim,
}
