//! The steps that a search adds when it is one member of a cluster. Alone, each does nothing.

use std::sync::atomic::Ordering::Relaxed;

use super::Search;
use super::findings::Findings;
use super::level::Level;
use super::outcome::Outcome;
use super::shared::Shared;
use super::worker::Worker;
use crate::base::{Error, Limit, threads};
use crate::engine::peers::{Member, Peers, Stopped, Topic};
use crate::program::{Outline, Place};

/// Once this member's workers have returned, receives until those of all the others have too.
pub(super) fn exchange(shared: &Shared, level: &Level, workers: &mut [Worker]) -> Result<(), Error> {
    let Some(part) = &shared.options.peers.partition else { return Ok(()) };
    part.stop_sending(if level.abandoned.load(Relaxed) {
        Stopped::Abandoned
    } else if level.blocks().is_empty() {
        Stopped::Done
    } else {
        Stopped::Paused
    });
    threads::for_each(workers, |worker| worker.receive_rest(shared, level), || ())?;
    level.abandoned.store(part.finish_exchange()?, Relaxed);
    Ok(())
}

impl Search<'_> {
    /// Makes a level that is done read as if one process had expanded it. Its blocks are still only this member's.
    pub(super) fn settle(&mut self, mut level: Level) -> Result<Level, Error> {
        let Some(transport) = &self.shared.options.peers.transport else { return Ok(level) };
        let member = &mut self.outcome;
        // Nothing may fail on one member after all have agreed to go on.
        let is_lost = self.workers.iter_mut().any(|worker| worker.collector.finish(&mut level.next).is_err());
        let (found, room) = (level.found.get_mut(), level.room.get_mut());
        let (is_last, out_of_memory) = (level.is_last.get_mut(), level.out_of_memory.get_mut());
        member.stored += *found;
        *out_of_memory |= is_lost || member.in_flight.is_none();
        let notes = transport.gather(Topic::Level, &[*found, *room, (*is_last).into(), (*out_of_memory).into()])?;
        let column = |k: usize| notes.iter().map(move |note| note[k]);
        (*found, *room) = (column(0).sum(), column(1).fold(u64::MAX, u64::min));
        (*is_last, *out_of_memory) = (column(2).any(|flag| flag == 1), column(3).any(|flag| flag == 1));
        Ok(level)
    }
}

impl Outcome {
    /// Makes this member's outcome that of the whole graph.
    pub(super) fn merge(mut self, peers: &Peers, outline: &Outline) -> Result<Self, Error> {
        let (Some(transport), Some(part)) = (&peers.transport, &peers.partition) else { return Ok(self) };
        let (words, mut findings) = (outline.words(), Findings::none(outline));
        let is_cancelled = self.limit == Some(Limit::Cancelled);
        let head = [self.stored, self.budget.peak() as u64, part.bytes_sent(), is_cancelled.into()];
        let mut note = [&head[..], &self.fired, &self.changed].concat();
        note.extend(self.findings.entries().flat_map(|(key, place)| [&key[..], &[place.depth], &place.state].concat()));
        self.fired.fill(0);
        for note in transport.gather(Topic::Outcome, &note)? {
            self.members.push(Member { states: note[0], peak_memory: note[1], bytes_sent: note[2] });
            self.limit = if note[3] == 1 { Some(Limit::Cancelled) } else { self.limit };
            let (fired, rest) = note[head.len()..].split_at(self.fired.len());
            self.fired.iter_mut().zip(fired).for_each(|(sum, part)| *sum += part);
            self.changed.iter_mut().zip(rest).for_each(|(all, part)| *all |= part);
            for entry in rest[words..].chunks_exact(3 + words) {
                findings
                    .add([entry[0], entry[1]], Place { depth: entry[2], state: entry[3..].to_vec() }, outline)
                    .ok_or_else(|| Error::Cluster("a process reported a method that the model lacks".into()))?;
            }
        }
        Ok(Outcome { findings, ..self })
    }
}
