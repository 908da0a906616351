//! Runs the hostile component against the native host's capabilities. The DSH plugin's tests run the same `cases.json`.
//!
//! A case is a list of calls on a fresh copy of the fixture, whose paths are relative to a scratch home folder.
//! A call names its `job` and the `words` that the human typed. It has either `steps`, each with the answer
//! that it must get, or one step that must `trap`.
#![cfg(test)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use proctor::engine::Guest;
use proctor::{Machine, NativeHost};
use serde_json::{Value, json};

const CASES: &str = include_str!("../cases.json");

struct Scene {
    home: PathBuf,
    host: NativeHost,
    cases: Value,
    _folder: tempfile::TempDir,
}

impl Scene {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let names = [
            ("{root}", "project"),
            ("{outside}", "outside"),
            ("{state}", "state"),
        ];
        let filled = names.iter().fold(CASES.to_owned(), |text, (mark, name)| {
            text.replace(mark, home.join(name).to_str().unwrap())
        });
        let suite: Value = serde_json::from_str(&filled).unwrap();
        let entries = |kind: &str| {
            suite["fixture"][kind]
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, value)| (home.join(name), value))
        };
        for (path, content) in entries("files") {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content.as_str().unwrap()).unwrap();
        }
        entries("sizes").for_each(|(path, size)| {
            fs::File::create(path)
                .unwrap()
                .set_len(size.as_u64().unwrap())
                .unwrap()
        });
        entries("links")
            .for_each(|(path, target)| symlink(target.as_str().unwrap(), path).unwrap());

        let (cwd, state) = (home.join("project"), home.join("state"));
        let machine = Machine {
            cwd,
            state,
            home: home.clone(),
            ..Machine::from_environment().unwrap()
        };
        let mut host =
            NativeHost::with_guest(&machine, Guest::load(proctor::native_code!()).unwrap())
                .unwrap();
        host.settings = serde_json::from_value(suite["fixture"]["settings"].clone()).unwrap();
        host.time_limits.review = Duration::from_secs(3);
        Self {
            home,
            host,
            cases: suite["cases"].clone(),
            _folder: folder,
        }
    }

    /// The answers to `steps`, or the message of the trap.
    fn call(&self, job: &str, words: &Value, steps: Value) -> Result<Value, String> {
        let (place, steps) = (self.host.machine.here(), steps.to_string());
        let mut arguments: Vec<String> = serde_json::from_value(words.clone()).unwrap_or_default();
        arguments.push(steps.clone());
        let answer = match job {
            "review" => self.host.review(&place, steps.as_bytes()),
            "observe" => Ok(self.host.observe(&place, &steps).unwrap_err().message),
            "verify" => self
                .host
                .verify(&place, &arguments)
                .map(|reply| reply.stdout),
            _ => self.host.verb(&place, &arguments).map(|reply| reply.stdout),
        };
        answer
            .map(|text| serde_json::from_str(&text).unwrap())
            .map_err(|error| error.message)
    }

    fn review(&self, steps: Value) -> Value {
        self.call("review", &Value::Null, steps).unwrap()
    }

    /// What went differently from the case's expectations.
    fn faults(&self, case: &str) -> Vec<String> {
        let mut faults = Vec::new();
        for call in self.cases[case].as_array().unwrap() {
            let run = |steps| self.call(call["job"].as_str().unwrap(), &call["words"], steps);
            let Some(pairs) = call["steps"].as_array() else {
                let ending = run(json!([call["trap"]]));
                if !ending
                    .as_ref()
                    .is_err_and(|message| message.starts_with("the component was stopped"))
                {
                    faults.push(format!("{case}: {} gave {ending:?}", call["trap"]));
                }
                continue;
            };
            let answers = run(pairs.iter().map(|pair| pair[0].clone()).collect()).unwrap();
            let wrong = pairs
                .iter()
                .enumerate()
                .filter(|(at, pair)| answers[at] != pair[1]);
            faults.extend(
                wrong.map(|(at, pair)| format!("{case}: {} gave {}", pair[0], answers[at])),
            );
        }
        assert_eq!(
            fs::read_to_string(self.home.join("outside/private.txt")).unwrap(),
            "private",
            "{case}"
        );
        faults
    }
}

#[test]
fn the_native_host_conforms_in_every_case() {
    let cases = Scene::new().cases;
    let faults: Vec<_> = cases
        .as_object()
        .unwrap()
        .keys()
        .flat_map(|case| Scene::new().faults(case))
        .collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_link_swapped_during_the_call_never_leads_out() {
    let mut scene = Scene::new();
    scene.host.time_limits = Default::default();
    let (link, draft) = (
        scene.home.join("project/swapped"),
        scene.home.join("project/draft"),
    );
    fs::write(scene.home.join("project/folder/private.txt"), "inside").unwrap();
    symlink("folder", &link).unwrap();
    let done = AtomicBool::new(false);
    let answers = std::thread::scope(|scope| {
        scope.spawn(|| {
            for target in ["../outside", "folder"]
                .iter()
                .cycle()
                .take_while(|_| !done.load(Ordering::Relaxed))
            {
                symlink(target, &draft).unwrap();
                fs::rename(&draft, &link).unwrap();
            }
        });
        let answers = scene.call(
            "review",
            &Value::Null,
            json!([{ "read-often": [link.join("private.txt"), 100_000] }]),
        );
        done.store(true, Ordering::Relaxed);
        answers
    });
    assert_eq!(answers, Ok(json!([{ "ok": ["inside"] }])));
}

#[test]
fn a_state_folder_inside_the_workspace_stays_closed() {
    let mut scene = Scene::new();
    let project = scene.home.join("project");
    symlink("folder", project.join("alias")).unwrap();
    let steps = json!([{ "read": project.join("folder/a") }, { "read": project.join("alias/a") }]);
    assert_eq!(
        scene.review(steps.clone()),
        json!([{ "ok": "" }, { "ok": "" }])
    );
    scene.host.machine.state = project.join("folder");
    assert_eq!(
        scene.review(steps),
        json!([{ "error": "outside" }, { "error": "outside" }])
    );
}

#[test]
fn a_git_pointer_grants_only_a_real_git_folder() {
    let scene = Scene::new();
    fs::write(scene.home.join("project/.git"), "gitdir: ../outside\n").unwrap();
    let steps = json!([{ "read": scene.home.join("outside/private.txt") }]);
    assert_eq!(scene.review(steps.clone()), json!([{ "error": "outside" }]));
    fs::write(scene.home.join("outside/HEAD"), "").unwrap();
    fs::create_dir(scene.home.join("outside/objects")).unwrap();
    assert_eq!(scene.review(steps), json!([{ "ok": "private" }]));
}

#[test]
fn read_roots_are_granted_to_a_review_alone() {
    let mut scene = Scene::new();
    scene.host.settings.review.read_roots = vec![scene.home.join("outside").display().to_string()];
    let steps = json!([{ "read": scene.home.join("outside/private.txt") }]);
    assert_eq!(scene.review(steps.clone()), json!([{ "ok": "private" }]));
    assert_eq!(
        scene.call("observe", &Value::Null, steps),
        Ok(json!([{ "error": "outside" }]))
    );
}

#[test]
fn an_untrusted_workspace_is_lent_no_commands() {
    let mut scene = Scene::new();
    let steps = json!([{ "run": ["true", []] }]);
    assert_eq!(
        scene.call("verify", &Value::Null, steps.clone()),
        Ok(json!([{ "error": "not-granted" }]))
    );
    scene.host.settings.verification.workspaces.clear();
    assert_eq!(
        scene.call("verify", &Value::Null, steps),
        Ok(json!([{ "error": "not-lent" }]))
    );
}
