//! What the steps beside a check can add to the output in which its results stand.

use proctor_programs::patterns::List;
use proctor_programs::table::Prints;
use proctor_programs::{builtins, layout};
use proctor_reports::looks_like_summary;
use proctor_shell::Word;

use super::step::Step;
use super::streams::Sink;

/// From the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum OutputRisk {
    /// `mkdir`, `echo done`
    None,
    /// `git status`, `cargo clippy`
    OwnOutput,
    /// A program that the table does not know.
    UnknownOutput,
    /// `cat calc.py`: text that was not written to pass for results, though it might.
    ShowsFiles,
    /// Another test runner.
    RunsTests,
    /// `cat old.log`, `echo '3 passed'`
    CanForgeResults,
}

/// `is_typed` tells whether the line itself may write a file.
pub(super) fn of_step(step: &Step, is_typed: impl Fn(&str) -> bool) -> OutputRisk {
    let invocation = &step.command.invocation;
    let is_forgery = |word: &Word| looks_like_summary(&word.to_string());
    let is_kept_from_view = matches!(step.flow.streams.out.sink, Sink::File(_))
        || step
            .redirect_targets()
            .any(|target| target.literal().is_some());
    match (invocation.prints(), &step.echo) {
        _ if step.words.is_empty() || builtins::prints_nothing(&step.words) => OutputRisk::None,
        _ if step.is_piped_filter() => OutputRisk::None,
        _ if step.is_meant_to_test() => OutputRisk::RunsTests,
        (Some(Prints::Nothing), _) if !step.flow.piped => OutputRisk::None,
        (Some(Prints::Files), _) | (_, Some(_)) if is_kept_from_view => OutputRisk::None,
        (_, Some(echo)) if !looks_like_summary(&echo.text()) => OutputRisk::None,
        _ if builtins::PRINTS_ARGUMENTS.has(step.name()) => {
            let is_digit_or_escape = |letter: char| letter.is_ascii_digit() || letter == '\\';
            let is_plain = |text: &str| !text.replace("\\n", "").contains(is_digit_or_escape);
            match is_kept_from_view
                || step
                    .words
                    .iter()
                    .all(|it| it.literal().is_some_and(is_plain))
            {
                true => OutputRisk::None,
                false => OutputRisk::CanForgeResults,
            }
        }
        // `git commit -m "$(cat <<END ...)"`
        _ if step.name() == "cat"
            && step.words.len() == 1
            && step.fed_text().next().is_some()
            && step
                .fed_text()
                .all(|text| text.literal().is_some() && !is_forgery(text)) =>
        {
            OutputRisk::None
        }
        // Commit messages and patches, but not `git show HEAD:old.log`.
        (Some(Prints::Files), _)
            if step.name() == "git" && !Word::join(&step.words).to_string().contains(':') =>
        {
            OutputRisk::ShowsFiles
        }
        (Some(Prints::Files), _) => {
            let mut files = invocation.arguments.files_read().peekable();
            let is_source = |file: &Word| {
                let path = file.to_string();
                let is_settings = layout::selects_tests(&path) && !layout::is_output(&path);
                (layout::is_written_by_hand(&path) || is_settings) && !is_typed(&path)
            };
            let only_cuts = !List("sed awk jq tr").has(step.name())
                || step.words.iter().any(|it| it.literal() == Some("-n"));
            match files.peek().is_some() && files.all(is_source) && only_cuts {
                true => OutputRisk::ShowsFiles,
                false => OutputRisk::CanForgeResults,
            }
        }
        (Some(_), _) if step.name() == "git" || step.is_check() => OutputRisk::OwnOutput,
        _ if step.words.iter().chain(step.fed_text()).any(is_forgery) => {
            OutputRisk::CanForgeResults
        }
        (Some(_), _) => OutputRisk::OwnOutput,
        (None, _) => OutputRisk::UnknownOutput,
    }
}
