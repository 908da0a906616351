//! Lists, pipelines, blocks and redirections.

use proctor_base::settings::Triage;
use proctor_shell::{
    Body, Chain, Command, Connector, Part, Pipeline, Redirect, RedirectKind, Script, Word,
};

use super::expand::is_known;
use super::world::{ShellState, Taint, Value, merged};
use crate::HazardKind;
use crate::judge::Judge;
use crate::judge::Use;
use crate::paths::Place;
use crate::patterns::List;

/// Inside `[[ ]]` these evaluate an operand as arithmetic, which can run code.
const ARITHMETIC_TESTS: List = List("-eq -ne -lt -le -gt -ge -t -v");

/// The states that a piece of a line may leave, and what it prints.
pub(super) struct Evaluation {
    pub(super) worlds: Vec<ShellState>,
    pub(super) output: Value,
}

impl Evaluation {
    pub(super) fn new(world: ShellState, output: Value) -> Self {
        Self {
            worlds: vec![world],
            output,
        }
    }

    pub(super) fn unknown(world: ShellState) -> Self {
        Self::new(world, Value::unknown(Taint::default()))
    }
}

impl Judge<'_> {
    pub(super) fn script(
        &mut self,
        script: &Script,
        mut worlds: Vec<ShellState>,
        input: &Value,
    ) -> Evaluation {
        let mut output = Value::default();
        for chain in &script.chains {
            let outcome = self.chain(chain, worlds.clone(), input);
            output.append(outcome.output);
            if chain.background {
                self.found
                    .withhold("it leaves a job running in the background");
            } else {
                worlds = outcome.worlds;
            }
        }
        Evaluation { worlds, output }
    }

    fn chain(&mut self, chain: &Chain, worlds: Vec<ShellState>, input: &Value) -> Evaluation {
        let mut outcome = self.pipeline(&chain.first, worlds, input);
        for (connector, pipeline) in &chain.rest {
            let wanted = *connector == Connector::And;
            let skip = |world: &ShellState| ShellState {
                succeeded: Some(!wanted),
                unlikely: world.unlikely || wanted,
                ..world.clone()
            };
            let skipping: Vec<ShellState> = outcome
                .worlds
                .iter()
                .filter(|world| world.succeeded != Some(wanted))
                .map(skip)
                .collect();
            outcome
                .worlds
                .retain(|world| world.succeeded != Some(!wanted));
            let next = self.pipeline(pipeline, outcome.worlds, input);
            outcome.worlds = merged([next.worlds, skipping].concat());
            outcome.output.append(next.output);
            outcome.output.guessed = true;
        }
        outcome
    }

    fn pipeline(
        &mut self,
        pipeline: &Pipeline,
        worlds: Vec<ShellState>,
        input: &Value,
    ) -> Evaluation {
        let mut result = Evaluation {
            worlds: Vec::new(),
            output: Value::default(),
        };
        for world in merged(worlds) {
            let world = ShellState {
                succeeded: None,
                ..world
            };
            let mut outcome = Evaluation::new(world.clone(), input.clone());
            let outer_inputs = std::mem::take(&mut self.memory.inputs);
            for command in &pipeline.commands {
                outcome = self.command(command, world.clone(), &outcome.output);
            }
            self.memory.inputs = outer_inputs;
            if pipeline.commands.len() > 1 {
                // zsh runs the last command in this shell, and Bash does not.
                outcome.worlds = outcome
                    .worlds
                    .iter()
                    .map(ShellState::as_unlikely)
                    .chain([world])
                    .collect();
            }
            if pipeline.negated || pipeline.commands.len() > 1 {
                outcome
                    .worlds
                    .iter_mut()
                    .for_each(|world| world.succeeded = None);
            }
            if result.output != outcome.output {
                result.output.append(outcome.output);
            }
            result.worlds.extend(outcome.worlds);
        }
        result
    }

    pub(super) fn command(
        &mut self,
        command: &Command,
        world: ShellState,
        input: &Value,
    ) -> Evaluation {
        let work = world.variables.len() * 32 + input.word.literal_start().len();
        let outcome = self.deeper(work, |judge| {
            judge.found.mode.unlikely |= world.unlikely;
            let mut input = input.clone();
            let mut targets = Vec::new();
            for redirect in &command.redirects {
                judge.redirect(redirect, &world, &mut input, &mut targets);
            }
            let mut outcome = judge.body(&command.body, world.clone(), &input);
            if !command.redirects.is_empty() {
                // A redirection that fails skips the command, and any may change what it prints.
                outcome.worlds.push(ShellState {
                    succeeded: Some(false),
                    ..world.as_unlikely()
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
                        judge.memory.inputs.contains(&place.real) && place.real != "/dev/null";
                    if is_input || prints_nothing(&command.body, &outcome.output) {
                        judge.empty(&place, is_input);
                    }
                }
                judge.remember(place.real, &outcome.output);
            }
            outcome
        });
        outcome.unwrap_or_else(|| Evaluation::unknown(world))
    }

    fn redirect(
        &mut self,
        redirect: &Redirect,
        world: &ShellState,
        input: &mut Value,
        targets: &mut Vec<(Place, RedirectKind)>,
    ) {
        if redirect.kind == RedirectKind::Text {
            *input = self.value(&redirect.target, world);
            input.guessed |= redirect.descriptor.is_some();
            return;
        }
        let mut taint = Taint::default();
        for word in self.fields(&redirect.target, world, &mut taint) {
            match redirect.kind {
                RedirectKind::Read => {
                    taint |= self.use_word(&word, world, &Use::Read);
                    self.memory.inputs.insert(self.place_of(&word, world).real);
                    *input = self
                        .recall(&word, world)
                        .unwrap_or_else(|| Value::unknown(taint));
                }
                RedirectKind::Write | RedirectKind::Append => {
                    let replaces = redirect.kind == RedirectKind::Write;
                    self.use_word(
                        &word,
                        world,
                        if replaces { &Use::Replace } else { &Use::Write },
                    );
                    targets.push((self.place_of(&word, world), redirect.kind));
                }
                RedirectKind::Duplicate if !List("1 2 -").has(&word.to_string()) => {
                    self.found
                        .withhold("it uses a descriptor that the line did not open");
                }
                RedirectKind::Duplicate | RedirectKind::Text => {}
            }
        }
    }

    fn body(&mut self, body: &Body, world: ShellState, input: &Value) -> Evaluation {
        let scripts: Vec<&Script> = match body {
            Body::Simple(simple) => return self.simple(simple, world, input),
            Body::Group(script) => return self.script(script, vec![world], input),
            Body::Subshell(script) => {
                return Evaluation::new(
                    world.clone(),
                    self.script(script, vec![world], input).output,
                );
            }
            Body::For {
                variable,
                values,
                body,
            } => return self.for_loop(variable, values, body, world, input),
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
                words.iter().for_each(|word| drop(self.value(word, &world)));
                arms.iter().collect()
            }
            Body::Function { name, body } => {
                self.function(name, body, &world);
                Vec::new()
            }
            Body::Test(words) => {
                self.test(words, &world);
                Vec::new()
            }
            Body::Arithmetic(word) => {
                self.value(word, &world);
                Vec::new()
            }
        };
        // Any of these parts may run, or not.
        let mut outcome = Evaluation::unknown(world);
        for script in scripts {
            let next = self.script(script, outcome.worlds.clone(), input);
            outcome.output.taint |= next.output.taint;
            outcome.worlds = merged([next.worlds, outcome.worlds].concat());
        }
        outcome
            .worlds
            .iter_mut()
            .for_each(|world| world.succeeded = None);
        outcome
    }

    /// Each round is judged from the state before the loop, which is right only if no round changes that state.
    fn for_loop(
        &mut self,
        variable: &str,
        values: &[Word],
        body: &Script,
        mut world: ShellState,
        input: &Value,
    ) -> Evaluation {
        let mut taint = Taint::default();
        let mut rounds = Vec::new();
        for word in values
            .iter()
            .flat_map(|word| self.fields(word, &world, &mut taint))
            .collect::<Vec<_>>()
        {
            match self
                .matches_of(&word, &world)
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
        self.note_assignment(variable, &Word::default(), false, &world);
        let mut output = Value::unknown(taint);
        for word in rounds {
            world.set(variable, Value::of(word, taint));
            let outcome = self.script(body, vec![world.clone()], input);
            output.taint |= outcome.output.taint;
            if !outcome.worlds.iter().all(|after| after.is_like(&world)) {
                self.found
                    .withhold("a loop changes the folder or a variable");
            }
        }
        world.set(variable, Value::unknown(taint));
        Evaluation::new(world, output)
    }

    /// The body is judged where it is defined, as if it were called there.
    fn function(&mut self, name: &str, body: &Command, world: &ShellState) {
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
        let mut inner = world.clone();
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

    fn test(&mut self, words: &[Word], world: &ShellState) {
        self.found.require(Triage::Reads);
        for word in words {
            let word = self.value(word, world).word;
            if !is_known(&word) || ARITHMETIC_TESTS.has(&word.to_string()) {
                self.found
                    .withhold(format_args!("the test of `{word}` is not understood"));
            }
            self.use_word(&word, world, &Use::List);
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
