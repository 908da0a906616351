//! The commands that a task runner prints before it runs them.

use proctor_programs::{CheckInfo, describe};
use proctor_shell::Body;

const MAX_COMMANDS: usize = 32;

/// The command in a line such as `$ tsc --noEmit`, `[lint] $ eslint .` or `> vite build`.
pub(crate) fn command(line: &str) -> Option<&str> {
    let after_name = line
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("] "));
    let line = after_name.map_or(line, |(_, rest)| rest);
    line.strip_prefix("$ ").or(line.strip_prefix("> "))
}

/// The checks among the commands that a task runner announced.
pub(super) fn checks(output: &str) -> Vec<CheckInfo> {
    let lines = output.lines().filter_map(command).take(MAX_COMMANDS);
    let scripts: Vec<_> = lines
        .filter_map(|line| proctor_shell::parse(line).ok())
        .collect();
    let commands = scripts.iter().flat_map(|script| script.commands());
    let check = |command: &proctor_shell::Command| match &command.body {
        Body::Simple(simple) => describe(&simple.words).check,
        _ => None,
    };
    commands.filter_map(check).collect()
}
