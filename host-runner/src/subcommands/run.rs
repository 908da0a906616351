//! `proctor run`: runs the human's command unconfined, and tells the ledger what happened.

use std::io::{self, Read, Write};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use proctor_base::Error;
use serde_json::json;

use crate::NativeHost;
use crate::platform::processes::shell_exit_code;
use crate::tail::Tail;

/// Enough for every summary of a large test run.
const MAX_KEPT_BYTES: usize = 4 << 20;

pub(super) fn record(host: &NativeHost, argv: &[String]) -> Result<ExitCode> {
    let place = host.machine.here();
    let call = json!({
        "id": format!("{}-{}", std::process::id(), SystemTime::now().duration_since(UNIX_EPOCH)?.as_nanos()),
        "tool": "bash",
        "arguments": { "command": shlex::try_join(argv.iter().map(String::as_str))? },
        "cwd": place.cwd,
    });
    host.observe(
        &place,
        &json!({ "session": "run", "type": "call-started", "call": call }).to_string(),
    )?;
    let (status, tail) =
        spawn(argv).map_err(|error| Error::invalid(format!("cannot run {}: {error}", argv[0])))?;
    let (output, truncated) = tail.finish();
    let result = json!({
        "exit_code": status.code(),
        "output": String::from_utf8_lossy(&output),
        "truncated": truncated,
        "interrupted": status.code().is_none(),
    });
    host.observe(
        &place,
        &json!({ "session": "run", "type": "call-ended", "call": call, "result": result })
            .to_string(),
    )?;
    Ok(shell_exit_code(status).into())
}

fn spawn(argv: &[String]) -> io::Result<(ExitStatus, Tail)> {
    let mut child = Command::new(&argv[0])
        .args(&argv[1..])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let (stdout, stderr, tail) = (
        child.stdout.take(),
        child.stderr.take(),
        Mutex::new(Tail::new(MAX_KEPT_BYTES)),
    );
    thread::scope(|scope| {
        scope.spawn(|| stdout.map(|from| pass_on(from, io::stdout(), &tail)));
        if let Some(from) = stderr {
            pass_on(from, io::stderr(), &tail);
        }
    });
    let tail = tail.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok((child.wait()?, tail))
}

fn pass_on(mut from: impl Read, mut to: impl Write, tail: &Mutex<Tail>) {
    let mut buffer = [0; 8192];
    while let Ok(filled @ 1..) = from.read(&mut buffer) {
        // The command's result must not depend on whether anyone still reads its output.
        let _ = to.write_all(&buffer[..filled]).and_then(|()| to.flush());
        tail.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(&buffer[..filled]);
    }
}
