use proctor_reports::{Diagnostics, count_diagnostics};

fn assert_counts(output: &str, errors: u64, warnings: u64) {
    assert_eq!(
        count_diagnostics(output),
        Diagnostics { errors, warnings },
        "{output}"
    );
}

#[test]
fn each_diagnostic_counts_once() {
    assert_counts(
        "\x1b[33mwarning\x1b[0m: unused variable: `error`\n --> src/error.rs:2:9\n2 |     let error: u8 = 1;\n\
         error[E0425]: cannot find value\nwarning: `cart` (lib) generated 1 warning\n\
         error: could not compile `cart` (lib) due to 1 previous error; 1 warning emitted",
        1,
        1,
    );
    assert_counts(
        "a.c:3:7: fatal error: no file\na.c:4:1: warning: unused\na.c:2:1: note: here\nld: error: x",
        2,
        1,
    );
    assert_counts(
        "a.ts(3,7): error TS2322: no\nb.ts:1:1 - error TS2304: no\nerror TS5058: no\nFound 3 errors.",
        3,
        0,
    );
    assert_counts(
        "/srv/a.js\n  1:7  error  unused  no-unused-vars\n  2:1  warning  x  semi\n✖ 2 problems (1 error, 1 warning)",
        1,
        1,
    );
    assert_counts(
        "a.py:1:1: F401 unused\na.py:9:1: W391 blank line\n./a.go:4:2: unreachable code",
        2,
        1,
    );
}

#[test]
fn a_stated_total_covers_lines_of_an_unknown_form() {
    assert_counts(
        "F401 [*] `os` imported but unused\nFound 12 errors.\nFound 3 warnings.",
        12,
        3,
    );
    assert_counts("    2 Warning(s)\n    1 Error(s)", 1, 2);
    assert_counts("error: could not compile `cart`", 1, 0);
}

#[test]
fn the_words_alone_are_no_diagnostics() {
    assert_counts(
        "Compiling thiserror v2.0.0\n0 errors, 0 warnings\nerror handling is fine\n12:30:01 no warning today",
        0,
        0,
    );
}
