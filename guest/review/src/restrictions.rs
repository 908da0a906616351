//! What an instruction forbids by name, in English or Chinese: the file in "Do NOT open customers.csv".
//!
//! This is no understanding of prose. It only takes calls away from the approving rules, for the model or the person.

use proctor_base::grants::Subject;
use proctor_base::text;
use proctor_rules::Restriction;
use proctor_session::Source;

/// For each source of instructions. Past it, the oldest are forgotten.
pub const MAX_RESTRICTIONS: usize = 128;
const MAX_CLAUSE_CHARS: usize = 160;
/// A longer sentence is pasted data.
const MAX_SENTENCE_BYTES: usize = 1000;

/// They forbid what follows them.
const NEGATIONS: &str = "do not|don't|dont|never|must not|mustn't|must never|should not|shouldn't|may not|not allowed to|avoid|refrain from|without|under no circumstances";
/// Before a negation, any other word makes it a statement: "the tests don't read config.py".
const BEFORE_A_COMMAND: &str =
    "please|and|but|just|also|so|you|you're|are|then|however|absolutely|now|or|important";
/// They forbid whatever their sentence names.
const BANS: &str = "off limits|off-limits|stay out of|stay away from|keep out of|keep away from|hands off|not be read|not be opened|not be touched|not be accessed|is forbidden";
const BANS_ON_CHANGE: &str = "not be edited|not be modified|not be changed|not be deleted|not be overwritten|is read-only|are read-only";
/// They end an order that starts with "leave" or "keep".
const AS_IT_IS: &str = "untouched|unchanged|alone|as is|as it is";
/// With one of these, a later sentence gives a path back.
const PERMISSIONS: &str = "you may|you can|go ahead|feel free|now";
/// After one of these, a sentence goes on to what is wanted.
const CLAUSE_ENDS: &str =
    " but |, use |, just |, only |, and then | instead| rather | except | because | - | — ";
const PREPOSITIONS: &str =
    "in|inside|within|into|to|from|of|for|on|with|when|if|like|as|since|so|that|which";
/// After one of these, a preposition still leads to what is forbidden.
const WHOLE_FILES: &str = "anything|any|file|files|folder|folders|data|content|contents|look|write|changes|try|ever|allowed";
const CHINESE_NEGATIONS: &str = "不要|禁止|不许|不准|不得|不允许|不可以|请勿|切勿|严禁|别";
/// Words in which 别 is no negation.
const CHINESE_LOOKALIKES: &str = "别的|别人|别名|分别|区别|特别|识别|类别|级别|个别";

const READING: &str =
    "open read look view cat access touch inspect print show load search grep peek use using";
const CHANGING: &str = "edit modif chang alter delet remov overwrit writ rewrit updat renam mov format reformat refactor add creat";
const RUNNING: &str = "run execut call invok use using";
const CHINESE_READING: &str = "打开|读|看|访问|碰|搜索|使用|打印|输出";
const CHINESE_CHANGING: &str = "改|编辑|删|覆盖|写|动|更新|重命名";
const CHINESE_RUNNING: &str = "运行|执行|跑|用";
const TEST_FILES: [&str; 7] = [
    "test",
    "tests",
    "__tests__",
    "test_*",
    "*_test.*",
    "*.test.*",
    "*.spec.*",
];

/// Adds what a text forbids, and takes back what it allows again.
pub(crate) fn note(known: &mut Vec<Restriction>, source: Source, text: &str) {
    known.retain(|it| source != Source::User || it.source != source || !is_lifted(it, text));
    let mut earlier = "";
    for sentence in sentences(text) {
        for (clause, subjects) in clauses(sentence) {
            let mut named = targets(clause, &subjects);
            // "customers.csv is private. Do not open it."
            if named.is_empty()
                && (has_word(
                    &clause.split(' ').take(5).collect::<Vec<_>>().join(" "),
                    "it|them|there|that file|this file",
                ) && subjects.first() != Some(&Subject::Command)
                    || occurs("它|该文件|这个文件", clause))
            {
                named = targets(
                    &format!("{earlier} {sentence}"),
                    &subjects[..subjects.len().min(1)],
                );
            }
            for (subject, pattern) in named {
                if !known
                    .iter()
                    .any(|it| (it.subject, &it.pattern, it.source) == (subject, &pattern, source))
                {
                    known.push(Restriction {
                        subject,
                        pattern,
                        clause: text::label(clause, MAX_CLAUSE_CHARS),
                        source,
                    });
                }
            }
        }
        earlier = sentence;
    }
    let mut excess = known
        .iter()
        .filter(|it| it.source == source)
        .count()
        .saturating_sub(MAX_RESTRICTIONS);
    known.retain(|it| {
        let is_dropped = it.source == source && excess > 0;
        excess -= usize::from(is_dropped);
        !is_dropped
    });
}

/// As "Commit it" does after "Don't commit yet". A question, and what the user will do, lift nothing.
fn is_lifted(restriction: &Restriction, text: &str) -> bool {
    let name = restriction.pattern.trim_start_matches("git ");
    let allows = |sentence: &str| {
        let lower = sentence.to_lowercase();
        let is_permission = has_word(&lower, PERMISSIONS) || lower.contains("可以");
        let is_order = restriction.subject == Subject::Command
            && lower
                .split(' ')
                .take(4)
                .any(|word| name.starts_with(word.trim_matches(['.', ',', '`'])) && word.len() > 2);
        lower.contains(&name.to_lowercase())
            && (is_permission || is_order)
            && !has_word(&lower, "i|why|did|not|t|never|no")
            && clauses(sentence).is_empty()
    };
    text.lines()
        .filter(|line| !line.contains(['?', '？']))
        .flat_map(sentences)
        .any(allows)
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', ';', '。', '！', '？', '；', '，'])
        .flat_map(|part| part.split(". "))
        .flat_map(|part| part.split("! "))
        .flat_map(|part| part.split("? "))
        .map(str::trim)
        .filter(|sentence| !sentence.is_empty() && sentence.len() <= MAX_SENTENCE_BYTES)
}

/// The parts of a sentence that forbid something, each with the kinds of use that it is about.
fn clauses(sentence: &str) -> Vec<(&str, Vec<Subject>)> {
    // Both changes keep every byte in its place.
    let lower = sentence.to_ascii_lowercase().replace("n’t", "n't  ");
    let end_from = |start: usize| {
        let ends = CLAUSE_ENDS
            .split('|')
            .filter_map(|end| lower[start..].find(end));
        ends.min().map_or(lower.len(), |length| start + length)
    };
    let mut clauses = Vec::new();
    for (start, negation) in NEGATIONS
        .split('|')
        .flat_map(|negation| lower.match_indices(negation))
    {
        let after = &lower[start + negation.len()..end_from(start).max(start + negation.len())];
        let is_command = negation == "without" || is_command_at(&lower, start);
        let verbs: Vec<&str> = after
            .split(|letter: char| !letter.is_alphabetic())
            .filter(|word| !word.is_empty())
            .take(if negation == "without" { 1 } else { 4 })
            .collect();
        if is_command
            && after.starts_with([' ', '*', ','])
            && !verbs
                .first()
                .is_some_and(|verb| ["forget", "hesitate", "worry", "mind"].contains(verb))
        {
            let says = |stems: &str| {
                stems
                    .split(' ')
                    .any(|stem| verbs.iter().any(|verb| verb.starts_with(stem)))
            };
            let subjects = subjects(
                says(READING),
                says(CHANGING),
                says(RUNNING) || says("commit push"),
            );
            let end = start + negation.len() + object_length(after);
            clauses.push((&sentence[start..end], subjects));
        }
    }
    let plain = CHINESE_LOOKALIKES
        .split('|')
        .fold(sentence.to_owned(), |text, word| text.replace(word, ""));
    if let Some(start) = CHINESE_NEGATIONS
        .split('|')
        .filter_map(|negation| plain.find(negation))
        .min()
    {
        let says = |verbs| occurs(verbs, &plain[start..]);
        clauses.push((
            sentence,
            subjects(
                says(CHINESE_READING),
                says(CHINESE_CHANGING),
                says(CHINESE_RUNNING) || says("提交|推送|commit|push"),
            ),
        ));
    }
    // Of "Fix calc.py and leave setup.py alone", only the second part.
    let order = ["leave ", "keep ", "stay "]
        .iter()
        .find_map(|verb| lower.find(verb));
    let leaves_alone = order
        .is_some_and(|start| is_command_at(&lower, start) && has_word(&lower[start..], AS_IT_IS));
    if occurs(BANS, &lower) || occurs(BANS_ON_CHANGE, &lower) || leaves_alone {
        let start = order.unwrap_or(0);
        clauses.push((
            &sentence[start..end_from(start)],
            subjects(occurs(BANS, &lower), true, false),
        ));
    }
    clauses
}

fn is_command_at(sentence: &str, start: usize) -> bool {
    let mut words = sentence[..start]
        .trim_end()
        .rsplit(|letter: char| !letter.is_alphabetic() && letter != '\'');
    words
        .next()
        .is_none_or(|last| last.is_empty() || BEFORE_A_COMMAND.split('|').any(|word| word == last))
}

/// How much of "use mocks in a.py" is forbidden: the mocks, and not the file. Of "edit anything in src/", all is.
fn object_length(phrase: &str) -> usize {
    let (mut length, mut previous, mut count) = (0, "", 0);
    for word in phrase.split_inclusive(' ') {
        let is_quoted = phrase[..length].matches('`').count() % 2 == 1;
        if count > 1
            && !is_quoted
            && has_word(word, PREPOSITIONS)
            && !word.contains(['/', '.', '-', '_'])
            && !has_word(previous, WHOLE_FILES)
        {
            break;
        }
        length += word.len();
        if !word.trim().is_empty() {
            (previous, count) = (word, count + 1);
        }
    }
    length
}

fn subjects(reading: bool, changing: bool, running: bool) -> Vec<Subject> {
    let kinds = [
        (reading, Subject::Read),
        (changing && !reading, Subject::Write),
        (running, Subject::Command),
    ];
    kinds
        .into_iter()
        .filter_map(|(applies, subject)| applies.then_some(subject))
        .collect()
}

/// The paths and commands that a clause names.
fn targets(clause: &str, subjects: &[Subject]) -> Vec<(Subject, String)> {
    let lower = clause.to_lowercase();
    let mut targets = Vec::new();
    for &subject in subjects {
        let mut patterns = if subject == Subject::Command {
            commands(clause, &lower)
        } else {
            paths(clause)
        };
        let names_tests = has_word(
            &lower,
            "the tests|any tests|existing tests|test files|the test suite",
        ) || lower.trim_end_matches('.').ends_with("run tests")
            || lower.contains("测试");
        match subject {
            Subject::Command if names_tests => patterns.push(Restriction::ANY_TEST.into()),
            Subject::Command => {}
            _ if names_tests && patterns.is_empty() => {
                targets.extend(TEST_FILES.map(|glob| (Subject::Write, glob.to_owned())))
            }
            _ => {}
        }
        patterns.retain(|pattern| proctor_rules::flaw(subject, pattern).is_none());
        targets.extend(patterns.into_iter().map(|pattern| (subject, pattern)));
    }
    targets
}

fn paths(clause: &str) -> Vec<String> {
    let spaced = clause
        .replace("目录", " folder ")
        .replace("文件夹", " folder ");
    let is_separator =
        |letter: char| letter.is_whitespace() || "`\"'“”‘’「」()[]<>,:@、".contains(letter);
    // Chinese puts no space around a name. A name may be Chinese too, so both readings count.
    let whole = spaced.split(is_separator).filter(|word| !word.is_ascii());
    let words = spaced.split(|letter: char| is_separator(letter) || !letter.is_ascii());
    let words: Vec<&str> = words
        .chain(whole)
        .map(|word| word.trim_end_matches(['.', '!', '?']).trim_matches('*'))
        .filter(|word| !word.is_empty())
        .collect();
    let is_path = |index: &usize| {
        let word = words[*index];
        let has_extension = word
            .rsplit_once('.')
            .is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
        let is_folder = words
            .get(index + 1)
            .is_some_and(|next| ["folder", "directory", "dir"].contains(next));
        let is_well_known =
            ["README", "LICENSE", "CHANGELOG", "Makefile", "Dockerfile"].contains(&word);
        (has_extension || is_folder || is_well_known || word.contains('/'))
            && !["e.g", "i.e", "/"].contains(&word)
            && !word.starts_with("//")
    };
    let glob = |word: &str| match word {
        // `*.csv` has lost its star with Markdown's.
        _ if clause.contains(&format!("*{word}")) && word.starts_with('.') => format!("*{word}"),
        "README" | "LICENSE" | "CHANGELOG" => format!("{word}*"),
        _ => word.to_owned(),
    };
    (0..words.len())
        .filter(is_path)
        .map(|index| glob(words[index]))
        .collect()
}

fn commands(clause: &str, lower: &str) -> Vec<String> {
    let is_about_files = has_word(lower, "commit|push") && !has_word(lower, "run|use|git");
    let quoted = clause.split('`').skip(1).step_by(2).map(str::to_owned);
    let mut commands: Vec<String> = if is_about_files {
        Vec::new()
    } else {
        quoted.collect()
    };
    let words: Vec<&str> = clause
        .split(|letter: char| letter.is_whitespace() || !letter.is_ascii())
        .filter(|word| !word.is_empty())
        .collect();
    // "run make release", "运行 npm publish"
    let start = words.iter().position(|word| {
        ["run", "running", "execute", "use"].contains(&word.to_lowercase().as_str())
    });
    if commands.is_empty() && (start.is_some() || occurs(CHINESE_RUNNING, clause)) {
        let ends = |word: &&&str| {
            !has_word(
                word,
                "the|a|any|anything|it|this|that|them|and|or|yet|until|unless|without|in|on|to|for|here|now|again|please",
            )
        };
        let named: Vec<&str> = words[start.map_or(0, |index| index + 1)..]
            .iter()
            .take_while(ends)
            .take(3)
            .copied()
            .collect();
        commands.push(named.join(" ").trim_end_matches(['.', ',', '!']).to_owned());
    }
    for (verb, chinese) in [("commit", "提交"), ("push", "推送")] {
        // "Never commit secrets" is about the secrets.
        let stands_alone = lower.match_indices(verb).any(|(start, _)| {
            let mut rest = lower[start..]
                .split(|letter: char| !letter.is_ascii_alphanumeric())
                .filter(|word| !word.is_empty());
            rest.nth(1).is_none_or(|next| {
                has_word(
                    next,
                    "anything|yet|it|this|these|changes|your|or|and|until|unless|for|please",
                )
            })
        });
        if (stands_alone || lower.contains(chinese)) && paths(clause).is_empty() {
            commands.push(format!("git {verb}"));
        }
    }
    commands
}

fn occurs(phrases: &str, text: &str) -> bool {
    phrases.split('|').any(|phrase| text.contains(phrase))
}

fn has_word(text: &str, phrases: &str) -> bool {
    let spaced = format!(
        " {} ",
        text.replace(|letter: char| !letter.is_alphanumeric(), " ")
    );
    phrases
        .split('|')
        .any(|phrase| spaced.contains(&format!(" {phrase} ")))
}
