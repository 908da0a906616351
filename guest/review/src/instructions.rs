//! The record of trusted text, for hosts that keep none that the reviewer can rely on.

use std::collections::BTreeMap;

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Error, Job, Result, digest};
use proctor_rules::Restriction;
use serde::{Deserialize, Serialize};

use crate::failure::Failure;
use crate::shorten::shorten;
use crate::{Instruction, Source, Stage, restrictions};

/// A session's record is dropped, whole, this long after its last instruction.
pub const INSTRUCTIONS_LIFETIME_MS: u64 = 7 * 24 * 60 * 60 * 1000;
/// Once a session's record holds this much, each further text is kept only in a short form.
pub const MAX_INSTRUCTION_BYTES: usize = 4 * 1024 * 1024;
const SHORT_FORM_BYTES: usize = 4096;

const HEADS: &str = "session/";
const TEXTS: &str = "text/";

/// What is known of a session's record without reading it.
#[derive(Default, Serialize, Deserialize)]
struct Head {
    count: u64,
    bytes: usize,
    expires_at: u64,
    /// Some text was not kept whole.
    #[serde(default)]
    is_shortened: bool,
    /// What the texts forbid by name, so that the rules need not read them all for each call.
    #[serde(default)]
    restrictions: Vec<Restriction>,
}

impl Record for Head {
    const TABLE: Table = Table::Instructions;
}

/// The present text of each instruction file, by its name.
#[derive(Default, Serialize, Deserialize)]
struct Files(BTreeMap<String, String>);

impl Record for Files {
    const TABLE: Table = Table::Instructions;
}

/// A session's trusted text: its instruction files, and then what was said, in order.
#[derive(Default)]
pub(crate) struct Recorded {
    pub(crate) texts: Vec<Instruction>,
    pub(crate) is_shortened: bool,
}

/// Adds trusted text to a session's record, redacted. It needs the observe job.
///
/// A `constraint` replaces the one before it, so a host can pass the project's instructions with each prompt.
pub fn record_instruction(job: Job, session: &str, source: Source, text: &str) -> Result<()> {
    if !source.is_trusted() {
        return Err(Error::invalid(
            "only user, parent and constraint text is recorded",
        ));
    }
    if source == Source::Constraint {
        return record_instruction_files(job, session, &[(String::new(), text.to_owned())]);
    }
    let whole = proctor_redact::redact(text);
    change_head(job, session, |batch, session, head, _| {
        let room = if head.bytes < MAX_INSTRUCTION_BYTES {
            job.settings.review.max_input_bytes.get()
        } else {
            SHORT_FORM_BYTES
        };
        let text = shorten(&whole, room).into_owned();
        restrictions::note(&mut head.restrictions, source, &whole);
        head.is_shortened |= whole.len() > room;
        head.count += 1;
        head.bytes = head.bytes.saturating_add(text.len());
        batch.put(
            &format!("{TEXTS}{session}/{:010}", head.count),
            &Instruction { source, text },
        );
        Ok(())
    })
}

/// Replaces what a session knows of these instruction files, given as name and text. Others keep their last text.
pub fn record_instruction_files(
    job: Job,
    session: &str,
    present: &[(String, String)],
) -> Result<()> {
    change_head(job, session, |batch, session, head, is_new| {
        let known = if is_new {
            Files::default()
        } else {
            files(job, session)?
        };
        let mut texts = known.0.clone();
        texts.extend(
            present
                .iter()
                .map(|(name, text)| (name.clone(), proctor_redact::redact(text).into_owned())),
        );
        texts.retain(|_, text| !text.trim().is_empty());
        if texts != known.0 {
            head.restrictions
                .retain(|it| it.source != Source::Constraint);
            for text in texts.values() {
                restrictions::note(&mut head.restrictions, Source::Constraint, text);
            }
            batch.put(&files_key(session), &Files(texts));
        }
        Ok(())
    })
}

/// `change` is given the session's id, its head, and whether that is new.
fn change_head(
    job: Job,
    session: &str,
    change: impl Fn(&mut Batch, &str, &mut Head, bool) -> Result<()>,
) -> Result<()> {
    let (session, now) = (digest::id(&[session]), job.clock.now_ms());
    let key = format!("{HEADS}{session}");
    job.records.transact(|batch| {
        drop_expired(job, batch)?;
        let stored = job.records.get::<Head>(&key)?;
        batch.expect(&key, stored.as_ref());
        let live = stored
            .map(|stored| stored.value)
            .filter(|head| head.expires_at > now);
        let is_new = live.is_none();
        let mut head = live.unwrap_or_default();
        change(batch, &session, &mut head, is_new)?;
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

pub(crate) fn recorded(job: Job, session: &str) -> Result<Recorded, Failure> {
    let session = digest::id(&[session]);
    let head = live_head(job, &session)?;
    if head.expires_at == 0 {
        return Ok(Recorded::default());
    }
    let said = job
        .records
        .first::<Instruction>(&format!("{TEXTS}{session}/0"), head.count as usize)?;
    // A record that was written when text past the limit was dropped has holes, and counts as shortened.
    let has_holes = said.len() as u64 != head.count;
    if has_holes && head.bytes <= MAX_INSTRUCTION_BYTES {
        return Err(Failure::new(
            Stage::Store,
            "ledger.db has lost some of this session's instructions",
        ));
    }
    let mut files = Vec::from_iter(files(job, &session)?.0.into_values());
    // One is often a link to another.
    files.dedup();
    let files = files.into_iter().map(|text| Instruction {
        source: Source::Constraint,
        text,
    });
    Ok(Recorded {
        texts: files
            .chain(said.into_iter().map(|stored| stored.value))
            .collect(),
        is_shortened: head.is_shortened || has_holes,
    })
}

fn files(job: Job, session: &str) -> Result<Files> {
    Ok(job
        .records
        .get(&files_key(session))?
        .map(|stored| stored.value)
        .unwrap_or_default())
}

fn files_key(session: &str) -> String {
    format!("{TEXTS}{session}/files")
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
