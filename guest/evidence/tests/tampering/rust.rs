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
