use std::cell::RefCell;
use std::io::{self, Read, Write};

use proctor_redact::redact_stream;

use crate::{fill, redact};

/// Hands out at most `size` bytes for each read.
struct Chunks<'a> {
    rest: &'a [u8],
    size: usize,
}

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.rest.by_ref().take(self.size as u64).read(buffer)
    }
}

fn stream(input: &[u8], size: usize) -> Vec<u8> {
    let mut output = Vec::new();
    redact_stream(None, Chunks { rest: input, size }, &mut output).unwrap();
    output
}

#[test]
fn the_result_does_not_depend_on_how_the_input_is_split() {
    let key = format!("-----BEGIN {} KEY-----\n<64>\n<64>\n", "EC PRIVATE");
    let template = key
        + &"ghp_<36> \"password\": \"<9> <9>\" ada:<30>@tcp(db) Cookie: a=<9>; b=<9> ".repeat(100);
    let (text, parts) = fill(&template, &mut fastrand::Rng::with_seed(1));
    let whole = redact(&text);
    assert!(parts.iter().all(|part| !whole.contains(part)));
    for size in [1, 7, 2047, 2048, 2049, usize::MAX] {
        assert_eq!(
            stream(text.as_bytes(), size),
            whole.as_bytes(),
            "in reads of {size}"
        );
    }
}

#[test]
fn a_value_longer_than_the_buffer_gets_one_mask() {
    let (text, _) = fill("secret=\"<600000>\" end", &mut fastrand::Rng::with_seed(1));
    assert_eq!(
        stream(text.as_bytes(), usize::MAX),
        b"secret=\"[REDACTED:secret]\" end"
    );
}

#[test]
fn bytes_that_are_not_utf8_pass_through() {
    let (token, _) = fill("ghp_<36>", &mut fastrand::Rng::with_seed(1));
    let input = [b"\xff\x00caf\xe9", token.as_bytes(), b"\xc3"].concat();
    assert_eq!(stream(&input, 5), b"\xff\x00caf\xe9[REDACTED:github]\xc3");
}

#[test]
fn each_line_is_written_before_the_next_is_read() {
    struct Echo<'a>(&'a RefCell<String>);

    impl Read for Echo<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let mut log = self.0.borrow_mut();
            log.push('?');
            if log.matches('?').count() <= 2 {
                (&b"line\n"[..]).read(buffer)
            } else {
                Ok(0)
            }
        }
    }

    impl Write for Echo<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.borrow_mut().push_str(str::from_utf8(bytes).unwrap());
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let log = RefCell::default();
    redact_stream(None, Echo(&log), Echo(&log)).unwrap();
    assert_eq!(*log.borrow(), "?line\n?line\n?");
}
