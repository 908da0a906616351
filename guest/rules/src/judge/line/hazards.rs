//! The hazards of a command as a whole: those in the table, and those that its words give away.

use proctor_shell::{Word, program_name};

use super::call::Call;
use super::state::Taint;
use super::variables::is_secret_name;
use crate::HazardKind::{self, *};
use crate::judge::Judge;
use crate::languages::{queries, wording};
use crate::patterns::{List, file_name, identifiers};
use crate::table::{self, Class, Invocation, Role};

const ONLY_SHOWS: List =
    List("--dry-run --dryrun --dry-run=client --dry-run=server --dry-run=true --what-if --help");
/// After one of these, `--dry-run` is a value or is passed on.
const TAKES_NEXT_WORD: List = List("-- -e -m -o -c --exclude --push-option --message");
/// They take a `--dry-run` for themselves, and still run the task.
const TASK_VERBS: List = List("run run-script task");
const WORDED_OPTIONS: List = List(
    "--delete-all --destroy* --drop --drop-all --drop-db --drop-tables --purge* --wipe* --nuke --reset --reset-db --fresh",
);
const SEARCHERS: List = List("grep egrep rg awk");
/// Subcommands lie among the first operands. Later ones are names that the user chose.
const MAX_VERBS: usize = 5;

impl Judge<'_> {
    pub(super) fn command_hazards(&mut self, program: &str, invocation: &Invocation, call: Call) {
        let words = &call.arguments()[invocation.verbs_start..];
        let texts: Vec<String> = words.iter().map(Word::to_string).collect();
        if only_shows(&texts) {
            return;
        }
        let mut kinds = table::hazards(program, words, &call.input.word);
        let entry = invocation.arguments.entry;
        let is_graphql = entry.network && texts.iter().any(|text| text == "graphql");
        let is_unfamiliar = matches!(entry.class, None | Some(Class::Task))
            && invocation.class().is_none()
            && program != "git";
        if kinds.is_empty() && is_unfamiliar && invocation.inner_command().is_empty() {
            kinds.extend(self.worded_hazard(program, invocation, call));
        }
        if (is_unfamiliar || is_graphql) && self.has_destroying_query(&texts, call) {
            kinds.push(DestroysData);
        }
        if program == "kill" && (call.taint.processes || call.input.taint.processes) {
            kinds.push(DisruptsSystem);
        }
        // As in `env | grep -i token`.
        let seeks_secret = || {
            texts.iter().flat_map(|text| identifiers(text)).any(|name| {
                name.len() > 3 && is_secret_name(&name.to_uppercase())
                    || name.eq_ignore_ascii_case("key")
            })
        };
        if SEARCHERS.has(program)
            && call.input.taint.secret
            && !texts
                .iter()
                .any(|text| List("-[a-z]*[cqv]* -[cqv]*").has(text))
            && seeks_secret()
        {
            kinds.push(ReadsSecret);
        }
        let skips_hooks = || {
            call.state.variables.keys().any(|name| {
                List("HUSKY HUSKY_SKIP_HOOKS LEFTHOOK SKIP SKIP_SIMPLE_GIT_HOOKS").has(name)
            })
        };
        if program == "git"
            && texts
                .first()
                .is_some_and(|verb| List("commit push").has(verb))
            && skips_hooks()
        {
            kinds.push(WeakensSecurity);
        }
        if program == "git" && self.is_scratch_repository(invocation, &texts, call) {
            kinds.retain(|kind| !matches!(kind, DiscardsWork | DestroysHistory | WeakensSecurity));
        }
        for kind in kinds {
            self.found.hazard(kind, call.shown());
        }
    }

    /// By the name of a script or a task, and by what look like subcommands.
    fn worded_hazard(
        &self,
        program: &str,
        invocation: &Invocation,
        call: Call,
    ) -> Option<HazardKind> {
        let arguments = &invocation.arguments;
        let scripts = arguments
            .with_role(Role::Run)
            .chain(arguments.with_role(Role::Source));
        let own_file = program_name(&call.words[0])
            .is_none()
            .then_some(&call.words[0]);
        let scripts: Vec<String> = scripts
            .chain(own_file)
            .map(|file| file_name(&file.to_string()).to_owned())
            .collect();
        let is_name = |text: &&str| {
            text.chars()
                .all(|letter| letter.is_alphanumeric() || ":-_".contains(letter))
                || text.starts_with("ecto.")
        };
        let texts: Vec<&str> = call.arguments().iter().filter_map(Word::literal).collect();
        let own = texts.split(|text| *text == "--").next().unwrap_or_default();
        let is_chosen_name =
            |index: usize| index > 0 && List("-m -n --name --message").has(own[index - 1]);
        let verbs = (0..own.len())
            .filter(|index| !is_chosen_name(*index))
            .map(|index| own[index]);
        let verbs = verbs.filter(|text| !text.starts_with('-')).filter(is_name);
        let options = texts
            .iter()
            .copied()
            .filter(|text| WORDED_OPTIONS.has(text));
        let names = scripts
            .iter()
            .map(String::as_str)
            .chain(verbs.take(MAX_VERBS))
            .chain(options);
        // A project's own `deploy.sh` says too little, and the table knows how its programs publish.
        wording::hazard(names)
            .filter(|kind| *kind != Publishes || (scripts.is_empty() && !table::knows(program)))
    }

    /// In its arguments, in its input, or in an SQL file that it is given.
    fn has_destroying_query(&self, texts: &[String], call: Call) -> bool {
        let place = |text: &String| self.place_of(&text.as_str().into(), call.state);
        let is_scratch_database = |text: &String| {
            text == ":memory:"
                || (List("*.db *.sqlite* *.duckdb").has(text) && self.is_scratch(&place(text).real))
        };
        let named = texts
            .iter()
            .filter(|text| text.ends_with(".sql"))
            .map(|text| place(text).real);
        let files = named
            .chain(self.effects.inputs.iter().cloned())
            .filter(|path| path.ends_with(".sql"));
        let files = files.filter_map(|path| self.disk.text(&path));
        let mut statements = texts
            .iter()
            .cloned()
            .chain([call.input.word.to_string()])
            .chain(files);
        // An interpreter's code is surveyed as code.
        let is_code = List("python* node* ruby perl").has(&table::program_key(&call.words[0]))
            && !texts.iter().any(|text| text.ends_with("manage.py"));
        !is_code
            && !texts.iter().any(is_scratch_database)
            && statements.any(|text| queries::destroys_data(&text))
    }

    /// Whether a git command stays within a repository in the temp folder.
    fn is_scratch_repository(&self, invocation: &Invocation, texts: &[String], call: Call) -> bool {
        self.is_scratch(&call.state.folder.real)
            && invocation.globals.with_role(Role::List).next().is_none()
            && !call
                .state
                .variables
                .keys()
                .any(|name| List("GIT_DIR GIT_WORK_TREE").has(name))
            && !texts
                .first()
                .is_some_and(|verb| List("push worktree").has(verb))
    }
}

/// Whether a command is a dry run, or asks for help.
fn only_shows(texts: &[String]) -> bool {
    let Some(position) = texts.iter().position(|text| ONLY_SHOWS.has(text)) else {
        return false;
    };
    let (before, after) = texts.split_at(position);
    !before.last().is_some_and(|text| TAKES_NEXT_WORD.has(text))
        && !before.iter().any(|text| text == "--")
        && !before.first().is_some_and(|text| TASK_VERBS.has(text))
        && !after
            .iter()
            .any(|text| List("--no-dry* --dry-run=[nf]*").has(text))
}

/// Whether a program prints every process, or all that have a common name: `ps aux | grep node`, but not `| grep vite`.
pub(super) fn lists_processes(
    program: &str,
    invocation: &Invocation,
    input: Taint,
    arguments: &[Word],
) -> bool {
    let names_many = || {
        let names = invocation
            .arguments
            .values
            .iter()
            .filter(|value| value.role == Role::Text);
        let names: Vec<Word> = names
            .map(|value| {
                value
                    .word
                    .to_string()
                    .replace(['[', ']'], "")
                    .as_str()
                    .into()
            })
            .collect();
        names.is_empty() || !table::hazards("pkill", &names, &Word::default()).is_empty()
    };
    match program {
        "ps" => true,
        "pgrep" | "pidof" => {
            names_many() || arguments.iter().any(|word| word.literal() == Some("-u"))
        }
        "grep" | "egrep" | "rg" if !arguments.iter().any(|word| word.literal() == Some("-v")) => {
            input.processes && names_many()
        }
        _ => input.processes,
    }
}
