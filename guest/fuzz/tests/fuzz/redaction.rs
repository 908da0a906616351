use std::io::{self, Read};

use proctor_fuzz::Fuzzer;
use proctor_redact::{Findings, redact, redact_action, redact_counting, redact_stream};
use serde_json::{Value, json};

const HOME: &str = "/home/ada";

/// Each `§` becomes twelve random letters and digits.
const SEEDS: &str = r#"use ghp_§§§ and sk-§§§.
eyJ§§.eyJ§§.§§§
export DB_PASSWORD='§ §' API_TOKEN=§§;ls
{"client_secret": "§\"§", "password": 12345678, "list": [13800138000, "token:", "a"]}
curl -u ada:§ -H "Authorization: Bearer §§" https://ada:§@example.com/?sig=§§&a=b
Cookie: a=§; b="§§"; Path=/
-----BEGIN PRIVATE KEY-----\n§§§§§\n§§\nAb1=\n-----END PRIVATE KEY-----
Authorization: Digest username="ada", response="§§", nc=§§
{"name":"DB_PASSWORD","value":"§"} curl -b a=§ /?key=§§ token: `§§`
password: swordfish
<password>§</password> mysql -p§
const SECRET_KEY: &str = "§§";
ada@example.org +44 20 7946 0958 000-12-3456 /home/ada/notes
let token = lexer.next(); 密码：§"#;

const WORDS: &[&str] = &[
    "\"",
    "'",
    "\\",
    "\\\"",
    "\\n",
    "\\u0041",
    "\n",
    "\r",
    " ",
    "=",
    ":",
    "\": ",
    ",",
    ";",
    "&",
    ".",
    "-",
    "_",
    "/",
    "@",
    "://",
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    "$",
    "$(",
    "`",
    "|",
    "<",
    ">",
    "é",
    "，",
    "\x1b[0m",
    "%20",
    "1",
    "password",
    "token",
    "KEY",
    "Cookie: a=",
    "Bearer ",
    "[REDACTED:secret]",
    "[REDACTED:",
    "13800138000",
    HOME,
];

fn fuzzer() -> Fuzzer<'static> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut fill = |character| match character {
        '§' => (0..12).map(|_| random.alphanumeric()).collect(),
        other => String::from(other),
    };
    let seeds = crate::seeds(SEEDS.chars().map(&mut fill).collect::<String>().lines());
    Fuzzer {
        seeds,
        words: WORDS,
        max_bytes: 6000,
        rounds: 1500,
    }
}

/// Reads of uneven sizes.
struct Trickle<'a>(&'a [u8], fastrand::Rng);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(self.1.u64(1..100)).read(buffer)
    }
}

fn stream(home: Option<&str>, input: impl Read) -> Vec<u8> {
    let mut output = Vec::new();
    redact_stream(home, input, &mut output).unwrap();
    output
}

fn mask(text: &str, home: Option<&str>) -> String {
    redact_counting(text, home, &mut Findings::new()).into_owned()
}

#[test]
fn redaction_is_idempotent_and_the_same_in_any_chunks() {
    fuzzer().run(|input| {
        let text = String::from_utf8_lossy(input);
        for home in [None, Some(HOME)] {
            let once = mask(&text, home);
            assert_eq!(mask(&once, home), once);
            assert_eq!(stream(home, text.as_bytes()), once.as_bytes());
            assert_eq!(
                stream(
                    home,
                    Trickle(input, fastrand::Rng::with_seed(input.len() as u64))
                ),
                stream(home, input)
            );
        }
        let mut findings = Findings::new();
        redact_counting(&text, Some(HOME), &mut findings);
        findings
            .into_iter()
            .map(|(kind, count)| (kind, count.min(2)))
            .collect::<Vec<_>>()
    });
}

#[test]
fn redaction_leaves_json_valid() {
    fuzzer().run(|input| {
        let text = String::from_utf8_lossy(input);
        let (name, value) = text.split_once(' ').unwrap_or((&text, ""));
        let object = json!({name: value, "list": [name, value], "next": {name: 13800138000_u64}});
        let documents = [
            text.to_string(),
            object.to_string(),
            format!("{object:#}"),
            json!([object.to_string()]).to_string(),
        ];
        let is_json =
            |text: &str| serde_json::from_str::<Value>(text).is_ok_and(|value| !value.is_number());
        for document in documents.iter().filter(|document| is_json(document)) {
            for masked in [
                mask(document, None),
                mask(document, Some(HOME)),
                redact_action(document).into_owned(),
            ] {
                assert!(is_json(&masked), "{document}\n{masked}");
            }
        }
        documents.map(|document| redact(&document).matches("[REDACTED").count().min(4))
    });
}

#[test]
fn redaction_hides_no_syntax_in_an_action() {
    let syntax = |text: &str| {
        text.matches(|character| " \t\n\"'`\\$;&|<>(){}*?,".contains(character))
            .collect::<String>()
    };
    fuzzer().run(|input| {
        let text = String::from_utf8_lossy(input);
        let masked = redact_action(&text);
        // A masked JSON number gains quotes, so there may be more syntax than before.
        let shown = syntax(&masked);
        let mut shown = shown.chars();
        assert!(
            syntax(&text)
                .chars()
                .all(|wanted| shown.any(|found| found == wanted)),
            "{masked}"
        );
        assert_eq!(redact_action(&masked), masked);
        masked
            .split("[REDACTED:")
            .skip(1)
            .take(3)
            .map(|rest| rest.chars().take(4).collect::<String>())
            .collect::<Vec<_>>()
    });
}
