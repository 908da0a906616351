//! One simple command: its assignments, the standing rules and its wrappers.

use proctor_base::grants::Subject;
use proctor_base::settings::Triage;
use proctor_shell::{Inner, Simple, Word, Wrapper, peel};

use super::expand::{is_glob, is_known};
use super::state::{ShellState, Taint, Value};
use super::walk::Evaluation;
use crate::HazardKind;
use crate::judge::Judge;
use crate::paths::Zone;
use crate::patterns::List;
use crate::table::{Invocation, program_key};

/// Wrappers that run a builtin in this very shell.
const SAME_SHELL: List = List("command builtin time noglob nocorrect");
/// The characters of a command that are kept when it is named.
const MAX_SHOWN_CHARS: usize = 2000;

/// A command whose words have been expanded.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    /// The program, then its arguments. Never empty.
    pub(super) words: &'a [Word],
    pub(super) state: &'a ShellState,
    pub(super) input: &'a Value,
    /// Of its arguments.
    pub(super) taint: Taint,
    /// Whether assignments stand beside it.
    pub(super) has_assignments: bool,
}

impl<'a> Call<'a> {
    /// A command that stands alone.
    pub(super) fn new(words: &'a [Word], state: &'a ShellState, input: &'a Value) -> Self {
        Self {
            words,
            state,
            input,
            taint: Taint::default(),
            has_assignments: false,
        }
    }

    pub(super) fn arguments(&self) -> &'a [Word] {
        &self.words[1..]
    }

    /// The command for a person to read. It is cut between words, so that no secret is cut in half.
    pub(super) fn shown(&self) -> String {
        let mut shown = String::new();
        for word in self.words.iter().map(Word::to_string) {
            if shown.len() + word.len() > MAX_SHOWN_CHARS {
                return shown + "…";
            }
            shown.extend([&word, " "]);
        }
        shown.trim_end().to_owned()
    }
}

impl Judge<'_> {
    pub(super) fn simple(
        &mut self,
        simple: &Simple,
        mut state: ShellState,
        input: &Value,
    ) -> Evaluation {
        let mut taint = Taint::default();
        let words: Vec<Word> = simple
            .words
            .iter()
            .flat_map(|word| self.fields(word, &state, &mut taint))
            .collect();
        let before = state.clone();
        for assignment in &simple.assignments {
            let value = self.assigned(
                &assignment.name,
                &assignment.value,
                &state,
                !words.is_empty(),
            );
            state.set(&assignment.name, value);
        }
        if words.is_empty() {
            return Evaluation::new(state, Value::default());
        }
        let has_assignments = !simple.assignments.is_empty();
        let mut outcome = self.call(Call {
            words: &words,
            state: &state,
            input,
            taint,
            has_assignments,
        });
        // These assignments last only as long as the command.
        for after in &mut outcome.states {
            for name in simple.assignments.iter().map(|assignment| &assignment.name) {
                after.variables.remove(name);
                after.variables.extend(
                    before
                        .variables
                        .get(name)
                        .map(|value| (name.clone(), value.clone())),
                );
            }
        }
        outcome
    }

    pub(super) fn call(&mut self, call: Call) -> Evaluation {
        let work = call
            .words
            .iter()
            .map(|word| word.literal_start().len() + 8)
            .sum();
        let outcome = self.deeper(work, |judge| {
            let program = program_key(&call.words[0]);
            let invocation = Invocation::new(&program, call.arguments());
            judge.consent_to_command(call, &program, &invocation);
            if program.contains(['$', '`', '…']) || (is_glob(&call.words[0]) && program != "[") {
                judge.computed_code(call.shown(), call.taint);
            }
            if let Some(wrapper) = peel(call.words) {
                return judge.wrapper(wrapper, call);
            }
            if call.state.folder.zone == Zone::Elsewhere && program != "cd" {
                judge.found.withhold(format_args!(
                    "it runs in {}, outside the workspace",
                    call.state.folder.real
                ));
            }
            judge.found.require(Triage::Reads);
            judge.builtin(&program, call).unwrap_or_else(|| {
                Evaluation::new(
                    call.state.clone(),
                    judge.program(&program, &invocation, call),
                )
            })
        });
        outcome.unwrap_or_else(|| Evaluation::unknown(call.state.clone()))
    }

    fn wrapper(&mut self, wrapper: Wrapper, call: Call) -> Evaluation {
        if let Some(output) = self.xargs_reads(&wrapper, call) {
            return Evaluation::new(call.state.clone(), output);
        }
        if !wrapper.transparent {
            self.found.withhold(format_args!(
                "no rule approves what `{}` runs in this way",
                wrapper.name
            ));
        }
        let mut state = call.state.clone();
        for (_, value) in wrapper
            .options
            .iter()
            .filter(|(_, value)| !wrapper.transparent && !value.parts.is_empty())
        {
            self.use_word(value, &state, &crate::judge::Use::Unknown);
        }
        if let Some(folder) = &wrapper.folder {
            state.folder = self.enter(folder, &state).into();
        }
        for assignment in &wrapper.assignments {
            if !is_known(&assignment.value) || is_glob(&assignment.value) {
                self.found.withhold(format_args!(
                    "the value given to {} is not known",
                    assignment.name
                ));
            }
            self.note_assignment(&assignment.name, &assignment.value, true, &state);
            state.set(
                &assignment.name,
                Value::of(assignment.value.clone(), call.taint),
            );
        }
        let has_assignments = call.has_assignments || !wrapper.assignments.is_empty();
        let inner = Call {
            state: &state,
            has_assignments,
            ..call
        };
        let outcome = match &wrapper.inner {
            Inner::Command(words) if List("xargs parallel").has(wrapper.name) => {
                self.fan_out(&wrapper, Call { words, ..inner })
            }
            Inner::Command(words) => self.call(Call { words, ..inner }),
            Inner::Script { text, arguments } => {
                if has_assignments && self.grants(Subject::Command).next().is_some() {
                    self.found
                        .withhold("a grant covers no assignment beside it");
                }
                self.inner_shell(text, arguments, inner)
            }
        };
        if !SAME_SHELL.has(wrapper.name) {
            return Evaluation::new(call.state.clone(), outcome.output);
        }
        // The program of this name, unlike the builtin, leaves the shell as it was.
        Evaluation {
            states: [outcome.states, vec![call.state.as_unlikely()]].concat(),
            ..outcome
        }
    }

    /// Code that cannot be seen before it runs.
    pub(super) fn computed_code(&mut self, shown: String, taint: Taint) {
        self.found.writes = true;
        self.found.hazard(
            if taint.downloaded {
                HazardKind::RunsDownload
            } else {
                HazardKind::RunsComputed
            },
            shown,
        );
    }
}
