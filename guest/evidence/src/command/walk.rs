//! Follows a shell line to learn whose exit code it must return, and where each command runs and prints.

use proctor_base::paths::AbsPath;
use proctor_programs::builtins;
use proctor_programs::describe;
use proctor_programs::variables::{self, VariableEffect};
use proctor_shell::{
    Assignment, Body, Chain, Command, Connector, Inner, MAX_NESTING, Part, Pipeline, Redirect,
    RedirectKind, Script, Simple, Word, Wrapper, peel, program_name,
};

use super::AnalysisContext;
use super::echo::EchoedLine;
use super::shell::{Reached, Shell};
use super::status::Status;
use super::step::{ControlFlow, Line, Step};
use super::streams::Sink;

/// Commands in one line. A line with more proves nothing.
const MAX_STEPS: usize = 512;

struct Walker<'a> {
    around: &'a AnalysisContext<'a>,
    steps: Vec<Step>,
    pipelines: usize,
}

/// The steps of a script that starts in `folder`. `None` if there are too many.
pub(super) fn walk(script: &Script, folder: AbsPath, around: &AnalysisContext) -> Option<Line> {
    if script.commands().len() > MAX_STEPS {
        return None;
    }
    let mut walker = Walker {
        around,
        steps: Vec::new(),
        pipelines: 0,
    };
    let mut shell = Shell {
        folder: Some(folder),
        ..Shell::default()
    };
    let status = walker.script(script, &ControlFlow::default(), &mut shell);
    let steps = walker.steps;
    Some(Line { steps, status })
}

impl ControlFlow {
    fn in_branch(&self) -> Self {
        Self {
            branched: true,
            ..self.clone()
        }
    }

    fn after(&self, status: &Status) -> Self {
        Self {
            requires: [self.requires.as_slice(), &status.proves].concat(),
            ..self.clone()
        }
    }
}

impl Walker<'_> {
    fn script(&mut self, script: &Script, flow: &ControlFlow, shell: &mut Shell) -> Status {
        // The chains so far whose failure would have ended the script.
        let mut ending = Status::default();
        let mut last = Status::default();
        for chain in &script.chains {
            let flow = flow.after(&ending);
            if chain.background {
                let flow = ControlFlow {
                    background: true,
                    ..flow.in_branch()
                };
                self.chain(chain, &flow, &mut shell.clone());
                shell.statuses.clear();
                last = Status::default();
                continue;
            }
            let errexit = shell.errexit && !flow.tested;
            last = self.chain(chain, &flow, shell);
            if gives_up(chain) || (errexit && chain.rest.is_empty()) {
                ending = ending.and(std::mem::take(&mut last));
            } else if errexit {
                ending.sources.extend(&last.sources);
            }
        }
        ending.and(last)
    }

    fn chain(&mut self, chain: &Chain, flow: &ControlFlow, shell: &mut Shell) -> Status {
        let gives_up = gives_up(chain);
        let rest = &chain.rest[..chain.rest.len() - usize::from(gives_up)];
        let mut status = Status::default();
        let mut moved_under_gate = false;
        for (index, pipeline) in chain.pipelines().take(rest.len() + 1).enumerate() {
            let after_or = index > 0 && rest[index - 1].0 == Connector::Or;
            if after_or && moved_under_gate {
                shell.folder = None;
            }
            let mut own = if after_or {
                flow.in_branch()
            } else {
                flow.after(&status)
            };
            own.tested |= index < chain.rest.len();
            let folder = shell.folder.clone();
            let next = self.pipeline(pipeline, &own, shell);
            moved_under_gate |= !status.sources.is_empty() && shell.folder != folder;
            status = if after_or {
                self.compound(!next.sources.is_empty(), &[], flow, shell)
            } else {
                status.and(next)
            };
            shell.statuses.insert("?".into(), status.clone());
            if index > 0 && self.reached(&own) != Reached::Always {
                // If it was skipped, `PIPESTATUS` and the like still hold an earlier status.
                shell.statuses.retain(|name, _| name == "?");
            }
        }
        if gives_up && !status.sources.is_empty() {
            // The `exit` puts its own code in place of the failing step's.
            status = status.and(self.compound(true, &[], flow, shell));
        } else if moved_under_gate && !gives_up {
            shell.folder = None;
        }
        status
    }

    fn pipeline(&mut self, pipeline: &Pipeline, flow: &ControlFlow, shell: &mut Shell) -> Status {
        self.pipelines += 1;
        let flow = ControlFlow {
            tested: flow.tested || pipeline.negated,
            pipeline: self.pipelines,
            ..flow.clone()
        };
        let mut statuses = Vec::new();
        if let [command] = pipeline.commands.as_slice() {
            statuses.push(self.command(command, &flow, shell));
        } else {
            let streams = flow
                .streams
                .through(&pipeline.commands, shell.folder.as_ref());
            for (command, streams) in pipeline.commands.iter().zip(streams) {
                let flow = ControlFlow {
                    streams,
                    piped: !statuses.is_empty(),
                    ..flow.clone()
                };
                statuses.push(self.command(command, &flow, &mut shell.clone()));
            }
        }
        shell.note_pipeline(&statuses);
        match () {
            _ if pipeline.negated => self.compound(true, &[], &flow, shell),
            _ if shell.pipefail => statuses.into_iter().fold(Status::default(), Status::and),
            _ => statuses.pop().unwrap_or_default(),
        }
    }

    fn command(&mut self, command: &Command, flow: &ControlFlow, shell: &mut Shell) -> Status {
        let scripts: Vec<_> = command
            .words()
            .into_iter()
            .flat_map(Word::scripts)
            .collect();
        for script in &scripts {
            let mut flow = flow.in_branch();
            flow.streams.out = Sink::Lost.into();
            self.script(script, &flow, &mut shell.clone());
            // The substitution's status has taken the place of the last command's.
            shell.statuses.remove("?");
        }
        let mut parts = command.words().into_iter().flat_map(|word| &word.parts);
        if parts.any(|part| matches!(part, Part::Computed { .. })) {
            // `$((code = 0))` sets a variable.
            shell.statuses.clear();
        }
        let flow = &ControlFlow {
            streams: flow
                .streams
                .redirected(&command.redirects, shell.folder.as_ref()),
            ..flow.clone()
        };
        let opened = match &command.body {
            Body::Simple(simple) if simple.words.is_empty() && !scripts.is_empty() => {
                self.simple(simple, &command.redirects, flow, shell);
                return self.compound(true, &[], flow, shell);
            }
            Body::Simple(simple) => return self.simple(simple, &command.redirects, flow, shell),
            _ => self.compound(false, &command.redirects, flow, shell),
        };
        let branch = &flow.in_branch();
        match &command.body {
            Body::Subshell(body) => return opened.and(self.script(body, flow, &mut shell.clone())),
            Body::Group(body) => return opened.and(self.script(body, flow, shell)),
            Body::If {
                branches,
                otherwise,
            } => {
                for (index, (condition, body)) in branches.iter().enumerate() {
                    let mut tested = if index == 0 { flow } else { branch }.clone();
                    tested.tested = true;
                    let status = self.script(condition, &tested, shell);
                    self.script(body, &branch.after(&status), shell);
                }
                self.script(otherwise, branch, shell);
            }
            Body::While { condition, body } => {
                self.script(condition, branch, shell);
                self.script(body, branch, shell);
            }
            Body::For { variable, body, .. } => {
                shell.disguised |= variables::is_usually_exported(variable);
                self.script(body, branch, shell);
            }
            Body::Case { arms, .. } => {
                for arm in arms {
                    self.script(arm, branch, shell);
                }
            }
            Body::Function { body, .. } => {
                shell.disguised = true;
                self.command(body, branch, shell);
            }
            Body::Test(_) | Body::Arithmetic(_) | Body::Simple(_) => {}
        }
        shell.statuses.clear();
        self.compound(true, &[], flow, shell)
    }

    fn simple(
        &mut self,
        simple: &Simple,
        redirects: &[Redirect],
        flow: &ControlFlow,
        shell: &mut Shell,
    ) -> Status {
        let (mut words, mut assignments) = (simple.words.clone(), simple.assignments.clone());
        let (mut flow, mut inner, mut wrapped) = (flow.clone(), shell.clone(), false);
        while let Some(wrapper) =
            peel(&words).filter(|wrapper| wrapper.transparent && flow.depth < MAX_NESTING)
        {
            let script = match &wrapper.inner {
                Inner::Command(_) => None,
                Inner::Script { .. } if self.around.wants(&describe(&words), &assignments) => break,
                Inner::Script { text, .. } => match text.literal().map(proctor_shell::parse) {
                    Some(Ok(script)) if self.has_room_for(&script) => Some(script),
                    _ => break,
                },
            };
            flow.depth += 1;
            flow.timed |= wrapper.name.ends_with("timeout");
            shell.disguised |= wrapper.name == "exec";
            wrapped |= !matches!(wrapper.name, "command" | "time");
            assignments.extend(wrapper.assignments.iter().cloned());
            if let Some(folder) = &wrapper.folder {
                inner.folder = inner.folder_named(folder, self.around);
            }
            if let Some(script) = script {
                let opened = self.compound(false, redirects, &flow, shell);
                inner.exported.extend(assignments);
                inner.statuses.clear();
                (inner.errexit, inner.pipefail) = shell_options(&wrapper);
                flow.tested = false;
                return opened.and(self.script(&script, &flow, &mut inner));
            } else if let Inner::Command(command) = wrapper.inner {
                words = command;
            }
        }
        if !wrapped && let Some(status) = inner.status_passed_on(&words) {
            shell.disguised = true;
            return status;
        }
        let moves = !wrapped && builtins::CHANGES_FOLDER.has(builtins::name(&words));
        if !wrapped {
            shell.apply(&words, &assignments, self.reached(&flow), self.around);
        }
        let mut step = self.step(words, assignments, redirects, &flow, &inner);
        step.may_fail &= !moves || shell.folder.is_none();
        self.push(step)
    }

    fn reached(&self, flow: &ControlFlow) -> Reached {
        if flow.branched {
            Reached::InBranch
        } else if flow.requires.iter().any(|step| self.steps[*step].may_fail) {
            Reached::AfterSuccess
        } else {
            Reached::Always
        }
    }

    fn has_room_for(&self, script: &Script) -> bool {
        self.steps.len() + script.commands().len() <= MAX_STEPS
    }

    /// A step that stands for the status or the redirections of a compound command.
    fn compound(
        &mut self,
        may_fail: bool,
        redirects: &[Redirect],
        flow: &ControlFlow,
        shell: &Shell,
    ) -> Status {
        let mut step = self.step(Vec::new(), Vec::new(), redirects, flow, shell);
        step.may_fail |= may_fail;
        self.push(step)
    }

    fn push(&mut self, step: Step) -> Status {
        let status = Status::of_step(self.steps.len(), step.may_fail);
        self.steps.push(step);
        status
    }

    fn step(
        &self,
        words: Vec<Word>,
        assignments: Vec<Assignment>,
        redirects: &[Redirect],
        flow: &ControlFlow,
        shell: &Shell,
    ) -> Step {
        let context = self.around.context;
        let assignments: Vec<_> = (shell.exported.iter().cloned().chain(assignments))
            .filter(|set| variables::effect(set) != VariableEffect::None)
            .collect();
        let mut command = describe(&words);
        let wanted = !words.is_empty() && self.around.wants(&command, &assignments);
        if let Some(relative) = shell
            .folder
            .as_ref()
            .and_then(|it| relative_words(&words, it))
            && !wanted
        {
            command = describe(&relative);
        }
        // From an unknown folder, a relative path may lead into the workspace.
        let folder = (shell.folder.as_ref().or(context.root.as_ref())).unwrap_or(&context.cwd);
        let whole = Command {
            body: Body::Simple(Simple {
                assignments: Vec::new(),
                words: words.clone(),
            }),
            redirects: redirects.to_vec(),
        };
        let opens_a_file = |redirect: &Redirect| {
            !matches!(redirect.kind, RedirectKind::Duplicate | RedirectKind::Text)
                && redirect.target.literal() != Some("/dev/null")
        };
        Step {
            wanted,
            assignments,
            folder: shell.folder.clone(),
            flow: flow.clone(),
            disguised: shell.disguised,
            writes: (!words.is_empty() || !redirects.is_empty())
                && proctor_rules::command_may_write(context, &whole, folder),
            may_fail: (!words.is_empty() && command.may_fail())
                || redirects.iter().any(opens_a_file),
            redirects: whole.redirects,
            echo: EchoedLine::of(&words, |name| shell.statuses.get(name).cloned()),
            command,
            words,
        }
    }
}

/// The words with `/app/tests` as `tests` and `/app/.venv/bin/pytest` as `./.venv/bin/pytest`, in the folder `/app`.
fn relative_words(words: &[Word], folder: &AbsPath) -> Option<Vec<Word>> {
    let below = |word: &Word| {
        let rest = word.literal()?.strip_prefix(folder.as_str())?;
        rest.strip_prefix('/').map(str::to_owned)
    };
    words.iter().find_map(below)?;
    let relative = |(index, word): (usize, &Word)| match below(word) {
        Some(path) if index == 0 || path.is_empty() => format!("./{path}").as_str().into(),
        Some(path) => path.as_str().into(),
        None => word.clone(),
    };
    Some(words.iter().enumerate().map(relative).collect())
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
