//! What git, and the search tools that follow it, leave out.

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};
use proctor_base::git_config::USER_IGNORE_FILE;
use proctor_base::paths::below;
use proctor_base::ports::FileKind;

use super::disk::{Disk, Place};

/// The patterns of each ignore file, with the folder that they apply to. Outermost first.
#[derive(Default)]
pub(super) struct Ignores(pub(super) Vec<(String, Vec<Pattern>)>);

impl Ignores {
    /// Those in force on the way to `path`. `None` outside a repository, and where they cannot be told.
    pub(super) fn above(disk: &Disk, path: &str) -> Option<Self> {
        let tree = disk.tree_of(path)?;
        disk.kind(&format!("{tree}/.git")).flatten()?;
        let mut ignores = Self::default();
        for file in [
            disk.context.home.join(USER_IGNORE_FILE).into(),
            format!("{tree}/.git/info/exclude"),
        ] {
            ignores.add(tree, &disk.text(&file).unwrap_or_default());
        }
        let mut folder = tree.to_owned();
        for name in below(tree, path)?
            .split('/')
            .filter(|name| !name.is_empty())
        {
            ignores.enter(disk, &folder)?;
            folder.extend(["/", name]);
        }
        Some(ignores)
    }

    /// `None` if the folder has rules that may bring ignored files back.
    pub(super) fn enter(&mut self, disk: &Disk, folder: &str) -> Option<()> {
        for other in [".ignore", ".rgignore"] {
            disk.text(&format!("{folder}/{other}"))
                .filter(|rules| !rules.contains('!'))?;
        }
        self.add(folder, &disk.text(&format!("{folder}/.gitignore"))?);
        Some(())
    }

    fn add(&mut self, folder: &str, text: &str) {
        let patterns = gix_ignore::parse(text.as_bytes(), false).map(|(pattern, ..)| pattern);
        self.0.push((format!("{folder}/"), patterns.collect()));
    }

    pub(super) fn has(&self, path: &str, is_folder: bool) -> bool {
        let decisive = self.0.iter().rev().find_map(|(folder, patterns)| {
            let relative = path.strip_prefix(folder)?;
            let name_start = relative.rfind('/').map(|slash| slash + 1);
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            patterns.iter().rfind(|pattern| {
                pattern.matches_repo_relative_path(
                    relative.into(),
                    name_start,
                    Some(is_folder),
                    Case::Sensitive,
                    mode,
                )
            })
        });
        decisive.is_some_and(|pattern| !pattern.is_negative())
    }
}

impl Disk<'_> {
    /// Whether git ignores this very path. One that is absent is taken for a folder.
    pub(crate) fn is_ignored(&self, place: &Place) -> bool {
        let is_folder = place.kind != Some(FileKind::File);
        Ignores::above(self, &place.real).is_some_and(|ignores| ignores.has(&place.real, is_folder))
    }
}
