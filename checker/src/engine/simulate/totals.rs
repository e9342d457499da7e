//! Adds up batches of walks in their own order, whichever thread ends first, so that a seed has one result.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use crate::base::{lock, unpoisoned};
use crate::compare::Difference;
use crate::engine::options::{Options, deadline_after};
use crate::engine::progress::Progress;
use crate::program::{Outline, Site};

/// A state, as the steps to it on a walk. Of two, the lesser is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sighting {
    pub(crate) steps: u64,
    pub(crate) walk: u64,
}

/// What some walks did and saw.
pub(crate) struct Record {
    pub(crate) walks: u64,
    pub(crate) longest: u64,
    /// How often each rule was taken.
    pub(crate) taken: Vec<u64>,
    /// For a check, a state that breaks it, if it is one of a safety property, and else a state in which it is true.
    pub(crate) witnesses: BTreeMap<usize, Sighting>,
    pub(crate) fault: Option<(Sighting, Site)>,
    pub(crate) has_failure: bool,
    pub(crate) differences: Vec<Difference>,
}

impl Record {
    pub(crate) fn new(outline: &Outline) -> Self {
        let taken = vec![0; outline.rules.len()];
        Record {
            walks: 0,
            longest: 0,
            taken,
            witnesses: BTreeMap::new(),
            fault: None,
            has_failure: false,
            differences: Vec::new(),
        }
    }

    pub(crate) fn add_witness(&mut self, check: usize, sighting: Sighting) {
        self.witnesses.entry(check).and_modify(|least| *least = sighting.min(*least)).or_insert(sighting);
    }

    pub(crate) fn add_fault(&mut self, fault: (Sighting, Site)) {
        (self.fault, self.has_failure) = (Some(self.fault.map_or(fault, |least| least.min(fault))), true);
    }

    fn add(&mut self, other: Record) {
        (self.walks, self.longest) = (self.walks + other.walks, self.longest.max(other.longest));
        self.taken.iter_mut().zip(other.taken).for_each(|(sum, part)| *sum += part);
        other.witnesses.into_iter().for_each(|(check, sighting)| self.add_witness(check, sighting));
        other.fault.into_iter().for_each(|fault| self.add_fault(fault));
        self.has_failure |= other.has_failure;
        self.differences.extend(other.differences);
    }
}

pub(super) struct Totals<'a> {
    options: &'a Options,
    started: Instant,
    deadline: Option<Instant>,
    /// No batch from this one on counts. The first batch with a failure or a difference brings it forward.
    end: AtomicU64,
    in_order: Mutex<InOrder>,
}

struct InOrder {
    /// The sum of the first `entered` batches.
    total: Record,
    entered: u64,
    /// The batches that ended out of turn, and whether each was walked to its end.
    waiting: BTreeMap<u64, (Record, bool)>,
}

impl<'a> Totals<'a> {
    pub(super) fn new(outline: &Outline, options: &'a Options, batches: u64) -> Self {
        let in_order = Mutex::new(InOrder { total: Record::new(outline), entered: 0, waiting: BTreeMap::new() });
        Totals {
            options,
            started: Instant::now(),
            deadline: deadline_after(options.timeout),
            end: batches.into(),
            in_order,
        }
    }

    pub(super) fn wants(&self, batch: u64) -> bool {
        batch < self.end.load(Relaxed) && !self.options.must_stop(self.deadline)
    }

    pub(super) fn abandon(&self) {
        self.end.store(0, Relaxed);
    }

    pub(super) fn enter(&self, batch: u64, record: Record, is_whole: bool) {
        let in_order = &mut *lock(&self.in_order);
        if record.has_failure && !self.options.keep_going || !record.differences.is_empty() {
            self.end.fetch_min(batch + 1, Relaxed);
        }
        in_order.waiting.insert(batch, (record, is_whole));
        while in_order.entered < self.end.load(Relaxed)
            && let Some(next) =
                in_order.waiting.first_entry().filter(|next| *next.key() == in_order.entered && next.get().1)
        {
            in_order.total.add(next.remove().0);
            in_order.entered += 1;
        }
        if let Some(on_progress) = &self.options.hooks.on_progress {
            let (depth, states) = (in_order.total.longest, in_order.total.taken.iter().sum());
            on_progress(Progress { depth, states, memory: 0, elapsed: self.started.elapsed() });
        }
    }

    /// The total, and whether time or a cancellation cut it short. If so, it has all that any walk saw by then.
    pub(super) fn close(self) -> (Record, bool) {
        let InOrder { mut total, entered, waiting } = unpoisoned(self.in_order.into_inner());
        let is_cut_short = entered < self.end.into_inner();
        if is_cut_short {
            waiting.into_values().for_each(|(record, _)| total.add(record));
        }
        (total, is_cut_short)
    }
}
