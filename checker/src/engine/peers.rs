//! Where a search meets the other processes of a cluster. In a search that runs alone, each agreement is with itself.
//!
//! Every member must make the same calls in the same order, so none may depend on anything that was not agreed.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::base::{Column, Error};
use crate::expand::Successors;

/// What one process of a cluster did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// The states that it stored. After a limit or a violation, some are deeper than the report counts.
    pub states: u64,
    /// The most bytes that it held at once.
    pub peak_memory: u64,
    /// The bytes of successors that it sent to the others.
    pub bytes_sent: u64,
}

/// Carries notes among all the members of a cluster.
pub(crate) trait Transport: Send + Sync + fmt::Debug {
    /// Waits for a note from every member, and returns them all in the members' order.
    fn gather(&self, topic: Topic, note: &[u64]) -> Result<Vec<Vec<u64>>, Error>;
}

/// What notes are about. Members that have fallen out of step notice, and never misread each other.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cluster"), allow(dead_code, reason = "only a cluster has notes on some"))]
pub(crate) enum Topic {
    Any,
    Step,
    Level,
    Outcome,
    Save,
    Resume,
    Differences,
    Owners,
    Successors,
    Windows,
}

/// One member's part of one search.
pub(crate) trait Partition: Send + Sync + fmt::Debug {
    /// Which member this is, such as `process 1 of 3`, and the words that say which states are whose.
    fn identity(&self) -> (String, Vec<u64>);

    /// Whether the state in the first lane belongs here.
    fn owns(&self, states: &[Column]) -> bool;

    /// The bits of a state that decide its owner.
    fn deciding_bits(&self) -> &[u64];

    /// The most memory that successors on their way can take.
    fn bytes_in_flight(&self) -> usize;

    fn bytes_sent(&self) -> u64;

    fn forwarder(&self) -> Box<dyn Forwarder>;

    /// Tells the others that no more successors will come for now.
    fn stop_sending(&self, why: Stopped);

    /// Ends the exchange once `Forwarder::receive_rest` has returned, and tells whether any member abandoned the level.
    fn finish_exchange(&self) -> Result<bool, Error>;
}

/// Why a member's workers have returned. Unless its part of the level is done, the others stop too.
#[derive(Clone, Copy)]
pub(crate) enum Stopped {
    Done,
    Paused,
    Abandoned,
}

/// Takes successors that belong here, whichever member found them. Those of another may come without `from`.
pub(crate) type Keep<'a> = &'a mut dyn FnMut(Successors);

/// Carries one worker's successors to their owners.
pub(crate) trait Forwarder: Send {
    /// Sends those that belong to others. If an owner is behind, it receives while it waits.
    fn send(&mut self, successors: Successors, with_parents: bool, keep: Keep);

    /// Takes what has arrived. Returns whether to go on with the level.
    fn receive(&mut self, keep: Keep) -> bool;

    /// Sends what is left.
    fn flush(&mut self, keep: Keep);

    /// Takes what arrives until every member has stopped sending, or the cluster has failed.
    fn receive_rest(&mut self, keep: Keep);
}

/// The members that a search runs on, if there are others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Peers {
    pub(crate) transport: Option<Arc<dyn Transport>>,
    /// Set for one search, by `Options::divided`.
    pub(crate) partition: Option<Arc<dyn Partition>>,
}

impl Peers {
    /// Whether this is true on any member.
    pub(crate) fn any(&self, is_true: bool) -> Result<bool, Error> {
        let Some(transport) = &self.transport else { return Ok(is_true) };
        Ok(transport.gather(Topic::Any, &[is_true.into()])?.contains(&vec![1]))
    }

    /// The latest instance that any member found to lead to a state, and the least state that it leads from.
    pub(crate) fn best_step(&self, own: Option<(usize, Vec<u64>)>) -> Result<Option<(usize, Vec<u64>)>, Error> {
        let Some(transport) = &self.transport else { return Ok(own) };
        let own = own.map_or(Vec::new(), |(instance, state)| [vec![instance as u64], state].concat());
        let notes = transport.gather(Topic::Step, &own)?;
        let steps = notes.iter().filter_map(|note| note.split_first());
        let best = steps.min_by(|(i, a), (j, b)| j.cmp(i).then_with(|| a.iter().rev().cmp(b.iter().rev())));
        Ok(best.map(|(&instance, state)| (instance as usize, state.to_vec())))
    }
}
