//! What a plugin says of a criterion. It settles a `custom` one that has no command, and can dispute any other's pass.

use proctor_base::Code;

use super::runs::Judge;
use crate::model::{Finding, Source, Specification, Strength, Verdict};
use crate::verdict::freshness::deciding;
use crate::verdict::grade::Expectation;

const REMEDY: &str = "settle what the plugin reports";

pub(super) fn weigh(judge: Judge, finding: Finding) -> Finding {
    let criterion = judge.criterion;
    let by_exit = Judge {
        expectation: Expectation::Exit(0),
        ..judge
    };
    let claims = by_exit.runs(|run| run.source == Source::Claim && run.identity == criterion.id);
    let Some(claim) = deciding(&claims).filter(|claim| claim.is_fresh()) else {
        return finding;
    };
    let plugin_decides = matches!(criterion.specification, Specification::Custom { .. })
        && !judge.facts.commands.contains_key(&criterion.id);
    let said = format!("a plugin says: {}", claim.run.label);
    let evidence = [&[claim.evidence()], finding.evidence.as_slice()].concat();
    let finding = match (plugin_decides, claim.is_fresh_pass()) {
        (true, true) => Finding::pass(said, Strength::Weak),
        (true, false) => Finding::fail(said, REMEDY, Strength::Weak),
        (false, false) if finding.status == Verdict::Pass => {
            let reason = format!("{}, but {said}", finding.reason);
            Finding::unknown(Code::EvidenceConflict, reason, REMEDY).for_human()
        }
        (false, _) => finding,
    };
    Finding {
        evidence,
        ..finding
    }
}
