use proctor_base::ports::{self, Commands as _};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::Host;
use super::wit::checks::{self, CommandError, Commands, Ending, Run};

impl checks::Host for Host {}

impl checks::HostCommands for Host {
    fn run(
        &mut self,
        commands: Resource<Commands>,
        line: String,
        folder: String,
        writable: Vec<String>,
    ) -> Result<Result<Run, CommandError>> {
        // A check has its own timeout.
        self.off_the_clock(|table| {
            Ok(table
                .get(&commands)?
                .run(&line, &folder, &writable)
                .map(Into::into)
                .map_err(Into::into))
        })
    }

    fn drop(&mut self, _: Resource<Commands>) -> Result<()> {
        Ok(())
    }
}

impl From<ports::Run> for Run {
    fn from(
        ports::Run {
            ending,
            output,
            truncated,
            sandbox,
            write_refusals,
        }: ports::Run,
    ) -> Self {
        let ending = match ending {
            ports::Ending::Exited(code) => Ending::Exited(code),
            ports::Ending::Signalled(signal) => Ending::Signalled(signal),
            ports::Ending::TimedOut => Ending::TimedOut,
            ports::Ending::Cancelled => Ending::Cancelled,
        };
        Self {
            ending,
            output,
            truncated,
            sandbox,
            write_refusals,
        }
    }
}

impl From<ports::CommandError> for CommandError {
    fn from(error: ports::CommandError) -> Self {
        match error {
            ports::CommandError::NotGranted => Self::NotGranted,
            ports::CommandError::NoSandbox(message) => Self::NoSandbox(message),
            ports::CommandError::NotStarted(message) => Self::NotStarted(message),
        }
    }
}
