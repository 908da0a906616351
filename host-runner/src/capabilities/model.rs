use proctor_base::ports::{Model, ModelError, Response, Route};
use proctor_base::settings;

/// The configured model, over HTTP.
pub struct HttpModel(settings::Model);

impl HttpModel {
    /// Connects to nothing yet.
    pub fn new(settings: &settings::Model, _key: Option<String>, _max_request_bytes: usize) -> Self {
        Self(settings.clone())
    }
}

impl Model for HttpModel {
    fn route(&self) -> Route {
        Route { protocol: self.0.protocol, provider: String::new(), name: self.0.name.clone() }
    }

    fn pause(&self, _milliseconds: u32) -> Result<(), ModelError> {
        Err(ModelError::Refused("not built yet".into()))
    }

    fn chat(&self, _body: &str, _timeout_ms: u32) -> Result<Response, ModelError> {
        Err(ModelError::Refused("not built yet".into()))
    }
}
