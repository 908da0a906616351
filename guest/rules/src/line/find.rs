//! `find`, whose arguments are a small language of their own.

use proctor_shell::{Part, Word};

use super::call::Call;
use super::expand::{as_glob, is_glob};
use super::world::{Taint, Value, unknown_part};
use crate::judge::Judge;
use crate::paths::Use;
use crate::patterns::List;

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

/// The words with every `marker` in them replaced.
pub(super) fn substituted(words: &[Word], marker: &str, replacement: &Word) -> Vec<Word> {
    let replace = |part: &Part| match part {
        Part::Literal(text) if !marker.is_empty() && text.matches(marker).count() <= MAX_MARKERS => {
            let pieces = text.split(marker).map(|piece| vec![Part::Literal(piece.to_owned())]);
            pieces.collect::<Vec<_>>().join(replacement.parts.as_slice())
        }
        other => vec![other.clone()],
    };
    words.iter().map(|word| word.parts.iter().flat_map(replace).collect()).collect()
}

/// Markers replaced in one word.
const MAX_MARKERS: usize = 16;

/// What a `find` command does with each file.
#[derive(Default)]
struct Plan<'a> {
    /// The last name pattern.
    name: Option<String>,
    filters: bool,
    deletes: bool,
    commands: Vec<&'a [Word]>,
}

impl Judge<'_> {
    pub(super) fn find(&mut self, call: Call) -> Value {
        let arguments = call.arguments();
        let options = arguments.iter().take_while(|word| List("-[HLPEsx]").has(&word.to_string())).count();
        let is_start = |word: &&Word| !word.literal_start().starts_with(['-', '(', '!']);
        let mut starts: Vec<Word> = arguments[options..].iter().take_while(is_start).cloned().collect();
        let expression = [&arguments[..options], &arguments[options + starts.len()..]].concat();
        let plan = self.plan(&expression, call);
        if starts.is_empty() {
            starts.push(".".into());
        }
        let mut taint = Taint::default();
        for start in starts {
            self.use_word(&start, call.world, &Use::List);
            let mut found = start;
            if plan.filters {
                let name = plan.name.as_deref().map(as_glob).unwrap_or_default();
                let below = [Part::Literal("/".into()), unknown_part(true), Part::Literal("/".into())];
                below.into_iter().chain(name.parts).for_each(|part| found.push(part));
            }
            if plan.deletes {
                self.use_word(&found, call.world, &Use::Delete { many: true });
            }
            for command in plan.commands.iter().filter(|command| !command.is_empty()) {
                let words = substituted(command, "{}", &found);
                if super::program_key(&words[0]) == "rm" {
                    self.use_word(&found, call.world, &Use::Delete { many: true });
                }
                taint |= self.call(Call { words: &words, ..call }).output.taint;
            }
        }
        Value::unknown(taint)
    }

    fn plan<'a>(&mut self, mut expression: &'a [Word], call: Call) -> Plan<'a> {
        let mut plan = Plan::default();
        for word in expression {
            let stays_one_word =
                is_glob(word) && self.matches_of(word, call.world).is_some_and(|paths| paths.is_empty());
            if word.literal().is_none() && !stays_one_word {
                self.found.unknown(format_args!("`{word}` may turn into other arguments of `find`"));
            }
        }
        while let Some(word) = expression.split_off_first() {
            let test = word.to_string();
            plan.filters |= [FILTERS, FILTERS_WITH_VALUE, TAKES_PATH].iter().any(|tests| tests.has(&test));
            if FILTERS_WITH_VALUE.has(&test) || HARMLESS_WITH_VALUE.has(&test) {
                let value = expression.split_off_first().map(Word::to_string);
                plan.name = value.filter(|_| test.ends_with("name")).or(plan.name);
            } else if TAKES_PATH.has(&test) || WRITES_FILE.has(&test) {
                let how = if TAKES_PATH.has(&test) { Use::List } else { Use::Write };
                expression.split_off_first().map(|path| self.use_word(path, call.world, &how));
            } else if !HARMLESS.has(&test) && !FILTERS.has(&test) {
                self.found.withhold(format_args!("no rule approves `find {test}`"));
                plan.deletes |= test == "-delete";
                if RUNS_COMMAND.has(&test) {
                    let end = expression.iter().position(|word| matches!(word.literal(), Some(";" | "+")));
                    let (command, rest) = expression.split_at(end.unwrap_or(expression.len()));
                    plan.commands.push(command);
                    expression = rest;
                }
            }
        }
        plan
    }
}
