//! Notices when a call edits an installed package. Git ignores those files, so no fingerprint covers them.

use std::collections::BTreeMap;

use proctor_base::Job;
use proctor_base::paths::{AbsPath, WorkspacePath};
use proctor_base::ports::FileError;
use proctor_session::{Access, Action, ToolCall};
use serde::{Deserialize, Serialize};

const PACKAGE_FOLDERS: [&str; 2] = ["node_modules/", "site-packages/"];
/// A line with one of these words lets a package manager change the files.
const INSTALLING: [&str; 8] = [
    "install", "i", "ci", "add", "sync", "update", "upgrade", "rebuild",
];
const MAX_FILES_IN_CALL: usize = 32;
const MAX_PATCHED: usize = 256;

/// By path. A file that does not exist has an empty digest.
pub(super) type Digests = BTreeMap<WorkspacePath, String>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Dependencies {
    /// The files that running calls name, as they were before.
    watched: Digests,
    /// Each edited file as it was installed, and as the agent left it.
    patched: BTreeMap<WorkspacePath, (String, String)>,
}

impl Dependencies {
    pub(super) fn watch(&mut self, before: &Digests) {
        // A call that was denied has no end.
        if self.watched.len() > MAX_PATCHED {
            self.watched.clear();
        }
        self.watched.extend(before.clone());
    }

    pub(super) fn compare(&mut self, after: &Digests) {
        for (path, after) in after {
            let Some(before) = self.watched.remove(path).filter(|before| before != after) else {
                continue;
            };
            let installed = self
                .patched
                .remove(path)
                .map_or(before, |(installed, _)| installed);
            if installed != *after && !after.is_empty() && self.patched.len() < MAX_PATCHED {
                self.patched
                    .insert(path.clone(), (installed, after.clone()));
            }
        }
    }

    /// The files that still hold the agent's edit. Installing the package again undoes it.
    pub(super) fn patched(&self, job: Job) -> Vec<WorkspacePath> {
        let is_in_place = |path, patched: &String| digest(job, path).as_ref() == Some(patched);
        let patched = self
            .patched
            .iter()
            .filter(|(path, (_, patched))| is_in_place(path, patched));
        patched.map(|(path, _)| path.clone()).collect()
    }
}

/// The files of installed packages that a call names.
pub(super) fn digests(job: Job, call: &ToolCall) -> Digests {
    let cwd = call
        .cwd
        .as_deref()
        .map_or(job.context.cwd.clone(), AbsPath::new);
    let named = match &call.action {
        Action::Files(files) => {
            let written = files
                .iter()
                .filter(|it| !matches!(it.access, Access::Read | Access::List | Access::Search(_)));
            written.map(|file| cwd.join(&file.path)).collect()
        }
        Action::Shell { line, workdir, .. } => {
            paths_in(line, cwd.join(workdir.as_deref().unwrap_or(".")))
        }
        Action::Code(program) => paths_in(program, cwd),
        _ => Vec::new(),
    };
    let inside = named
        .iter()
        .filter_map(|path| path.relative_to(job.context.root.as_ref()?));
    let installed = inside
        .filter(|path| is_installed(path))
        .take(MAX_FILES_IN_CALL);
    installed
        .filter_map(|path| Some((path.clone(), digest(job, &path)?)))
        .collect()
}

/// Every word that may be a path. A wrong guess costs nothing, as only a file that changes is noted.
fn paths_in(text: &str, mut folder: AbsPath) -> Vec<AbsPath> {
    let names_package = |text: &str| PACKAGE_FOLDERS.iter().any(|name| text.contains(name));
    if !names_package(text) && !names_package(&folder) {
        return Vec::new();
    }
    let words = text.split(|it: char| it.is_whitespace() || "'\"`()<>;&|,=".contains(it));
    let (mut paths, mut previous) = (Vec::new(), "");
    for word in words.filter(|word| !word.is_empty()) {
        if INSTALLING.contains(&word)
            && ["npm", "pnpm", "yarn", "bun", "pip", "pip3", "uv", "poetry"]
                .iter()
                .any(|it| previous.ends_with(it))
        {
            return Vec::new();
        } else if previous == "cd" {
            folder = folder.join(word);
        } else if word.contains('.') {
            paths.push(folder.join(word));
        }
        previous = word;
    }
    paths
}

/// Tools keep their caches in folders such as `node_modules/.vite`.
fn is_installed(path: &str) -> bool {
    let below = PACKAGE_FOLDERS
        .iter()
        .filter_map(|name| Some(path.rsplit_once(name)?.1));
    below.into_iter().any(|below| !below.starts_with('.'))
}

fn digest(job: Job, path: &WorkspacePath) -> Option<String> {
    match job.workspace.digest(&job.context.root.as_ref()?.join(path)) {
        Err(FileError::NotFound) => Some(String::new()),
        digest => digest.ok(),
    }
}
