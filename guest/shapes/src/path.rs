//! The parts of a path, and the roles that a file can have.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Code in a known language. Rust's may have tests inside.
    Source,
    /// Named as runners expect of a file with tests.
    Tests,
    /// Other code that serves the tests, such as `conftest.py`.
    Support,
    /// It may tell a runner what to run.
    Config,
    /// Stored expectations.
    Snapshot,
    /// Other files that serve the tests, and tests in other languages.
    Fixture,
    /// Documents, pictures and CI workflows: no test's result depends on them.
    Prose,
    /// Anything else. Any change to it counts as a change of the source.
    Other,
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, it)| it)
}

/// `calc` for `../src/calc.test.js`.
pub fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}
