//! One program, judged by what the table says of it.

use proctor_base::settings::Triage;
use proctor_programs::builtins;
use proctor_shell::{Word, program_name};

use super::call::Call;
use super::expand::is_known;
use super::hazards::lists_processes;
use super::operands::is_loopback;
use super::state::{Taint, Value};
use super::variables::secret_in;
use crate::HazardKind::{SendsFiles, SendsSecret};
use crate::judge::Judge;
use crate::patterns::{List, file_name};
use crate::table::program_key;
use crate::table::{self, Class, Invocation, Role};

/// Where a project keeps the tools that it has installed for itself.
const TOOL_FOLDERS: List = List("*node_modules/.bin/* *venv/bin/* *vendor/bin/* bin/* ./bin/*");
const FILE_PROGRAMS: List = List("chmod cp mkdir mktemp mv rm tee touch");

impl Judge<'_> {
    /// Judges a program that is neither a wrapper nor a builtin, and gives what it prints.
    pub(super) fn program(&mut self, program: &str, invocation: &Invocation, call: Call) -> Value {
        let mut state = call.state.clone();
        for folder in [&invocation.globals, &invocation.arguments]
            .into_iter()
            .flat_map(|part| part.with_role(Role::Folder))
        {
            state.folder = self.enter(folder, &state).into();
        }
        let call = Call {
            state: &state,
            ..call
        };
        if !self.only_writes {
            self.command_hazards(program, invocation, call);
        }
        self.classify(program, invocation, call);
        let mut taint = call.taint;
        taint |= call.input.taint;
        taint |= self.arguments(&invocation.globals, call);
        taint |= self.arguments(&invocation.arguments, call);
        taint.processes = lists_processes(program, invocation, call.input.taint, call.arguments());
        self.run_code(program, invocation, call);
        if invocation.arguments.entry.network {
            self.network(invocation, call, taint);
            taint.downloaded = true;
        }
        if taint.downloaded {
            let names = invocation
                .arguments
                .values
                .iter()
                .map(|value| value.word.to_string());
            self.effects.downloads.extend(
                names.map(|path| file_name(path.split('?').next().unwrap_or(&path)).to_owned()),
            );
        }
        let inner = invocation.inner_command();
        if !inner.is_empty() {
            return self.launch(
                invocation,
                Call {
                    words: &inner,
                    ..call
                },
            );
        }
        self.output(program, invocation, call, taint)
    }

    fn classify(&mut self, program: &str, invocation: &Invocation, call: Call) {
        let (word, class) = (&call.words[0], invocation.class());
        let is_check = class.is_some_and(Class::is_check);
        let is_launcher = !invocation.inner_command().is_empty();
        let is_own_tool = (is_check || is_launcher)
            && word.literal().is_some_and(|path| {
                let path = self.disk.relative(path).unwrap_or(path);
                (invocation.arguments.entry.local || TOOL_FOLDERS.has(path))
                    && !path.starts_with('/')
                    && !path.contains("..")
            });
        if program_name(word) != Some(program) && !is_own_tool {
            self.found.unknown(format_args!("no rule knows `{word}`"));
        }
        // In the temp folder, git or a build would obey settings that are not the project's.
        let only_handles_files =
            invocation.arguments.entry.class == Some(Class::Read) || FILE_PROGRAMS.has(program);
        if !call.state.folder.inside && (program == "git" || !only_handles_files) {
            self.found.object(format_args!(
                "it runs in {}, outside the workspace",
                call.state.folder.real
            ));
        }
        if invocation.arguments.entry.class == Some(Class::Task) {
            self.edited_task_files();
        }
        match class {
            None => self
                .found
                .unknown(format_args!("no rule approves `{}`", call.shown())),
            Some(Class::Review) => self
                .found
                .withhold(format_args!("no rule approves `{}`", call.shown())),
            Some(Class::Read) => {}
            Some(_) => self.found.require(Triage::Routine),
        }
        self.found.writes |= class == Some(Class::Format);
        if let Some(word) = invocation
            .globals
            .unknown
            .as_ref()
            .or(invocation.arguments.unknown.as_ref())
        {
            self.found
                .unknown(format_args!("no rule approves `{program}` with `{word}`"));
        }
        if program == "git" {
            self.git(invocation, call);
        }
        if program == "proctor" || word.literal() == Some(&self.rules.context.program) {
            self.proctor(call);
        }
    }

    /// A launcher such as `npx` is approved only for a check.
    fn launch(&mut self, launcher: &Invocation, call: Call) -> Value {
        let inner = Invocation::new(&program_key(&call.words[0]), call.arguments());
        let is_check = inner.class().is_some_and(Class::is_check);
        let is_launcher = !inner.inner_command().is_empty() && !inner.arguments.entry.forwards;
        let entry = launcher.arguments.entry;
        let is_read_module = entry.runs_module && inner.arguments.entry.command.0 == "json.tool";
        if !(is_check || is_launcher || is_read_module || entry.forwards)
            || !entry.launches.has(&call.words[0].to_string())
        {
            self.found
                .withhold(format_args!("`{}` is no well-known check", call.words[0]));
        }
        self.call(call).output
    }

    /// Code that the program runs: its own file, a script, an option's value, its input or a command in its words.
    fn run_code(&mut self, program: &str, invocation: &Invocation, call: Call) {
        let arguments = &invocation.arguments;
        if program_name(&call.words[0]).is_none()
            && call.words[0].literal() != Some(&self.rules.context.program)
            && invocation.class().is_none()
        {
            self.run_file(&call.words[0], Role::Source, call);
        }
        if let Some(role) = arguments.runs_input() {
            self.fed_code(call.input, role, call);
            if arguments
                .with_role(role)
                .any(|file| file.literal_start().contains("/fd/"))
            {
                self.computed_code(call.shown(), call.taint);
            }
        }
        for argument in &arguments.values {
            match argument.role {
                Role::Run | Role::Source => self.run_file(&argument.word, argument.role, call),
                Role::Code => self.fed_code(
                    &Value::of(argument.word.clone(), call.taint),
                    Role::Run,
                    call,
                ),
                _ => {}
            }
        }
        if List("pwsh powershell cmd").has(program) {
            let is_option = |word: &&Word| {
                List("-* /[A-Za-z] //[A-Za-z] [Bb]ypass [Uu]nrestricted").has(&word.to_string())
            };
            let script: Vec<Word> = call
                .arguments()
                .iter()
                .skip_while(is_option)
                .cloned()
                .collect();
            self.powershell(
                &format!("{}\n{}", Word::join(&script), call.input.word),
                call.state,
            );
        } else if arguments.entry.runs_arguments {
            self.guess_arguments(call.arguments(), call.state);
        } else if !table::knows(program) {
            self.guess_command(call.arguments(), call.state);
        }
    }

    fn network(&mut self, invocation: &Invocation, call: Call, taint: Taint) {
        let words = call
            .arguments()
            .iter()
            .map(Word::to_string)
            .collect::<Vec<_>>();
        self.protect_local_api(&words.join(":"));
        if !call.arguments().iter().all(is_known) {
            self.found.withhold("what it would send is not known");
        }
        // A token in a header is the usual way to sign in.
        let leaks = |word: &Word| secret_in(word).is_some() && !word.literal_start().contains(": ");
        if taint.secret || call.arguments().iter().any(leaks) {
            self.found.hazard(SendsSecret, call.shown());
        } else if call.input.word.literal().is_none()
            && invocation.class().is_none()
            && !is_loopback(call)
        {
            self.found.hazard(SendsFiles, call.shown());
        }
    }

    fn output(
        &mut self,
        program: &str,
        invocation: &Invocation,
        call: Call,
        mut taint: Taint,
    ) -> Value {
        let texts: Vec<String> = call.arguments().iter().map(Word::to_string).collect();
        taint.secret |= List("env printenv set").has(program);
        match (
            program,
            texts
                .iter()
                .map(String::as_str)
                .collect::<Vec<_>>()
                .as_slice(),
        ) {
            ("cat", []) if *call.input != Value::default() => call.input.clone(),
            ("cat", [_]) => self
                .recall(&call.words[1], call.state)
                .unwrap_or_else(|| Value::unknown(taint)),
            ("tee", _) => {
                for file in invocation.arguments.values.iter().map(|value| &value.word) {
                    self.remember(self.place_of(file, call.state).real, call.input);
                }
                Value {
                    guessed: true,
                    ..call.input.clone()
                }
            }
            ("mktemp", options) => {
                let path = self.rules.context.temp.join("tmp.XXXXXX");
                self.claim(&self.disk.place("/", &path));
                Value {
                    guessed: options.iter().any(|option| !List("-[dq]").has(option)),
                    ..Value::exact(&path)
                }
            }
            // Where exactly these lie makes no difference to the rules, so the usual place stands in.
            ("go", ["env", "GOPATH"]) => Value::exact(&self.rules.context.home.join("go")),
            ("go", ["env", "GOMODCACHE"] | ["list", "-m", "-f", "{{.Dir}}", _]) => {
                Value::exact(&self.rules.context.home.join("go/pkg/mod"))
            }
            ("go", ["env", "GOROOT"]) => Value::exact("/usr/local/go"),
            // Likewise for a commit's hash.
            (
                "git",
                ["merge-base", _, _] | ["rev-parse", "HEAD"] | ["rev-parse", "--short", "HEAD"],
            ) => Value::exact("0000000"),
            ("which", [name]) | ("command", ["-v", name]) if *name == "proctor" => {
                Value::guess(&self.rules.context.program)
            }
            ("which", [name]) | ("command", ["-v", name]) => {
                Value::guess(&format!("/usr/bin/{name}"))
            }
            _ if builtins::prints_root(call.words) => {
                let folder = &call.state.folder.real;
                let tree = self.disk.tree_of(folder);
                // Below its root, the folder may belong to a submodule.
                Value {
                    guessed: tree != Some(folder),
                    ..Value::exact(tree.unwrap_or(folder))
                }
            }
            _ => Value::unknown(taint),
        }
    }
}
