//! The record of trusted text, for hosts that keep none that the reviewer can rely on.

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Error, Job, Result, digest};
use proctor_rules::Restriction;
use serde::{Deserialize, Serialize};

use crate::failure::Failure;
use crate::{Instruction, Source, Stage, restrictions};

/// A session's record is dropped, whole, this long after its last instruction.
pub const INSTRUCTIONS_LIFETIME_MS: u64 = 7 * 24 * 60 * 60 * 1000;
/// Past this many bytes in one session, text is counted and no longer kept, and the session's model reviews fail.
pub const MAX_INSTRUCTION_BYTES: usize = 4 * 1024 * 1024;

const HEADS: &str = "session/";
const TEXTS: &str = "text/";

/// What is known of a session's record without reading it.
#[derive(Default, Serialize, Deserialize)]
struct Head {
    count: u64,
    bytes: usize,
    expires_at: u64,
    /// The digest of the latest `constraint`.
    constraint: String,
    /// What the texts forbid by name, so that the rules need not read them all for each call.
    #[serde(default)]
    restrictions: Vec<Restriction>,
}

impl Record for Head {
    const TABLE: Table = Table::Instructions;
}

/// Appends trusted text to a session's record, redacted and otherwise verbatim. It needs the observe job.
///
/// A `constraint` equal to the one before it adds nothing, so a host can pass the project's instructions with each prompt.
pub fn record_instruction(job: Job, session: &str, source: Source, text: &str) -> Result<()> {
    if !source.is_trusted() {
        return Err(Error::invalid(
            "only user, parent and constraint text is recorded",
        ));
    }
    let entry = Instruction {
        source,
        text: proctor_redact::redact(text).into_owned(),
    };
    let (session, now) = (digest::id(&[session]), job.clock.now_ms());
    let key = format!("{HEADS}{session}");
    job.records.transact(|batch| {
        drop_expired(job, batch)?;
        let stored = job.records.get::<Head>(&key)?;
        batch.expect(&key, stored.as_ref());
        let mut head = stored
            .map(|stored| stored.value)
            .filter(|head| head.expires_at > now)
            .unwrap_or_default();
        let repeated = source == Source::Constraint && {
            let digest = digest::sha256(&entry.text);
            std::mem::replace(&mut head.constraint, digest.clone()) == digest
        };
        if !repeated {
            head.restrictions
                .retain(|it| source != Source::Constraint || it.source != source);
            restrictions::note(&mut head.restrictions, source, &entry.text);
            head.count += 1;
            head.bytes = head.bytes.saturating_add(entry.text.len());
            if head.bytes <= MAX_INSTRUCTION_BYTES {
                batch.put(&format!("{TEXTS}{session}/{:010}", head.count), &entry);
            }
        }
        head.expires_at = now + INSTRUCTIONS_LIFETIME_MS;
        batch.put(&key, &head);
        Ok(())
    })
}

/// A name for the session's present turn, for a client that sends none. It changes with each recorded instruction.
pub fn recorded_turn(job: Job, session: &str) -> Result<String> {
    Ok(live_head(job, &digest::id(&[session]))?.count.to_string())
}

pub(crate) fn recorded_restrictions(job: Job, session: &str) -> Result<Vec<Restriction>> {
    Ok(live_head(job, &digest::id(&[session]))?.restrictions)
}

/// A session's trusted text, whole and in order. A record that cannot fit into a request is not read.
pub(crate) fn recorded(job: Job, session: &str) -> Result<Vec<Instruction>, Failure> {
    let session = digest::id(&[session]);
    let head = live_head(job, &session)?;
    if head.bytes > MAX_INSTRUCTION_BYTES {
        let cause = format!(
            "this session's instructions exceed {MAX_INSTRUCTION_BYTES} bytes: start a new session"
        );
        return Err(Failure::new(Stage::Budget, cause));
    }
    let budget = job.settings.review.max_input_bytes.get();
    if head.bytes > budget {
        return Err(Failure::over_budget(
            "this session's trusted instructions",
            head.bytes,
            budget,
        ));
    }
    let texts = job
        .records
        .first::<Instruction>(&format!("{TEXTS}{session}/"), head.count as usize)?;
    if texts.len() as u64 != head.count {
        return Err(Failure::new(
            Stage::Store,
            "ledger.db has lost some of this session's instructions",
        ));
    }
    Ok(texts.into_iter().map(|stored| stored.value).collect())
}

fn live_head(job: Job, session: &str) -> Result<Head> {
    let head = job
        .records
        .get::<Head>(&format!("{HEADS}{session}"))?
        .map(|stored| stored.value);
    Ok(head
        .filter(|head| head.expires_at > job.clock.now_ms())
        .unwrap_or_default())
}

fn drop_expired(job: Job, batch: &mut Batch) -> Result<()> {
    let now = job.clock.now_ms();
    for head in job
        .records
        .all::<Head>(HEADS)?
        .iter()
        .filter(|head| head.value.expires_at <= now)
    {
        batch
            .expect(&head.key, Some(head))
            .clear(Table::Instructions, &head.key);
        batch.clear(
            Table::Instructions,
            &format!("{TEXTS}{}/", &head.key[HEADS.len()..]),
        );
    }
    Ok(())
}
