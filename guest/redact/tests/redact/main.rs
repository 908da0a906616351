//! What is masked, what is left, and how streams behave.

mod actions;
mod harmless;
mod personal;
mod secrets;
mod streams;

/// A template's `<N>` becomes N random letters and digits. Returns the text and those parts.
fn fill(template: &str, random: &mut fastrand::Rng) -> (String, Vec<String>) {
    let mut pieces = template.split('<');
    let mut text = pieces.next().unwrap().to_owned();
    let mut parts = Vec::new();
    for piece in pieces {
        match piece
            .split_once('>')
            .and_then(|(length, rest)| Some((length.parse().ok()?, rest)))
        {
            Some((length, rest)) => {
                let part: String = (0..length).map(|_: usize| random.alphanumeric()).collect();
                text += &format!("{part}{rest}");
                parts.push(part);
            }
            None => text += &format!("<{piece}"),
        }
    }
    (text, parts)
}

/// Checks templates against their results, in which `«kind»` is short for a mask. Reports every miss at once.
fn assert_masks(redact: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let mut random = fastrand::Rng::with_seed(7);
    let mut misses = String::new();
    for (template, expected) in cases {
        let expected = expected.replace('«', "[REDACTED:").replace('»', "]");
        let (text, _) = fill(template, &mut random);
        let masked = redact(&text);
        if masked != expected || redact(&masked) != masked {
            misses += &format!("{text:?}\n   gave {masked:?}\n wanted {expected:?}\n");
        }
    }
    assert!(misses.is_empty(), "{misses}");
}

/// Checks that each line of `lines` comes back unchanged.
fn assert_unchanged(redact: impl Fn(&str) -> String, lines: &str) {
    let mut random = fastrand::Rng::with_seed(7);
    let texts = lines.lines().map(|template| fill(template, &mut random).0);
    let changed: Vec<_> = texts
        .map(|text| (redact(&text), text))
        .filter(|(masked, text)| masked != text)
        .collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

fn redact(text: &str) -> String {
    proctor_redact::redact(text).into_owned()
}
