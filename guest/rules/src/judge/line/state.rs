//! The state of a shell at one point of a line.

use std::collections::BTreeMap;
use std::rc::Rc;

use proctor_shell::{Part, Script, Word};

use crate::paths::Place;

/// States that are told apart at one point. More are merged into one in which little is known.
const MAX_STATES: usize = 8;

/// Where some text came from.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Taint {
    pub(super) downloaded: bool,
    pub(super) secret: bool,
    /// It lists every process, or all that have a common name.
    pub(super) processes: bool,
}

impl std::ops::BitOrAssign for Taint {
    fn bitor_assign(&mut self, other: Self) {
        self.downloaded |= other.downloaded;
        self.secret |= other.secret;
        self.processes |= other.processes;
    }
}

/// A variable's value, or what passes through a pipe. The default is an input that nothing feeds.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Value {
    /// Literal where it is known.
    pub(super) word: Word,
    /// The literal text is a good guess: enough to name a hazard, and not to approve.
    pub(super) guessed: bool,
    pub(super) taint: Taint,
    /// It is a list of paths, all of which are among these.
    pub(super) paths: Option<Rc<[String]>>,
}

impl Value {
    pub(super) fn exact(text: &str) -> Self {
        Self {
            word: text.into(),
            ..Self::default()
        }
    }

    pub(super) fn of(word: Word, taint: Taint) -> Self {
        Self {
            word,
            taint,
            ..Self::default()
        }
    }

    pub(super) fn guess(text: &str) -> Self {
        Self {
            guessed: true,
            ..Self::exact(text)
        }
    }

    pub(super) fn unknown(taint: Taint) -> Self {
        Self::of(unknown_part(true).into(), taint)
    }

    /// Adds more output. Whether both parts really get printed is not known.
    pub(super) fn append(&mut self, more: Self) {
        if *self == Self::default() {
            *self = more;
        } else if more != Self::default() {
            more.word
                .parts
                .into_iter()
                .for_each(|part| self.word.push(part));
            self.guessed = true;
            self.paths = None;
            self.taint |= more.taint;
        }
    }
}

/// Stands for text that is not known.
pub(super) fn unknown_part(quoted: bool) -> Part {
    Part::Substitution {
        script: Script::default(),
        quoted,
    }
}

/// One state that the shell may be in.
#[derive(Debug, Clone)]
pub(super) struct ShellState {
    pub(super) folder: Rc<Place>,
    pub(super) variables: BTreeMap<String, Rc<Value>>,
    /// Whether the last command succeeded, if this state depends on that.
    pub(super) succeeded: Option<bool>,
    /// Reached only if a step fails.
    pub(super) unlikely: bool,
}

impl ShellState {
    pub(super) fn new(folder: Place) -> Self {
        Self {
            folder: Rc::new(folder),
            variables: BTreeMap::new(),
            succeeded: None,
            unlikely: false,
        }
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        self.variables.insert(name.to_owned(), Rc::new(value));
    }

    pub(super) fn as_unlikely(&self) -> Self {
        Self {
            unlikely: true,
            ..self.clone()
        }
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        let same = |(a, b): ((_, &Rc<Value>), (_, &Rc<Value>))| {
            a.0 == b.0 && (Rc::ptr_eq(a.1, b.1) || a.1 == b.1)
        };
        (&self.folder.real, self.folder.inside) == (&other.folder.real, other.folder.inside)
            && self.variables.len() == other.variables.len()
            && self.variables.iter().zip(&other.variables).all(same)
    }

    /// What a new shell starts with. It sees a variable only if that was exported, which is not tracked.
    pub(super) fn child(&self) -> Self {
        let mut child = Self {
            variables: BTreeMap::new(),
            ..self.clone()
        };
        for (name, value) in self.variables.iter().filter(|(name, _)| {
            !name.starts_with(|first: char| first.is_ascii_digit() || first == '@' || first == '*')
        }) {
            child.set(
                name,
                Value {
                    guessed: true,
                    ..Value::clone(value)
                },
            );
        }
        child
    }
}

/// The same states with each one once. At least one of them is likely.
pub(super) fn merged(states: Vec<ShellState>) -> Vec<ShellState> {
    let mut distinct: Vec<ShellState> = Vec::new();
    for state in states {
        match distinct.iter_mut().find(|known| known.is_like(&state)) {
            Some(known) => {
                known.unlikely &= state.unlikely;
                if known.succeeded != state.succeeded {
                    known.succeeded = None;
                }
            }
            None => distinct.push(state),
        }
    }
    if distinct.iter().all(|state| state.unlikely) {
        distinct.iter_mut().for_each(|state| state.unlikely = false);
    }
    if distinct.len() > MAX_STATES {
        distinct.sort_by_key(|state| state.unlikely);
        let unlikely = distinct[MAX_STATES - 1].unlikely;
        distinct.truncate(MAX_STATES - 1);
        distinct.push(ShellState {
            unlikely,
            ..ShellState::new(Place::unproven("/$(…)".into()))
        });
    }
    distinct
}
