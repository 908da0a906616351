//! One fuzz target for each parser of untrusted input. Every input here is only read, never run.

mod answers;
mod logs;
mod redaction;
mod reports;
mod shell;

fn seeds<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Vec<Vec<u8>> {
    texts
        .into_iter()
        .map(|text| text.as_ref().as_bytes().to_vec())
        .collect()
}
