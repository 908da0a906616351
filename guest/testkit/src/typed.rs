use std::fs;

use proctor_base::grants::{CommandGrant, StandingRule};
use proctor_base::ports::UserCommandLine;
use proctor_base::records::{Record, Records};
use proctor_base::{Error, Result, paths};

use crate::Machine;

/// The typed capability of a human who typed whatever the core asks for.
pub struct TypedByHuman<'a>(pub &'a Machine);

impl TypedByHuman<'_> {
    fn put<R: Record>(&self, key: &str, record: &R) -> Result<()> {
        let job = self.0.store.job.take();
        let written = Records::new(&self.0.store).put(key, record);
        self.0.store.job.set(job);
        written
    }
}

impl UserCommandLine for TypedByHuman<'_> {
    fn grant_command(&self, line: &str, writable: &[String]) -> Result<()> {
        self.put(
            &CommandGrant::key(&self.0.context.workspace_id(), line, writable),
            &CommandGrant {},
        )
    }

    fn grant_rule(&self, rule: &StandingRule) -> Result<String> {
        let job = self.0.store.job.get();
        let repository = self.0.job(job.unwrap_or("verb")).repository_id();
        self.put(&rule.key(&repository), rule)?;
        Ok(rule.id())
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        fs::read(paths::absolute(&self.0.context.cwd, path))
            .map_err(|error| Error::invalid(format!("{path}: {error}")))
    }

    fn write_file(&self, path: &str, content: &[u8]) -> Result<()> {
        fs::write(paths::absolute(&self.0.context.cwd, path), content)
            .map_err(|error| Error::invalid(format!("{path}: {error}")))
    }
}
