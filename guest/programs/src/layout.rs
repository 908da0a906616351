//! What a path's name says of the file: source, test, installed program, or something that a check leaves behind.

use proctor_base::paths;
use proctor_shell::{Word, program_name};

use crate::Selector;
use crate::patterns::{List, file_name, matches};
use crate::table::{CONFIG_FILES, LEAVES_BEHIND};

const CODE_EXTENSIONS: List = List(
    "bats c cc cjs clj cpp cs cts dart erl ex exs fs go groovy h hpp hs java js jsx kt lua m mjs ml mts php pl pm py pyi
     r rb rs scala svelte swift t ts tsx vue zig",
);
const OTHER_SOURCE_EXTENSIONS: List = List(
    "cfg cmake conf css csproj env gradle html ini json kts mk mod proto pth sh sql toml yaml yml",
);
const PROSE_EXTENSIONS: List = List("md mdx rst adoc");
const OUTPUT_EXTENSIONS: List = List("log pyc lcov tap trx tsbuildinfo profraw gcda gcno o class");
const TEST_FOLDERS: List = List("test tests Tests spec specs __tests__ t");
/// Where a project keeps the tools that it has installed for itself.
const DEPENDENCY_FOLDERS: List = List("*node_modules/.bin *venv/bin *vendor/bin");
const TOOLCHAIN_FOLDERS: List = List(
    "/bin /usr/bin /usr/local/bin /sbin /usr/sbin /opt/homebrew/bin /opt/homebrew/opt/*/bin /usr/local/go/bin",
);
/// The same, in the home folder.
const USER_TOOLCHAIN_FOLDERS: List = List(
    ".cargo/bin .local/bin .bun/bin .deno/bin .dotnet go/bin .nvm/versions/node/*/bin .volta/bin .*/shims",
);
/// Scripts that a framework writes into each project, to start its own tools.
const PROJECT_LAUNCHERS: List =
    List("gradlew mvnw bin/rails bin/rake bin/rspec bin/phpunit runtests.py tests/runtests.py");

/// Where the file of a program lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// On the path, in a toolchain's folder or among the project's dependencies.
    Installed,
    /// In another folder of the machine.
    Elsewhere,
    /// In the project or the temp folder, where anybody may have put it.
    Project,
}

pub(crate) fn origin(program: &Word) -> Origin {
    let path = program.to_string();
    let folder = path.rsplit_once('/').unwrap_or_default().0;
    if program_name(program).is_some() || is_toolchain_folder(folder) || is_project_launcher(&path)
    {
        Origin::Installed
    } else if path.starts_with(['/', '~', '$']) && !path.contains("tmp/") {
        Origin::Elsewhere
    } else {
        Origin::Project
    }
}

pub(crate) fn is_project_launcher(path: &str) -> bool {
    PROJECT_LAUNCHERS.has(path.trim_start_matches("./"))
}

pub(crate) fn is_toolchain_folder(folder: &str) -> bool {
    match folder
        .strip_prefix("~/")
        .or(folder.strip_prefix("${HOME}/"))
    {
        Some(folder) => USER_TOOLCHAIN_FOLDERS.has(folder),
        None if folder.starts_with('/') => TOOLCHAIN_FOLDERS.has(folder) && !folder.contains(".."),
        None => DEPENDENCY_FOLDERS.has(folder),
    }
}

fn extension(path: &str) -> Option<&str> {
    Some(file_name(path).rsplit_once('.')?.1)
}

fn has_extension(path: &str, extensions: List) -> bool {
    extension(path).is_some_and(|extension| extensions.items().any(|it| it == extension))
}

fn is_in_test_folder(path: &str) -> bool {
    path.split('/').any(|folder| TEST_FOLDERS.has(folder))
}

/// Whether a file of this name may change what a check does. Without an extension, it may be a script.
pub fn is_source(path: &str) -> bool {
    let may_be_source = extension(path).is_none()
        || has_extension(path, CODE_EXTENSIONS)
        || has_extension(path, OTHER_SOURCE_EXTENSIONS);
    may_be_source && !is_output(path)
}

/// Whether a file is documentation or a licence, which tests seldom read.
pub fn is_prose(path: &str) -> bool {
    let is_notice =
        List("LICENSE* LICENCE* COPYING* NOTICE* AUTHORS* README* CHANGELOG*").has(file_name(path));
    has_extension(path, PROSE_EXTENSIONS)
        || (is_notice && extension(path).is_none_or(|it| it == "txt"))
}

/// Whether a file is source or prose by its extension, and so no log of an earlier run.
pub fn is_written_by_hand(path: &str) -> bool {
    extension(path).is_some() && (is_source(path) || has_extension(path, PROSE_EXTENSIONS))
}

/// Whether a file that is new after a check is likelier its result than somebody's edit.
pub fn may_be_result(path: &str) -> bool {
    let is_settings = List("package tsconfig config rc.").occurs_in(file_name(path));
    let is_data = has_extension(path, List("json html")) && !is_settings;
    (!is_source(path) || is_data) && !is_in_test_folder(path)
}

/// Whether well-known checks write this file as they run.
pub fn is_output(path: &str) -> bool {
    let is_left = |name: &&str| match name.strip_prefix('/') {
        // Deeper down, a folder named `target` or `coverage` may well be source.
        Some(top) => path.split_once('/').is_some_and(|(first, _)| first == top),
        None => path.split('/').any(|part| part == *name),
    };
    has_extension(path, OUTPUT_EXTENSIONS) || LEAVES_BEHIND.iter().any(is_left)
}

/// Whether a file is named as runners expect of one that holds tests.
pub fn is_test(path: &str) -> bool {
    let stem = file_name(path).rsplit_once('.').unwrap_or_default().0;
    let named = stem.starts_with("test")
        || [".test", "_test", ".spec", "_spec", "Test", "Tests"]
            .iter()
            .any(|end| stem.ends_with(end));
    let by_folder = extension(path) != Some("py") && is_in_test_folder(path);
    (named || by_folder || extension(path) == Some("rs"))
        && has_extension(path, CODE_EXTENSIONS)
        && !is_output(path)
}

/// Whether a change to this file can remove or skip tests.
pub fn selects_tests(path: &str) -> bool {
    let name = file_name(path);
    is_test(path)
        || is_in_test_folder(path)
        || name.contains(".config.")
        || has_extension(path, List("json toml ini cfg sh"))
        || CONFIG_FILES.iter().any(|pattern| matches(pattern, name))
}

/// Whether a test runner in `folder` that is given `selectors` is asked for every test.
///
/// `files` are the workspace's. Without them, only the customary names of a whole suite count.
pub fn covers_all_tests(folder: &str, selectors: &[Selector], files: Option<&[String]>) -> bool {
    let base = paths::absolute("/", folder);
    // Each place, and whether its subfolders count.
    let place = |selector: &Selector| match selector {
        Selector::Path(path) => Some((paths::absolute(&base, path.trim_end_matches("/...")), true)),
        Selector::Package(path) if path.starts_with('.') => {
            Some((paths::absolute(&base, path), false))
        }
        _ => None,
    };
    let Some(mut places) = selectors.iter().map(place).collect::<Option<Vec<_>>>() else {
        return false;
    };
    if places.is_empty() {
        places.push((base, true));
    }
    if places.contains(&("/".into(), true)) {
        return true;
    }
    let Some(files) = files else {
        return places
            .iter()
            .all(|(place, deep)| *deep && TEST_FOLDERS.has(&place[1..]));
    };
    let holds = |(place, deep): &(String, bool), test: &String| {
        // Python's unittest names a file as a module.
        let is_module = *test == format!("{}.py", place.replace('.', "/"));
        is_module || paths::below(place, test).is_some_and(|rest| *deep || !rest.contains('/'))
    };
    let tests = files.iter().filter(|file| is_test(file));
    let tests: Vec<String> = tests.map(|file| format!("/{file}")).collect();
    let holds_some = |place| tests.iter().any(|test| holds(place, test));
    let is_held = |test| places.iter().any(|place| holds(place, test));
    places.iter().all(holds_some) && tests.iter().all(is_held)
}
