//! A scripted model server on loopback. The last answer of its script repeats.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use rustls::crypto::aws_lc_rs;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::Value;

pub(crate) struct Answer {
    status: u16,
    headers: HashMap<&'static str, String>,
    pub(crate) body: String,
    delay: Duration,
}

#[derive(Clone)]
pub(crate) struct Received {
    pub(crate) target: String,
    pub(crate) headers: HashMap<String, String>,
    pub(crate) body: String,
    /// Requests that were still unanswered when this one came.
    pub(crate) others_waiting: usize,
}

pub(crate) struct ModelServer {
    pub(crate) url: String,
    state: Arc<State>,
}

struct State {
    script: Vec<Answer>,
    received: Mutex<Vec<Received>>,
    waiting: AtomicUsize,
}

impl Answer {
    pub(crate) fn text(status: u16, body: &str) -> Self {
        let headers = [
            ("content-length", body.len().to_string()),
            ("connection", "close".into()),
        ]
        .into();
        Self {
            status,
            headers,
            body: body.to_owned(),
            delay: Duration::ZERO,
        }
    }

    pub(crate) fn json(status: u16, body: Value) -> Self {
        Self::text(status, &body.to_string())
    }

    pub(crate) fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.insert(name, value.to_owned());
        self
    }

    pub(crate) fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

impl Received {
    pub(crate) fn json(&self) -> Value {
        self.body.parse().unwrap()
    }
}

impl ModelServer {
    pub(crate) fn script(script: impl Into<Vec<Answer>>) -> Self {
        Self::start(script.into(), None)
    }

    /// The server, and its newly made certificate as PEM.
    pub(crate) fn script_over_tls(script: impl Into<Vec<Answer>>) -> (Self, String) {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = made.signing_key.serialize_der().try_into().unwrap();
        let builder = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
        let builder = builder
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth();
        let tls = builder.with_single_cert(vec![made.cert.der().clone()], key);
        (
            Self::start(script.into(), Some(Arc::new(tls.unwrap()))),
            made.cert.pem(),
        )
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.state.received.lock().unwrap().clone()
    }

    fn start(script: Vec<Answer>, tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!(
            "{}://{}",
            if tls.is_some() { "https" } else { "http" },
            listener.local_addr().unwrap()
        );
        let state = Arc::new(State {
            script,
            received: Mutex::default(),
            waiting: AtomicUsize::new(0),
        });
        let server = Self {
            url,
            state: state.clone(),
        };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (state, tls) = (state.clone(), tls.clone());
                thread::spawn(move || match tls {
                    Some(tls) => state.serve(StreamOwned::new(
                        ServerConnection::new(tls).unwrap(),
                        stream,
                    )),
                    None => state.serve(stream),
                });
            }
        });
        server
    }
}

impl State {
    fn serve(&self, stream: impl Read + Write) -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        let lines = stream.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let target = head
            .first()
            .and_then(|line| line.split(' ').nth(1))
            .ok_or(io::ErrorKind::UnexpectedEof)?
            .to_owned();
        let pairs = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> = pairs
            .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            .collect();
        let length = headers
            .get("content-length")
            .map_or(0, |length| length.parse().unwrap());
        let body = io::read_to_string(stream.by_ref().take(length))?;

        let answer = {
            let mut received = self.received.lock().unwrap();
            received.push(Received {
                target,
                headers,
                body,
                others_waiting: self.waiting.fetch_add(1, SeqCst),
            });
            &self.script[received.len().min(self.script.len()) - 1]
        };
        thread::sleep(answer.delay);
        self.waiting.fetch_sub(1, SeqCst);
        let headers: String = answer
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let response = format!(
            "HTTP/1.1 {} Scripted\r\n{headers}\r\n{}",
            answer.status, answer.body
        );
        stream.get_mut().write_all(response.as_bytes())?;
        stream.get_mut().flush()
    }
}
