//! Reading and editing contracts.

use super::*;

/// Makes a contract.
pub fn create(_job: Job, _draft: Draft) -> Result<Contract> {
    pending()
}
/// One contract, by default the newest.
pub fn get(_job: Job, _id: Option<&str>) -> Result<Contract> {
    pending()
}
/// All contracts, newest first.
pub fn list(_job: Job) -> Result<Vec<Contract>> {
    pending()
}
/// Replaces parts of a contract.
pub fn revise(_job: Job, _id: &str, _expected: u64, _revision: Revision) -> Result<Contract> {
    pending()
}
/// Adds a criterion.
pub fn add_criterion(_job: Job, _id: Option<&str>, _criterion: Criterion) -> Result<Contract> {
    pending()
}
/// Records the human's word.
pub fn set_disposition(_job: Job, _id: Option<&str>, _status: DispositionStatus) -> Result<Contract> {
    pending()
}
/// Removes a contract and its records.
pub fn delete(_job: Job, _id: &str) -> Result<()> {
    pending()
}
