//! A program's arguments, judged by the roles that the table gives them.

use proctor_base::ports::FileKind;
use proctor_base::settings::Triage;
use proctor_shell::{Part, Word, program_name};

use super::call::{Call, program_key};
use super::expand::{is_glob, is_known, may_split};
use super::variables::secret_in;
use super::world::{Taint, Value};
use crate::HazardKind::{self, SendsFiles, SendsSecret, TouchesProctor};
use crate::judge::Judge;
use crate::languages::filters;
use crate::paths::{Search, Use};
use crate::patterns::{List, file_name};
use crate::table::{self, Arguments, Class, Reading, Role};

/// Where a project keeps the tools that it has installed for itself.
const TOOL_FOLDERS: List = List("*node_modules/.bin/* *venv/bin/* *vendor/bin/* bin/* ./bin/*");
/// Options of test runners and compilers that run, load or empty what they name.
const RUNNING_OPTIONS: List = List(
    "-*exec* -*command* -*cmd* -*shell* -*eval* -*hook* -*tool* -*runner* -*ldflags* -*require* -*import* -*loader*
     -*plugin* --basetemp* --pastebin* -e [-/]p:*",
);
const CODE_SIGNS: List = List("; ` $( && {\" :// data: npm: jsr:");

impl Judge<'_> {
    /// Judges a program that is neither a wrapper nor a builtin, and gives what it prints.
    pub(super) fn program(&mut self, program: &str, reading: &Reading, call: Call) -> Value {
        let mut world = call.world.clone();
        for folder in [&reading.globals, &reading.arguments].into_iter().flat_map(|part| part.with_role(Role::Folder)) {
            world.folder = self.enter(folder, &world).into();
        }
        let call = Call { world: &world, ..call };
        for kind in table::hazards(program, &call.arguments()[reading.verbs_start..], &call.input.word) {
            self.found.hazard(kind, call.shown());
        }
        self.classify(program, reading, call);
        let mut taint = call.taint;
        taint |= call.input.taint;
        taint |= self.arguments(&reading.globals, call);
        taint |= self.arguments(&reading.arguments, call);
        self.run_code(program, reading, call);
        if reading.arguments.entry.network {
            self.network(call, taint);
            taint.downloaded = true;
        }
        if taint.downloaded {
            let names = reading.arguments.values.iter().map(|value| value.word.to_string());
            self.memory
                .downloads
                .extend(names.map(|path| file_name(path.split('?').next().unwrap_or(&path)).to_owned()));
        }
        let inner = reading.inner_command();
        if !inner.is_empty() {
            return self.launch(reading, Call { words: &inner, ..call });
        }
        self.output(program, reading, call, taint)
    }

    fn classify(&mut self, program: &str, reading: &Reading, call: Call) {
        let (word, class) = (&call.words[0], reading.class());
        let is_check = matches!(class, Some(Class::Test | Class::Build | Class::Lint | Class::Format));
        let is_launcher = !reading.inner_command().is_empty();
        let is_own_tool = (is_check || is_launcher)
            && word.literal().is_some_and(|path| {
                (reading.arguments.entry.local || TOOL_FOLDERS.has(path))
                    && !path.starts_with('/')
                    && !path.contains("..")
            });
        if program_name(word) != Some(program) && !is_own_tool {
            self.found.unknown(format_args!("no rule knows `{word}`"));
        }
        match class {
            None => self.found.unknown(format_args!("no rule approves `{}`", call.shown())),
            Some(Class::Review) => self.found.withhold(format_args!("no rule approves `{}`", call.shown())),
            Some(Class::Read) => {}
            Some(_) => self.found.require(Triage::Routine),
        }
        self.found.writes |= class == Some(Class::Format);
        if let Some(word) = reading.globals.unknown.as_ref().or(reading.arguments.unknown.as_ref()) {
            self.found.unknown(format_args!("no rule approves `{program}` with `{word}`"));
        }
        if program == "git" {
            self.git(reading, call);
        }
        if program == "proctor" || word.literal() == Some(&self.rules.context.program) {
            self.proctor(call);
        }
    }

    /// The table lists the verbs that an agent may use. Any other is the user's.
    fn proctor(&mut self, call: Call) {
        // No option before the verb takes a value, so none can pass a verb off as one.
        let mut words = call.arguments().to_vec();
        if let Some(verb) = words.iter().position(|word| !word.literal_start().starts_with('-')) {
            words[..=verb].rotate_right(1);
        }
        let is_free = Reading::new("proctor", &words).is_described()
            && table::hazards("proctor", &words, &Word::default()).is_empty();
        if !is_free && !words.is_empty() {
            self.found.hazard(TouchesProctor, call.shown());
        }
    }

    fn git(&mut self, reading: &Reading, call: Call) {
        let folder = &call.world.folder;
        if let Some(obstacle) = folder.inside.then(|| self.disk.git_obstacle(&folder.real)).flatten() {
            self.found.withhold(obstacle);
        }
        for setting in reading.globals.with_role(Role::Text).map(Word::to_string) {
            let (key, value) = setting.split_once('=').unwrap_or_default();
            let key = key.to_lowercase();
            match value.strip_prefix('!') {
                None if key.starts_with("alias.") => self.guess_line(&format!("git {value}"), call.world),
                _ if key == "core.hookspath" => self.found.hazard(HazardKind::WeakensSecurity, &setting),
                command
                    if command.is_some()
                        || (crate::paths::git_setting_runs_program(&key)
                            && !List("cat true false :").has(value)
                            && !value.is_empty()) =>
                {
                    self.found.hazard(HazardKind::RunsComputed, &setting);
                    self.guess_line(command.unwrap_or(value), call.world);
                }
                _ => {}
            }
        }
    }

    /// A launcher such as `npx` is approved only for a check.
    fn launch(&mut self, launcher: &Reading, call: Call) -> Value {
        let inner = Reading::new(&program_key(&call.words[0]), call.arguments());
        let is_check = matches!(inner.class(), Some(Class::Test | Class::Build | Class::Lint | Class::Format));
        if !is_check && launcher.class() != Some(Class::Read) {
            self.found.withhold(format_args!("`{}` is no well-known check", call.words[0]));
        }
        self.call(call).output
    }

    fn arguments(&mut self, arguments: &Arguments, call: Call) -> Taint {
        let mut taint = Taint::default();
        for argument in arguments.values.iter().filter(|argument| argument.role != Role::Command) {
            let (role, word) = (argument.role, &argument.word);
            let is_pipe = matches!(word.parts.as_slice(), [Part::Process(_)]);
            let may_be_option = !is_known(word) && !is_pipe && (may_split(word) || argument.is_operand);
            let may_shift = is_glob(word)
                && self.matches_of(word, call.world).is_none_or(|paths| {
                    !paths.is_empty()
                        && (!argument.may_spread
                            || matches!(role, Role::Text | Role::Filter | Role::Task) && argument.is_operand)
                });
            if may_be_option || may_shift {
                self.found.withhold(format_args!("`{word}` may turn into other arguments"));
                self.found.writes |= arguments.has_risky_options();
            }
            if role == Role::Argument && may_run_something(word) {
                self.found.unknown(format_args!("`{word}` may make a check run something else"));
            }
            if argument.may_be_file {
                let mode = self.found.mode;
                self.found.mode.unlikely = true;
                self.use_word(word, call.world, &Use::Read);
                self.found.mode = mode;
            }
            taint |= self.argument(role, word, arguments, call);
        }
        taint
    }

    fn argument(&mut self, role: Role, word: &Word, arguments: &Arguments, call: Call) -> Taint {
        let recursive = arguments.is_recursive();
        let search = || {
            let narrows = arguments.with_role(Role::Exclude).next().is_none();
            let filters = arguments.with_role(Role::Filter).filter(|_| narrows).map(Word::to_string).collect();
            Use::Search(Search { filters, ignores: arguments.entry.ignores })
        };
        let text = word.to_string();
        let after = |mark: char| word.literal_start().find(mark).map(|index| word.skip(index + 1));
        let (path, how) = match role {
            Role::Read if arguments.rewrites() => (word.clone(), Use::Write),
            Role::Read if recursive => (word.clone(), search()),
            Role::Read => (word.clone(), Use::Read),
            Role::File => {
                if self.place_of(word, call.world).kind == Some(FileKind::Directory) || is_glob(word) {
                    self.found.withhold(format_args!("`{word}` may be a folder"));
                }
                (word.clone(), Use::Read)
            }
            Role::Search => (word.clone(), search()),
            Role::List => (word.clone(), Use::List),
            Role::Write => (word.clone(), Use::Write),
            Role::Into => return self.put_into(word, arguments, call),
            Role::Delete => (word.clone(), Use::Delete { many: recursive }),
            Role::Move => (word.clone(), Use::Move),
            Role::Mode => (word.clone(), Use::Mode { recursive }),
            Role::Revision => {
                let path = word.literal_start().rfind([':', ')']).map(|index| word.skip(index + 1));
                path.map(|path| self.use_word(&path, call.world, &Use::Read));
                (word.clone(), Use::Read)
            }
            Role::Argument | Role::Unknown => {
                let how = if role == Role::Argument { Use::Check } else { Use::Unknown };
                after('=').or_else(|| after('@')).map(|value| self.use_word(&value, call.world, &how));
                let attached = text.starts_with('-').then(|| word.literal_start().find(['/', '.'])).flatten();
                (
                    word.skip(
                        attached
                            .unwrap_or(word.literal_start().len() - word.literal_start().trim_start_matches('-').len()),
                    ),
                    how,
                )
            }
            Role::Send | Role::Data => {
                let Some(file) =
                    (role == Role::Send).then(|| word.clone()).or_else(|| after('@').filter(|_| names_file(&text)))
                else {
                    return Taint::default();
                };
                if file.literal() != Some("-") && !is_loopback(call) {
                    self.found.hazard(SendsFiles, self.place_of(&file, call.world).real);
                }
                (file, Use::Read)
            }
            Role::Url if text.starts_with("file://") => {
                (word.skip("file://".len().min(word.literal_start().len())), Use::Read)
            }
            Role::Copy => return self.copy(word, arguments, call),
            Role::Sed | Role::Awk | Role::Jq => {
                self.filter_script(role, word, arguments, call);
                return Taint::default();
            }
            _ => return Taint::default(),
        };
        self.use_word(&path, call.world, &how)
    }

    /// The destination of `cp` or `mv`: a file, or a folder in which the sources keep their names.
    fn put_into(&mut self, target: &Word, arguments: &Arguments, call: Call) -> Taint {
        let place = self.place_of(target, call.world);
        let is_folder = place.kind == Some(FileKind::Directory);
        if !is_folder {
            self.use_word(target, call.world, &Use::Write);
        }
        // A folder that an earlier command makes cannot be seen yet.
        let sources = arguments
            .values
            .iter()
            .filter(|value| value.role != Role::Into && value.is_operand && place.kind != Some(FileKind::File));
        for source in sources {
            let paths = self.matches_of(&source.word, call.world).unwrap_or_else(|| vec![source.word.to_string()]);
            for path in paths {
                let mut inside = target.clone();
                inside.push(Part::Literal(format!("/{}", file_name(path.trim_end_matches('/')))));
                self.use_word(&inside, call.world, &Use::Write);
            }
        }
        Taint::default()
    }

    /// An operand of `scp` or `rsync`, of which the last is the destination.
    fn copy(&mut self, word: &Word, arguments: &Arguments, call: Call) -> Taint {
        let is_remote = word.to_string().split('/').next().is_some_and(|start| start.contains(':'));
        let is_destination = arguments.with_role(Role::Copy).last().is_some_and(|last| std::ptr::eq(last, word));
        match (is_remote, is_destination) {
            (true, true) => self.found.hazard(SendsFiles, call.shown()),
            (true, false) => {}
            (false, true) if arguments.is_recursive() => {
                return self.use_word(word, call.world, &Use::Delete { many: true });
            }
            (false, true) => return self.put_into(word, arguments, call),
            (false, false) => return self.use_word(word, call.world, &Use::Read),
        }
        Taint::default()
    }

    fn filter_script(&mut self, role: Role, word: &Word, arguments: &Arguments, call: Call) {
        // sed reads its `-e` scripts as one.
        let script = arguments.with_role(role).map(Word::to_string).collect::<Vec<_>>().join("\n");
        if !self.spend(script.len()) || (word.literal().is_some() && filters::only_filters(role, &script)) {
            return;
        }
        self.found.unknown(format_args!("the script `{word}` may do more than filter text"));
        if filters::starts_programs(role, &script) {
            self.found.hazard(HazardKind::RunsComputed, call.shown());
        }
        self.inline_code(&script, call.world);
    }

    /// Code that the program runs: its own file, a script, an option's value, its input or a command in its words.
    fn run_code(&mut self, program: &str, reading: &Reading, call: Call) {
        let arguments = &reading.arguments;
        if program_name(&call.words[0]).is_none()
            && call.words[0].literal() != Some(&self.rules.context.program)
            && reading.class().is_none()
        {
            self.run_file(&call.words[0], Role::Source, call);
        }
        if let Some(role) = arguments.runs_input() {
            self.fed_code(call.input, role, call);
        }
        for argument in &arguments.values {
            match argument.role {
                Role::Run | Role::Source => self.run_file(&argument.word, argument.role, call),
                Role::Code => self.fed_code(
                    &Value { word: argument.word.clone(), guessed: false, taint: call.taint },
                    Role::Run,
                    call,
                ),
                _ => {}
            }
        }
        if arguments.entry.runs_arguments {
            self.guess_arguments(call.arguments(), call.world);
        } else if !table::knows(program) {
            self.guess_command(call.arguments(), call.world);
        }
    }

    fn network(&mut self, call: Call, taint: Taint) {
        let words = call.arguments().iter().map(Word::to_string).collect::<Vec<_>>();
        self.protect_local_api(&words.join(":"));
        if !call.arguments().iter().all(is_known) {
            self.found.withhold("what it would send is not known");
        }
        // A token in a header is the usual way to sign in.
        let leaks = |word: &Word| secret_in(word).is_some() && !word.literal_start().contains(": ");
        if taint.secret || call.arguments().iter().any(leaks) {
            self.found.hazard(SendsSecret, call.shown());
        }
    }

    fn output(&mut self, program: &str, reading: &Reading, call: Call, mut taint: Taint) -> Value {
        let texts: Vec<String> = call.arguments().iter().map(Word::to_string).collect();
        taint.secret |= List("env printenv set").has(program);
        match (program, texts.iter().map(String::as_str).collect::<Vec<_>>().as_slice()) {
            ("cat", []) if *call.input != Value::default() => call.input.clone(),
            ("cat", [_]) => self.recall(&call.words[1], call.world).unwrap_or_else(|| Value::unknown(taint)),
            ("tee", _) => {
                for file in reading.arguments.with_role(Role::Write) {
                    self.remember(self.place_of(file, call.world).real, call.input);
                }
                Value { guessed: true, ..call.input.clone() }
            }
            ("mktemp", _) => Value::guess(&format!("{}/tmp.XXXXXX", self.rules.context.temp)),
            ("which", [name]) | ("command", ["-v", name]) if *name == "proctor" => {
                Value::guess(&self.rules.context.program)
            }
            ("which", [name]) | ("command", ["-v", name]) => Value::guess(&format!("/usr/bin/{name}")),
            ("git", ["rev-parse", "--show-toplevel"]) => {
                Value::guess(self.disk.root.unwrap_or(&call.world.folder.real))
            }
            _ => Value::unknown(taint),
        }
    }
}

/// Whether a word that a check passes on looks like code, an address, or an option that takes a command.
fn may_run_something(word: &Word) -> bool {
    let text = word.to_string();
    let starts_command = |text: &str| text.split_once(' ').is_some_and(|(first, _)| table::knows(file_name(first)));
    RUNNING_OPTIONS.has(&text.to_lowercase()) || CODE_SIGNS.occurs_in(&text) || text.split('=').any(starts_command)
}

/// Whether an HTTP client's data argument is `@FILE` or `NAME=@FILE`.
fn names_file(text: &str) -> bool {
    text.starts_with('@') || text.contains("=@")
}

fn is_loopback(call: Call) -> bool {
    let mut urls = call.arguments().iter().map(Word::literal_start).filter(|text| text.contains("://")).peekable();
    urls.peek().is_some()
        && urls.all(|url| List("http://localhost[:/]* http://127.0.0.1[:/]*").has(url) && !url.contains('@'))
}
