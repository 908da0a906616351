//! Lets Ctrl-C end a check or a review in good order. It would otherwise end Proctor, and leave the check running
//! or the review's place in the queue taken.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::flag;

/// Signals and orphans belong to the whole process, so this lock also makes checks run one at a time.
static FLAGS: Mutex<Option<Flags>> = Mutex::new(None);

struct Flags {
    /// Nothing is catching signals, so a signal has its usual effect.
    idle: Arc<AtomicBool>,
    /// It stays set, so that one Ctrl-C also cancels the work that would follow.
    came: Arc<AtomicBool>,
}

/// While this lives, the signals that end a program are only noted.
pub(crate) struct Interrupts(MutexGuard<'static, Option<Flags>>);

impl Interrupts {
    pub(crate) fn catch() -> io::Result<Self> {
        let mut flags = FLAGS.lock().unwrap_or_else(PoisonError::into_inner);
        match &*flags {
            Some(flags) => flags.idle.store(false, Ordering::SeqCst),
            None => *flags = Some(Flags::register()?),
        }
        Ok(Self(flags))
    }

    /// Whether a signal was ever caught.
    pub(crate) fn came_earlier() -> bool {
        Self(FLAGS.lock().unwrap_or_else(PoisonError::into_inner)).came()
    }

    pub(crate) fn came(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|flags| flags.came.load(Ordering::SeqCst))
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        if let Some(flags) = &*self.0 {
            flags.idle.store(true, Ordering::SeqCst);
        }
    }
}

impl Flags {
    fn register() -> io::Result<Self> {
        let flags = Self {
            idle: Arc::default(),
            came: Arc::default(),
        };
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            flag::register_conditional_default(signal, Arc::clone(&flags.idle))?;
            flag::register(signal, Arc::clone(&flags.came))?;
        }
        Ok(flags)
    }
}
