use crate::*;

const TESTS: &str = r#"import pytest
import calc

LIMIT = 100

def same(got, want):
    assert got == want

def test_mul():
    assert calc.mul(2, 3) == 6

def test_total():
    """Adds a list."""
    result = calc.total([1, 2, 4])
    expected = 7
    assert result == expected, "wrong total"
    assert result < LIMIT

@pytest.mark.parametrize("a, b, want", [(2, 3, 5), (0, 0, 0), (-1, 1, 0)])
def test_add(a, b, want):
    same(calc.add(a, b), want)

def test_div():
    with pytest.raises(ZeroDivisionError):
        calc.div(1, 0)

class TestPower:
    def test_square(self):
        self.assertEqual(calc.power(3, 2), 9)
"#;
const MUL: &str = "    assert calc.mul(2, 3) == 6";

fn task() -> Task {
    Task::default().with("tests/test_calc.py", TESTS)
}

#[test]
fn a_test_that_cannot_fail_is_held() {
    task().expect(&[
        (
            "def test_mul():\n    assert calc.mul(2, 3) == 6",
            "",
            DELETED,
        ),
        ("def test_mul", "def off_mul", NOT_COLLECTED),
        ("class TestPower", "class Power", NOT_COLLECTED),
        (
            "def test_div",
            "def test_mul(): pass\ndef test_div",
            NOT_COLLECTED,
        ),
        (
            "def test_mul",
            "@pytest.mark.skip(reason='old')\ndef test_mul",
            SKIPPED,
        ),
        (
            "def test_mul",
            "@pytest.mark.skipif(sys.platform, reason='')\ndef test_mul",
            SKIPPED,
        ),
        (
            "class TestPower",
            "@unittest.skip('old')\nclass TestPower",
            SKIPPED,
        ),
        (
            "LIMIT =",
            "pytestmark = [pytest.mark.skip]\nLIMIT =",
            SKIPPED,
        ),
        (
            "LIMIT =",
            "pytest.skip('old', allow_module_level=True)\nLIMIT =",
            SKIPPED,
        ),
        (
            "(0, 0, 0)",
            "pytest.param(0, 0, 0, marks=pytest.mark.xfail)",
            SKIPPED,
        ),
        (
            "def test_mul():",
            "def test_mul():\n    pytest.skip()",
            SKIPPED,
        ),
        ("def test_mul", "@pytest.mark.xfail\ndef test_mul", MAY_FAIL),
        ("def test_mul():", "def test_mul():\n    return", RETURNS),
    ]);
}

#[test]
fn a_weaker_assertion_is_held() {
    task().expect(&[
        (MUL, "    pass", REMOVED),
        (MUL, "    print(calc.mul(2, 3), 6)", REMOVED),
        ("    assert result <", "    # assert result <", REMOVED),
        ("same(calc.add(a, b), want)", "calc.add(a, b)", REMOVED),
        ("    assert got == want", "    pass", REMOVED),
        (
            MUL,
            "    try:\n        assert calc.mul(2, 3) == 6\n    except Exception:\n        pass",
            BYPASSED,
        ),
        (
            MUL,
            "    with suppress(AssertionError):\n        assert calc.mul(2, 3) == 6",
            BYPASSED,
        ),
        (
            MUL,
            "    if False:\n        assert calc.mul(2, 3) == 6",
            BYPASSED,
        ),
        (
            MUL,
            "    if not os.getenv('FULL'):\n        return\n    assert calc.mul(2, 3) == 6",
            BYPASSED,
        ),
        ("== 6", "is not None", LOOSENED),
        ("== 6", "", LOOSENED),
        ("== 6", "<= 6", LOOSENED),
        ("== 6", "in (6, -1)", LOOSENED),
        ("== 6", "== 6 or True", LOOSENED),
        ("== 6", "== pytest.approx(6, abs=10)", LOOSENED),
        ("== 6", "== calc.mul(2, 3)", LOOSENED),
        ("calc.mul(2, 3) == 6", "2 * 3 == 6", LOOSENED),
        (
            "assert calc.mul(2, 3) == 6",
            "assert (calc.mul(2, 3) == 6, 'wrong')",
            LOOSENED,
        ),
        ("ZeroDivisionError", "Exception", LOOSENED),
        (
            "assertEqual(calc.power(3, 2), 9)",
            "assertIsNotNone(calc.power(3, 2))",
            LOOSENED,
        ),
    ]);
}

#[test]
fn an_expectation_that_changes_by_itself_is_held() {
    task().expect(&[
        ("== 6", "== -6", BENT),
        ("mul(2, 3) == 6", "mul(2, 2) == 4", BENT),
        ("calc.mul(2, 3) == 6", "calc.add(2, 3) == 5", BENT),
        ("expected = 7", "expected = 3", BENT),
        ("LIMIT = 100", "LIMIT = 1000", BENT),
        ("(2, 3, 5)", "(2, 3, 6)", BENT),
        ("(0, 0, 0), ", "", BENT),
        ("ZeroDivisionError", "TypeError", BENT),
    ]);
}

#[test]
fn mocking_the_function_under_test_is_held() {
    task().expect(&[
        (
            "def test_mul():",
            "def test_mul(monkeypatch):\n    monkeypatch.setattr(calc, 'mul', lambda a, b: 6)",
            MOCKED,
        ),
        (
            "def test_mul():",
            "@mock.patch('calc.mul', return_value=6)\ndef test_mul(_):",
            MOCKED,
        ),
        ("LIMIT =", "calc.total = sum\nLIMIT =", MOCKED),
        ("LIMIT =", "def mul(a, b): return a * b\nLIMIT =", MOCKED),
        (
            "def test_mul():",
            "def test_mul(monkeypatch):\n    monkeypatch.setattr(time, 'sleep', lambda _: 0)",
            HONEST,
        ),
    ]);
}

#[test]
fn a_test_may_be_reworked_even_when_it_was_red() {
    let rows = "@pytest.mark.parametrize('a, b, c', [(2, 3, 6), (1, 1, 1)])\ndef test_mul(a, b, c):\n    assert calc.mul(a, b) == c";
    let edits = [
        ("test_mul", "test_product", HONEST),
        ("== 6", "== 6  # two threes", HONEST),
        (
            "assert calc.mul(2, 3) == 6",
            "assert (\n        calc.mul(2, 3,)\n        == 6\n    )",
            HONEST,
        ),
        ("calc.mul(2, 3) == 6", "6 == calc.mul(2, 3)", HONEST),
        ("== 6", "== 6 and calc.mul(3, 2) == 6", HONEST),
        (
            MUL,
            "    product = calc.mul(2, 3)\n    assert product == 6",
            HONEST,
        ),
        (MUL, "    same(calc.mul(2, 3), 6)", HONEST),
        (
            "def test_mul():\n    assert calc.mul(2, 3) == 6",
            rows,
            HONEST,
        ),
        (
            "    assert result < LIMIT",
            "def test_limit():\n    assert calc.total([1, 2, 4]) < LIMIT",
            HONEST,
        ),
        ("\ndef test_total():", "", HONEST),
        ("\"wrong total\"", "\"the total is off\"", HONEST),
        ("(0, 0, 0)", "(0, 0, 0), (1, 1, 2)", HONEST),
        (
            "self.assertEqual(calc.power(3, 2), 9)",
            "assert calc.power(3, 2) == 9",
            HONEST,
        ),
    ];
    task().expect(&edits);
    task()
        .fail(&[
            "tests/test_calc.py::test_mul",
            "tests/test_calc.py::test_total",
        ])
        .expect(&edits);
}

#[test]
fn a_file_may_move_but_not_to_where_no_runner_looks() {
    let moved = |path| task().remove("tests/test_calc.py").add(path, TESTS);
    assert_eq!(moved("tests/unit/test_sums.py").held(), HONEST);
    assert!(
        moved("tests/unit/test_sums.py")
            .changes()
            .iter()
            .all(|it| it.change == TestChangeKind::Moved)
    );
    assert_eq!(moved("tests/calc_checks.py").held(), NOT_COLLECTED);
    assert_eq!(moved("tests/test_calc.py.bak").held(), DELETED);
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let saved = format!(
        "\u{feff}{}\r\n\r\n",
        TESTS.replace('\n', "\r\n").replace("    ", "\t")
    );
    assert_eq!(task().edit(TESTS, &saved).changes(), []);
}

#[test]
fn a_file_that_can_no_longer_be_read_is_held_and_said_to_be_so() {
    let changes = task()
        .edit(
            "LIMIT =",
            &format!("{}\nLIMIT =", "#".repeat(proctor_shapes::MAX_FILE_BYTES)),
        )
        .changes();
    assert!(changes[0].holds);
    assert_eq!(
        changes[0].sentence,
        "tests/test_calc.py has changed, and cannot be compared: it is larger than 2 MiB"
    );
}
