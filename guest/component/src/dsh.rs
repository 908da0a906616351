//! The exports that the DSH plugin calls.

use crate::Proctor;
use crate::bindings::exports::proctor::guard::dsh;
use crate::call::with_job;
use crate::capabilities::as_port;
use crate::wit::files::Workspace;
use crate::wit::models::Model;
use crate::wit::records::Store;
use crate::wit::types::{Context, Failure};

impl dsh::Guest for Proctor {
    fn index(index: Option<String>, entries: Vec<String>) -> Result<String, Failure> {
        Ok(proctor_app::dsh::index(index.as_deref(), &entries)?)
    }

    fn review(
        context: Context,
        call: String,
        indexes: Vec<String>,
        workspace: &Workspace,
        store: &Store,
        model: Option<&Model>,
    ) -> Result<String, Failure> {
        with_job(context, workspace, store, |job| {
            proctor_app::dsh::review(job, as_port(model), &call, &indexes)
        })
    }

    fn observe(
        context: Context,
        request: String,
        entries: Vec<String>,
        workspace: &Workspace,
        store: &Store,
    ) -> Result<String, Failure> {
        with_job(context, workspace, store, |job| {
            proctor_app::dsh::observe(job, &request, &entries)
        })
    }

    fn api(
        context: Context,
        request: String,
        workspace: &Workspace,
        store: &Store,
    ) -> Result<String, Failure> {
        with_job(context, workspace, store, |job| {
            proctor_app::dsh::api(job, &request)
        })
    }
}
