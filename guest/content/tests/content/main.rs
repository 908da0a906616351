//! The fingerprint on real files, beside real git.

mod caching;
mod counting;
mod freezing;
mod like_git;
mod limits;
mod snapshots;

use std::ops::Deref;
use std::process::Command;

use proctor_content::{Baseline, Change, Snapshot, View};
use proctor_testkit::Machine;

#[derive(Default)]
struct Project(Machine);

impl Deref for Project {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.0
    }
}

impl Project {
    /// A repository in which `setup` has run.
    fn git(setup: &str) -> Self {
        let project = Self::default();
        project.shell(&format!("git init -q\n{setup}"));
        project
    }

    fn shell(&self, script: &str) -> String {
        let identity = ["AUTHOR", "COMMITTER"].into_iter().flat_map(|role| {
            [
                (format!("GIT_{role}_NAME"), "dev"),
                (format!("GIT_{role}_EMAIL"), "dev@example.com"),
            ]
        });
        let done = Command::new("sh")
            .args(["-ec", script])
            .current_dir(self.path(""))
            .env_clear()
            .env("PATH", std::env::var("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .envs(identity)
            .output()
            .unwrap();
        assert!(
            done.status.success(),
            "{script}: {}",
            String::from_utf8_lossy(&done.stderr)
        );
        String::from_utf8(done.stdout).unwrap()
    }

    fn under(&self, view: View) -> Snapshot {
        Snapshot::take(self.job("observe"), view).unwrap()
    }

    fn snapshot(&self) -> Snapshot {
        self.under(View::default())
    }

    fn fingerprint(&self) -> String {
        self.snapshot().fingerprint
    }

    fn counted(&self) -> Vec<String> {
        self.snapshot().paths(self.job("observe")).unwrap()
    }

    fn baseline(&self) -> Baseline {
        Baseline::record(self.job("verb"), "baseline/").unwrap()
    }

    fn changes_from(&self, baseline: &Baseline) -> Vec<String> {
        let snapshot = self.under(View {
            rules: Some(&baseline.rules),
            ..View::default()
        });
        described(snapshot.changes_from(self.job("verify"), baseline).unwrap())
    }
}

fn described(changes: Vec<Change>) -> Vec<String> {
    changes
        .iter()
        .map(|change| format!("{:?} {}", change.kind, change.path))
        .collect()
}

fn token(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    format!(
        "ghp_{}",
        std::iter::repeat_with(|| random.alphanumeric())
            .take(36)
            .collect::<String>()
    )
}
