//! The exports that the DSH plugin calls.

use crate::Proctor;
use crate::bindings::exports::proctor::guard::dsh;
use crate::call::with_job;
use crate::capabilities::as_port;
use crate::wit::files::Workspace;
use crate::wit::human::Typed;
use crate::wit::models::Model;
use crate::wit::records::Store;
use crate::wit::types::{Context, Failure};

impl dsh::Guest for Proctor {
    fn review(
        context: Context,
        request: String,
        workspace: &Workspace,
        store: &Store,
        model: Option<&Model>,
    ) -> Result<String, Failure> {
        with_job(context, workspace, store, |job| proctor_dsh::review(job, as_port(model), &request))
    }

    fn observe(context: Context, request: String, workspace: &Workspace, store: &Store) -> Result<String, Failure> {
        with_job(context, workspace, store, |job| proctor_dsh::observe(job, &request))
    }

    fn api(
        context: Context,
        request: String,
        workspace: &Workspace,
        store: &Store,
        typed: &Typed,
    ) -> Result<String, Failure> {
        with_job(context, workspace, store, |job| proctor_dsh::api(job, typed, &request))
    }
}
