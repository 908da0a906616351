use proctor_base::ports::{self, Model as _};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::Host;
use super::wit::models::{self, Model, ModelError, Protocol, Response, Route};

impl Host {
    fn before_deadline(&self, milliseconds: u32) -> Result<u32> {
        Ok(milliseconds.min(self.time_left()?.as_millis().try_into().unwrap_or(u32::MAX)))
    }
}

impl models::Host for Host {}

impl models::HostModel for Host {
    fn route(&mut self, model: Resource<Model>) -> Result<Route> {
        let ports::Route {
            protocol,
            provider,
            name,
        } = self.table.get(&model)?.route();
        let protocol = match protocol {
            ports::Protocol::Openai => Protocol::Openai,
            ports::Protocol::OpenaiResponses => Protocol::OpenaiResponses,
            ports::Protocol::Anthropic => Protocol::Anthropic,
            ports::Protocol::ClaudeCode => Protocol::ClaudeCode,
        };
        Ok(Route {
            protocol,
            provider,
            name,
        })
    }

    fn pause(
        &mut self,
        model: Resource<Model>,
        milliseconds: u32,
    ) -> Result<Result<(), ModelError>> {
        Ok(self
            .table
            .get(&model)?
            .pause(self.before_deadline(milliseconds)?)
            .map_err(Into::into))
    }

    fn chat(
        &mut self,
        model: Resource<Model>,
        body: String,
        timeout_ms: u32,
    ) -> Result<Result<Response, ModelError>> {
        let answer = self
            .table
            .get(&model)?
            .chat(&body, self.before_deadline(timeout_ms)?);
        Ok(answer
            .map(
                |ports::Response {
                     status,
                     retry_after,
                     body,
                 }| Response {
                    status,
                    retry_after,
                    body,
                },
            )
            .map_err(Into::into))
    }

    fn process_id(&mut self, model: Resource<Model>) -> Result<u32> {
        Ok(self.table.get(&model)?.process_id())
    }

    fn is_running(&mut self, model: Resource<Model>, process_id: u32) -> Result<bool> {
        Ok(self.table.get(&model)?.is_running(process_id))
    }

    fn drop(&mut self, _: Resource<Model>) -> Result<()> {
        Ok(())
    }
}

impl From<ports::ModelError> for ModelError {
    fn from(error: ports::ModelError) -> Self {
        match error {
            ports::ModelError::TimedOut => Self::TimedOut,
            ports::ModelError::Cancelled => Self::Cancelled,
            ports::ModelError::Unreachable(message) => Self::Unreachable(message),
            ports::ModelError::Refused(message) => Self::Refused(message),
        }
    }
}
