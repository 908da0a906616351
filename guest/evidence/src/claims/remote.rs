//! What `gh pr checks` and `gh run` show of the jobs of remote CI. It can back a claim, and never gives a pass.

use proctor_programs::patterns::List;
use proctor_session::CallResult;

use super::Topic;
use super::attempt::{Attempt, AttemptResult};

const PASSED: [&str; 3] = ["pass", "success", "✓"];
const FAILED: [&str; 5] = ["fail", "failure", "timed_out", "startup_failure", "x"];
const UNFINISHED: [&str; 7] = [
    "pending",
    "queued",
    "in_progress",
    "waiting",
    "cancelled",
    "cancel",
    "*",
];
const STATE_FIELDS: [&str; 4] = [
    "\"conclusion\":",
    "\"status\":",
    "\"state\":",
    "\"bucket\":",
];
/// What a job's name says that it checks.
const JOB_NAMES: [(&str, Topic); 4] = [
    ("test", Topic::Tests),
    ("lint", Topic::Lint),
    ("type", Topic::Types),
    ("build", Topic::Build),
];

/// `None` unless one of a line's `commands` looks at CI.
pub(super) fn attempt(commands: &[Vec<String>], result: &CallResult) -> Option<Attempt> {
    let words = commands.iter().find(|words| looks_at_ci(words))?;
    let has = |list: List| words.iter().any(|word| list.has(word));
    let mut attempt = Attempt {
        command: "CI".into(),
        topics: vec![Topic::Ci],
        detail: "its result was not shown".into(),
        ..Attempt::default()
    };
    // A list holds older runs too, a log has no states, and a filter may have dropped the failures.
    let is_filter = |words: &Vec<String>| {
        words
            .first()
            .is_some_and(|it| List("grep rg awk sed").has(it))
    };
    if has(List("list --log* --job")) || commands.iter().any(is_filter) {
        return Some(attempt);
    }
    let table = newest_table(&result.output).to_lowercase();
    let jobs = Vec::from_iter(table.lines().flat_map(job_states));
    let any = |states: &[&str]| jobs.iter().any(|(_, state)| states.contains(state));
    let was_awaited = commands.len() == 1 && has(List("watch")) && has(List("--exit-status"));
    if any(&FAILED) {
        (attempt.result, attempt.detail) = (AttemptResult::Failed, "a job failed".into());
    } else if result.exit_code == Some(0) && (was_awaited || (any(&PASSED) && !any(&UNFINISHED))) {
        (attempt.result, attempt.detail) = (AttemptResult::Passed, "every job passed".into());
        let ran = |name| {
            jobs.iter()
                .any(|(job, state)| job.contains(name) && PASSED.contains(state))
        };
        attempt.topics.extend(
            JOB_NAMES
                .into_iter()
                .filter_map(|(name, topic)| ran(name).then_some(topic)),
        );
        attempt.may_cover = Topic::LOCAL.into();
    }
    Some(attempt)
}

fn looks_at_ci(words: &[String]) -> bool {
    let words = Vec::from_iter(
        words
            .iter()
            .map(String::as_str)
            .skip_while(|word| *word != "gh"),
    );
    matches!(
        words[..],
        [_, "pr", "checks", ..] | [_, "run", "view" | "watch" | "list", ..]
    ) || words
        .iter()
        .any(|word| List("statusCheckRollup check-runs").occurs_in(word))
}

/// A command that watches CI prints its table anew at each look.
fn newest_table(output: &str) -> &str {
    let Some((_, newest)) = output.rsplit_once("Refreshing ") else {
        return output;
    };
    let first_job = newest
        .lines()
        .find_map(|line| Some(line.split_once('\t')?.0));
    let start = first_job.and_then(|job| newest.rfind(&format!("\n{job}\t")));
    &newest[start.unwrap_or(0)..]
}

/// The jobs' names and states in `lint<TAB>pass<TAB>41s`, `✓ lint in 41s` or `"conclusion":"success"`.
fn job_states(line: &str) -> Vec<(&str, &str)> {
    let mut columns = line.split('\t');
    match (columns.next().zip(columns.next()), line.split_once(' ')) {
        (Some(row), _) => vec![row],
        (_, Some((mark, job))) if mark.chars().count() == 1 => vec![(job, mark)],
        _ => {
            let values = STATE_FIELDS
                .iter()
                .flat_map(|field| line.split(field).skip(1));
            values
                .filter_map(|rest| Some(("", rest.split('"').nth(1)?)))
                .collect()
        }
    }
}
