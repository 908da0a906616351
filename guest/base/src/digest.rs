//! Digests and the ids derived from them.

use sha2::{Digest, Sha256};

const ID_BYTES: usize = 8;

/// SHA-256, in lower-case hex.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The SHA-256 of `parts` as a JSON array, so that no two lists share their bytes.
pub fn of_parts(parts: &[&str]) -> String {
    hex::encode(hash_of_parts(parts))
}

fn hash_of_parts(parts: &[&str]) -> [u8; 32] {
    Sha256::digest(serde_json::Value::from(parts).to_string()).into()
}

/// A short name for `parts`. It is too short to bind consent: use [`of_parts`] for that.
pub fn id(parts: &[&str]) -> String {
    hex::encode(&hash_of_parts(parts)[..ID_BYTES])
}
