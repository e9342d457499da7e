//! What can be seen of a search while it runs, and how it is stopped from outside.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::base::{Budget, Limit};

/// The least time between two reports from inside a level.
const PAUSE: Duration = Duration::from_millis(100);

/// How far a search has come. Within a level the figures depend on timing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The level that is being checked.
    pub depth: u64,
    /// The distinct states found so far.
    pub states: u64,
    /// The most bytes that the visited set and the frontier have held at once.
    pub memory: u64,
    /// The time since the search began.
    pub elapsed: Duration,
}

/// The caller's ways into a search.
#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub(crate) on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub(crate) cancel: Option<Arc<AtomicBool>>,
}

impl Hooks {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(|flag| flag.load(Relaxed))
    }

    /// The limit to blame for work that was abandoned.
    pub(crate) fn interruption(&self) -> Limit {
        if self.is_cancelled() { Limit::Cancelled } else { Limit::Time }
    }
}

impl fmt::Debug for Hooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hooks").field("cancel", &self.cancel).finish_non_exhaustive()
    }
}

/// Reports the progress of one search.
pub(crate) struct Reporter {
    on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    budget: Arc<Budget>,
    started: Instant,
    /// The states up to the end of the current level.
    states: u64,
    /// When the callback last ran. The lock is held while it runs, so its calls never overlap.
    reported: Mutex<Instant>,
}

impl Reporter {
    pub(crate) fn new(hooks: &Hooks, budget: &Arc<Budget>) -> Self {
        let (on_progress, started) = (hooks.on_progress.clone(), Instant::now());
        Reporter { on_progress, budget: Arc::clone(budget), started, states: 0, reported: Mutex::new(started) }
    }

    pub(crate) fn start_level(&mut self, depth: u64, states: u64) {
        self.states = states;
        self.report(depth, || 0, Duration::ZERO);
    }

    /// Called between blocks. `found` counts the next level so far.
    ///
    /// `tried` is the caller's own. It keeps workers from passing the lock to and fro after every block.
    pub(crate) fn tick(&self, tried: &mut Instant, depth: u64, found: impl FnOnce() -> u64) {
        if self.on_progress.is_some() && tried.elapsed() >= PAUSE / 8 {
            *tried = Instant::now();
            self.report(depth, found, PAUSE);
        }
    }

    fn report(&self, depth: u64, found: impl FnOnce() -> u64, pause: Duration) {
        let Some(on_progress) = &self.on_progress else { return };
        let Ok(mut reported) = self.reported.try_lock() else { return };
        let now = Instant::now();
        if now - *reported >= pause {
            *reported = now;
            let (states, memory) = (self.states + found(), self.budget.peak() as u64);
            on_progress(Progress { depth, states, memory, elapsed: now - self.started });
        }
    }
}
