//! The one settings schema, for `config.toml` and for the DSH plugin. `docs/settings.md` explains each key.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ports::Protocol;
use crate::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub autonomy: Autonomy,
    /// By the path of a repository's main checkout.
    pub repositories: BTreeMap<String, Repository>,
    pub mode: Mode,
    pub review: Review,
    pub model: Option<Model>,
    pub verification: Verification,
    pub enterprise: Enterprise,
    pub retention: Retention,
    pub cost: Cost,
}

/// How much an agent may do without the person.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Autonomy {
    /// The other settings apply as they are written.
    #[default]
    Watch,
    /// Also approves routine work, and turns the finish gate on.
    Assist,
    /// Also denies and queues whatever would wait at a prompt.
    Unattended,
}

impl std::fmt::Display for Autonomy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// What one repository sets for itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repository {
    pub autonomy: Autonomy,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    #[default]
    Personal,
    Enterprise,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Review {
    pub triage: Triage,
    pub technical_failure_mode: FailureMode,
    pub model_denial_mode: FailureMode,
    pub review_timeout_ms: NonZeroU32,
    pub max_attempts: NonZeroU32,
    pub max_review_rounds: NonZeroU32,
    pub max_input_bytes: NonZeroUsize,
    pub max_read_bytes: NonZeroU32,
    pub max_directory_entries: NonZeroU32,
    pub max_concurrent_reviews: NonZeroUsize,
    pub max_consecutive_denials: NonZeroUsize,
    pub denial_window_size: NonZeroUsize,
    pub max_recent_denials: NonZeroUsize,
    /// The host grants this one file to a review, which reads it through the workspace capability.
    pub policy_file: Option<String>,
    pub read_roots: Vec<String>,
    pub auto_enable_new_sessions: bool,
    pub reviewer_provider: Option<String>,
    pub reviewer_model: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Triage {
    Off,
    Reads,
    Routine,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureMode {
    Deny,
    AskUser,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Model {
    pub protocol: Protocol,
    #[serde(default)]
    pub base_url: String,
    pub name: String,
    pub api_key_env: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Verification {
    pub auto_run: bool,
    pub workspaces: Vec<String>,
    pub allowed_verifier_ids: Vec<String>,
    pub observe_existing: bool,
    pub command_timeout_ms: NonZeroU32,
    pub max_command_output_bytes: NonZeroUsize,
    pub finish_gate: bool,
    /// Command lines that need no typed grant, if they ask for no writable path.
    pub commands: Vec<String>,
    /// The `custom` verifiers, by id.
    pub verifiers: BTreeMap<String, Verifier>,
    pub allow_unsandboxed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verifier {
    pub command: String,
    #[serde(default)]
    pub writable: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Enterprise {
    pub require_criteria: bool,
    pub min_criteria: usize,
    pub must_include_kinds: Vec<CriterionKind>,
    pub allowed_verifier_ids: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CriterionKind {
    CommandExit,
    TestReport,
    FileExists,
    FileAbsent,
    FileDigest,
    JsonSchema,
    GitScope,
    DiagnosticCount,
    Manual,
    Custom,
}

impl std::fmt::Display for CriterionKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Retention {
    /// Zero keeps evidence for good.
    pub evidence_max_age_ms: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Cost {
    pub price_table: Vec<Price>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Price {
    pub provider: String,
    pub model: String,
    pub currency: String,
    pub price_per_million_input: f64,
    pub price_per_million_output: f64,
    pub price_per_million_cache: Option<f64>,
    /// Epoch milliseconds.
    #[serde(default)]
    pub effective_from: u64,
    #[serde(default)]
    pub source: String,
}

macro_rules! positive {
    ($number:expr) => {
        const { std::num::NonZero::new($number).unwrap() }
    };
}

impl Default for Review {
    fn default() -> Self {
        Self {
            triage: Triage::Reads,
            technical_failure_mode: FailureMode::Deny,
            model_denial_mode: FailureMode::Deny,
            review_timeout_ms: positive!(90_000),
            max_attempts: positive!(3),
            max_review_rounds: positive!(8),
            max_input_bytes: positive!(131_072),
            max_read_bytes: positive!(32_768),
            max_directory_entries: positive!(256),
            max_concurrent_reviews: positive!(4),
            max_consecutive_denials: positive!(3),
            denial_window_size: positive!(50),
            max_recent_denials: positive!(10),
            policy_file: None,
            read_roots: Vec::new(),
            auto_enable_new_sessions: true,
            reviewer_provider: None,
            reviewer_model: None,
        }
    }
}

impl Default for Verification {
    fn default() -> Self {
        Self {
            auto_run: false,
            workspaces: Vec::new(),
            allowed_verifier_ids: Vec::new(),
            observe_existing: true,
            command_timeout_ms: positive!(120_000),
            max_command_output_bytes: positive!(65_536),
            finish_gate: false,
            commands: Vec::new(),
            verifiers: BTreeMap::new(),
            allow_unsandboxed: false,
        }
    }
}

impl Default for Enterprise {
    fn default() -> Self {
        Self {
            require_criteria: false,
            min_criteria: 1,
            must_include_kinds: Vec::new(),
            allowed_verifier_ids: Vec::new(),
        }
    }
}

impl Verification {
    /// Whether the settings let checks run in this workspace: gates 1 and 3.
    pub fn trusts(&self, root: &str) -> bool {
        self.auto_run && self.lists_workspace(root)
    }

    /// Gate 3 alone.
    pub fn lists_workspace(&self, root: &str) -> bool {
        self.workspaces
            .iter()
            .any(|listed| listed.trim_end_matches('/') == root)
    }

    /// Whether the settings themselves grant this command line: one way through gate 6.
    pub fn lists_command(&self, line: &str, writable: &[String]) -> bool {
        let as_verifier =
            |verifier: &Verifier| verifier.command == line && verifier.writable == writable;
        (writable.is_empty() && self.commands.iter().any(|listed| listed == line))
            || self.verifiers.values().any(as_verifier)
    }
}

impl Settings {
    /// Reads the text of `config.toml`, under a JSON object of `overrides`. An error names the key at fault.
    pub fn read(toml: &str, overrides: Value) -> Result<Self> {
        let mut tree = toml::from_str(toml).map_err(|error| {
            // The parser's own display quotes the line, which may hold a pasted key.
            let line = error
                .span()
                .map_or(1, |span| toml[..span.start].matches('\n').count() + 1);
            Error::invalid(format!("config.toml, line {line}: {}", error.message()))
        })?;
        merge(&mut tree, overrides);
        let settings: Self = serde_path_to_error::deserialize(tree)
            .map_err(|error| bad(error.path(), error.inner()))?;
        settings.validate()?;
        Ok(settings)
    }

    /// The settings in force in one repository, or outside any: its autonomy level, and what follows from that level.
    pub fn for_repository(mut self, repository: Option<&str>) -> Self {
        let own = self
            .repositories
            .iter()
            .find(|(path, _)| Some(path.trim_end_matches('/')) == repository);
        self.autonomy = own.map_or(self.autonomy, |(_, own)| own.autonomy);
        if self.autonomy >= Autonomy::Assist {
            self.review.triage = Triage::Routine;
            self.verification.finish_gate = true;
        }
        self
    }

    fn validate(&self) -> Result<()> {
        let repositories: Vec<String> = self.repositories.keys().cloned().collect();
        let Self {
            review,
            verification,
            ..
        } = self;
        let paths = [
            ("review.policyFile", review.policy_file.as_slice()),
            ("repositories", &repositories),
            ("review.readRoots", &review.read_roots),
            ("verification.workspaces", &verification.workspaces),
        ];
        if let Some((key, _)) = paths
            .iter()
            .find(|(_, paths)| paths.iter().any(|path| !path.starts_with('/')))
        {
            return Err(bad(key, "paths must be absolute"));
        }
        if review.reviewer_provider.is_some() != review.reviewer_model.is_some() {
            return Err(bad(
                "review.reviewerProvider",
                "set it together with review.reviewerModel, or set neither",
            ));
        }
        if let Some(model) = &self.model {
            if model.protocol == Protocol::ClaudeCode {
                if !model.base_url.is_empty() || model.api_key_env.is_some() {
                    return Err(bad(
                        "model.protocol",
                        "claude-code uses the program's own sign-in: remove model.baseUrl and model.apiKeyEnv",
                    ));
                }
            } else if !model.base_url.starts_with("https://")
                && !model.base_url.starts_with("http://")
            {
                return Err(bad(
                    "model.baseUrl",
                    "it must start with https:// or http://",
                ));
            }
            if model.name.is_empty() {
                return Err(bad("model.name", "it must not be empty"));
            }
        }
        if self
            .cost
            .price_table
            .iter()
            .flat_map(|row| {
                [row.price_per_million_input, row.price_per_million_output]
                    .into_iter()
                    .chain(row.price_per_million_cache)
            })
            .any(|price| price < 0.0)
        {
            return Err(bad("cost.priceTable", "prices must not be negative"));
        }
        Ok(())
    }
}

fn bad(key: impl std::fmt::Display, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("config.toml, setting {key}: {cause}"))
}

fn merge(base: &mut Value, overrides: Value) {
    match (base, overrides) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(overrides)) => {
            for (key, value) in overrides {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, value) => *base = value,
    }
}
