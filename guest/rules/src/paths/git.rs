//! Proof that git, run in a folder, starts no program that the repository names.

use proctor_base::paths::absolute;
use proctor_base::ports::FileKind;

use super::disk::Disk;
use crate::patterns::List;

/// Settings, as `section.key`, that name a program or bring in other settings.
const RUNS_PROGRAM: List = List(
    "*command *cmd *program *helper *pager pager.* *editor *askpass *gitproxy *.textconv diff.external *.driver
     filter.* include.* includeif.* hook.* *.uploadpack *.vcs protocol.* interactive.* core.fsmonitor",
);
/// Submodules inside each other.
const MAX_SUBMODULE_DEPTH: usize = 4;

type Proof<T = ()> = Result<T, String>;

/// `key` is in lower case.
pub(crate) fn git_setting_runs_program(key: &str) -> bool {
    RUNS_PROGRAM.has(key)
}

impl Disk<'_> {
    /// Why git may run a program when it is started in the real folder `folder`, if it may.
    pub(crate) fn git_obstacle(&self, folder: &str) -> Option<String> {
        let mut folder = folder;
        loop {
            let exists = |name| self.kind(&format!("{folder}/{name}")) != Some(None);
            if exists("HEAD") {
                return Some(format!(
                    "{folder} may be a bare repository with settings of its own"
                ));
            }
            if exists(".git") {
                return self.repository(folder, 0).err();
            }
            if Some(folder) == self.tree_of(folder) {
                return None;
            }
            folder = &folder[..folder.rfind('/')?];
        }
    }

    pub(crate) fn git_settings_hold_credential(&self) -> bool {
        let has_user = |url: &str| url.split('/').nth(2).is_some_and(|host| host.contains('@'));
        let is_credential = |(key, value): &(String, String)| {
            key == "http.extraheader" || (value.starts_with("http") && has_user(value))
        };
        let settings = self
            .root
            .and_then(|root| self.settings(&format!("{root}/.git/config")).ok());
        settings.is_some_and(|settings| settings.iter().any(is_credential))
    }

    fn repository(&self, tree: &str, depth: usize) -> Proof {
        let dot_git = format!("{tree}/.git");
        let own = match self.kind(&dot_git) {
            Some(None) => return Ok(()),
            Some(Some(FileKind::Directory)) => dot_git,
            _ => absolute(
                tree,
                self.read(&dot_git)?.trim_start_matches("gitdir:").trim(),
            ),
        };
        let common = absolute(&own, self.read(&format!("{own}/commondir"))?.trim());
        let mut hooks = format!("{common}/hooks");
        for file in [format!("{common}/config"), format!("{own}/config.worktree")] {
            for (key, value) in self.settings(&file)? {
                match key.as_str() {
                    "core.fsmonitor" if ["true", "false"].contains(&value.as_str()) => {}
                    "core.worktree" if absolute(&own, &value) == tree => {}
                    "core.hookspath" if !value.contains(['~', '%', '"', '\\', '#', ';']) => {
                        hooks = absolute(tree, &value)
                    }
                    "core.worktree" | "core.hookspath" => return Err(format!("{file} sets {key}")),
                    _ if RUNS_PROGRAM.has(&key) => {
                        return Err(format!("{file} names a program to run in {key}"));
                    }
                    _ => {}
                }
            }
        }
        // Even `git status` runs this hook, when it refreshes the index.
        let hook = format!("{hooks}/post-index-change");
        if self.kind(&hook) != Some(None) {
            return Err(format!("git may run {hook}"));
        }
        let submodules = self.settings(&format!("{tree}/.gitmodules"))?;
        submodules
            .iter()
            .filter(|(key, _)| key == "submodule.path")
            .try_for_each(|(_, path)| {
                if depth == MAX_SUBMODULE_DEPTH || path.contains(['"', '\\', '#', ';']) {
                    return Err(format!("the submodule {path} cannot be checked"));
                }
                self.repository(&absolute(tree, path), depth + 1)
            })
    }

    fn read(&self, file: &str) -> Proof<String> {
        self.text(file)
            .ok_or_else(|| format!("git's settings in {file} cannot be read"))
    }

    /// Each `section.key` with its value. Layouts that git never writes itself are refused, not guessed at.
    fn settings(&self, file: &str) -> Proof<Vec<(String, String)>> {
        let mut section = String::new();
        let mut settings = Vec::new();
        let name = |text: &str| {
            let name = text
                .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-')
                .next();
            name.unwrap_or_default().to_lowercase()
        };
        for line in self
            .read(file)?
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with(['#', ';']))
        {
            let header = line.strip_prefix('[');
            if line.ends_with('\\')
                || header.is_some_and(|header| header.find(']') != header.len().checked_sub(1))
            {
                return Err(format!(
                    "git's settings in {file} are laid out in a way that is not understood"
                ));
            }
            match header {
                Some(header) => section = name(header),
                None => {
                    let value = line
                        .split_once('=')
                        .map_or("true", |(_, value)| value.trim());
                    settings.push((format!("{section}.{}", name(line)), value.to_owned()));
                }
            }
        }
        Ok(settings)
    }
}
