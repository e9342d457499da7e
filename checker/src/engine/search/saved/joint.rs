//! The checkpoints of a cluster. Each member saves its own part, at a moment when no successor is on its way.
//!
//! The parts of one checkpoint carry the same random number, so parts of two are never put together.
//! A checkpoint is kept until every member has committed a later one.

use std::hash::{BuildHasher, RandomState};

use super::load::Start;
use super::position::Joint;
use super::saver::Saver;
use super::{IDENTITY, Task};
use crate::base::{Error, Limit};
use crate::engine::peers::Topic;
use crate::engine::search::Search;
use crate::store::History;
use crate::store::checkpoint::{CheckpointEvent, Generation, Unusable};

impl Search<'_> {
    /// Agrees on a checkpoint, at which this member has `left` states to expand.
    pub(super) fn joint(&self, left: u64) -> Result<Option<Joint>, Error> {
        let Some(transport) = &self.shared.options.peers.transport else { return Ok(None) };
        let notes = transport.gather(Topic::Save, &[RandomState::new().hash_one(left), left])?;
        let (stored, left) = (self.outcome.stored, notes.iter().map(|note| note[1]).sum());
        Ok(Some(Joint { number: notes[0][0], stored, left }))
    }
}

impl<'a> Task<'a> {
    /// The checkpoints of which every member has its part, newest first.
    pub(super) fn whole_generations(self, saver: &mut Saver) -> Result<Vec<Generation>, Error> {
        let generations = saver.committed().store.generations().to_vec();
        let Some(transport) = &self.options.peers.transport else { return Ok(generations) };
        let mut own = Vec::new();
        for generation in generations {
            let path = saver.committed().store.path(generation);
            match read_joint(generation, saver) {
                Ok(joint) => own.push((joint.number, generation)),
                Err(Unusable::Damaged(reason)) => saver.settings.tell(CheckpointEvent::Damaged { path, reason }),
                Err(Unusable::Refused(reason)) => return Err(super::load::refusal(&path, &reason)),
            }
        }
        let notes = transport.gather(Topic::Resume, &own.iter().map(|&(number, _)| number).collect::<Vec<_>>())?;
        let whole = notes[0].iter().filter(|number| notes.iter().all(|note| note.contains(number)));
        Ok(whole.filter_map(|number| Some(own.iter().find(|(own, _)| own == number)?.1)).collect())
    }

    /// A search that starts afresh would soon remove the parts that there are, though the rest may only be mislaid.
    pub(super) fn refuse_parts(self, saver: &mut Saver) -> Result<(), Error> {
        let Some(transport) = &self.options.peers.transport else { return Ok(()) };
        let depths: Vec<_> = saver.committed().store.generations().iter().map(|generation| generation.depth).collect();
        let notes = transport.gather(Topic::Resume, &depths)?;
        if notes.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let describe = |(process, depths): (usize, &Vec<u64>)| match depths.first() {
            Some(depth) => format!("process {process} has depth {depth}"),
            None => format!("process {process} has nothing"),
        };
        Err(Error::Checkpoint(format!(
            "cannot resume: no checkpoint has a sound part on every process ({}). Give each its own directory back, or \
             empty them all to start afresh",
            notes.iter().enumerate().map(describe).collect::<Vec<_>>().join(", ")
        )))
    }

    /// If a limit stopped any member from loading, it stops all.
    pub(super) fn start_together(self, start: Start<'a>) -> Result<Start<'a>, Error> {
        let is_limited = matches!(&start, Start::Stopped(search, _) if search.outcome.limit.is_some());
        let (mut search, depth) = match (self.options.peers.any(is_limited)?, start) {
            (true, Start::Within(search, level)) => (search, level.depth),
            (true, Start::Stopped(search, depth)) => (search, depth),
            (_, start) => return Ok(start),
        };
        let is_cancelled = self.options.peers.any(search.outcome.limit == Some(Limit::Cancelled))?;
        search.outcome.limit = Some(if is_cancelled { Limit::Cancelled } else { Limit::Memory });
        (search.outcome.is_exhaustive, search.outcome.history) = (false, History::default());
        Ok(Start::Stopped(search, depth))
    }

    /// The warnings of the last checkpoint. Process 0 prints the report, so each member warns of the others too.
    pub(super) fn warnings(self, saver: Saver) -> Result<Vec<String>, Error> {
        let own = saver.close();
        let Some(transport) = &self.options.peers.transport else { return Ok(own.into_iter().collect()) };
        let notes = transport.gather(Topic::Save, &[own.is_some().into()])?;
        let failed = (0..notes.len()).filter(|&process| notes[process] == [1]);
        let warning = |process| format!("process {process} could not save its part of the last checkpoint");
        Ok(failed.map(warning).collect())
    }
}

/// How the checkpoint to be resumed is divided. Whatever is wrong with it is reported when it is loaded.
#[cfg(feature = "cluster")]
pub(crate) fn saved_division(settings: &crate::store::checkpoint::Settings) -> Option<Vec<u64>> {
    use crate::engine::identity::Identity;
    use crate::store::checkpoint::Store;

    let store = Store::open(settings.directory.as_ref().filter(|_| settings.resume)?, true).ok()?;
    let division = |&generation| Identity::division(&store.read(generation).ok()?.section(IDENTITY).ok()?);
    store.generations().iter().find_map(division)
}

fn read_joint(generation: Generation, saver: &mut Saver) -> Result<Joint, Unusable> {
    let mut reader = saver.committed().store.read(generation)?;
    saver.identity.confirm(&reader.section(IDENTITY)?)?;
    Joint::read(&mut reader)
}
