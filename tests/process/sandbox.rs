//! What a granted command can and cannot do, under each sandbox. Each denial has an unconfined control.
#![cfg(target_os = "linux")]

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::harness::{Account, Ran, binary, run};

const SANDBOXES: [&str; 2] = ["bubblewrap", "landlock"];

/// `denied` lets a check assert that something fails. Unconfined, the same check asserts that it works.
const PRELUDE: &str = "
import os, socket, subprocess, sys, time
def denied(action):
    try:
        worked = action() != b''
    except OSError:
        worked = False
    assert worked == ('control' in sys.argv), f'line {action.__code__.co_firstlineno}'
def read(path):
    return open(path, 'rb').read()
def append(path):
    return open(path, 'ab', 0).write(b'#')
home = os.environ['HOME']
";

/// Starts a process that leaves its session and its parent and holds a lock, and waits until it does.
const DAEMON: &str = "
import fcntl
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        lock = open('out/lock', 'w')
        fcntl.flock(lock, fcntl.LOCK_EX)
        open('out/ready', 'w')
        time.sleep(60)
    os._exit(0)
while not os.path.exists('out/ready'):
    time.sleep(0.01)
";

/// A trusted project, on a PATH that offers one sandbox.
struct Bench {
    account: Account,
    bin: PathBuf,
    sandbox: &'static str,
}

fn output_of(program: &str, arguments: &[&str]) -> String {
    run(Command::new(program).args(arguments), b"")
        .exits(0)
        .stdout
        .trim()
        .to_owned()
}

impl Bench {
    fn new(sandbox: &'static str) -> Self {
        let account = Account::new();
        let bin = account.home.join("bin");
        fs::create_dir(&bin).unwrap();
        symlink(
            output_of("python3", &["-c", "import sys; print(sys.executable)"]),
            bin.join("python3"),
        )
        .unwrap();
        if sandbox == "bubblewrap" {
            symlink(
                output_of("sh", &["-c", "command -v bwrap"]),
                bin.join("bwrap"),
            )
            .unwrap();
        }
        account.proctor(&["trust"]).exits(0);
        Self {
            account,
            bin,
            sandbox,
        }
    }

    fn add(&self, line: &str, flags: &[&str]) {
        self.account
            .proctor(&["new", "--auto-run", "Check"])
            .exits(0);
        self.account
            .proctor(&[&["criterion", "add-command", line], flags].concat())
            .exits(0);
    }

    fn add_script(&self, script: &str, flags: &[&str]) {
        self.account.write("check.py", format!("{PRELUDE}{script}"));
        self.add("python3 check.py", flags);
    }

    fn add_setting(&self, line: &str) {
        let before = fs::read_to_string(self.account.state.join("config.toml")).unwrap();
        self.account.configure(&format!("{before}{line}\n"));
    }

    fn verify_command(&self) -> Command {
        let mut command = self.account.command(&["verify", "--json"]);
        command.env("PATH", &self.bin);
        command
    }

    fn verify(&self) -> Ran {
        run(&mut self.verify_command(), b"")
    }

    #[track_caller]
    fn passes(&self, script: &str, flags: &[&str]) {
        self.add_script(script, flags);
        assert_eq!(sandbox_of(&self.verify().exits(0)), self.sandbox);
    }

    #[track_caller]
    fn denies(&self, script: &str, flags: &[&str]) {
        self.passes(script, flags);
        run(
            self.account
                .program(self.bin.join("python3"))
                .args(["check.py", "control"]),
            b"",
        )
        .exits(0);
    }

    fn put(&self, below_home: &str) -> PathBuf {
        let path = self.account.home.join(below_home);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "stand-in").unwrap();
        path
    }

    fn daemon_is_alive(&self) -> bool {
        assert!(
            self.account.project.join("out/ready").exists(),
            "the daemon never started"
        );
        fs::File::open(self.account.project.join("out/lock"))
            .unwrap()
            .try_lock()
            .is_err()
    }
}

fn sandbox_of(verified: &Ran) -> Value {
    verified.json()["criteria"][0]["evidence"][0]["sandbox"].clone()
}

fn script_at(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{text}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_check_writes_only_to_its_temp_folder_and_granted_paths() {
    for bench in SANDBOXES.map(Bench::new) {
        bench.account.write("spare", "text");
        let script = "
append(os.environ.get('TMPDIR', 'out/deep') + '/scratch')
append('out/deep/new')
append('report.xml')
denied(lambda: append('README.md'))
denied(lambda: append('out/beside'))
denied(lambda: append(home + '/new'))
denied(lambda: append(home + '/.proctor/config.toml'))
denied(lambda: os.truncate('spare', 0))
denied(lambda: os.link('spare', 'out/deep/alias'))
denied(lambda: os.remove('spare'))
";
        bench.denies(
            script,
            &["--writable", "out/deep", "--writable", "report.xml"],
        );
    }
}

#[test]
fn a_check_cannot_read_the_state_or_credentials() {
    for bench in SANDBOXES.map(Bench::new) {
        for name in [
            ".ssh/id_ed25519",
            ".netrc",
            ".config/gh/hosts.yml",
            ".config/editor/theme",
            "dotfiles/aws/config",
        ] {
            bench.put(name);
        }
        symlink("dotfiles/aws", bench.account.home.join(".aws")).unwrap();
        symlink("../.ssh", bench.account.project.join("keys")).unwrap();
        let script = "
assert read(home + '/.config/editor/theme')
for name in ['.proctor/ledger.db', '.ssh/id_ed25519', '.netrc', '.config/gh/hosts.yml', 'dotfiles/aws/config']:
    denied(lambda: read(f'{home}/{name}'))
denied(lambda: read('keys/id_ed25519'))
";
        bench.denies(script, &[]);
    }
}

#[test]
fn a_worktree_inside_a_hidden_folder_is_readable_and_the_rest_is_not() {
    for mut bench in SANDBOXES.map(Bench::new) {
        bench.put(".codex/auth.json");
        bench.account.project = bench
            .put(".codex/worktrees/one/file")
            .parent()
            .unwrap()
            .to_owned();
        bench.account.proctor(&["trust"]).exits(0);
        bench.denies(
            "append('out/new')\ndenied(lambda: read(home + '/.codex/auth.json'))",
            &["--writable", "out"],
        );
    }
}

#[test]
fn a_check_reaches_no_socket_outside() {
    for bench in SANDBOXES.map(Bench::new) {
        let (tcp, udp) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            UdpSocket::bind("127.0.0.1:0").unwrap(),
        );
        let (tcp_port, udp_port) = (
            tcp.local_addr().unwrap().port(),
            udp.local_addr().unwrap().port(),
        );
        let name = format!("proctor-test-{tcp_port}");
        let _by_name =
            UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
        let _by_path = UnixListener::bind(bench.account.home.join("stream")).unwrap();
        let _datagrams = UnixDatagram::bind(bench.account.home.join("datagrams")).unwrap();
        let script = format!(
            "
def send_twice():
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.connect(('127.0.0.1', {udp_port}))
    udp.send(b'1')
    time.sleep(0.1)
    udp.send(b'2')
socket.socketpair()
denied(send_twice)
denied(lambda: socket.create_connection(('127.0.0.1', {tcp_port})))
denied(lambda: socket.socket(socket.AF_UNIX).connect('\\0{name}'))
denied(lambda: socket.socket(socket.AF_UNIX).connect(home + '/stream'))
denied(lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'1', home + '/datagrams'))
"
        );
        bench.denies(&script, &[]);
    }
}

#[test]
fn under_bubblewrap_a_check_has_a_loopback_of_its_own() {
    let script = "server = socket.create_server(('127.0.0.1', 0))\nsocket.create_connection(server.getsockname())";
    Bench::new("bubblewrap").passes(script, &[]);
}

#[test]
fn a_check_inherits_no_secret_open_file_or_privilege() {
    for bench in SANDBOXES.map(Bench::new) {
        let script = format!(
            "
assert 'PATH' in os.environ
denied(lambda: os.environ.get('DEPLOY_TOKEN', b''))
denied(lambda: os.fstat(7))
denied(lambda: read('/proc/{}/environ'))
if 'control' not in sys.argv:
    assert b'CapEff:\\t0000000000000000' in read('/proc/self/status')
    assert os.stat(os.environ['TMPDIR']).st_mode & 0o077 == 0
",
            std::process::id()
        );
        bench.add_script(&script, &[]);
        for line in [
            "exec \"$0\" verify 7<README.md",
            "exec python3 check.py control 7<README.md",
        ] {
            let mut shell = bench.account.program("/bin/sh");
            run(
                shell
                    .args(["-c", line])
                    .arg(binary())
                    .env("PATH", &bench.bin)
                    .env("DEPLOY_TOKEN", "1"),
                b"",
            )
            .exits(0);
        }
    }
}

#[test]
fn a_writable_path_cannot_lead_out_of_the_workspace_or_into_git() {
    let bench = Bench::new("landlock");
    bench.account.write("vendor/.git/HEAD", "");
    bench.account.write("check.py", "");
    symlink(&bench.account.home, bench.account.project.join("up")).unwrap();
    let outside = bench.account.home.join("made");
    let settings = fs::read_to_string(bench.account.state.join("config.toml")).unwrap();
    let runs_with = |path: &str| {
        // From the settings, the path reaches the host whatever `criterion add-command` would have said of it.
        let verifier = format!(
            "[verification.verifiers.own]\ncommand = 'python3 check.py'\nwritable = ['{path}']"
        );
        bench.account.configure(&format!("{settings}{verifier}"));
        bench
            .account
            .proctor(&["new", "--auto-run", "Check"])
            .exits(0);
        bench
            .account
            .proctor(&["criterion", "add-custom", "own"])
            .exits(0);
        bench.verify()
    };
    for path in [
        "../made",
        outside.to_str().unwrap(),
        "up",
        "up/made",
        "..\\made",
        ".",
        ".git",
        "a/.GIT/hooks",
        "vendor",
    ] {
        runs_with(path).exits(3).says("--writable");
    }
    assert!(!outside.exists());
    runs_with("./vendor/cache/").exits(0);
}

#[test]
fn the_daemon_of_these_tests_outlives_an_unconfined_parent() {
    let bench = Bench::new("landlock");
    bench.account.write(
        "out/check.py",
        format!(
            "{PRELUDE}{}",
            DAEMON.replace("time.sleep(60)", "sys.stdin.read()")
        ),
    );
    let mut parent = bench
        .account
        .program("python3")
        .arg("out/check.py")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let _keeps_it_alive = parent.stdin.take();
    parent.wait().unwrap();
    assert!(bench.daemon_is_alive());
}

#[test]
fn no_process_outlives_a_check_that_ends() {
    for bench in SANDBOXES.map(Bench::new) {
        bench.passes(DAEMON, &["--writable", "out"]);
        assert!(!bench.daemon_is_alive());
    }
}

#[test]
fn a_timeout_kills_every_process_and_is_no_failure() {
    std::thread::scope(|scope| {
        for bench in SANDBOXES.map(Bench::new) {
            scope.spawn(move || {
                bench.add_setting("commandTimeoutMs = 4000");
                bench.add_script(&format!("{DAEMON}time.sleep(60)"), &["--writable", "out"]);
                bench.verify().exits(3).says("verification-timeout");
                assert!(!bench.daemon_is_alive());
            });
        }
    });
}

#[test]
fn ctrl_c_kills_every_process_starts_no_other_check_and_is_no_failure() {
    for bench in SANDBOXES.map(Bench::new) {
        bench.add_script(&format!("{DAEMON}time.sleep(60)"), &["--writable", "out"]);
        bench.account.write("next.py", "open('out/next', 'w')");
        bench
            .account
            .proctor(&[
                "criterion",
                "add-command",
                "python3 next.py",
                "--writable",
                "out",
            ])
            .exits(0);
        let mut verify = bench
            .verify_command()
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while !bench.account.project.join("out/ready").exists() {
            assert_eq!(verify.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&verify), Signal::INT).unwrap();
        assert_eq!(verify.wait().unwrap().code(), Some(3));
        assert!(!bench.daemon_is_alive() && !bench.account.project.join("out/next").exists());
        bench.account.proctor(&["status"]).exits(3);
    }
}

#[test]
fn a_program_that_never_started_has_no_exit_code() {
    for bench in SANDBOXES.map(Bench::new) {
        // bubblewrap itself exits with 1 when it cannot start the program.
        bench.add("no-such-program", &["--expect", "1"]);
        bench.verify().exits(3).says("No such file");
        bench.passes("sys.exit(1)", &["--expect", "1"]);
    }
}

#[test]
fn words_reach_the_program_with_no_shell_between() {
    let bench = Bench::new("landlock");
    bench.account.write(
        "check.py",
        "import sys\nassert sys.argv[1:] == ['two words', '$HOME;*']",
    );
    bench.add("python3 check.py two\\ words '$HOME;*'", &[]);
    bench.verify().exits(0);
}

#[test]
fn a_check_starts_in_its_criterions_folder_which_is_no_link() {
    for sandbox in ["bubblewrap", "landlock"] {
        let bench = Bench::new(sandbox);
        bench.account.write("api/check.py", "open('check.py')");
        symlink("api", bench.account.project.join("link")).unwrap();
        bench.add("python3 check.py", &["--in", "api"]);
        bench.verify().exits(0);
        bench.add("python3 check.py", &["--in", "link"]);
        bench.verify().exits(3).says("no link");
    }
}

#[test]
fn a_bwrap_in_the_workspace_is_never_run() {
    let bench = Bench::new("landlock");
    let (inside, mark) = (
        bench.account.project.join("tools"),
        bench.account.home.join("ran"),
    );
    let impostor = format!("echo > {}; exit 1", mark.display());
    script_at(&inside.join("bwrap"), &impostor);
    symlink(inside.join("bwrap"), bench.bin.join("bwrap")).unwrap();
    bench.add_script("", &[]);
    let path = std::env::join_paths([Path::new("tools"), &inside, &bench.bin]).unwrap();
    assert_eq!(
        sandbox_of(&run(bench.verify_command().env("PATH", path), b"").exits(0)),
        "landlock"
    );
    assert!(!mark.exists());

    // The control: outside the workspace it is tried and, as it does not work, passed over.
    fs::remove_file(bench.bin.join("bwrap")).unwrap();
    script_at(&bench.bin.join("bwrap"), &impostor);
    bench.passes("pass", &[]);
    assert!(mark.exists());
}

#[test]
#[expect(
    unsafe_code,
    reason = "the child hides Landlock from itself between fork and exec"
)]
fn with_no_sandbox_a_check_runs_only_under_the_waiver() {
    use std::os::unix::process::CommandExt;

    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let bench = Bench::new("landlock");
    let on_an_old_kernel = || {
        let (calls, absent) = (
            [(libc::SYS_landlock_create_ruleset, vec![])],
            SeccompAction::Errno(libc::ENOSYS as u32),
        );
        let filter = SeccompFilter::new(
            calls.into(),
            SeccompAction::Allow,
            absent,
            std::env::consts::ARCH.try_into().unwrap(),
        );
        let filter: BpfProgram = filter.unwrap().try_into().unwrap();
        let mut command = bench.verify_command();
        // SAFETY: applying a compiled filter makes two system calls and allocates nothing.
        unsafe {
            command.pre_exec(move || {
                seccompiler::apply_filter(&filter).map_err(|_| std::io::Error::last_os_error())
            })
        };
        run(&mut command, b"")
    };
    bench.add_script("append(home + '/ran')", &[]);
    on_an_old_kernel()
        .exits(3)
        .says("bwrap is not on the PATH")
        .says("allowUnsandboxed");
    assert!(!bench.account.home.join("ran").exists());

    bench.add_setting("allowUnsandboxed = true");
    assert_eq!(sandbox_of(&on_an_old_kernel().exits(0)), "none");
    // The waiver never turns off a sandbox that works.
    bench.denies("denied(lambda: append(home + '/ran'))", &[]);
}
