//! The human's one-time approvals. A review can use one up, and can never make one.

use proctor_base::records::{Record, Stored, Table};
use proctor_base::{Code, Error, Job, Result};
use serde::{Deserialize, Serialize};

use crate::{Permission, Stage, log, owners};

/// An unused approval lapses after this long.
pub const APPROVAL_LIFETIME_MS: u64 = 30 * 60 * 1000;
/// For a call that was queued. Its session has ended by then, and is resumed when the user has time.
pub const QUEUED_APPROVAL_LIFETIME_MS: u64 = 24 * 60 * 60 * 1000;
/// Unused approvals, in all repositories together.
pub const MAX_APPROVALS: usize = 100;

/// Stored under `REPOSITORY-ID/ACTION-DIGEST`. The key binds it; the fields only describe it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Approval {
    /// The decision that the human overruled.
    pub id: String,
    pub tool: String,
    pub label: String,
    pub hazards: Vec<String>,
    pub expires_at: u64,
}

impl Record for Approval {
    const TABLE: Table = Table::Approvals;
}

/// Approves the action of a logged decision. Doing so twice still lets it through only once.
pub fn grant(job: Job, id: &str) -> Result<Approval> {
    let [(workspace, logged)] = log::find(job, id)?.try_into().map_err(|_| {
        let command = &job.context.command;
        Error::invalid(format!(
            "that id names no single recent decision: `{command} log` lists them"
        ))
    })?;
    if logged.outcome == Permission::Allow {
        return Err(Error::invalid(
            "that call was allowed, so there is nothing to approve",
        ));
    }
    if logged.stage == Stage::SelfProtection {
        let refusal = "no approval lets an agent change Proctor itself: if you want this done, do it yourself";
        return Err(Error::new(Code::PolicyDenied, refusal));
    }
    let (key, now) = (format!("{workspace}/{}", logged.action), job.clock.now_ms());
    let expires_at = now
        + if logged.queued {
            QUEUED_APPROVAL_LIFETIME_MS
        } else {
            APPROVAL_LIFETIME_MS
        };
    let approval = Approval {
        id: logged.id,
        tool: logged.tool,
        label: logged.label,
        hazards: logged.hazards,
        expires_at,
    };
    job.records.transact(|batch| {
        let others = job
            .records
            .all::<Approval>("")?
            .into_iter()
            .filter(|other| other.key != key);
        let (unused, lapsed): (Vec<_>, Vec<_>) =
            others.partition(|other| other.value.expires_at > now);
        if unused.len() >= MAX_APPROVALS {
            return Err(Error::invalid(format!(
                "{MAX_APPROVALS} approvals are unused: revoke some with `{} rules`",
                job.context.command
            )));
        }
        for other in &lapsed {
            batch
                .expect(&other.key, Some(other))
                .delete(Table::Approvals, &other.key);
        }
        batch.put(&key, &approval);
        Ok(())
    })?;
    Ok(approval)
}

/// Uses up the approval of this action. Of several reviews that race for it, one gets true.
pub(crate) fn use_up(job: Job, action: &str) -> Result<bool> {
    job.records.transact(|batch| {
        for key in owners(job).iter().map(|owner| format!("{owner}/{action}")) {
            if let Some(approval) = job.records.get::<Approval>(&key)? {
                batch
                    .expect(&key, Some(&approval))
                    .delete(Table::Approvals, &key);
                return Ok(approval.value.expires_at > job.clock.now_ms());
            }
        }
        Ok(false)
    })
}

/// This repository's approvals that can still be used.
pub fn unused(job: Job) -> Result<Vec<Stored<Approval>>> {
    let owners = owners(job);
    Ok(unused_anywhere(job)?
        .filter(|stored| owners.iter().any(|owner| stored.key.starts_with(owner)))
        .collect())
}

/// The digests of the actions that have an unused approval.
pub(crate) fn approved_actions(job: Job) -> Result<impl Iterator<Item = String>> {
    Ok(unused_anywhere(job)?.filter_map(|stored| Some(stored.key.split_once('/')?.1.to_owned())))
}

fn unused_anywhere(job: Job) -> Result<impl Iterator<Item = Stored<Approval>>> {
    let now = job.clock.now_ms();
    Ok(job
        .records
        .all::<Approval>("")?
        .into_iter()
        .filter(move |stored| stored.value.expires_at > now))
}
