//! A route over HTTP. The address and the key stay here.

use std::io::Read;
use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use proctor_base::limits::MAX_ANSWER_BYTES;
use proctor_base::ports::{ModelError, Protocol, Response, Route};
use proctor_base::settings;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use crate::Machine;

/// A shorter key is a placeholder for a local server. Masking it in a good reply would damage ordinary words.
const MIN_SECRET_KEY_BYTES: usize = 8;
const MASKED_KEY: &str = "[REDACTED:api-key]";
const ANTHROPIC_VERSION: &str = "2023-06-01";
/// There, `protocol = "openai"` means the responses API, as its reasoning models take no tools in the older one.
const OPENAI_HOST: &str = "api.openai.com";
/// All that the HTTP client reads.
const PROXY_VARIABLES: [&str; 6] = [
    "ALL_PROXY",
    "all_proxy",
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
];

#[derive(Clone)]
pub(super) struct Endpoint {
    settings: settings::Model,
    key: Option<String>,
    /// The client would pass over a proxy whose address it cannot read, and connect directly.
    unreadable_proxy: Option<&'static str>,
    /// Made on first use, as rules settle most reviews.
    agent: Arc<OnceLock<Agent>>,
}

impl Endpoint {
    pub(super) fn new(machine: &Machine, settings: &settings::Model) -> Self {
        let key = settings
            .api_key_env
            .as_deref()
            .and_then(|name| machine.variable(name));
        let proxy = PROXY_VARIABLES
            .into_iter()
            .find_map(|name| Some((name, machine.variable(name)?)));
        let mut endpoint = Self {
            settings: settings.clone(),
            key: key
                .map(|key| key.trim().to_owned())
                .filter(|key| !key.is_empty()),
            unreadable_proxy: proxy
                .and_then(|(name, address)| Proxy::new(address).is_err().then_some(name)),
            agent: Arc::default(),
        };
        if settings.protocol == Protocol::Openai && endpoint.host().as_deref() == Some(OPENAI_HOST)
        {
            endpoint.settings.protocol = Protocol::OpenaiResponses;
        }
        endpoint
    }

    /// The provider is the host's name, such as `api.deepseek.com`.
    pub(super) fn route(&self) -> Route {
        Route {
            protocol: self.settings.protocol,
            provider: self.host().unwrap_or_default(),
            name: self.settings.name.clone(),
        }
    }

    pub(super) fn chat(&self, body: &str, timeout: Duration) -> Result<Response, ModelError> {
        // The variable is not named, in case the key itself was pasted in its place.
        if self.settings.api_key_env.is_some() && self.key.is_none() {
            let cause = "the variable that model.apiKeyEnv names is empty or not set: export it where the agent starts";
            return Err(ModelError::Refused(cause.into()));
        }
        if let Some(name) = self.unreadable_proxy
            && !self.is_local()
        {
            return Err(ModelError::Refused(format!(
                "{name} is not the address of an http, https, socks4 or socks5 proxy"
            )));
        }
        self.exchange(body, timeout)
            .map_err(|error| self.explain(error))
    }

    fn is_local(&self) -> bool {
        self.host().is_some_and(|host| is_loopback(&host))
    }

    fn url(&self) -> String {
        let url = &self.settings.base_url;
        let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let base = base.trim_end_matches('/');
        match self.settings.protocol {
            Protocol::Anthropic => format!("{}/v1/messages{query}", base.trim_end_matches("/v1")),
            Protocol::OpenaiResponses => format!("{base}/responses{query}"),
            _ => format!("{base}/chat/completions{query}"),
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
                        .build(),
                );
            // What is meant for a model on this machine must not leave it through the environment's proxy.
            let config = if self.is_local() {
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
            .post(self.url())
            .content_type("application/json");
        let is_anthropic = self.settings.protocol == Protocol::Anthropic;
        let request = match &self.key {
            Some(key) if is_anthropic => request.header("x-api-key", key),
            Some(key) => request.header("authorization", format!("Bearer {key}")),
            None => request,
        };
        let request = if is_anthropic {
            request.header("anthropic-version", ANTHROPIC_VERSION)
        } else {
            request
        };
        let (head, body) = request
            .config()
            .timeout_global(Some(timeout))
            .build()
            .send(body)?
            .into_parts();

        let mut bytes = Vec::new();
        body.into_reader()
            .take(MAX_ANSWER_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        if bytes.len() > MAX_ANSWER_BYTES {
            return Err(ureq::Error::BodyExceedsLimit(MAX_ANSWER_BYTES as u64));
        }
        let body = String::from_utf8_lossy(&bytes);
        let is_placeholder = self
            .key
            .as_ref()
            .is_none_or(|key| key.len() < MIN_SECRET_KEY_BYTES);
        let header = |name: &str| head.headers.get(name)?.to_str().ok();
        Ok(Response {
            status: head.status.as_u16(),
            retry_after: match header("retry-after-ms").and_then(|ms| ms.parse::<f64>().ok()) {
                Some(milliseconds) => Some((milliseconds / 1000.0).to_string()),
                None => header("retry-after").map(|value| self.mask_key(value)),
            },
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

fn is_loopback(host: &str) -> bool {
    host == "localhost"
        || host
            .trim_matches(['[', ']'])
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}
