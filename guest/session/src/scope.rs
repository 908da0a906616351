//! Where a task may change files.

use serde::{Deserialize, Serialize};

/// Where a task may change files. Prefixes are whole path components, relative to the root.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Scope {
    /// Empty allows every path.
    pub allowed_prefixes: Vec<String>,
    /// These win over the allowed ones.
    pub forbidden_prefixes: Vec<String>,
}

impl Scope {
    /// Whether the task may change this path, which is relative to the root.
    pub fn permits(&self, path: &str) -> bool {
        let absolute = |path: &str| proctor_base::paths::absolute("/", path);
        let path = absolute(path);
        let holds = |prefix: &String| proctor_base::paths::is_within(&absolute(prefix), &path);
        (self.allowed_prefixes.is_empty() || self.allowed_prefixes.iter().any(holds))
            && !self.forbidden_prefixes.iter().any(holds)
    }
}
