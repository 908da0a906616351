//! Flattens a shell line into its simple commands, each with what the line's structure proves about it.

use proctor_base::{Context, paths};
use proctor_shell::{
    Assignment, Body, Chain, Command, Connector, Inner, MAX_NESTING, Part, Pipeline, Redirect,
    RedirectKind, Script, Simple, Word, Wrapper, peel, program_name,
};

use super::streams::Streams;
use super::{AnalysisContext, invocation, programs};

/// One simple command, without the wrappers that change nothing.
pub(super) struct Step {
    pub words: Vec<Word>,
    /// Variables set for it that may change what it does.
    pub assignments: Vec<Assignment>,
    /// Absolute, unless it cannot be told.
    pub folder: Option<String>,
    pub place: ControlFlow,
    /// An earlier step may have changed what its name means, or ended the shell.
    pub disguised: bool,
    /// It may change the workspace's files.
    pub writes: bool,
    /// It may end with a status other than 0.
    pub fallible: bool,
    /// Its own redirections.
    pub redirects: Vec<Redirect>,
}

/// What the structure around a command says of it.
#[derive(Clone, Default)]
pub(super) struct ControlFlow {
    /// If the line exits with 0, this ran and exited with 0.
    pub decides: bool,
    /// A status other than 0 may come from here.
    pub can_end: bool,
    /// In a branch, a loop or a substitution, or after `||`.
    pub branched: bool,
    /// After `&&` and a step that may fail.
    pub gated: bool,
    pub background: bool,
    /// Under `timeout`.
    pub timed: bool,
    /// The steps of one pipeline share this number.
    pub pipeline: usize,
    pub streams: Streams,
    /// `set -e` does not apply on the left of `&&` or `||`, however deep.
    tested: bool,
    depth: usize,
}

/// The state that one step leaves to the next.
#[derive(Clone, Default)]
struct Shell {
    folder: Option<String>,
    exported: Vec<Assignment>,
    disguised: bool,
    errexit: bool,
    pipefail: bool,
}

struct Walker<'a> {
    around: &'a AnalysisContext<'a>,
    steps: Vec<Step>,
    pipelines: usize,
}

/// The steps of a script that starts in `folder`, in the order in which they would start.
pub(super) fn flatten(script: &Script, folder: &str, around: &AnalysisContext) -> Vec<Step> {
    let mut walker = Walker {
        around,
        steps: Vec::new(),
        pipelines: 0,
    };
    let mut shell = Shell {
        folder: Some(folder.to_owned()),
        ..Shell::default()
    };
    walker.script(
        script,
        &ControlFlow {
            decides: true,
            can_end: true,
            ..ControlFlow::default()
        },
        &mut shell,
    );
    walker.steps
}

impl ControlFlow {
    fn in_branch(&self) -> Self {
        Self {
            decides: false,
            branched: true,
            ..self.clone()
        }
    }
}

impl Walker<'_> {
    fn script(&mut self, script: &Script, place: &ControlFlow, shell: &mut Shell) {
        for (index, chain) in script.chains.iter().enumerate() {
            if chain.background {
                let place = ControlFlow {
                    background: true,
                    can_end: false,
                    ..place.in_branch()
                };
                self.chain(chain, &place, &mut shell.clone());
                continue;
            }
            let later = &script.chains[index + 1..];
            let is_last = later.first().is_none_or(passes_status_on);
            let errexit = shell.errexit && !place.tested;
            let ends_on_failure = gives_up(chain) || (errexit && chain.rest.is_empty());
            let place = ControlFlow {
                decides: place.decides && (is_last || ends_on_failure),
                can_end: place.can_end && (is_last || ends_on_failure || errexit),
                ..place.clone()
            };
            self.chain(chain, &place, shell);
        }
    }

    fn chain(&mut self, chain: &Chain, place: &ControlFlow, shell: &mut Shell) {
        let gives_up = gives_up(chain);
        let rest = &chain.rest[..chain.rest.len() - usize::from(gives_up)];
        let last_or = rest
            .iter()
            .rposition(|(connector, _)| *connector == Connector::Or)
            .map(|index| index + 1);
        let (mut gated, mut moved_under_gate) = (false, false);
        for (index, pipeline) in chain.pipelines().take(rest.len() + 1).enumerate() {
            let after_or = index > 0 && rest[index - 1].0 == Connector::Or;
            if after_or && moved_under_gate {
                shell.folder = None;
            }
            let place = ControlFlow {
                decides: place.decides && last_or.is_none_or(|last_or| index > last_or),
                branched: place.branched || after_or,
                gated: place.gated || gated,
                tested: place.tested || index < chain.rest.len(),
                ..place.clone()
            };
            let (first, folder) = (self.steps.len(), shell.folder.clone());
            self.pipeline(pipeline, &place, shell);
            moved_under_gate |= gated && shell.folder != folder;
            gated |= pipeline.negated || self.steps[first..].iter().any(|step| step.fallible);
        }
        if gives_up {
            // The `exit` puts its own code in place of the failing step's.
            self.push(Vec::new(), Vec::new(), &[], place, shell)
                .fallible = gated;
        } else if moved_under_gate {
            shell.folder = None;
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, place: &ControlFlow, shell: &mut Shell) {
        let mut place = ControlFlow {
            decides: place.decides && !pipeline.negated,
            ..place.clone()
        };
        place.tested |= pipeline.negated;
        if pipeline.negated {
            self.push(Vec::new(), Vec::new(), &[], &place, shell)
                .fallible = true;
        }
        self.pipelines += 1;
        place.pipeline = self.pipelines;
        if let [command] = pipeline.commands.as_slice() {
            return self.command(command, &place, shell);
        }
        let streams = place
            .streams
            .through(&pipeline.commands, shell.folder.as_deref());
        for (index, (command, streams)) in pipeline.commands.iter().zip(streams).enumerate() {
            let speaks = shell.pipefail || index + 1 == pipeline.commands.len();
            let (decides, can_end) = (place.decides && speaks, place.can_end && speaks);
            self.command(
                command,
                &ControlFlow {
                    decides,
                    can_end,
                    streams,
                    ..place.clone()
                },
                &mut shell.clone(),
            );
        }
    }

    fn command(&mut self, command: &Command, place: &ControlFlow, shell: &mut Shell) {
        for script in command.words().into_iter().flat_map(Word::scripts) {
            let place = ControlFlow {
                streams: Streams::LOST,
                ..place.in_branch()
            };
            self.script(script, &place, &mut shell.clone());
        }
        let streams = place
            .streams
            .redirected(&command.redirects, shell.folder.as_deref());
        let place = &ControlFlow {
            streams,
            ..place.clone()
        };
        if let Body::Simple(simple) = &command.body {
            return self.simple(simple, &command.redirects, place, shell);
        }
        self.push(Vec::new(), Vec::new(), &command.redirects, place, shell);
        match &command.body {
            Body::Subshell(script) => self.script(script, place, &mut shell.clone()),
            Body::Group(script) => self.script(script, place, shell),
            Body::If {
                branches,
                otherwise,
            } => {
                for (index, (condition, body)) in branches.iter().enumerate() {
                    let branched = place.branched || index > 0;
                    self.script(
                        condition,
                        &ControlFlow {
                            branched,
                            tested: true,
                            ..place.in_branch()
                        },
                        shell,
                    );
                    self.script(body, &place.in_branch(), shell);
                }
                self.script(otherwise, &place.in_branch(), shell);
            }
            Body::While { condition, body } => {
                [condition, body]
                    .into_iter()
                    .for_each(|script| self.script(script, &place.in_branch(), shell));
            }
            Body::For { variable, body, .. } => {
                shell.disguised |= is_exported_by_custom(variable);
                self.script(body, &place.in_branch(), shell);
            }
            Body::Case { arms, .. } => arms
                .iter()
                .for_each(|arm| self.script(arm, &place.in_branch(), shell)),
            Body::Function { body, .. } => {
                shell.disguised = true;
                self.command(body, &place.in_branch(), shell);
            }
            Body::Test(_) | Body::Arithmetic(_) | Body::Simple(_) => {
                self.push(Vec::new(), Vec::new(), &[], place, shell)
                    .fallible = true;
            }
        }
    }

    fn simple(
        &mut self,
        simple: &Simple,
        redirects: &[Redirect],
        place: &ControlFlow,
        shell: &mut Shell,
    ) {
        let (mut words, mut assignments) = (simple.words.clone(), simple.assignments.clone());
        let (mut place, mut inner, mut wrapped) = (place.clone(), shell.clone(), false);
        while let Some(wrapper) =
            peel(&words).filter(|wrapper| wrapper.transparent && place.depth < MAX_NESTING)
        {
            let script = match &wrapper.inner {
                Inner::Command(_) => None,
                Inner::Script { .. } if self.around.wants(&assignments, &words) => break,
                Inner::Script { text, .. } => match text.literal().map(proctor_shell::parse) {
                    Some(Ok(script)) => Some(script),
                    _ => break,
                },
            };
            place.depth += 1;
            place.timed |= wrapper.name.ends_with("timeout");
            shell.disguised |= wrapper.name == "exec";
            wrapped |= !matches!(wrapper.name, "command" | "time");
            assignments.extend(wrapper.assignments.iter().cloned());
            if let Some(folder) = &wrapper.folder {
                inner.folder = self.folder_named(folder, inner.folder.as_deref());
            }
            if let Some(script) = script {
                self.push(Vec::new(), Vec::new(), redirects, &place, shell);
                inner.exported.extend(assignments);
                (inner.errexit, inner.pipefail) = shell_options(&wrapper);
                return self.script(
                    &script,
                    &ControlFlow {
                        tested: false,
                        ..place
                    },
                    &mut inner,
                );
            } else if let Inner::Command(command) = wrapper.inner {
                words = command;
            }
        }
        let moves = !wrapped && self.apply(&words, &assignments, &place, shell);
        let known_folder = shell.folder.is_some();
        let step = self.push(words, assignments, redirects, &place, &inner);
        if moves {
            step.fallible = !known_folder;
        }
    }

    /// Applies what a builtin does to the shell. True if it changes folder.
    fn apply(
        &self,
        words: &[Word],
        assignments: &[Assignment],
        place: &ControlFlow,
        shell: &mut Shell,
    ) -> bool {
        let Some((program, arguments)) = words.split_first() else {
            shell.exported.extend(
                assignments
                    .iter()
                    .filter(|set| is_exported_by_custom(&set.name))
                    .cloned(),
            );
            return false;
        };
        match program.literal() {
            Some("cd" | "pushd" | "popd") => {
                let target = match arguments {
                    [target] => self.folder_named(target, shell.folder.as_deref()),
                    [dashes, target] if dashes.literal() == Some("--") => {
                        self.folder_named(target, shell.folder.as_deref())
                    }
                    _ => None,
                };
                shell.folder = target
                    .filter(|target| !place.branched || Some(target) == shell.folder.as_ref());
                return true;
            }
            Some("export") => {
                for argument in arguments {
                    match argument.as_assignment() {
                        Some(assignment) => shell.exported.push(assignment),
                        None => shell.disguised = true,
                    }
                }
            }
            Some("set") => shell.set(arguments, !place.branched && !place.gated),
            _ => shell.disguised |= programs::changes_the_shell(words),
        }
        false
    }

    fn folder_named(&self, word: &Word, from: Option<&str>) -> Option<String> {
        let Context { home, root, .. } = self.around.context;
        let mut path = String::new();
        for part in &word.parts {
            path += match part {
                Part::Literal(text) => text,
                Part::Tilde(user) if user.is_empty() => home,
                Part::Variable { name, .. } if name == "HOME" => home,
                Part::Variable { name, .. } if name == "PWD" => from?,
                Part::Substitution { script, .. } => match script.as_simple()?.to_string().as_str()
                {
                    "pwd" => from?,
                    "git rev-parse --show-toplevel" => root
                        .as_deref()
                        .filter(|root| from.is_some_and(|from| paths::is_within(root, from)))?,
                    _ => return None,
                },
                _ => return None,
            };
        }
        let from = if path.starts_with('/') {
            "/"
        } else {
            from.filter(|_| !path.starts_with(['-', '+']))?
        };
        Some(paths::absolute(from, &path)).filter(|folder| (self.around.exists)(folder))
    }

    fn push(
        &mut self,
        words: Vec<Word>,
        assignments: Vec<Assignment>,
        redirects: &[Redirect],
        place: &ControlFlow,
        shell: &Shell,
    ) -> &mut Step {
        let body = Body::Simple(Simple {
            assignments: Vec::new(),
            words: words.clone(),
        });
        let command = Command {
            body,
            redirects: redirects.to_vec(),
        };
        let context = self.around.context;
        // From an unknown folder, a relative path may lead into the workspace.
        let folder = shell
            .folder
            .as_deref()
            .or(context.root.as_deref())
            .unwrap_or(&context.cwd);
        let opens_a_file = |redirect: &Redirect| {
            !matches!(redirect.kind, RedirectKind::Duplicate | RedirectKind::Text)
                && redirect.target.literal() != Some("/dev/null")
        };
        let assignments = shell.exported.iter().cloned().chain(assignments);
        self.steps.push_mut(Step {
            assignments: assignments
                .filter(|set| !invocation::is_harmless(set))
                .collect(),
            folder: shell.folder.clone(),
            place: place.clone(),
            disguised: shell.disguised,
            writes: (!words.is_empty() || !redirects.is_empty())
                && proctor_rules::command_may_write(context, &command, folder),
            fallible: programs::may_fail(&words) || redirects.iter().any(opens_a_file),
            redirects: command.redirects,
            words,
        })
    }
}

impl Shell {
    /// An option that may not have been set counts as off.
    fn set(&mut self, arguments: &[Word], surely_runs: bool) {
        let mut arguments = arguments
            .iter()
            .map(|word| word.literal().unwrap_or_default());
        while let Some(argument) = arguments.next() {
            let on = argument.starts_with('-') && surely_runs;
            let Some(letters) = argument.strip_prefix(['-', '+']) else {
                return self.disguised = true;
            };
            for letter in letters.chars() {
                match (
                    letter,
                    if letter == 'o' {
                        arguments.next()
                    } else {
                        None
                    },
                ) {
                    ('e', _) | ('o', Some("errexit")) => self.errexit = on,
                    ('o', Some("pipefail")) => self.pipefail = on,
                    ('u' | 'x' | 'E', _) | ('o', Some("nounset" | "xtrace")) => {}
                    _ => self.disguised = true,
                }
            }
        }
    }
}

/// A new shell's `errexit` and `pipefail`.
fn shell_options(wrapper: &Wrapper) -> (bool, bool) {
    let has = |name: &str, value: &str| {
        wrapper
            .options
            .iter()
            .any(|(option, given)| option == name && given.literal() == Some(value))
    };
    (has("-e", "") || has("-o", "errexit"), has("-o", "pipefail"))
}

/// Setting a variable that is already exported changes the environment, and those have upper-case names.
fn is_exported_by_custom(name: &str) -> bool {
    name.starts_with("npm_") || !name.contains(|letter: char| letter.is_ascii_lowercase())
}

/// Whether a chain ends in `|| exit`, with a code other than 0.
fn gives_up(chain: &Chain) -> bool {
    let failing = |code: &Word| {
        code.literal()
            .and_then(|code| code.parse::<u8>().ok())
            .is_some_and(|code| code > 0)
    };
    matches!(chain.rest.last(), Some((Connector::Or, last))
        if exit_arguments(last).is_some_and(|codes| codes.iter().all(|code| failing(code) || is_last_status(code))))
}

/// Whether a chain is `exit` or `exit $?`.
fn passes_status_on(chain: &Chain) -> bool {
    chain.rest.is_empty()
        && !chain.background
        && exit_arguments(&chain.first).is_some_and(|codes| codes.iter().all(is_last_status))
}

fn exit_arguments(pipeline: &Pipeline) -> Option<&[Word]> {
    match pipeline.commands.as_slice() {
        [
            Command {
                body: Body::Simple(simple),
                redirects,
            },
        ] if redirects.is_empty() && !pipeline.negated => {
            let (program, arguments) = simple.words.split_first()?;
            (program_name(program) == Some("exit") && simple.assignments.is_empty())
                .then_some(arguments)
        }
        _ => None,
    }
}

fn is_last_status(word: &Word) -> bool {
    matches!(word.parts.as_slice(), [Part::Variable { name, .. }] if name == "?")
}
