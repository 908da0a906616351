//! `proctor trust` changes two settings and nothing else.

use std::fs;

use crate::harness::{Account, run};

fn settings(account: &Account) -> String {
    fs::read_to_string(account.state.join("config.toml")).unwrap()
}

#[test]
fn the_rest_of_the_file_stays_as_it_was_saved() {
    let template = "# Mine\n[verification]\nautoRun = ON # for now\nworkspaces = [LIST]\n\n[review]\ntriage = 'off'\n";
    for template in [
        template.to_owned(),
        format!("\u{feff}{}", template.replace('\n', "\r\n")),
    ] {
        let account = Account::new();
        account.configure(&template.replace("ON", "false").replace("LIST", "'/srv/a'"));
        let after = template
            .replace("ON", "true")
            .replace("LIST", &format!("'/srv/a', {:?}", account.project));
        for _ in 0..2 {
            account.proctor(&["trust"]).exits(0);
            assert_eq!(settings(&account), after);
        }
    }
}

#[test]
fn every_way_to_write_the_table_can_be_extended() {
    let tables = [
        "verification = { finishGate = true }",
        "verification.finishGate = true",
        "[verification.verifiers.a]\ncommand = 'a'",
    ];
    for before in tables {
        let account = Account::new();
        account.configure(before);
        account.proctor(&["trust"]).exits(0);
        let read =
            |text: &str| proctor_base::Settings::read(text, serde_json::Value::Null).unwrap();
        let mut wanted = read(before);
        wanted.verification.auto_run = true;
        wanted
            .verification
            .workspaces
            .push(account.project.display().to_string());
        assert_eq!(read(&settings(&account)), wanted);
    }
}

#[test]
fn invalid_settings_and_the_home_folder_are_refused() {
    let account = Account::new();
    account.configure("[verification]\nautorun = true\n");
    account.proctor(&["trust"]).exits(2).says("autorun");
    run(account.command(&["trust"]).current_dir(&account.home), b"")
        .exits(2)
        .says("cannot be a workspace");
    assert_eq!(settings(&account), "[verification]\nautorun = true\n");
}

#[test]
fn runs_at_the_same_time_lose_no_workspace() {
    let account = Account::new();
    let names = ["one", "two", "three", "four", "five", "six"];
    std::thread::scope(|scope| {
        for name in names {
            let (folder, mut trust) = (account.home.join(name), account.command(&["trust"]));
            fs::create_dir(&folder).unwrap();
            scope.spawn(move || run(trust.current_dir(folder), b"").exits(0));
        }
    });
    assert!(
        names
            .iter()
            .all(|name| settings(&account).contains(&format!("/{name}\"")))
    );
}
