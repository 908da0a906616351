//! What each of many common command lines is taken for. Identities are stored, so a change in one needs care.

use proctor_base::Context;
use proctor_evidence::command::{AnalysisContext, CallAnalysis};

fn described(line: &str) -> String {
    let context = Context {
        root: Some("/project".into()),
        cwd: "/project".into(),
        ..Context::default()
    };
    let around = AnalysisContext {
        context: &context,
        wanted: &[],
        exists: &|_| true,
    };
    let analysis = CallAnalysis::of_line(line, "/project", || false, &around);
    let Some((check, kind)) = analysis.checks.iter().find_map(|it| Some((it, it.kind()?))) else {
        return format!("{:24}{line}", "-");
    };
    let scope = format!("{:?}", check.scope());
    let kind = format!("{kind:?}");
    format!("{kind:6}{scope:8}{:10.8}{line}", check.identity)
}

#[test]
fn kind_extent_and_identity() {
    let lines = include_str!("commands.txt")
        .lines()
        .filter(|line| !line.is_empty());
    insta::assert_snapshot!(lines.map(described).collect::<Vec<_>>().join("\n"));
}
