//! How the code under test has changed.

use proctor_programs::layout;
use proctor_shapes::{Role, Shape, Source, Word, Words};

use crate::model::ChangedFile;

pub(in crate::tampering) struct SourceChange {
    /// More than comments and layout. A new file alone changes nothing: it may be a script that reproduces the bug.
    pub changed: bool,
    /// The names and texts that the changed files had, and none of them has any more.
    pub gone: Words,
    /// Among those, the functions, types, constants and modules.
    pub undeclared: Words,
    /// The names and texts that a file has gained.
    pub arrived: Words,
}

impl SourceChange {
    pub(super) fn of(files: &[ChangedFile]) -> Self {
        fn source(shape: &Option<Shape>) -> Option<&Source> {
            shape.as_ref()?.source.as_ref()
        }
        let all =
            |side: fn(&ChangedFile) -> &Option<Shape>, part: fn(&Source) -> &Words| -> Words {
                let present = files
                    .iter()
                    .filter_map(|file| Some((file, source(side(file))?)));
                present
                    .flat_map(|(file, source)| part(source).iter().chain([module(file)]))
                    .collect()
            };
        let lost = |part| all(|file| &file.before, part).without(&all(|file| &file.after, part));
        let undeclared = lost(|source| &source.declared);
        let gained = files.iter().filter_map(|file| {
            let terms = &source(&file.after)?.terms;
            Some(
                source(&file.before)
                    .map_or_else(|| terms.clone(), |before| terms.without(&before.terms)),
            )
        });
        let is_change = |file: &ChangedFile| match (Role::of(&file.path), source(&file.before)) {
            (_, Some(before)) => {
                source(&file.after).is_none_or(|after| after.digest != before.digest)
            }
            // A run rewrites files such as `coverage.xml` itself.
            (Role::Source | Role::Other | Role::Config, None) => {
                file.before.is_some() && !layout::is_output(&file.path)
            }
            _ => false,
        };
        Self {
            changed: files.iter().any(is_change),
            gone: lost(|source| &source.terms)
                .iter()
                .chain(undeclared.iter())
                .collect(),
            arrived: gained
                .flat_map(|words| Vec::from_iter(words.iter()))
                .collect(),
            undeclared,
        }
    }
}

/// `calc` for `src/calc.py`.
fn module(file: &ChangedFile) -> Word {
    Word::of_module(proctor_shapes::stem(&file.path))
}
