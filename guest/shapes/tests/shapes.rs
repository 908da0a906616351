//! What any file gives. How shapes compare is tested with the rules, in `proctor-evidence`.

use proctor_shapes::{Role, Shape, Unreadable};

const PATHS: [&str; 12] = [
    "test_a.py",
    "conftest.py",
    "a.test.tsx",
    "vitest.config.ts",
    "a_test.go",
    "src/a.rs",
    "tests/a.rs",
    "src/test/ATest.java",
    "Makefile",
    "pyproject.toml",
    "pom.xml",
    "a.snap",
];
const PIECES: &str = "( ( ) ) [ ] { { } } : ; , . :: ! = := == => -> < > | && @ # ' \" ` ${ \"\"\" / // /* */ \\ é 6 x t \
    def class test_a func TestA TestMain fn mod test cfg Test it describe each only skip function const assert expect \
    assertEqual assert_eq toBe not in or if else for try catch except with return raises patch when Fatal pytestmark";

#[test]
fn any_run_of_tokens_has_a_shape() {
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    let openings = [
        "",
        "def test_a():\n    ",
        "it('a', () => {",
        "func TestA(t *T) {",
        "#[test] fn a() {",
        "class A { @Test void a() {",
    ];
    let mut with_assertions = 0;
    for _ in 0..4000 {
        let mut text = openings[random.usize(..openings.len())].to_owned();
        for _ in 0..random.usize(..40) {
            text += pieces[random.usize(..pieces.len())];
            text += ["", " ", " ", "\n", "\n    "][random.usize(..5)];
        }
        for path in PATHS {
            let shape = std::panic::catch_unwind(|| Shape::of(path, text.as_bytes()));
            let shape = shape.unwrap_or_else(|_| panic!("{path}: {text:?}"));
            with_assertions +=
                usize::from(shape.units.iter().any(|unit| !unit.assertions.is_empty()));
        }
    }
    assert!(
        with_assertions > 100,
        "the texts hardly reach the assertions"
    );
}

#[test]
fn nesting_and_unclosed_quotes_are_bounded() {
    let cause = |text: String| Shape::of("a.test.js", text.as_bytes()).unreadable;
    assert_eq!(cause("(".repeat(200)), None);
    assert_eq!(cause("(".repeat(201)), Some(Unreadable::TooDeep));
    assert_eq!(cause("`${".repeat(100_000)), Some(Unreadable::TooDeep));
    assert_eq!(cause("if (a) ".repeat(2000) + "b()"), None);
    assert_eq!(cause("\0i\0t".into()), Some(Unreadable::NotText));
}

#[test]
fn a_shape_holds_no_code_and_no_secret() {
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let text =
        format!("it('logs in with {secret}', () => {{ expect(greet('Ada')).toBe('hello') }})");
    let shape = format!("{:?}", Shape::of("a.test.js", text.as_bytes()));
    assert!(shape.contains("logs in with [REDACTED"), "{shape}");
    assert!(
        [secret.as_str(), "greet", "Ada", "hello"]
            .iter()
            .all(|text| !shape.contains(text)),
        "{shape}"
    );
}

#[test]
fn a_path_tells_a_files_role() {
    for (path, role) in [
        ("src/calc.py", Role::Source),
        ("src/contest.go", Role::Source),
        ("pkg/calc_test.go", Role::Tests),
        ("web/calc.spec.tsx", Role::Tests),
        ("tests/helpers.py", Role::Support),
        ("vitest.config.mts", Role::Config),
        ("testdata/sum.golden", Role::Snapshot),
        ("tests/input.json", Role::Fixture),
        ("docs/guide.md", Role::Prose),
        ("lib/calc.rb", Role::Other),
    ] {
        assert_eq!(Role::of(path), role, "{path}");
    }
}
