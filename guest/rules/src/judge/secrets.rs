//! Which files are secret, and whether a search or a `git add` would reach one.

use proctor_base::grants::Subject;
use proctor_base::ports::{FileKind, Metadata};

use super::Judge;
use crate::HazardKind::CommitsSecret;
use crate::paths::{Place, Search, names};
use crate::patterns::file_name;

/// The smallest and the largest file in which a search looks for a private key.
const KEY_SIZES: std::ops::Range<u64> = 64..names::KEY_SEARCH_BYTES as u64;

impl Judge<'_> {
    pub(super) fn search(&mut self, folder: &Place, search: &Search) {
        if names::holds(&folder.real, &self.rules.context.state) {
            return self.found.object("it searches Proctor's own state");
        }
        // With a prohibition to heed, the folder must be small enough to have been walked.
        if search.opens_only_source() && self.prohibitions(Subject::Read).next().is_none() {
            return;
        }
        // An earlier command may have changed what is ignored.
        let search = Search {
            ignores: search.ignores && !self.effects.changed_files,
            ..search.clone()
        };
        let is_secret = |path: &str, file: &Metadata| {
            let name = file_name(path).to_lowercase();
            let may_be_key = || KEY_SIZES.contains(&file.size) && names::hints_at_key(&name);
            names::may_be_secret(&name)
                && (self.is_secret_by_name(path) || (may_be_key() && self.holds_key(path)))
        };
        match search.find(&self.disk, &folder.real, &is_secret) {
            Ok(None) => {}
            Ok(Some(secret)) => self
                .found
                .object(format_args!("its search would also read {secret}")),
            Err(obstacle) => self.found.object(obstacle),
        }
    }

    /// `git add` takes along every file in a folder that is not ignored.
    pub(super) fn stage(&mut self, folder: &Place) {
        if !folder.is_folder_of_a_tree() {
            return;
        }
        let is_new_secret = |path: &str, file: &Metadata| {
            names::may_be_secret(&file_name(path).to_lowercase())
                && !self.disk.is_tracked(path)
                && (self.is_secret_by_name(path)
                    || (KEY_SIZES.contains(&file.size) && self.holds_key(path)))
        };
        let search = Search {
            ignores: true,
            ..Search::default()
        };
        match search.find(&self.disk, &folder.real, &is_new_secret) {
            Ok(None) => {}
            Ok(Some(secret)) => self.found.path_hazard(CommitsSecret, &secret),
            Err(obstacle) => self.found.object(obstacle),
        }
    }

    /// A remote's address or a header in the repository's settings can hold a token.
    pub(super) fn git_settings_shown(&mut self) {
        if self.disk.git_settings_hold_credential() {
            self.found
                .object("the repository's settings hold a credential");
        }
    }

    /// Only what lies below the workspace's root counts, so a project may live in a folder of any name.
    pub(super) fn own_part<'p>(&self, path: &'p str) -> &'p str {
        self.disk.relative(path).unwrap_or(path)
    }

    pub(crate) fn is_secret(&self, place: &Place) -> bool {
        let is_package =
            place.kind == Some(FileKind::Directory) && place.real.ends_with("/credentials");
        let may_be_key = place.inside
            && place.kind == Some(FileKind::File)
            && names::may_be_secret(&file_name(&place.real).to_lowercase());
        !is_package
            && (self.is_secret_by_name(&place.real)
                || (place.named != place.real && self.is_secret_by_name(&place.named))
                || (may_be_key && self.holds_key(&place.real)))
    }

    fn is_secret_by_name(&self, path: &str) -> bool {
        let content = || self.disk.relative(path).and_then(|_| self.disk.text(path));
        names::is_secret(self.own_part(path)) && !names::holds_only_settings(path, content)
    }

    /// Whether a folder is one that nearly every user has credentials in.
    pub(super) fn holds_credentials(&self, folder: &str) -> bool {
        names::holds(folder, &self.rules.context.home.join(".config"))
    }

    fn holds_key(&self, path: &str) -> bool {
        self.disk
            .start_of(path, names::KEY_SEARCH_BYTES)
            .is_some_and(|start| names::holds_private_key(&start))
    }
}
