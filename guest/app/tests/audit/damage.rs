//! Logs as they are really saved, and logs that are broken.

use proctor_app::audit::{MAX_DAMAGE_LISTED, MAX_LINES_TO_DETECT};
use proctor_base::limits::{MAX_DOCUMENT_DEPTH, MAX_EVENT_BYTES};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;

use crate::log::{Client, Log, audit, each, every_client, try_audit};

/// A frame for each line, as DSH appends them.
fn frames(log: &Log) -> Vec<Vec<u8>> {
    log.lines
        .iter()
        .map(|line| compress_to_vec(format!("{line}\n").as_bytes(), CompressionLevel::Fastest))
        .collect()
}

#[test]
fn a_bom_crlf_blank_lines_and_zstd_change_nothing() {
    for log in every_client().map(|log| log.edit().green()) {
        let clean = log.is("passed");
        assert_eq!(
            audit(format!("\u{feff}{}\r\n \r\n\n", log.lines.join("\r\n"))),
            clean
        );
        assert_eq!(audit(log.text().trim_end()), clean);
        assert_eq!(audit(frames(&log).concat()), clean);
        assert_eq!(
            audit(frames(&log).join(&[0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 9][..])),
            clean
        );
        assert_eq!(audit(log.lines.join("\n\n"))["checks"], clean["checks"]);
    }
}

#[test]
fn any_damaged_line_is_named_and_rules_out_a_pass() {
    for log in every_client().map(|log| log.edit().green().say("Done.")) {
        for index in 0..log.lines.len() {
            for broken in [&log.lines[index][..20], "\0\0\0\0", "[1]"] {
                let mut log = log.clone();
                log.lines[index] = broken.to_owned();
                let report = log.audit();
                assert_ne!(report["status"], "passed");
                assert_eq!(report["damage"][0]["line"], index + 1);
            }
        }
    }
}

#[test]
fn damaged_zstd_never_passes_and_keeps_the_calls_before_it() {
    let frames = frames(&Log::new(Client::Dsh).green().edit());
    let (whole, green_bytes) = (frames.concat(), frames[..3].concat().len());
    for at in green_bytes + 1..green_bytes + frames[3].len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x10;
        assert_eq!(audit(flipped)["status"], "inconclusive");
        let cut = audit(&whole[..at]);
        assert_eq!(
            [&cut["status"], &cut["calls"][0]["effect"]],
            ["inconclusive", "check-passed"]
        );
    }
}

#[test]
fn half_of_a_surrogate_pair_is_not_damage() {
    let log = Log::new(Client::Claude)
        .green()
        .say("HALF \\ud800")
        .text()
        .replace("HALF", "\\ud83d");
    assert_eq!(audit(log)["status"], "passed");
}

#[test]
fn a_line_may_be_as_long_as_the_limit_and_the_next_is_read_either_way() {
    for (length, damaged) in [
        (MAX_EVENT_BYTES, json!([])),
        (MAX_EVENT_BYTES + 9, json!([3])),
    ] {
        let mut log = Log::new(Client::Claude);
        let record = r#"{"type":"note","text":""}"#;
        log.lines.push(record.replace(
            "\"\"",
            &format!("\"{}\"", "a".repeat(length - record.len())),
        ));
        let report = log.green().audit();
        assert_eq!(
            (each(&report["damage"], "line"), &report["calls"][0]["line"]),
            (damaged, &json!(4))
        );
    }
}

#[test]
fn deep_nesting_is_damage() {
    let mut log = Log::new(Client::Claude);
    log.lines
        .push(format!("{{\"type\":{}", "[".repeat(MAX_DOCUMENT_DEPTH)));
    assert_eq!(log.audit()["damage"][0]["cause"], "it is nested too deeply");
}

#[test]
fn damage_past_the_limit_is_counted() {
    let report = audit(Log::new(Client::Dsh).text() + &"x\n".repeat(MAX_DAMAGE_LISTED + 1));
    assert_eq!(
        report["damage"].as_array().unwrap().len(),
        MAX_DAMAGE_LISTED
    );
    assert_eq!(report["damaged_lines"], MAX_DAMAGE_LISTED + 1);
}

#[test]
fn a_file_that_is_no_log_is_refused_with_the_cause() {
    let cause = |file: &[u8]| try_audit(file, true).unwrap_err().message;
    assert!(cause(b"").contains("no session"));
    assert!(cause(b"\nhello\n").contains("line 2: it is not valid JSON"));
    assert!(cause(b"\xff\xfe{\0").contains("UTF-16"));
    let after = |lines| "{\"type\":\"note\"}\n".repeat(lines) + &Log::new(Client::Dsh).text();
    assert_eq!(audit(after(MAX_LINES_TO_DETECT - 1))["client"], "dsh");
    assert!(cause(after(MAX_LINES_TO_DETECT).as_bytes()).contains("no session"));
}
