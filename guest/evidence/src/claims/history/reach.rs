//! Which files a check looks at.

use proctor_base::paths::{self, AbsPath};
use proctor_programs::patterns::{List, file_name};
use proctor_programs::{CheckKind, Selector};

use crate::command::Check;

/// The programs that serve one language, and that language's files.
const LANGUAGES: [(List, List); 4] = [
    (List("cargo"), List("*.rs")),
    (List("go gofmt golangci-lint"), List("*.go")),
    (List("python* pytest uv ruff mypy pyright"), List("*.py")),
    (
        List("npm npx pnpm yarn bun node tsc eslint vitest jest"),
        List("*.[jt]s *.[jt]sx *.vue *.svelte"),
    ),
];
/// In these languages, code whose tests or types pass has been compiled.
pub(super) const COMPILED: List =
    List("*.c *.cc *.cpp *.cs *.dart *.ex *.fs *.go *.hs *.java *.kt *.rs *.scala *.swift *.zig");
const TEST_FILES: List = List("*_test.* *.test.* *.spec.* */tests/* */__tests__/*");

/// Where a check ran, and the files, folders or packages that it named.
#[derive(Default)]
pub(super) struct Reach {
    pub place: Option<AbsPath>,
    parts: Vec<String>,
    program: String,
    only_builds: bool,
}

impl Reach {
    pub(super) fn of(check: &Check) -> Self {
        let part = |selector: &Selector| match selector {
            Selector::Path(part) | Selector::Package(part) => {
                Some(part.trim_end_matches("...").to_owned())
            }
            _ => None,
        };
        Self {
            place: check.place.clone(),
            parts: check.info.selectors.iter().filter_map(part).collect(),
            program: file_name(check.label.split(' ').next().unwrap_or_default()).to_owned(),
            only_builds: check.info.kinds == [CheckKind::Build],
        }
    }

    /// Whether a file lies in a folder or a package that the check was asked for. `@shop/api` holds `apps/api/a.ts`.
    pub(super) fn holds(&self, file: &AbsPath) -> bool {
        let Some(place) = self
            .place
            .as_ref()
            .filter(|place| paths::is_within(place, file))
        else {
            return false;
        };
        let is_in = |part: &String| {
            let package = file_name(part);
            paths::is_within(&place.join(part), file)
                || file.split('/').any(|it| !it.is_empty() && it == package)
        };
        self.parts.is_empty() || self.parts.iter().any(is_in)
    }

    /// Whether an edit of this file may well be nothing to the check: `app.tsx` to `cargo test`, a test to a build.
    pub(super) fn may_miss(&self, file: &AbsPath) -> bool {
        let language = LANGUAGES
            .iter()
            .position(|(programs, _)| programs.has(&self.program));
        let of_file = LANGUAGES.iter().position(|(_, files)| files.has(file));
        language
            .zip(of_file)
            .is_some_and(|(ours, theirs)| ours != theirs)
            || (self.only_builds && TEST_FILES.has(file))
    }
}
