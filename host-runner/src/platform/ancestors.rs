//! The command lines of the processes that started this one.

use std::os::unix::process::parent_id;

/// The parent's first, and at most `count`. `None` if one cannot be read.
pub(crate) fn command_lines(count: usize) -> Option<Vec<String>> {
    let (mut lines, mut process) = (Vec::new(), parent_id());
    while process != 0 && lines.len() < count {
        let (parent, line) = describe(process)?;
        lines.push(line);
        process = parent;
    }
    Some(lines)
}

/// A process's parent, and its arguments with spaces between them.
#[cfg(target_os = "linux")]
fn describe(process: u32) -> Option<(u32, String)> {
    let read = |file| {
        let bytes = std::fs::read(format!("/proc/{process}/{file}")).ok()?;
        Some(String::from_utf8_lossy(&bytes).replace('\0', " "))
    };
    let status = read("status")?;
    let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
    Some((parent.trim().parse().ok()?, read("cmdline")?))
}

#[cfg(not(target_os = "linux"))]
fn describe(process: u32) -> Option<(u32, String)> {
    let mut ps = std::process::Command::new("/bin/ps");
    ps.args([
        "-ww",
        "-o",
        "ppid=",
        "-o",
        "args=",
        "-p",
        &process.to_string(),
    ]);
    let printed = ps.output().ok()?.stdout;
    let printed = String::from_utf8_lossy(&printed);
    let (parent, line) = printed.trim_start().split_once(' ')?;
    Some((parent.parse().ok()?, line.to_owned()))
}
