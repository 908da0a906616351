//! The two programs that need more than the table can say: Proctor itself, and git.

use proctor_shell::Word;

use super::call::Call;
use crate::HazardKind::{RunsComputed, TouchesProctor, WeakensSecurity};
use crate::judge::Judge;
use crate::paths::git_setting_runs_program;
use crate::patterns::List;
use crate::table::{self, Invocation, Role};

/// Where text only looks like a command, one of these must follow `proctor` for it to count as one.
const USERS_VERBS: List = List(
    "abandon accept allow approve auto-run criterion delete doctor export forbid hook import install new rebaseline
     reject repair review revise rules trust uninstall",
);

impl Judge<'_> {
    /// The table lists the verbs that an agent may use. Any other is the user's.
    pub(super) fn proctor(&mut self, call: Call) {
        // No option before the verb takes a value, so with the verb in front none can pass for it.
        let mut words = call.arguments().to_vec();
        if let Some(verb) = words
            .iter()
            .position(|word| !word.literal_start().starts_with('-'))
        {
            words[..=verb].rotate_right(1);
        }
        let Some(verb) = words.first() else { return };
        let is_free = Invocation::new("proctor", &words).is_described()
            && table::hazards("proctor", &words, &Word::default()).is_empty();
        if !is_free && (!self.found.mode.guessed || USERS_VERBS.has(&verb.to_string())) {
            self.found.hazard(TouchesProctor, call.shown());
        }
    }

    /// Git runs the programs that its settings name, whether they are in the repository or after `-c`.
    pub(super) fn git(&mut self, reading: &Invocation, call: Call) {
        let folder = &call.world.folder;
        if let Some(obstacle) = folder
            .inside
            .then(|| self.disk.git_obstacle(&folder.real))
            .flatten()
        {
            self.found.withhold(obstacle);
        }
        if reading.arguments.entry.command.0.starts_with("git remote") {
            self.git_settings_shown();
        }
        for setting in reading.globals.with_role(Role::Text).map(Word::to_string) {
            let (key, value) = setting.split_once('=').unwrap_or_default();
            let key = key.to_lowercase();
            let names_program = git_setting_runs_program(&key)
                && !["", "cat", "true", "false", ":"].contains(&value);
            if value.starts_with('!') || names_program {
                self.found.hazard(RunsComputed, &setting);
                self.guess_line(value.trim_start_matches('!'), call.world);
            } else if key.starts_with("alias.") {
                self.guess_line(&format!("git {value}"), call.world);
            } else if key == "core.hookspath" {
                self.found.hazard(WeakensSecurity, &setting);
            }
        }
    }
}
