//! Holds one command against what the user has allowed, forbidden or said.

use proctor_base::grants::Subject;
use proctor_shell::{Word, program_name};

use super::call::Call;
use super::state::{ShellState, Value};
use crate::findings::Cover;
use crate::judge::Judge;
use crate::standing::Restriction;
use crate::standing::commands::{beyond_grant, is_prohibited, words_of};
use crate::table::{Class, Invocation, Role, program_key};

impl Judge<'_> {
    pub(super) fn consent_to_command(
        &mut self,
        call: Call,
        program: &str,
        invocation: &Invocation,
    ) {
        let forms = [
            call.arguments(),
            &call.arguments()[invocation.verbs_start..],
        ];
        for arguments in &forms[..if invocation.verbs_start == 0 { 1 } else { 2 }] {
            self.heed_prohibitions(program, arguments, call.state);
        }
        for prohibition in self.prohibitions(Subject::Command) {
            if prohibition.pattern() == Restriction::ANY_TEST
                && invocation.class() == Some(Class::Test)
            {
                self.heed(prohibition, true);
            }
        }
        if self.grants(Subject::Command).next().is_none() {
            return;
        }
        // A relative path names another program in another folder.
        let (context, folder) = (self.rules.context, &call.state.folder);
        let is_same_program = program_name(&call.words[0]).is_some()
            || [Some(context.cwd.as_str()), context.root.as_deref()].contains(&Some(&folder.real));
        if call.has_assignments || !folder.inside || !is_same_program || self.found.mode.guessed {
            return;
        }
        let globals = &invocation.globals;
        let stays_here = globals.unknown.is_none()
            && globals.with_role(Role::Folder).count() <= 1
            && globals.values.iter().all(|value| {
                value.word.literal().is_some() && self.place_of(&value.word, call.state).inside
            });
        for grant in self.grants(Subject::Command) {
            let Some(words) = words_of(&grant.prefix) else {
                continue;
            };
            let mut forms = forms.iter().take(if stays_here { 2 } else { 1 });
            if let Some(beyond) = forms
                .find_map(|arguments| beyond_grant(&words, &call.words[0], arguments, invocation))
                && let Some(cover) = self.cover(&words, &beyond, call.state)
            {
                return self.found.grant(Cover {
                    name: grant.name(),
                    ..cover
                });
            }
        }
    }

    pub(super) fn heed_prohibitions(
        &mut self,
        program: &str,
        arguments: &[Word],
        state: &ShellState,
    ) {
        for prohibition in self.prohibitions(Subject::Command) {
            let is_file = |name: &str, word: &Word| {
                let file = self.disk.place(self.disk.root.unwrap_or("/"), name).real;
                let matches = self
                    .disk
                    .expand(&state.folder.real, word)
                    .unwrap_or_default();
                let mut paths = matches
                    .iter()
                    .map(|path| path.as_str().into())
                    .chain([word.clone()]);
                paths.any(|path| self.place_of(&path, state).real == file)
            };
            if words_of(prohibition.pattern())
                .is_some_and(|words| is_prohibited(&words, program, arguments, is_file))
            {
                self.heed(prohibition, true);
            }
        }
    }

    /// What a grant's words cover. `None` if the arguments `beyond` them add a target or a hazard of their own.
    fn cover(&mut self, granted: &[String], beyond: &[Word], state: &ShellState) -> Option<Cover> {
        let granted: Vec<Word> = granted.iter().map(|word| word.as_str().into()).collect();
        let mut alone = |words: &[Word]| {
            self.trial(|judge| drop(judge.call(Call::new(words, state, &Value::default()))))
        };
        let cover = alone(&granted);
        if beyond.is_empty() {
            return Some(cover);
        }
        let is_option = |word: &Word| word.literal_start().starts_with('-');
        let described = Invocation::new(&program_key(&granted[0]), &granted[1..]);
        let takes_files_away = described
            .arguments
            .values
            .iter()
            .any(|value| matches!(value.role, Role::Delete | Role::Move));
        if takes_files_away && !beyond.iter().all(is_option) {
            return None;
        }
        let mut has_hazard = |words: &[Word]| {
            alone(words)
                .hazards
                .iter()
                .any(|hazard| !hazard.target.starts_with('/'))
        };
        if !has_hazard(&granted) {
            return Some(cover);
        }
        // `kubectl delete pod web` is as hazardous without its last word, which is therefore its one target.
        let names_target = granted
            .iter()
            .rposition(|word| !is_option(word))
            .is_some_and(|last| {
                last > 0 && has_hazard(&[&granted[..last], &granted[last + 1..]].concat())
            });
        // `git push --force` owes its hazard to an option, so `--delete` would be a second one.
        let verbs: Vec<Word> = granted
            .iter()
            .filter(|word| !is_option(word))
            .cloned()
            .collect();
        let adds_hazard = !has_hazard(&verbs) && has_hazard(&[&verbs, beyond].concat());
        (!names_target && !adds_hazard).then_some(cover)
    }
}
