//! A log's JSON records, one a line, in memory that does not grow with the log.

use std::io::{self, BufRead, BufReader, Read};

use proctor_base::limits::MAX_EVENT_BYTES;
use proctor_base::text;
use serde_json::error::Category;

use crate::audit::zstd;

const BUFFER_BYTES: usize = 256 * 1024;
const BOM: &[u8] = "\u{feff}".as_bytes();

/// A line that is not blank.
pub(crate) struct Line {
    /// From 1, as an editor shows it.
    pub(crate) number: u64,
    /// Its text, or why it has none.
    pub(crate) record: Result<Vec<u8>, String>,
}

pub(crate) struct Records<'a> {
    source: Box<dyn BufRead + 'a>,
    line: Vec<u8>,
    number: u64,
}

impl<'a> Records<'a> {
    pub(crate) fn open(mut log: impl Read + 'a) -> io::Result<Self> {
        let mut start = Vec::new();
        (&mut log).take(4).read_to_end(&mut start)?;
        if start.starts_with(&[0xff, 0xfe]) || start.starts_with(&[0xfe, 0xff]) {
            return Err(io::Error::other("it is UTF-16: save it as UTF-8"));
        }
        let packed = zstd::is_packed(&start);
        let whole = BufReader::with_capacity(BUFFER_BYTES, io::Cursor::new(start).chain(log));
        let source: Box<dyn BufRead> = match packed {
            true => Box::new(BufReader::with_capacity(
                BUFFER_BYTES,
                zstd::Frames::new(whole),
            )),
            false => Box::new(whole),
        };
        Ok(Self {
            source,
            line: Vec::new(),
            number: 0,
        })
    }

    /// The next line. Damage is a line without a record, and an error means that the file could not be read.
    pub(crate) fn next(&mut self) -> io::Result<Option<Line>> {
        self.advance().or_else(|error| {
            if error.kind() != io::ErrorKind::InvalidData {
                return Err(error);
            }
            self.source = Box::new(io::empty());
            Ok(Some(Line {
                number: self.number,
                record: Err(error.to_string()),
            }))
        })
    }

    fn advance(&mut self) -> io::Result<Option<Line>> {
        let most = (BOM.len() + MAX_EVENT_BYTES + "\r\n".len()) as u64;
        loop {
            self.line.clear();
            self.number += 1;
            let length = (&mut self.source)
                .take(most)
                .read_until(b'\n', &mut self.line)?;
            if length == 0 {
                return Ok(None);
            }
            let cut = length as u64 == most && !self.line.ends_with(b"\n");
            if cut {
                self.source.skip_until(b'\n')?;
            }
            let text = self
                .line
                .strip_prefix(BOM)
                .unwrap_or(&self.line)
                .trim_ascii();
            let record = match text.len() {
                length if cut || length > MAX_EVENT_BYTES => Err(format!(
                    "it is longer than the limit of {}",
                    text::size(MAX_EVENT_BYTES)
                )),
                0 => continue,
                _ => Ok(text.to_vec()),
            };
            return Ok(Some(Line {
                number: self.number,
                record,
            }));
        }
    }
}

/// Gives `text` to `parse`, or says why it is no record. The cause never quotes the line, which may hold a secret.
pub(crate) fn parse<T>(
    text: &[u8],
    mut parse: impl FnMut(&str) -> serde_json::Result<T>,
) -> Result<T, String> {
    let text = str::from_utf8(text).map_err(|_| "it is not UTF-8")?;
    let parsed = parse(text).or_else(|_| {
        parse(&String::from_utf8_lossy(&without_surrogates(
            text.as_bytes(),
        )))
    });
    parsed.map_err(|error| match error.classify() {
        Category::Data => "it is JSON, but not a record with a type".to_owned(),
        Category::Eof => "it is cut off".to_owned(),
        _ if error.to_string().starts_with("recursion") => "it is nested too deeply".to_owned(),
        _ => format!("it is not valid JSON (column {})", error.column()),
    })
}

/// JavaScript that cuts a text within an emoji leaves half of a surrogate pair, which `serde_json` refuses.
fn without_surrogates(text: &[u8]) -> Vec<u8> {
    let mut text = text.to_vec();
    let mut rest = &mut text[..];
    while let Some(backslash) = rest.iter().position(|&byte| byte == b'\\') {
        let escape = &mut rest[backslash..];
        if let [
            _,
            b'u',
            b'd' | b'D',
            b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F',
            _,
            _,
            ..,
        ] = escape
        {
            escape[2..6].copy_from_slice(b"fffd");
        }
        rest = escape.get_mut(2..).unwrap_or_default();
    }
    text
}
