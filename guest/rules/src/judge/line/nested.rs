//! Code inside a command: inner shells, scripts, interpreters, and text that only looks like a command.

use proctor_shell::{Part, Word};

use super::call::Call;
use super::state::{ShellState, Value};
use super::walk::Evaluation;
use crate::HazardKind;
use crate::judge::Judge;
use crate::judge::Use;
use crate::languages::{general, powershell};
use crate::patterns::List;
use crate::table::program_key;
use crate::table::{self, Role};

/// The arguments of an unknown program that are tried as the start of a command.
const MAX_GUESSES: usize = 16;
const ONLY_PRINT: List = List("basename cat echo file grep head jq ls printf stat tail wc");

impl Judge<'_> {
    /// Judges text that this shell reads as a script.
    pub(super) fn shell_text(
        &mut self,
        text: &str,
        state: &ShellState,
        input: &Value,
    ) -> Evaluation {
        let outcome = self.deeper(text.len(), |judge| match proctor_shell::parse(text) {
            Ok(script) => judge.script(&script, vec![state.clone()], input),
            Err(error) => {
                judge.found.writes = true;
                judge.found.hazard(HazardKind::NotUnderstood, error);
                judge.salvage(text, state);
                Evaluation::unknown(state.clone())
            }
        });
        outcome.unwrap_or_else(|| Evaluation::unknown(state.clone()))
    }

    /// A shell runs the lines before a syntax error, so each piece of a broken script is still looked at.
    fn salvage(&mut self, text: &str, state: &ShellState) {
        self.found.mode.guessed = true;
        for piece in text.split(['\n', ';', '&', '|', '(', ')', '`']) {
            let words = piece
                .split_whitespace()
                .map(|word| Word::from(word.trim_matches(['"', '\''])));
            self.guess_command(&words.collect::<Vec<_>>(), state);
        }
    }

    /// Judges a script that may not be fully known.
    pub(super) fn script_word(
        &mut self,
        text: &Word,
        state: &ShellState,
        call: Call,
    ) -> Evaluation {
        // In `xargs -I{} sh -c 'echo {}'` the names are not known, and every program is.
        let names_its_programs = || {
            let script = text.to_string();
            let mut commands = script
                .split([';', '&', '|', '\n'])
                .map(str::trim)
                .filter(|command| !command.is_empty());
            commands.all(|command| {
                command
                    .split_once(' ')
                    .is_some_and(|(program, _)| ONLY_PRINT.has(program))
            })
        };
        if call.taint.downloaded || (text.literal().is_none() && !names_its_programs()) {
            self.computed_code(call.shown(), call.taint);
        }
        match text.literal() {
            Some(text) => self.shell_text(text, state, call.input),
            None => {
                self.found.writes = true;
                self.found.object("a part of its script is not known");
                self.guess_line(&text.to_string().replace("$(…)", "${_}"), state);
                Evaluation::unknown(state.clone())
            }
        }
    }

    pub(super) fn inner_shell(
        &mut self,
        text: &Word,
        arguments: &[Word],
        call: Call,
    ) -> Evaluation {
        let mut state = call.state.child();
        let value = |word: Word| Value {
            guessed: word.literal().is_none(),
            ..Value::of(word, call.taint)
        };
        for (index, argument) in arguments.iter().enumerate().take(10) {
            state.set(&index.to_string(), value(argument.clone()));
        }
        if let Some(rest @ [_, ..]) = arguments.get(1..) {
            ["@", "*"].into_iter().for_each(|name| {
                state.set(
                    name,
                    Value {
                        guessed: true,
                        ..value(Word::join(rest))
                    },
                )
            });
        }
        if arguments.iter().any(|word| word.literal().is_none()) {
            self.found
                .withhold("the arguments of an inner shell are not known");
        }
        self.script_word(text, &state, call)
    }

    /// Judges code that an interpreter takes from a pipe or a file. `role` tells shell from other languages.
    pub(super) fn fed_code(&mut self, code: &Value, role: Role, call: Call) {
        let mut taint = call.taint;
        taint |= code.taint;
        let is_visible = code
            .word
            .parts
            .iter()
            .any(|part| matches!(part, Part::Literal(_)));
        if role == Role::Source && *code != Value::default() {
            self.script_word(
                &code.word,
                &call.state.child(),
                Call {
                    taint,
                    input: &Value::default(),
                    ..call
                },
            );
        } else if taint.downloaded || (!is_visible && *code != Value::default()) {
            self.computed_code(call.shown(), taint);
        } else {
            self.inline_code(&code.word.to_string(), call.state);
        }
    }

    /// Judges the running of a file, which matters most if this very line made it.
    pub(super) fn run_file(&mut self, file: &Word, role: Role, call: Call) {
        if matches!(file.parts.as_slice(), [Part::Process(_)])
            || self.use_word(file, call.state, &Use::Read).downloaded
        {
            let downloaded = call.taint.downloaded || file.literal().is_some();
            self.computed_code(
                call.shown(),
                super::state::Taint {
                    downloaded,
                    ..call.taint
                },
            );
        } else if let Some(content) = self.recall(file, call.state) {
            self.fed_code(&content, role, call);
        } else {
            self.script_on_disk(file, call);
        }
    }

    /// Looks for hazards in a general language. Nothing here can lead to an approval.
    pub(super) fn inline_code(&mut self, code: &str, state: &ShellState) {
        self.found
            .unknown("it runs code that the rules cannot judge");
        if !self.spend(code.len()) {
            return;
        }
        let survey = general::survey(code);
        for (kind, sign) in &survey.hazards {
            self.found
                .hazard(*kind, format_args!("code that uses `{sign}`"));
        }
        if survey.has_query {
            self.found.hazard(
                HazardKind::DestroysData,
                "code with a statement that deletes data",
            );
        }
        if survey.uses_network {
            self.protect_local_api(code);
        }
        let how = if survey.changes_files {
            Use::Unknown
        } else {
            Use::Read
        };
        for text in survey
            .strings
            .iter()
            .filter(|text| text.contains(['/', '.']) && !text.contains(char::is_whitespace))
        {
            let path = text.strip_prefix('~').map_or(text.clone(), |rest| {
                format!("{}{rest}", self.rules.context.home)
            });
            self.use_word(&path.as_str().into(), state, &how);
        }
        if !code.contains('\n') {
            self.guess_line(code, state);
        }
        if survey.starts_programs {
            let words: Vec<Word> = survey
                .strings
                .iter()
                .map(|text| text.as_str().into())
                .collect();
            self.guess_arguments(&words, state);
        }
    }

    /// No rule approves PowerShell. It is searched for what a POSIX line would be stopped for.
    pub(super) fn powershell(&mut self, script: &str, state: &ShellState) {
        self.found.object("no rule approves PowerShell");
        self.found.writes = true;
        let (line, hazards) = powershell::translate(script);
        let in_code = general::survey(script)
            .hazards
            .into_iter()
            .filter(|(_, sign)| *sign != "remove-item");
        for (kind, target) in hazards
            .into_iter()
            .chain(in_code.map(|(kind, sign)| (kind, format!("code that uses `{sign}`"))))
        {
            self.found.hazard(kind, target);
        }
        self.shell_text(&line, state, &Value::default());
    }

    /// Judges text as a line that may or may not run.
    pub(super) fn guess_line(&mut self, text: &str, state: &ShellState) {
        let mode = self.found.mode;
        self.found.mode.guessed = true;
        self.shell_text(text, state, &Value::default());
        self.found.mode = mode;
    }

    /// Looks for commands among the arguments of a program that may run them.
    pub(super) fn guess_arguments(&mut self, words: &[Word], state: &ShellState) {
        let commands = words
            .iter()
            .map(Word::to_string)
            .filter(|text| text.contains(' '));
        for text in commands.take(MAX_GUESSES) {
            // `alias NAME=COMMAND`, `--exec=COMMAND` and git's `alias.NAME=!COMMAND`.
            let value = text
                .split_once('=')
                .filter(|(name, _)| !name.contains(' '))
                .map_or(&*text, |(_, value)| value);
            self.guess_line(value.trim_start_matches('!'), state);
        }
        self.guess_command(words, state);
    }

    /// Judges the words from the first that names a known program.
    pub(super) fn guess_command(&mut self, words: &[Word], state: &ShellState) {
        let starts_command = |index: &usize| {
            let program = program_key(&words[*index]);
            table::knows(&program)
                || program == "find"
                || proctor_shell::peel(&words[*index..]).is_some()
        };
        if let Some(start) =
            (0..words.len().saturating_sub(1).min(MAX_GUESSES)).find(starts_command)
        {
            let mode = self.found.mode;
            self.found.mode.guessed = true;
            self.call(Call::new(&words[start..], state, &Value::default()));
            self.found.mode = mode;
        }
    }
}
