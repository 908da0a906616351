use proctor_reports::{Seen, count_diagnostics, read_file, read_output};

const FAILURES: [&str; 6] = [
    "test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s",
    "1 failed, 1 passed in 0.10s",
    "Ran 2 tests in 0.001s\n\nFAILED (errors=1)",
    "FAIL\texample.com/cart\t0.01s",
    "Tests: 1 failed, 1 total",
    "make: *** [Makefile:2: test] Error 1",
];

/// A green report file is whole, and stops being green when a failure or a stray test is added.
pub(crate) fn check_file(input: &[u8]) {
    let is_green = |file: &str| read_file(file.as_bytes()).is_ok_and(|report| report.is_green());
    let (Ok(report), Ok(text)) = (read_file(input), str::from_utf8(input)) else {
        return;
    };
    if !report.is_green() {
        return;
    }
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().starts_with('<') {
        assert!(!is_green(&format!("{text}<testsuite>")));
        // Comments, CDATA, instructions and attribute values may quote an element.
        let may_quote = text.contains("<!") || text.contains("<?") || text.contains(['"', '\'']);
        assert!(may_quote || !text.contains("><failure/>"));
    } else {
        assert!(is_green(&format!("\u{feff}{}", text.replace('\n', "\r\n"))));
        for addition in ["not ok", "ok", "Bail out!", "1..1"] {
            assert!(
                !is_green(&format!("{text}\n{addition}\n")),
                "after {addition}"
            );
        }
    }
}

/// No output before a failing summary, or before an error, hides it.
pub(crate) fn check_output(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let failure = FAILURES[input.len() % FAILURES.len()];
    for seen in [Seen::Whole, Seen::End] {
        read_output(&text, seen);
        let report = read_output(&format!("{text}\n{failure}\n"), seen);
        assert!(!report.is_some_and(|report| report.is_green()), "{failure}");
    }
    let errors = |text: &str| count_diagnostics(text).errors;
    assert!(errors(&format!("{text}\nerror: more")) >= errors(&text).max(1));
}
