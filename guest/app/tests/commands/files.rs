use proctor_base::{Code, Reply, Result};
use serde_json::{Value, json};

use crate::Human;

const EXAMPLE: &str = include_str!("../../../../examples/contract.json");

fn import(human: &Human, content: impl AsRef<[u8]>) -> Result<Reply> {
    human.write("../contract.json", content);
    human.tries("import --auto-run ../contract.json")
}

fn edited(edit: impl FnOnce(&mut Value)) -> String {
    let mut document = serde_json::from_str(EXAMPLE).unwrap();
    edit(&mut document);
    document.to_string()
}

#[test]
fn a_file_is_written_back_byte_for_byte_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{EXAMPLE}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let windows = format!("\u{feff}\r\n{}\r\n", EXAMPLE.replace('\n', "\r\n"));
    for saved in [EXAMPLE.as_bytes(), windows.as_bytes(), &utf16] {
        let human = Human::default();
        assert!(
            !import(&human, saved)
                .unwrap()
                .stderr
                .contains("unknown key")
        );
        human.types("export-contract --out ../copy.json");
        assert_eq!(
            std::fs::read_to_string(human.path("../copy.json")).unwrap(),
            EXAMPLE
        );
        assert_eq!(human.types("export-contract").stdout, EXAMPLE);
    }
}

#[test]
fn a_file_grants_nothing_until_its_command_is_typed() {
    let human = Human::default();
    let greedy = edited(|file| {
        (file["criteria"][0]["writable"], file["auto_run"]) = (json!(["src"]), json!(true))
    });
    assert!(
        import(&human, greedy)
            .unwrap()
            .stdout
            .contains("proctor criterion approve 'npm test'")
    );
    assert!(
        !human.has_granted("npm test", &[]) && human.contract().criteria[0].writable.is_empty()
    );
    assert_eq!(human.json("import ../contract.json")["auto_run"], false);

    assert_eq!(
        human.is_refused("criterion approve 'npm publish'").code,
        Code::CriterionNotFound
    );
    assert!(!human.has_granted("npm publish", &[]));
    assert_eq!(human.json("criterion approve 'npm test'")["revision"], 1);
    assert!(human.has_granted("npm test", &[]));
    assert_eq!(
        human.json("criterion approve 'npm test' --writable out")["criteria"][0]["writable"],
        json!(["out"])
    );
    assert!(human.has_granted("npm test", &["out"]));
}

#[test]
fn an_unknown_key_is_named_and_a_files_origin_is_dropped() {
    let human = Human::default();
    let file = edited(|file| {
        file["criteria"][0]["specification"]["minPased"] = json!(40);
        (file["session_id"], file["workspace_root"]) = (json!("s1"), json!("/srv/elsewhere"));
    });
    let notes = import(&human, file).unwrap().stderr;
    assert!(
        notes.contains("criteria[0].specification.minPased")
            && notes.matches("unknown key").count() == 1
    );
    assert_eq!(human.types("export-contract").stdout, EXAMPLE);
}

#[test]
fn the_inner_kind_wins_and_evidence_expires_with_an_edit_by_default() {
    let human = Human::default();
    let file = edited(|file| {
        file["goal"] = json!({ "kind": "reference", "session_id": "s1", "seq": 4 });
        file["criteria"] = json!([
            { "description": "a", "kind": "manual", "specification": { "kind": "file-absent", "path": "a" } },
            { "description": "b", "kind": "command-exit", "specification": { "command": "make" } },
        ]);
    });
    import(&human, file).unwrap();
    let written = human.json("export-contract");
    assert_eq!(written["goal"]["seq"], 4);
    assert_eq!(
        [0, 1].map(|at| written["criteria"][at]["kind"].clone()),
        ["file-absent", "command-exit"]
    );
    assert_eq!(
        written["criteria"][1]["freshness"]["invalidateOnWorkspaceChange"],
        true
    );
}

#[test]
fn a_bad_file_is_refused_with_the_cause_and_leaves_nothing() {
    let human = Human::default();
    let latin1 = EXAMPLE
        .replace('€', "\0")
        .bytes()
        .map(|byte| if byte == 0 { 0xa4 } else { byte })
        .collect();
    for (file, cause) in [
        (Vec::new(), "not valid JSON"),
        (latin1, "UTF-8"),
        ("[".repeat(200).into(), "recursion limit"),
        ("[]".into(), "no contract"),
        (EXAMPLE.replace(".v1", ".v2").into(), "contract.v2"),
        (EXAMPLE.replace("\"goal\"", "\"aim\"").into(), "goal"),
        (
            EXAMPLE.replace("12", "\"12\"").into(),
            "criteria[0].specification",
        ),
        (
            EXAMPLE.replace("git-scope", "git-range").into(),
            "git-range",
        ),
        (
            EXAMPLE.replace("npm run lint", "lint || true").into(),
            "criterion 3",
        ),
        (EXAMPLE.replace("src/", "../src/").into(), "criterion 2"),
    ] {
        let message = import(&human, file).unwrap_err().message;
        assert!(
            message.starts_with("../contract.json: ") && message.contains(cause),
            "{message}"
        );
    }
    assert_eq!(human.store.dump(), "");
}
