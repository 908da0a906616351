//! A command's words, sorted into options and operands by one entry of the table.

use proctor_shell::{Part, Word};

use super::{Class, Entry, Role};
use crate::patterns::{List, matches};

/// One argument with its role.
pub(crate) struct Argument {
    pub(crate) role: Role,
    pub(crate) word: Word,
    /// Whether the word may turn into several without shifting the roles of the others.
    pub(crate) may_spread: bool,
    /// If so, a word that starts with a dash would be read as an option.
    pub(crate) is_operand: bool,
    /// An option's value after the first operand. To awk and the BSD tools it is one more file.
    pub(crate) may_be_file: bool,
}

/// The words after a command's verbs.
pub(crate) struct Arguments {
    pub(crate) entry: &'static Entry,
    /// The values of options, then the operands.
    pub(crate) values: Vec<Argument>,
    /// The first word that the entry does not account for.
    pub(crate) unknown: Option<String>,
    /// The names of the options given.
    options: Vec<String>,
    /// Every word as written.
    texts: Vec<String>,
}

/// The words that are left when `verbs` have been taken out, and whether the verbs came first.
///
/// Options may come between verbs, and so may one word after each, as it could be that option's value.
/// `is_verb` tests a word against the verb at an index, and gives `None` where any number of words may be skipped.
pub(crate) fn after_verbs(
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
            (verb.0 != "**").then(|| verb.has(text) && (!text.starts_with('-') || verb.0.contains(text)))
        };
        let (rest, came_first) = after_verbs(words, verbs.len(), is_verb)?;
        let mut arguments = Self::parse(entry, &rest);
        if !came_first {
            arguments.unknown = rest.first().map(Word::to_string);
        }
        let applies = entry.when.groups().all(|group| arguments.has(group)) && !arguments.has(entry.unless);
        applies.then_some(arguments)
    }

    /// The options in front of the first operand, and how many words they take.
    pub(super) fn leading(entry: &'static Entry, words: &[Word]) -> (Self, usize) {
        let mut arguments = Self::empty(entry);
        let mut rest = words;
        while let Some(word) = rest.split_off_first() {
            let is_verb = |verb| entry.instead.has(verb);
            if !arguments.is_option(word) || word.literal().is_some_and(is_verb) {
                return arguments.finished(&words[..words.len() - rest.len() - 1]);
            }
            arguments.option(word, &mut rest);
        }
        arguments.finished(words)
    }

    pub(super) fn parse(entry: &'static Entry, words: &[Word]) -> Self {
        let mut arguments = Self::empty(entry);
        let mut operands: Vec<&Word> = Vec::new();
        let mut rest = words;
        // What follows a program or a script is that program's to read.
        let handover =
            entry.operands.iter().position(|(role, _)| matches!(role, Role::Command | Role::Run | Role::Source));
        while let Some(word) = rest.split_off_first() {
            if word.literal() == Some("--") {
                arguments.options.push("--".into());
                break;
            } else if arguments.is_option(word) {
                let earlier = arguments.values.len();
                arguments.option(word, &mut rest);
                let may_be_file = !operands.is_empty()
                    && entry.class == Some(Class::Read)
                    && entry.operands.contains(&(Role::Read, true));
                arguments.values[earlier..].iter_mut().for_each(|value| value.may_be_file = may_be_file);
            } else {
                operands.push(word);
                if handover.is_some_and(|index| operands.len() > index) {
                    break;
                }
            }
        }
        operands.extend(rest);
        arguments.assign_roles(&operands);
        arguments.finished(words).0
    }

    fn empty(entry: &'static Entry) -> Self {
        Self { entry, values: Vec::new(), unknown: None, options: Vec::new(), texts: Vec::new() }
    }

    fn finished(mut self, words: &[Word]) -> (Self, usize) {
        self.texts = words.iter().map(Word::to_string).collect();
        if let Some(refused) = self.entry.refuse.items().find(|item| self.has(List(item)) || self.mentions(item)) {
            self.unknown.get_or_insert_with(|| refused.to_owned());
        }
        (self, words.len())
    }

    fn is_option(&self, word: &Word) -> bool {
        let text = word.literal_start();
        (text.starts_with('-') && word.literal() != Some("-"))
            || text.split_once('=').is_some_and(|(key, _)| self.role_of(&text[..=key.len()]).is_some())
    }

    fn role_of(&self, option: &str) -> Option<Role> {
        self.entry.options.iter().find(|(_, names)| names.items().any(|name| name == option)).map(|(role, _)| *role)
    }

    fn is_flag(&self, option: &str) -> bool {
        [self.entry.flags, self.entry.recursive, self.entry.rewrites].iter().any(|flags| flags.has(option))
    }

    /// Whether the entry spells this option out, so that it is no cluster of letters.
    fn is_named(&self, option: &str) -> bool {
        let lists = [self.entry.flags, self.entry.rewrites, self.entry.refuse, self.entry.when, self.entry.unless];
        self.role_of(option).is_some() || lists.iter().flat_map(|list| list.items()).any(|name| name == option)
    }

    fn option(&mut self, word: &Word, rest: &mut &[Word]) {
        let text = word.literal_start();
        let name = text.split('=').next().unwrap_or(text);
        if !text.starts_with('-') {
            let key = &text[..=name.len()];
            self.take(key, Some(word.skip(key.len())), rest);
        } else if text.starts_with("--") || text == "-" || (name.len() > 2 && self.is_named(name)) {
            let has_value = name.len() < text.len();
            if !has_value && word.literal().is_none() {
                self.unknown.get_or_insert_with(|| word.to_string());
            }
            self.take(name, has_value.then(|| word.skip(name.len() + 1)), rest);
        } else {
            self.cluster(word, rest);
        }
    }

    fn cluster(&mut self, word: &Word, rest: &mut &[Word]) {
        let text = word.literal_start();
        for (index, letter) in text.char_indices().skip(1) {
            let name = format!("-{letter}");
            let end = index + letter.len_utf8();
            let is_last = end == text.len() && word.literal().is_some();
            if self.role_of(&name).is_some() {
                return self.take(&name, (!is_last).then(|| word.skip(end)), rest);
            }
            // What follows a letter such as sed's `-i` is its suffix, and no further option.
            if !is_last && self.entry.rewrites.has(&name) && self.entry.flags.0 != "*" {
                self.unknown.get_or_insert_with(|| word.to_string());
            }
            if !letter.is_ascii_alphanumeric() {
                let value = word.skip(index + usize::from(letter == '='));
                return self.take("-", Some(value), rest);
            }
            self.take(&name, None, rest);
        }
        if word.literal().is_none() {
            self.unknown.get_or_insert_with(|| word.to_string());
        }
    }

    fn take(&mut self, name: &str, attached: Option<Word>, rest: &mut &[Word]) {
        self.options.push(name.to_owned());
        let mut push = |role, word, may_spread| {
            self.values.push(Argument { role, word, may_spread, is_operand: false, may_be_file: false })
        };
        let role = self.entry.options.iter().find(|(_, names)| names.items().any(|item| item == name));
        match (role.map(|(role, _)| *role), attached) {
            (Some(role), Some(word)) => push(role, word, true),
            (Some(role), None) => {
                let count = if role == Role::Pair { 2 } else { 1 };
                (0..count).filter_map(|_| rest.split_off_first()).for_each(|word| push(role, word.clone(), false));
            }
            (None, attached) => {
                let takes_anything = self.entry.class.is_none();
                attached
                    .into_iter()
                    .for_each(|word| push(if takes_anything { Role::Unknown } else { Role::Argument }, word, true));
                if !self.is_flag(name) {
                    self.unknown.get_or_insert_with(|| name.to_owned());
                }
                // BSD sed wants the empty suffix as a word of its own.
                if name == "-i"
                    && self.entry.rewrites.has(name)
                    && rest.first().is_some_and(|next| next.parts.is_empty())
                {
                    *rest = &rest[1..];
                }
            }
        }
    }

    fn assign_roles(&mut self, operands: &[&Word]) {
        let mut roles = self.entry.operands;
        if self.has(self.entry.instead) {
            roles = roles.get(1..).unwrap_or_default();
        }
        let repeating = roles.iter().position(|(_, repeats)| *repeats);
        for (index, word) in operands.iter().enumerate() {
            let from_end = operands.len() - index;
            let position = match repeating {
                Some(first) if index >= first => first.max(roles.len().saturating_sub(from_end)),
                _ => index,
            };
            let (role, may_spread) = roles.get(position).copied().unwrap_or_else(|| {
                self.unknown.get_or_insert_with(|| word.to_string());
                (Role::Unknown, false)
            });
            self.values.push(Argument {
                role,
                word: (*word).clone(),
                may_spread,
                is_operand: true,
                may_be_file: false,
            });
        }
        // With no path, a program that searches starts where it runs.
        if let Some((role @ (Role::Read | Role::Search), true)) = roles.last()
            && operands.len() < roles.len()
            && (*role == Role::Search || self.is_recursive())
        {
            self.values.push(Argument {
                role: *role,
                word: ".".into(),
                may_spread: true,
                is_operand: true,
                may_be_file: false,
            });
        }
    }

    /// Whether any of these options, or an abbreviation of one, was given, or any other item matches an argument.
    fn has(&self, items: List) -> bool {
        items.items().any(|item| match item.starts_with('-') {
            true => self.options.iter().any(|option| matches(item, option) || self.abbreviates(option, item)),
            false => self.texts.iter().any(|text| matches(item, text)),
        })
    }

    fn abbreviates(&self, given: &str, option: &str) -> bool {
        given.len() > 2 && given.starts_with("--") && option.starts_with(given) && !self.is_named(given)
    }

    /// Whether an option stands anywhere, even after `--`, where it is passed on to another program.
    fn mentions(&self, option: &str) -> bool {
        self.texts.iter().any(|text| text.split('=').next() == Some(option))
    }

    /// Whether some option could make the program do more than its entry says.
    pub(crate) fn has_risky_options(&self) -> bool {
        self.entry.flags.0 != "*" || !self.entry.refuse.0.is_empty()
    }

    pub(crate) fn is_recursive(&self) -> bool {
        self.has(self.entry.recursive)
    }

    pub(crate) fn rewrites(&self) -> bool {
        let passes_on = self.entry.operands.iter().any(|(role, _)| *role == Role::Argument);
        self.has(self.entry.rewrites) || (passes_on && self.entry.rewrites.items().any(|option| self.mentions(option)))
    }

    /// Whether code is taken from standard input, for want of a file or an option that gives it.
    pub(crate) fn runs_input(&self) -> Option<Role> {
        let role = self
            .entry
            .operands
            .first()
            .map(|(role, _)| *role)
            .filter(|role| matches!(role, Role::Run | Role::Source))?;
        let is_input = |word: &Word| {
            matches!(word.parts.as_slice(), [Part::Process(_)])
                || word.literal().is_some_and(|path| List("- /dev/stdin /dev/fd/* /proc/self/fd/*").has(path))
        };
        let has_file =
            self.with_role(role).any(|word| !is_input(word)) && !self.options.iter().any(|name| name == "-s");
        (!has_file && !self.has(self.entry.instead)).then_some(role)
    }

    pub(crate) fn with_role(&self, role: Role) -> impl Iterator<Item = &Word> {
        self.values.iter().filter(move |argument| argument.role == role).map(|argument| &argument.word)
    }
}
