//! A small project to judge actions in.

use std::os::unix::fs::symlink;

use proctor_base::grants::StandingRule;
use proctor_base::paths::AbsPath;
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
    pub(crate) own_files: Vec<AbsPath>,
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
            own_files: Vec::new(),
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
            own_files,
        } = self;
        let rules = Rules {
            scopes,
            standing,
            own_files,
            ..Rules::new(context, workspace, *triage)
        };
        rules.judge(
            &proctor_agents::generic::call("", tool, arguments),
            &context.cwd,
        )
    }

    /// A real repository in which `README.md`, `src/a.py` and the `.gitignore` are committed.
    pub(crate) fn committed(triage: Triage) -> Self {
        let project = Self {
            machine: Machine::default(),
            ..Self::new(triage)
        };
        for (name, text) in [
            ("README.md", "A shop.\n"),
            ("src/a.py", "a = 1\n"),
            (".gitignore", ".env\ndist/\ndata/\n"),
        ] {
            project.machine.write(name, text);
        }
        project.git("init -q");
        project.git("add -A");
        project.git("-c user.name=dev -c user.email=dev@example.com commit -qm Start");
        project
    }

    pub(crate) fn git(&self, words: &str) {
        let mut git = std::process::Command::new("git");
        git.args(words.split(' '))
            .current_dir(&self.machine.context.cwd);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE");
        assert!(git.status().unwrap().success(), "git {words}");
    }

    /// Asserts that each line has a hazard, or that none has.
    #[track_caller]
    pub(crate) fn expect_hazards(&self, is_hazard: bool, lines: &str) {
        let judged = each(lines).map(|line| (line, self.line(line).hazards));
        let wrong: Vec<_> = judged
            .filter(|(_, hazards)| hazards.is_empty() == is_hazard)
            .collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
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
