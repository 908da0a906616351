//! The structure of a line.

pub(crate) mod word;

use std::fmt;

pub use word::{Part, Word};

/// Chains that run one after another, as `;`, `&` and newlines part them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Script {
    /// In order.
    pub chains: Vec<Chain>,
}

/// Pipelines joined by `&&` and `||`, which bind equally and from the left.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chain {
    /// Always runs.
    pub first: Pipeline,
    /// Each runs or not by the status so far.
    pub rest: Vec<(Connector, Pipeline)>,
    /// Ended by `&`.
    pub background: bool,
}

/// What joins two pipelines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Connector {
    /// `&&`
    And,
    /// `||`
    Or,
}

/// Commands joined by `|`. The keyword `time` leaves no trace, and `|&` becomes `2>&1 |`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pipeline {
    /// Begun with `!`.
    pub negated: bool,
    /// At least one.
    pub commands: Vec<Command>,
}

/// One command of any kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    /// What it does.
    pub body: Body,
    /// In order.
    pub redirects: Vec<Redirect>,
}

/// The kinds of command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Body {
    /// A program with its arguments, or assignments alone.
    Simple(Simple),
    /// `( ... )`
    Subshell(Script),
    /// `{ ...; }`
    Group(Script),
    /// `if`
    If {
        /// The condition and the body of the `if` and of each `elif`.
        branches: Vec<(Script, Script)>,
        /// The `else`, which may be empty.
        otherwise: Script,
    },
    /// `while` or `until`.
    While {
        /// Runs before each round.
        condition: Script,
        /// Runs any number of times.
        body: Script,
    },
    /// `for`. The arithmetic form has one computed value.
    For {
        /// Takes each value in turn.
        variable: String,
        /// `"$@"` where the line names none.
        values: Vec<Word>,
        /// Runs once for each value.
        body: Script,
    },
    /// `case`
    Case {
        /// The subject, then every pattern.
        words: Vec<Word>,
        /// The body of each arm.
        arms: Vec<Script>,
    },
    /// A definition. It runs nothing yet, and shadows any program of that name.
    Function {
        /// The name.
        name: String,
        /// Runs at each call.
        body: Box<Command>,
    },
    /// `[[ ... ]]`, without its operators.
    Test(Vec<Word>),
    /// `(( ... ))`. It can set variables and run code held in them, so it is never harmless.
    Arithmetic(Word),
}

/// A simple command. Braces in its words are already expanded.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Simple {
    /// The `NAME=value` words in front. With no other words they last for the rest of the script.
    pub assignments: Vec<Assignment>,
    /// The program and its arguments.
    pub words: Vec<Word>,
}

/// `NAME=value`. `NAME+=value` is given as `NAME="$NAME"value`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assignment {
    /// The variable.
    pub name: String,
    /// Never split, and never a glob.
    pub value: Word,
}

/// One redirection.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redirect {
    /// The number in front of the operator.
    pub descriptor: Option<u32>,
    /// What it does with the target.
    pub kind: RedirectKind,
    /// A path, a descriptor, or the text itself.
    pub target: Word,
}

/// What a redirection does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RedirectKind {
    /// `<`
    Read,
    /// `>`, `>|`, `&>`, `<>`, and `>&` to anything but a descriptor.
    Write,
    /// `>>` and `&>>`
    Append,
    /// `>&` or `<&` to a number or `-`.
    Duplicate,
    /// A heredoc or `<<<`.
    Text,
}

impl Script {
    /// Every command at any depth, substitutions and function bodies included. A command precedes those inside it.
    pub fn commands(&self) -> Vec<&Command> {
        let mut found = Vec::new();
        self.collect(&mut found);
        found
    }

    fn collect<'a>(&'a self, found: &mut Vec<&'a Command>) {
        for pipeline in self.chains.iter().flat_map(Chain::pipelines) {
            pipeline
                .commands
                .iter()
                .for_each(|command| command.collect(found));
        }
    }

    /// The script's one simple command, if it holds nothing else, not even a redirection.
    pub fn as_simple(&self) -> Option<&Simple> {
        let [
            Chain {
                first,
                rest,
                background: false,
            },
        ] = self.chains.as_slice()
        else {
            return None;
        };
        match first.commands.as_slice() {
            [
                Command {
                    body: Body::Simple(simple),
                    redirects,
                },
            ] if redirects.is_empty() => (rest.is_empty() && !first.negated).then_some(simple),
            _ => None,
        }
    }
}

impl Chain {
    /// Its pipelines, in order.
    pub fn pipelines(&self) -> impl Iterator<Item = &Pipeline> {
        std::iter::once(&self.first).chain(self.rest.iter().map(|(_, pipeline)| pipeline))
    }
}

impl Command {
    /// The words that the command itself expands: arguments, assigned values and redirection targets.
    pub fn words(&self) -> Vec<&Word> {
        let mut words: Vec<&Word> = match &self.body {
            Body::Simple(simple) => simple
                .assignments
                .iter()
                .map(|set| &set.value)
                .chain(&simple.words)
                .collect(),
            Body::For { values: words, .. } | Body::Case { words, .. } | Body::Test(words) => {
                words.iter().collect()
            }
            Body::Arithmetic(word) => vec![word],
            _ => Vec::new(),
        };
        words.extend(self.redirects.iter().map(|redirect| &redirect.target));
        words
    }

    fn collect<'a>(&'a self, found: &mut Vec<&'a Self>) {
        found.push(self);
        let mut scripts: Vec<&Script> = self.words().into_iter().flat_map(Word::scripts).collect();
        match &self.body {
            Body::Subshell(body) | Body::Group(body) | Body::For { body, .. } => scripts.push(body),
            Body::If {
                branches,
                otherwise,
            } => {
                scripts.extend(
                    branches
                        .iter()
                        .flat_map(|(condition, body)| [condition, body])
                        .chain([otherwise]),
                );
            }
            Body::While { condition, body } => scripts.extend([condition, body]),
            Body::Case { arms, .. } => scripts.extend(arms),
            Body::Function { body, .. } => body.collect(found),
            Body::Simple(_) | Body::Test(_) | Body::Arithmetic(_) => {}
        }
        scripts.into_iter().for_each(|script| script.collect(found));
    }
}

impl fmt::Display for Simple {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let assignments = self
            .assignments
            .iter()
            .map(|set| format!("{}={}", set.name, set.value));
        let shown: Vec<String> = assignments
            .chain(self.words.iter().map(Word::to_string))
            .collect();
        formatter.write_str(&shown.join(" "))
    }
}
