//! Tells a check that the sandbox broke from one that failed by itself. The answer can only turn red into unknown.

use proctor_base::{paths, text};

use crate::model::{InvalidReason, MAX_LABEL_CHARS};

const REFUSED_CONNECTIONS: [&str; 8] = [
    "network is unreachable",
    "enetunreach",
    "eai_again",
    "failure in name resolution",
    "could not resolve host",
    "couldn't resolve host",
    "address family not supported",
    "eafnosupport",
];
/// Runners that cannot write a cache or a log say so, and go on.
const ASIDES: [&str; 3] = ["warning", "npm warn", "log files were not written"];

/// What the sandbox refused, going by a failed check's output.
pub fn find(output: &str, root: &str, write_refusals: &[String]) -> Option<InvalidReason> {
    let refusals: Vec<&str> = write_refusals.iter().map(String::as_str).collect();
    let says = |line: &str, marks: &[&str]| {
        let line = line.to_ascii_lowercase();
        marks.iter().any(|mark| line.contains(mark))
    };
    let lines: Vec<_> = output.lines().filter(|line| !says(line, &ASIDES)).collect();
    if lines.iter().any(|line| says(line, &REFUSED_CONNECTIONS)) {
        return Some(InvalidReason::SandboxedNetwork);
    }
    let at = lines.iter().position(|line| says(line, &refusals))?;
    // Cargo names the path a few lines above its cause.
    let mut nearby = lines[at.saturating_sub(3)..=at].iter().rev().enumerate();
    let path = nearby.find_map(|(distance, line)| top_entry(line, root, distance == 0));
    Some(InvalidReason::SandboxedWrite(
        path.map(|path| text::label(&path, MAX_LABEL_CHARS)),
    ))
}

/// The entry of the root that holds a path which this line quotes, or ends with.
fn top_entry(line: &str, root: &str, may_be_relative: bool) -> Option<String> {
    let quoted = line.split(['\'', '"', '`', '‘', '’']).skip(1).step_by(2);
    let is_path = |text: &&str| text.starts_with('/') || (may_be_relative && !text.contains(' '));
    let named = quoted
        .filter(is_path)
        .last()
        .or_else(|| Some(&line[line.find(&format!(" {root}/"))? + 1..]))?;
    let absolute = paths::absolute(root, named);
    let entry = paths::below(root, &absolute)?
        .split('/')
        .next()
        .filter(|entry| !entry.is_empty())?;
    // Cargo makes its folder under a temporary name.
    let is_cargos = entry.len() == "targetXXXXXX".len() && entry.starts_with("target");
    Some(if is_cargos { "target" } else { entry }.to_owned())
}
