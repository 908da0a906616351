//! The capabilities as traits. They mirror `wit/capabilities.wit`, which documents each item.

use crate::Result;
use crate::grants::StandingRule;
pub use crate::store::*;

pub trait Clock {
    /// Milliseconds since the Unix epoch.
    fn now_ms(&self) -> u64;
}

pub trait Workspace {
    fn read(&self, path: &str, offset: u64, length: u32) -> Result<Vec<u8>, FileError>;
    fn list(&self, path: &str, limit: u32) -> Result<Listing, FileError>;
    fn stat(&self, path: &str) -> Result<Metadata, FileError>;
    fn read_link(&self, path: &str) -> Result<String, FileError>;
    fn digest(&self, path: &str) -> Result<String, FileError>;

    /// Says that these folders are about to be listed, so the next listing of each may be from now. No paths end that.
    fn list_ahead(&self, _paths: &[String]) {}

    /// Only a review may ask this.
    fn resolve(&self, _path: &str) -> Result<Resolved, FileError> {
        Err(FileError::Outside)
    }

    /// A whole file, or an error if it is longer than `max_bytes`.
    fn read_all(&self, path: &str, max_bytes: usize) -> Result<Vec<u8>, FileError> {
        let too_large = || {
            let limit = crate::text::size(max_bytes);
            FileError::Other(format!("larger than the limit of {limit}"))
        };
        let mut content = Vec::new();
        loop {
            let wanted = (max_bytes + 1 - content.len()).min(crate::limits::MAX_READ_BYTES);
            let piece = self.read(path, content.len() as u64, wanted as u32)?;
            let is_last = piece.len() < wanted;
            if content.is_empty() && is_last {
                return Ok(piece);
            } else if content.is_empty() {
                // A buffer that grew to the limit, only for the file to be refused, could take most of the memory.
                match self.stat(path).map_or(0, |file| file.size) {
                    size if size > max_bytes as u64 => return Err(too_large()),
                    size => content.reserve_exact(size as usize),
                }
            }
            content.extend_from_slice(&piece);
            if content.len() > max_bytes {
                return Err(too_large());
            } else if is_last {
                return Ok(content);
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    Link,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Metadata {
    pub kind: FileKind,
    pub size: u64,
    pub modified: i64,
    pub changed: i64,
    pub inode: u64,
    pub executable: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Resolved {
    pub path: String,
    pub metadata: Option<Metadata>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub metadata: Metadata,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listing {
    pub entries: Vec<Entry>,
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("no such file or folder")]
    NotFound,
    #[error("outside the workspace")]
    Outside,
    #[error("{0}")]
    Other(String),
}

pub trait Model {
    fn route(&self) -> Route;
    fn pause(&self, milliseconds: u32) -> Result<(), ModelError>;
    fn chat(&self, body: &str, timeout_ms: u32) -> Result<Response, ModelError>;
    fn process_id(&self) -> u32;
    fn is_running(&self, process_id: u32) -> bool;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    Openai,
    OpenaiResponses,
    Anthropic,
    ClaudeCode,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    pub protocol: Protocol,
    pub provider: String,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Response {
    pub status: u16,
    pub retry_after: Option<String>,
    pub body: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ModelError {
    TimedOut,
    Cancelled,
    Unreachable(String),
    Refused(String),
}

pub trait Commands {
    fn run(&self, line: &str, folder: &str, writable: &[String]) -> Result<Run, CommandError>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    Cancelled,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Run {
    pub ending: Ending,
    pub output: Vec<u8>,
    pub truncated: bool,
    pub sandbox: String,
    /// What a program says, in lower case, when this sandbox refuses it a write.
    pub write_refusals: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CommandError {
    NotGranted,
    NoSandbox(String),
    NotStarted(String),
}

pub trait BaseCommit {
    fn id(&self) -> String;
    fn files(&self) -> Vec<TrackedFile>;
    fn read(&self, path: &str, max_bytes: u32) -> Option<Vec<u8>>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TrackedFile {
    pub path: String,
    pub kind: FileKind,
    pub executable: bool,
    pub digest: String,
}

pub trait UserCommandLine {
    fn grant_command(&self, line: &str, writable: &[String]) -> Result<()>;
    fn grant_rule(&self, rule: &StandingRule) -> Result<String>;
    fn read_file(&self, path: &str) -> Result<Vec<u8>>;
    fn write_file(&self, path: &str, content: &[u8]) -> Result<()>;
}
