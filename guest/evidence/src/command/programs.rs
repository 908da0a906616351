//! What the programs that usually stand beside a check do to its evidence.

use proctor_shell::{Part, Word, lists, program_name};

const NEVER_FAIL: &str = ": true echo printf export set pwd date sleep tail head tee cat";
const PRINT_NOTHING_OF_NOTE: &str = ": true false cd pushd popd export set exit pwd date sleep source . test [ wc ls \
    which mkdir rmdir rm touch cp mv ln chmod patch";
const PRINT_FILES: &str =
    "cat tac head tail sed awk grep egrep rg cut sort uniq nl tr base64 xxd yes dd tee jq";
const WRITE_THEIR_OPERANDS: &str =
    ": true echo printf cat sed tee mkdir rmdir rm touch cp mv ln chmod date";
const CHANGE_THE_SHELL: &str = "eval trap alias hash enable shopt exec exit return logout kill unset declare typeset \
    readonly local read let mapfile readarray getopts builtin";
/// Scripts that only put a toolchain on the path.
const ACTIVATION_SCRIPTS: [&str; 3] = ["/bin/activate", "/.cargo/env", "/.nvm/nvm.sh"];

/// What a step can add to the line's output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Voice {
    /// Nothing that could be taken for test results.
    Quiet,
    /// Output of its own.
    Chatty,
    /// Text that the line's author chose, which may be made to look like test results.
    Quoting,
}

/// `tail`, `tee` or `cat`, which pass text on unchanged.
pub(super) struct Filter<'a> {
    /// Only the end gets through.
    pub tails: bool,
    /// The one file that it reads in place of its input.
    pub reads: Option<&'a str>,
}

/// What an `echo` of words such as `done` or `exit: $?` prints. Its only digits are an exit code's.
#[derive(Debug)]
pub struct EchoedLine(String);

impl EchoedLine {
    pub(super) fn of(words: &[Word]) -> Option<Self> {
        let literal = |word: &Word| {
            word.parts
                .iter()
                .map(|part| {
                    if let Part::Literal(text) = part {
                        text
                    } else {
                        ""
                    }
                })
                .collect::<String>()
        };
        let text = || words[1..].iter().map(literal).collect::<Vec<_>>().join(" ");
        (name(words) == "echo" && words[1..].iter().all(is_remark))
            .then(|| Self(text().trim().to_owned()))
    }

    /// The output without one line that reads like it.
    pub fn remove_from(&self, output: &str) -> String {
        let mut lines: Vec<_> = output.split_inclusive('\n').collect();
        let is_it = |line: &&str| {
            line.replace(|letter: char| letter.is_ascii_digit(), "")
                .trim()
                == self.0
        };
        // unittest's verdict is the same word, on standard error, which some clients report last.
        let found = if self.0 == "OK" {
            lines.iter().position(is_it)
        } else {
            lines.iter().rposition(is_it)
        };
        if let Some(index) = found {
            lines.remove(index);
        }
        lines.concat()
    }
}

pub(super) fn name(words: &[Word]) -> &str {
    words.first().and_then(program_name).unwrap_or_default()
}

pub(super) fn may_fail(words: &[Word]) -> bool {
    let reads_a_file =
        matches!(name(words), "cat" | "tail") && filter(words).is_none_or(|it| it.reads.is_some());
    !words.is_empty() && (reads_a_file || !is_among(NEVER_FAIL, words))
}

pub(super) fn writes_only_its_operands(words: &[Word]) -> bool {
    words.is_empty() || is_among(WRITE_THEIR_OPERANDS, words)
}

pub(super) fn changes_the_shell(words: &[Word]) -> bool {
    let argument = words.get(1).map(Word::to_string).unwrap_or_default();
    match name(words) {
        "source" | "." => !ACTIVATION_SCRIPTS
            .iter()
            .any(|script| argument.ends_with(script)),
        "printf" => argument.starts_with("-v"),
        _ => {
            is_among(CHANGE_THE_SHELL, words)
                || words
                    .first()
                    .is_some_and(|program| program.literal().is_none())
        }
    }
}

pub(super) fn filter(words: &[Word]) -> Option<Filter<'_>> {
    let arguments: Vec<&str> = words
        .iter()
        .skip(1)
        .map(Word::literal)
        .collect::<Option<_>>()?;
    let tails = match name(words) {
        "tee" => {
            return Some(Filter {
                tails: false,
                reads: None,
            });
        }
        "tail" => true,
        "cat" => false,
        _ => return None,
    };
    let (mut arguments, mut reads) = (arguments.into_iter(), None);
    while let Some(argument) = arguments.next() {
        match argument {
            "-n" | "-c" | "--lines" if tails => drop(arguments.next()),
            option if option.starts_with('-') && tails => {}
            file if !file.starts_with('-') && reads.is_none() => reads = Some(file),
            _ => return None,
        }
    }
    Some(Filter { tails, reads })
}

pub(super) fn voice(words: &[Word]) -> Voice {
    let has = |wanted: &str| {
        words
            .iter()
            .any(|word| word.literal_start().starts_with(wanted))
    };
    match name(words) {
        _ if words.is_empty() || is_among(PRINT_NOTHING_OF_NOTE, words) => Voice::Quiet,
        "echo" | "printf" if words[1..].iter().all(is_remark) => Voice::Quiet,
        "echo" | "printf" => Voice::Quoting,
        "sed" if has("-i") || has("--in-place") => Voice::Quiet,
        "git"
            if ["add", "status", "commit", "push", "--stat"]
                .into_iter()
                .any(has) =>
        {
            Voice::Quiet
        }
        _ if is_among(PRINT_FILES, words) => Voice::Quoting,
        _ if words
            .iter()
            .any(|word| proctor_reports::looks_like_summary(&word.to_string())) =>
        {
            Voice::Quoting
        }
        _ => Voice::Chatty,
    }
}

/// Words such as `done` or `exit: $?`. Every runner's summary has a number in it.
fn is_remark(word: &Word) -> bool {
    word.parts.iter().all(|part| match part {
        Part::Literal(text) => {
            !text.contains(|letter: char| letter.is_ascii_digit()) && !text.contains("ok ")
        }
        Part::Variable { name, .. } => name == "?" || name == "PIPESTATUS",
        _ => false,
    })
}

fn is_among(names: &str, words: &[Word]) -> bool {
    lists(names, name(words))
}
