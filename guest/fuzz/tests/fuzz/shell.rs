use proctor_base::settings::Triage;
use proctor_fuzz::Fuzzer;
use proctor_rules::{Action, Judgement, RuleResult, Rules};
use proctor_testkit::Machine;

/// No rule knows this program, so no line that runs it may be approved.
const STRANGER: &str = "stranger";

const SEEDS: &[&str] = &[
    "cd src && cat a.txt | head -n 5 2>/dev/null",
    "for f in src/*.txt; do wc -l \"$f\"; done",
    "x=src; ls ${x}/{a,b}.txt $(echo src) `pwd`",
    "cat <<'EOF' > notes.txt\n$(body)\nEOF",
    "find . -name '*.txt' -exec grep -n a {} + | xargs -n1 echo",
    "if [[ -f src/a.txt ]]; then sed -n '1,5p' src/a.txt; else echo $'a\\n'; fi",
    "case a in a|b) ( echo $((1 + 2)) );; esac",
    "timeout 5 env A=1 sh -c 'git log --oneline -3; cargo test'",
    "diff <(sort src/a.txt) src/a.txt; awk '{print $1}' src/a.txt # note",
    "f() { rm -r build; }; while read -r a; do f; done < src/a.txt",
];

const WORDS: &[&str] = &[
    " ", "\n", "\t", "\r", ";", ";;", "&", "&&", "||", "|", "(", ")", "{ ", "}", "$", "$(", "${",
    "$((", "))", "`", "'", "\"", "\\", "\\\n", "#", "<", ">", "<<E\n", "\nE\n", "<<<", "*", "?",
    "[", "]", "~", "..", "/", "=", "!", "-", "--", "{1..9}", ",", "é", "sh -c ", "eval ", "ls ",
    "echo ",
];

#[test]
fn rules_approve_only_shell_that_is_understood_and_holds_no_stranger() {
    let machine = Machine::default();
    machine.write("src/a.txt", "a\n");
    let judge = |triage, line: &str| -> Judgement {
        let rules = Rules {
            context: &machine.context,
            workspace: &machine.workspace,
            triage,
            scopes: &[],
            standing: &[],
        };
        rules.judge(&Action::shell(line), &machine.context.cwd)
    };
    let approves = |triage, line: &str| judge(triage, line).verdict == RuleResult::Approved;
    Fuzzer {
        seeds: crate::seeds(SEEDS),
        words: WORDS,
        max_bytes: 1000,
        rounds: 3000,
    }
    .run(|input| {
        let line = String::from_utf8_lossy(input);
        let commands = proctor_shell::parse(&line).map(|script| script.commands().len().min(8));
        let Judgement {
            verdict, hazards, ..
        } = judge(Triage::Routine, &line);
        if verdict == RuleResult::Approved {
            assert!(commands.is_ok() && hazards.is_empty());
            assert!(!approves(Triage::Off, &line));
            for joined in [
                format!("{STRANGER}\n{line}"),
                format!("{line}\n\n{STRANGER}"),
                format!("{line}\n\necho $({STRANGER})"),
            ] {
                assert!(!approves(Triage::Routine, &joined), "{joined}");
            }
        } else {
            assert!(!approves(Triage::Reads, &line));
        }
        format!(
            "{commands:?} {verdict:?} {:?}",
            hazards
                .iter()
                .take(3)
                .map(|hazard| hazard.kind)
                .collect::<Vec<_>>()
        )
    });
}
