//! Fingerprints the content of a workspace.
