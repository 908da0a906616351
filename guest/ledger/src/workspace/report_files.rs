//! The files that `--report` names: one file, the reports in a folder, or those that a pattern matches.

use gix_ignore::glob::{wildmatch, wildmatch::Mode};
use proctor_base::limits::MAX_REPORT_BYTES;
use proctor_base::paths::AbsPath;
use proctor_base::ports::{FileKind, Metadata};
use proctor_base::{Job, digest};
use proctor_reports::{Report, Unreadable};

/// The entries of all the folders that one search lists.
const MAX_SEARCHED_ENTRIES: usize = 200_000;
/// A report this small can be rewritten within one tick of the file system's clock, so its stamp covers its content.
const MAX_DIGESTED_BYTES: u64 = 1024 * 1024;
const REPORT_EXTENSIONS: [&str; 3] = [".xml", ".trx", ".tap"];
/// `**` does not look into these.
const SKIPPED_FOLDERS: [&str; 2] = [".git", "node_modules"];

/// `build/test-results` and `*/target/surefire-reports/TEST-*.xml` each give one file for each test class.
pub(crate) struct ReportFiles<'a> {
    job: Job<'a>,
    files: Vec<(AbsPath, Metadata)>,
    /// The path is a folder or a pattern.
    pub is_set: bool,
    /// How many more entries may be listed. `None` once a folder could not be listed whole.
    budget: Option<usize>,
}

impl<'a> ReportFiles<'a> {
    pub(crate) fn find(job: Job<'a>, path: &str) -> Self {
        let root = job.context.root.as_ref().unwrap_or(&job.context.cwd);
        let mut found = Self {
            job,
            files: Vec::new(),
            is_set: true,
            budget: Some(MAX_SEARCHED_ENTRIES),
        };
        match job.workspace.stat(&root.join(path)) {
            Ok(metadata) if metadata.kind != FileKind::Directory => {
                found.is_set = false;
                found.files.push((root.join(path), metadata));
            }
            Ok(_) => found.search(&root.join(path), &[]),
            Err(_) if path.contains(['*', '?']) => {
                found.search(root, &Vec::from_iter(path.split('/')))
            }
            Err(_) => {}
        }
        found.files.sort_by(|a, b| a.0.cmp(&b.0));
        found.files.dedup();
        found
    }

    /// `pattern` is what is left to match. With nothing left, every report below `folder` is meant.
    fn search(&mut self, folder: &AbsPath, pattern: &[&str]) {
        if let ["**", rest @ ..] = pattern {
            self.search(folder, rest);
        }
        let Some(budget) = self.budget else { return };
        let listing = self.job.workspace.list(folder, budget as u32).ok();
        let Some(listing) = listing.filter(|it| !it.truncated) else {
            self.budget = None;
            return;
        };
        self.budget = budget.checked_sub(listing.entries.len());
        for entry in listing.entries {
            let (name, is_folder) = (
                entry.name.as_str(),
                entry.metadata.kind == FileKind::Directory,
            );
            let rest = match pattern {
                [] if is_folder || REPORT_EXTENSIONS.iter().any(|it| name.ends_with(it)) => pattern,
                ["**", ..] if is_folder && !SKIPPED_FOLDERS.contains(&name) => pattern,
                [first, rest @ ..]
                    if *first != "**" && wildmatch((*first).into(), name.into(), Mode::empty()) =>
                {
                    rest
                }
                _ => continue,
            };
            if is_folder {
                self.search(&folder.join(name), rest);
            } else if rest.is_empty() {
                self.files.push((folder.join(name), entry.metadata));
            }
        }
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &AbsPath> {
        self.files.iter().map(|(path, _)| path)
    }

    /// The ctime of each, in nanoseconds.
    pub(crate) fn change_times(&self) -> impl Iterator<Item = i64> {
        self.files.iter().map(|(_, metadata)| metadata.changed)
    }

    /// Leaves out what earlier runs left behind, such as the report of a class that has been renamed since.
    pub(crate) fn keep_written_after(&mut self, time_ns: i64) {
        self.files
            .retain(|(_, it)| !self.is_set || it.changed > time_ns);
    }

    /// Changes whenever one of the files is written, moved or touched. `None` if there are none.
    pub(crate) fn stamp(&self) -> Option<String> {
        let mut parts = Vec::new();
        for (path, it) in &self.files {
            let is_small =
                !self.is_set && it.kind == FileKind::File && it.size <= MAX_DIGESTED_BYTES;
            let content = is_small.then(|| self.job.workspace.digest(path).ok());
            parts.push(format!("{} {} {}", it.size, it.changed, it.inode));
            parts.push(content.flatten().unwrap_or_default());
        }
        (!parts.is_empty()).then(|| digest::id(&Vec::from_iter(parts.iter().map(String::as_str))))
    }

    /// The sum of their results, or why there is none.
    pub(crate) fn read(&self) -> Result<Report, String> {
        if self.budget.is_none() {
            return Err("its folders could not be searched to the end".into());
        }
        let mut total: Option<Report> = None;
        for (path, metadata) in &self.files {
            let name = path.rsplit('/').next().unwrap_or(path);
            let refuse = |cause: &dyn std::fmt::Display| match self.is_set {
                true => format!("{name}: {cause}"),
                false => cause.to_string(),
            };
            if metadata.kind != FileKind::File {
                return Err(refuse(&"it is not a regular file"));
            }
            let bytes = self
                .job
                .workspace
                .read_all(path, MAX_REPORT_BYTES)
                .map_err(|it| refuse(&it))?;
            match (proctor_reports::read_file(&bytes), &mut total) {
                (Ok(report), Some(total)) => total.add(report),
                (Ok(report), None) => total = Some(report),
                // Tools keep summaries and coverage beside their reports. An empty file is a report that was cut off.
                (Err(Unreadable::UnknownFormat), _)
                    if self.is_set && !bytes.trim_ascii().is_empty() => {}
                (Err(cause), _) => return Err(refuse(&cause)),
            }
        }
        total.ok_or_else(|| "it holds no report of the last run".into())
    }
}
