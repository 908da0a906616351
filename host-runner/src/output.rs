//! Printing. Colour codes stay only on a terminal, and never under `NO_COLOR`.

use std::io::{self, Write};

use proctor_base::{Code, Error, Reply, text};

/// Prints a reply. A reader that has gone, such as `head`, is no error.
pub(crate) fn print(reply: &Reply) -> io::Result<()> {
    anstream::stderr().write_all(only_colour(&reply.stderr).as_bytes())?;
    match anstream::stdout().write_all(only_colour(&reply.stdout).as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// An error as a reply: for a person on standard error, and under `--json` on standard output too.
pub(crate) fn failure(error: &anyhow::Error, json: bool) -> Reply {
    let code = error
        .downcast_ref::<Error>()
        .map_or(Code::Unknown, |coded| coded.code);
    let error = Error::new(code, Error::new(code, format!("{error:#}")).printable());
    let reply = if json {
        Reply::json(&serde_json::json!({ "error": error }))
    } else {
        Reply::default()
    };
    Reply {
        stderr: format!("{} {error} ({code})\n", text::paint(text::BAD, "proctor:")),
        ..reply.exiting(error.exit())
    }
}

/// The guest promises no control sequence but colour. The host does not rely on that.
fn only_colour(printed: &str) -> String {
    let is_colour = |rest: &str| {
        rest.strip_prefix("\x1b[").is_some_and(|rest| {
            rest.trim_start_matches(|c| matches!(c, '0'..='9' | ';'))
                .starts_with('m')
        })
    };
    let allowed =
        |at: usize, c: char| !c.is_control() || c == '\n' || c == '\t' || is_colour(&printed[at..]);
    printed
        .char_indices()
        .map(|(at, c)| {
            if allowed(at, c) {
                c
            } else {
                char::REPLACEMENT_CHARACTER
            }
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::only_colour;

    #[test]
    fn colour_passes_and_other_control_sequences_do_not() {
        assert_eq!(
            only_colour("\x1b[1;31mred\x1b[0m\n"),
            "\x1b[1;31mred\x1b[0m\n"
        );
        assert_eq!(
            only_colour("\x1b[2J\x1b]0;title\x07\r"),
            "\u{fffd}[2J\u{fffd}]0;title\u{fffd}\u{fffd}"
        );
    }
}
