use proctor_base::limits::MAX_DOCUMENT_DEPTH;
use proctor_reports::Flaw::{CutOff, Inconsistent, Stopped};
use proctor_reports::{Unreadable, read_file};

use crate::{Gist, gist};

fn read(tap: &str) -> Gist {
    gist(read_file(tap.as_bytes()).unwrap())
}

#[test]
fn directives_excuse_a_test_and_lookalikes_do_not() {
    let tap = "1..6\nok 1 # Skipped: slow\nnot ok 2 - x # TODO\nok 3 # todo: soon\n\
               not ok 4 - a \\# TODO\nnot ok 5 - page#todo\nnot ok 6 - list #todos\n";
    assert_eq!(read(tap), ([0, 3, 3], None));
}

#[test]
fn the_plan_must_be_met_exactly() {
    for (tap, flaw) in [
        ("1..2\nok\nok\n", None),
        ("ok 2\nok 1\n1..2\n", None),
        ("1..3\nok 1\nok 2\n", Some(CutOff)),
        ("ok 1\nok 2\n", Some(CutOff)),
        ("1..1\nok 1\nok 2\n", Some(Inconsistent)),
        ("1..2\nok 1\nok 1\n", Some(Inconsistent)),
        ("ok 1\n1..2\nok 2\n", Some(Inconsistent)),
        ("1..3\nok 1\nok 2\n1..2\n", Some(Inconsistent)),
        ("1..2\nok 1\nok 2\nBail out! no disk\n", Some(Stopped)),
        ("1..2\nok 1\nok 2\n  ---\n  note: cut", Some(CutOff)),
    ] {
        assert_eq!(read(tap), ([2, 0, 0], flaw), "{tap}");
    }
}

#[test]
fn subtests_are_counted_in_place_of_their_parent() {
    let inner = "    1..2\n    ok 1\n    ok 2\n";
    assert_eq!(read(&format!("{inner}ok 1\n1..1\n")), ([2, 0, 0], None));
    assert_eq!(
        read(&format!("ok 1 - cart {{\n{inner}}}\n1..1\n")),
        ([2, 0, 0], None)
    );
    assert_eq!(read(&format!("{inner}not ok 1\n1..1\n")), ([2, 1, 0], None));
    assert_eq!(
        read(&format!("1..1\nok 1\n{inner}")),
        ([3, 0, 0], Some(CutOff))
    );
    assert_eq!(
        read("    not ok 1\n    1..1\nok 1\n1..1\n"),
        ([0, 1, 0], None)
    );
    assert_eq!(
        read("    not ok 1\n    1..1\nnot ok 1 # TODO\n1..1\n"),
        ([0, 0, 1], None)
    );
}

#[test]
fn yaml_blocks_hold_no_tests() {
    let tap =
        "1..2\nnot ok 1\n  ---\n  output: |\n    ok 7\n    ...\n\n    Bail out!\n  ...\nok 2\n";
    assert_eq!(read(tap), ([1, 1, 0], None));
}

#[test]
fn documents_in_a_row_are_summed() {
    assert_eq!(
        read(&"TAP version 14\n1..1\nok 1\n".repeat(2)),
        ([2, 0, 0], None)
    );
    assert_eq!(
        read("TAP version 14\n1..1\nok 1\nTAP version 14\n"),
        ([1, 0, 0], Some(CutOff))
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}1..1\r\nok 1\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        &b"\xef\xbb\xbf1..1\r\n\r\nok 1 \r\n"[..],
        b"1..1\rok 1 - caf\xe9",
        b"1..1\n\x1b[32mok\x1b[0m 1",
        &utf16,
    ] {
        assert_eq!(gist(read_file(saved).unwrap()), ([1, 0, 0], None));
    }
}

#[test]
fn subtests_nest_up_to_the_limit() {
    let nested = |levels| {
        (0..levels)
            .rev()
            .map(|depth| format!("{0}ok 1\n{0}1..1\n", "    ".repeat(depth)))
            .collect::<String>()
    };
    assert_eq!(read(&nested(MAX_DOCUMENT_DEPTH)), ([1, 0, 0], None));
    assert_eq!(
        read_file(nested(MAX_DOCUMENT_DEPTH + 1).as_bytes()),
        Err(Unreadable::TooDeep)
    );
}

#[test]
fn other_text_is_no_report() {
    for text in ["", "# notes\nokay\n", "{\n\"passed\": 3\n}\n"] {
        assert_eq!(read_file(text.as_bytes()), Err(Unreadable::UnknownFormat));
    }
}
