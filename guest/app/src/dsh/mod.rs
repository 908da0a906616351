//! The decisions behind the DSH plugin, which itself only carries JSON between DSH and these four functions.
//!
//! [`index`] folds a session's log, and [`review`] judges a call against it. [`observe`] feeds the ledger and answers
//! the finish gate. [`api`] serves other plugins.

mod api;
mod conversation;
mod index;
mod observe;
mod review;
mod step;
mod verifiers;

pub use api::{MAX_LISTED_CONTRACTS, api};
pub use conversation::{MAX_FACT_BYTES, MAX_FACTS, MAX_FACTS_BYTES};
pub use index::index;
pub use observe::observe;
pub use review::review;
