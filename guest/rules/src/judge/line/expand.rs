//! Words into values and paths.
//!
//! An expanded word holds only literals, globs, and parts that stand for what is not known.

use proctor_base::paths::absolute;
use proctor_shell::{Part, Word};

use super::STEP;
use super::state::{ShellState, Taint, Value, unknown_part};
use crate::judge::Judge;
use crate::judge::Use;
use crate::paths::{Place, Zone};
use crate::patterns::{file_name, has_wildcard};

/// The longest path, as in Linux.
const MAX_PATH_BYTES: usize = 4096;

/// Whether an expanded word holds nothing but text and wildcards.
pub(super) fn is_known(word: &Word) -> bool {
    word.parts
        .iter()
        .all(|part| matches!(part, Part::Literal(_) | Part::Glob(_)))
}

pub(super) fn is_glob(word: &Word) -> bool {
    word.parts.iter().any(|part| matches!(part, Part::Glob(_)))
}

/// Whether an unknown part of an expanded word may split it into several.
pub(super) fn may_split(word: &Word) -> bool {
    word.parts.iter().any(|part| {
        matches!(
            part,
            Part::Variable { quoted: false, .. } | Part::Substitution { quoted: false, .. }
        )
    })
}

/// Text as a word in which wildcards are live.
pub(super) fn as_glob(text: &str) -> Word {
    text.chars()
        .map(|letter| {
            if "*?".contains(letter) {
                Part::Glob(letter)
            } else {
                Part::Literal(letter.into())
            }
        })
        .collect()
}

impl Judge<'_> {
    /// A word that is neither split nor globbed, such as an assigned value.
    pub(super) fn value(&mut self, word: &Word, state: &ShellState) -> Value {
        let mut value = Value::default();
        for part in &word.parts {
            let piece = self.part(part, state);
            value.taint |= piece.taint;
            piece
                .word
                .parts
                .into_iter()
                .for_each(|part| value.word.push(part));
        }
        value
    }

    /// The arguments that a word turns into, with its globs still in place.
    pub(super) fn fields(
        &mut self,
        word: &Word,
        state: &ShellState,
        taint: &mut Taint,
    ) -> Vec<Word> {
        let mut fields = Vec::new();
        let mut field = word.parts.is_empty().then(Word::default);
        for part in &word.parts {
            let value = self.part(part, state);
            *taint |= value.taint;
            let splits = match part {
                Part::Variable { name, quoted } => !quoted || name == "@",
                Part::Substitution { quoted, .. } => !quoted,
                Part::Computed { .. } => true,
                _ => false,
            };
            if !splits {
                let field = field.get_or_insert_default();
                value
                    .word
                    .parts
                    .into_iter()
                    .for_each(|part| field.push(part));
                continue;
            }
            if value.word.parts.is_empty() {
                self.found.withhold(format_args!("`{word}` may vanish"));
            }
            for piece in value.word.parts {
                match piece {
                    Part::Literal(text) => self.split(&text, &mut field, &mut fields),
                    Part::Variable { name, .. } => {
                        field.get_or_insert_default().push(Part::Variable {
                            name,
                            quoted: false,
                        })
                    }
                    Part::Glob(_) => field.get_or_insert_default().push(piece),
                    _ => field.get_or_insert_default().push(unknown_part(false)),
                }
            }
        }
        fields.extend(field);
        fields
    }

    fn split(&mut self, text: &str, field: &mut Option<Word>, fields: &mut Vec<Word>) {
        const BLANKS: [char; 3] = [' ', '\t', '\n'];
        if text.contains(BLANKS) || has_wildcard(text) {
            self.found
                .withhold("shells differ in how they split a value that is not quoted");
        }
        for (index, piece) in text.split(BLANKS).enumerate() {
            if index > 0 {
                fields.extend(field.take());
            }
            as_glob(piece)
                .parts
                .into_iter()
                .for_each(|part| field.get_or_insert_default().push(part));
        }
    }

    fn part(&mut self, part: &Part, state: &ShellState) -> Value {
        let run = |judge: &mut Self, script| {
            judge
                .script(script, vec![state.clone()], &Value::default())
                .output
        };
        let value = match part {
            Part::Literal(_) | Part::Glob(_) => Value {
                word: part.clone().into(),
                ..Value::default()
            },
            Part::Tilde(user) => match user.as_str() {
                "" => self.variable("HOME", state),
                "+" => self.variable("PWD", state),
                user if user == file_name(&self.rules.context.home) => {
                    Value::guess(&self.rules.context.home)
                }
                user => Value::guess(&format!("/home/{user}")),
            },
            Part::Variable { name, .. } => self.variable(name, state),
            Part::Substitution { script, .. } => {
                let mut output = run(self, script);
                if let Some(Part::Literal(last)) = output
                    .word
                    .parts
                    .pop_if(|last| matches!(last, Part::Literal(_)))
                {
                    output
                        .word
                        .push(Part::Literal(last.trim_end_matches('\n').to_owned()));
                }
                output
            }
            Part::Process(script) => {
                // `>(...)` is fed by the command that it stands in.
                let output = self
                    .script(
                        script,
                        vec![state.clone()],
                        &Value::unknown(Taint::default()),
                    )
                    .output;
                Value::of(Part::Process(Default::default()).into(), output.taint)
            }
            Part::Computed { text, scripts } => {
                self.found
                    .withhold(format_args!("`{text}` is computed when the line runs"));
                let mut taint = Taint::default();
                scripts
                    .iter()
                    .for_each(|script| taint |= run(self, script).taint);
                self.computed(text, state)
                    .unwrap_or_else(|| Value::unknown(taint))
            }
        };
        if value.guessed {
            self.found.withhold(format_args!(
                "the value of `{}` is not certain",
                Word::from(part.clone())
            ));
        }
        let size = |part: &Part| {
            if let Part::Literal(text) = part {
                text.len()
            } else {
                size_of::<Part>()
            }
        };
        if self.spend(value.word.parts.iter().map(size).sum()) {
            value
        } else {
            Value::unknown(value.taint)
        }
    }

    /// The likely value of `${NAME:-default}` and its kin.
    fn computed(&mut self, text: &str, state: &ShellState) -> Option<Value> {
        let inner = text.strip_prefix("${")?.strip_suffix('}')?;
        let (name, operation) = inner.split_at(inner.find([':', '-', '=', '?'])?);
        let operation = operation.trim_start_matches(':');
        let value = self.variable(name, state);
        match operation.strip_prefix(['-', '=']) {
            Some(default) if value.word.literal().is_none_or(str::is_empty) => (!default
                .contains(['$', '`', '~']))
            .then(|| Value::guess(default.trim_matches(['"', '\'']))),
            _ => operation.starts_with(['-', '=', '?']).then_some(value),
        }
    }

    /// The paths that a glob matches. `None` for any other word, and where that is not known.
    pub(super) fn matches_of(&mut self, word: &Word, state: &ShellState) -> Option<Vec<String>> {
        if is_glob(word) && self.effects.changed_files {
            self.found.withhold(format_args!(
                "an earlier command may change what `{word}` matches"
            ));
        }
        is_glob(word).then(|| self.disk.expand(&state.folder.real, word))?
    }

    /// Whether a glob outside the repository is harmless whatever it matches: in a dependency's source, or for names alone.
    pub(super) fn is_unseen_glob(&self, word: &Word, state: &ShellState, only_lists: bool) -> bool {
        let text = word.to_string();
        // A match could start with a dash, or be `..`.
        let mut names = text.split('/').skip_while(|name| !has_wildcard(name));
        let stays_below =
            word.literal_start().contains('/') && !names.any(|name| name.starts_with(['.', '[']));
        stays_below
            && match self.place_of(word, state).zone {
                Zone::Dependency => true,
                Zone::Temp | Zone::Notes => only_lists,
                Zone::Tree | Zone::Elsewhere => false,
            }
    }

    /// Where a word leads, taken as one path.
    pub(super) fn place_of(&self, word: &Word, state: &ShellState) -> Place {
        let text = word.to_string();
        match word.parts.first() {
            Some(Part::Variable { .. } | Part::Substitution { .. }) => Place::unproven(text),
            // To zsh, `=ls` is the path of that program.
            _ if text
                .strip_prefix('=')
                .is_some_and(|name| !name.is_empty() && name != "=") =>
            {
                Place::unproven(text)
            }
            _ if !is_known(word) || text.len() > MAX_PATH_BYTES => {
                Place::unproven(absolute(&state.folder.real, &text))
            }
            _ => {
                let has_known_start = state.folder.zone != Zone::Elsewhere || text.starts_with('/');
                self.disk
                    .place(&state.folder.real, &text)
                    .proven_if(has_known_start)
            }
        }
    }

    /// Judges a use of every path that a word may name.
    pub(super) fn use_word(&mut self, word: &Word, state: &ShellState, how: &Use) -> Taint {
        let mut taint = Taint::default();
        if matches!(word.parts.as_slice(), [Part::Process(_)]) {
            return taint;
        }
        let matches = self.matches_of(word, state);
        let only_reads = matches!(how, Use::List | Use::Read | Use::Search(_));
        let is_bounded = matches.is_some()
            || !is_glob(word)
            || (only_reads && self.is_unseen_glob(word, state, matches!(how, Use::List)));
        let written = self.place_of(word, state).proven_if(is_bounded);
        let matches = matches.unwrap_or_default();
        if matches.iter().any(|path| path.starts_with('-')) {
            self.found.unknown(format_args!(
                "`{word}` matches a name that would be read as an option"
            ));
        }
        // The pattern comes first, so that a hazard is named once for all that it matches.
        let places: Vec<Place> = matches
            .iter()
            .map(|path| self.place_of(&path.as_str().into(), state))
            .collect();
        let each = if matches!(how, Use::Delete { .. }) {
            &Use::Delete { many: false }
        } else {
            how
        };
        for (place, how) in [(&written, how)]
            .into_iter()
            .chain(places.iter().map(|place| (place, each)))
        {
            if !self.spend(STEP / 4) {
                break;
            }
            taint.secret |= self.touch(place, how);
            taint.downloaded |= self.effects.downloads.contains(file_name(&place.real));
        }
        taint
    }

    /// Notes what the line has put in a file, in case it then runs that file.
    pub(super) fn remember(&mut self, path: String, content: &Value) {
        if content.taint.downloaded {
            self.effects.downloads.insert(file_name(&path).to_owned());
        }
        if self.spend(content.word.literal_start().len()) && path != "/dev/null" {
            self.effects
                .written
                .entry(path)
                .or_default()
                .append(content.clone());
        }
    }

    /// What the line has put in the file that a word names.
    pub(super) fn recall(&self, word: &Word, state: &ShellState) -> Option<Value> {
        let content = self.effects.written.get(&self.place_of(word, state).real)?;
        Some(Value {
            guessed: true,
            ..Value::of(content.word.clone(), content.taint)
        })
    }
}
