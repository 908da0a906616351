//! Lines into trees. Every line here is text to parse, and none is run.

use proctor_shell::{
    Body, MAX_CASES, MAX_NESTING, MAX_SCRIPT_BYTES, ParseError, Part, RedirectKind, Word, parse,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Every simple command of a line, at any depth.
fn commands(line: &str) -> Vec<String> {
    let script = parse(line).unwrap();
    let simple = script
        .commands()
        .into_iter()
        .filter_map(|command| match &command.body {
            Body::Simple(simple) => Some(simple.to_string()),
            _ => None,
        });
    simple.collect()
}

fn words(line: &str) -> Vec<Word> {
    parse(line).unwrap().as_simple().unwrap().words.clone()
}

fn literals(line: &str) -> Vec<String> {
    words(line)
        .iter()
        .map(|word| word.literal().unwrap().to_owned())
        .collect()
}

#[test]
fn quotes_and_escapes_are_removed() {
    assert_eq!(
        literals(r#"a\ b 'c $d' "e\"\f" '' $'\x67\n' h#i # j"#),
        ["a b", "c $d", "e\"\\f", "", "g\n", "h#i"]
    );
    assert_eq!(literals("r\\\nm x"), ["rm", "x"]);
}

#[test]
fn braces_are_expanded() {
    assert_eq!(
        literals("a{b,c{d,}} {1..3} {} '{x,y}'"),
        ["ab", "acd", "ac", "1", "2", "3", "{}", "{x,y}"]
    );
}

#[test]
fn only_unquoted_wildcards_and_tildes_are_live() {
    let words = words("~/* '~/*'");
    assert_eq!(
        words[0].parts,
        [
            Part::Tilde(String::new()),
            Part::Literal("/".into()),
            Part::Glob('*')
        ]
    );
    assert_eq!(words[1].literal(), Some("~/*"));
}

#[test]
fn a_command_is_found_wherever_it_stands() {
    for line in [
        "a | b && ! inner",
        "( ( inner ) )",
        "a \"$(b `inner`)\"",
        "a=$(inner) b",
        "a > \"$(inner)\"",
        "a <(inner)",
        "a ${b:-$(inner)}",
        "a $(( $(inner) + 1 ))",
        "a=(b $(inner))",
        "[[ -n $(inner) ]]",
        "a <<END\n$(inner)\nEND",
        "a $(case b in c) inner;; esac)",
        "for a in $(inner); do b; done",
        "until a; do inner; done",
        "if a; then b; elif c; then d; else inner; fi",
        "function a { inner; }",
        "time inner",
    ] {
        assert!(commands(line).contains(&"inner".into()), "{line}");
    }
}

#[test]
fn quoted_text_holds_no_command() {
    assert_eq!(
        commands("a '$(b)' \\`c\\` <<'END'\n$(d)\nEND"),
        ["a $(b) `c`"]
    );
}

#[test]
fn a_parenthesis_in_a_heredoc_does_not_end_its_substitution() {
    let line = "a \"$(cat <<'END'\n1) it's fixed\n)\nEND\n)\"; b";
    assert_eq!(commands(line), ["a $(…)", "cat", "b"]);
}

#[test]
fn redirections_are_told_apart() {
    use RedirectKind::*;
    let script = parse("a <b >c 2>>d 2>&1 >&e <>f <<<g").unwrap();
    let kinds: Vec<_> = script.commands()[0]
        .redirects
        .iter()
        .map(|redirect| redirect.kind)
        .collect();
    assert_eq!(kinds, [Read, Write, Append, Duplicate, Write, Write, Text]);
}

#[test]
fn what_shells_read_differently_has_no_certain_value() {
    for word in [
        "$a:h",
        "\"$a[1]\"",
        "$=a",
        "${a/b/c}",
        "$[1]",
        "$'a\\0b'",
        "{$,}a",
        "{a},b}",
        "$\"a\"",
    ] {
        assert!(
            words(word)[0]
                .parts
                .iter()
                .any(|part| matches!(part, Part::Computed { .. })),
            "{word}"
        );
    }
    for line in [
        "a {b}>c",
        "a 10>b",
        "a >&$b",
        "((a) )",
        "coproc a",
        "a $'\\''",
        "a $(b <<E\nE)\nE\n)",
        "a\0",
    ] {
        assert!(
            matches!(parse(line), Err(ParseError::Unsupported(_))),
            "{line}"
        );
    }
}

#[test]
fn a_broken_line_is_an_error() {
    for line in [
        "a 'b",
        "a \"b",
        "a $(b",
        "a `b",
        "{ a",
        "if a; then b",
        "a <<END\nb",
        "a |",
        "&& a",
        "a )",
        "a >",
    ] {
        assert!(parse(line).is_err(), "{line}");
    }
}

#[test]
fn each_limit_is_exact() {
    let nested = |depth| parse(&format!("{}a{}", "$( ".repeat(depth), " )".repeat(depth))).err();
    assert_eq!(
        [nested(MAX_NESTING), nested(MAX_NESTING + 1)],
        [None, Some(ParseError::TooDeep)]
    );
    let long = |length| parse(&"#".repeat(length)).err();
    assert_eq!(
        [long(MAX_SCRIPT_BYTES), long(MAX_SCRIPT_BYTES + 1)],
        [None, Some(ParseError::TooLong)]
    );
    let cases = |count| parse(&"case a in b) c;; esac\n".repeat(count)).err();
    assert_eq!(
        [cases(MAX_CASES), cases(MAX_CASES + 1)],
        [None, Some(ParseError::TooManyCases)]
    );
}

#[test]
fn unclosed_groups_never_reach_the_backtracking_grammar() {
    assert_eq!(
        parse(&"( ".repeat(MAX_NESTING)),
        Err(ParseError::Unclosed("a block"))
    );
    assert_eq!(parse(&"{ ".repeat(5000)), Err(ParseError::TooDeep));
}

const PIECES: &[&str] = &[
    "a",
    "é",
    " ",
    " ",
    "\n",
    ";",
    ";;",
    "&",
    "|",
    "(",
    ")",
    "{",
    "}",
    "[[",
    "]]",
    ",",
    "..",
    "$",
    "`",
    "'",
    "\"",
    "\\",
    "<",
    ">",
    "=",
    "~",
    "#",
    "2",
    "if ",
    "then ",
    "fi",
    "for ",
    "in ",
    "do ",
    "done",
    "case ",
    "esac",
    "function ",
    "time ",
];

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_an_error_or_a_tree_without_empty_literals(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..12)) {
        for command in parse(&pieces.concat()).unwrap_or_default().commands() {
            prop_assert!(command.words().iter().all(|word| !word.parts.contains(&Part::Literal(String::new()))));
        }
    }

    #[test]
    fn quoted_text_comes_back_as_one_word(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..12)) {
        let text = pieces.concat();
        prop_assert_eq!(literals(&format!("'{}'", text.replace('\'', r"'\''"))), [text]);
    }
}
