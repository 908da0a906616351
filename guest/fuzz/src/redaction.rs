use std::io::{self, Read};

use fastrand::Rng;
use proctor_redact::{Findings, redact_action, redact_counting, redact_stream};
use serde_json::{Value, json};

const HOME: &str = "/home/ada";

/// Each `§` in the input becomes twelve random letters and digits, so that no saved input looks like a real secret.
pub(crate) fn check(input: &[u8]) {
    let mut random = Rng::with_seed(1);
    let fill = |character| match character {
        '§' => (0..12).map(|_| random.alphanumeric()).collect(),
        other => String::from(other),
    };
    let text: String = String::from_utf8_lossy(input).chars().map(fill).collect();
    for home in [None, Some(HOME)] {
        let once = mask(&text, home);
        assert_eq!(mask(&once, home), once, "it is idempotent");
        assert_eq!(stream(home, text.as_bytes()), once.as_bytes());
        for bytes in [input, text.as_bytes()] {
            let in_pieces = UnevenReads(bytes, Rng::with_seed(bytes.len() as u64));
            assert_eq!(stream(home, in_pieces), stream(home, bytes));
        }
    }
    leaves_json_valid(&text);
    hides_no_syntax_in_an_action(&text);
}

fn leaves_json_valid(text: &str) {
    let (name, value) = text.split_once(' ').unwrap_or((text, ""));
    let object = json!({name: value, "list": [name, value], "next": {name: 13800138000_u64}});
    let nested = json!([object.to_string()]).to_string();
    let is_json =
        |text: &str| serde_json::from_str::<Value>(text).is_ok_and(|value| !value.is_number());
    let documents = [text, &object.to_string(), &format!("{object:#}"), &nested];
    for document in documents.into_iter().filter(|document| is_json(document)) {
        for masked in [
            mask(document, None),
            mask(document, Some(HOME)),
            redact_action(document).into_owned(),
        ] {
            assert!(is_json(&masked), "{document}\n{masked}");
        }
    }
}

fn hides_no_syntax_in_an_action(text: &str) {
    let is_syntax = |character: &char| " \t\n\"'`\\$;&|<>(){}*?,".contains(*character);
    let masked = redact_action(text);
    // A masked JSON number gains quotes, so there may be more syntax than before.
    let mut shown = masked.chars().filter(is_syntax);
    let mut written = text.chars().filter(is_syntax);
    assert!(
        written.all(|wanted| shown.any(|found| found == wanted)),
        "{masked}"
    );
    assert_eq!(redact_action(&masked), masked);
}

fn mask(text: &str, home: Option<&str>) -> String {
    redact_counting(text, home, &mut Findings::new()).into_owned()
}

fn stream(home: Option<&str>, input: impl Read) -> Vec<u8> {
    let mut output = Vec::new();
    redact_stream(home, input, &mut output).unwrap();
    output
}

struct UnevenReads<'a>(&'a [u8], Rng);

impl Read for UnevenReads<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(self.1.u64(1..100)).read(buffer)
    }
}
