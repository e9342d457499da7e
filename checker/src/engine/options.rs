//! What a search may be told.

use std::borrow::Cow;
use std::fmt;
use std::num::NonZero;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use super::peers::{Partition, Peers};
use super::progress::Hooks;
use crate::base::{Error, Isa};
use crate::compare::{Difference, Differences};
use crate::dispatch::{self, Dispatcher, Preference};
use crate::program::{Program, Site};
use crate::reduce::Reductions;
use crate::reduce::stubborn::Plan;
use crate::store::Forms;
use crate::store::checkpoint::Settings;

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub(crate) threads: usize,
    pub(crate) keep_going: bool,
    pub(crate) max_states: u64,
    pub(crate) max_depth: u64,
    pub(crate) max_memory: Option<usize>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) hooks: Hooks,
    pub(crate) checkpoints: Settings,
    pub(crate) isa: Isa,
    pub(crate) peers: Peers,
    /// In a cluster, what gives each state an owner.
    pub(crate) divider: Option<Arc<dyn Divider>>,
    pub(crate) reductions: Reductions,
    /// Whether the user asked for partial-order reduction. `reductions` says whether it is used.
    pub(crate) wants_stubborn_sets: bool,
    /// Whether the model has lowered code, of which none runs.
    pub(crate) is_plain: bool,
    /// Whether the program is an encoding that gives way to a wider one at any fault.
    pub(crate) can_widen: bool,
    /// Whether lowered code is compared with the plain methods. Only tests turn that off.
    pub(crate) compares: bool,
    /// Set for the attempt that compares, by `retry`.
    pub(crate) differences: Option<Arc<Differences>>,
    /// Set for the plain attempt that follows it, to what it found.
    pub(crate) distrust: Option<Vec<Difference>>,
    pub(crate) dispatch: dispatch::Settings,
    pub(crate) tuning: Tuning,
}

/// The cluster, as a search meets it before it starts.
pub(crate) trait Divider: Send + Sync + fmt::Debug {
    /// Gives every state of one search an owner.
    fn divide(
        &self,
        program: &dyn Program,
        initial: &[Vec<u64>],
        options: &Options,
    ) -> Result<Arc<dyn Partition>, Error>;
}

impl Default for Options {
    fn default() -> Self {
        // Asking reads files, which would be most of the time of a tiny search.
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        Options {
            threads: *CORES,
            keep_going: false,
            max_states: u64::MAX,
            max_depth: u64::MAX,
            max_memory: None,
            timeout: None,
            hooks: Hooks::default(),
            checkpoints: Settings::default(),
            isa: Isa::best(),
            peers: Peers::default(),
            divider: None,
            reductions: Reductions::default(),
            wants_stubborn_sets: false,
            is_plain: false,
            can_widen: false,
            compares: true,
            differences: None,
            distrust: None,
            dispatch: dispatch::Settings { preference: Preference::Faster, is_profiled: false },
            tuning: Tuning::default(),
        }
    }
}

impl Options {
    /// The same options, for a search in which every state has an owner.
    pub(super) fn divided(&self, program: &dyn Program, initial: &[Vec<u64>]) -> Result<Cow<'_, Self>, Error> {
        let Some(divider) = &self.divider else { return Ok(Cow::Borrowed(self)) };
        let peers = Peers { partition: Some(divider.divide(program, initial, self)?), ..self.peers.clone() };
        Ok(Cow::Owned(Options { peers, ..self.clone() }))
    }

    /// What runs the methods of a model for one attempt. Under a limit on memory, its tables get a sixteenth more.
    pub(crate) fn dispatcher(&self, model: &Arc<dyn Program>) -> Arc<Dispatcher> {
        Dispatcher::new(model, self.dispatch, self.max_memory.map(|bytes| bytes / 16 / self.threads))
    }

    /// Whether a fault is a limit of the program's encoding, or is left for a wider one to explain.
    pub(crate) fn is_out_of_room(&self, program: &dyn Program, site: Site, state: &[u64]) -> bool {
        self.can_widen || program.lacks_room(site, state)
    }

    /// Whether a search that must end by this deadline has to stop now.
    pub(crate) fn must_stop(&self, deadline: Option<Instant>) -> bool {
        self.hooks.is_cancelled() || deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// How many threads a level of this size is worth.
    pub(crate) fn threads_for(&self, states: u64) -> usize {
        (states / self.tuning.states_a_thread).clamp(1, self.threads as u64) as usize
    }
}

/// When time runs out for work that starts now.
pub(crate) fn deadline_after(timeout: Option<Duration>) -> Option<Instant> {
    timeout.and_then(|timeout| Instant::now().checked_add(timeout))
}

pub(crate) fn time_until(deadline: Option<Instant>) -> Option<Duration> {
    deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
}

/// Thresholds that change speed but never a verdict. Tests lower them to take every path on small graphs.
#[derive(Clone, Debug)]
pub(crate) struct Tuning {
    /// A level gets a thread for every so many states, so a small model or a long chain never starts one.
    pub(crate) states_a_thread: u64,
    /// Lookups are skipped once a level has so many states for each instance and thread. Skipping needs a block for
    /// each such pair, and blocks that are mostly empty run slowly.
    pub(crate) states_to_skip: u64,
    /// Guard diagrams are first made after so many states.
    pub(crate) states_for_diagrams: u64,
    /// Whether they are made and used even where that cannot pay.
    pub(crate) forces_diagrams: bool,
    /// Whether stubborn sets are used even where they save little.
    pub(crate) forces_stubborn_sets: bool,
    /// Lets a test plant a mistake in their plan.
    pub(crate) alter_plan: fn(Plan) -> Plan,
    /// A batch for one shard has this many rows, divided by one more than the words in a state, or more for roots.
    pub(crate) batch_words: usize,
    /// Once a worker has filled this many blocks of a level, it takes more from huge pages.
    pub(crate) blocks_to_pool: usize,
    /// The words of levels that a first search keeps, so that a trace in a small graph needs no second search.
    pub(crate) first_history: usize,
    /// The most words of history that a later search keeps.
    pub(crate) later_history: usize,
    /// Whether a liveness check settles and sweeps states while that pays, or goes straight on to its components.
    pub(crate) repeats_sweeps: bool,
    /// The states of the part of a graph on which a formula is tried first, where runs never pause.
    pub(crate) probed_states: u64,
    pub(crate) forms: Forms,
}

impl Default for Tuning {
    fn default() -> Self {
        Tuning {
            states_a_thread: 2048,
            states_to_skip: 64,
            states_for_diagrams: 1 << 15,
            forces_diagrams: false,
            forces_stubborn_sets: false,
            alter_plan: std::convert::identity,
            batch_words: 768,
            blocks_to_pool: 128,
            first_history: 3 << 20,
            later_history: usize::MAX,
            repeats_sweeps: true,
            probed_states: 1 << 16,
            forms: Forms::default(),
        }
    }
}
