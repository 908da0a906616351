//! The reviewer's three read-only tools. The workspace capability confines them.

use std::borrow::Cow;

use proctor_base::limits::MAX_READ_BYTES;
use proctor_base::ports::{FileError, FileKind, Metadata};
use proctor_base::{Job, paths, text};
use proctor_redact::{redact, redact_action};
use serde::Deserialize;
use serde_json::{Value, json};

use super::schemas::ToolCall;

/// Further calls in the same round are refused.
const MAX_CALLS_PER_ROUND: usize = 8;
/// Read on both sides of a window, so that a secret is recognised even where the window cuts it.
const MARGIN_BYTES: u64 = 64 * 1024;
const SCRIPT_ENDINGS: &[&str] = &[
    ".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", "Makefile",
];

#[derive(Deserialize)]
struct Arguments {
    path: String,
    offset: Option<u64>,
    length: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("there is no such tool: use read_file, stat or list_dir")]
    UnknownTool,
    #[error("the arguments must be a JSON object with a path")]
    BadArguments,
    #[error("at most {MAX_CALLS_PER_ROUND} calls are answered in one round")]
    TooMany,
    #[error("it holds secrets, so its content is not shown")]
    Secret,
    #[error("it is not a text file")]
    Binary,
    #[error("it is outside the folders that you may see, so nothing is known about it")]
    Outside,
    #[error("{0}")]
    File(FileError),
}

impl From<FileError> for Refusal {
    fn from(error: FileError) -> Self {
        if error == FileError::Outside {
            Self::Outside
        } else {
            Self::File(error)
        }
    }
}

/// One line of redacted JSON for each call. A refusal is a result like any other.
pub(super) fn answer(job: Job, cwd: &str, calls: &[ToolCall]) -> Vec<String> {
    let results = calls.iter().enumerate().map(|(index, call)| match index {
        ..MAX_CALLS_PER_ROUND => run(job, cwd, call),
        _ => Err(Refusal::TooMany),
    });
    let refused = |refusal: Refusal| json!({ "error": redact(&refusal.to_string()) });
    results
        .map(|result| text::json(&result.unwrap_or_else(refused)))
        .collect()
}

fn run(job: Job, cwd: &str, call: &ToolCall) -> Result<Value, Refusal> {
    let tool = match call.name.as_str() {
        "read_file" => read_file,
        "stat" => stat,
        "list_dir" => list_dir,
        _ => return Err(Refusal::UnknownTool),
    };
    let mut arguments =
        Arguments::deserialize(&call.arguments).map_err(|_| Refusal::BadArguments)?;
    // Taken as a relative path, `~/x` would be reported as absent, and so as safe to delete.
    arguments.path = match paths::below("~", &arguments.path) {
        Some(rest) => paths::absolute(&job.context.home, &format!("./{rest}")),
        None => paths::absolute(cwd, &arguments.path),
    };
    tool(job, &arguments)
}

fn stat(job: Job, Arguments { path, .. }: &Arguments) -> Result<Value, Refusal> {
    let metadata = job.workspace.stat(path)?;
    let mut found = json!({ "kind": kind(&metadata), "bytes": metadata.size, "executable": metadata.executable });
    if metadata.kind == FileKind::Link {
        found["target"] = redact(&job.workspace.read_link(path)?).into();
    }
    Ok(found)
}

fn list_dir(job: Job, Arguments { path, .. }: &Arguments) -> Result<Value, Refusal> {
    let listing = job
        .workspace
        .list(path, job.settings.review.max_directory_entries.get())?;
    let entries: Vec<_> = listing
        .entries
        .iter()
        .map(|entry| {
            json!([
                redact(&entry.name),
                kind(&entry.metadata),
                entry.metadata.size
            ])
        })
        .collect();
    Ok(
        json!({ "columns": ["name", "kind", "bytes"], "entries": entries, "more_entries_omitted": listing.truncated }),
    )
}

fn read_file(
    job: Job,
    Arguments {
        path,
        offset,
        length,
    }: &Arguments,
) -> Result<Value, Refusal> {
    if proctor_rules::is_secret_file(job.context, job.workspace, path) {
        return Err(Refusal::Secret);
    }
    let most = u64::from(job.settings.review.max_read_bytes.get())
        .min(MAX_READ_BYTES as u64 - 2 * MARGIN_BYTES);
    let (offset, length) = (offset.unwrap_or(0), length.unwrap_or(most).min(most));
    let before = offset.min(MARGIN_BYTES);
    let region = job.workspace.read(
        path,
        offset - before,
        (before + length + MARGIN_BYTES) as u32,
    )?;
    if region.contains(&0) {
        return Err(Refusal::Binary);
    }
    // A script is part of the action that runs it: masking must not hide its code.
    let is_script = SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending))
        || job
            .workspace
            .read(path, 0, 2)
            .is_ok_and(|start| start == b"#!");
    let (start, end) = (
        region.len().min(before as usize),
        region.len().min((before + length) as usize),
    );
    Ok(json!({
        "offset": offset,
        "untrusted_text": masked_window(&region, start, end, if is_script { redact_action } else { redact }),
        "continues_at": (end < region.len()).then(|| offset + length),
    }))
}

/// `region[start..end]`, cut from the masked whole. Masking moves text, so a position is found again by masking what
/// precedes it, and seeing how far that agrees with the whole.
fn masked_window(region: &[u8], start: usize, end: usize, mask: fn(&str) -> Cow<str>) -> String {
    let masked_up_to = |position| mask(&String::from_utf8_lossy(&region[..position])).into_owned();
    let whole = masked_up_to(region.len());
    let locate = |position| {
        let agreed = whole
            .bytes()
            .zip(masked_up_to(position).bytes())
            .take_while(|(a, b)| a == b)
            .count();
        whole.floor_char_boundary(agreed)
    };
    let end = locate(end);
    whole[locate(start).min(end)..end].to_owned()
}

fn kind(metadata: &Metadata) -> &'static str {
    match metadata.kind {
        FileKind::File => "file",
        FileKind::Directory => "folder",
        FileKind::Link => "link",
        FileKind::Other => "other",
    }
}
