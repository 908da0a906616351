use proctor_fuzz::Fuzzer;
use proctor_reports::{Report, Seen, count_diagnostics, read_file, read_output};

fn behaviour(report: Option<Report>) -> Option<String> {
    let Report {
        format,
        counts,
        flaw,
        closing,
        partial,
        ..
    } = report?;
    Some(format!(
        "{format:?} {:?} {flaw:?} {closing} {partial}",
        [counts.passed, counts.failed, counts.skipped].map(|n| n.min(3))
    ))
}

fn is_green(file: &str) -> bool {
    read_file(file.as_bytes()).is_ok_and(|report| report.is_green())
}

#[test]
fn green_tap_needs_every_one_of_its_tests() {
    let seeds = crate::seeds([
        "TAP version 14\n1..3\nok 1 - a\nok 2 # SKIP\nnot ok 3 # TODO\n  ---\n  a: b\n  ...\n",
        "# Subtest: a\n    1..2\n    ok 1\n    ok 2\nok 1 - a\nok 2 - b {\n    ok\n    1..1\n}\n1..2\n",
    ]);
    let words = &[
        "ok",
        "not ",
        "\n",
        "\r",
        "    ",
        "\t",
        "1..",
        "1",
        "0",
        "4294967297",
        " # skip",
        "---",
        "...",
        " {",
        "}\n",
        "\\",
        "Bail out!\n",
    ];
    Fuzzer {
        seeds,
        words,
        max_bytes: 1000,
        rounds: 5000,
    }
    .run(|input| {
        let text = String::from_utf8_lossy(input);
        if is_green(&text) {
            assert!(is_green(&format!(
                "\u{feff}{}",
                text.trim_start_matches('\u{feff}').replace('\n', "\r\n")
            )));
            for addition in ["not ok", "ok", "Bail out!", "1..1"] {
                assert!(
                    !is_green(&format!("{text}\n{addition}\n")),
                    "after {addition}"
                );
            }
        }
        behaviour(read_file(input).ok())
    });
}

#[test]
fn green_junit_is_whole_and_hides_no_failure() {
    let seeds = crate::seeds([
        r#"<?xml version="1.0"?><testsuites><testsuite errors="0"><testcase name="a"/></testsuite></testsuites>"#,
        "<testsuite><testcase status='run'><skipped/></testcase><testcase><system-out>a</system-out></testcase></testsuite>",
    ]);
    let words = &[
        "<testcase>",
        "</testcase>",
        "<testcase/>",
        "<failure/>",
        "<testsuite>",
        "</testsuite>",
        "<a>",
        "</a>",
        "<",
        "/",
        ">",
        "\"",
        "&a;",
        " failures='1'",
        "<!--",
        "-->",
        "<![CDATA[",
        "]]>",
        "<!DOCTYPE a [",
        "]>",
        "<?",
        "?>",
    ];
    Fuzzer {
        seeds,
        words,
        max_bytes: 2000,
        rounds: 5000,
    }
    .run(|input| {
        let text = String::from_utf8_lossy(input);
        // Comments, CDATA, instructions and attribute values may quote an element.
        let may_quote = text.contains("<!") || text.contains("<?") || text.contains(['"', '\'']);
        if is_green(&text) && text.starts_with('<') {
            assert!(!is_green(&format!("{text}<testsuite>")));
            assert!(may_quote || !text.contains("><failure/>"));
        }
        behaviour(read_file(input).ok())
    });
}

#[test]
fn no_output_before_a_failing_summary_hides_it() {
    let folder = std::fs::read_dir(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../reports/tests/output"
    ))
    .unwrap();
    let mut seeds: Vec<_> = folder
        .map(|entry| std::fs::read(entry.unwrap().path()).unwrap())
        .collect();
    seeds.sort();
    let failures = [
        "test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s",
        "1 failed, 1 passed in 0.10s",
        "Ran 2 tests in 0.001s\n\nFAILED (errors=1)",
        "FAIL\texample.com/cart\t0.01s",
        "Tests: 1 failed, 1 total",
        "make: *** [Makefile:2: test] Error 1",
    ];
    let words = &[
        "\n",
        "\r",
        " ",
        "0",
        "18446744073709551615",
        " passed",
        " failed",
        ", ",
        "(",
        ")",
        "\x1b[",
        "\x1b]",
        "é",
        "error: ",
        ":1:2: ",
    ];
    Fuzzer {
        seeds,
        words,
        max_bytes: 3000,
        rounds: 600,
    }
    .run(|input| {
        let text = String::from_utf8_lossy(input);
        let failure = failures[input.len() % failures.len()];
        for seen in [Seen::Whole, Seen::End] {
            assert!(
                !read_output(&format!("{text}\n{failure}\n"), seen)
                    .is_some_and(|report| report.is_green()),
                "{failure}"
            );
        }
        assert!(
            count_diagnostics(&format!("{text}\nerror: more")).errors
                >= count_diagnostics(&text).errors.max(1)
        );
        behaviour(read_output(&text, Seen::Whole))
    });
}
