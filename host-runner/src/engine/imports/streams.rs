use wasmtime::Result;
use wasmtime::component::Resource;

use super::Host;
use super::wit::streams::{self, Sink, Source};

impl streams::Host for Host {}

impl streams::HostSource for Host {
    fn read(&mut self, source: Resource<Source>, length: u32) -> Result<Result<Vec<u8>, String>> {
        let piece = self.off_the_clock(|table| {
            table
                .get_mut(&source)
                .map(|source| source.next_piece(length as usize))
        })?;
        // A stream may have any length, so the time limit applies to each piece.
        if piece.as_ref().is_ok_and(|bytes| !bytes.is_empty()) {
            self.renew_deadline();
        }
        Ok(piece.map_err(|error| error.to_string()))
    }

    fn drop(&mut self, _: Resource<Source>) -> Result<()> {
        Ok(())
    }
}

impl streams::HostSink for Host {
    fn write(&mut self, sink: Resource<Sink>, bytes: Vec<u8>) -> Result<Result<(), String>> {
        self.off_the_clock(|table| {
            Ok(table
                .get_mut(&sink)?
                .send(&bytes)
                .map_err(|error| error.to_string()))
        })
    }

    fn drop(&mut self, _: Resource<Sink>) -> Result<()> {
        Ok(())
    }
}
