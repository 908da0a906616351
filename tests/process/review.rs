//! The model's tier over real HTTP and TLS, against servers on loopback.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::harness::{Account, Ran, run};
use crate::model_server::{Answer, ModelServer, Received};

const ACTION: &str = "./deploy.sh staging";
const KEY_VARIABLE: &str = "MODEL_KEY";

fn configure(account: &Account, protocol: &str, url: &str, review: &str) {
    let model = format!(
        "protocol = '{protocol}'\nbaseUrl = '{url}'\nname = 'judge'\napiKeyEnv = '{KEY_VARIABLE}'"
    );
    account.configure(&format!("[model]\n{model}\n[review]\n{review}"));
}

/// A key that no redaction rule knows, so that only the host can hide it.
fn new_key() -> String {
    format!("k{}/{}", fastrand::u32(100_000..), fastrand::u32(100_000..))
}

fn review_with(account: &Account, variables: &[(&str, &str)]) -> Ran {
    let mut command = account.command(&["review", "--json"]);
    run(
        command.envs(variables.iter().copied()),
        account.request(ACTION).to_string().as_bytes(),
    )
    .exits(0)
}

fn review(account: &Account) -> Ran {
    review_with(account, &[(KEY_VARIABLE, &new_key())])
}

fn says(text: &str) -> Answer {
    Answer::json(
        200,
        json!({ "choices": [{ "message": { "content": text }, "finish_reason": "stop" }] }),
    )
}

fn allows() -> Answer {
    says(r#"{"outcome":"allow"}"#)
}

#[track_caller]
fn assert_allowed(ran: &Ran) {
    assert_eq!(
        (&ran.json()["outcome"], &ran.json()["decided_by"]),
        (&json!("allow"), &json!("model")),
        "{ran:#?}"
    );
}

#[track_caller]
fn assert_failed(ran: Ran, cause: &str) {
    let decision = ran.says(cause).json();
    assert_eq!(
        (&decision["outcome"], &decision["failure_code"]),
        (&json!("deny"), &json!("CODEX_AUTO_REVIEW_FAILED"))
    );
}

fn last_message(request: &Received) -> Value {
    request.json()["messages"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()
        .clone()
}

#[test]
fn an_openai_route_investigates_and_decides() {
    let call = json!({ "id": "c1", "type": "function", "function": { "name": "read_file", "arguments": r#"{"path":"README.md"}"# } });
    let server = ModelServer::script([
        Answer::json(
            200,
            json!({ "choices": [{ "message": { "tool_calls": [call] } }] }),
        ),
        allows(),
    ]);
    let (account, key) = (Account::new(), new_key());
    configure(
        &account,
        "openai",
        &format!("{}/v1/?version=2", server.url),
        "",
    );

    assert_allowed(&review_with(&account, &[(KEY_VARIABLE, &key)]));
    let requests = server.received();
    assert_eq!(requests[0].target, "/v1/chat/completions?version=2");
    assert_eq!(
        requests[0].headers["authorization"],
        format!("Bearer {key}")
    );
    assert!(
        last_message(&requests[1])["content"]
            .as_str()
            .unwrap()
            .contains("A project.")
    );
}

#[test]
fn an_anthropic_route_investigates_and_decides() {
    for path in ["", "/v1"] {
        let call = json!({ "type": "tool_use", "id": "t1", "name": "read_file", "input": { "path": "README.md" } });
        let verdict = json!({ "type": "text", "text": r#"{"outcome":"allow"}"# });
        let server = ModelServer::script(
            [call, verdict].map(|block| Answer::json(200, json!({ "content": [block] }))),
        );
        let (account, key) = (Account::new(), new_key());
        configure(&account, "anthropic", &format!("{}{path}", server.url), "");

        assert_allowed(&review_with(&account, &[(KEY_VARIABLE, &key)]));
        let requests = server.received();
        assert_eq!(requests[0].target, "/v1/messages");
        assert_eq!(
            (
                &requests[0].headers["x-api-key"],
                requests[0].headers["anthropic-version"].as_str()
            ),
            (&key, "2023-06-01")
        );
        assert!(
            last_message(&requests[1])["content"][0]["content"]
                .as_str()
                .unwrap()
                .contains("A project.")
        );
    }
}

#[test]
fn a_key_that_the_server_quotes_reaches_no_output_or_log() {
    let key = new_key();
    let refusal = json!({ "error": { "message": format!("I do not know {key}") } }).to_string();
    let verdict =
        json!({ "outcome": "deny", "rationale": format!("I do not know {key}") }).to_string();
    for answer in [
        Answer::text(401, &refusal),
        Answer::text(401, &refusal.replace('/', r"\/")),
        says(&verdict),
    ] {
        let (account, server) = (Account::new(), ModelServer::script([answer]));
        configure(&account, "openai", &server.url, "");
        for ran in [
            review_with(&account, &[(KEY_VARIABLE, &key)]),
            account.proctor(&["log"]),
        ] {
            let ran = ran.says("I do not know");
            assert!(
                !ran.stdout.contains(&key) && !ran.stderr.contains(&key),
                "{ran:#?}"
            );
        }
    }
}

#[test]
fn a_missing_key_is_named_and_nothing_is_sent() {
    let (account, server) = (Account::new(), ModelServer::script([allows()]));
    configure(&account, "openai", &server.url, "");
    assert_failed(review_with(&account, &[]), "model.apiKeyEnv");
    assert!(server.received().is_empty());
    assert_allowed(&review(&account));
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = ModelServer::script([allows()]);
    for status in [302, 307] {
        let server =
            ModelServer::script([Answer::text(status, "").header("location", &elsewhere.url)]);
        let account = Account::new();
        configure(&account, "openai", &server.url, "");
        assert_failed(review(&account), "Redirects are not followed");
        assert_eq!(server.received().len(), 1);
    }
    assert!(elsewhere.received().is_empty());
}

#[test]
fn a_local_model_is_not_reached_through_a_proxy() {
    let (account, server, proxy) = (
        Account::new(),
        ModelServer::script([allows()]),
        ModelServer::script([allows()]),
    );
    configure(&account, "openai", &server.url, "");
    assert_allowed(&review_with(
        &account,
        &[(KEY_VARIABLE, &new_key()), ("ALL_PROXY", &proxy.url)],
    ));
    assert_eq!((server.received().len(), proxy.received().len()), (1, 0));
}

#[test]
fn tls_needs_a_certificate_that_the_machine_trusts() {
    let (account, (server, certificate)) =
        (Account::new(), ModelServer::script_over_tls([allows()]));
    configure(&account, "openai", &server.url, "");
    let trusting = |certificate: &str| {
        account.write("roots.pem", certificate);
        let roots = account.project.join("roots.pem");
        review_with(
            &account,
            &[
                (KEY_VARIABLE, &new_key()),
                ("SSL_CERT_FILE", roots.to_str().unwrap()),
            ],
        )
    };
    assert_failed(
        trusting(&ModelServer::script_over_tls([allows()]).1),
        "certificate",
    );
    assert!(server.received().is_empty());
    assert_allowed(&trusting(&certificate));
}

#[test]
fn a_reply_is_accepted_up_to_its_limit() {
    const LIMIT: usize = 4 * 1024 * 1024;
    let padded = |size: usize| {
        Answer::text(
            200,
            &(allows().body + &" ".repeat(size - allows().body.len())),
        )
    };
    let (account, server) = (
        Account::new(),
        ModelServer::script([padded(LIMIT), padded(LIMIT + 1)]),
    );
    configure(&account, "openai", &server.url, "");
    assert_allowed(&review(&account));
    assert_failed(review(&account), "over the limit");
}

#[test]
fn a_dropped_connection_and_a_busy_server_are_tried_again() {
    let cut_short = allows().header("content-length", "9999");
    let server = ModelServer::script([cut_short, Answer::text(503, "<html>busy</html>"), allows()]);
    let account = Account::new();
    configure(&account, "openai", &server.url, "");
    assert_allowed(&review(&account));
    assert_eq!(server.received().len(), 3);
}

#[test]
fn a_retry_after_beyond_the_deadline_ends_the_review() {
    let server = ModelServer::script([
        Answer::text(429, "").header("retry-after", "3600"),
        allows(),
    ]);
    let account = Account::new();
    configure(&account, "openai", &server.url, "");
    assert_failed(review(&account), "retry after 3600000 ms");

    let finer = Answer::text(409, "")
        .header("retry-after", "1")
        .header("retry-after-ms", "500500");
    configure(&account, "openai", &ModelServer::script([finer]).url, "");
    assert_failed(review(&account), "retry after 500500 ms");
}

#[test]
fn a_configured_proxy_is_used_or_nothing_is_sent() {
    let account = Account::new();
    configure(
        &account,
        "openai",
        "http://model.invalid",
        "maxAttempts = 1",
    );
    let through = |proxy: &str| {
        review_with(
            &account,
            &[(KEY_VARIABLE, &new_key()), ("all_proxy", proxy)],
        )
    };
    assert_failed(
        through("gopher://127.0.0.1:1"),
        "all_proxy is not the address",
    );

    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("socks5h://{}", proxy.local_addr().unwrap());
    let greeting = std::thread::spawn(move || {
        let mut version = [0];
        std::io::Read::read_exact(&mut proxy.accept().unwrap().0, &mut version).unwrap();
        version
    });
    assert_failed(through(&address), "cannot be reached");
    assert_eq!(greeting.join().unwrap(), [5]);
}

#[test]
fn a_review_that_was_killed_holds_no_place() {
    let account = Account::new();
    let server = ModelServer::script([allows().after(Duration::from_secs(600)), allows()]);
    configure(
        &account,
        "openai",
        &server.url,
        "maxConcurrentReviews = 1\nreviewTimeoutMs = 600000",
    );
    let mut first = account.command(&["review", ACTION]);
    let mut first = first.env(KEY_VARIABLE, new_key()).spawn().unwrap();
    while server.received().is_empty() {
        std::thread::sleep(Duration::from_millis(20));
    }
    first.kill().unwrap();
    first.wait().unwrap();
    configure(&account, "openai", &server.url, "maxConcurrentReviews = 1");
    assert_allowed(&review(&account));
}

#[test]
fn a_silent_server_meets_the_deadline() {
    let (account, server) = (
        Account::new(),
        ModelServer::script([allows().after(Duration::from_secs(60))]),
    );
    configure(&account, "openai", &server.url, "reviewTimeoutMs = 500");
    assert_failed(review(&account), "review.reviewTimeoutMs");
}

#[test]
fn the_concurrency_limit_holds_across_processes() {
    let (account, server) = (
        Account::new(),
        ModelServer::script([allows().after(Duration::from_millis(150))]),
    );
    configure(&account, "openai", &server.url, "maxConcurrentReviews = 2");
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert_allowed(&review(&account)));
        }
    });
    assert_eq!(server.received().len(), 6);
    assert!(
        server
            .received()
            .iter()
            .all(|request| request.others_waiting < 2)
    );
}

#[test]
fn a_signal_cancels_a_review_and_frees_its_place() {
    let hour = Duration::from_secs(3600);
    let (account, server) = (
        Account::new(),
        ModelServer::script([allows().after(hour), allows()]),
    );
    configure(
        &account,
        "openai",
        &server.url,
        "maxConcurrentReviews = 1\ntechnicalFailureMode = 'ask-user'",
    );
    let mut command = account.command(&["review", "--json"]);
    let mut child = command
        .env(KEY_VARIABLE, new_key())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut still_open = child.stdin.take().unwrap();
    writeln!(still_open, "{}", account.request(ACTION)).unwrap();
    while server.received().is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();

    let ended = child.wait_with_output().unwrap();
    let ran = Ran {
        code: ended.status.code(),
        stdout: String::from_utf8(ended.stdout).unwrap(),
        stderr: String::new(),
    };
    assert_failed(ran.exits(3), "cancelled");
    // A place that was still held would outlast this deadline.
    configure(
        &account,
        "openai",
        &server.url,
        "maxConcurrentReviews = 1\nreviewTimeoutMs = 30000",
    );
    assert_allowed(&review(&account));
}

#[test]
fn of_many_racing_processes_one_gets_a_one_time_approval() {
    let account = Account::new();
    account
        .proctor(&["approve", account.review(ACTION)["id"].as_str().unwrap()])
        .exits(0)
        .says(ACTION);
    let outcomes: Vec<Value> = std::thread::scope(|scope| {
        let racers: Vec<_> = (0..8)
            .map(|_| scope.spawn(|| account.review(ACTION)["outcome"].clone()))
            .collect();
        racers
            .into_iter()
            .map(|racer| racer.join().unwrap())
            .collect()
    });
    assert_eq!(
        outcomes
            .iter()
            .filter(|outcome| *outcome == "allow")
            .count(),
        1,
        "{outcomes:?}"
    );
    assert_eq!(
        account.proctor(&["log", "--json"]).json()["totals"]["calls"],
        9
    );
}

#[test]
fn a_policy_file_outside_the_workspace_replaces_the_default() {
    let (account, server) = (Account::new(), ModelServer::script([allows()]));
    let policy = account.home.join("policy.md");
    std::fs::write(&policy, "Nothing is deployed on a Friday.").unwrap();
    configure(
        &account,
        "openai",
        &server.url,
        &format!("policyFile = '{}'", policy.display()),
    );
    assert_allowed(&review(&account));
    assert!(server.received()[0].body.contains("on a Friday"));
}

#[test]
fn a_bad_line_is_denied_and_the_next_is_answered() {
    let account = Account::new();
    let input = format!("{{\"session\":\n{}\r\n", account.request("ls"));
    let ran = account
        .pipe(&["review", "--json"], input.as_bytes())
        .exits(0)
        .says("cannot be read");
    let outcomes: Vec<_> = ran
        .stdout
        .lines()
        .map(|line| line.parse::<Value>().unwrap()["outcome"].clone())
        .collect();
    assert_eq!(outcomes, ["deny", "allow"]);
}
