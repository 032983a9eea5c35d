//! Holds back Ctrl-C and its kin while there are temporary files to remove.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use crate::error::{Error, Result};

static IS_PENDING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// While nothing is held, a signal ends the program at once, as it does by default.
static IS_IDLE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
static IS_WATCHED: AtomicBool = AtomicBool::new(false);
static HOLDERS: Mutex<usize> = Mutex::new(0);

/// Only the program does this: the signals of a caller of the library are its own.
pub(crate) fn watch_signals() -> Result<()> {
    use signal_hook::{consts, flag};
    #[cfg(unix)]
    let signals = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
    #[cfg(not(unix))]
    let signals = [consts::SIGINT, consts::SIGTERM];
    for signal in signals {
        // In this order, so that a signal either sees a new `Hold` or is seen by it.
        flag::register(signal, IS_PENDING.clone())
            .and_then(|_| flag::register_conditional_default(signal, IS_IDLE.clone()))
            .map_err(|cause| Error::cannot("handle", "signals", cause))?;
    }
    IS_WATCHED.store(true, Ordering::SeqCst);
    Ok(())
}

pub(crate) fn is_watched() -> bool {
    IS_WATCHED.load(Ordering::SeqCst)
}

pub(crate) fn is_pending() -> bool {
    IS_PENDING.load(Ordering::SeqCst)
}

pub(crate) fn check() -> Result<()> {
    if is_pending() { Err(Error::new("interrupted")) } else { Ok(()) }
}

/// While one lives, a signal only makes [`check`] fail. Make it before the files that it protects.
pub(crate) struct Hold(());

impl Hold {
    /// Fails if a signal has come, which on another thread may be about to end the program.
    pub fn new() -> Result<Self> {
        count_holders(|count| count + 1);
        let hold = Self(());
        check().map(|()| hold)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        count_holders(|count| count - 1);
    }
}

fn count_holders(change: fn(usize) -> usize) {
    let mut count = HOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
    *count = change(*count);
    IS_IDLE.store(*count == 0, Ordering::SeqCst);
}
