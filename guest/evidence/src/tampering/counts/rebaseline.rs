//! The person agrees to the tests as they are.

use super::{fewer_tests, more_skips};
use crate::model::{ContentVersion, Suite, SuiteHistory};

/// Agrees to the latest counts, and says which had dropped. A suite whose largest run saw other content is forgotten,
/// as the person may have just removed tests from it.
pub fn rebaseline(history: &mut SuiteHistory, present: &ContentVersion) -> Vec<String> {
    let mut agreed = Vec::new();
    history.0.retain(|_, suite| {
        let (latest, dropped) = (suite.latest, describe_drop(suite));
        let kept = dropped.is_some() || suite.content.matches(present);
        *suite = Suite {
            is_whole: suite.is_whole,
            ..Suite::default()
        };
        suite.add(latest, present);
        agreed.extend(dropped);
        kept
    });
    agreed
}

/// A new session starts with the suites that it finds, but a drop that nobody has agreed to stays open.
pub fn keep_dropped(history: &mut SuiteHistory) {
    // A red run may have stopped early, and says nothing of how many tests there are.
    history.0.retain(|_, suite| {
        !suite.latest.partial && !suite.latest.is_red() && describe_drop(suite).is_some()
    });
}

fn describe_drop(suite: &Suite) -> Option<String> {
    let latest = &suite.latest;
    more_skips::describe(suite, latest).or_else(|| fewer_tests::describe(suite, latest))
}
