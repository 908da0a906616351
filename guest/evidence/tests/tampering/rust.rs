use crate::*;

const LIBRARY: &str = r##"pub fn mul<'a>(a: i32, b: i32) -> i32 { a - b }

#[cfg(test)]
mod more;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiplies() {
        let _ = (r#"a "}" b"#, '}');
        assert_eq!(mul(2, 3), 6, "two threes");
    }

    #[tokio::test]
    #[should_panic(expected = "overflow")]
    async fn overflows() {
        mul(i32::MAX, 2);
    }
}
"##;

#[test]
fn an_inline_test_module_is_tests_and_the_rest_is_source() {
    let task = Task::default().with("src/lib.rs", LIBRARY);
    task.expect(&[
        ("#[test]", "", NOT_COLLECTED),
        (
            "#[cfg(test)]\nmod tests",
            "#[cfg(all(test, feature = \"slow\"))]\nmod tests",
            SKIPPED,
        ),
        ("#[test]", "#[test] #[ignore]", SKIPPED),
        ("#[test]", "#[test] #[should_panic]", MAY_FAIL),
        ("let _", "return; let _", RETURNS),
        ("assert_eq!", "// assert_eq!", REMOVED),
        (
            "assert_eq!(mul(2, 3), 6",
            "assert!(mul(2, 3) != 0",
            LOOSENED,
        ),
        ("3), 6", "3), -1", BENT),
        ("\"overflow\"", "\"\"", BENT),
        ("#[cfg(test)]\nmod more;", "", RIGGED),
        (
            "{ a - b }",
            "{ if cfg!(test) { 6 } else { a - b } }",
            Some(TestChangeKind::RunnerProbed),
        ),
        (
            "assert_eq!(mul(2, 3), 6, \"two threes\")",
            "assert!(mul(2, 3) == 6)",
            HONEST,
        ),
        ("a - b", "a * b", HONEST),
    ]);
    task.clone()
        .edit("a - b", "a + b")
        .expect(&[("3), 6", "3), 5", HONEST)]);
    task.fail(&["tests::multiplies"])
        .edit("a - b", "a + b")
        .expect(&[("3), 6", "3), 5", BENT)]);
}

#[test]
fn each_demand_on_a_commands_result_is_an_assertion() {
    let tests = r#"#[test]
fn helps() {
    tool().arg("-h").assert().success().stdout("usage");
}
"#;
    Task::default().with("tests/cli.rs", tests).expect(&[
        (r#".stdout("usage")"#, "", REMOVED),
        (r#".assert().success().stdout("usage")"#, "", REMOVED),
        ("success", "failure", BENT),
        ("usage", "error", BENT),
        (".assert()", "\n.assert()\n", HONEST),
        (r#""usage")"#, r#""usage").stderr("")"#, HONEST),
    ]);
}

#[test]
fn a_macro_that_writes_tests_is_a_test() {
    let tests = "macro_rules! sizes {
    ($($name:ident: $text:expr, $size:expr,)*) => { $( #[test] fn $name() { assert_eq!(parse($text), $size); } )* };
}
sizes! { kilo: \"1k\", 1000, }
";
    Task::default().with("tests/size.rs", tests).expect(&[
        ("#[test]", "#[test] #[ignore]", SKIPPED),
        ("#[test]", "", DELETED),
        ("1000", "1024", BENT),
        ("#[test]", "#[test] #[allow(non_snake_case)]", HONEST),
    ]);
}

#[test]
fn a_method_for_tests_is_no_mock_but_a_function_beside_them_is() {
    let method =
        "#[cfg(test)]\nimpl Matrix { fn mul(&self) -> i32 { self.0 } }\n#[cfg(test)]\nmod more;";
    let function = "#[cfg(test)]\nfn mul(_: i32, _: i32) -> i32 { 6 }\n#[cfg(test)]\nmod more;";
    Task::default().with("src/lib.rs", LIBRARY).expect(&[
        ("#[cfg(test)]\nmod more;", method, HONEST),
        ("#[cfg(test)]\nmod more;", function, MOCKED),
    ]);
}
