//! The subcommands that are the native host's own plumbing.

use clap::CommandFactory;

use crate::harness::Account;

#[test]
fn every_verb_has_an_example_that_parses() {
    let mut verbs: Vec<_> = proctor_cli::Cli::command()
        .get_subcommands()
        .cloned()
        .collect();
    while let Some(subcommand) = verbs.pop() {
        verbs.extend(subcommand.get_subcommands().cloned());
        if !subcommand.is_hide_set() {
            let help = subcommand
                .get_after_help()
                .unwrap_or_else(|| panic!("{subcommand} has no example"))
                .to_string();
            let example = help
                .split_once("proctor ")
                .unwrap()
                .1
                .lines()
                .next()
                .unwrap();
            let words = shlex::split(example.split(['<', '>']).next().unwrap()).unwrap();
            proctor_cli::Cli::from_arguments(&words)
                .unwrap_or_else(|error| panic!("{example}: {error}"));
        }
    }
}

#[test]
fn completions_name_the_verbs() {
    for shell in ["bash", "fish", "zsh"] {
        Account::new()
            .proctor(&["completions", shell])
            .exits(0)
            .says("rebaseline");
    }
}

#[test]
fn run_passes_on_output_and_exit_code_and_records_them() {
    let account = Account::new();
    account.write("check.sh", "echo out; echo err >&2; exit $(cat \"$1\")");
    account.proctor(&["new", "A goal"]).exits(0);
    account
        .proctor(&["criterion", "add-command", "sh check.sh 'exit code'"])
        .exits(0);
    for (code, verdict) in [(7, 1), (0, 0)] {
        account.write("exit code", code.to_string());
        let ran = account
            .proctor(&["run", "--", "sh", "check.sh", "exit code"])
            .exits(code);
        assert_eq!(
            (ran.stdout.as_str(), ran.stderr.as_str()),
            ("out\n", "err\n")
        );
        account.proctor(&["verify"]).exits(verdict);
    }
    account
        .proctor(&["run", "--", "no-such-program"])
        .exits(2)
        .says("no-such-program");
}

#[test]
fn redact_masks_a_stream_and_passes_other_bytes_through() {
    let token = format!(
        "ghp_{}",
        String::from_iter(std::iter::repeat_with(fastrand::alphanumeric).take(36))
    );
    let account = Account::new();
    account.write("log", [b"\xff\x00 ", token.as_bytes(), b"\r\n"].concat());
    let output = account
        .command(&["redact"])
        .stdin(std::fs::File::open(account.project.join("log")).unwrap())
        .output()
        .unwrap();
    assert!(
        output.stdout.starts_with(b"\xff\x00 [REDACTED:") && output.stdout.ends_with(b"]\r\n"),
        "{output:?}"
    );
}

#[test]
fn a_bad_request_is_denied_and_the_next_line_is_answered() {
    let account = Account::new();
    let input = format!(
        "\u{feff}{0}\r\n\r\nnot json\n{{}}\n{0}",
        account.request("ls")
    );
    let ran = account
        .pipe(&["review", "--json"], input.as_bytes())
        .exits(0);
    let outcome =
        |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["outcome"].clone();
    assert_eq!(
        ran.stdout.lines().map(outcome).collect::<Vec<_>>(),
        ["allow", "deny", "deny", "allow"]
    );
}

#[test]
fn an_error_carries_its_code_under_json() {
    let ran = Account::new()
        .proctor(&["verify", "olc-0000000000000000", "--json"])
        .exits(2);
    assert_eq!(ran.json()["error"]["code"], "contract-not-found");
}

#[test]
fn colour_appears_only_when_asked_for() {
    let account = Account::new();
    let has_colour = |variables: &[(&str, &str)]| {
        let output = account
            .command(&["review", "ls"])
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        output.stdout.contains(&0x1b)
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}
