//! The end of a stream, in bounded memory.

use std::collections::VecDeque;

pub(crate) struct Tail {
    bytes: VecDeque<u8>,
    capacity: usize,
    truncated: bool,
}

impl Tail {
    pub(crate) fn new(capacity: usize) -> Self {
        Self {
            bytes: VecDeque::new(),
            capacity,
            truncated: false,
        }
    }

    pub(crate) fn push(&mut self, piece: &[u8]) {
        self.bytes.extend(piece);
        let excess = self.bytes.len().saturating_sub(self.capacity);
        self.bytes.drain(..excess);
        self.truncated |= excess > 0;
    }

    /// The bytes, and whether earlier ones were dropped.
    ///
    /// A line that lost its start goes too, if another follows: the rest of a secret would escape redaction.
    pub(crate) fn finish(self) -> (Vec<u8>, bool) {
        let mut bytes = Vec::from(self.bytes);
        if self.truncated
            && let Some(end) = bytes
                .trim_ascii_end()
                .iter()
                .position(|&byte| byte == b'\n')
        {
            bytes.drain(..=end);
        }
        (bytes, self.truncated)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tail_of(pieces: &[&str]) -> (String, bool) {
        let mut tail = Tail::new(8);
        pieces.iter().for_each(|piece| tail.push(piece.as_bytes()));
        let (bytes, truncated) = tail.finish();
        (String::from_utf8(bytes).unwrap(), truncated)
    }

    #[test]
    fn output_at_the_limit_is_whole() {
        assert_eq!(tail_of(&["one\n", "two\n"]), ("one\ntwo\n".into(), false));
    }

    #[test]
    fn past_the_limit_whole_lines_of_the_end_are_kept() {
        assert_eq!(tail_of(&["one\n", "two\n", "3"]), ("two\n3".into(), true));
    }

    #[test]
    fn one_long_line_keeps_its_end() {
        assert_eq!(tail_of(&["0123456789\n"]), ("3456789\n".into(), true));
    }
}
