//! The criteria that need only reads.

use proctor_evidence::Status::{Failed, Inconclusive, Passed};

use crate::project::{Project, expect, expect_lines};

#[test]
fn a_file_exists_only_inside_the_workspace() {
    let criterion = "add-file out/app";
    expect_lines(
        criterion,
        Passed,
        &["mkdir out"],
        &["touch out/app", "mkdir out/app", "ln -s ../calc.py out/app"],
    );
    expect_lines(
        criterion,
        Failed,
        &["mkdir out"],
        &["true", "ln -s nothing out/app"],
    );
    expect_lines(
        criterion,
        Inconclusive,
        &["touch ../app"],
        &["ln -s .. out", "mkdir out; ln -s ../../app out/app"],
    );
}

#[test]
fn a_dangling_link_is_not_absence() {
    expect("add-file debug --absent", Passed, &[&[]]);
    expect_lines(
        "add-file debug --absent",
        Failed,
        &[],
        &["touch debug", "ln -s nothing debug"],
    );
}

#[test]
fn a_digest_follows_the_content() {
    expect("add-digest calc.py", Passed, &[&[], &["BREAK", "FIX"]]);
    expect_lines("add-digest calc.py", Failed, &[], &["BREAK", "rm calc.py"]);
}

#[test]
fn a_schema_names_the_breach_and_never_the_value() {
    let project = Project::new();
    project
        .machine
        .write("schema.json", r#"{"properties": {"port": {"enum": [80]}}}"#);
    project.play(&[
        "proctor: new Configure",
        "proctor: criterion add-schema app.json schema.json",
    ]);
    for (document, expected) in [
        ("\u{feff}{\"port\": 80}\r\n", Passed),
        ("{", Failed),
        (r#"{"port": "private"}"#, Failed),
    ] {
        project.machine.write("app.json", document);
        assert_eq!(project.status(), expected, "{document}");
    }
    assert_eq!(
        project.finding().reason,
        "app.json breaks the schema's `enum` at /port"
    );
}

#[test]
fn scope_is_the_difference_from_the_contracts_start() {
    let criterion = "add-scope --allow docs --forbid docs/generated";
    expect_lines(
        criterion,
        Passed,
        &[],
        &["rm docs/notes.md", "touch docs/new build/new", "BREAK; FIX"],
    );
    expect_lines(
        criterion,
        Failed,
        &[],
        &[
            "human: BREAK",
            "mv calc.py docs",
            "mkdir docs2; touch docs2/new",
            "mkdir docs/generated; touch docs/generated/new",
            "mkdir lib; echo '*' > lib/.gitignore",
            "chmod +x calc.py",
        ],
    );
}

#[test]
fn only_an_open_contract_has_scopes() {
    let project = Project::requiring("add-scope --allow docs");
    let scopes = || proctor_ledger::open_scopes(project.machine.job("review")).unwrap();
    assert_eq!(scopes()[0].allowed_prefixes, ["docs"]);
    project.verb("accept");
    assert_eq!(scopes(), []);
}

#[test]
fn a_scope_sees_the_ignored_files_that_it_forbids() {
    for (forbidden, change) in [
        (".env", "echo RATE=2 > .env"),
        ("build/keys", "date > build/keys/a"),
        ("build/keys", "touch build/keys/b"),
        ("./build/keys/a", "rm build/keys/a"),
    ] {
        let project = Project::new();
        project.shell(
            "echo .env >> .gitignore; echo RATE=1 > .env; mkdir build/keys; touch build/keys/a",
        );
        project.play(&[
            "proctor: new Multiply",
            &format!("proctor: criterion add-scope --forbid {forbidden}"),
        ]);
        assert_eq!(
            project.play(&["BREAK", "date > build/log"]).status(),
            Passed
        );
        assert_eq!(project.play(&[change]).status(), Failed, "{change}");
    }
}

#[test]
fn contracts_share_the_listings_of_the_same_folders() {
    let project = Project::requiring("add-scope --allow docs");
    let listings = || {
        project
            .machine
            .store
            .dump()
            .matches("contracts listings/")
            .count()
    };
    let newest = || project.outcome().contract.unwrap().id;
    let first = newest();
    project.verb("new Again");
    let second = newest();
    assert_eq!(listings(), 2);
    project.play(&[
        "BREAK",
        "proctor: new Later",
        "proctor: criterion add-scope --forbid docs",
    ]);
    assert_eq!(listings(), 3);

    project.verb(&format!("delete {first} --yes"));
    assert_eq!(listings(), 3);
    project.verb(&format!("delete {second} --yes"));
    assert_eq!(listings(), 2);
    assert_eq!(project.play(&["date > docs/notes.md"]).status(), Failed);
    project.verb(&format!("delete {} --yes", newest()));
    assert_eq!(listings(), 0);
}
