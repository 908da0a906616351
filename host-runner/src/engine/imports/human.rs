use proctor_base::ports::Typed as _;
use proctor_base::{Error, grants};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::Host;
use super::wit::human::{self, Effect, Failure, Typed};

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

    fn grant_rule(
        &mut self,
        typed: Resource<Typed>,
        effect: Effect,
        prefix: String,
    ) -> Answer<String> {
        let effect = match effect {
            Effect::Allow => grants::Effect::Allow,
            Effect::Forbid => grants::Effect::Forbid,
        };
        Ok(self
            .table
            .get(&typed)?
            .grant_rule(effect, &prefix)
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
