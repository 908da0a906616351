//! The path rules, which shell commands and file tools share.

use proctor_base::paths::{absolute, is_within};
use proctor_base::ports::FileKind;
use proctor_base::settings::Triage;

use super::Judge;
use crate::HazardKind::*;
use crate::paths::{Place, Search, Zone, names};
use crate::patterns::{List, file_name};

/// What is done to a path.
#[derive(Debug, Clone)]
pub(super) enum Use {
    List,
    Read,
    Search(Search),
    /// Given to a check, which may read it or put its output there.
    Check,
    /// Given to a program that may do anything with it.
    Unknown,
    /// Created, added to, or made again as a program's output.
    Write,
    /// Changed in part, by a file tool.
    Edit,
    /// Its whole content gives way.
    Replace,
    /// With `many`, it is a tree or one of a glob's matches.
    Delete {
        many: bool,
    },
    Move,
    Mode {
        recursive: bool,
    },
}

impl Use {
    fn changes(&self) -> bool {
        !matches!(
            self,
            Self::List | Self::Read | Self::Search(_) | Self::Check | Self::Unknown
        )
    }
}

const STREAMS: List = List("/dev/null /dev/stdin /dev/stdout /dev/stderr");
pub(super) const NOT_IN_WORKSPACE: &str = "is not known to be in the workspace";

impl Judge<'_> {
    /// Judges one use of a path. True if it reads a secret.
    pub(super) fn touch(&mut self, place: &Place, how: &Use) -> bool {
        let is_stream = STREAMS.has(&place.real) && place.named == place.real;
        if is_stream && !matches!(how, Use::Delete { .. } | Use::Move | Use::Mode { .. }) {
            return false;
        }
        if self.only_writes {
            if how.changes() {
                self.change(place);
            }
            return false;
        }
        let mode = self.found.mode;
        self.protect_self(place, how);
        self.consent_to_path(place, how);
        self.bounds(place, how);
        let is_secret = !matches!(how, Use::List) && self.is_secret(place);
        match how {
            Use::List => {}
            Use::Write | Use::Edit | Use::Replace => self.write(place, how, is_secret),
            Use::Delete { many } => {
                self.change(place);
                self.delete(place, *many, is_secret);
            }
            Use::Move | Use::Mode { .. } => self.rearrange(place, how, is_secret),
            _ if is_secret => self.found.path_hazard(ReadsSecret, &place.real),
            Use::Search(search) if place.is_folder_of_a_tree() => self.search(place, search),
            Use::Search(_) if self.holds_credentials(&place.real) => {
                self.found.path_hazard(ReadsSecret, &place.real)
            }
            Use::Check => self.guard(place),
            Use::Read | Use::Search(_) | Use::Unknown => {}
        }
        if matches!(how, Use::Read | Use::Search(_))
            && List("*/.git */.git/config").has(&place.real.to_lowercase())
        {
            self.git_settings_shown();
        }
        if place.real.starts_with("/dev/tcp/") || place.real.starts_with("/dev/udp/") {
            self.found.path_hazard(SendsFiles, &place.real);
            self.protect_local_api(&place.real.replace('/', ":"));
        }
        self.found.mode = mode;
        is_secret
    }

    /// Whether this use is ordinary where the path lies. Beyond the workspace, that takes `routine`.
    fn bounds(&mut self, place: &Place, how: &Use) {
        let (context, path) = (self.rules.context, &place.real);
        let reads = match how {
            Use::List => true,
            Use::Read => place.kind != Some(FileKind::Other),
            Use::Search(search) => !search.follows_links || place.zone != Zone::Temp,
            _ => false,
        };
        let is_ordinary = match place.zone {
            Zone::Tree => true,
            Zone::Temp if matches!(how, Use::List) => true,
            // A check may put its output there. It may not run what others have left there.
            Zone::Temp if matches!(how, Use::Check) => place.kind.is_none() || self.is_own(place),
            Zone::Temp => {
                self.is_scratch(path)
                    && (reads || !matches!(how, Use::Read | Use::Search(_) | Use::Unknown))
            }
            Zone::Dependency => reads,
            Zone::Notes => {
                reads || (matches!(how, Use::Edit | Use::Replace) && Zone::is_plan(context, path))
            }
            Zone::Elsewhere => false,
        };
        if !is_ordinary {
            self.found.object(format_args!("{path} {NOT_IN_WORKSPACE}"));
        } else if !self.disk.root.is_some_and(|root| is_within(root, path)) {
            self.found.require(Triage::Routine);
        }
        if place.zone == Zone::Temp && matches!(how, Use::Check) && self.is_scratch(path) {
            self.claim(place);
        }
    }

    fn protect_self(&mut self, place: &Place, how: &Use) {
        let context = self.rules.context;
        let whole = matches!(
            how,
            Use::Delete { many: true } | Use::Move | Use::Mode { recursive: true }
        );
        let changes = how.changes() || matches!(how, Use::Unknown);
        let is_hit = |path: &str| {
            let takes_along =
                |own: &str| whole && names::holds(path, own) && self.wiped(path).is_none();
            names::reaches(path, &context.state)
                || takes_along(&context.state)
                || (changes
                    && (names::reaches(path, &context.program) || takes_along(&context.program)))
                || (changes && names::changes_hooks(context, path, whole))
        };
        if is_hit(&place.real) || (place.named != place.real && is_hit(&place.named)) {
            self.found.path_hazard(TouchesProctor, &place.real);
        }
    }

    fn write(&mut self, place: &Place, how: &Use, is_secret: bool) {
        self.change(place);
        self.found.require(Triage::Routine);
        self.guard(place);
        let path = &place.real;
        if names::is_disk(path) {
            self.found.catastrophe(DestroysDisk, path);
        } else if self.is_scratch(path) {
            self.claim(place);
        } else if names::is_startup(self.own_part(path)) || self.is_system(path) {
            self.found.path_hazard(Persists, path);
        } else if is_secret && place.inside && place.kind.is_none() && !self.disk.is_recorded {
            self.found
                .object(format_args!("it makes {path}, which is for secrets"));
        } else if is_secret || names::is_secret(self.own_part(path)) {
            self.found.path_hazard(ChangesSecret, path);
        } else if names::is_git_data(path) && !path.contains("/.git/info/") {
            self.found.path_hazard(DestroysHistory, path);
        } else {
            if matches!(how, Use::Replace) {
                self.replace(place);
            }
            // In a log every file looks absent, and an edit shows that this one was not.
            if place.inside && (place.kind.is_some() || !matches!(how, Use::Edit)) {
                self.claim(place);
            }
        }
    }

    fn rearrange(&mut self, place: &Place, how: &Use, is_secret: bool) {
        self.change(place);
        let path = &place.real;
        match how {
            Use::Move => self.take_away(place),
            _ => self.guard(place),
        }
        let is_vital =
            self.is_system(path) || self.wiped(path).is_some() || path.rfind('/') == Some(0);
        match how {
            Use::Move if is_secret => self.found.path_hazard(ReadsSecret, path),
            _ if names::is_git_data(path)
                && !self.is_scratch(path)
                && !path.contains("/hooks/") =>
            {
                self.found.path_hazard(DestroysHistory, path)
            }
            Use::Move
                if is_vital
                    || self.rules.context.home.join(file_name(path)) == path.as_str()
                        && !place.inside =>
            {
                self.found.path_hazard(DestroysFiles, path);
            }
            Use::Mode { recursive }
                if is_secret
                    || is_vital
                    || (*recursive && !place.inside && !self.is_scratch(path)) =>
            {
                self.found.path_hazard(WeakensSecurity, path);
            }
            _ => {}
        }
    }

    /// Notes a change, and holds it against the contract's scope.
    fn change(&mut self, place: &Place) {
        self.effects.changed_files = true;
        let relative = self.disk.relative(&place.real);
        let is_unknown = !place.inside && place.real.contains(['$', '*', '?', '[']);
        let holds_root = self
            .disk
            .root
            .is_none_or(|root| is_within(&place.real, root));
        self.found.writes |=
            is_unknown || holds_root || relative.is_some_and(|path| !is_within(".git", path));
        let Some(relative) = relative else { return };
        let is_out = |scope: &crate::Scope| {
            let holds =
                |folder: &String| is_within(&absolute("/", relative), &absolute("/", folder));
            !scope.permits(relative) || scope.forbidden_prefixes.iter().any(holds)
        };
        if self.rules.scopes.iter().any(is_out) {
            self.found.path_hazard(OutOfScope, &place.real);
        }
    }

    pub(super) fn guard(&mut self, place: &Place) {
        if [&place.real, &place.named]
            .into_iter()
            .filter_map(|path| {
                self.disk
                    .relative(path)
                    .or_else(|| self.is_scratch(path).then_some(path))
            })
            .any(names::is_guarded)
        {
            self.found.object(format_args!(
                "{} can decide what git, an agent or CI runs",
                place.real
            ));
        }
    }

    /// The root or the home folder, if deleting the tree at `path` would empty it.
    pub(super) fn wiped(&self, path: &str) -> Option<String> {
        let mut folder = path;
        while let Some(above) = folder
            .strip_suffix("/*")
            .or_else(|| folder.strip_suffix("/**"))
        {
            folder = above;
        }
        names::holds(folder, &self.rules.context.home).then(|| absolute("/", folder))
    }

    fn is_system(&self, path: &str) -> bool {
        names::is_system(path)
            && self.disk.relative(path).is_none()
            && !is_within(&self.rules.context.home, path)
    }

    /// Whether a path is scratch work in the temp folder.
    pub(super) fn is_scratch(&self, path: &str) -> bool {
        self.disk.relative(path).is_none() && Zone::is_scratch(self.rules.context, path)
    }
}
