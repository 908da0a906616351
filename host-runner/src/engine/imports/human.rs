use proctor_base::ports::UserCommandLine as _;
use proctor_base::{Error, grants};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::Host;
use super::wit::human::{self, Effect, Failure, Rule, Subject, Typed};

type Answer<T> = Result<Result<T, Failure>>;

impl human::Host for Host {}

impl human::HostTyped for Host {
    fn grant_command(
        &mut self,
        typed: Resource<Typed>,
        line: String,
        writable: Vec<String>,
    ) -> Answer<()> {
        Ok(self
            .table
            .get(&typed)?
            .grant_command(&line, &writable)
            .map_err(Into::into))
    }

    fn grant_rule(&mut self, typed: Resource<Typed>, rule: Rule) -> Answer<String> {
        let rule = grants::StandingRule {
            effect: match rule.effect {
                Effect::Allow => grants::Effect::Allow,
                Effect::Ask => grants::Effect::Ask,
                Effect::Forbid => grants::Effect::Forbid,
            },
            subject: match rule.subject {
                Subject::Command => grants::Subject::Command,
                Subject::Tool => grants::Subject::Tool,
                Subject::Read => grants::Subject::Read,
                Subject::Write => grants::Subject::Write,
            },
            outside_sandbox: rule.outside_sandbox,
            global: rule.global,
            prefix: rule.prefix,
            because: rule.because,
        };
        Ok(self
            .table
            .get(&typed)?
            .grant_rule(&rule)
            .map_err(Into::into))
    }

    fn read_file(&mut self, typed: Resource<Typed>, path: String) -> Answer<Vec<u8>> {
        Ok(self.table.get(&typed)?.read_file(&path).map_err(Into::into))
    }

    fn write_file(&mut self, typed: Resource<Typed>, path: String, content: Vec<u8>) -> Answer<()> {
        Ok(self
            .table
            .get(&typed)?
            .write_file(&path, &content)
            .map_err(Into::into))
    }

    fn drop(&mut self, _: Resource<Typed>) -> Result<()> {
        Ok(())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            code: error.code.to_string(),
            message: error.message,
        }
    }
}
