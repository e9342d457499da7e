//! The entry point: choose options, then run.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::base::{Error, Isa, stack};
#[cfg(feature = "cluster")]
use crate::cluster::Cluster;
use crate::compare::plain::Plain;
use crate::engine::options::Options;
use crate::engine::progress::Progress;
use crate::model::machine::Machine;
use crate::model::{Model, machine};
use crate::program::Program;
use crate::store::checkpoint::CheckpointEvent;
use crate::verdict::report::Summary;
use crate::verdict::{Report, Simulation, decide, encodings, simulate};

/// More threads than this only cost memory.
const MOST_THREADS: usize = 1024;

type Job<'a, T> = &'a dyn Fn(&Arc<dyn Program>, &Options) -> Result<(Summary, T), Error>;

/// A search of every reachable state of a model, whose states are of type `M`.
#[must_use = "a checker does nothing until `run` is called"]
pub struct Checker<M> {
    pub(super) program: Result<Arc<dyn Program>, Error>,
    unpack: fn(&[u64]) -> M,
    pub(crate) options: Options,
    symmetry: bool,
    plain: bool,
    pub(super) offers_disabled: bool,
    #[cfg(feature = "cluster")]
    cluster: Option<Cluster>,
    pub(super) chosen: Option<Vec<String>>,
}

impl<M> Checker<M> {
    /// A search on all cores, limited only by the memory of the machine.
    // On the `impl`, the bound would lose its message about what makes a model.
    pub fn new() -> Self
    where
        M: Model,
    {
        Self::of_program(M::program().map(Arc::from).map_err(Error::InvalidModel), M::from_words)
    }
}

impl Checker<u64> {
    /// A search of a machine built at run time.
    pub fn of_machine(machine: impl Machine) -> Self {
        Self::of_program(machine::program(machine), |words| words[0])
    }
}

impl<M: Model> Default for Checker<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M> Checker<M> {
    pub(crate) fn of_program(program: Result<Arc<dyn Program>, Error>, unpack: fn(&[u64]) -> M) -> Self {
        Checker {
            program,
            unpack,
            options: Options::default(),
            symmetry: false,
            plain: false,
            offers_disabled: false,
            chosen: None,
            #[cfg(feature = "cluster")]
            cluster: None,
        }
    }

    /// Uses at most this many threads. The result is the same for any number but zero, which is an error.
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.threads = threads.min(MOST_THREADS);
        self
    }

    /// Goes on after a violation or fault, to decide the other properties and count the whole graph.
    pub fn keep_going(mut self, keep_going: bool) -> Self {
        self.options.keep_going = keep_going;
        self
    }

    /// Searches one state for each way to rename the `Id`s, and counts only those. Traces are still real runs.
    ///
    /// It is an error with an `eventually`, and if a rule or property tells parties apart. These count as doing so,
    /// even where the outcome would be the same:
    ///
    /// - `Id::new`, `index()`, `<`, `min` or `max` on ids, and a constant or default that holds one;
    /// - `find`, `position`, `enumerate`, `skip` or `take` on `Id::all()`, a `ById`, or a `Set` or `Bag` of ids.
    ///
    /// Every stored state is also renamed, to test that the model treats it in the same way. If there are many
    /// renamings, only some are tried. The report then warns if the model has plain Rust, or a loop that may depend on
    /// the order of ids.
    ///
    /// A `sometimes` or `recoverable` with an `Id` parameter takes further searches, which leave that party in place.
    /// [`max_states`](Self::max_states) applies to each, and the report counts only the first.
    pub fn symmetry(mut self, symmetry: bool) -> Self {
        self.symmetry = symmetry;
        self
    }

    /// Applies partial-order reduction, which leaves out orders of independent steps. Verdicts stay, counts may fall, and
    /// traces may be longer.
    ///
    /// It keeps faults, `always`, `sometimes` and `terminal`. It is an error with any other property, with
    /// [`symmetry`](Self::symmetry) and with [`plain`](Self::plain). If a short trial shows that it would save little, every
    /// state is searched and the report warns of that. [`Report::is_order_reduced`] tells which it was.
    pub fn reduce(mut self, reduce: bool) -> Self {
        self.options.wants_stubborn_sets = reduce;
        self
    }

    /// Searches with the plain methods alone: no lowered code, footprints, memo tables, guard diagrams or skipping.
    ///
    /// The report is the same, and takes tens of times as long. Without this, a search compares its fast paths with the
    /// plain methods on a sample of its states.
    pub fn plain(mut self, plain: bool) -> Self {
        self.plain = plain;
        self
    }

    /// Times each rule and property, for [`Report::profile`]. The report then also prints that profile.
    ///
    /// Reading the clock slows a search whose levels are narrow.
    pub fn profile(mut self, profile: bool) -> Self {
        self.options.dispatch.is_profiled = profile;
        self
    }

    /// Checks and reports only these properties. A name that the model lacks is an error.
    pub fn properties(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.chosen = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Stops before the level that would take the count of states above this.
    pub fn max_states(mut self, states: u64) -> Self {
        self.options.max_states = states;
        self
    }

    /// Checks only the states within this many steps of an initial one.
    pub fn max_depth(mut self, steps: u64) -> Self {
        self.options.max_depth = steps;
        self
    }

    /// Stops before the visited set and the frontier take more bytes than this.
    ///
    /// The default on Linux is nine tenths of what the machine or the cgroup has free. Elsewhere there is no default.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.options.max_memory = Some(usize::try_from(bytes).unwrap_or(usize::MAX));
        self
    }

    /// Stops searching, or deciding liveness, after this long. Loading a checkpoint and rebuilding a trace take further
    /// time.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.options.timeout = Some(timeout);
        self
    }

    /// Calls this as each level starts, and up to ten times a second within one.
    ///
    /// Calls come from any of the search's threads, one at a time. If rebuilding a trace needs a second search, its
    /// figures start again from zero.
    pub fn on_progress(mut self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.options.hooks.on_progress = Some(Arc::new(callback));
        self
    }

    /// Stops searching once this flag is set, as [`timeout`](Self::timeout) does when time runs out.
    pub fn cancel_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.options.hooks.cancel = Some(flag);
        self
    }

    /// Saves the search in this directory from time to time, when a limit or a cancellation stops it, and at its end.
    ///
    /// It is an error if another run is using the directory, or if it holds a checkpoint and [`resume`](Self::resume)
    /// is not set. A checkpoint that cannot be written does not stop the search, and the report warns of it.
    pub fn checkpoint(mut self, directory: impl Into<PathBuf>) -> Self {
        self.options.checkpoints.directory = Some(directory.into());
        self
    }

    /// Searches this long between two checkpoints.
    ///
    /// The default is a minute, or fifty times as long as the last checkpoint held up the search if that is longer.
    pub fn checkpoint_every(mut self, interval: Duration) -> Self {
        self.options.checkpoints.every = Some(interval);
        self
    }

    /// Goes on from the newest sound checkpoint, or starts afresh if there is none. Threads and limits may differ.
    ///
    /// The report is that of an unbroken search. It is an error if the model or another option has changed, or if the
    /// checkpoint is already past a limit. A refusal changes no checkpoint.
    pub fn resume(mut self, resume: bool) -> Self {
        self.options.checkpoints.resume = resume;
        self
    }

    /// Calls this when a checkpoint is saved, resumed or found wanting. Calls come from any thread, one at a time.
    pub fn on_checkpoint(mut self, callback: impl Fn(CheckpointEvent) + Send + Sync + 'static) -> Self {
        self.options.checkpoints.on_event = Some(Arc::new(callback));
        self
    }

    /// Runs on this instruction set instead of the fastest. The result is the same.
    pub fn isa(mut self, isa: Isa) -> Self {
        self.options.isa = isa;
        self
    }

    /// Searches together with other processes, each of which runs the same check and gets the same report.
    ///
    /// Threads, memory and time are limited for each process. An `eventually` or a `recoverable` is an error.
    #[cfg(feature = "cluster")]
    pub fn cluster(mut self, cluster: Cluster) -> Self {
        self.cluster = Some(cluster);
        self
    }

    /// Searches the model and decides its properties.
    pub fn run(&self) -> Result<Report<M>, Error> {
        self.confirm_options()?;
        let (chosen, symmetry) = (self.chosen.as_deref(), self.symmetry);
        let (summary, ()) = self.attempt(&|program, options| {
            #[cfg(feature = "cluster")]
            if let Some(cluster) = &self.cluster {
                return Ok((cluster.check(program, options, chosen, symmetry)?, ()));
            }
            Ok((decide::check(program, options, chosen, symmetry)?, ()))
        })?;
        Ok(Report::new(summary, self.unpack))
    }

    /// Takes random walks in place of a search, to look for violations and faults in a model of any size.
    ///
    /// A walk ends after [`max_depth`](Self::max_depth) steps, or 1,000. A seed gives the same result on any machine
    /// and any number of threads, unless time runs out. For [`on_progress`](Self::on_progress), a state is a step.
    /// Walks store no states, so symmetry, checkpoints and a limit on states are errors.
    pub fn simulate(&self, seed: u64, walks: u64) -> Result<Simulation<M>, Error> {
        self.confirm_options()?;
        #[cfg(feature = "cluster")]
        if self.cluster.is_some() {
            return Err(Error::InvalidOption("a simulation needs no cluster: give each machine its own seed".into()));
        }
        if self.symmetry || self.options.checkpoints.directory.is_some() || self.options.max_states != u64::MAX {
            return Err(Error::InvalidOption("a simulation takes no symmetry, checkpoint or limit on states".into()));
        } else if self.options.wants_stubborn_sets {
            return Err(Error::InvalidOption("a simulation stores no states, so it takes no reduction".into()));
        }
        let (summary, walks) = self
            .attempt(&|program, options| simulate::simulate(program, options, self.chosen.as_deref(), (seed, walks)))?;
        Ok(Simulation { report: Report::new(summary, self.unpack), seed, walks })
    }

    /// Runs a job on the program that is to be searched, with the stack that it needs.
    fn attempt<T>(&self, job: Job<'_, T>) -> Result<(Summary, T), Error> {
        encodings::until_room(&self.program.clone()?, &self.options, |program, options| {
            let is_plain = self.plain && program.has_lowered_code();
            let program = if is_plain { &Plain::all(program) } else { program };
            stack::reserve(program.outline().stack, || job(program, &Options { is_plain, ..options.clone() }))
        })
    }

    /// Refuses what only a search can use, on behalf of `job`.
    pub(super) fn confirm_no_search(&self, job: &str) -> Result<(), Error> {
        self.confirm_options()?;
        #[cfg(feature = "cluster")]
        if self.cluster.is_some() {
            return Err(Error::InvalidOption(format!("{job} runs in one process, and takes no cluster")));
        }
        if self.symmetry {
            return Err(Error::InvalidOption(format!(
                "{job} takes no symmetry, since real code may tell parties apart"
            )));
        } else if self.options.wants_stubborn_sets {
            return Err(Error::InvalidOption(format!(
                "{job} takes no reduction, since real code may tell orders apart"
            )));
        } else if self.options.checkpoints.directory.is_some() {
            return Err(Error::InvalidOption(format!("{job} keeps no checkpoints")));
        }
        Ok(())
    }

    fn confirm_options(&self) -> Result<(), Error> {
        if self.options.threads == 0 {
            return Err(Error::InvalidOption("a search needs at least one thread".into()));
        }
        let checkpoints = &self.options.checkpoints;
        if checkpoints.directory.is_none() && (checkpoints.resume || checkpoints.every.is_some()) {
            return Err(Error::InvalidOption("`resume` and `checkpoint_every` need a `checkpoint` directory".into()));
        }
        Ok(())
    }
}

impl<M> Clone for Checker<M> {
    fn clone(&self) -> Self {
        Checker {
            program: self.program.clone(),
            options: self.options.clone(),
            chosen: self.chosen.clone(),
            #[cfg(feature = "cluster")]
            cluster: self.cluster.clone(),
            ..*self
        }
    }
}

impl<M> fmt::Debug for Checker<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let model = self.program.as_ref().map(|program| &program.outline().name);
        f.debug_struct("Checker").field("model", &model).field("options", &self.options).finish()
    }
}
