//! A program's arguments, judged by the roles that the table gives them.

use proctor_base::ports::FileKind;
use proctor_shell::{Part, Word};

use super::call::Call;
use super::expand::{is_glob, is_known, may_split};
use super::state::Taint;
use crate::HazardKind::{self, SendsFiles};
use crate::judge::Judge;
use crate::judge::Use;
use crate::languages::filters;
use crate::paths::Search;
use crate::patterns::{List, file_name};
use crate::table::{self, Argument, Arguments, Role};

/// Options of test runners and compilers that run, load or empty what they name.
const RUNNING_OPTIONS: List = List(
    "-*exec* -*command* -*cmd* -*shell* -*eval* -*hook* -*tool* -*runner* -*ldflags* -*require* -*import* -*loader*
     -*plugin* --basetemp* --pastebin* -e [-/]p:*",
);
const CODE_SIGNS: List = List("; ` $( && {\" :// data: npm: jsr:");

impl Judge<'_> {
    pub(super) fn arguments(&mut self, arguments: &Arguments, call: Call) -> Taint {
        let mut taint = Taint::default();
        for argument in arguments
            .values
            .iter()
            .filter(|argument| argument.role != Role::Command)
        {
            let (role, word) = (argument.role, &argument.word);
            if !self.keeps_its_role(argument, call) {
                self.found
                    .withhold(format_args!("`{word}` may turn into other arguments"));
                self.found.writes |= arguments.has_risky_options();
            }
            if role == Role::Argument && may_run_something(word) {
                self.found
                    .unknown(format_args!("`{word}` may make a check run something else"));
            }
            if role == Role::Text && arguments.reads_files() && arguments.unknown.is_some() {
                // An unknown option may have changed what the other words mean.
                taint |= self.use_word(word, call.state, &Use::Read);
            } else if argument.follows_operand && arguments.reads_files() {
                // To awk and the BSD tools, whatever follows an operand is one more file.
                let mode = self.found.mode;
                self.found.mode.unlikely = true;
                self.use_word(word, call.state, &Use::Read);
                self.found.mode = mode;
            }
            taint |= self.argument(role, word, arguments, call);
        }
        taint
    }

    /// Whether a word is sure to become no option, and to move no other word into another role.
    fn keeps_its_role(&mut self, argument: &Argument, call: Call) -> bool {
        let Argument {
            role,
            word,
            may_spread,
            is_operand,
            ..
        } = argument;
        let is_pipe = matches!(word.parts.as_slice(), [Part::Process(_)]);
        if !is_known(word) && !is_pipe && (may_split(word) || *is_operand) {
            return false;
        }
        let is_path = !(*is_operand && matches!(role, Role::Text | Role::Filter | Role::Task));
        !is_glob(word)
            || match self.matches_of(word, call.state) {
                Some(paths) => paths.is_empty() || (*may_spread && is_path),
                None => {
                    *may_spread
                        && is_path
                        && self.is_unseen_glob(word, call.state, matches!(role, Role::List))
                }
            }
    }

    fn argument(&mut self, role: Role, word: &Word, arguments: &Arguments, call: Call) -> Taint {
        let recursive = arguments.is_recursive();
        let search = || {
            let narrows = arguments.with_role(Role::Exclude).next().is_none();
            let filters = arguments.with_role(Role::Filter).map(Word::to_string);
            let filters = if narrows {
                filters.collect()
            } else {
                Vec::new()
            };
            Use::Search(Search {
                filters,
                ignores: arguments.skips_ignored(),
                follows_links: arguments.follows_links(),
            })
        };
        let text = word.to_string();
        let after = |mark: char| {
            word.literal_start()
                .find(mark)
                .map(|index| word.skip(index + 1))
        };
        let (path, how) = match role {
            Role::Read if arguments.rewrites() => (word.clone(), Use::Edit),
            Role::Read if recursive => (word.clone(), search()),
            Role::Read => {
                self.effects
                    .inputs
                    .insert(self.place_of(word, call.state).real);
                (word.clone(), Use::Read)
            }
            Role::File => {
                if self.place_of(word, call.state).kind == Some(FileKind::Directory)
                    || is_glob(word)
                {
                    self.found
                        .withhold(format_args!("`{word}` may be a folder"));
                }
                (word.clone(), Use::Read)
            }
            Role::Search => (word.clone(), search()),
            Role::List => (word.clone(), Use::List),
            Role::Write => (word.clone(), Use::Write),
            Role::Replace => (word.clone(), Use::Replace),
            Role::Into => return self.put_into(word, arguments, call),
            Role::Delete => (word.clone(), Use::Delete { many: recursive }),
            Role::Move => (word.clone(), Use::Move),
            Role::Mode => (word.clone(), Use::Mode { recursive }),
            Role::Revision => {
                let path = word
                    .literal_start()
                    .rfind([':', ')'])
                    .map(|index| word.skip(index + 1));
                if let Some(path) = path {
                    self.use_word(&path, call.state, &Use::Read);
                }
                // `git diff -- .env` shows nothing of a file that git does not track.
                let has = |text| {
                    call.arguments()
                        .iter()
                        .any(|word| word.literal() == Some(text))
                };
                if has("diff") && has("--") && !has("--no-index") && !has("/dev/null") {
                    let mode = self.found.mode;
                    self.found.mode.unlikely |=
                        !self.disk.is_tracked(&self.place_of(word, call.state).real);
                    let taint = self.use_word(word, call.state, &Use::Read);
                    self.found.mode = mode;
                    return taint;
                }
                (word.clone(), Use::Read)
            }
            Role::Argument | Role::Unknown => {
                let how = if role == Role::Argument {
                    Use::Check
                } else {
                    Use::Unknown
                };
                for value in ['=', '@', ':'].into_iter().filter_map(after) {
                    self.use_word(&value, call.state, &how);
                }
                let attached = text
                    .starts_with('-')
                    .then(|| word.literal_start().find(['/', '.']))
                    .flatten();
                (
                    word.skip(attached.unwrap_or(
                        word.literal_start().len()
                            - word.literal_start().trim_start_matches('-').len(),
                    )),
                    how,
                )
            }
            Role::Send | Role::Data => {
                let file = match after('@') {
                    _ if role == Role::Send => word.clone(),
                    Some(file) if names_file(&text) => file,
                    _ => return Taint::default(),
                };
                if file.literal() != Some("-") && !is_loopback(call) {
                    self.found
                        .hazard(SendsFiles, self.place_of(&file, call.state).real);
                }
                (file, Use::Read)
            }
            Role::Url if text.starts_with("file://") => (
                word.skip("file://".len().min(word.literal_start().len())),
                Use::Read,
            ),
            Role::Copy => return self.copy(word, arguments, call),
            Role::Sed | Role::Awk | Role::Jq => {
                self.filter_script(role, word, arguments, call);
                return Taint::default();
            }
            _ => return Taint::default(),
        };
        self.use_word(&path, call.state, &how)
    }

    /// The destination of `cp` or `mv`: a file, or a folder in which the sources keep their names.
    fn put_into(&mut self, target: &Word, arguments: &Arguments, call: Call) -> Taint {
        let place = self.place_of(target, call.state);
        let is_folder = place.kind == Some(FileKind::Directory);
        if !is_folder {
            if arguments
                .with_role(Role::Read)
                .any(|source| source.literal() == Some("/dev/null"))
            {
                self.empty(&place, false);
            }
            self.use_word(target, call.state, &Use::Replace);
        }
        // A folder that an earlier command makes cannot be seen yet.
        let sources = arguments.values.iter().filter(|value| {
            value.role != Role::Into && value.is_operand && place.kind != Some(FileKind::File)
        });
        for source in sources {
            let paths = self
                .matches_of(&source.word, call.state)
                .unwrap_or_else(|| vec![source.word.to_string()]);
            for path in paths {
                let mut inside = target.clone();
                inside.push(Part::Literal(format!(
                    "/{}",
                    file_name(path.trim_end_matches('/'))
                )));
                self.use_word(&inside, call.state, &Use::Replace);
            }
        }
        Taint::default()
    }

    /// An operand of `scp` or `rsync`, of which the last is the destination.
    fn copy(&mut self, word: &Word, arguments: &Arguments, call: Call) -> Taint {
        let is_remote = word
            .to_string()
            .split('/')
            .next()
            .is_some_and(|start| start.contains(':'));
        let is_destination = arguments
            .with_role(Role::Copy)
            .last()
            .is_some_and(|last| std::ptr::eq(last, word));
        match (is_remote, is_destination) {
            (true, true) => self.found.hazard(SendsFiles, call.shown()),
            (true, false) => {}
            (false, true) if arguments.is_recursive() => {
                return self.use_word(word, call.state, &Use::Delete { many: true });
            }
            (false, true) => return self.put_into(word, arguments, call),
            (false, false) => return self.use_word(word, call.state, &Use::Read),
        }
        Taint::default()
    }

    fn filter_script(&mut self, role: Role, word: &Word, arguments: &Arguments, call: Call) {
        // sed reads its `-e` scripts as one.
        let script = arguments
            .with_role(role)
            .map(Word::to_string)
            .collect::<Vec<_>>()
            .join("\n");
        if role == Role::Sed
            && arguments.rewrites()
            && List("d 1,$d s/.[*]// s/.[*]//g").has(&script)
        {
            self.found.hazard(HazardKind::DiscardsWork, call.shown());
        }
        if !self.spend(script.len())
            || (word.literal().is_some() && filters::only_filters(role, &script))
        {
            return;
        }
        self.found.unknown(format_args!(
            "the script `{word}` may do more than filter text"
        ));
        if filters::starts_programs(role, &script) {
            self.found.hazard(HazardKind::RunsComputed, call.shown());
        }
        self.inline_code(&script, call.state);
    }
}

/// Whether a word that a check passes on looks like code, an address, or an option that takes a command.
fn may_run_something(word: &Word) -> bool {
    let text = word.to_string();
    let starts_command = |text: &str| {
        text.split_once(' ')
            .is_some_and(|(first, _)| table::knows(file_name(first)))
    };
    RUNNING_OPTIONS.has(&text.to_lowercase())
        || CODE_SIGNS.occurs_in(&text)
        || text.split('=').any(starts_command)
}

/// Whether an HTTP client's data argument is `@FILE` or `NAME=@FILE`.
fn names_file(text: &str) -> bool {
    text.starts_with('@') || text.contains("=@")
}

pub(super) fn is_loopback(call: Call) -> bool {
    let mut urls = call
        .arguments()
        .iter()
        .map(Word::literal_start)
        .filter(|text| text.contains("://"))
        .peekable();
    urls.peek().is_some()
        && urls.all(|url| {
            List("http://localhost[:/]* http://127.0.0.1[:/]*").has(url) && !url.contains('@')
        })
}
