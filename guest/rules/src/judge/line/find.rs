//! `find`, whose arguments are a small language of their own.

use proctor_base::ports::FileKind;
use proctor_shell::{Part, Word};

use super::call::Call;
use super::expand::{as_glob, is_glob};
use super::fan_out::substituted;
use super::state::{Taint, Value, unknown_part};
use crate::judge::Judge;
use crate::judge::Use;
use crate::patterns::{List, file_name, matches_path};

/// Files that are checked one by one before `find` may hand them to a program.
const MAX_FOUND: usize = 2000;
const HARMLESS: List = List(
    "( ) ! , -a -and -o -or -not -print -print0 -ls -prune -quit -depth -xdev -mount -true -false -daystart -P -E",
);
const FILTERS: List = List("-empty -readable -writable -executable -nouser -nogroup");
const FILTERS_WITH_VALUE: List = List(
    "-name -iname -path -ipath -wholename -regex -iregex -lname -size -perm -user -group -links -inum -[acm]time
     -[acm]min -newer[acm]t",
);
const HARMLESS_WITH_VALUE: List = List("-type -maxdepth -mindepth -printf -regextype");
const TAKES_PATH: List = List("-newer -[ac]newer -samefile");
const WRITES_FILE: List = List("-fprint -fprint0 -fprintf -fls");
const RUNS_COMMAND: List = List("-exec -execdir -ok -okdir");

/// What a `find` command does with each file.
#[derive(Default)]
struct Plan<'a> {
    /// Every name pattern.
    names: Vec<String>,
    alternatives: usize,
    has_negation: bool,
    /// Name patterns before any action or negation. Unless it has alternatives, every file must fit them.
    required: Vec<String>,
    /// Whether it prints anything but paths.
    describes: bool,
    filters: bool,
    deletes: bool,
    /// Each with the option that runs it.
    commands: Vec<(String, &'a [Word])>,
}

impl Judge<'_> {
    pub(super) fn find(&mut self, call: Call) -> Value {
        let arguments = call.arguments();
        let options = arguments
            .iter()
            .take_while(|word| List("-[HLPEsx]").has(&word.to_string()))
            .count();
        let is_start = |word: &&Word| !word.literal_start().starts_with(['-', '(', '!']);
        let mut starts: Vec<Word> = arguments[options..]
            .iter()
            .take_while(is_start)
            .cloned()
            .collect();
        let expression = [&arguments[..options], &arguments[options + starts.len()..]].concat();
        let plan = self.plan(&expression, call);
        if starts.is_empty() {
            starts.push(".".into());
        }
        let is_needed = !plan.commands.is_empty() || self.effects.has_xargs;
        let required = if plan.alternatives > 0 {
            &[]
        } else {
            plan.required.as_slice()
        };
        let paths = is_needed
            .then(|| self.findable(&starts, required, call))
            .flatten();
        let mut taint = Taint::default();
        let mut unproven = Vec::new();
        for (option, command) in &plan.commands {
            let proof = if option == "-exec" {
                before_marker(command).zip(paths.as_ref())
            } else {
                None
            };
            match proof.and_then(|(command, paths)| self.reads_each(command, paths, call)) {
                Some(output) => {
                    taint |= output.taint;
                    // A pattern that aims at secrets is a hazard.
                    for name in required {
                        self.use_word(&name.as_str().into(), call.state, &Use::Read);
                    }
                }
                None => {
                    self.found
                        .withhold(format_args!("no rule approves this `find {option}`"));
                    unproven.push(*command);
                }
            }
        }
        let is_by_name = !plan.has_negation && plan.names.len() > plan.alternatives;
        let names: Vec<Word> = if is_by_name {
            plan.names.iter().map(|name| as_glob(name)).collect()
        } else {
            vec![Word::default()]
        };
        for (start, name) in starts
            .iter()
            .flat_map(|start| names.iter().map(move |name| (start, name.clone())))
        {
            self.use_word(start, call.state, &Use::List);
            let mut found = start.clone();
            if plan.filters {
                let below = [
                    Part::Literal("/".into()),
                    unknown_part(true),
                    Part::Literal("/".into()),
                ];
                below
                    .into_iter()
                    .chain(name.parts)
                    .for_each(|part| found.push(part));
            }
            if plan.deletes {
                self.use_word(&found, call.state, &Use::Delete { many: true });
            }
            for command in unproven.iter().filter(|command| !command.is_empty()) {
                let words = substituted(command, "{}", &found);
                if crate::table::program_key(&words[0]) == "rm" {
                    self.use_word(&found, call.state, &Use::Delete { many: true });
                }
                taint |= self
                    .call(Call {
                        words: &words,
                        ..call
                    })
                    .output
                    .taint;
            }
        }
        let prints_only_paths = plan.commands.is_empty() && !plan.describes;
        Value {
            paths: if prints_only_paths {
                paths.map(Into::into)
            } else {
                None
            },
            ..Value::unknown(taint)
        }
    }

    /// At least the paths that it can find.
    fn findable(&self, starts: &[Word], names: &[String], call: Call) -> Option<Vec<String>> {
        let mut found = Vec::new();
        let mut pending = Vec::new();
        for start in starts {
            let place = Some(self.place_of(start, call.state))
                .filter(|place| place.inside && !self.effects.changed_files)?;
            pending.push((
                start.literal()?.to_owned(),
                place.real,
                place.kind == Some(FileKind::Directory),
            ));
        }
        while let Some((path, real, is_folder)) = pending.pop() {
            for entry in if is_folder {
                self.disk.entries(&real)?
            } else {
                Vec::new()
            } {
                let is_folder = entry.metadata.kind == FileKind::Directory;
                pending.push((
                    format!("{path}/{}", entry.name),
                    format!("{real}/{}", entry.name),
                    is_folder,
                ));
            }
            if names
                .iter()
                .all(|name| matches_path(name, file_name(path.trim_end_matches('/'))))
            {
                found.push(path);
            }
            if found.len() > MAX_FOUND {
                return None;
            }
        }
        (!found.iter().any(|path| path.contains('\u{fffd}'))).then_some(found)
    }

    fn plan<'a>(&mut self, mut expression: &'a [Word], call: Call) -> Plan<'a> {
        let mut plan = Plan::default();
        for word in expression {
            let stays_one_word = is_glob(word)
                && self
                    .matches_of(word, call.state)
                    .is_some_and(|paths| paths.is_empty());
            if word.literal().is_none() && !stays_one_word {
                self.found.unknown(format_args!(
                    "`{word}` may turn into other arguments of `find`"
                ));
            }
        }
        let mut is_past_filters = false;
        while let Some(word) = expression.split_off_first() {
            let test = word.to_string();
            plan.alternatives += usize::from(List(", -o -or").has(&test));
            plan.has_negation |= List("! -not").has(&test)
                && expression
                    .first()
                    .is_none_or(|next| !List("-path").has(&next.to_string()));
            plan.describes |= List("-ls -printf -f*").has(&test);
            is_past_filters |= List("! -not -print*").has(&test) || RUNS_COMMAND.has(&test);
            plan.filters |= [FILTERS, FILTERS_WITH_VALUE, TAKES_PATH]
                .iter()
                .any(|tests| tests.has(&test));
            if FILTERS_WITH_VALUE.has(&test) || HARMLESS_WITH_VALUE.has(&test) {
                let value = expression.split_off_first().map(Word::to_string);
                let is_simple = |name: &String| name.is_ascii() && !name.contains(['[', '?', '\\']);
                plan.required.extend(
                    value
                        .clone()
                        .filter(|name| test == "-name" && !is_past_filters && is_simple(name)),
                );
                if test.ends_with("name") {
                    plan.names.extend(value);
                }
            } else if TAKES_PATH.has(&test) || WRITES_FILE.has(&test) {
                let how = if TAKES_PATH.has(&test) {
                    Use::List
                } else {
                    Use::Write
                };
                if let Some(path) = expression.split_off_first() {
                    self.use_word(path, call.state, &how);
                }
            } else if RUNS_COMMAND.has(&test) {
                let (command, rest) = expression.split_at(command_length(expression));
                plan.commands.push((test, command));
                expression = rest.get(1..).unwrap_or_default();
            } else if !HARMLESS.has(&test) && !FILTERS.has(&test) {
                self.found
                    .withhold(format_args!("no rule approves `find {test}`"));
                plan.deletes |= test == "-delete";
            }
        }
        plan
    }
}

/// The command after `-exec` ends at `;`, or at a `+` that follows `{}`.
fn command_length(words: &[Word]) -> usize {
    let ends = |pair: &[Word]| {
        matches!(
            (pair[0].literal(), pair[1].literal()),
            (_, Some(";")) | (Some("{}"), Some("+"))
        )
    };
    words
        .windows(2)
        .position(ends)
        .map_or(words.len(), |index| index + 1)
}

/// The command without its last word, if that is its only `{}`.
fn before_marker(command: &[Word]) -> Option<&[Word]> {
    let (last, before) = command.split_last()?;
    (last.literal() == Some("{}") && !before.iter().any(|word| word.to_string().contains("{}")))
        .then_some(before)
}
