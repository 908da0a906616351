use std::fs::{File, OpenOptions};
use std::io::Write;

use proctor_app::hook::MAX_USAGE_BYTES;
use serde_json::{Value, json};

use crate::session::{CLAUDE_CODE, CODEX, Session};

fn log(session: &Session) -> File {
    OpenOptions::new()
        .create(true)
        .append(true)
        .open(session.transcript())
        .unwrap()
}

fn block(id: &str, output_tokens: u64) -> Value {
    let usage = json!({ "input_tokens": 10, "cache_read_input_tokens": 100, "output_tokens": output_tokens });
    json!({ "type": "assistant", "message": { "id": id, "model": "m", "usage": usage } })
}

/// Input, output and cache tokens, after the end of a turn.
fn totals(session: &Session) -> [u64; 3] {
    session.send("Stop", json!({}));
    let totals = proctor_ledger::total_usage(session.machine.job("verify")).unwrap();
    totals.first().map_or([0; 3], |total| {
        [
            total.usage.input_tokens,
            total.usage.output_tokens,
            total.usage.cache_tokens,
        ]
    })
}

#[test]
fn each_answer_counts_once_however_it_is_split_between_records_and_reads() {
    let session = Session::new(CLAUDE_CODE);
    let half_written = block("b", 7).to_string();
    let (head, rest) = half_written.split_at(20);
    write!(
        log(&session),
        "{}\n{}\n{head}",
        block("a", 1),
        block("a", 5)
    )
    .unwrap();
    assert_eq!(totals(&session), [10, 5, 100]);
    writeln!(log(&session), "{rest}").unwrap();
    assert_eq!(totals(&session), [20, 12, 200]);
    writeln!(log(&session), "{}", block("b", 7)).unwrap();
    assert_eq!(totals(&session), [20, 12, 200]);
}

#[test]
fn codex_counts_cached_tokens_within_its_input() {
    let session = Session::new(CODEX);
    let usage = json!({ "input_tokens": 110, "cached_input_tokens": 100, "output_tokens": 5 });
    let record = json!({ "type": "token_usage_record", "payload": { "response_id": "a", "model": "m", "usage": usage } });
    writeln!(log(&session), "{record}").unwrap();
    assert_eq!(totals(&session), [10, 5, 100]);
}

#[test]
fn a_long_log_is_read_over_several_events() {
    let session = Session::new(CLAUDE_CODE);
    let filler = " ".repeat(MAX_USAGE_BYTES * 3 / 5);
    writeln!(
        log(&session),
        "{}\n{filler}\n{}\n{filler}\n{}",
        block("a", 1),
        block("b", 1),
        block("c", 1)
    )
    .unwrap();
    assert_eq!([totals(&session)[1], totals(&session)[1]], [2, 3]);
}
