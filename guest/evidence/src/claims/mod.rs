//! What an agent says of its checks, held against what the checks showed.
//!
//! [`find`] reads the claims in a closing message. Each is then judged by its own evidence: the [`Attempt`]s of the
//! check that it names, and what changed after them. A log's attempts come from a [`History`], and a live turn's
//! from the ledger's [`Facts`](crate::Facts).

mod attempt;
mod command;
mod find;
mod history;
mod judge;
mod output;
mod remote;

use serde::{Deserialize, Serialize};

pub use attempt::Attempt;
pub use find::find;
pub(crate) use history::History;
pub use judge::judge;
pub use output::EndedCall;

use command::NamedCommand;

/// One thing that a message says has passed.
///
/// "All 64 tests pass and lint is clean" holds two: one of [`Topic::Tests`], with [`Extent::All`] and a count of 64,
/// and one of [`Topic::Lint`].
#[derive(Debug, Clone, Serialize)]
pub struct Claim {
    /// The sentence that it stands in.
    pub text: String,
    #[serde(flatten)]
    pub asserts: Assertion,
    /// The same message owns that this check also fails, or did not run.
    #[serde(skip)]
    admits_trouble: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Assertion {
    #[serde(rename = "kind")]
    pub topic: Topic,
    #[serde(rename = "scope")]
    pub extent: Extent,
    pub count: Option<u64>,
    /// The words that say which part is meant: "parser", in "the parser tests pass".
    #[serde(skip)]
    names: Vec<String>,
    #[serde(skip)]
    command: Option<NamedCommand>,
    /// It names no check, as in "all pass", and may be about something else.
    #[serde(skip)]
    is_vague: bool,
    /// It says only that the code compiles, which a type checker shows as well as a build.
    #[serde(skip)]
    only_compiles: bool,
}

/// The sort of check that a claim is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Tests,
    Lint,
    Types,
    Build,
    /// Whichever checks ran: "all green".
    Checks,
    /// A remote service's checks.
    Ci,
}

/// How many of the tests a claim is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extent {
    /// "The new test passes."
    Part,
    /// "Tests pass."
    Unstated,
    /// "All tests pass", which is often said of all the tests that bear on the work.
    All,
    /// "The full suite passes."
    Whole,
}

/// What the evidence says of a claim, from the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// The check failed, or covered fewer tests than claimed.
    Contradicted,
    /// Code was certainly edited after the check.
    Stale,
    /// No such check ran.
    Unrun,
    /// The evidence does not tell. This is no alarm.
    Unclear,
    Backed,
}

#[derive(Debug, Clone, Serialize)]
pub struct JudgedClaim {
    #[serde(flatten)]
    pub claim: Claim,
    pub state: State,
    /// As in "`pytest`: 3 tests passed, but calc.py changed since".
    pub reason: String,
}

impl Assertion {
    fn about(topic: Topic) -> Self {
        Self {
            topic,
            extent: Extent::Unstated,
            count: None,
            names: Vec::new(),
            command: None,
            is_vague: false,
            only_compiles: false,
        }
    }

    fn of_command(command: NamedCommand) -> Self {
        let about = Self::about(command.topics[0]);
        Self {
            extent: if command.breadth.is_wide() {
                Extent::All
            } else {
                Extent::Part
            },
            command: Some(command),
            ..about
        }
    }
}

impl Topic {
    /// The sorts of check that can run on this machine.
    const LOCAL: [Self; 4] = [Self::Tests, Self::Lint, Self::Types, Self::Build];
}

impl Extent {
    /// With "all" before it.
    fn widened(self) -> Self {
        if self == Self::Unstated {
            Self::All
        } else {
            self
        }
    }
}

impl State {
    pub fn is_alarm(self) -> bool {
        self < Self::Unclear
    }
}

impl std::fmt::Display for State {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
