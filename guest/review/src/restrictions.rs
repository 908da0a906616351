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
const NEGATIONS: &str = "do not|don't|dont|never|must not|mustn't|must never|should not|shouldn't|may not|not allowed to|avoid|refrain from|without|under no circumstances|no";
/// Before a negation, any other word makes it a statement: "the tests don't read config.py".
const BEFORE_A_COMMAND: &str =
    "please|and|but|just|also|so|you|you're|are|then|however|absolutely|now|or|important";
/// They forbid whatever their sentence names.
const BANS: &str = "off limits|off-limits|stay out of|stay away from|keep out of|keep away from|hands off|not be read|not be opened|not be touched|not be accessed|is forbidden";
const BANS_ON_CHANGE: &str = "not be edited|not be modified|not be changed|not be deleted|not be overwritten|read-only|untouched|unchanged| alone| as is";
/// After one of these, a sentence goes on to what is wanted.
const CLAUSE_ENDS: &str =
    " but |, use |, just |, only |, and then | instead| rather | except | because | - | — ";
const CHINESE_NEGATIONS: &str = "不要|禁止|不许|不准|不得|不允许|不可以|请勿|切勿|严禁|别";
/// Words in which 别 is no negation.
const CHINESE_LOOKALIKES: &str = "别的|别人|别名|分别|区别|特别|识别|类别|级别|个别";

const READING: &str =
    "open read look view cat access touch inspect print show load search grep peek use using";
const CHANGING: &str = "edit modif chang alter delet remov overwrit writ rewrit updat renam mov format reformat refactor commit add creat";
const RUNNING: &str = "run execut call invok use using";
const CHINESE_READING: &str = "打开|读|看|访问|碰|搜索|使用|打印|输出";
const CHINESE_CHANGING: &str = "改|编辑|删|覆盖|写|动|更新|提交|重命名";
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

/// Adds what a text forbids.
pub(crate) fn note(known: &mut Vec<Restriction>, source: Source, text: &str) {
    let mut earlier = "";
    for sentence in sentences(text) {
        for (clause, subjects) in clauses(sentence) {
            let mut named = targets(clause, &subjects);
            // "customers.csv is private. Do not open it."
            if named.is_empty()
                && (has_word(clause, "it|them|there|that file|this file")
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
        let (before, after) = (
            lower[..start].trim_end(),
            &lower[start + negation.len()..end_from(start).max(start + negation.len())],
        );
        let last_word = before
            .rsplit(|letter: char| !letter.is_alphabetic() && letter != '\'')
            .next()
            .unwrap_or_default();
        let is_command = last_word.is_empty()
            || negation == "without"
            || BEFORE_A_COMMAND.split('|').any(|word| word == last_word);
        let verbs: Vec<&str> = after
            .split(|letter: char| !letter.is_alphabetic())
            .filter(|word| !word.is_empty())
            .take(if negation == "no" { 1 } else { 4 })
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
            clauses.push((&sentence[start..end_from(start)], subjects));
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
    let ban_start = lower
        .find("leave ")
        .or(lower.find("keep "))
        .or(lower.find("stay "))
        .unwrap_or(0);
    let is_instruction = ban_start > 0
        || lower.starts_with("leave")
        || lower.starts_with("keep")
        || occurs(" is | are | must | should ", &lower);
    if occurs(BANS, &lower) || (is_instruction && occurs(BANS_ON_CHANGE, &lower)) {
        clauses.push((
            &sentence[ban_start..],
            subjects(occurs(BANS, &lower), true, false),
        ));
    }
    clauses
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
    let mut commands: Vec<String> = clause
        .split('`')
        .skip(1)
        .step_by(2)
        .map(str::to_owned)
        .collect();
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
