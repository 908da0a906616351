//! Sorts words into options and operands, much as `getopt_long` does.

use proctor_shell::Word;

use super::{Argument, Arguments, Entry, Role, Written};
use crate::patterns::List;

impl Written {
    fn operand(word: &Word) -> Self {
        Self {
            words: vec![word.clone()],
            options: Vec::new(),
            value: None,
            role: None,
        }
    }
}

impl Arguments {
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
        Self::empty(entry).read(words)
    }

    pub(super) fn read(self, words: &[Word]) -> Self {
        let (entry, mut arguments) = (self.entry, self);
        let mut operands: Vec<&Word> = Vec::new();
        let mut rest = words;
        // What follows a program or a script is that program's to read.
        let handover = entry
            .operands
            .iter()
            .position(|(role, _)| matches!(role, Role::Command | Role::Run | Role::Source));
        while let Some(word) = rest.split_off_first() {
            if word.literal() == Some("--") {
                arguments.options.push("--".into());
                break;
            } else if arguments.is_option(word) {
                let earlier = arguments.values.len();
                arguments.option(word, &mut rest);
                arguments.values[earlier..]
                    .iter_mut()
                    .for_each(|value| value.follows_operand = !operands.is_empty());
            } else {
                operands.push(word);
                arguments.written.push(Written::operand(word));
                if handover.is_some_and(|index| operands.len() > index) {
                    break;
                }
            }
        }
        operands.extend(rest);
        arguments.written.extend(rest.iter().map(Written::operand));
        arguments.assign_roles(&operands);
        arguments.finished(words).0
    }

    pub(super) fn empty(entry: &'static Entry) -> Self {
        Self {
            entry,
            values: Vec::new(),
            unknown: None,
            options: Vec::new(),
            texts: Vec::new(),
            verbs: Vec::new(),
            written: Vec::new(),
            also_known: Vec::new(),
        }
    }

    fn finished(mut self, words: &[Word]) -> (Self, usize) {
        self.texts = words.iter().map(Word::to_string).collect();
        if let Some(refused) = self
            .entry
            .refuse
            .items()
            .find(|item| self.has(List(item)) || self.mentions(item))
        {
            self.unknown.get_or_insert_with(|| refused.to_owned());
        }
        if let Some(name) = self.versioned_program() {
            self.unknown = Some(format!("{name}@…"));
        }
        (self, words.len())
    }

    fn is_option(&self, word: &Word) -> bool {
        let text = word.literal_start();
        (text.starts_with('-') && word.literal() != Some("-"))
            || (text.starts_with('+') && self.entry.global)
            || text
                .split_once('=')
                .is_some_and(|(key, _)| self.role_of(&text[..=key.len()]).is_some())
    }

    fn role_of(&self, option: &str) -> Option<Role> {
        self.entry
            .options
            .iter()
            .find(|(_, names)| names.items().any(|name| name == option))
            .map(|(role, _)| *role)
            .or_else(|| {
                let mut names = self.also_known.iter().flat_map(|list| list.items());
                let name = names.find(|name| name.trim_end_matches('=') == option)?;
                name.ends_with('=').then_some(Role::Text)
            })
    }

    fn is_flag(&self, option: &str) -> bool {
        [self.entry.flags, self.entry.recursive, self.entry.rewrites]
            .iter()
            .any(|flags| flags.has(option))
    }

    /// Whether the entry spells this option out, so that it is no cluster of letters.
    pub(super) fn is_named(&self, option: &str) -> bool {
        let lists = [
            self.entry.flags,
            self.entry.rewrites,
            self.entry.refuse,
            self.entry.when,
            self.entry.unless,
        ];
        self.role_of(option).is_some()
            || lists
                .iter()
                .chain(&self.also_known)
                .flat_map(|list| list.items())
                .any(|name| name == option)
    }

    fn option(&mut self, word: &Word, rest: &mut &[Word]) {
        let text = word.literal_start();
        let name = text.split('=').next().unwrap_or(text);
        let (following, options, values) = (*rest, self.options.len(), self.values.len());
        if text.starts_with('+') {
            // A toolchain, as in `cargo +nightly test`.
            self.take("+", None, rest);
        } else if !text.starts_with('-') {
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
        let taken = &following[..following.len() - rest.len()];
        let value = self.values.get(values);
        self.written.push(Written {
            words: [std::slice::from_ref(word), taken].concat(),
            options: self.options[options..].to_vec(),
            value: value.map(|value| value.word.clone()),
            role: value.map(|value| value.role),
        });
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
        let value = |role, word, may_spread| Argument {
            role,
            word,
            may_spread,
            is_operand: false,
            follows_operand: false,
        };
        match (self.role_of(name), attached) {
            (Some(role), Some(word)) => self.values.push(value(role, word, true)),
            (Some(role), None) => {
                let count = if role == Role::Pair { 2 } else { 1 };
                for word in (0..count).filter_map(|_| rest.split_off_first()) {
                    if !self.entry.instead.has(name) {
                        self.doubt_if_option(word);
                    }
                    self.values.push(value(role, word.clone(), false));
                }
            }
            (None, attached) => {
                let role = if self.entry.class.is_none() {
                    Role::Unknown
                } else {
                    Role::Argument
                };
                self.values
                    .extend(attached.map(|word| value(role, word, true)));
                if !self.is_flag(name) {
                    self.unknown.get_or_insert_with(|| name.to_owned());
                }
                // BSD sed wants the empty suffix as a word of its own.
                if name == "-i"
                    && self.entry.rewrites.has(name)
                    && rest.first() == Some(&Word::default())
                {
                    *rest = &rest[1..];
                }
            }
        }
    }

    /// Should the program read an earlier option differently from its entry, this word would be an option to it.
    fn doubt_if_option(&mut self, word: &Word) {
        let name = word.literal_start().strip_prefix('-').unwrap_or_default();
        if name
            .trim_start_matches('-')
            .starts_with(|first: char| first.is_ascii_alphabetic())
        {
            self.unknown.get_or_insert_with(|| word.to_string());
        }
    }

    fn assign_roles(&mut self, operands: &[&Word]) {
        let mut roles = self.entry.operands;
        if self.has(self.entry.instead) {
            roles = roles.get(1..).unwrap_or_default();
        }
        let repeating = roles.iter().position(|(_, repeats)| *repeats);
        let mut assigned = Vec::new();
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
            if matches!(
                role,
                Role::List | Role::Read | Role::Search | Role::Revision
            ) {
                self.doubt_if_option(word);
            }
            assigned.push(role);
            self.values.push(Argument {
                role,
                word: (*word).clone(),
                may_spread,
                is_operand: true,
                follows_operand: false,
            });
        }
        let written = self.written.iter_mut().filter(|it| it.options.is_empty());
        written
            .zip(assigned)
            .for_each(|(operand, role)| operand.role = Some(role));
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
                follows_operand: false,
            });
        }
    }
}
