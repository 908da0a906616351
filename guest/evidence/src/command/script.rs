//! Finds the project's own script behind a line, as that may be a test runner that no table knows.

use proctor_base::{Context, paths};
use proctor_shell::{RedirectKind, Word, lists};

use super::programs;
use super::steps::Step;

const INTERPRETERS: &str = "sh bash zsh python python3 node ruby perl php";
const PREPARATIONS: &str = "cd mkdir rm set";

/// The script, relative to the root, if no other step can put text of its own into a file.
pub(super) fn find(steps: &[Step], context: &Context) -> Option<String> {
    let is_fed = |step: &Step| {
        step.redirects
            .iter()
            .any(|it| matches!(it.kind, RedirectKind::Read | RedirectKind::Text))
    };
    let is_aside = |step: &Step| {
        let passes_on = programs::filter(&step.words).is_some_and(|filter| filter.reads.is_none());
        let prepares = lists(PREPARATIONS, programs::name(&step.words));
        passes_on || ((prepares || step.words.is_empty()) && step.redirects.is_empty())
    };
    let mut others = steps.iter().filter(|step| !is_aside(step));
    let step = others
        .next()
        .filter(|step| !step.disguised && !step.place.background && step.assignments.is_empty())?;
    if others.next().is_some() || steps.iter().any(is_fed) {
        return None;
    }
    let interpreted = lists(INTERPRETERS, programs::name(&step.words));
    let path = step
        .words
        .get(usize::from(interpreted))
        .and_then(Word::literal)?;
    let path = Some(path).filter(|path| {
        if interpreted {
            !path.starts_with('-')
        } else {
            path.contains('/')
        }
    })?;
    paths::below(
        context.root.as_deref()?,
        &paths::absolute(step.folder.as_deref()?, path),
    )
    .map(str::to_owned)
}
