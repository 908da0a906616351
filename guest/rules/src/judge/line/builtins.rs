//! Commands that change the shell itself, or whose output can be told in advance.

use proctor_base::grants::Subject;
use proctor_base::settings::Triage;
use proctor_programs::builtins;
use proctor_shell::{Part, Word, unescape};

use super::call::Call;
use super::expand::{is_glob, may_split};
use super::state::{ShellState, Value};
use super::variables::{is_secret_name, secret_in};
use super::walk::Evaluation;
use crate::HazardKind;
use crate::judge::Judge;
use crate::judge::Use;
use crate::paths::{Place, Zone};
use crate::patterns::List;
use proctor_session::patched_files;

impl Judge<'_> {
    /// `None` for a program that is left to the table.
    pub(super) fn builtin(&mut self, program: &str, call: Call) -> Option<Evaluation> {
        let mut state = call.state.clone();
        let mut output = Value::default();
        let texts: Vec<String> = call.arguments().iter().map(Word::to_string).collect();
        match program {
            _ if builtins::CHANGES_FOLDER.has(program) => return Some(self.change_folder(call)),
            "eval" => {
                self.found.withhold("it uses `eval`");
                return Some(self.script_word(&Word::join(call.arguments()), call.state, call));
            }
            _ if builtins::PRINTS_ARGUMENTS.has(program) => output = self.print(program, call),
            "trap" => {
                self.found.withhold("it sets a trap");
                let mut operands = call
                    .arguments()
                    .iter()
                    .filter(|word| !word.literal_start().starts_with('-'));
                if let (Some(action), Some(_signal)) = (operands.next(), operands.next()) {
                    self.script_word(action, call.state, call);
                }
            }
            "pwd" => {
                output = Value {
                    guessed: !state.folder.inside,
                    ..Value::exact(&format!("{}\n", state.folder.real))
                }
            }
            "export" | "local" | "declare" | "typeset" | "readonly" => {
                self.declare(program, call, &mut state)
            }
            "read" | "mapfile" | "readarray" | "unset" => {
                self.found
                    .withhold(format_args!("`{program}` sets variables"));
                let value = if program == "unset" {
                    Value::guess("")
                } else {
                    Value::unknown(call.input.taint)
                };
                texts
                    .iter()
                    .filter(|name| !name.starts_with('-'))
                    .for_each(|name| state.set(name, value.clone()));
            }
            "set" if builtins::set_options(call.arguments()).is_some() => {}
            // zsh evaluates any other status as arithmetic.
            "exit" if texts.iter().all(|status| status.parse::<u8>().is_ok()) => {
                state.unlikely = true
            }
            "printenv" => {
                self.found.withhold("it prints the environment");
                for name in texts.iter().filter(|name| is_secret_name(name)) {
                    self.found
                        .hazard(HazardKind::ReadsSecret, format_args!("${name}"));
                }
                return None;
            }
            // It puts the project's own tools first in the PATH.
            "source" | "." if self.activates_own_environment(call) => {
                self.found.require(Triage::Routine)
            }
            "apply_patch" => self.apply_patch(call),
            "find" | "gfind" => output = self.find(call),
            _ => return None,
        }
        let name = if program == "find" {
            proctor_shell::program_name(&call.words[0])
        } else {
            call.words[0].literal()
        };
        if name != Some(program) {
            self.found
                .unknown(format_args!("no rule knows `{}`", call.words[0]));
        }
        Some(Evaluation::new(state, output))
    }

    fn activates_own_environment(&self, call: Call) -> bool {
        let [script] = call.arguments() else {
            return false;
        };
        let place = self.place_of(script, call.state);
        script.literal().is_some()
            && place.inside
            && List("*venv/bin/activate */env/bin/activate").has(&place.real)
            && !self.is_claimed(&place.real)
            && !self.effects.written.contains_key(&place.real)
    }

    /// The folder that a word leads to.
    pub(super) fn enter(&mut self, folder: &Word, state: &ShellState) -> Place {
        self.use_word(folder, state, &Use::List);
        self.place_of(folder, state)
            .proven_if(folder.literal().is_some())
    }

    fn change_folder(&mut self, call: Call) -> Evaluation {
        let is_plain = call.words[0].literal() == Some("cd");
        let mut operands = call
            .arguments()
            .iter()
            .filter(|word| !List("-[LP-]").has(&word.to_string()));
        let target = match operands.next() {
            None if is_plain => self.variable("HOME", call.state).word,
            Some(word) if !word.literal_start().starts_with(['-', '+']) => word.clone(),
            _ => Part::Variable {
                name: "OLDPWD".into(),
                quoted: true,
            }
            .into(),
        };
        let folder = self.enter(&target, call.state);
        // After a link, the shell's `..` and the kernel's lead to different places.
        let is_as_named = folder.named == folder.real
            || folder.real.strip_prefix("/private") == Some(&folder.named);
        if !is_plain || call.arguments().len() > 1 || folder.zone == Zone::Elsewhere || !is_as_named
        {
            self.found.withhold(format_args!(
                "`{}` is not known to stay in the workspace",
                call.shown()
            ));
        }
        let moved = ShellState {
            folder: folder.into(),
            succeeded: Some(true),
            ..call.state.clone()
        };
        let stayed = ShellState {
            succeeded: Some(false),
            ..call.state.as_unlikely()
        };
        Evaluation {
            states: vec![moved, stayed],
            output: Value::default(),
        }
    }

    fn declare(&mut self, program: &str, call: Call, state: &mut ShellState) {
        for word in call.arguments() {
            let Some(assignment) = word.as_assignment() else {
                self.found
                    .withhold(format_args!("`{program} {word}` is not understood"));
                continue;
            };
            self.note_assignment(&assignment.name, &assignment.value, true, state);
            state.set(
                &assignment.name,
                Value {
                    guessed: program != "export",
                    ..Value::of(assignment.value, call.taint)
                },
            );
        }
        if program != "export"
            || call.arguments().is_empty()
            || self.grants(Subject::Command).next().is_some()
        {
            self.found
                .withhold(format_args!("no rule approves `{}`", call.shown()));
        }
    }

    fn print(&mut self, program: &str, call: Call) -> Value {
        let mut taint = call.taint;
        for word in call.arguments() {
            if let Some(name) = secret_in(word) {
                self.found
                    .hazard(HazardKind::ReadsSecret, format_args!("${name}"));
                taint.secret = true;
            }
            if is_glob(word) {
                self.use_word(word, call.state, &Use::List);
            }
        }
        let (word, exact) = if program == "echo" {
            echo(call.arguments())
        } else {
            self.printf(call.arguments())
        };
        let has_escapes = word.to_string().contains('\\');
        let decoded = word.parts.into_iter().map(|part| {
            if let Part::Literal(text) = part {
                Part::Literal(unescape(&text))
            } else {
                part
            }
        });
        let guessed = !exact
            || has_escapes
            || call
                .arguments()
                .iter()
                .any(|word| is_glob(word) || may_split(word));
        Value {
            guessed,
            ..Value::of(decoded.collect(), taint)
        }
    }

    fn printf(&mut self, arguments: &[Word]) -> (Word, bool) {
        let format = arguments.first().map(Word::to_string).unwrap_or_default();
        let mut pieces = format.split('%');
        let mut printed = Word::from(pieces.next().unwrap_or_default());
        let mut values = arguments.iter().skip(1);
        // `-v` and `%n` set variables, and zsh evaluates a number as arithmetic.
        let mut is_safe = arguments
            .first()
            .is_some_and(|format| format.literal().is_some())
            && !format.starts_with("-v");
        for piece in pieces {
            let rest = piece.trim_start_matches(|letter: char| {
                letter.is_ascii_digit() || "-.".contains(letter)
            });
            is_safe &= rest.starts_with(['s', 'b']);
            values
                .next()
                .into_iter()
                .flat_map(|value| value.parts.clone())
                .for_each(|part| printed.push(part));
            printed.push(Part::Literal(rest.chars().skip(1).collect()));
        }
        if !is_safe {
            self.found
                .withhold("this use of `printf` is not understood");
        }
        values
            .flat_map(|value| {
                [Part::Literal("\n".into())]
                    .into_iter()
                    .chain(value.parts.clone())
            })
            .for_each(|part| printed.push(part));
        (printed, false)
    }

    fn apply_patch(&mut self, call: Call) {
        let patch = match call.arguments() {
            [] if !call.input.guessed => call.input.word.literal(),
            [patch] => patch.literal(),
            _ => None,
        };
        match patch.and_then(patched_files) {
            Some(files) => files
                .iter()
                .for_each(|file| self.file(file, &call.state.folder.real)),
            None => self.found.unknown("the patch is not understood"),
        }
    }
}

/// What `echo` prints, and whether every shell agrees.
fn echo(arguments: &[Word]) -> (Word, bool) {
    let options = arguments
        .iter()
        .take_while(|word| List("- -[neE] -[neE][neE]").has(&word.to_string()))
        .count();
    let mut printed = Word::join(&arguments[options..]);
    printed.push(Part::Literal("\n".into()));
    (
        printed,
        !arguments
            .first()
            .is_some_and(|first| first.literal_start().starts_with('-')),
    )
}
