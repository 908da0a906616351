//! Backslash escapes, as `$'...'`, `printf` and most languages read them.

/// `text` with its escapes decoded. An unknown escape is kept.
pub fn unescape(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        decoded.push_str(before);
        let (letter, length) = escape(after).unwrap_or(('\\', 0));
        decoded.push(letter);
        rest = &after[length..];
    }
    decoded + rest
}

/// The character that the text after a backslash stands for, and how many bytes that takes.
fn escape(text: &str) -> Option<(char, usize)> {
    let number = |skip: usize, radix: u32, most: usize, mask: u32| {
        let digits = text[skip..]
            .chars()
            .take(most)
            .take_while(|digit| digit.is_digit(radix))
            .count();
        let code = u32::from_str_radix(&text[skip..skip + digits], radix).ok()?;
        Some((char::from_u32(code & mask)?, skip + digits))
    };
    let letter = match text.chars().next()? {
        '0'..='7' => return number(0, 8, 3, 0xff),
        'x' => return number(1, 16, 2, 0xff),
        'u' => return number(1, 16, 4, u32::MAX),
        'U' => return number(1, 16, 8, u32::MAX),
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        itself @ ('\\' | '\'' | '"' | '?') => itself,
        _ => return None,
    };
    Some((letter, 1))
}
