//! The model capability: one route, over HTTP or through the user's own `claude` program.

mod claude_program;
mod http;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use proctor_base::ports::{Model, ModelError, Protocol, Response, Route};
use proctor_base::settings::Settings;

use self::claude_program::ClaudeProgram;
use self::http::Endpoint;
use crate::Machine;
use crate::platform::processes;
use crate::platform::signals::Interrupts;

/// How soon a wait notices Ctrl-C.
const CANCEL_POLL: Duration = Duration::from_millis(20);

/// The model that the settings name.
pub struct ConfiguredModel {
    transport: Transport,
    max_request_bytes: usize,
}

enum Transport {
    Http(Endpoint),
    Program(ClaudeProgram),
}

impl ConfiguredModel {
    /// Connects to nothing yet. There is no model inside a reviewer's own process, so a review cannot start another.
    pub fn new(machine: &Machine, settings: &Settings) -> Option<Self> {
        let route = settings.model.as_ref()?;
        let transport = match route.protocol {
            Protocol::ClaudeCode => Transport::Program(ClaudeProgram::new(machine, &route.name)?),
            _ => Transport::Http(Endpoint::new(machine, route)),
        };
        Some(Self {
            transport,
            max_request_bytes: settings.review.max_input_bytes.get(),
        })
    }
}

impl Model for ConfiguredModel {
    fn route(&self) -> Route {
        match &self.transport {
            Transport::Http(endpoint) => endpoint.route(),
            Transport::Program(program) => program.route(),
        }
    }

    fn pause(&self, milliseconds: u32) -> Result<(), ModelError> {
        unless_cancelled(move || thread::sleep(Duration::from_millis(milliseconds.into())))
    }

    fn chat(&self, body: &str, timeout_ms: u32) -> Result<Response, ModelError> {
        if body.len() > self.max_request_bytes {
            let cause = format!(
                "the request is over review.maxInputBytes ({})",
                self.max_request_bytes
            );
            return Err(ModelError::Refused(cause));
        }
        let timeout = Duration::from_millis(timeout_ms.into());
        match &self.transport {
            Transport::Http(endpoint) => {
                let (endpoint, body) = (endpoint.clone(), body.to_owned());
                unless_cancelled(move || endpoint.chat(&body, timeout))?
            }
            Transport::Program(program) => program.chat(body, timeout),
        }
    }

    fn process_id(&self) -> u32 {
        std::process::id()
    }

    fn is_running(&self, process_id: u32) -> bool {
        processes::is_running(process_id)
    }
}

/// Waits for `work`, or leaves it behind at a signal, so that the guest can still log the review and leave the queue.
fn unless_cancelled<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ModelError> {
    let failed =
        |cause: std::io::Error| ModelError::Refused(format!("cannot wait for the model: {cause}"));
    let interrupts = Interrupts::catch().map_err(failed)?;
    let (sender, result) = mpsc::channel();
    thread::Builder::new()
        .spawn(move || drop(sender.send(work())))
        .map_err(failed)?;
    loop {
        match result.recv_timeout(CANCEL_POLL) {
            _ if interrupts.came() => return Err(ModelError::Cancelled),
            Ok(value) => return Ok(value),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(ModelError::Refused("the HTTP client crashed".into()));
            }
        }
    }
}
