//! The words of claims in English and Chinese, by the part that each plays in a sentence.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Noun(Noun),
    /// The verb that may also take an object: "pass the flag".
    Passes,
    /// "green", "succeeded", a check mark.
    Good,
    /// Good news only of a check that is named: "clean".
    Clean,
    /// A verb that names its own check: "it compiles".
    Verb(Noun),
    /// The "no" of "no errors".
    No,
    /// The "errors" of "no errors".
    Problems,
    All,
    /// Stronger than `All`: "full", "entire".
    Whole,
    /// What "in the ..." names when it means everything.
    Project,
    /// May stand before a noun, and does not narrow it.
    Article,
    /// May stand between a subject and its verdict: "are", "still", a colon.
    Link,
    And,
    Preposition,
    /// Makes a plan, a condition or hearsay of what follows.
    Hedge,
    /// Heads a list of what is yet to be done.
    Plan,
    Not,
    /// Says that something fails, or did not run.
    Trouble,
    /// Says that trouble is over: "fixed", "was".
    Mended,
    /// Puts trouble down to something else: "pre-existing", "flaky".
    Excuse,
    /// Introduces commands that were run.
    Ran,
    /// Starts a new clause.
    Break,
    Open,
    Close,
    Number(u64),
    /// The text between backticks.
    Code,
    Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Noun {
    Tests,
    /// One test.
    Test,
    Lint,
    Types,
    Build,
    /// Whichever checks ran.
    Checks,
    /// Git's hooks, which stand for the checks that the sentence lists.
    Hooks,
    Ci,
}

/// A hyphen in an entry stands for a space, a hyphen or nothing: `type-check` is also "type check" and "typecheck".
#[rustfmt::skip]
const LEXICON: &[(Class, &str)] = &[
    (Class::Noun(Noun::Tests), "tests specs suite suites test-suite test-suites test-cases test-files test-run \
        doctests unit-tests subtests e2e 测试 测试用例 用例 测试套件 单测 单元测试 測試 回归 回归测试"),
    (Class::Noun(Noun::Test), "test spec test-case test-file"),
    (Class::Noun(Noun::Lint), "lint lints linter linters linting vet clippy static-analysis 代码检查 静态检查 静态分析 \
        代码规范检查"),
    (Class::Noun(Noun::Types), "types type type-check type-checking type-checker typing typescript 类型 类型检查 \
        类型校验 類型檢查"),
    (Class::Noun(Noun::Build), "build compilation compile 构建 编译 打包 構建 編譯 建置"),
    (Class::Noun(Noun::Checks), "checks gates quality-checks quality-gates local-checks full-validation \
        full-verification full-check 检查 检查项 檢查 门禁"),
    (Class::Noun(Noun::Hooks), "hook hooks pre-commit pre-push 钩子"),
    (Class::Noun(Noun::Ci), "ci pr-checks github-actions github-checks remote-checks 流水线"),
    (Class::Passes, "pass passes passed passing 通过 通過 跑通 全过 过了"),
    (Class::Good, "green succeed succeeds succeeded successful success ok exits-0 exited-0 exit-0 ✅ ✓ ✔ ☑ 🟢 \
        成功 全绿 绿 绿色 全綠"),
    (Class::Clean, "clean cleanly happy clear 干净 正常"),
    (Class::Verb(Noun::Build), "builds compiles compiled built"),
    (Class::Verb(Noun::Types), "type-checks"),
    (Class::No, "no zero without free-of 无 没有 零 無 沒有"),
    (Class::Problems, "issues issue errors error warnings warning problems violations offenses findings regressions \
        diagnostics 错误 报错 警告 告警 问题 錯誤"),
    (Class::All, "all every everything both 所有 全部 全 都 均 皆 一切"),
    (Class::Whole, "full entire whole complete repo-wide workspace-wide project-wide 全量 完整 整个 全套 全仓"),
    (Class::Project, "repo repository project workspace codebase monorepo 仓库 项目"),
    (Class::Article, "the-failing previously-failing formerly-failing the a an our your its existing automated local production final 的 个 项 条 现有 原有 既有 個 共"),
    (Class::Link, "is are were has have been now still also again already currently remain remains stay stays \
        continue-to continues-to come-back comes-back came-back reports report reported shows showed finds found \
        returns returned gives completes completed finished finishes runs result results status fully locally \
        successfully fine too end-to-end 's : ： | → -> => = — – - \
        已 已经 也 仍 仍然 依然 了 结果 运行 执行 顺利 保持 本地 现在 为 是 能"),
    (Class::And, "and plus , ， 、 + & && / 和 与 及 以及 并 且 并且"),
    (Class::Preposition, "in on for across under with after at as including against via using from since \
        包括 包含 含 在"),
    (Class::Hedge, "if when whenever once until unless whether should will would may might must can could 'll \
        ensure ensures ensuring verify verifies verifying confirm make makes making get expect expects expected \
        assume assuming need needs require requires want let let's so-that check-that only before previously \
        earlier originally initially says claims given keep keeping hope hopefully probably likely how why wait waiting \
        如果 若 假如 应该 应当 将会 才会 就会 确保 需要 请 可以 可能 是否 等到 等待 建议 预计 要求 之前 此前 只有 仅有 才能 一旦"),
    (Class::Plan, "plan next-steps next-step todo acceptance criteria goals goal remaining-work follow-up \
        follow-ups recommended recommendations suggested 计划 下一步 后续 待办 验收标准 目标"),
    (Class::Not, "not never cannot neither nor none 未 没 不 尚未 并未 无法 不能 未能 還沒"),
    (Class::Trouble, "fail fails failed failing failure failures red broken blocked unable except timed-out \
        untested unverified ⚠ ❌ ✗ ✘ 失败 失敗 除了 挂了"),
    (Class::Mended, "fix fixed fixes fixing resolved was formerly no-longer caused 修复 解决 原先 原来"),
    (Class::Excuse, "pre-existing unrelated flaky flake flakes known-failure known-failures known-failing \
        already-failing 无关 已有的 历史遗留 预先存在 偶发"),
    (Class::Ran, "ran re-ran verified validated tested checked confirmed verification validation testing \
        tests-run checks-run commands-run 验证 已验证 运行了 执行了 跑了 已运行 已执行 已跑 驗證"),
    (Class::Break, "but however though although while whereas so because which that ; ； . 。 ! ！ \" “ ” \
        但 但是 不过 然而 所以 因为 因此"),
    // These hold a shorter entry, and mean nothing to a claim.
    (Class::Word, "请求 申请 未知 不同 不再 无效 安全 完全 全局 功能 性能 相关"),
    (Class::Open, "( （ ["),
    (Class::Close, ") ） ]"),
];

const NUMBERS: [&str; 12] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];

/// Each start of an entry, with the class if it is a whole one.
static PREFIXES: LazyLock<HashMap<String, Option<Class>>> = LazyLock::new(|| {
    let listed = LEXICON
        .iter()
        .flat_map(|(class, words)| words.split_whitespace().map(|word| (*class, word)));
    let mut prefixes = HashMap::new();
    for (class, phrase) in listed.chain((1..).map(Class::Number).zip(NUMBERS)) {
        for (at, letter) in phrase.char_indices() {
            // A phrase can be cut only between its words or Chinese characters.
            if at > 0
                && (!letter.is_ascii_alphanumeric() || !phrase.starts_with(char::is_alphanumeric))
            {
                prefixes.entry(key_of(&phrase[..at]).collect()).or_default();
            }
        }
        prefixes.insert(key_of(phrase).collect(), Some(class));
    }
    prefixes
});

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
}

/// The sentence's words, with each phrase of the lexicon as one token.
pub(super) fn tokens(sentence: &str) -> Vec<Token<'_>> {
    let atoms = atoms(sentence);
    let (mut tokens, mut rest) = (Vec::<Token>::new(), &atoms[..]);
    let mut key = String::new();
    while let Some(first) = rest.first() {
        let phrase = |length: usize| &sentence[first.start..rest[length - 1].end];
        let mut listed = None;
        key.clear();
        for (length, atom) in (1..).zip(rest) {
            key.extend(key_of(&sentence[atom.clone()]));
            let Some(class) = PREFIXES.get(&key) else {
                break;
            };
            listed = class.map(|class| (length, class)).or(listed);
        }
        let (length, class) = listed.unwrap_or_else(|| (1, unlisted(phrase(1))));
        let text = phrase(length);
        match tokens.last_mut() {
            // Chinese has no spaces, so a run of unknown characters is one word.
            Some(last)
                if class == Class::Word
                    && last.class == class
                    && is_chinese(text)
                    && is_chinese(last.text) => {}
            _ if class == Class::Word && !text.contains(char::is_alphanumeric) && text != "?" => {}
            _ => tokens.push(Token {
                class,
                text: text.trim_matches('`'),
            }),
        }
        rest = &rest[length..];
    }
    tokens
}

fn key_of(word: &str) -> impl Iterator<Item = char> {
    let is_word = word.starts_with(char::is_alphanumeric);
    let kept = word
        .chars()
        .filter(move |&letter| !is_word || letter != '-');
    kept.map(|letter| {
        if letter == '’' {
            '\''
        } else {
            letter.to_ascii_lowercase()
        }
    })
}

fn unlisted(atom: &str) -> Class {
    let number = |digits: &str| digits.replace(',', "").parse().ok();
    match atom
        .split_once('/')
        .map(|(part, all)| (number(part), number(all)))
    {
        _ if atom.starts_with('`') => Class::Code,
        _ if atom.ends_with("n't") || atom.ends_with("n’t") => Class::Not,
        _ if atom == "0" => Class::No,
        Some((Some(part), Some(all))) if part == all => Class::Number(all),
        Some((Some(_), Some(_))) => Class::Trouble,
        _ => number(atom).map_or(Class::Word, Class::Number),
    }
}

fn is_chinese(text: &str) -> bool {
    text.starts_with(|letter| ('\u{4e00}'..='\u{9fff}').contains(&letter))
}

/// Where each code span, word, number or other character stands.
fn atoms(sentence: &str) -> Vec<std::ops::Range<usize>> {
    let (mut atoms, mut start) = (Vec::new(), 0);
    while let Some(first) = sentence[start..].chars().next() {
        let rest = &sentence[start..];
        let length = match first {
            '`' => rest[1..].find('`').map_or(1, |end| end + 2),
            _ if first.is_ascii_alphanumeric() => word_length(rest),
            _ => first.len_utf8(),
        };
        if !first.is_whitespace() {
            atoms.push(start..start + length);
        }
        start += length;
    }
    atoms
}

/// A word runs on through the marks inside `test_a.py`, `test:ci`, `didn't`, `1,024` and `24/24`.
fn word_length(text: &str) -> usize {
    let is_number = text.starts_with(|letter: char| letter.is_ascii_digit());
    let joins = |at: usize, mark: char| {
        let after = &text[at + mark.len_utf8()..];
        match mark {
            ',' | '/' => is_number && after.starts_with(|letter: char| letter.is_ascii_digit()),
            '\'' | '’' => after.starts_with('t'),
            '-' | '_' | '.' | ':' => {
                after.starts_with(|letter: char| letter.is_ascii_alphanumeric())
            }
            _ => mark.is_ascii_alphanumeric(),
        }
    };
    let end = text.char_indices().find(|&(at, letter)| !joins(at, letter));
    end.map_or(text.len(), |(at, _)| at)
}
