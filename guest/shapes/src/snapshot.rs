//! Splits a snapshot file into its entries, so that a new test's entry changes no other.

use crate::SnapshotEntry;
use crate::shape::stored_name;
use crate::word::Digest;

/// How an entry's first line starts, and where its name ends: Jest and Vitest, then syrupy.
const HEADINGS: [(&str, &str); 2] = [("exports[`", "`]"), ("# name: ", "\n")];

pub(crate) fn entries(text: &str) -> Vec<SnapshotEntry> {
    // insta's header says where the assertion stands, which changes as code moves.
    let header = text
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---"));
    let text = header.map_or(text, |(_, content)| content);
    let mut entries = vec![("", Digest::default())];
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let name = HEADINGS
            .iter()
            .find_map(|(start, end)| line.strip_prefix(start)?.split(end).next());
        entries.extend(name.map(|name| (name, Digest::default())));
        if let Some((_, digest)) = entries.last_mut() {
            digest.add(line);
        }
    }
    // What comes before the first named entry is the tool's version.
    let first = usize::from(entries.len() > 1);
    entries[first..]
        .iter()
        .map(|(name, digest)| SnapshotEntry {
            name: stored_name(name),
            digest: digest.value(),
        })
        .collect()
}
