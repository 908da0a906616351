use std::io::{self, Read, Write};

use proctor_base::limits::MAX_READ_BYTES;

/// Bytes that the guest pulls.
pub struct Source(pub Box<dyn Read + Send>);

/// Where the guest's bytes go.
pub struct Sink(pub Box<dyn Write + Send>);

impl Source {
    pub(crate) fn next_piece(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut piece = vec![0; length.min(MAX_READ_BYTES)];
        let filled = self.0.read(&mut piece)?;
        piece.truncate(filled);
        Ok(piece)
    }
}

impl Sink {
    pub(crate) fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)?;
        self.0.flush()
    }
}
