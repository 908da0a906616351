//! What the human's verbs do to the evidence.
#![allow(dead_code)]

use proctor_base::{Job, Result};

use crate::{Contract, pending};

pub(crate) fn runs_so_far(_job: Job) -> Result<u64> {
    Ok(0)
}

pub(crate) fn fingerprint(_job: Job, _contract: &Contract) -> Result<Option<String>> {
    Ok(None)
}

pub(crate) fn rebaseline(_job: Job, _contract: &Contract) -> Result<Vec<String>> {
    pending()
}

pub(crate) fn forget(_job: Job, _contract: &Contract) -> Result<()> {
    Ok(())
}

pub(crate) fn check(_job: Job) -> Result<usize> {
    Ok(0)
}

pub(crate) fn repair(_job: Job) -> Result<()> {
    Ok(())
}
