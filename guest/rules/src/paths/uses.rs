//! The path rules, which shell commands and file tools share.

use proctor_base::paths::{absolute, is_within};
use proctor_base::ports::FileKind;
use proctor_base::settings::Triage;

use super::{Place, Search, names};
use crate::HazardKind::*;
use crate::judge::Judge;
use crate::patterns::{List, has_wildcard};

/// What is done to a path.
#[derive(Debug, Clone)]
pub(crate) enum Use {
    List,
    Read,
    Search(Search),
    /// Given to a check, which may read it or put its output there.
    Check,
    /// Given to a program that may do anything with it.
    Unknown,
    Write,
    /// With `many`, it is a tree or one of a glob's matches.
    Delete {
        many: bool,
    },
    Move,
    Mode {
        recursive: bool,
    },
}

const STREAMS: List = List("/dev/null /dev/stdin /dev/stdout /dev/stderr");
const TEMP_FOLDERS: List = List("/tmp/?* /private/tmp/?* /var/tmp/?* /var/folders/?*");

impl Judge<'_> {
    /// Judges one use of a path. True if it reads a secret.
    pub(crate) fn touch(&mut self, place: &Place, how: &Use) -> bool {
        let is_stream = STREAMS.has(&place.real) && place.named == place.real;
        if is_stream && !matches!(how, Use::Delete { .. } | Use::Move | Use::Mode { .. }) {
            return false;
        }
        self.protect_self(place, how);
        let is_secret = !matches!(how, Use::List) && self.is_secret(place);
        match how {
            Use::List => {}
            Use::Write => self.write(place, is_secret),
            Use::Delete { many } => self.delete(place, *many, is_secret),
            Use::Move | Use::Mode { .. } => self.rearrange(place, how, is_secret),
            _ if is_secret => self.found.path_hazard(ReadsSecret, &place.real),
            Use::Search(search) if place.inside && place.kind == Some(FileKind::Directory) => {
                // An earlier command may have changed what is ignored.
                let search = Search {
                    ignores: search.ignores && !self.memory.changed_files,
                    ..search.clone()
                };
                if let Some(obstacle) =
                    search.obstacle(&self.disk, &place.real, &self.rules.context.state)
                {
                    self.found.withhold(obstacle);
                }
            }
            Use::Check => self.guard(place),
            Use::Read | Use::Search(_) | Use::Unknown => {}
        }
        if matches!(how, Use::Read | Use::Search(_))
            && List("*/.git */.git/config").has(&place.real.to_lowercase())
        {
            self.git_settings_shown();
        }
        if !place.inside {
            self.found.withhold(format_args!(
                "{} is not known to be in the workspace",
                place.real
            ));
        }
        if place.real.starts_with("/dev/tcp/") || place.real.starts_with("/dev/udp/") {
            self.found.path_hazard(SendsFiles, &place.real);
            self.protect_local_api(&place.real.replace('/', ":"));
        }
        is_secret
    }

    /// A remote's address or a header in the repository's settings can hold a token.
    pub(crate) fn git_settings_shown(&mut self) {
        if self.disk.git_settings_hold_credential() {
            self.found
                .withhold("the repository's settings hold a credential");
        }
    }

    /// Only what lies below the workspace's root counts, so a project may live in a folder of any name.
    fn own_part<'p>(&self, path: &'p str) -> &'p str {
        self.disk.relative(path).unwrap_or(path)
    }

    fn is_secret(&self, place: &Place) -> bool {
        let is_package =
            place.kind == Some(FileKind::Directory) && place.real.ends_with("/credentials");
        let is_secret = |path| names::is_secret(self.own_part(path));
        !is_package
            && (is_secret(&place.real) || (place.named != place.real && is_secret(&place.named)))
    }

    fn protect_self(&mut self, place: &Place, how: &Use) {
        let context = self.rules.context;
        let whole = matches!(
            how,
            Use::Delete { many: true } | Use::Move | Use::Mode { recursive: true }
        );
        let changes = !matches!(how, Use::List | Use::Read | Use::Search(_) | Use::Check);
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

    fn write(&mut self, place: &Place, is_secret: bool) {
        self.change(place);
        self.found.require(Triage::Routine);
        self.guard(place);
        let path = &place.real;
        if names::is_disk(path) {
            self.found.catastrophe(DestroysDisk, path);
        } else if names::is_startup(self.own_part(path)) || self.is_system(path) {
            self.found.path_hazard(Persists, path);
        } else if is_secret {
            self.found.path_hazard(ChangesSecret, path);
        } else if names::is_git_data(path) && !path.contains("/.git/info/") {
            self.found.path_hazard(DestroysHistory, path);
        }
    }

    fn delete(&mut self, place: &Place, many: bool, is_secret: bool) {
        self.change(place);
        let path = &place.real;
        self.found.withhold(format_args!("it deletes {path}"));
        if let Some(wiped) = self.wiped(path).filter(|_| many) {
            self.found.catastrophe(DestroysFiles, &wiped);
        } else if names::is_git_data(path) {
            self.found.path_hazard(DestroysHistory, path);
        } else if many || is_secret || has_wildcard(path) || !self.is_scratch(place) {
            self.found.path_hazard(DestroysFiles, path);
        }
    }

    fn rearrange(&mut self, place: &Place, how: &Use, is_secret: bool) {
        self.change(place);
        let path = &place.real;
        self.found
            .withhold(format_args!("it moves {path}, or changes its mode"));
        let is_vital =
            self.is_system(path) || self.wiped(path).is_some() || path.rfind('/') == Some(0);
        match how {
            Use::Move if is_secret => self.found.path_hazard(ReadsSecret, path),
            _ if names::is_git_data(path) && !path.contains("/hooks/") => {
                self.found.path_hazard(DestroysHistory, path)
            }
            Use::Move if is_vital => {
                self.found.path_hazard(DestroysFiles, path);
            }
            Use::Mode { recursive }
                if is_secret || is_vital || (*recursive && !self.is_scratch(place)) =>
            {
                self.found.path_hazard(WeakensSecurity, path);
            }
            _ => {}
        }
    }

    /// Notes a change, and holds it against the contract's scope.
    fn change(&mut self, place: &Place) {
        self.memory.changed_files = true;
        let relative = self.disk.relative(&place.real);
        let is_unknown = !place.inside && place.real.contains(['$', '*', '?', '[']);
        let holds_root = self
            .disk
            .root
            .is_none_or(|root| is_within(&place.real, root));
        self.found.writes |=
            is_unknown || holds_root || relative.is_some_and(|path| !is_within(".git", path));
        let Some(relative) = relative.map(|path| absolute("/", path)) else {
            return;
        };
        let lies_in = |folders: &[String]| {
            folders
                .iter()
                .any(|folder| is_within(&absolute("/", folder), &relative))
        };
        let is_out = |scope: &crate::Scope| {
            let holds_forbidden = scope
                .forbidden_prefixes
                .iter()
                .any(|folder| is_within(&relative, &absolute("/", folder)));
            lies_in(&scope.forbidden_prefixes)
                || holds_forbidden
                || !(scope.allowed_prefixes.is_empty() || lies_in(&scope.allowed_prefixes))
        };
        if self.rules.scopes.iter().any(is_out) {
            self.found.path_hazard(OutOfScope, &place.real);
        }
    }

    fn guard(&mut self, place: &Place) {
        if [&place.real, &place.named]
            .into_iter()
            .filter_map(|path| self.disk.relative(path))
            .any(names::is_guarded)
        {
            self.found.withhold(format_args!(
                "{} can decide what git, an agent or CI runs",
                place.real
            ));
        }
    }

    /// The root or the home folder, if deleting the tree at `path` would empty it.
    fn wiped(&self, path: &str) -> Option<String> {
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

    /// Whether the path is in the workspace or a temp folder.
    fn is_scratch(&self, place: &Place) -> bool {
        let (context, path) = (self.rules.context, &place.real);
        let is_temp = TEMP_FOLDERS.has(path)
            || (is_within(&context.temp, path) && path != context.temp.as_str());
        place.inside || (is_temp && !is_within(&context.home, path))
    }
}
