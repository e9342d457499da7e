//! Decides when a checkpoint is due, and commits it while the search goes on.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::base::{Error, LANES, lock, state_in};
use crate::engine::identity::Identity;
use crate::engine::peers::Peers;
use crate::engine::samples::Samples;
use crate::program::Outline;
use crate::store::checkpoint::{CheckpointEvent, Generation, Settings, Store, Writer};
use crate::store::{Block, Decompressed, Visited};

/// How far a search had come: its depth, and the states of that level that were left.
pub(super) type Reached = (u64, u64);

pub(crate) struct Saver {
    pub(super) settings: Settings,
    pub(super) identity: Identity,
    pub(super) samples: Samples,
    /// False once it has resumed from a search that was not compared with the plain methods.
    pub(super) is_compared: bool,
    committed: Arc<Mutex<Committed>>,
    /// Waiting for the disk takes no processor, so it is left to this thread.
    committing: Option<JoinHandle<()>>,
    due: Option<Instant>,
    /// The newest checkpoint that every member is known to have committed.
    whole: Option<Generation>,
}

/// What a commit changes.
pub(super) struct Committed {
    pub(super) store: Store,
    /// That of the newest good checkpoint.
    pub(super) reached: Option<Reached>,
    /// Why the latest attempt failed, if it did.
    failure: Option<CheckpointEvent>,
}

impl Saver {
    pub(super) fn open(
        directory: &Path,
        settings: &Settings,
        identity: Identity,
        outline: &Outline,
    ) -> Result<Self, Error> {
        let committed = Committed { store: Store::open(directory, settings.resume)?, reached: None, failure: None };
        let (settings, committed) = (settings.clone(), Arc::new(Mutex::new(committed)));
        let mut saver = Saver {
            settings,
            identity,
            samples: Samples::new(outline),
            is_compared: true,
            committed,
            committing: None,
            due: None,
            whole: None,
        };
        saver.restart(Duration::ZERO);
        Ok(saver)
    }

    /// Offers states from all over a level as samples.
    pub(crate) fn sample(&mut self, level: &[Block], size: u64, visited: &Visited) {
        let (step, mut lane) = (size.div_ceil(LANES as u64) as usize, 0);
        let (words, mut decompressed) = (visited.words(), Decompressed::default());
        for block in level {
            let block = if lane < block.lanes { decompressed.whole(visited.tree(), block) } else { block };
            while lane < block.lanes {
                self.samples.offer(state_in(block.states(words), lane));
                lane += step;
            }
            lane -= block.lanes;
        }
    }

    pub(super) fn due(&self) -> Option<Instant> {
        self.due
    }

    pub(super) fn is_due(&self) -> bool {
        self.due.is_some_and(|due| Instant::now() >= due)
    }

    /// Starts the interval that follows a pause of this length.
    pub(super) fn restart(&mut self, pause: Duration) {
        self.due = Instant::now().checked_add(self.settings.interval_after(pause));
    }

    /// Whether the newest checkpoint is from before the level at this depth began.
    pub(super) fn is_behind(&mut self, depth: u64, peers: &Peers) -> Result<bool, Error> {
        peers.any(self.committed().reached.map_or(0, |(saved, _)| saved) < depth)
    }

    /// Waits for every member's commit, so that the next one keeps a checkpoint of which all have their part.
    pub(super) fn keep_whole(&mut self, peers: &Peers) -> Result<(), Error> {
        if peers.any(self.committed().failure.is_some())? {
            self.committed().store.kept = self.whole;
        } else {
            let newest = self.committed().store.kept;
            self.whole = newest;
        }
        Ok(())
    }

    /// Waits for any commit to end.
    pub(super) fn committed(&mut self) -> MutexGuard<'_, Committed> {
        if let Some(Err(panic)) = self.committing.take().map(JoinHandle::join) {
            std::panic::resume_unwind(panic);
        }
        lock(&self.committed)
    }

    /// Commits a draft, for which the search has stood still since `paused`.
    pub(super) fn commit(&mut self, draft: Writer, reached: Reached, paused: Instant) {
        let (committed, settings, pause) = (Arc::clone(&self.committed), self.settings.clone(), paused.elapsed());
        self.restart(pause);
        let draft = Arc::new(Mutex::new(Some(draft)));
        let commit = move || {
            let draft = lock(&draft).take().expect("a draft is committed once");
            let mut committed = lock(&committed);
            let event = match committed.store.commit(draft) {
                Ok(bytes) => {
                    (committed.reached, committed.failure) = (Some(reached), None);
                    CheckpointEvent::Saved { depth: reached.0, bytes, pause }
                }
                Err(reason) => committed.failure.insert(CheckpointEvent::NotSaved { reason }).clone(),
            };
            settings.tell(event);
        };
        // Near the limit of memory, there may be no room for a thread.
        self.committing =
            thread::Builder::new().name("statepack-save".into()).spawn(commit.clone()).map_err(|_| commit()).ok();
    }

    /// Returns a warning if the latest checkpoint was not saved.
    pub(super) fn close(mut self) -> Option<String> {
        let committed = self.committed();
        let fallback =
            committed.reached.map_or("start afresh".into(), |(depth, _)| format!("go on from depth {depth}"));
        committed.failure.as_ref().map(|failure| format!("{failure}. A resumed search would {fallback}"))
    }
}

impl Drop for Saver {
    /// The directory is free for another run once the search has returned, even with an error.
    fn drop(&mut self) {
        let _ = self.committing.take().map(JoinHandle::join);
    }
}
