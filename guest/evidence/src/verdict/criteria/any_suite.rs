//! A test criterion with no command. Every well-known runner that was asked for all tests is heard.

use proctor_base::Code;

use super::runs::Judge;
use crate::model::{CheckKind, Finding, Run, Verdict};
use crate::tampering::GreenRun;
use crate::verdict::freshness::{GradedRun, deciding, group};
use crate::verdict::supersede::superseded_by;

pub(super) fn find(judge: Judge) -> Finding {
    let (facts, folder) = (judge.facts, &judge.criterion.folder);
    let commands = group(judge.runs(|run| run.is_whole_suite_of(folder)));
    let settled = commands.iter().filter_map(|runs| {
        let graded = deciding(runs)?;
        let suite = facts.suites.of_run(graded.run);
        Some((graded, judge.settle(runs, suite, &graded.run.quoted())?))
    });
    let (passes, others): (Vec<_>, Vec<_>) =
        settled.partition(|(_, finding)| finding.status == Verdict::Pass);

    let is_open = |old: &GradedRun| {
        let mut passes = passes.iter();
        passes.all(|(pass, _)| superseded_by(old, pass).is_none())
    };
    let open = others.into_iter().filter(|(old, _)| is_open(old));
    if let Some((_, finding)) = open.min_by_key(|(_, finding)| finding.status != Verdict::Fail) {
        return finding;
    }
    let executed = |run: &Run| run.counted().map_or(0, |tests| tests.executed());
    let Some((widest, pass)) = passes.into_iter().max_by_key(|(it, _)| executed(it.run)) else {
        let subset = (facts.runs.iter()).find(|run| run.kind == Some(CheckKind::Test));
        let reason = subset.map_or("no test has run".into(), |run| {
            format!("{} ran only part of the tests", run.quoted())
        });
        let remedy = match folder.as_str() {
            "" => "run the whole test suite after the last edit".to_owned(),
            folder => {
                format!("run all the tests in {folder}, from that folder, after the last edit")
            }
        };
        return Finding::unknown(Code::EvidenceMissing, reason, remedy);
    };
    let green = GreenRun {
        facts,
        run: widest.run,
        suite: None,
        stands_for_all: folder.is_empty(),
    };
    green.examine(pass)
}
