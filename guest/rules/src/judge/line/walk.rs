//! Lists, pipelines, blocks and redirections.

use proctor_base::settings::Triage;
use proctor_shell::{
    Body, Chain, Command, Connector, Part, Pipeline, Redirect, RedirectKind, Script, Word,
};

use super::expand::is_known;
use super::state::{ShellState, Taint, Value, merged};
use crate::HazardKind;
use crate::judge::Judge;
use crate::judge::Use;
use crate::paths::Place;
use crate::patterns::List;

/// Inside `[[ ]]` these evaluate an operand as arithmetic, which can run code.
const ARITHMETIC_TESTS: List = List("-eq -ne -lt -le -gt -ge -t -v");

/// The states that a piece of a line may leave, and what it prints.
pub(super) struct Evaluation {
    pub(super) states: Vec<ShellState>,
    pub(super) output: Value,
}

impl Evaluation {
    pub(super) fn new(state: ShellState, output: Value) -> Self {
        Self {
            states: vec![state],
            output,
        }
    }

    pub(super) fn unknown(state: ShellState) -> Self {
        Self::new(state, Value::unknown(Taint::default()))
    }
}

impl Judge<'_> {
    pub(super) fn script(
        &mut self,
        script: &Script,
        mut states: Vec<ShellState>,
        input: &Value,
    ) -> Evaluation {
        let mut output = Value::default();
        for chain in &script.chains {
            let outcome = self.chain(chain, states.clone(), input);
            output.append(outcome.output);
            if chain.background {
                self.found
                    .withhold("it leaves a job running in the background");
            } else {
                states = outcome.states;
            }
        }
        Evaluation { states, output }
    }

    fn chain(&mut self, chain: &Chain, states: Vec<ShellState>, input: &Value) -> Evaluation {
        let mut outcome = self.pipeline(&chain.first, states, input);
        for (connector, pipeline) in &chain.rest {
            let wanted = *connector == Connector::And;
            let skip = |state: &ShellState| ShellState {
                succeeded: Some(!wanted),
                unlikely: state.unlikely || wanted,
                ..state.clone()
            };
            let skipping: Vec<ShellState> = outcome
                .states
                .iter()
                .filter(|state| state.succeeded != Some(wanted))
                .map(skip)
                .collect();
            outcome
                .states
                .retain(|state| state.succeeded != Some(!wanted));
            let next = self.pipeline(pipeline, outcome.states, input);
            outcome.states = merged([next.states, skipping].concat());
            outcome.output.append(next.output);
            outcome.output.guessed = true;
        }
        outcome
    }

    fn pipeline(
        &mut self,
        pipeline: &Pipeline,
        states: Vec<ShellState>,
        input: &Value,
    ) -> Evaluation {
        let mut result = Evaluation {
            states: Vec::new(),
            output: Value::default(),
        };
        for state in merged(states) {
            let state = ShellState {
                succeeded: None,
                ..state
            };
            let mut outcome = Evaluation::new(state.clone(), input.clone());
            let outer_inputs = std::mem::take(&mut self.effects.inputs);
            for command in &pipeline.commands {
                outcome = self.command(command, state.clone(), &outcome.output);
            }
            self.effects.inputs = outer_inputs;
            if pipeline.commands.len() > 1 {
                // zsh runs the last command in this shell, and Bash does not.
                outcome.states = outcome
                    .states
                    .iter()
                    .map(ShellState::as_unlikely)
                    .chain([state])
                    .collect();
            }
            if pipeline.negated || pipeline.commands.len() > 1 {
                outcome
                    .states
                    .iter_mut()
                    .for_each(|state| state.succeeded = None);
            }
            if result.output != outcome.output {
                result.output.append(outcome.output);
            }
            result.states.extend(outcome.states);
        }
        result
    }

    pub(super) fn command(
        &mut self,
        command: &Command,
        state: ShellState,
        input: &Value,
    ) -> Evaluation {
        let work = state.variables.len() * 32 + input.word.literal_start().len();
        let outcome = self.deeper(work, |judge| {
            judge.found.mode.unlikely |= state.unlikely;
            let mut input = input.clone();
            let mut targets = Vec::new();
            for redirect in &command.redirects {
                judge.redirect(redirect, &state, &mut input, &mut targets);
            }
            let mut outcome = judge.body(&command.body, state.clone(), &input);
            if !command.redirects.is_empty() {
                // A redirection that fails skips the command, and any may change what it prints.
                outcome.states.push(ShellState {
                    succeeded: Some(false),
                    ..state.as_unlikely()
                });
                outcome.output.guessed |= command
                    .redirects
                    .iter()
                    .any(|redirect| redirect.kind != RedirectKind::Text);
                let hides_errors = |redirect: &Redirect| {
                    redirect.descriptor == Some(2) && redirect.target.literal() == Some("/dev/null")
                };
                outcome
                    .output
                    .paths
                    .take_if(|_| !command.redirects.iter().all(hides_errors));
            }
            for (place, kind) in targets {
                if kind == RedirectKind::Write {
                    let is_input =
                        judge.effects.inputs.contains(&place.real) && place.real != "/dev/null";
                    if is_input || prints_nothing(&command.body, &outcome.output) {
                        judge.empty(&place, is_input);
                    }
                }
                judge.remember(place.real, &outcome.output);
            }
            outcome
        });
        outcome.unwrap_or_else(|| Evaluation::unknown(state))
    }

    fn redirect(
        &mut self,
        redirect: &Redirect,
        state: &ShellState,
        input: &mut Value,
        targets: &mut Vec<(Place, RedirectKind)>,
    ) {
        if redirect.kind == RedirectKind::Text {
            *input = self.value(&redirect.target, state);
            input.guessed |= redirect.descriptor.is_some();
            return;
        }
        let mut taint = Taint::default();
        for word in self.fields(&redirect.target, state, &mut taint) {
            match redirect.kind {
                RedirectKind::Read => {
                    taint |= self.use_word(&word, state, &Use::Read);
                    self.effects.inputs.insert(self.place_of(&word, state).real);
                    *input = self
                        .recall(&word, state)
                        .unwrap_or_else(|| Value::unknown(taint));
                }
                RedirectKind::Write | RedirectKind::Append => {
                    let replaces = redirect.kind == RedirectKind::Write;
                    self.use_word(
                        &word,
                        state,
                        if replaces { &Use::Replace } else { &Use::Write },
                    );
                    targets.push((self.place_of(&word, state), redirect.kind));
                }
                RedirectKind::Duplicate if !List("1 2 -").has(&word.to_string()) => {
                    self.found
                        .withhold("it uses a descriptor that the line did not open");
                }
                RedirectKind::Duplicate | RedirectKind::Text => {}
            }
        }
    }

    fn body(&mut self, body: &Body, state: ShellState, input: &Value) -> Evaluation {
        let scripts: Vec<&Script> = match body {
            Body::Simple(simple) => return self.simple(simple, state, input),
            Body::Group(script) => return self.script(script, vec![state], input),
            Body::Subshell(script) => {
                return Evaluation::new(
                    state.clone(),
                    self.script(script, vec![state], input).output,
                );
            }
            Body::For {
                variable,
                values,
                body,
            } => return self.for_loop(variable, values, body, state, input),
            Body::If {
                branches,
                otherwise,
            } => branches
                .iter()
                .flat_map(|(test, body)| [test, body])
                .chain([otherwise])
                .collect(),
            Body::While { condition, body } => {
                self.found.withhold("it has a loop of unknown length");
                vec![condition, body]
            }
            Body::Case { words, arms } => {
                words.iter().for_each(|word| drop(self.value(word, &state)));
                arms.iter().collect()
            }
            Body::Function { name, body } => {
                self.function(name, body, &state);
                Vec::new()
            }
            Body::Test(words) => {
                self.test(words, &state);
                Vec::new()
            }
            Body::Arithmetic(word) => {
                self.value(word, &state);
                Vec::new()
            }
        };
        // Any of these parts may run, or not.
        let mut outcome = Evaluation::unknown(state);
        for script in scripts {
            let next = self.script(script, outcome.states.clone(), input);
            outcome.output.taint |= next.output.taint;
            outcome.states = merged([next.states, outcome.states].concat());
        }
        outcome
            .states
            .iter_mut()
            .for_each(|state| state.succeeded = None);
        outcome
    }

    /// Each round is judged from the state before the loop, which is right only if no round changes that state.
    fn for_loop(
        &mut self,
        variable: &str,
        values: &[Word],
        body: &Script,
        mut state: ShellState,
        input: &Value,
    ) -> Evaluation {
        let mut taint = Taint::default();
        let mut rounds = Vec::new();
        for word in values
            .iter()
            .flat_map(|word| self.fields(word, &state, &mut taint))
            .collect::<Vec<_>>()
        {
            match self
                .matches_of(&word, &state)
                .filter(|paths| !paths.is_empty())
            {
                Some(paths) => rounds.extend(paths.iter().map(|path| Word::from(path.as_str()))),
                None if word.literal().is_some() => rounds.push(word),
                None => {
                    self.found
                        .withhold(format_args!("the values of `{word}` are not known"));
                    rounds.push(word);
                }
            }
        }
        if rounds.is_empty() {
            rounds.push(Value::unknown(taint).word);
        }
        self.note_assignment(variable, &Word::default(), false, &state);
        let mut output = Value::unknown(taint);
        for word in rounds {
            state.set(variable, Value::of(word, taint));
            let outcome = self.script(body, vec![state.clone()], input);
            output.taint |= outcome.output.taint;
            if !outcome.states.iter().all(|after| after.is_like(&state)) {
                self.found
                    .withhold("a loop changes the folder or a variable");
            }
        }
        state.set(variable, Value::unknown(taint));
        Evaluation::new(state, output)
    }

    /// The body is judged where it is defined, as if it were called there.
    fn function(&mut self, name: &str, body: &Command, state: &ShellState) {
        self.found
            .unknown(format_args!("it defines the function `{name}`"));
        let calls_itself = |command: &Command| matches!(&command.body, Body::Simple(simple) if simple.words.first().and_then(Word::literal) == Some(name));
        if let Body::Group(script) | Body::Subshell(script) = &body.body
            && script.chains.iter().any(|chain| {
                (chain.background || chain.first.commands.len() > 1)
                    && chain.first.commands.iter().all(calls_itself)
            })
        {
            self.found.hazard(
                HazardKind::DisruptsSystem,
                format_args!("`{name}` starts copies of itself"),
            );
        }
        let mut inner = state.clone();
        for parameter in ["@", "*", "1", "2", "3", "4", "5", "6", "7", "8", "9"] {
            let word = Part::Variable {
                name: parameter.into(),
                quoted: true,
            }
            .into();
            inner.set(
                parameter,
                Value {
                    word,
                    ..Value::default()
                },
            );
        }
        self.command(body, inner, &Value::default());
    }

    fn test(&mut self, words: &[Word], state: &ShellState) {
        self.found.require(Triage::Reads);
        for word in words {
            let word = self.value(word, state).word;
            if !is_known(&word) || ARITHMETIC_TESTS.has(&word.to_string()) {
                self.found
                    .withhold(format_args!("the test of `{word}` is not understood"));
            }
            self.use_word(&word, state, &Use::List);
        }
    }
}

/// Whether a command plainly prints no more than a blank line, as `:` and `cat /dev/null` do.
fn prints_nothing(body: &Body, output: &Value) -> bool {
    let Body::Simple(simple) = body else {
        return false;
    };
    match simple.words.iter().map(Word::literal).collect::<Vec<_>>()[..] {
        [] | [Some(":" | "true" | "false"), ..] | [Some("cat"), Some("/dev/null")] => true,
        [Some("echo" | "printf"), ..] => output
            .word
            .literal()
            .is_some_and(|text| text.trim().is_empty()),
        _ => false,
    }
}
