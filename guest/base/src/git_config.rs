//! Reads git's settings files (`git-config`), for the few values that say which files git ignores.

/// Git's default place for the user's own ignore file, relative to the home folder. A host serves that file at this
/// path, wherever `core.excludesFile` or `XDG_CONFIG_HOME` has put it, so the guest never sees the user's settings.
pub const USER_IGNORE_FILE: &str = ".config/git/ignore";

/// Each setting in the order written, as `core.ignorecase` or `remote "origin".url`, with its value.
pub fn settings(text: &str) -> Vec<(String, String)> {
    let joined = text.replace("\\\r\n", "").replace("\\\n", "");
    let (mut section, mut settings) = (String::new(), Vec::new());
    for mut line in joined.trim_start_matches('\u{feff}').lines().map(str::trim) {
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            (section, line) = (header.to_lowercase(), rest.trim());
        }
        if line.starts_with(char::is_alphabetic) {
            let (key, value) = line.split_once('=').unwrap_or((line, "true"));
            settings.push((
                format!("{section}.{}", key.trim().to_lowercase()),
                unquoted(value),
            ));
        }
    }
    settings
}

/// Whether the last value of `key` is one of git's spellings of true.
pub fn is_set(text: &str, key: &str) -> bool {
    let last = settings(text).into_iter().rfind(|(name, _)| name == key);
    last.is_some_and(|(_, value)| {
        ["true", "yes", "on", "1"].contains(&value.to_lowercase().as_str())
    })
}

fn unquoted(value: &str) -> String {
    let (mut plain, mut is_quoted) = (String::new(), false);
    let mut letters = value.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => break,
            '\\' => plain.extend(letters.next()),
            _ => plain.push(letter),
        }
    }
    plain.trim().to_owned()
}
