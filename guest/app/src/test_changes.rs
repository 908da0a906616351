//! The changes to the tests, for a terminal.

use proctor_base::text::{FAINT, STRONG, WARN, harmless, paint};
use proctor_evidence::TestChange;

/// `--json` has them all.
const MAX_SHOWN: usize = 12;

/// Empty if there are none.
pub(crate) fn lines(changes: &[TestChange]) -> Vec<String> {
    if changes.is_empty() {
        return Vec::new();
    }
    let row = |change: &TestChange| {
        let mark = if change.holds {
            paint(WARN, "held   ")
        } else {
            paint(FAINT, "listed ")
        };
        let place = if change.sentence.starts_with(change.file.as_str()) {
            String::new()
        } else {
            paint(FAINT, format!("  {}", harmless(&change.file)))
        };
        format!("     {mark}  {}{place}", harmless(&change.sentence))
    };
    let mut lines = vec![paint(STRONG, "Changes to the tests")];
    lines.extend(changes.iter().take(MAX_SHOWN).map(row));
    if changes.len() > MAX_SHOWN {
        lines.push(paint(
            FAINT,
            format!(
                "     and {} more, which `--json` lists",
                changes.len() - MAX_SHOWN
            ),
        ));
    }
    lines
}
