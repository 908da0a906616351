//! The WIT resources, as the core's traits.

use std::io;

use proctor_base::grants::{Effect, StandingRule, Subject};
use proctor_base::limits::MAX_READ_BYTES;
use proctor_base::{Code, Error, Result, ports};

use crate::wit::{checks, files, history, human, models, records, streams, types};

impl ports::Workspace for files::Workspace {
    fn read(&self, path: &str, offset: u64, length: u32) -> Result<Vec<u8>, ports::FileError> {
        Ok(self.read(path, offset, length)?)
    }

    fn list(&self, path: &str, limit: u32) -> Result<ports::Listing, ports::FileError> {
        Ok(self.list(path, limit)?.into())
    }

    fn list_ahead(&self, paths: &[String]) {
        self.list_ahead(paths);
    }

    fn stat(&self, path: &str) -> Result<ports::Metadata, ports::FileError> {
        Ok(self.stat(path)?.into())
    }

    fn read_link(&self, path: &str) -> Result<String, ports::FileError> {
        Ok(self.read_link(path)?)
    }

    fn digest(&self, path: &str) -> Result<String, ports::FileError> {
        Ok(self.digest(path)?)
    }

    fn resolve(&self, path: &str) -> Result<ports::Resolved, ports::FileError> {
        let files::Resolved { path, metadata } = self.resolve(path)?;
        Ok(ports::Resolved {
            path,
            metadata: metadata.map(Into::into),
        })
    }
}

impl From<files::Listing> for ports::Listing {
    fn from(files::Listing { entries, truncated }: files::Listing) -> Self {
        let entries = entries.into_iter().map(|entry| ports::Entry {
            name: entry.name,
            metadata: entry.metadata.into(),
        });
        Self {
            entries: entries.collect(),
            truncated,
        }
    }
}

impl From<files::Metadata> for ports::Metadata {
    fn from(
        files::Metadata {
            kind,
            size,
            modified,
            changed,
            inode,
            executable,
        }: files::Metadata,
    ) -> Self {
        Self {
            kind: kind.into(),
            size,
            modified,
            changed,
            inode,
            executable,
        }
    }
}

impl From<files::FileError> for ports::FileError {
    fn from(error: files::FileError) -> Self {
        match error {
            files::FileError::NotFound => Self::NotFound,
            files::FileError::Outside => Self::Outside,
            files::FileError::Other(message) => Self::Other(message),
        }
    }
}

impl ports::Store for records::Store {
    fn get(&self, table: &str, key: &str) -> Result<Option<String>, ports::StoreError> {
        Ok(self.get(table, key)?)
    }

    fn scan(&self, range: &ports::Range) -> Result<Vec<ports::Row>, ports::StoreError> {
        let ports::Range {
            table,
            prefix,
            after,
            reverse,
            limit,
        } = range.clone();
        let rows = self.scan(&records::Range {
            table,
            prefix,
            after,
            reverse,
            limit,
        })?;
        Ok(rows
            .into_iter()
            .map(|records::Row { key, value }| ports::Row { key, value })
            .collect())
    }

    fn commit(&self, batch: &ports::RawBatch) -> Result<bool, ports::StoreError> {
        let cell = |ports::Cell { table, key, value }| records::Cell { table, key, value };
        let span = |ports::Span { table, prefix }| records::Span { table, prefix };
        Ok(self.commit(&records::Batch {
            expects: batch.expects.iter().cloned().map(cell).collect(),
            clears: batch.clears.iter().cloned().map(span).collect(),
            writes: batch.writes.iter().cloned().map(cell).collect(),
        })?)
    }

    fn purge(&self) -> Result<(), ports::StoreError> {
        Ok(self.purge()?)
    }
}

impl From<records::StoreError> for ports::StoreError {
    fn from(error: records::StoreError) -> Self {
        match error {
            records::StoreError::Unavailable(message) => Self::Unavailable(message),
            records::StoreError::TooNew(message) => Self::TooNew(message),
            records::StoreError::Denied(message) => Self::Denied(message),
        }
    }
}

pub(crate) fn as_port(model: Option<&models::Model>) -> Option<&dyn ports::Model> {
    model.map(|model| model as _)
}

impl ports::Model for models::Model {
    fn route(&self) -> ports::Route {
        let models::Route {
            protocol,
            provider,
            name,
        } = self.route();
        let protocol = match protocol {
            models::Protocol::Openai => ports::Protocol::Openai,
            models::Protocol::OpenaiResponses => ports::Protocol::OpenaiResponses,
            models::Protocol::Anthropic => ports::Protocol::Anthropic,
            models::Protocol::ClaudeCode => ports::Protocol::ClaudeCode,
        };
        ports::Route {
            protocol,
            provider,
            name,
        }
    }

    fn process_id(&self) -> u32 {
        self.process_id()
    }

    fn is_running(&self, process_id: u32) -> bool {
        self.is_running(process_id)
    }

    fn pause(&self, milliseconds: u32) -> Result<(), ports::ModelError> {
        Ok(self.pause(milliseconds)?)
    }

    fn chat(&self, body: &str, timeout_ms: u32) -> Result<ports::Response, ports::ModelError> {
        let models::Response {
            status,
            retry_after,
            body,
        } = self.chat(body, timeout_ms)?;
        Ok(ports::Response {
            status,
            retry_after,
            body,
        })
    }
}

impl From<models::ModelError> for ports::ModelError {
    fn from(error: models::ModelError) -> Self {
        match error {
            models::ModelError::TimedOut => Self::TimedOut,
            models::ModelError::Cancelled => Self::Cancelled,
            models::ModelError::Unreachable(message) => Self::Unreachable(message),
            models::ModelError::Refused(message) => Self::Refused(message),
        }
    }
}

impl ports::BaseCommit for history::BaseCommit {
    fn id(&self) -> String {
        self.id()
    }

    fn files(&self) -> Vec<ports::TrackedFile> {
        let convert = |file: history::TrackedFile| ports::TrackedFile {
            path: file.path,
            kind: file.kind.into(),
            executable: file.executable,
            digest: file.digest,
        };
        self.files().into_iter().map(convert).collect()
    }

    fn read(&self, path: &str, max_bytes: u32) -> Option<Vec<u8>> {
        self.read(path, max_bytes)
    }
}

impl ports::Commands for checks::Commands {
    fn run(
        &self,
        line: &str,
        folder: &str,
        writable: &[String],
    ) -> Result<ports::Run, ports::CommandError> {
        let checks::Run {
            ending,
            output,
            truncated,
            sandbox,
            write_refusals,
        } = self.run(line, folder, writable)?;
        let ending = match ending {
            checks::Ending::Exited(code) => ports::Ending::Exited(code),
            checks::Ending::Signalled(signal) => ports::Ending::Signalled(signal),
            checks::Ending::TimedOut => ports::Ending::TimedOut,
            checks::Ending::Cancelled => ports::Ending::Cancelled,
        };
        Ok(ports::Run {
            ending,
            output,
            truncated,
            sandbox,
            write_refusals,
        })
    }
}

impl From<checks::CommandError> for ports::CommandError {
    fn from(error: checks::CommandError) -> Self {
        match error {
            checks::CommandError::NotGranted => Self::NotGranted,
            checks::CommandError::NoSandbox(message) => Self::NoSandbox(message),
            checks::CommandError::NotStarted(message) => Self::NotStarted(message),
        }
    }
}

impl ports::UserCommandLine for human::Typed {
    fn grant_command(&self, line: &str, writable: &[String]) -> Result<()> {
        Ok(self.grant_command(line, writable)?)
    }

    fn grant_rule(&self, rule: &StandingRule) -> Result<String> {
        Ok(self.grant_rule(&human::Rule {
            effect: match rule.effect {
                Effect::Allow => human::Effect::Allow,
                Effect::Ask => human::Effect::Ask,
                Effect::Forbid => human::Effect::Forbid,
            },
            subject: match rule.subject {
                Subject::Command => human::Subject::Command,
                Subject::Tool => human::Subject::Tool,
                Subject::Read => human::Subject::Read,
                Subject::Write => human::Subject::Write,
            },
            outside_sandbox: rule.outside_sandbox,
            global: rule.global,
            prefix: rule.prefix.clone(),
            because: rule.because.clone(),
        })?)
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        Ok(self.read_file(path)?)
    }

    fn write_file(&self, path: &str, content: &[u8]) -> Result<()> {
        Ok(self.write_file(path, content)?)
    }
}

impl From<types::Failure> for Error {
    fn from(failure: types::Failure) -> Self {
        Self::new(Code::named(&failure.code), failure.message)
    }
}

impl io::Read for &streams::Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let piece = streams::Source::read(self, buffer.len().min(MAX_READ_BYTES) as u32)
            .map_err(io::Error::other)?;
        piece.as_slice().read(buffer)
    }
}

impl io::Write for &streams::Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        streams::Sink::write(self, bytes).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl From<files::FileKind> for ports::FileKind {
    fn from(kind: files::FileKind) -> Self {
        match kind {
            files::FileKind::File => Self::File,
            files::FileKind::Directory => Self::Directory,
            files::FileKind::Link => Self::Link,
            files::FileKind::Other => Self::Other,
        }
    }
}
