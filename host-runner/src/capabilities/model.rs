//! The model capability: one route over HTTP. The address and the key stay here.

use std::io::Read;
use std::net::IpAddr;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use proctor_base::ports::{Model, ModelError, Protocol, Response, Route};
use proctor_base::settings;
use rustls::crypto::ring;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use crate::platform::signals::Interrupts;

/// After decompression.
const MAX_RESPONSE_BYTES: usize = 4 * 1024 * 1024;
/// A shorter key is a placeholder for a local server. Masking it in a good reply would damage ordinary words.
const MIN_SECRET_KEY_BYTES: usize = 8;
const MASKED_KEY: &str = "[REDACTED:api-key]";
const ANTHROPIC_VERSION: &str = "2023-06-01";
/// How soon a wait notices Ctrl-C.
const CANCEL_POLL: Duration = Duration::from_millis(20);

/// The configured model, over HTTP.
#[derive(Clone)]
pub struct HttpModel {
    settings: settings::Model,
    key: Option<String>,
    max_request_bytes: usize,
    /// Made on first use, as rules settle most reviews.
    agent: Arc<OnceLock<Agent>>,
}

impl HttpModel {
    /// Connects to nothing yet. `key` is the value of the variable that `model.apiKeyEnv` names.
    pub fn new(settings: &settings::Model, key: Option<String>, max_request_bytes: usize) -> Self {
        let key = key
            .map(|key| key.trim().to_owned())
            .filter(|key| !key.is_empty());
        Self {
            settings: settings.clone(),
            key,
            max_request_bytes,
            agent: Arc::default(),
        }
    }

    fn endpoint(&self) -> String {
        let url = &self.settings.base_url;
        let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let base = base.trim_end_matches('/');
        match self.settings.protocol {
            Protocol::Openai => format!("{base}/chat/completions{query}"),
            Protocol::Anthropic => format!("{}/v1/messages{query}", base.trim_end_matches("/v1")),
        }
    }

    fn host(&self) -> Option<String> {
        Some(
            self.settings
                .base_url
                .parse::<Uri>()
                .ok()?
                .host()?
                .to_owned(),
        )
    }

    fn agent(&self) -> &Agent {
        self.agent.get_or_init(|| {
            let config = Agent::config_builder()
                .http_status_as_error(false)
                .max_redirects(0)
                .user_agent(concat!("proctor/", env!("CARGO_PKG_VERSION")))
                .tls_config(
                    TlsConfig::builder()
                        .root_certs(RootCerts::PlatformVerifier)
                        .unversioned_rustls_crypto_provider(Arc::new(ring::default_provider()))
                        .build(),
                );
            // What is meant for a model on this machine must not leave it through the environment's proxy.
            let config = if self.host().is_some_and(|host| is_loopback(&host)) {
                config.proxy(None)
            } else {
                config
            };
            config.build().into()
        })
    }

    fn exchange(&self, body: &str, timeout: Duration) -> Result<Response, ureq::Error> {
        let request = self
            .agent()
            .post(self.endpoint())
            .content_type("application/json");
        let request = match (self.settings.protocol, &self.key) {
            (Protocol::Openai, Some(key)) => {
                request.header("authorization", format!("Bearer {key}"))
            }
            (Protocol::Anthropic, Some(key)) => request.header("x-api-key", key),
            (_, None) => request,
        };
        let request = match self.settings.protocol {
            Protocol::Openai => request,
            Protocol::Anthropic => request.header("anthropic-version", ANTHROPIC_VERSION),
        };
        let (head, body) = request
            .config()
            .timeout_global(Some(timeout))
            .build()
            .send(body)?
            .into_parts();

        let mut bytes = Vec::new();
        body.into_reader()
            .take(MAX_RESPONSE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        if bytes.len() > MAX_RESPONSE_BYTES {
            return Err(ureq::Error::BodyExceedsLimit(MAX_RESPONSE_BYTES as u64));
        }
        let body = String::from_utf8_lossy(&bytes);
        let is_placeholder = self
            .key
            .as_ref()
            .is_none_or(|key| key.len() < MIN_SECRET_KEY_BYTES);
        Ok(Response {
            status: head.status.as_u16(),
            retry_after: head
                .headers
                .get("retry-after")
                .and_then(|value| Some(self.mask_key(value.to_str().ok()?))),
            body: if head.status.is_success() && is_placeholder {
                body.into_owned()
            } else {
                self.mask_key(&body)
            },
        })
    }

    /// Servers quote a key that they reject, and some write JSON with escaped slashes.
    fn mask_key(&self, text: &str) -> String {
        match &self.key {
            Some(key) => text
                .replace(key, MASKED_KEY)
                .replace(&key.replace('/', r"\/"), MASKED_KEY),
            None => text.to_owned(),
        }
    }

    fn explain(&self, error: ureq::Error) -> ModelError {
        use ureq::Error::*;
        let refused = |cause: &str| ModelError::Refused(self.mask_key(cause));
        match error {
            Timeout(_) => ModelError::TimedOut,
            // These quote the address, which may hold credentials.
            BadUri(_) | Http(_) => {
                refused("model.baseUrl is no valid address, or the key is not plain text")
            }
            BodyExceedsLimit(limit) => refused(&format!(
                "the model's reply is over the limit of {limit} bytes"
            )),
            // That is how a certificate that is not trusted arrives.
            Io(cause) if cause.kind() == std::io::ErrorKind::InvalidData => refused(&format!(
                "the connection to model.baseUrl is not sound: {cause}"
            )),
            Tls(_) | Rustls(_) => refused(&format!(
                "the connection to model.baseUrl is not sound: {error}"
            )),
            _ => ModelError::Unreachable(self.mask_key(&error.to_string())),
        }
    }
}

impl Model for HttpModel {
    /// The provider is the host's name, such as `api.deepseek.com`.
    fn route(&self) -> Route {
        let provider = self.host().unwrap_or_default();
        Route {
            protocol: self.settings.protocol,
            provider,
            name: self.settings.name.clone(),
        }
    }

    fn pause(&self, milliseconds: u32) -> Result<(), ModelError> {
        unless_cancelled(move || thread::sleep(Duration::from_millis(milliseconds.into())))
    }

    fn chat(&self, body: &str, timeout_ms: u32) -> Result<Response, ModelError> {
        // The variable is not named, in case the key itself was pasted in its place.
        if self.settings.api_key_env.is_some() && self.key.is_none() {
            let cause = "the variable that model.apiKeyEnv names is empty or not set: export it where the agent starts";
            return Err(ModelError::Refused(cause.into()));
        }
        if body.len() > self.max_request_bytes {
            let cause = format!(
                "the request is over review.maxInputBytes ({})",
                self.max_request_bytes
            );
            return Err(ModelError::Refused(cause));
        }
        let (model, body, timeout) = (
            self.clone(),
            body.to_owned(),
            Duration::from_millis(timeout_ms.into()),
        );
        unless_cancelled(move || model.exchange(&body, timeout))?
            .map_err(|error| self.explain(error))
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

fn is_loopback(host: &str) -> bool {
    host == "localhost"
        || host
            .trim_matches(['[', ']'])
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}
