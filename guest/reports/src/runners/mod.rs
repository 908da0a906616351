//! One file for each test runner. To add one, write its `READER`, add it to `READERS`, and put its real output in
//! `tests/output`.

use serde::{Deserialize, Deserializer};

use crate::parser::{Lines, Reader};
use crate::report::Format;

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

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = String::deserialize(deserializer)?;
        let runners = READERS.iter().map(|reader| Self(reader.id));
        let mut known = runners.chain([Self::JUNIT, Self::NUNIT, Self::TRX, Self::TAP]);
        // The native host and the plugin share a store, and one of them may know more runners.
        Ok(known.find(|format| format.0 == id).unwrap_or(Self("other")))
    }
}
