//! The merge base of `verify --base REF`, read through git's plumbing.
//!
//! This is the only place where the host runs git. It uses four subcommands that read objects and refs, and nothing
//! else: no index, work tree, attribute, hook or remote. So no program that the repository configures can run.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, thread};

use proctor_base::limits::MAX_FILES;
use proctor_base::ports::{self, FileKind, TrackedFile};
use proctor_base::{Error, Result, text};
use sha2::{Digest, Sha256};

use crate::Machine;

const MAX_MESSAGE_CHARS: usize = 300;
const FETCH_MORE: &str =
    "fetch the history with `git fetch --unshallow`, or set `fetch-depth: 0` for actions/checkout";
const SUBMODULE: &str = "160000";

/// The files of one commit, with their digests.
pub struct BaseCommit {
    git: Git,
    id: String,
    files: Vec<TrackedFile>,
    /// The object id and size of each file, by its path.
    blobs: HashMap<String, (String, u64)>,
}

struct TreeEntry {
    mode: String,
    object: String,
    path: String,
}

impl BaseCommit {
    /// The commit at which `HEAD` left `reference`, which a person typed.
    pub fn merge_base(machine: &Machine, root: &Path, reference: &str) -> Result<Self> {
        let git = Git::new(machine, root);
        let is_shallow = git.line(&["rev-parse", "--is-shallow-repository"])? == "true";
        let shown = text::label(reference, MAX_MESSAGE_CHARS);
        let lacking = |what: &str, remedy: &str| {
            let (clone, remedy) = if is_shallow {
                ("this shallow clone", FETCH_MORE)
            } else {
                ("this repository", remedy)
            };
            Error::invalid(format!("--base {shown}: {clone} has no {what}; {remedy}"))
        };
        let commit = format!("{reference}^{{commit}}");
        let tip = git
            .line(&[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &commit,
            ])
            .map_err(|_| {
                lacking(
                    "such commit",
                    "fetch it, or name another, such as origin/main",
                )
            })?;
        let id = git.line(&["merge-base", &tip, "HEAD"]).map_err(|_| {
            lacking(
                "commit that it shares with HEAD",
                "name the branch that this one was made from",
            )
        })?;

        let (submodules, entries): (Vec<_>, Vec<_>) = git
            .tree(&id)?
            .into_iter()
            .partition(|it| it.mode == SUBMODULE);
        let digests = git.digests(&entries).map_err(|_| {
            lacking(
                "content for all files of that commit",
                "clone it without `--filter`, as Proctor fetches nothing",
            )
        })?;
        let (mut files, mut blobs) = (Vec::new(), HashMap::new());
        for (TreeEntry { mode, object, path }, (digest, size)) in entries.into_iter().zip(digests) {
            let kind = if mode == "120000" {
                FileKind::Link
            } else {
                FileKind::File
            };
            blobs.insert(path.clone(), (object, size));
            files.push(TrackedFile {
                path,
                kind,
                executable: mode == "100755",
                digest,
            });
        }
        let at_head = if submodules.is_empty() {
            Vec::new()
        } else {
            git.tree("HEAD")?
        };
        for TreeEntry { object, path, .. } in submodules {
            // One that has moved is given as a file, which nothing in the workspace can match.
            let is_same = at_head
                .iter()
                .any(|it| it.path == path && it.object == object);
            let kind = if is_same {
                FileKind::Directory
            } else {
                FileKind::File
            };
            files.push(TrackedFile {
                path,
                kind,
                executable: false,
                digest: object,
            });
        }
        Ok(Self {
            git,
            id,
            files,
            blobs,
        })
    }
}

impl ports::BaseCommit for BaseCommit {
    fn id(&self) -> String {
        self.id.clone()
    }

    fn files(&self) -> Vec<TrackedFile> {
        self.files.clone()
    }

    fn read(&self, path: &str, max_bytes: u32) -> Option<Vec<u8>> {
        let (object, size) = self.blobs.get(path)?;
        if *size > u64::from(max_bytes) || *size > proctor_base::limits::MAX_EVENT_BYTES as u64 {
            return None;
        }
        self.git.output(&["cat-file", "blob", object]).ok()
    }
}

struct Git {
    root: PathBuf,
    home: PathBuf,
    path: std::ffi::OsString,
}

impl Git {
    fn new(machine: &Machine, root: &Path) -> Self {
        // The workspace must not be able to supply its own `git`.
        let folders = env::split_paths(machine.variable("PATH").unwrap_or_default());
        let folders = folders.filter(|folder| folder.is_absolute() && !folder.starts_with(root));
        // An empty `PATH` would stand for the working folder.
        let folders = folders.chain([PathBuf::from("/usr/bin")]);
        Self {
            root: root.to_owned(),
            home: machine.home.clone(),
            path: env::join_paths(folders).unwrap_or_default(),
        }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command
            .args([
                "--no-pager",
                "--no-replace-objects",
                "-c",
                "core.fsmonitor=false",
            ])
            .args(arguments)
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", &self.path)
            // The user's own settings may list the folder as safe.
            .env("HOME", &self.home)
            .env("GIT_NO_LAZY_FETCH", "1")
            // Git before 2.44 knows only this way to keep a partial clone from fetching.
            .env("GIT_ALLOW_PROTOCOL", "")
            .stdin(Stdio::null());
        command
    }

    fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let failed = |cause: &str| {
            Error::invalid(format!(
                "--base needs git: {}",
                text::label(cause.trim(), MAX_MESSAGE_CHARS)
            ))
        };
        let output = self
            .command(arguments)
            .output()
            .map_err(|error| failed(&error.to_string()))?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(failed(&String::from_utf8_lossy(&output.stderr)))
        }
    }

    fn line(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.output(arguments)?)
            .trim()
            .to_owned())
    }

    /// Each entry is printed as `MODE TYPE OBJECT<tab>PATH`.
    fn tree(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        let listing = self.output(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        let entry = |line: &str| {
            let (head, path) = line.split_once('\t')?;
            let (mode, object) = (head.split(' ').next()?, head.rsplit(' ').next()?);
            Some(TreeEntry {
                mode: mode.to_owned(),
                object: object.to_owned(),
                path: path.to_owned(),
            })
        };
        let entries: Vec<_> = String::from_utf8_lossy(&listing)
            .split('\0')
            .filter_map(entry)
            .collect();
        if entries.len() > MAX_FILES {
            return Err(Error::invalid(format!(
                "--base: that commit has more than {MAX_FILES} files"
            )));
        }
        Ok(entries)
    }

    /// The SHA-256 and the size of each entry's content.
    fn digests(&self, entries: &[TreeEntry]) -> io::Result<Vec<(String, u64)>> {
        let mut command = self.command(&["cat-file", "--batch"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (mut requests, answers) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .expect("both are piped");
        let digests = thread::scope(|scope| {
            scope.spawn(move || {
                entries
                    .iter()
                    .try_for_each(|entry| writeln!(requests, "{}", entry.object))
            });
            let mut answers = BufReader::new(answers);
            entries.iter().map(|_| next_digest(&mut answers)).collect()
        });
        child.wait()?;
        digests
    }
}

/// An answer is a line `OBJECT TYPE SIZE`, the content and a newline, or else a line `OBJECT missing`.
fn next_digest(answers: &mut impl BufRead) -> io::Result<(String, u64)> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    let size: u64 = header
        .trim()
        .rsplit(' ')
        .next()
        .unwrap_or_default()
        .parse()
        .map_err(io::Error::other)?;
    let (mut content, mut digest) = (answers.by_ref().take(size), Sha256::new());
    while let piece @ [_, ..] = content.fill_buf()? {
        let length = piece.len();
        digest.update(piece);
        content.consume(length);
    }
    answers.read_exact(&mut [0])?;
    Ok((hex::encode(digest.finalize()), size))
}
