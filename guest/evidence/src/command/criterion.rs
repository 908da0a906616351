//! The command line of a criterion, which `verify` runs with no shell.

use proctor_base::{Error, Result, Settings};
use proctor_shell::{Part, Simple};

use crate::model::{Criterion, CriterionCommand};

/// The command that decides a criterion, if one does.
pub fn command_of(criterion: &Criterion, settings: &Settings) -> Option<Result<CriterionCommand>> {
    let (line, _) = criterion.command(settings)?;
    Some(
        proctor_programs::identity_of(line).map(|identity| CriterionCommand {
            line: line.to_owned(),
            identity,
            folder: criterion.folder.clone(),
        }),
    )
}

/// Accepts only one program with its arguments, which can run without a shell.
pub fn validate(line: &str) -> Result<()> {
    let script = proctor_shell::parse(line)
        .map_err(|cause| Error::invalid(format!("cannot read `{line}`: {cause}")))?;
    let is_text = |part: &Part| matches!(part, Part::Literal(_) | Part::Glob(_) | Part::Tilde(_));
    let ends_in_operator = line.trim_end().ends_with(';') && !line.trim_end().ends_with("\\;");
    let is_plain = |simple: &Simple| !simple.words.is_empty() && parts(simple).all(is_text);
    if script.as_simple().is_some_and(is_plain) && !ends_in_operator {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "`{line}` needs a shell, and a check runs without one: it can hold no operator, redirection or \
         substitution. Add each command as its own criterion, or put the line in a script"
    )))
}

/// Whether a shell would read a valid command line as other than its plain words.
pub fn needs_shell(line: &str) -> bool {
    let Ok(script) = proctor_shell::parse(line) else {
        return true;
    };
    let words = |simple: &Simple| {
        simple
            .words
            .iter()
            .map(|word| word.literal().map(str::to_owned))
            .collect()
    };
    script.as_simple().and_then(words) != shlex::split(line)
}

fn parts(simple: &Simple) -> impl Iterator<Item = &Part> {
    simple
        .assignments
        .iter()
        .map(|assignment| &assignment.value)
        .chain(&simple.words)
        .flat_map(|word| &word.parts)
}
