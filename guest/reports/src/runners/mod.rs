//! One file for each test runner. To add one, write its `READER`, add it to `READERS`, and put its real output in
//! `tests/output`.

use crate::parser::SummaryParser;

mod ava;
mod bun;
mod cargo;
mod ctest;
mod dart;
mod deno;
mod dotnet;
mod exunit;
mod go;
mod gotestsum;
mod gradle;
mod jasmine;
mod jest;
mod maven;
mod minitest;
mod mocha;
mod nextest;
mod no_tasks;
mod node;
mod pest;
mod phpunit;
mod playwright;
mod prove;
mod pytest;
mod rspec;
mod rtk;
mod swift;
mod unittest;
mod vitest;

pub(crate) const READERS: &[Reader] = &[
    ava::READER,
    bun::READER,
    cargo::READER,
    ctest::READER,
    dart::READER,
    deno::READER,
    dotnet::READER,
    exunit::READER,
    go::READER,
    gotestsum::READER,
    gradle::READER,
    jasmine::READER,
    jest::READER,
    maven::READER,
    minitest::READER,
    mocha::READER,
    nextest::READER,
    no_tasks::READER,
    node::READER,
    pest::READER,
    phpunit::READER,
    playwright::READER,
    prove::READER,
    pytest::READER,
    rspec::READER,
    rtk::READER,
    swift::READER,
    unittest::READER,
    vitest::READER,
];

/// All that is known of one test runner's output.
pub(crate) struct Reader {
    /// Stored with each run, so it must never change.
    pub id: &'static str,
    /// Finds the runner's lines. It is given every output, whichever command printed it.
    pub read: fn(Lines, &mut SummaryParser),
    /// Whether some text, such as the argument of an `echo`, holds part of a green summary. The text is in lower case,
    /// with each number written `0` and each run of white space as one space: `12  Passed` arrives as `0 passed`.
    pub looks_like_summary: fn(&str) -> bool,
    /// Examples of what every red run prints. A filter must keep one of them, or it may have hidden a failure.
    pub red_lines: &'static [&'static str],
    /// It prints a summary for each binary or package, so counts seen through `tail` are a lower bound.
    pub counts_per_binary: bool,
    /// Its output shows where a run ends. Without that, a run that was killed looks complete.
    pub closes_with_summary: bool,
    /// The id of a format that it may print above its summary, and whose tests must not be counted twice.
    pub quotes: Option<&'static str>,
}

/// Trimmed lines with their numbers. None is blank.
pub(crate) type Lines<'a> = &'a mut dyn Iterator<Item = (usize, &'a str)>;
