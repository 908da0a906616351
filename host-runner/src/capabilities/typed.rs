use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use proctor_base::grants::{CommandGrant, Effect, StandingRule};
use proctor_base::limits::MAX_REPORT_BYTES;
use proctor_base::paths::AbsPath;
use proctor_base::ports::UserCommandLine;
use proctor_base::records::Records;
use proctor_base::{Code, Error, Result, digest, repository};

use super::{Database, Workspace};
use crate::machine::resolved;
use crate::{Machine, Place, atomic_file};

const PAGE_START: &[u8] = b"<!doctype html";

/// The human's command line. Nothing is granted, read or written that does not stand in it, whole.
pub struct TypedWords {
    words: Vec<String>,
    place: Place,
    machine: Machine,
    database: Database,
}

impl TypedWords {
    /// `words` follow the program's name.
    pub fn new(words: &[String], machine: &Machine, place: &Place, database: &Database) -> Self {
        Self {
            words: words.to_vec(),
            place: place.clone(),
            machine: machine.clone(),
            database: database.clone(),
        }
    }

    fn has_verb(&self, verb: &str) -> bool {
        self.words
            .iter()
            .find(|word| !word.starts_with('-'))
            .is_some_and(|first| first == verb)
    }

    fn has_word(&self, text: &str) -> bool {
        let is_value = |word: &str| {
            word.starts_with("--") && word.split_once('=').is_some_and(|(_, value)| value == text)
        };
        self.words.iter().any(|word| word == text || is_value(word))
    }

    fn has_option(&self, flag: &str, value: &str) -> bool {
        self.words.contains(&format!("{flag}={value}"))
            || self.words.windows(2).any(|pair| pair == [flag, value])
    }

    fn has_rule(&self, rule: &StandingRule) -> bool {
        let is_a_value = || {
            ["--tool", "--read", "--write", "--because"]
                .iter()
                .any(|flag| self.has_option(flag, &rule.prefix))
        };
        let has_subject = match rule.subject.option() {
            Some(flag) => self.has_option(flag, &rule.prefix),
            None => self.has_word(&rule.prefix) && !is_a_value(),
        };
        self.has_verb(rule.effect.verb())
            && has_subject
            && (rule.because.is_empty() || self.has_option("--because", &rule.because))
            && (!rule.outside_sandbox || self.has_word("--outside-sandbox"))
            && (!rule.global || self.has_word("--global"))
    }

    /// Where `path` leads, with every link but a last one resolved.
    fn destination(&self, path: &str) -> Result<PathBuf> {
        let path = self.place.cwd.join(path);
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(Error::invalid(format!(
                "{} is not a file's name",
                path.display()
            )));
        };
        let destination = resolved(folder).join(name);
        if destination.starts_with(&self.machine.state) {
            return Err(Error::new(
                Code::PermissionDenied,
                "Proctor's state folder is no place for an output file",
            ));
        }
        Ok(destination)
    }
}

impl UserCommandLine for TypedWords {
    fn grant_command(&self, line: &str, writable: &[String]) -> Result<()> {
        let paths_typed = writable
            .iter()
            .all(|path| self.has_option("--writable", path));
        require(
            self.has_verb("criterion") && self.has_word(line) && paths_typed,
            line,
        )?;
        Records::new(&self.database).put(
            &CommandGrant::key(&self.place.workspace_id(), line, writable),
            &CommandGrant {},
        )
    }

    fn grant_rule(&self, rule: &StandingRule) -> Result<String> {
        let is_imported = self.has_verb("rules")
            && self.has_word("import")
            && rule.effect != Effect::Allow
            && !rule.global;
        require(is_imported || self.has_rule(rule), &rule.prefix)?;
        let root = self
            .place
            .root
            .as_ref()
            .unwrap_or(&self.place.cwd)
            .to_string_lossy();
        let repository = repository::of(
            &Workspace::open(&self.machine, &self.place),
            &AbsPath::new(&root),
        );
        Records::new(&self.database).put(&rule.key(&digest::id(&[&repository])), rule)?;
        Ok(rule.id())
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        require(self.has_word(path), path)?;
        let content = read_start(&self.place.cwd.join(path), MAX_REPORT_BYTES + 1)
            .map_err(|error| Error::invalid(format!("cannot read {path}: {error}")))?;
        if content.len() > MAX_REPORT_BYTES {
            return Err(Error::too_large(path, MAX_REPORT_BYTES));
        }
        Ok(content)
    }

    fn write_file(&self, path: &str, content: &[u8]) -> Result<()> {
        let is_page = self.has_option("--html", path);
        require(is_page || self.has_option("--out", path), path)?;
        let destination = self.destination(path)?;
        let is_plain_file = fs::symlink_metadata(&destination).is_ok_and(|old| old.is_file());
        let may_replace = is_plain_file
            && if is_page {
                holds_page(&destination)
            } else {
                self.has_word("--overwrite")
            };
        let write = if may_replace {
            atomic_file::replace
        } else {
            atomic_file::create
        };
        write(&destination, content).map_err(|error| {
            let remedy = if is_plain_file && !is_page {
                "add --overwrite to replace it"
            } else {
                "choose another name"
            };
            match error.kind() {
                io::ErrorKind::AlreadyExists => {
                    Error::new(Code::PermissionDenied, format!("{path} exists: {remedy}"))
                }
                kind => Error::invalid(format!("cannot write {path}: {kind}")),
            }
        })
    }
}

fn require(typed: bool, text: &str) -> Result<()> {
    if typed {
        Ok(())
    } else {
        Err(Error::new(
            Code::PermissionDenied,
            format!("{text:?} was not typed for this purpose"),
        ))
    }
}

/// `--html` replaces an earlier page or an empty file, and never anything else, such as the log under audit.
fn holds_page(path: &Path) -> bool {
    read_start(path, PAGE_START.len())
        .is_ok_and(|start| start.is_empty() || start.eq_ignore_ascii_case(PAGE_START))
}

fn read_start(path: &Path, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(length as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
