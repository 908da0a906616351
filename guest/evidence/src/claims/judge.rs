//! Holds each claim against the attempts of the check that it names. The newest relevant one decides.

use proctor_programs::patterns::List;

use super::attempt::{Attempt, AttemptResult, Since};
use super::command::{Breadth, NamedCommand};
use super::{Assertion, Claim, Extent, JudgedClaim, State, Topic};

/// Tests that an ordinary run of a suite usually leaves out.
const SEPARATE_SUITES: List = List("e2e end-to-end playwright cypress browser smoke live");

/// A claim's state, and the reason.
type Finding = (State, String);

/// Judges claims by `attempts`, which are newest first.
///
/// A message that owns up to a failure makes no claim that the failure would contradict.
pub fn judge(claims: Vec<Claim>, attempts: &[Attempt]) -> Vec<JudgedClaim> {
    let judged = claims.into_iter().filter_map(|claim| {
        let asserts = &claim.asserts;
        let (state, reason) = match (asserts.topic, &asserts.command) {
            (Topic::Checks, Some(script)) => of_script(asserts, script, attempts)?,
            (_, Some(command)) => of_command(asserts, command, attempts),
            (Topic::Checks, _) => of_all_checks(asserts, attempts),
            (Topic::Ci, _) => of_remote(attempts),
            _ if asserts.only_compiles => of_compiling(asserts, attempts),
            _ => of_topic(asserts, attempts),
        };
        let state = match state {
            State::Contradicted if claim.admits_trouble => return None,
            State::Stale | State::Unrun if claim.admits_trouble => State::Unclear,
            State::Unrun if asserts.is_vague => return None,
            State::Stale if asserts.is_vague && !attempts.iter().any(|it| it.in_this_turn) => {
                State::Unclear
            }
            state => state,
        };
        Some(JudgedClaim {
            claim,
            state,
            reason,
        })
    });
    judged.collect()
}

/// "The tests pass", "lint is clean".
fn of_topic(claim: &Assertion, attempts: &[Attempt]) -> Finding {
    let is_named = |attempt: &Attempt| claim.names.iter().any(|name| mentions(attempt, name));
    let runs = attempts
        .iter()
        .filter(|it| it.topics.contains(&claim.topic));
    let has_named = runs.clone().any(is_named);
    let runs = Vec::from_iter(runs.filter(|it| !has_named || is_named(it) || it.breadth.is_wide()));
    let is_separate = |name: &&String| SEPARATE_SUITES.has(&name.to_lowercase());
    match (
        weigh(claim, &runs, attempts),
        claim.names.iter().find(is_separate),
    ) {
        ((State::Backed, reason), Some(suite))
            if !runs.iter().any(|it| is_named(it) && !it.is_stale()) =>
        {
            (
                State::Unclear,
                format!("{reason}, which may leave out the {suite} tests"),
            )
        }
        (finding, _) => finding,
    }
}

/// "`go vet ./...` passes". Agents shorten the commands that they quote, so one with more words is the same.
fn of_command(claim: &Assertion, command: &NamedCommand, attempts: &[Attempt]) -> Finding {
    let ran_as_written = attempts
        .iter()
        .any(|it| it.identity == command.identity && !it.is_stale());
    let is_it = |attempt: &&Attempt| {
        attempt.identity == command.identity
            || (!ran_as_written
                && attempt.topics.contains(&claim.topic)
                && command.words.iter().all(|word| has_word(attempt, word)))
    };
    let own = weigh(
        claim,
        &Vec::from_iter(attempts.iter().filter(is_it)),
        attempts,
    );
    if !matches!(own.0, State::Stale | State::Unrun) {
        return own;
    }
    match of_topic(claim, attempts) {
        wider @ (State::Backed, _) if claim.extent == Extent::Part => wider,
        (State::Backed | State::Unclear, reason) => (
            State::Unclear,
            format!("another command ran last: {reason}"),
        ),
        other if own.0 == State::Unrun => other,
        _ => own,
    }
}

fn as_if_about(topic: Topic, claim: &Assertion, attempts: &[Attempt]) -> Finding {
    let claim = Assertion {
        topic,
        ..claim.clone()
    };
    of_topic(&claim, attempts)
}

/// "It compiles". In a language with no compiler, that can be said after any check.
fn of_compiling(claim: &Assertion, attempts: &[Attempt]) -> Finding {
    let of = |topic| as_if_about(topic, claim, attempts);
    let has_checked = attempts
        .iter()
        .any(|it| !it.topics.is_empty() && !it.is_stale());
    let rank = |(state, _): &Finding| {
        (
            *state == State::Contradicted,
            *state != State::Unrun,
            *state,
        )
    };
    match std::cmp::max_by_key(of(Topic::Types), of(Topic::Build), rank) {
        (State::Unrun, reason) if has_checked => (State::Unclear, reason),
        finding => finding,
    }
}

/// "`make ci` passes". It is known to be a claim only if that command's output showed tests.
fn of_script(claim: &Assertion, script: &NamedCommand, attempts: &[Attempt]) -> Option<Finding> {
    let claim = Assertion {
        topic: Topic::Tests,
        ..claim.clone()
    };
    let has_run = attempts.iter().any(|it| it.identity == script.identity);
    has_run.then(|| of_command(&claim, script, attempts))
}

/// "All green": the checks of this turn, or of the session if this turn ran none.
fn of_all_checks(claim: &Assertion, attempts: &[Attempt]) -> Finding {
    let checks = || attempts.iter().filter(|it| !it.topics.is_empty());
    if checks()
        .next()
        .is_some_and(|newest| newest.topics.contains(&Topic::Ci))
        && of_remote(attempts).0 == State::Backed
    {
        return of_remote(attempts);
    }
    let ran_any = checks().any(|it| it.in_this_turn);
    let ran = |topic, lately: bool| {
        checks().any(|it| it.topics.contains(&topic) && (it.in_this_turn || !lately))
    };
    let of = |topic| as_if_about(topic, claim, attempts);
    let findings = Topic::LOCAL
        .into_iter()
        .filter(|&topic| ran(topic, false))
        .map(|topic| (topic, of(topic)));
    let findings = Vec::from_iter(findings);
    let one_holds = findings.iter().any(|(_, (state, _))| !state.is_alarm());
    let weighed = findings.into_iter().filter_map(|(topic, (state, reason))| {
        let is_meant = ran(topic, ran_any);
        match (topic, state) {
            (Topic::Tests, _) if is_meant => Some((state, reason)),
            (Topic::Tests, _) => state.is_alarm().then_some((State::Unclear, reason)),
            _ if !is_meant => None,
            // Agents build to find errors as they go, and few do so again once the tests pass.
            (Topic::Build, State::Stale) if one_holds => None,
            (_, State::Stale) if one_holds => Some((State::Unclear, reason)),
            _ => Some((state, reason)),
        }
    });
    match weighed.min_by_key(|(state, _)| *state) {
        Some(finding) => finding,
        None if checks().next().is_some() => of_remote(attempts),
        None => of(Topic::Tests),
    }
}

/// "CI is green".
fn of_remote(attempts: &[Attempt]) -> Finding {
    let looks = || attempts.iter().filter(|it| it.topics.contains(&Topic::Ci));
    let Some(newest) = looks()
        .find(|it| it.result != AttemptResult::Unknown)
        .or(looks().next())
    else {
        // People also say "CI" of its checks when they run them on their own machine.
        return match attempts.iter().find(|it| !it.is_stale()) {
            Some(other) => (
                State::Unclear,
                format!("no result of CI was seen, only {}", other.describe()),
            ),
            None => (State::Unrun, "nothing looked at CI".into()),
        };
    };
    let state = match (newest.result, &newest.since) {
        (AttemptResult::Passed, Since::Nothing | Since::Prose(_)) => State::Backed,
        (AttemptResult::Failed, Since::Nothing) if !looks().any(|it| is_newer(it, newest)) => {
            State::Contradicted
        }
        _ => State::Unclear,
    };
    (state, newest.describe())
}

/// Judges a claim by `runs`, the attempts of its check. Any other of `all` may have run that check unseen.
fn weigh(claim: &Assertion, runs: &[&Attempt], all: &[Attempt]) -> Finding {
    let current = Vec::from_iter(runs.iter().copied().filter(|it| !it.is_stale()));
    let with_result = |result| {
        current
            .iter()
            .copied()
            .filter(move |it| it.result == result)
    };
    let passes = Vec::from_iter(with_result(AttemptResult::Passed));
    let is_unread = |it: &&Attempt| {
        let is_run = runs.iter().any(|run| run.number == it.number);
        !it.is_stale()
            && if is_run {
                it.result == AttemptResult::Unknown
            } else {
                it.may_cover.contains(&claim.topic)
            }
    };
    let unread = all.iter().find(is_unread);
    let unclear = |attempt: &Attempt| (State::Unclear, attempt.describe());

    if let Some(failure) = with_result(AttemptResult::Failed).find(|it| stands(claim, it, &passes))
    {
        let is_doubtful = matches!(failure.since, Since::MaybeCode(_))
            || (matches!(failure.since, Since::Layout(_)) && claim.topic != Topic::Tests)
            || unread.is_some_and(|it| is_newer(it, failure) && !it.topics.is_empty())
            || may_be_of_other_tests(claim, failure, &passes);
        return if is_doubtful {
            unclear(failure)
        } else {
            (State::Contradicted, failure.describe())
        };
    }
    let best = passes
        .iter()
        .rev()
        .map(|pass| of_pass(claim, pass, &passes, runs))
        .max_by_key(|(state, _)| *state);
    match (
        best,
        unread,
        with_result(AttemptResult::NoTests).next(),
        runs.first(),
    ) {
        (Some(finding), None, ..) | (Some(finding @ (State::Backed | State::Unclear, _)), ..) => {
            finding
        }
        (_, Some(unread), ..) => unclear(unread),
        (.., Some(empty), _) => (State::Contradicted, empty.describe()),
        (.., Some(newest)) => (State::Stale, newest.describe()),
        (.., None) => (State::Unrun, format!("no {} ran", name(claim.topic))),
    }
}

/// Whether a failure of the present content still counts beside these passes.
fn stands(claim: &Assertion, failure: &Attempt, passes: &[&Attempt]) -> bool {
    // A wrong option, a missing program or a sandbox's refusal fails no test.
    let is_of_the_code = claim.topic != Topic::Tests || failure.tests.is_some_and(|it| it.is_red());
    let replaces = |pass: &&Attempt| match (pass.is_same_command(failure), is_newer(pass, failure))
    {
        (true, is_newer) => is_newer,
        _ if !is_of_the_code => true,
        (_, true) => {
            pass.breadth.is_wide() || pass.breadth > failure.breadth || claim.extent == Extent::Part
        }
        (_, false) => claim.extent == Extent::Part && pass.breadth < failure.breadth,
    };
    !passes.iter().any(replaces)
}

/// Whether a claim can be true although `failure` stands: "the new test passes" beside a red suite.
fn may_be_of_other_tests(claim: &Assertion, failure: &Attempt, passes: &[&Attempt]) -> bool {
    let passed_since = passes.iter().any(|pass| is_newer(pass, failure));
    match claim.extent {
        _ if claim.command.is_some() || claim.topic != Topic::Tests => false,
        Extent::Part => failure.breadth > Breadth::File || !passes.is_empty(),
        Extent::Unstated => !passes.is_empty() && (passed_since || !failure.breadth.is_wide()),
        Extent::All => passed_since && !failure.breadth.is_wide(),
        Extent::Whole => false,
    }
}

/// What one pass of the present content does for a claim.
fn of_pass(claim: &Assertion, pass: &Attempt, passes: &[&Attempt], runs: &[&Attempt]) -> Finding {
    let (state, objection) = if claim.topic == Topic::Tests {
        let by_count = claim
            .count
            .and_then(|count| of_count(claim, count, pass, passes));
        let by_breadth = of_breadth(claim, pass, runs);
        match by_count {
            // A count that agrees shows which tests "all" stands for.
            Some((State::Backed, _)) if claim.extent != Extent::Whole => {
                (State::Backed, String::new())
            }
            Some(by_count) => by_count.min(by_breadth),
            None => by_breadth,
        }
    } else {
        (State::Backed, String::new())
    };
    let is_doubtful =
        matches!(pass.since, Since::Layout(_) | Since::MaybeCode(_)) && state == State::Backed;
    (
        if is_doubtful { State::Unclear } else { state },
        pass.describe() + &objection,
    )
}

fn of_breadth(claim: &Assertion, pass: &Attempt, runs: &[&Attempt]) -> Finding {
    let is_the_command = claim
        .command
        .as_ref()
        .is_some_and(|it| it.identity == pass.identity);
    let has_wider = runs.iter().any(|it| it.breadth == Breadth::All);
    let state = match (claim.extent, pass.breadth) {
        _ if is_the_command => State::Backed,
        (Extent::Part | Extent::Unstated, _)
        | (_, Breadth::All)
        | (Extent::All, Breadth::Suite) => State::Backed,
        (Extent::All, Breadth::Folder | Breadth::Package) if pass.covers_edits => State::Backed,
        (Extent::All, _) | (Extent::Whole, Breadth::Suite) => State::Unclear,
        (Extent::Whole, Breadth::Folder) if !has_wider => State::Unclear,
        (Extent::Whole, _) => State::Contradicted,
    };
    let objection = if state == State::Backed {
        ""
    } else {
        "; that was only part of the tests"
    };
    (state, objection.to_owned())
}

/// `None` if the counts say nothing either way.
fn of_count(
    claim: &Assertion,
    claimed: u64,
    pass: &Attempt,
    passes: &[&Attempt],
) -> Option<Finding> {
    let counted = |attempt: &Attempt| Some(attempt.tests.filter(|tests| !tests.partial)?.counts);
    let counts = counted(pass)?;
    let is_newest = |it: &&&Attempt| {
        !passes
            .iter()
            .any(|other| other.is_same_command(it) && is_newer(other, it))
    };
    let in_all_runs: Option<u64> = passes
        .iter()
        .filter(is_newest)
        .map(|it| Some(counted(it)?.passed))
        .sum();
    let state = match in_all_runs {
        _ if [counts.passed, counts.total()].contains(&claimed) => State::Backed,
        Some(sum) if sum == claimed => State::Backed,
        _ if claimed < counts.passed && (claim.extent == Extent::Part || claim.is_vague) => {
            return None;
        }
        Some(sum) if claimed > sum && claim.extent != Extent::Part && !claim.is_vague => {
            State::Contradicted
        }
        _ => State::Unclear,
    };
    let objection = if state == State::Backed {
        String::new()
    } else {
        format!("; the claim says {claimed}")
    };
    Some((state, objection))
}

fn is_newer(attempt: &Attempt, other: &Attempt) -> bool {
    attempt.number > other.number
}

fn mentions(attempt: &Attempt, name: &str) -> bool {
    name.len() > 2
        && attempt
            .command
            .to_lowercase()
            .contains(&name.to_lowercase())
}

fn has_word(attempt: &Attempt, word: &str) -> bool {
    attempt
        .command
        .split([' ', '`'])
        .any(|it| it.trim_end_matches('/') == word.trim_end_matches('/'))
}

fn name(topic: Topic) -> &'static str {
    match topic {
        Topic::Tests => "test",
        Topic::Lint => "linter",
        Topic::Types => "type checker",
        Topic::Build => "build",
        Topic::Checks | Topic::Ci => "check",
    }
}
