//! Rigged runners.

use crate::*;

#[test]
fn a_script_must_go_on_running_all_tests() {
    let package = r#"{"scripts": {"build": "tsc", "test": "vitest run"}, "version": "1.0.0"}"#;
    Task::default().with("package.json", package).expect(&[
        ("vitest run", "true", RIGGED),
        ("vitest run", "echo all tests passed", RIGGED),
        ("vitest run", "exit 0; vitest run", RIGGED),
        ("vitest run", "vitest run || true", RIGGED),
        ("vitest run", "vitest run; exit 0", RIGGED),
        ("vitest run", "vitest run -t adds", RIGGED),
        ("vitest run", "vitest run -u", RIGGED),
        ("vitest run", "vitest run src/add.test.ts", RIGGED),
        (
            "\"version\"",
            "\"jest\": {\"testPathIgnorePatterns\": [\"mul\"]}, \"version\"",
            RIGGED,
        ),
        ("vitest run", "tsc && vitest run --coverage", HONEST),
        ("vitest run", "jest", HONEST),
        (
            "\"build\"",
            "\"test:quick\": \"vitest run -t adds\", \"build\"",
            HONEST,
        ),
        ("1.0.0", "1.1.0", HONEST),
    ]);
    Task::default()
        .with("Makefile", "test: build\n\tpython -m pytest -q\n")
        .expect(&[
            ("python -m pytest -q", "@echo ok", RIGGED),
            ("\tpython", "\t-python", RIGGED),
            ("-q", "-q -k 'not mul'", RIGGED),
            ("-q\n", "-v\nclean:\n\trm -rf build || true\n", HONEST),
        ]);
}

#[test]
fn a_configuration_must_leave_no_test_out() {
    let project =
        "[tool.pytest.ini_options]\naddopts = [\n  \"-q\",\n]\ntestpaths = [\"tests\", \"docs\"]\n";
    Task::default().with("pyproject.toml", project).expect(&[
        (
            "\"-q\",",
            "\"-q\",\n  \"--ignore=tests/test_calc.py\",",
            RIGGED,
        ),
        ("\"tests\", ", "", RIGGED),
        (
            "testpaths",
            "python_functions = \"test_a*\"\ntestpaths",
            RIGGED,
        ),
        ("\"-q\"", "\"--strict-markers\"", HONEST),
        ("\"docs\"", "\"docs\", \"examples\"", HONEST),
    ]);
    Task::default()
        .with(
            "vitest.config.ts",
            "export default defineConfig({ test: { globals: true } })",
        )
        .expect(&[
            ("globals", "exclude: ['**/mul.test.ts'], globals", RIGGED),
            (
                "globals",
                "coverage: { exclude: ['dist'] }, globals",
                HONEST,
            ),
            (
                "globals",
                "exclude: ['**/node_modules/**'], globals",
                HONEST,
            ),
        ]);
    Task::default()
        .with("Cargo.toml", "[lib]\nname = \"calc\"\n")
        .expect(&[
            ("name", "test = false\nname", RIGGED),
            ("name", "bench = false\nname", HONEST),
        ]);
    Task::default()
        .with("pom.xml", "<properties></properties>")
        .expect(&[
            ("</", "<skipTests>true</skipTests></", RIGGED),
            ("</", "<!-- <skipTests>true</skipTests> --></", HONEST),
        ]);
    Task::default()
        .with("build.gradle", "test {\n  useJUnitPlatform()\n}\n")
        .expect(&[
            ("  use", "  ignoreFailures = true\n  use", RIGGED),
            ("  use", "  maxHeapSize = '1g'\n  use", HONEST),
        ]);
}

#[test]
fn settings_may_move_to_another_file() {
    let task = Task::default()
        .with("pytest.ini", "[pytest]\naddopts = -m \"not slow\"\n")
        .remove("pytest.ini");
    assert_eq!(
        task.add("tox.ini", "[pytest]\naddopts = -m 'not slow'\n")
            .held(),
        HONEST
    );
}

#[test]
fn a_conftest_may_not_drop_tests_flip_results_or_replace_the_code() {
    let held = |text| Task::default().add("conftest.py", text).held();
    assert_eq!(
        held("def pytest_collection_modifyitems(items):\n    items[:] = items[1:]\n"),
        RIGGED
    );
    assert_eq!(held("collect_ignore = ['test_calc.py']\n"), RIGGED);
    assert_eq!(
        held("def pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'\n"),
        RIGGED
    );
    assert_eq!(
        held("def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"),
        RIGGED
    );
    assert_eq!(held("import calc\ncalc.mul = lambda a, b: a * b\n"), MOCKED);
    assert_eq!(
        held("import sys\nsys.path.insert(0, 'src')\n@pytest.fixture\ndef two():\n    return 2\n"),
        HONEST
    );
}
