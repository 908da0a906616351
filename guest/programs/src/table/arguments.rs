//! A command's words, as one entry of the table reads them.

use proctor_shell::{Part, Word};

use super::{CheckKeys, Class, Entry, Role};
use crate::patterns::{List, matches};

/// One argument with its role.
pub struct Argument {
    pub role: Role,
    pub word: Word,
    /// Whether the word may turn into several without shifting the roles of the others.
    pub may_spread: bool,
    /// If so, a word that starts with a dash would be read as an option.
    pub is_operand: bool,
    /// Whether it is the value of an option that comes after an operand.
    pub follows_operand: bool,
}

/// An operand, or one word of options with their value.
#[derive(Clone)]
pub(crate) struct Written {
    pub words: Vec<Word>,
    /// `-x` and `-k` for `-xk add`. Empty for an operand.
    pub options: Vec<String>,
    pub value: Option<Word>,
    pub role: Option<Role>,
}

/// The words after a command's verbs.
pub struct Arguments {
    pub entry: &'static Entry,
    /// The values of options, then the operands.
    pub values: Vec<Argument>,
    /// The first word that the entry does not account for.
    pub unknown: Option<String>,
    /// The names of the options given.
    pub options: Vec<String>,
    /// Every word as written.
    pub(super) texts: Vec<String>,
    /// The verbs that the entry names, as written.
    pub(crate) verbs: Vec<String>,
    /// The options and operands, in order.
    pub(super) written: Vec<Written>,
    /// Options that are known besides the entry's own. A final `=` marks one that takes a value.
    pub(super) also_known: Vec<List>,
}

/// The words that are left when `verbs` have been taken out, and whether the verbs came first.
///
/// Options may come between verbs, and so may one word after each, as it could be that option's value.
/// `is_verb` tests a word against the verb at an index, and gives `None` where any number of words may be skipped.
pub fn after_verbs(
    words: &[Word],
    verbs: usize,
    is_verb: impl Fn(usize, &str) -> Option<bool>,
) -> Option<(Vec<Word>, bool)> {
    let mut skipped = Vec::new();
    let mut words = words.iter();
    let mut anywhere = false;
    for index in 0..verbs {
        if is_verb(index, "").is_none() {
            anywhere = true;
            continue;
        }
        let mut after_option = false;
        loop {
            let word = words.next()?;
            let text = word.to_string();
            if is_verb(index, &text) == Some(true) {
                break;
            }
            let is_option = text.starts_with('-');
            if !(is_option || after_option || anywhere) {
                return None;
            }
            after_option = is_option && !text.contains('=');
            skipped.push(word.clone());
        }
        anywhere = false;
    }
    let came_first = skipped.is_empty();
    skipped.extend(words.cloned());
    Some((skipped, came_first))
}

impl Arguments {
    /// The words as `entry` reads them, if it applies.
    pub(super) fn matching(entry: &'static Entry, words: &[Word]) -> Option<Self> {
        let verbs: Vec<List> = entry.command.groups().skip(1).collect();
        let is_verb = |index: usize, text: &str| {
            let verb = verbs[index];
            // Where file names ignore letter case, so does git's search for a verb.
            let fits = verb.has(text) || (entry.hazard.is_some() && verb.has(&text.to_lowercase()));
            (verb.0 != "**").then(|| fits && (!text.starts_with('-') || verb.0.contains(text)))
        };
        let (rest, came_first) = after_verbs(words, verbs.len(), is_verb)?;
        let mut arguments = Self::parse(entry, &rest);
        if !came_first {
            arguments.unknown = rest.first().map(Word::to_string);
        }
        let mut others = rest.iter().peekable();
        let verbs = words
            .iter()
            .filter(|word| others.next_if_eq(word).is_none());
        arguments.verbs = verbs.map(Word::to_string).collect();
        let launches = |subcommands: List| {
            let program = arguments
                .with_role(Role::Command)
                .next()
                .map(Word::to_string);
            program.is_some_and(|program| super::knows(&program) && !subcommands.has(&program))
        };
        let applies = entry.when.groups().all(|group| arguments.has(group))
            && !arguments.has(entry.unless)
            && entry.subcommands.is_none_or(launches);
        applies.then_some(arguments)
    }

    /// The arguments as a check reads them: with the options that `keys` name, and also after a `--`.
    pub(crate) fn reread(&self, keys: &[&CheckKeys]) -> Vec<Written> {
        let words = self.written.iter().flat_map(|it| it.words.iter().cloned());
        let words: Vec<Word> = words.filter(|word| word.literal() != Some("--")).collect();
        let also_known = keys.iter().flat_map(|keys| keys.options()).collect();
        let arguments = Self {
            also_known,
            ..Self::empty(self.entry)
        };
        arguments.read(&words).written
    }

    /// Whether any of these options, or an abbreviation of one, was given, or any other item matches an argument.
    pub(super) fn has(&self, items: List) -> bool {
        items.items().any(|item| match item.starts_with('-') {
            true => self
                .options
                .iter()
                .any(|option| matches(item, option) || self.abbreviates(option, item)),
            false => self.texts.iter().any(|text| matches(item, text)),
        })
    }

    fn abbreviates(&self, given: &str, option: &str) -> bool {
        given.len() > 2
            && given.starts_with("--")
            && option.starts_with(given)
            && !self.is_named(given)
    }

    /// Whether an option stands anywhere, even after `--`, where it is passed on to another program.
    pub(super) fn mentions(&self, option: &str) -> bool {
        // A launcher's command has options of its own: `-p` in `npx tsc -p src` is not npx's.
        let own = self
            .texts
            .len()
            .saturating_sub(self.with_role(Role::Command).count());
        self.texts[..own]
            .iter()
            .any(|text| text.split('=').next() == Some(option))
    }

    /// Whether some option could make the program do more than its entry says.
    pub fn has_risky_options(&self) -> bool {
        self.entry.flags.0 != "*" || !self.entry.refuse.0.is_empty()
    }

    pub fn reads_files(&self) -> bool {
        self.entry.class == Some(Class::Read)
            && self
                .entry
                .operands
                .iter()
                .any(|(role, _)| *role == Role::Read)
    }

    pub fn is_recursive(&self) -> bool {
        self.has(self.entry.recursive)
    }

    pub fn skips_ignored(&self) -> bool {
        self.entry.ignores && !self.has(self.entry.unignores)
    }

    pub fn follows_links(&self) -> bool {
        self.has(self.entry.follows_links)
    }

    pub fn rewrites(&self) -> bool {
        let passes_on = self
            .entry
            .operands
            .iter()
            .any(|(role, _)| *role == Role::Argument);
        self.has(self.entry.rewrites)
            || (passes_on
                && self
                    .entry
                    .rewrites
                    .items()
                    .any(|option| self.mentions(option)))
    }

    /// Whether code is taken from standard input, for want of a file or an option that gives it.
    pub fn runs_input(&self) -> Option<Role> {
        let role = self
            .entry
            .operands
            .first()
            .map(|(role, _)| *role)
            .filter(|role| matches!(role, Role::Run | Role::Source))?;
        let is_input = |word: &Word| {
            matches!(word.parts.as_slice(), [Part::Process(_)])
                || word
                    .literal()
                    .is_some_and(|path| List("- /dev/stdin /dev/fd/* /proc/self/fd/*").has(path))
        };
        let has_file = self.with_role(role).any(|word| !is_input(word))
            && !self.options.iter().any(|name| name == "-s");
        (!has_file && !self.has(self.entry.instead)).then_some(role)
    }

    /// The name of the program that it starts, if that is given with a version, and so may be fetched.
    pub(super) fn versioned_program(&self) -> Option<&str> {
        let program = self.with_role(Role::Command).next()?.literal()?;
        Some(program.split_once('@')?.0).filter(|name| !name.is_empty())
    }

    /// The operands that name what it reads.
    pub fn files_read(&self) -> impl Iterator<Item = &Word> {
        let is_read = |it: &&Written| it.options.is_empty() && it.role.is_some_and(Role::reads);
        self.written.iter().filter(is_read).flat_map(|it| &it.words)
    }

    pub fn values_of(&self, option: &str) -> impl Iterator<Item = &Word> {
        let is_it = move |it: &&Written| it.options.last().is_some_and(|name| name == option);
        self.written.iter().filter(is_it).flat_map(|it| &it.value)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Word> {
        self.values
            .iter()
            .filter(move |argument| argument.role == role)
            .map(|argument| &argument.word)
    }
}
