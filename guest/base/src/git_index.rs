//! Reads the entries of git's index file, versions 2 to 4 (`gitformat-index`).

use std::ops::Range;

use crate::ports::Metadata;

/// One git index.
pub const MAX_INDEX_BYTES: usize = 128 * 1024 * 1024;

/// The index does not say whether its repository uses SHA-1 or SHA-256, but only one of them parses.
const HASH_LENGTHS: [usize; 2] = [20, 32];
const STAT_BYTES: usize = 40;
const HAS_EXTENDED_FLAGS: u16 = 0x4000;
const NAME_LENGTH_MASK: u16 = 0x0fff;

/// Tracked paths, relative to their repository. One buffer holds them all, as they are read on every snapshot.
#[derive(Debug, Default)]
pub struct Index {
    text: String,
    entries: Vec<(Range<usize>, Stamp)>,
    /// For a split index, the hash that names the file with the rest of the paths.
    pub shared: Option<String>,
}

/// What git saw of a file when it last stored it.
#[derive(Debug, Clone, Copy)]
pub struct Stamp {
    seconds: u32,
    nanoseconds: u32,
    size: u32,
}

impl Stamp {
    /// Whether the file is as git stored it, by the test that `git status` tries first.
    pub fn fits(self, file: &Metadata) -> bool {
        let stored = i64::from(self.seconds) * 1_000_000_000 + i64::from(self.nanoseconds);
        file.size == u64::from(self.size) && file.modified == stored
    }
}

impl Index {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        HASH_LENGTHS
            .into_iter()
            .find_map(|hash_length| Self::parse_with(bytes, hash_length))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries
            .iter()
            .map(|(range, _)| &self.text[range.clone()])
    }

    /// `None` for a path that is not tracked.
    pub fn stamp(&self, path: &str) -> Option<Stamp> {
        let (found, stamp) = self.first_from(path)?;
        (found == path).then_some(stamp)
    }

    pub fn has_files_in(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        self.first_from(&prefix)
            .is_some_and(|(found, _)| found.starts_with(&prefix))
    }

    fn first_from(&self, path: &str) -> Option<(&str, Stamp)> {
        let before = self
            .entries
            .partition_point(|(range, _)| &self.text[range.clone()] < path);
        let (range, stamp) = self.entries.get(before)?;
        Some((&self.text[range.clone()], *stamp))
    }

    fn parse_with(bytes: &[u8], hash_length: usize) -> Option<Self> {
        let mut input = Input(bytes.strip_prefix(b"DIRC")?);
        let version = input.u32().filter(|version| (2..=4).contains(version))?;
        let count = input.u32()? as usize;
        let mut index = Self::default();
        index.entries.reserve(count.min(bytes.len() / STAT_BYTES));
        let mut path = Vec::new();
        for _ in 0..count {
            let stamp = input.entry(version, hash_length, &mut path)?;
            let start = index.text.len();
            // The same lossy form as the names in a listing.
            index.text.push_str(&String::from_utf8_lossy(&path));
            index.entries.push((start..index.text.len(), stamp));
            // Version 4 can repeat a long path at almost no cost in bytes.
            if index.text.len() > MAX_INDEX_BYTES {
                return None;
            }
        }
        while input.0.len() > hash_length {
            let signature = input.take(4)?;
            let length = input.u32()?;
            let data = input.take(length as usize)?;
            if signature == b"link" {
                let hash = data.get(..hash_length)?;
                index.shared = hash
                    .iter()
                    .any(|&byte| byte != 0)
                    .then(|| hex::encode(hash));
            }
        }
        (input.0.len() == hash_length).then_some(index)
    }
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    /// Reads one entry, and replaces the previous entry's `path` with its own.
    fn entry(&mut self, version: u32, hash_length: usize, path: &mut Vec<u8>) -> Option<Stamp> {
        let before = self.0.len();
        let (fields, _) = self.take(STAT_BYTES + hash_length)?.as_chunks();
        let [seconds, nanoseconds, size] = [2, 3, 9].map(|field| u32::from_be_bytes(fields[field]));
        let flags = u16::from_be_bytes(self.take(2)?.try_into().ok()?);
        if flags & HAS_EXTENDED_FLAGS != 0 {
            self.take(2)?;
        }
        let kept = if version == 4 {
            path.len().checked_sub(self.offset()?)?
        } else {
            0
        };
        path.truncate(kept);
        path.extend_from_slice(self.take(self.0.iter().position(|&byte| byte == 0)?)?);
        let padding = if version == 4 {
            1
        } else {
            8 - (before - self.0.len()) % 8
        };
        self.take(padding)?;
        (usize::from(flags & NAME_LENGTH_MASK) == path.len().min(NAME_LENGTH_MASK.into()))
            .then_some(Stamp {
                seconds,
                nanoseconds,
                size,
            })
    }

    /// Git's variable-length integer, in which each further byte also adds one.
    fn offset(&mut self) -> Option<usize> {
        let mut value = 0usize;
        loop {
            let byte = self.take(1)?[0];
            value |= usize::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                return Some(value);
            }
            value = value.checked_add(1)?.checked_mul(128)?;
        }
    }

    fn u32(&mut self) -> Option<u32> {
        Some(u32::from_be_bytes(self.take(4)?.try_into().ok()?))
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }
}
