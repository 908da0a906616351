//! What is known about programs. The data is in `table/*.toml`, and `docs/rules.md` explains its keys.

mod arguments;
mod check_keys;
mod parsing;
pub(crate) mod tasks;

use proctor_shell::Word;

pub(crate) use arguments::Written;
pub use arguments::{Argument, Arguments, after_verbs};
pub(crate) use check_keys::any_fits;
pub use check_keys::{CheckKeys, Operands, is_failure_line, is_success_line, is_trailer_line};

use crate::HazardKind;
use crate::patterns::List;

/// One form of a command.
#[derive(Debug)]
pub struct Entry {
    /// The program, then its verbs.
    pub command: List,
    /// Describes the options that come before the program's verbs.
    global: bool,
    /// The entry applies only if one item of each group is among the arguments.
    when: List,
    /// The entry does not apply if any of these is.
    unless: List,
    /// The entry applies only if one of these phrases is in the arguments or the input. `+` stands for a space.
    containing: List,
    pub class: Option<Class>,
    pub hazard: Option<HazardKind>,
    /// Options without a value.
    flags: List,
    /// Options with a value, by its role.
    options: &'static [(Role, List)],
    /// Each role, and whether it repeats.
    operands: &'static [(Role, bool)],
    /// Options and arguments that are never approved.
    refuse: List,
    /// Options that stand in for the first operand.
    instead: List,
    /// Options with which it descends into folders.
    recursive: List,
    /// Options with which it rewrites what it reads.
    rewrites: List,
    /// Options with which it no longer skips what `.gitignore` names.
    unignores: List,
    /// Options with which a search also follows links.
    follows_links: List,
    /// Groups of programs, verbs or options that mean the same, such as `-f|--force`.
    synonyms: List,
    /// The only programs that it is approved to start.
    pub launches: List,
    /// Skips what `.gitignore` names.
    ignores: bool,
    /// Talks to other machines.
    pub network: bool,
    /// May be a script of the project's own, named by its path.
    pub local: bool,
    /// May run a command that stands among its arguments, here or elsewhere.
    pub runs_arguments: bool,
    /// A launcher that runs its command on this workspace as it is written, and passes its exit code on.
    pub transparent: bool,
    /// A launcher that is approved for whatever its command is, and not only for a check.
    pub forwards: bool,
    /// For a launcher with no verb, as in `pnpm vitest`: it starts only the table's programs, and none of these.
    subcommands: Option<List>,
    /// A launcher whose command is a module, as in `python -m`.
    pub runs_module: bool,
    pub check: CheckKeys,
    prints: Option<Prints>,
    /// It ends with 0 unless it is given a file to read.
    pub never_fails: bool,
    /// It changes files of the project that its arguments need not name.
    pub edits: bool,
    /// Lines that it prints when it had nothing to change.
    unchanged_lines: &'static [&'static str],
}

/// What a program adds to a line's output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prints {
    /// Nothing that could be taken for a check's results.
    Nothing,
    /// Messages of its own.
    Messages,
    /// Differences between files, in git's format.
    Diff,
    /// The text of files.
    Files,
}

/// What a command does besides what the roles of its arguments say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Nothing.
    Read,
    /// Everyday work that changes no file of the project.
    Routine,
    Test,
    Build,
    Lint,
    /// Rewrites the project's files.
    Format,
    /// One of the four above, by the name of the task.
    Task,
    /// Changes no file of the project, but is never approved by rule.
    Review,
}

impl Class {
    pub fn is_check(self) -> bool {
        matches!(self, Self::Test | Self::Build | Self::Lint | Self::Format)
    }
}

/// What a program does with an argument.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Text,
    /// Two words of text.
    Pair,
    /// A glob that narrows a search.
    Filter,
    /// A glob that a search leaves out. With one, grep also opens the files that no filter names.
    Exclude,
    /// The folder to work in.
    Folder,
    List,
    Read,
    /// Read. In a folder the program would open files that the line does not name.
    File,
    Search,
    Write,
    /// Written, in place of all that it held.
    Replace,
    /// Written, or the folder that the other operands are put in.
    Into,
    Delete,
    Move,
    /// Has its owner or mode changed.
    Mode,
    /// A git revision, path or `REVISION:PATH`.
    Revision,
    /// Anything, which stays in the workspace if it is a path.
    Argument,
    /// Anything at all.
    Unknown,
    /// A file that is uploaded.
    Send,
    /// Text that is uploaded, or `@FILE`.
    Data,
    Url,
    /// A local path or `HOST:PATH`.
    Copy,
    Task,
    /// Starts another command.
    Command,
    /// A file of code.
    Run,
    /// A file of shell.
    Source,
    /// Code in a general language.
    Code,
    Sed,
    Awk,
    Jq,
}

impl Role {
    fn reads(self) -> bool {
        matches!(
            self,
            Self::Read | Self::File | Self::Search | Self::Revision
        )
    }
}

impl Entry {
    const EMPTY: Self = Self {
        command: List(""),
        global: false,
        when: List(""),
        unless: List(""),
        containing: List(""),
        class: None,
        hazard: None,
        flags: List(""),
        options: &[],
        operands: &[],
        refuse: List(""),
        instead: List(""),
        recursive: List(""),
        rewrites: List(""),
        unignores: List(""),
        follows_links: List(""),
        synonyms: List(""),
        launches: List("*"),
        ignores: false,
        network: false,
        local: false,
        runs_arguments: false,
        transparent: false,
        forwards: false,
        subcommands: None,
        runs_module: false,
        check: CheckKeys::EMPTY,
        prints: None,
        never_fails: false,
        edits: false,
        unchanged_lines: &[],
    };

    fn describes_arguments(&self) -> bool {
        self.class.is_some() || !self.operands.is_empty()
    }
}

/// Stands in for a program that the table does not describe.
static UNKNOWN: Entry = Entry {
    operands: &[(Role::Unknown, true)],
    ..Entry::EMPTY
};

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// What the table says about one command.
pub struct Invocation {
    /// The options before the verbs.
    pub globals: Arguments,
    /// The rest, by the first entry that describes them.
    pub arguments: Arguments,
    /// How many words the global options take up.
    pub verbs_start: usize,
    program: String,
    /// The words after the global options.
    words: Vec<Word>,
}

/// The name by which the table knows the program in a word, whatever its folder and letter case.
pub fn program_key(word: &Word) -> String {
    let text = word.to_string().to_lowercase();
    let file = text.rsplit(['/', '\\']).next().unwrap_or_default();
    file.trim_end_matches(".exe").to_owned()
}

/// The entries for a program, in order. `program` is in lower case.
fn entries(program: &str) -> impl Iterator<Item = &'static Entry> {
    let stem = program.split('.').next().unwrap_or(program);
    let found = INDEX
        .binary_search_by_key(&stem, |(stem, _)| stem)
        .map_or(&[][..], |row| INDEX[row].1);
    found.iter().copied().filter(move |entry| {
        entry
            .command
            .groups()
            .take(1)
            .any(|names| names.has(program))
    })
}

pub fn knows(program: &str) -> bool {
    entries(program).next().is_some()
}

impl Invocation {
    pub fn new(program: &str, words: &[Word]) -> Self {
        let (globals, verbs_start) = match entries(program).find(|entry| entry.global) {
            Some(entry) => Arguments::leading(entry, words),
            None => Arguments::leading(&UNKNOWN, &[]),
        };
        let words = &words[verbs_start..];
        let mut described = entries(program).filter(|entry| entry.describes_arguments());
        let arguments = described.find_map(|entry| Arguments::matching(entry, words));
        Self {
            globals,
            arguments: arguments.unwrap_or_else(|| Arguments::parse(&UNKNOWN, words)),
            verbs_start,
            program: program.to_owned(),
            words: words.to_vec(),
        }
    }

    /// The first entry with `key` that fits the command, apart from those for hazards.
    pub fn fitting(&self, key: impl Fn(&Entry) -> bool) -> Option<&'static Entry> {
        entries(&self.program)
            .filter(|entry| entry.hazard.is_none() && !entry.global && key(entry))
            .find(|entry| Arguments::matching(entry, &self.words).is_some())
    }

    /// What it prints. `None` for a program that the table does not know.
    pub fn prints(&self) -> Option<Prints> {
        let reads_files = self.arguments.entry.operands.iter().any(|it| it.0.reads());
        let by_class = || match self.class()? {
            Class::Read | Class::Review if reads_files => Some(Prints::Files),
            _ => Some(Prints::Messages),
        };
        let listed = self.fitting(|entry| entry.prints.is_some());
        listed.map_or_else(by_class, |entry| entry.prints)
    }

    /// Whether a trimmed line of its output says that it changed nothing, such as `Already up to date.`
    pub fn is_unchanged_line(&self, line: &str) -> bool {
        entries(&self.program).any(|entry| any_fits(entry.unchanged_lines, line))
    }

    pub fn is_described(&self) -> bool {
        !std::ptr::eq(self.arguments.entry, &UNKNOWN)
    }

    /// The class, with a task's name and the options that rewrite files taken into account.
    pub fn class(&self) -> Option<Class> {
        let class = match self.arguments.entry.class? {
            Class::Task => tasks::class(self.arguments.with_role(Role::Task))?,
            class => class,
        };
        Some(match class {
            Class::Test | Class::Build | Class::Lint if self.arguments.rewrites() => Class::Format,
            Class::Read if self.arguments.rewrites() => Class::Routine,
            class => class,
        })
    }

    /// The command that this one starts, without the version in `npx vitest@3`.
    pub fn inner_command(&self) -> Vec<Word> {
        let mut words: Vec<Word> = self.arguments.with_role(Role::Command).cloned().collect();
        if let Some(name) = self.arguments.versioned_program() {
            words[0] = name.into();
        }
        words
    }
}

/// The groups of words that mean the same in a command that starts like this one.
pub fn synonyms(program: &str, words: &[Word]) -> Vec<List> {
    let listed = entries(program).filter(|entry| !entry.synonyms.0.is_empty());
    let fitting = listed.filter(|entry| Arguments::matching(entry, words).is_some());
    fitting.flat_map(|entry| entry.synonyms.groups()).collect()
}

/// The hazards that the table names for the words after a program's global options, with `input` on its stdin.
pub fn hazards(program: &str, words: &[Word], input: &Word) -> Vec<HazardKind> {
    let contains = |phrases: List| {
        let text = format!("{} {input}", Word::join(words)).to_lowercase();
        let text = text.split_whitespace().collect::<Vec<_>>().join("+");
        phrases.occurs_in(&text)
    };
    let applies = |entry: &&'static Entry| {
        Arguments::matching(entry, words).is_some()
            && (entry.containing.0.is_empty() || contains(entry.containing))
    };
    entries(program)
        .filter(|entry| entry.hazard.is_some())
        .filter(applies)
        .filter_map(|entry| entry.hazard)
        .collect()
}
