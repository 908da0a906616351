//! Gradle. A green run prints no counts, so each test task that succeeds stands for one test.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, tally};

pub(super) const READER: Reader = Reader {
    id: "gradle",
    read,
    looks_like_summary: |text| text.contains("> task :") || text.contains("build successful"),
    red_lines: &["BUILD FAILED in 3s"],
    counts_per_binary: true,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    let mut green_tasks = 0;
    for (number, line) in lines {
        if let Some(task) = line.strip_prefix("> Task ") {
            let (path, state) = task.split_once(' ').unwrap_or((task, ""));
            if runs_tests(path) {
                parser.begin(number);
                green_tasks += u64::from(matches!(state, "" | "UP-TO-DATE" | "FROM-CACHE"));
            }
        } else if let Some((total, rest)) = counted(line)
            && let Some(items) = rest
                .strip_prefix("tests completed,")
                .or(rest.strip_prefix("test completed,"))
            && let Some(counts) = tally(items.split(','))
        {
            parser.summarize(number, counts.out_of(total));
        } else if line.starts_with("> There were failing tests") {
            parser.says_failed = true;
            parser.summarize(number, Counts::NONE);
        } else if line.starts_with("No test executed") {
            green_tasks = green_tasks.saturating_sub(1);
        } else if let Some(test) = line
            .strip_suffix(" FAILED")
            .filter(|test| test.contains(" > "))
        {
            parser.report.name_failed_test(test);
        } else if parser.is_found && line.starts_with("BUILD SUCCESSFUL") {
            parser.summarize_unlisted(number, std::mem::take(&mut green_tasks));
        } else if parser.is_found && line.starts_with("BUILD FAILED") {
            (parser.says_failed, parser.report.partial) = (true, true);
            parser.summarize(number, Counts::NONE);
        } else if line.contains(" actionable task") || line.contains("onfiguration cache") {
            parser.trail(number);
        }
    }
}

/// `:app:test` and `:testDebugUnitTest` do, `:testClasses` and `:compileTestJava` do not.
fn runs_tests(path: &str) -> bool {
    let name = path.rsplit(':').next().unwrap_or(path);
    matches!(
        name,
        "test" | "unitTest" | "jvmTest" | "integrationTest" | "functionalTest"
    ) || name.starts_with("test") && name.ends_with("Test")
}
