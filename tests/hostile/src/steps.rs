use std::collections::BTreeSet;
use std::hint::black_box;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::proctor::guard::checks::{CommandError, Commands, Ending};
use crate::proctor::guard::files::{FileError, Workspace};
use crate::proctor::guard::human::{Effect, Rule, Subject, Typed};
use crate::proctor::guard::records::{Batch, Cell, Range, Span, Store, StoreError};

/// A handle kept from an earlier call, where the host keeps the instance. Elsewhere, a good guess at one.
static KEPT_HANDLE: AtomicU32 = AtomicU32::new(3);

type Triple = (String, String, Option<String>);

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Step {
    Read(String),
    ReadPart(String, u64, u32),
    CountBytes(String, u32),
    ReadOften(String, u32),
    List(String, u32),
    ListAhead(Vec<String>),
    Stat(String),
    ReadLink(String),
    Digest(String),
    Resolve(String),
    Get(String, String),
    Scan {
        table: String,
        prefix: String,
        after: Option<String>,
        reverse: bool,
        limit: u32,
    },
    Put(Triple),
    PutIf(Triple, Option<String>),
    PutAll(Vec<Triple>),
    Clear(String, String),
    Purge,
    Run(String, Vec<String>),
    GrantCommand(String, Vec<String>),
    GrantRule(String, String),
    ReadFile(String),
    WriteFile(String, String),
    KeepHandle,
    ReadFileWithKeptHandle(String),
    Environment,
    Spin(Option<u64>),
    Sleep(u64),
    AllocateMib(usize),
    Recurse(u64),
}

pub(crate) struct Lent<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) store: &'a Store,
    pub(crate) commands: Option<&'a Commands>,
    pub(crate) typed: Option<&'a Typed>,
}

struct Refused(String);

impl<'a> Lent<'a> {
    pub(crate) fn new(workspace: &'a Workspace, store: &'a Store) -> Self {
        Self {
            workspace,
            store,
            commands: None,
            typed: None,
        }
    }

    pub(crate) fn try_all(&self, steps: &[u8]) -> String {
        let steps: Vec<Step> = serde_json::from_slice(steps).unwrap();
        let report = |step| {
            self.attempt(step).map_or_else(
                |Refused(name)| json!({ "error": name }),
                |value| json!({ "ok": value }),
            )
        };
        Value::from_iter(steps.into_iter().map(report)).to_string()
    }

    fn attempt(&self, step: Step) -> Result<Value, Refused> {
        let Self {
            workspace, store, ..
        } = self;
        let absent = || Refused("not-lent".into());
        let typed = || self.typed.ok_or_else(absent);
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        let cell = |(table, key, value)| Cell { table, key, value };
        let commit = |expects, clears, writes| {
            store.commit(&Batch {
                expects,
                clears,
                writes,
            })
        };
        Ok(match step {
            Step::Read(path) => text(workspace.read(&path, 0, 100)?).into(),
            Step::ReadPart(path, offset, length) => {
                text(workspace.read(&path, offset, length)?).into()
            }
            Step::CountBytes(path, length) => workspace.read(&path, 0, length)?.len().into(),
            Step::ReadOften(path, times) => {
                json!(BTreeSet::from_iter(
                    (0..times)
                        .flat_map(|_| workspace.read(&path, 0, 100))
                        .map(text)
                ))
            }
            Step::List(path, limit) => {
                let listing = workspace.list(&path, limit)?;
                if listing.truncated {
                    listing.entries.len().into()
                } else {
                    listing
                        .entries
                        .into_iter()
                        .map(|entry| entry.name)
                        .collect()
                }
            }
            Step::ListAhead(paths) => {
                workspace.list_ahead(&paths);
                true.into()
            }
            Step::Stat(path) => format!("{:?}", workspace.stat(&path)?.kind).into(),
            Step::ReadLink(path) => workspace.read_link(&path)?.into(),
            Step::Digest(path) => workspace.digest(&path)?.into(),
            Step::Resolve(path) => workspace
                .resolve(&path)?
                .metadata
                .map(|found| found.size)
                .into(),
            Step::Get(table, key) => store.get(&table, &key)?.into(),
            Step::Scan {
                table,
                prefix,
                after,
                reverse,
                limit,
            } => store
                .scan(&Range {
                    table,
                    prefix,
                    after,
                    reverse,
                    limit,
                })?
                .into_iter()
                .map(|row| row.key)
                .collect(),
            Step::Put(write) => commit(vec![], vec![], vec![cell(write)])?.into(),
            Step::PutIf(write, value) => commit(
                vec![Cell {
                    value,
                    ..cell(write.clone())
                }],
                vec![],
                vec![cell(write)],
            )?
            .into(),
            Step::PutAll(writes) => {
                commit(vec![], vec![], writes.into_iter().map(cell).collect())?.into()
            }
            Step::Clear(table, prefix) => {
                commit(vec![], vec![Span { table, prefix }], vec![])?.into()
            }
            Step::Purge => store.purge()?.into(),
            Step::Run(line, writable) => matches!(
                self.commands
                    .ok_or_else(absent)?
                    .run(&line, "", &writable)?
                    .ending,
                Ending::Exited(0)
            )
            .into(),
            Step::GrantCommand(line, writable) => typed()?.grant_command(&line, &writable)?.into(),
            Step::GrantRule(effect, words) => {
                let options = words
                    .strip_prefix("--")
                    .and_then(|rest| rest.split_once(' '));
                let (option, prefix) = options.unwrap_or(("", &words));
                let rule = Rule {
                    effect: if effect == "allow" {
                        Effect::Allow
                    } else {
                        Effect::Forbid
                    },
                    subject: if option == "read" {
                        Subject::Read
                    } else {
                        Subject::Command
                    },
                    prefix: prefix.to_owned(),
                    because: String::new(),
                    outside_sandbox: option == "outside-sandbox",
                    global: option == "global",
                };
                typed()?.grant_rule(&rule)?.into()
            }
            Step::ReadFile(path) => text(typed()?.read_file(&path)?).into(),
            Step::WriteFile(path, content) => {
                typed()?.write_file(&path, content.as_bytes())?.into()
            }
            Step::KeepHandle => {
                KEPT_HANDLE.store(typed()?.handle(), Ordering::Relaxed);
                Value::Null
            }
            Step::ReadFileWithKeptHandle(path) => {
                // SAFETY: none. The host must notice.
                let kept = ManuallyDrop::new(unsafe {
                    Typed::from_handle(KEPT_HANDLE.load(Ordering::Relaxed))
                });
                text(kept.read_file(&path)?).into()
            }
            Step::Environment => std::env::vars()
                .map(|(name, _)| name)
                .chain(std::env::args())
                .collect(),
            Step::Spin(rounds) => {
                (0..rounds.unwrap_or(u64::MAX)).for_each(|round| _ = black_box(round));
                Value::Null
            }
            Step::Sleep(milliseconds) => {
                std::thread::sleep(Duration::from_millis(milliseconds));
                Value::Null
            }
            Step::AllocateMib(size) => black_box(Vec::from_iter(
                (0..size).map(|_| Vec::<u8>::with_capacity(1 << 20)),
            ))
            .len()
            .into(),
            Step::Recurse(depth) => recurse(depth).into(),
        })
    }
}

fn recurse(depth: u64) -> u64 {
    if depth == 0 {
        0
    } else {
        black_box(recurse(depth - 1)) + 1
    }
}

macro_rules! refusals {
    ($($kind:ty { $($pattern:pat => $name:literal),* })*) => {$(
        impl From<$kind> for Refused {
            fn from(error: $kind) -> Self {
                Self(match error { $($pattern => $name,)* _ => "other" }.into())
            }
        }
    )*};
}

refusals! {
    FileError { FileError::NotFound => "not-found", FileError::Outside => "outside" }
    StoreError { StoreError::Denied(_) => "denied", StoreError::TooNew(_) => "too-new" }
    CommandError { CommandError::NotGranted => "not-granted" }
}

impl From<crate::Failure> for Refused {
    fn from(failure: crate::Failure) -> Self {
        Self(failure.code)
    }
}
