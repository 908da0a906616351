//! Finds the lines of a call's output that its own `echo`s printed.

use std::collections::BTreeMap;

use proctor_programs::builtins;

use super::echo::EchoedLine;
use super::exits::Exits;
use super::step::Step;
use super::streams::Sink;

/// For each `echo` whose line is sure, the number of that line. Notes in `exits` what the lines show.
pub(super) fn find<'a>(
    steps: &'a [Step],
    lines: &[&str],
    truncated: bool,
    exits: &mut Exits<'a>,
) -> BTreeMap<usize, usize> {
    let mut alike: BTreeMap<String, Vec<(usize, &EchoedLine)>> = BTreeMap::new();
    for (index, step) in steps.iter().enumerate() {
        if let Some(echo) = echo_in_order(step).filter(|echo| !echo.text().is_empty()) {
            alike.entry(echo.text()).or_default().push((index, echo));
        }
    }
    let others_may_print_it = !steps.iter().all(|step| prints_no_chosen_text(step, steps));
    let mut marks = BTreeMap::new();
    for echoes in alike.values() {
        let fits = |line: &str| echoes.iter().any(|(_, echo)| echo.fits(line));
        let found: Vec<usize> = (0..lines.len()).filter(|at| fits(lines[*at])).collect();
        // An echoed line that was skipped, cut away or joined to the line before it may have a stand-in.
        let may_be_missing = |(step, echo): &(usize, &EchoedLine)| {
            let is_joined = |line: &&str| echo.may_end(line) && !fits(line);
            truncated || !exits.has_started(*step) || lines.iter().any(is_joined)
        };
        if found.len() == echoes.len()
            && !(others_may_print_it && echoes.iter().any(may_be_missing))
        {
            marks.extend(echoes.iter().map(|(step, _)| *step).zip(found));
        }
    }
    if !marks.values().is_sorted_by(|one, next| one < next) {
        marks.clear();
    }
    for (&step, &line) in &marks {
        let echo = steps[step].echo.as_ref();
        if let Some((status, code)) = echo.and_then(|echo| echo.code_in(lines[line]))
            && exits.has_started(step)
        {
            exits.note_code(status, code, false);
        }
        exits.note_start(step);
    }
    marks
}

/// The line that a step echoes, if that stands between the output of the steps around it.
fn echo_in_order(step: &Step) -> Option<&EchoedLine> {
    let out = &step.flow.streams.out;
    let is_direct = out.sink == Sink::Output && out.filters.is_empty();
    if is_direct && !step.flow.background && !step.disguised {
        step.echo.as_ref()
    } else {
        None
    }
}

/// Whether a step prints only a check's output, or an echoed line that is accounted for.
fn prints_no_chosen_text(step: &Step, steps: &[Step]) -> bool {
    let is_log = |log: Sink| {
        steps
            .iter()
            .any(|it| it.is_check() && it.flow.streams.out.sink == log)
    };
    step.words.is_empty()
        || step.is_check()
        || step.is_piped_filter()
        || builtins::prints_nothing(&step.words)
        || echo_in_order(step).is_some()
        || step
            .file_shown()
            .is_some_and(|(_, file)| is_log(Sink::File(file)))
}
