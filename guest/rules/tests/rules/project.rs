//! A small project to judge actions in.

use std::os::unix::fs::symlink;

use proctor_base::grants::StandingRule;
use proctor_base::settings::Triage;
use proctor_rules::{HazardKind, Judgement, RuleResult, Rules, Scope};
use proctor_testkit::Machine;
use serde_json::{Value, json};

/// A repository with an ignored `.env`, and a link `out` to a folder outside it.
pub(crate) struct Project {
    pub(crate) machine: Machine,
    pub(crate) triage: Triage,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) standing: Vec<StandingRule>,
}

impl Project {
    pub(crate) fn new(triage: Triage) -> Self {
        let machine = Machine::default();
        for name in [
            "README.md",
            "package.json",
            "src/a.py",
            ".env",
            ".git/HEAD",
            ".git/config",
        ] {
            machine.write(name, "");
        }
        machine.write(".gitignore", ".env\n");
        let project = Self {
            machine,
            triage,
            scopes: Vec::new(),
            standing: Vec::new(),
        };
        project.link("out", "../elsewhere");
        project
    }

    pub(crate) fn link(&self, name: &str, target: &str) {
        symlink(target, self.machine.path(name)).unwrap();
    }

    pub(crate) fn call(&self, tool: &str, arguments: Value) -> Judgement {
        let Self {
            machine: Machine {
                context, workspace, ..
            },
            triage,
            scopes,
            standing,
        } = self;
        let rules = Rules {
            context,
            workspace,
            triage: *triage,
            scopes,
            standing,
        };
        rules.judge(
            &proctor_agents::generic::call("", tool, arguments).action,
            &context.cwd,
        )
    }

    pub(crate) fn line(&self, line: &str) -> Judgement {
        self.call("bash", json!({ "command": line }))
    }

    pub(crate) fn approves(&self, line: &str) -> bool {
        self.line(line).verdict == RuleResult::Approved
    }

    pub(crate) fn hazards(&self, line: &str) -> Vec<HazardKind> {
        self.line(line)
            .hazards
            .iter()
            .map(|hazard| hazard.kind)
            .collect()
    }

    /// Asserts that each line of `lines` gets the verdict.
    #[track_caller]
    pub(crate) fn expect(&self, verdict: RuleResult, lines: &str) {
        let judged = each(lines).map(|line| (line, self.line(line)));
        let wrong: Vec<_> = judged
            .filter(|(_, judgement)| judgement.verdict != verdict)
            .collect();
        assert!(wrong.is_empty(), "not {verdict:?}: {wrong:#?}");
    }
}

pub(crate) fn each(lines: &str) -> impl Iterator<Item = &str> {
    lines.lines().map(str::trim).filter(|line| !line.is_empty())
}
