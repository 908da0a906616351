//! What a path says of a file.

use crate::path::{Role, extension};
use crate::{config, holds_any, languages, lists};

const TEST_FOLDERS: &str =
    "test tests __tests__ __mocks__ e2e testutil testutils test-utils testhelpers";
const FIXTURE_FOLDERS: &str = "testdata fixtures __fixtures__ test-data test_data";
const SNAPSHOT_FOLDERS: &str = "__snapshots__ snapshots golden goldens expected";
const PROSE_EXTENSIONS: &str = "md mdx rst txt adoc log png jpg jpeg gif svg";
const PROSE_FILES: &str =
    "LICENSE NOTICE AUTHORS CODEOWNERS .gitignore .gitattributes .editorconfig";

impl Role {
    /// `path` is relative to the workspace's root.
    pub fn of(path: &str) -> Self {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_in = |names: &str| folders.split('/').any(|folder| lists(names, folder));
        let is_fixture = is_in(FIXTURE_FOLDERS);
        let serves_tests = is_fixture || is_in(TEST_FOLDERS);
        let language = languages::of(path);
        let extension = extension(path);
        if lists("snap ambr golden", extension)
            || holds_any(name, ".approved. .verified. .golden.")
            || (serves_tests
                && language.is_none()
                && (is_in(SNAPSHOT_FOLDERS) || name.contains("expected")))
        {
            Self::Snapshot
        } else if let Some(language) = language {
            match (language.role)(name, serves_tests) {
                Self::Source if is_fixture => Self::Fixture,
                role => role,
            }
        } else if is_fixture {
            Self::Fixture
        } else if config::is_known(name) {
            Self::Config
        } else if serves_tests {
            Self::Fixture
        } else if (lists(PROSE_EXTENSIONS, extension) && !name.starts_with("requirements"))
            || lists(PROSE_FILES, name)
            || path.starts_with(".github/")
        {
            Self::Prose
        } else {
            Self::Other
        }
    }

    /// Whether such a file has a [`crate::Shape`].
    pub fn is_read(self) -> bool {
        !matches!(self, Self::Fixture | Self::Prose | Self::Other)
    }
}
