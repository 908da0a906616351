//! A scratch user account with one project, and the program under test.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) struct Account {
    pub(crate) home: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) state: PathBuf,
    _folder: TempDir,
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// The built binary, or the one that `PROCTOR_BIN` names, such as a release's.
pub(crate) fn binary() -> PathBuf {
    std::env::var_os("PROCTOR_BIN").map_or(env!("CARGO_BIN_EXE_proctor").into(), PathBuf::from)
}

/// Runs a command to its end, with `input` on its standard input.
pub(crate) fn run(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        code: output.status.code(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

impl Account {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let account = Self {
            project: home.join("project"),
            state: home.join(".proctor"),
            home,
            _folder: folder,
        };
        fs::create_dir_all(&account.state).unwrap();
        account.write("README.md", "A project.\n");
        account
    }

    /// Any program, in the project, with only this account's environment.
    pub(crate) fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear();
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", &self.home)
            .env("PROCTOR_HOME", &self.state);
        command
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(binary());
        command.args(arguments);
        command
    }

    pub(crate) fn proctor(&self, arguments: &[&str]) -> Ran {
        self.pipe(arguments, b"")
    }

    pub(crate) fn pipe(&self, arguments: &[&str], input: &[u8]) -> Ran {
        run(&mut self.command(arguments), input)
    }

    /// Runs a script in a mount namespace of its own, where `$0` is Proctor and `arguments` follow it.
    #[cfg(target_os = "linux")]
    pub(crate) fn with_mounts(&self, script: &str, arguments: &[&str]) -> Ran {
        run(
            self.program("unshare")
                .args(["-rm", "sh", "-c", script])
                .arg(binary())
                .args(arguments),
            b"",
        )
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn configure(&self, toml: &str) {
        fs::write(self.state.join("config.toml"), toml).unwrap();
    }

    /// The request of `review --json` for one shell command.
    pub(crate) fn request(&self, command: &str) -> Value {
        let context = [json!({ "source": "user", "text": "Fix the project." })];
        json!({ "session": "s", "turn": "1", "cwd": self.project, "tool": "bash", "arguments": { "command": command }, "context": context })
    }

    pub(crate) fn review(&self, command: &str) -> Value {
        self.pipe(
            &["review", "--json"],
            self.request(command).to_string().as_bytes(),
        )
        .exits(0)
        .json()
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    /// Asserts that `text` was printed, on either stream.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "{text:?} is not in {self:#?}"
        );
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
