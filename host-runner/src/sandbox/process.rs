//! Watches a child until it ends, times out or is cancelled, and then ends all that it started.

use std::io::{self, PipeReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use proctor_base::ports::Ending;

use super::system::Orphans;
use crate::platform::processes;
use crate::platform::signals::Interrupts;
use crate::tail::Tail;

/// How often a silent child is looked at.
const POLL: Duration = Duration::from_millis(5);
/// How long output is still read after the kill. Only a process that could not be killed makes it matter.
const DRAIN: Duration = Duration::from_secs(2);
const PIECE_BYTES: usize = 64 * 1024;

/// When a check is stopped, and how much of its output is kept.
pub(crate) struct Limits {
    pub(crate) timeout: Duration,
    pub(crate) max_output_bytes: usize,
}

pub(super) struct Finished {
    pub(super) ending: Ending,
    /// The end of standard output and standard error, in the order in which they were written.
    pub(super) output: Vec<u8>,
    pub(super) truncated: bool,
}

/// Runs `command` with no input and no terminal.
pub(super) fn run(command: Command, limits: &Limits) -> io::Result<Finished> {
    let interrupts = Interrupts::catch()?;
    if interrupts.came() {
        return Ok(Finished {
            ending: Ending::Cancelled,
            output: Vec::new(),
            truncated: false,
        });
    }
    let orphans = Orphans::adopt()?;
    let (mut child, pieces) = spawn(command)?;
    let mut tail = Tail::new(limits.max_output_bytes);
    let stopped = watch(&child, &pieces, &mut tail, limits, &interrupts);

    processes::kill_group(&child);
    let status = child.wait();
    orphans.kill();

    let deadline = Instant::now() + DRAIN;
    while let Some(left) = deadline.checked_duration_since(Instant::now())
        && let Ok(piece) = pieces.recv_timeout(left)
    {
        tail.push(&piece);
    }
    let own = processes::ending(status?);
    let (output, truncated) = tail.finish();
    Ok(Finished {
        ending: stopped?.unwrap_or(own),
        output,
        truncated,
    })
}

fn spawn(mut command: Command) -> io::Result<(Child, Receiver<Vec<u8>>)> {
    let (reader, writer) = io::pipe()?;
    command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    Ok((
        processes::spawn_detached(&mut command)?,
        read_in_background(reader),
    ))
}

fn read_in_background(mut reader: PipeReader) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::sync_channel(1);
    thread::spawn(move || {
        let mut buffer = vec![0; PIECE_BYTES];
        while let Ok(length @ 1..) = reader.read(&mut buffer)
            && sender.send(buffer[..length].to_vec()).is_ok()
        {}
    });
    receiver
}

/// Collects output until the child ends by itself (`None`) or must be stopped.
fn watch(
    child: &Child,
    pieces: &Receiver<Vec<u8>>,
    tail: &mut Tail,
    limits: &Limits,
    interrupts: &Interrupts,
) -> io::Result<Option<Ending>> {
    let started = Instant::now();
    loop {
        if interrupts.came() {
            return Ok(Some(Ending::Cancelled));
        }
        if processes::has_ended(child)? {
            return Ok(None);
        }
        if started.elapsed() >= limits.timeout {
            return Ok(Some(Ending::TimedOut));
        }
        match pieces.recv_timeout(POLL) {
            Ok(piece) => tail.push(&piece),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL),
        }
    }
}
