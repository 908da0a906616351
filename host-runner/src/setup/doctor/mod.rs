//! `proctor doctor`: tries each part, and says how to mend what does not work.

mod hook;
mod model;
mod plugin;

use anyhow::Result;
use proctor_base::ports::{RawBatch, Store};
use proctor_base::text::{self, BAD, FAINT, GOOD, WARN};
use proctor_base::{Error, Exit, Reply};
use serde::Serialize;
use serde_json::json;

use crate::agents::HookAgent;
use crate::sandbox::Sandbox;
use crate::{Machine, NativeHost};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    /// It was tried, and works.
    Ok,
    /// It is not set up, and need not be.
    Off,
    Warning,
    Failed,
}

#[derive(Serialize)]
struct Finding {
    status: Status,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<String>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    #[serde(flatten)]
    finding: Finding,
}

impl Finding {
    fn ok(detail: impl Into<String>) -> Self {
        Self {
            status: Status::Ok,
            detail: detail.into(),
            remedy: None,
        }
    }

    fn new(status: Status, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            status,
            detail: detail.into(),
            remedy: Some(remedy.into()),
        }
    }

    fn or_failed(tried: Result<Self>, remedy: &str) -> Self {
        tried.unwrap_or_else(|error| Self::new(Status::Failed, format!("{error:#}"), remedy))
    }
}

pub(crate) fn doctor(machine: &Machine, repair: bool, json: bool) -> Result<Reply> {
    let checks = examine(machine, repair);
    let healthy = checks
        .iter()
        .all(|check| check.finding.status != Status::Failed);
    let reply = if json {
        Reply::json(&json!({ "healthy": healthy, "checks": checks }))
    } else {
        Reply::text(checks.iter().map(show).collect::<String>())
    };
    Ok(reply.exiting(if healthy { Exit::Success } else { Exit::Failed }))
}

fn examine(machine: &Machine, repair: bool) -> Vec<Check> {
    let check = |name, finding| Check { name, finding };
    let file = machine.settings_file();
    let host = match NativeHost::new(machine) {
        Ok(host) => host,
        Err(error) => {
            let remedy = format!(
                "Mend {}. Until then every tool call is blocked.",
                file.display()
            );
            return vec![check("settings", Finding::or_failed(Err(error), &remedy))];
        }
    };
    let source = if file.exists() {
        "is valid"
    } else {
        "is absent, so the defaults apply"
    };
    let store_remedy =
        "Mend what is named. `proctor doctor --repair` rebuilds derived data, and nothing else.";
    let mut checks = vec![
        check(
            "settings",
            Finding::ok(format!("{} {source}", file.display())),
        ),
        check(
            "store",
            Finding::or_failed(store(&host, repair), store_remedy),
        ),
    ];
    checks.extend(HookAgent::all().map(|agent| check(agent.name(), hook::examine(&host, agent))));
    for agent in proctor_base::profiles::all() {
        if let Some(plugin) = &agent.plugin {
            checks.push(check(&agent.name, plugin::examine(machine, agent, plugin)));
        }
    }
    checks.extend([
        check("model", model::examine(&host)),
        check("sandbox", sandbox(&host)),
    ]);
    checks
}

fn store(host: &NativeHost, repair: bool) -> Result<Finding> {
    host.database.check_integrity().map_err(Error::from)?;
    // An empty batch still takes the write lock.
    host.database
        .commit(&RawBatch::default())
        .map_err(Error::from)?;
    let verb = if repair { "repair" } else { "check-store" };
    let reply = host.verb(&host.machine.here(), &[verb.to_owned()])?;
    let said = anstream::adapter::strip_str(&(reply.stdout + &reply.stderr)).to_string();
    anyhow::ensure!(reply.exit == Exit::Success, "{}", said.trim());
    Ok(Finding::ok(format!(
        "{} is sound and writable. {}",
        host.database.path().display(),
        said.trim()
    )))
}

fn sandbox(host: &NativeHost) -> Finding {
    let verification = &host.settings.verification;
    let cause = match Sandbox::probe(&host.machine, host.machine.here().root.as_deref()) {
        Ok(sandbox) => {
            return Finding::ok(format!(
                "{} confines the checks that `verify` runs",
                sandbox.name()
            ));
        }
        Err(cause) => cause,
    };
    let (status, effect) = match (verification.allow_unsandboxed, verification.auto_run) {
        (true, _) => (
            Status::Warning,
            "checks run unconfined, under verification.allowUnsandboxed",
        ),
        (false, true) => (Status::Failed, "`verify` cannot run checks"),
        (false, false) => (
            Status::Warning,
            "`verify` could not run checks if you trusted a workspace",
        ),
    };
    Finding::new(
        status,
        format!("{effect}: {cause}"),
        "On Linux, install bubblewrap and allow user namespaces.",
    )
}

fn show(Check { name, finding }: &Check) -> String {
    let (style, word) = match finding.status {
        Status::Ok => (GOOD, "ok"),
        Status::Off => (FAINT, "off"),
        Status::Warning => (WARN, "warning"),
        Status::Failed => (BAD, "failed"),
    };
    let line = format!(
        "{} {name:<12} {}\n",
        text::paint(style, format!("{word:<8}")),
        text::harmless(&finding.detail)
    );
    let remedy = finding
        .remedy
        .iter()
        .map(|remedy| format!("{:22}{}\n", "", text::harmless(remedy)));
    line + &remedy.collect::<String>()
}
