//! A bar on the terminal that counts files or mutants, shown once a run has taken a while.

use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crdvet_rules::words::grouped;

const FIRST_AFTER: Duration = Duration::from_millis(500);
const EVERY: Duration = Duration::from_millis(100);
const BAR_WIDTH: usize = 24;
const CLEAR_LINE: &str = "\r\x1b[K";

pub(crate) struct Progress {
    total: AtomicUsize,
    /// What is counted, in the plural.
    unit: &'static str,
    done: AtomicUsize,
    /// `None` where there is no terminal.
    display: Option<Mutex<Display>>,
}

struct Display {
    next: Instant,
    is_drawn: bool,
}

impl Progress {
    pub fn new(total: usize, unit: &'static str, is_shown: bool) -> Self {
        let display =
            || Mutex::new(Display { next: Instant::now() + FIRST_AFTER, is_drawn: false });
        Self {
            total: total.into(),
            unit,
            done: AtomicUsize::new(0),
            display: is_shown.then(display),
        }
    }

    pub fn add_to_total(&self, more: usize) {
        self.total.fetch_add(more, Ordering::Relaxed);
    }

    pub fn advance(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        let Some(Ok(mut display)) = self.display.as_ref().map(Mutex::try_lock) else { return };
        let now = Instant::now();
        if now >= display.next {
            *display = Display { next: now + EVERY, is_drawn: true };
            let (total, unit) = (self.total.load(Ordering::Relaxed).max(done), self.unit);
            let bar = "=".repeat(BAR_WIDTH * done / total);
            let (done, total) = (grouped(done as u64), grouped(total as u64));
            let _ = write!(
                std::io::stderr(),
                "{CLEAR_LINE}[{bar:BAR_WIDTH$}] checking: {done} of {total} {unit}"
            );
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self
            .display
            .as_mut()
            .and_then(|display| display.get_mut().ok())
            .is_some_and(|d| d.is_drawn)
        {
            let _ = write!(std::io::stderr(), "{CLEAR_LINE}");
        }
    }
}
