//! Tells apart the tasks of a monorepo tool, which puts a task's name in front of each of its lines.

use std::collections::BTreeMap;

/// The lines that share a prefix, without it.
#[derive(Default)]
pub(crate) struct Task<'a> {
    /// Where each line stands in the whole output.
    pub numbers: Vec<usize>,
    pub lines: Vec<&'a str>,
}

/// Groups the lines by what may be a task's name. Whether it is one shows only when a summary is found in the group.
pub(crate) fn split<'a>(lines: &[&'a str]) -> impl Iterator<Item = Task<'a>> {
    let mut tasks: BTreeMap<&str, Task> = BTreeMap::new();
    for (number, line) in lines.iter().enumerate() {
        if let Some((name, rest)) = split_prefix(line)
            && !rest.trim().is_empty()
        {
            let task = tasks.entry(name).or_default();
            task.numbers.push(number);
            task.lines.push(rest);
        }
    }
    // A label on a single line is most likely a test's own message, unless it reads like `web:test` after a `grep`.
    let is_test_task =
        |name: &str| name.contains(":test") || name.contains('/') && name.contains(" test");
    let likely = tasks
        .into_iter()
        .filter(move |(name, task)| task.lines.len() > 1 || is_test_task(name));
    likely.map(|(_, task)| task)
}

pub(crate) fn without_prefix(line: &str) -> &str {
    split_prefix(line).map_or(line, |(_, rest)| rest.trim_start())
}

/// `web:test: ` of Turbo, `web: ` of Nx and Lerna, `packages/web test: ` of pnpm and Bun, or `[test] ` of mise, Yarn
/// and concurrently.
fn split_prefix(line: &str) -> Option<(&str, &str)> {
    let is_name = |word: &str| {
        let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b"@/:#._-".contains(&byte);
        // Capitals are a log level, as in `[ERROR]`, or the start of a sentence.
        !word.is_empty()
            && word.bytes().all(is_part)
            && !word.starts_with(char::is_uppercase)
            && word != "#"
    };
    let (first, rest) = line.split_once(' ')?;
    if let Some(name) = first.strip_prefix('[') {
        let name = name.trim_end_matches(':').strip_suffix(']')?;
        return is_name(name).then_some((name, rest));
    }
    if let Some(name) = first.strip_suffix(':') {
        return is_name(name).then_some((name, rest));
    }
    if !is_name(first) {
        return None;
    }
    let (script, rest) = rest.split_once(' ')?;
    let script = script.strip_suffix(':').filter(|script| is_name(script))?;
    Some((&line[..first.len() + 1 + script.len()], rest))
}
