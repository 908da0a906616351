//! All that a verdict rests on.

use std::collections::BTreeMap;

use proctor_base::paths::WorkspacePath;
use proctor_base::{Result, text};

use super::run::quote;
use super::{ContentVersion, Finding, MAX_LABEL_CHARS, Run, SuiteHistory, TestChange};

/// What is known of a task, gathered before it is judged. The ledger fills it from the store and the files, and a
/// replay from a log.
///
/// After `pytest` passed and `calc.py` was edited, `runs` holds that run with the fingerprint that it saw,
/// `workspace.fingerprint` is another, and `workspace.changed_since` maps the first to `["calc.py"]`.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub now_ms: u64,
    /// Evidence from before this time has expired.
    pub kept_since_ms: u64,
    /// Newest first.
    pub runs: Vec<Run>,
    /// Part of the record is missing after the run with this number.
    pub gap_after: u64,
    /// How many edits were read from logs. A run from a log is stale once this has risen.
    pub logged_edits: u64,
    pub suites: SuiteHistory,
    /// How the tests differ from those at the task's start.
    pub test_changes: Vec<TestChange>,
    /// The commit that stands for the task's start, under `verify --base`.
    pub base_commit: Option<String>,
    /// A log has none.
    pub workspace: Option<WorkspaceFacts>,
    /// The command of each criterion that has one, by the criterion's id.
    pub commands: BTreeMap<String, Result<CriterionCommand>>,
    /// The first rule of the organisation that the contract breaks.
    pub broken_policy: Option<String>,
    /// How the person calls Proctor, such as `/outcome`. A log does not say.
    pub own_command: Option<String>,
}

/// What reading the workspace's files showed.
#[derive(Debug, Clone)]
pub struct WorkspaceFacts {
    /// Says which files count. Only fingerprints of the same scope can be compared.
    pub scope_id: String,
    /// The report files and writable folders that do not count.
    pub left_out: Vec<String>,
    /// The present content, or why it is not known.
    pub fingerprint: Result<String, String>,
    /// The files that differ from an earlier fingerprint, where that is still known.
    pub changed_since: BTreeMap<String, Vec<WorkspacePath>>,
    /// Those among them that can remove or skip tests.
    pub tests_changed_since: BTreeMap<String, Vec<WorkspacePath>>,
    /// The files that hold tests, if they were searched for.
    pub test_files: Option<Vec<WorkspacePath>>,
    /// The results of the criteria that files alone decide, by the criterion's id.
    pub file_findings: BTreeMap<String, Finding>,
    /// Each report file as it is now, by the path that its criterion names.
    pub reports: BTreeMap<WorkspacePath, Run>,
}

/// The command that a criterion is about.
#[derive(Debug, Clone)]
pub struct CriterionCommand {
    pub line: String,
    pub identity: String,
    /// Where it must run.
    pub folder: WorkspacePath,
}

impl CriterionCommand {
    pub fn matches(&self, run: &Run) -> bool {
        // `pytest tests/test_cart.py` is `pytest` if there is no other file of tests.
        let is_its_suite = run.is_whole_suite() && run.suite == self.identity;
        (run.identity == self.identity || is_its_suite) && run.folder == self.folder.as_str()
    }

    /// For a sentence.
    pub fn quoted(&self) -> String {
        quote(&text::label(&self.line, MAX_LABEL_CHARS), &self.folder)
    }
}

impl Facts {
    /// A subcommand as advice shows it: `accept` gives `` `proctor accept` ``.
    pub fn advise(&self, subcommand: &str) -> String {
        let command = self.own_command.as_deref().unwrap_or("proctor");
        format!("`{command} {subcommand}`")
    }

    /// The files that changed since a run saw `content`, if that is known.
    pub fn changed_since(&self, content: &ContentVersion) -> Option<&[WorkspacePath]> {
        let workspace = self.workspace.as_ref()?;
        let changed = workspace.changed_since.get(workspace.version_of(content)?);
        changed.map(Vec::as_slice)
    }
}

impl WorkspaceFacts {
    /// The fingerprint of `content` that can be compared with the present one.
    pub fn version_of<'a>(&self, content: &'a ContentVersion) -> Option<&'a String> {
        content.fingerprints.get(&self.scope_id)
    }
}
