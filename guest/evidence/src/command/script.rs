//! Finds the project's own script behind a line, as that may be a test runner that no table knows.

use proctor_base::Context;
use proctor_programs::patterns::List;
use proctor_programs::table::Role;

use super::step::Step;
use super::streams::is_input;

const PREPARATIONS: List = List("cd mkdir rm set");

/// The script, relative to the root, if no other step can put text of its own into a file.
pub(super) fn find(steps: &[Step], context: &Context) -> Option<String> {
    let is_aside = |step: &Step| {
        let prepares = PREPARATIONS.has(step.name()) || step.words.is_empty();
        step.is_piped_filter() || (prepares && step.redirects.is_empty())
    };
    let mut others = steps.iter().filter(|step| !is_aside(step));
    let step = others.next()?;
    let is_fed = steps.iter().flat_map(|step| &step.redirects).any(is_input);
    if others.next().is_some()
        || is_fed
        || step.disguised
        || step.flow.background
        || !step.assignments.is_empty()
    {
        return None;
    }
    let arguments = &step.command.invocation.arguments;
    let mut interpreted = arguments
        .with_role(Role::Run)
        .chain(arguments.with_role(Role::Source));
    let path = match interpreted.next() {
        Some(file) if arguments.with_role(Role::Code).next().is_none() => file.literal()?,
        _ => step
            .words
            .first()?
            .literal()
            .filter(|path| path.contains('/'))?,
    };
    let script = step.folder.as_ref()?.join(path);
    Some(script.relative_to(context.root.as_ref()?)?.into())
}
