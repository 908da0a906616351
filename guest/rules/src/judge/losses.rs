//! What is lost when a file is replaced, moved or deleted, and whether anyone would miss it.

use proctor_base::paths::{AbsPath, below, is_within};
use proctor_base::ports::FileKind;
use proctor_base::settings::Triage;

use super::Judge;
use crate::HazardKind::{DestroysFiles, DestroysHistory, DiscardsWork};
use crate::paths::{Place, Search, Zone, names};
use crate::patterns::{List, file_name, has_wildcard};

/// Paths that one action makes the agent's own.
const MAX_CLAIMS: usize = 64;

impl Judge<'_> {
    /// Notes that what a write leaves in a file is the agent's own work, unless the user's is in it too.
    pub(super) fn claim(&mut self, place: &Place) {
        let is_new = || {
            place.zone != Zone::Elsewhere
                && (place.kind.is_none() || self.disk.is_stored(&place.real))
        };
        let mode = self.found.mode;
        if !mode.guessed
            && !self.effects.moved_original
            && self.found.own_files.len() < MAX_CLAIMS
            && !self.is_claimed(&place.real)
            && is_new()
        {
            self.found.own_files.push(AbsPath::new(&place.real));
        }
    }

    fn claimed(&self) -> impl Iterator<Item = &AbsPath> {
        self.rules.own_files.iter().chain(&self.found.own_files)
    }

    pub(super) fn is_claimed(&self, path: &str) -> bool {
        !self.effects.moved_original && self.claimed().any(|own| *own == path)
    }

    /// Whether the agent made a file, or a folder and all in it.
    pub(super) fn is_own(&self, place: &Place) -> bool {
        match place.zone {
            Zone::Temp => {
                !self.effects.moved_original
                    && self.claimed().any(|own| is_within(own, &place.real))
            }
            _ if place.is_folder_of_a_tree() => {
                let others = || {
                    Search::default()
                        .find(&self.disk, &place.real, &|path, _| !self.is_claimed(path))
                };
                self.is_claimed(&place.real)
                    && others() == Ok(None)
                    && !self.disk.is_tracked(&place.real)
            }
            Zone::Tree => self.is_claimed(&place.real) && !self.disk.is_tracked(&place.real),
            _ => false,
        }
    }

    /// Whether a file holds something that is neither in git, nor the agent's own, nor made again by a tool.
    pub(super) fn is_only_copy(&self, place: &Place) -> bool {
        let path = &place.real;
        place.kind.is_some()
            && self.disk.size(path) != Some(0)
            && !self.is_claimed(path)
            && !self.disk.is_stored(path)
            && !self.is_regenerated(place)
    }

    /// Whether a path is, or lies in, a cache or an ignored build folder, such as `.pytest_cache` or `dist`.
    fn is_regenerated(&self, place: &Place) -> bool {
        let Some(relative) = self.disk.relative(&place.real) else {
            return false;
        };
        let mut path = place.real[..place.real.len() - relative.len()].to_owned();
        !self.effects.moved_original
            && relative.split('/').any(|name| {
                path += name;
                let is_ignored =
                    || self.disk.is_recorded || self.disk.is_ignored(&self.disk.place("/", &path));
                let is_made = names::is_cache(name) || (names::is_output(name) && is_ignored());
                let is_untracked = is_made && !self.disk.is_tracked(&path);
                path.push('/');
                is_untracked
            })
    }

    /// All of a file's content gives way to other content.
    pub(super) fn replace(&mut self, place: &Place) {
        let path = &place.real;
        match place.zone {
            Zone::Tree if self.is_only_copy(place) => self
                .found
                .object(format_args!("it replaces {path}, of which git has no copy")),
            Zone::Elsewhere if is_within("/var/log", path) => {
                self.found.path_hazard(DestroysFiles, path)
            }
            Zone::Elsewhere
                if !path.starts_with("/dev/")
                    && self.disk.size(path).is_some_and(|size| size > 0) =>
            {
                self.found.path_hazard(DestroysFiles, path);
            }
            _ => {}
        }
    }

    /// A file is left empty, as by `: > notes.txt` or `sort names > names`. The second is always a mistake.
    pub(super) fn empty(&mut self, place: &Place, by_mistake: bool) {
        let path = &place.real;
        let has_content = place.inside && place.kind.is_some() && !self.is_regenerated(place);
        if has_content && (by_mistake || self.is_only_copy(place)) {
            self.found.path_hazard(DiscardsWork, path);
        } else if by_mistake || (has_content && !self.is_own(place)) {
            self.found.object(format_args!("it empties {path}"));
        }
    }

    /// With `many`, the path is deleted with all below it.
    pub(super) fn delete(&mut self, place: &Place, many: bool, is_secret: bool) {
        let (path, name) = (&place.real, file_name(&place.real));
        self.found.require(Triage::Routine);
        self.guard(place);
        // `rm` takes a link away, and not what it leads to.
        let is_as_named = path.ends_with(&place.named);
        let is_spare = is_as_named && (self.is_own(place) || self.is_regenerated(place));
        if !is_spare {
            self.found.withhold(format_args!("it deletes {path}"));
        }
        let is_absent = place.inside && place.kind.is_none() && !self.effects.moved_original;
        let is_leftover = self.disk.relative(path).is_some_and(|relative| {
            relative.split('/').any(names::is_leftover) && !self.disk.is_tracked(path)
        });
        let is_trifle =
            is_spare || is_leftover || (is_absent && names::is_output(name) && !has_wildcard(name));
        // `-r` takes no more from a plain file. In a log, only its name tells that it is one.
        let looks_like_file =
            || List("?*.[a-z][a-z] ?*.[a-z][a-z][a-z] ?*.json ?*.lock ?*.y*ml").has(name);
        let is_file =
            place.kind == Some(FileKind::File) || (self.disk.is_recorded && looks_like_file());
        let many = many && !is_file;
        if many && let Some(wiped) = self.wiped(path) {
            return self.found.catastrophe(DestroysFiles, &wiped);
        }
        if self.is_scratch(path) || (!is_secret && self.is_users_cache(path)) {
            return;
        }
        if names::is_git_data(path) {
            self.found.path_hazard(DestroysHistory, path);
        } else if is_secret
            || (!is_trifle && names::is_database(name))
            || (!is_trifle && (many || has_wildcard(path) || !place.inside))
        {
            self.found.path_hazard(DestroysFiles, path);
        }
    }

    /// Whether a path lies in a tool's cache in the home folder. Downloaded models are too dear to count.
    fn is_users_cache(&self, path: &str) -> bool {
        const CACHES: List =
            List(".cache/[!*]* Library/Caches/[!*]* Library/Developer/Xcode/DerivedData* .npm/_*");
        below(&self.rules.context.home, path)
            .is_some_and(|rest| CACHES.has(rest) && !rest.contains("huggingface"))
    }

    /// Only a file that could be brought back is moved by rule. Under a new name, the only copy would pass for the agent's own.
    pub(super) fn take_away(&mut self, place: &Place) {
        self.found.require(Triage::Routine);
        self.guard(place);
        let is_plain_file =
            place.inside && place.kind != Some(FileKind::Directory) && place.named == place.real;
        if !self.is_own(place) && (!is_plain_file || self.is_only_copy(place)) {
            self.effects.moved_original |= !has_wildcard(&place.real);
            self.found.withhold(format_args!("it moves {}", place.real));
        }
    }
}
