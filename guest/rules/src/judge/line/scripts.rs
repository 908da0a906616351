//! Scripts on the disk that a line runs. They must not carry past review what the line itself could not.

use proctor_base::grants::Subject;
use proctor_shell::Word;

use super::call::Call;
use super::special::USERS_SUBCOMMANDS;
use crate::HazardKind::TouchesProctor;
use crate::judge::Judge;
use crate::patterns::{List, file_name, identifiers};
use crate::table::program_key;

/// Files in which a task runner finds its commands.
const TASK_FILES: List = List(
    "package.json composer.json makefile gnumakefile justfile taskfile.y*ml *mise.toml rakefile",
);

impl Judge<'_> {
    /// An uncommitted script is searched for every hazard. A committed one is the user's business.
    pub(super) fn script_on_disk(&mut self, file: &Word, call: Call) {
        // `sh deploy.sh` does what `./deploy.sh` does.
        if let Some(position) = call.arguments().iter().position(|word| word == file) {
            self.heed_prohibitions(
                &program_key(file),
                &call.arguments()[position + 1..],
                call.state,
            );
        }
        let place = self.place_of(file, call.state);
        let Some(text) = place.inside.then(|| self.disk.text(&place.real)).flatten() else {
            return;
        };
        let is_uncommitted = self.is_claimed(&place.real) || self.is_only_copy(&place);
        let programs = self
            .prohibitions(Subject::Command)
            .filter_map(|it| it.pattern().split(' ').next());
        if !is_uncommitted
            && !programs
                .chain(["proctor"])
                .any(|program| text.contains(program))
        {
            return;
        }
        let first_line = text.lines().next().unwrap_or_default();
        let is_shell = match first_line.strip_prefix("#!") {
            Some(interpreter) => identifiers(interpreter).any(|name| name.ends_with("sh")),
            None => !List("*.py *.[cm][jt]s *.[jt]s *.rb *.pl *.php").has(&place.real),
        };
        let (mode, work) = (self.found.mode, self.effects.work);
        self.found.mode.guessed = true;
        self.found.mode.in_project_script |= !is_uncommitted;
        if is_shell {
            self.guess_line(&text, &call.state.child());
        } else {
            self.inline_code(&text, call.state);
        }
        // A long script of the project's does not make the line too long to follow.
        if !mode.in_project_script && !is_uncommitted {
            self.effects.work = self.effects.work.min(work + super::MAX_WORK / 4);
        }
        self.found.mode = mode;
    }

    /// A task is approved by its name, so the agent must not have put one of the user's subcommands behind that.
    pub(super) fn edited_task_files(&mut self) {
        let own_files = self.rules.own_files.iter();
        for file in own_files.filter(|file| TASK_FILES.has(&file_name(file).to_lowercase())) {
            let text = self.disk.text(file).unwrap_or_default();
            let mut verbs = text
                .split("proctor ")
                .skip(1)
                .filter_map(|rest| rest.split([' ', '"', '\n', ';']).next());
            if let Some(verb) = verbs.find(|verb| USERS_SUBCOMMANDS.has(verb)) {
                self.found
                    .hazard(TouchesProctor, format_args!("`proctor {verb}` in {file}"));
            }
        }
    }
}
