//! Just enough of sed's grammar to find every command in a script.

use std::iter::Peekable;
use std::str::Chars;

/// Stands for text that GNU and BSD sed may read differently.
const UNCLEAR: char = '?';

type Script<'a> = Peekable<Chars<'a>>;

/// The first command or flag that does more than edit the stream, such as `e`, `r` or `w`.
pub(super) fn first_other_command(script: &str) -> Option<char> {
    let mut script = script.chars().peekable();
    let mut has_label = false;
    loop {
        let checked = match script.next()? {
            letter
                if letter.is_ascii_digit()
                    || " \t\n;,$!~+{}=IMpPdDqQnNlhHgGxz".contains(letter) =>
            {
                Ok(())
            }
            '/' => delimited(&mut script, '/', true),
            '\\' => delimiter(&mut script).and_then(|end| delimited(&mut script, end, true)),
            's' => substitution(&mut script),
            'y' => delimiter(&mut script).and_then(|end| {
                delimited(&mut script, end, false).and(delimited(&mut script, end, false))
            }),
            // BSD sed takes the rest of the line as the label, so what looks like text may be commands to it.
            'a' | 'i' | 'c' if !has_label => text(&mut script),
            ':' | 'b' | 't' | 'T' => {
                has_label = true;
                while script.next_if_eq(&' ').is_some() {}
                while script.next_if(char::is_ascii_alphanumeric).is_some() {}
                script
                    .peek()
                    .filter(|next| !";\n}".contains(**next))
                    .map_or(Ok(()), |_| Err(UNCLEAR))
            }
            other => Err(other),
        };
        if let Err(command) = checked {
            return Some(command);
        }
    }
}

fn delimiter(script: &mut Script) -> Result<char, char> {
    script
        .next()
        .filter(|letter| letter.is_ascii_punctuation() && !"\\[]".contains(*letter))
        .ok_or(UNCLEAR)
}

/// Moves past the next `end`. Versions of sed disagree on one that stands inside a regex's brackets.
fn delimited(script: &mut Script, end: char, is_regex: bool) -> Result<(), char> {
    loop {
        match script.next().ok_or(UNCLEAR)? {
            letter if letter == end => return Ok(()),
            '\\' => drop(script.next()),
            '\n' => return Err(UNCLEAR),
            '[' if is_regex => brackets(script, end)?,
            _ => {}
        }
    }
}

fn brackets(script: &mut Script, end: char) -> Result<(), char> {
    script.next_if_eq(&'^');
    script.next_if_eq(&']');
    let mut in_class = false;
    loop {
        match script.next().ok_or(UNCLEAR)? {
            letter if letter == end || letter == '\n' => return Err(UNCLEAR),
            '[' if script.next_if_eq(&':').is_some() => in_class = true,
            '[' if matches!(script.peek(), Some('.' | '=')) => return Err(UNCLEAR),
            ':' if in_class && script.next_if_eq(&']').is_some() => in_class = false,
            letter if in_class && !letter.is_ascii_lowercase() => return Err(UNCLEAR),
            ']' => return Ok(()),
            _ => {}
        }
    }
}

fn substitution(script: &mut Script) -> Result<(), char> {
    let end = delimiter(script)?;
    delimited(script, end, true)?;
    delimited(script, end, false)?;
    while script
        .next_if(|flag| flag.is_ascii_digit() || "gpiImM \t".contains(*flag))
        .is_some()
    {}
    script
        .peek()
        .filter(|next| !";\n}".contains(**next))
        .map_or(Ok(()), |flag| Err(*flag))
}

/// The text of `a`, `i` or `c`, which ends at a newline that no backslash precedes.
fn text(script: &mut Script) -> Result<(), char> {
    while script.next_if(|blank| " \t".contains(*blank)).is_some() {}
    // After the backslash that opens the text, versions disagree on what a second one escapes.
    if script.next_if_eq(&'\\').is_some() && script.next() == Some('\\') {
        return Err(UNCLEAR);
    }
    while let Some(letter) = script.next_if(|letter| *letter != '\n') {
        if letter == '\\' {
            script.next();
        }
    }
    Ok(())
}
