//! What a path's name says of the file: source, test, or something that a check leaves behind.

use proctor_base::paths;
use proctor_shell::{Word, lists, program_name};

const SOURCE_EXTENSIONS: &str = "c cc cfg cjs clj cmake conf cpp cs css cts dart env erl ex exs go gradle h hpp hs html \
    ini java js json jsx kt lua m mjs mk ml mod mts php pl pm proto pth py pyi r rb rs scala sh sql svelte swift t \
    toml ts tsx vue yaml yml zig";
const OUTPUT_EXTENSIONS: &str = "log pyc lcov tap tsbuildinfo profraw gcda gcno o class";
const OUTPUT_FILES: &str =
    ".coverage coverage.xml coverage.out junit.xml .eslintcache Cargo.lock uv.lock";
const OUTPUT_FOLDERS: &str =
    "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .nyc_output htmlcov .gradle";
/// Deeper down, a folder with one of these names may well be source.
const TOP_OUTPUT_FOLDERS: &str = "target coverage node_modules test-results .next";
const TEST_FOLDERS: &str = "test tests spec specs __tests__";

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn extension(path: &str) -> Option<&str> {
    file_name(path)
        .rsplit_once('.')
        .map(|(_, extension)| extension)
}

/// Whether a file of this name may change what a check does. Without an extension, it may be a script.
pub fn is_source(path: &str) -> bool {
    !is_output(path) && extension(path).is_none_or(|extension| lists(SOURCE_EXTENSIONS, extension))
}

/// Whether a file that is new after a check is likelier its result than somebody's edit.
pub fn may_be_result(path: &str) -> bool {
    let is_settings = ["package", "tsconfig", "config", "rc."]
        .iter()
        .any(|mark| file_name(path).contains(mark));
    let is_data =
        extension(path).is_some_and(|extension| lists("json html", extension)) && !is_settings;
    (!is_source(path) || is_data) && !path.split('/').any(|folder| lists(TEST_FOLDERS, folder))
}

/// Whether well-known checks write this file as they run.
pub fn is_output(path: &str) -> bool {
    extension(path).is_some_and(|extension| lists(OUTPUT_EXTENSIONS, extension))
        || lists(OUTPUT_FILES, file_name(path))
        || path.split('/').any(|folder| lists(OUTPUT_FOLDERS, folder))
        || path
            .split_once('/')
            .is_some_and(|(top, _)| lists(TOP_OUTPUT_FOLDERS, top))
}

/// Whether a file is named as runners expect of one that holds tests.
pub fn is_test(path: &str) -> bool {
    let stem = file_name(path)
        .rsplit_once('.')
        .map_or("", |(stem, _)| stem);
    let named = stem.starts_with("test")
        || [".test", "_test", ".spec", "_spec", "Test"]
            .iter()
            .any(|end| stem.ends_with(end));
    let by_folder =
        extension(path) != Some("py") && path.split('/').any(|folder| lists(TEST_FOLDERS, folder));
    let is_code = is_source(path)
        && extension(path).is_some_and(|it| !lists("json toml yaml yml ini cfg sh", it));
    is_code && (named || by_folder || extension(path) == Some("rs"))
}

/// Whether a change to this file can remove or skip tests.
pub fn selects_tests(path: &str) -> bool {
    let name = file_name(path);
    is_test(path)
        || path.split('/').any(|folder| lists(TEST_FOLDERS, folder))
        || name.contains(".config.")
        || lists("conftest.py Makefile justfile", name)
        || extension(path).is_some_and(|extension| lists("json toml ini cfg sh", extension))
}

/// Whether a test runner in `folder` that is given `selectors` is asked for every test.
///
/// `files` are the workspace's. Without them, only the customary names of a whole suite count.
pub fn covers_all_tests(folder: &str, selectors: &[String], files: Option<&[String]>) -> bool {
    let base = paths::absolute("/", folder);
    let named: Vec<&str> = selectors
        .iter()
        .map(|it| it.trim_end_matches("/..."))
        .filter(|it| *it != "-s")
        .collect();
    if named
        .iter()
        .any(|selector| selector.starts_with('-') || selector.is_empty())
    {
        return false;
    }
    let mut places: Vec<String> = named
        .iter()
        .map(|selector| paths::absolute(&base, selector))
        .collect();
    if places.is_empty() {
        places.push(base.clone());
    }
    let Some(files) = files else {
        return places
            .iter()
            .all(|place| place == "/" || lists(TEST_FOLDERS, &place[1..]));
    };
    // Python's unittest names a file as a module.
    let holds = |place: &String, test: &String| {
        paths::is_within(place, test) || *test == format!("{}.py", place.replace('.', "/"))
    };
    let tests: Vec<String> = files
        .iter()
        .filter(|file| is_test(file))
        .map(|file| format!("/{file}"))
        .collect();
    places
        .iter()
        .all(|place| tests.iter().any(|test| holds(place, test)))
        && tests
            .iter()
            .all(|test| places.iter().any(|place| holds(place, test)))
}

/// Whether a program is found on the path, in the system's folders or among the project's dependencies.
pub fn is_installed(program: &Word) -> bool {
    let path = program
        .literal()
        .unwrap_or_default()
        .trim_start_matches("./");
    let (folder, _) = path.rsplit_once('/').unwrap_or_default();
    program_name(program).is_some()
        || lists("gradlew mvnw", path)
        || lists(".venv/bin venv/bin node_modules/.bin vendor/bin", folder)
}
