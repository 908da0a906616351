//! The clients' own tools, under the same path rules.

use proctor_base::settings::Triage;
use proctor_rules::RuleResult::{Approved, Undecided};
use serde_json::json;

use crate::project::Project;

#[test]
fn a_read_must_stay_in_the_workspace_and_away_from_secrets() {
    let project = Project::new(Triage::Reads);
    for (tool, key) in [
        ("Read", "file_path"),
        ("read", "path"),
        ("view_image", "path"),
    ] {
        let verdict = |path: &str| project.call(tool, json!({ key: path })).verdict;
        assert_eq!(verdict("src/a.py"), Approved);
        for path in [".env", " .env", "../x", "out/x", "~/x", "/etc/hosts"] {
            assert_eq!(verdict(path), Undecided, "{tool} {path}");
        }
    }
}

#[test]
fn a_write_needs_routine() {
    for tool in ["Write", "Edit", "MultiEdit", "write", "edit"] {
        let verdict = |triage, path: &str| {
            Project::new(triage)
                .call(tool, json!({ "file_path": path }))
                .verdict
        };
        assert_eq!(verdict(Triage::Routine, "src/new.py"), Approved);
        assert_eq!(verdict(Triage::Reads, "src/new.py"), Undecided);
        assert_eq!(verdict(Triage::Routine, ".git/config"), Undecided);
    }
}

#[test]
fn every_file_of_a_patch_is_judged() {
    let project = Project::new(Triage::Routine);
    let verdict = |more: &str| {
        let patch = format!("*** Begin Patch\n*** Update File: src/a.py\n{more}\n*** End Patch");
        project
            .call("apply_patch", json!({ "command": patch }))
            .verdict
    };
    assert_eq!(verdict("*** Add File: b.py\r\n+x"), Approved);
    for more in [
        "*** Add File: ../b.py",
        "*** Delete File: README.md",
        "*** Move to: b.py",
        "*** Other: x",
    ] {
        assert_eq!(verdict(more), Undecided, "{more}");
    }
}

#[test]
fn searches_and_listings_stay_in_the_workspace() {
    let project = Project::new(Triage::Reads);
    assert_eq!(
        project.call("Grep", json!({ "pattern": "x" })).verdict,
        Approved
    );
    assert_eq!(
        project
            .call("Grep", json!({ "pattern": "x", "glob": ".env" }))
            .verdict,
        Undecided
    );
    assert_eq!(
        project
            .call("Glob", json!({ "pattern": "**/*.py" }))
            .verdict,
        Approved
    );
    assert_eq!(
        project
            .call("Glob", json!({ "pattern": "*/../../*" }))
            .verdict,
        Undecided
    );
}

#[test]
fn a_shell_calls_own_folder_shell_and_environment_count() {
    let project = Project::new(Triage::Reads);
    assert_eq!(
        project
            .call(
                "shell",
                json!({ "command": ["bash", "-lc", "ls"], "workdir": "src" })
            )
            .verdict,
        Approved
    );
    for (key, value) in [
        ("workdir", json!("..")),
        ("shell", json!("./sh")),
        ("env", json!({ "PATH": "." })),
        ("cmd", json!("./x")),
    ] {
        assert_eq!(
            project
                .call("shell", json!({ "command": "ls", key: value }))
                .verdict,
            Undecided,
            "{key}"
        );
    }
}

#[test]
fn unknown_tools_and_malformed_arguments_are_never_approved() {
    let project = Project::new(Triage::Routine);
    let calls = [
        ("mcp__files__read", json!({ "path": "README.md" })),
        ("Read", json!({ "file_path": "README.md", "path": ".env" })),
        ("bash", json!({ "command": 1 })),
        ("bash", json!(null)),
        ("run_code", json!({ "code": "1" })),
    ];
    for (tool, arguments) in calls {
        assert_eq!(project.call(tool, arguments).verdict, Undecided, "{tool}");
    }
}
