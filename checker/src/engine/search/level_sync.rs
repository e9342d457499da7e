//! The steps that a search adds when it is one member of a cluster. Alone, each does nothing.

use std::sync::atomic::Ordering::Relaxed;

use super::Search;
use super::findings::{Findings, SharedFindings};
use super::level::Level;
use super::outcome::Outcome;
use super::shared::Shared;
use super::worker::Worker;
use crate::base::{Error, Limit, threads};
use crate::engine::peers::{Member, Peers, Stopped, Topic};
use crate::program::{Place, Site};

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
        let is_lost = self.workers.iter_mut().any(|worker| worker.inserter.next.finish(&mut level.next).is_err());
        let (found, room) = (level.found.get_mut(), level.room.get_mut());
        let (is_last, out_of_memory) = (level.is_last.get_mut(), level.out_of_memory.get_mut());
        member.stored += *found;
        *out_of_memory |= is_lost || member.in_flight.is_err();
        let notes = transport.gather(Topic::Level, &[*found, *room, (*is_last).into(), (*out_of_memory).into()])?;
        let column = |k: usize| notes.iter().map(move |note| note[k]);
        (*found, *room) = (column(0).sum(), column(1).fold(u64::MAX, u64::min));
        (*is_last, *out_of_memory) = (column(2).any(|flag| flag == 1), column(3).any(|flag| flag == 1));
        Ok(level)
    }
}

impl Outcome {
    /// Makes this member's outcome that of the whole graph.
    pub(super) fn merge(mut self, peers: &Peers) -> Result<Self, Error> {
        let (Some(transport), Some(part)) = (&peers.transport, &peers.partition) else { return Ok(self) };
        let (words, findings) = (self.changed.len(), SharedFindings::new(self.findings.witnesses.len()));
        let is_cancelled = self.limit == Some(Limit::Cancelled);
        let head = [self.stored, self.budget.peak() as u64, part.bytes_sent(), is_cancelled.into()];
        let note = [&head[..], &self.fired, &self.changed, &write_findings(&self.findings)].concat();
        self.fired.fill(0);
        for note in transport.gather(Topic::Outcome, &note)? {
            self.members.push(Member { states: note[0], peak_memory: note[1], bytes_sent: note[2] });
            self.limit = if note[3] == 1 { Some(Limit::Cancelled) } else { self.limit };
            let (fired, rest) = note[head.len()..].split_at(self.fired.len());
            self.fired.iter_mut().zip(fired).for_each(|(sum, part)| *sum += part);
            self.changed.iter_mut().zip(rest).for_each(|(all, part)| *all |= part);
            read_findings(&rest[words..], words, &findings);
        }
        Ok(Outcome { findings: findings.into_inner(), ..self })
    }
}

const WITNESS: u64 = 0;
const FAULT: u64 = 1;
const ASYMMETRY: u64 = 2;

/// For each finding: its kind, whether its site is an instance, the site's number, a depth and a state.
fn write_findings(findings: &Findings) -> Vec<u64> {
    let mut words = Vec::new();
    let mut write = |kind: u64, place: &Place, site: Site| {
        words.extend([&[kind][..], &site.to_words(), &[place.depth]].concat());
        words.extend(&place.state);
    };
    for (check, witness) in findings.witnesses.iter().enumerate() {
        witness.iter().for_each(|place| write(WITNESS, place, Site::Check(check)));
    }
    findings.fault.iter().for_each(|(place, site)| write(FAULT, place, *site));
    findings.asymmetry.iter().for_each(|(place, site)| write(ASYMMETRY, place, *site));
    words
}

fn read_findings(note: &[u64], words: usize, findings: &SharedFindings) {
    for finding in note.chunks_exact(4 + words) {
        let (number, place) = (finding[2] as usize, Place { depth: finding[3], state: finding[4..].to_vec() });
        let site = Site::from_words([finding[1], finding[2]]);
        match finding[0] {
            WITNESS => findings.add_witness(number, place),
            FAULT => findings.add_fault(site, place),
            _ => findings.add_asymmetry(site, place),
        }
    }
}
