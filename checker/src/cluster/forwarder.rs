//! One member's part of a search: it keeps the successors that it owns, and posts the others to their owners.

use std::sync::Arc;

use super::batch::Format;
use super::link::SLAB;
use super::mailbox::{Mailbox, Wait};
use super::owners::Owners;
use crate::base::{Column, Error, LANES};
use crate::engine::peers::{Forwarder, Keep, Partition, Stopped, Topic};
use crate::expand::Successors;

/// A batch is posted at this fraction of the bytes that may be in flight, so that several are on their way at once.
const BATCHES_A_WINDOW: usize = 16;
/// A larger batch saves no more calls to the kernel, and leaves the cache.
const LARGEST_BATCH: usize = 128 << 10;

const PAUSED: &[u64] = &[0];
const ABANDONED: &[u64] = &[1];

#[derive(Clone, Debug)]
pub(super) struct HashPartition {
    pub(super) process: usize,
    pub(super) threads: usize,
    pub(super) owners: Owners,
    pub(super) format: Format,
    pub(super) mailbox: Arc<Mailbox>,
    /// What earlier searches of the same check sent.
    pub(super) sent_before: u64,
}

impl HashPartition {
    fn batch_bytes(&self) -> usize {
        (self.mailbox.window / BATCHES_A_WINDOW).min(LARGEST_BATCH)
    }
}

impl Partition for HashPartition {
    fn identity(&self) -> (String, Vec<u64>) {
        (format!("process {} of {}", self.process, self.owners.members), self.owners.to_note())
    }

    fn owns(&self, states: &[Column]) -> bool {
        self.owners.of_state(states.iter().map(|column| column.0[0])) == self.process
    }

    fn deciding_bits(&self) -> &[u64] {
        &self.owners.mask
    }

    fn bytes_in_flight(&self) -> usize {
        // Each worker fills a batch for each member, and may post it when the window is all but full.
        let open = self.threads * (self.batch_bytes() + self.format.longest_run());
        let unread = self.mailbox.window + open;
        // Each way, what is unread may lie in timely's slabs, with one partly used at either end. On arrival it is
        // copied.
        (self.owners.members - 1) * (open + 2 * (unread + 2 * SLAB) + unread)
    }

    fn bytes_sent(&self) -> u64 {
        self.mailbox.bytes_sent() - self.sent_before
    }

    fn forwarder(&self) -> Box<dyn Forwarder> {
        let (members, words) = (self.owners.members, self.owners.mask.len());
        let (lanes, batches) = (vec![[0; LANES]; members], vec![Vec::new(); members]);
        Box::new(BatchForwarder {
            share: self.clone(),
            lanes,
            counts: vec![0; members],
            batches,
            scratch: vec![Column::ZERO; 2 * words],
        })
    }

    fn stop_sending(&self, why: Stopped) {
        let note = match why {
            Stopped::Done => &[],
            Stopped::Paused => PAUSED,
            Stopped::Abandoned => ABANDONED,
        };
        self.mailbox.close_round(Topic::Successors, note);
    }

    fn finish_exchange(&self) -> Result<bool, Error> {
        Ok(self.mailbox.finish_round(Topic::Successors)?.iter().any(|note| note == ABANDONED))
    }
}

struct BatchForwarder {
    share: HashPartition,
    /// For each member, its lanes of the successors in hand, and how many they are.
    lanes: Vec<[u8; LANES]>,
    counts: Vec<usize>,
    /// For each member, the batch being filled.
    batches: Vec<Vec<u8>>,
    scratch: Vec<Column>,
}

impl Forwarder for BatchForwarder {
    fn send(&mut self, successors: Successors, with_parents: bool, keep: Keep) {
        let HashPartition { process, ref owners, format, .. } = self.share;
        if !owners.may_change(successors) {
            return keep(successors);
        }
        self.sort(successors);
        for member in 0..self.lanes.len() {
            let run = Successors { lanes: &self.lanes[member][..self.counts[member]], ..successors };
            if member == process {
                keep(run);
            } else if !run.lanes.is_empty() {
                let (batch, full) = (&mut self.batches[member], self.share.batch_bytes());
                batch.reserve_exact(full + format.longest_run() - batch.len());
                format.write(batch, run, with_parents);
                if batch.len() >= full {
                    self.post(member, keep);
                }
            }
        }
    }

    fn receive(&mut self, keep: Keep) -> bool {
        self.take(Wait::Never, keep);
        !self.share.mailbox.is_halted()
    }

    fn flush(&mut self, keep: Keep) {
        for member in 0..self.batches.len() {
            if !self.batches[member].is_empty() {
                self.post(member, keep);
            }
        }
    }

    fn receive_rest(&mut self, keep: Keep) {
        self.take(Wait::ForRound, keep);
    }
}

impl BatchForwarder {
    /// Puts each lane in the list of its owner.
    fn sort(&mut self, Successors { to, lanes, .. }: Successors) {
        let mut owners = [0; LANES];
        let owned = lanes.iter().zip(self.share.owners.of_lanes(to, lanes, &mut owners));
        if let ([first, second], [first_count, second_count]) = (&mut self.lanes[..], &mut self.counts[..]) {
            // Two counts fit in registers, which is much faster.
            (*first_count, *second_count) = owned.fold((0, 0), |(i, j), (&lane, &owner)| {
                (first[i % LANES], second[j % LANES]) = (lane, lane);
                (i + usize::from(1 - owner), j + usize::from(owner))
            });
            return;
        }
        self.counts.fill(0);
        for (&lane, &owner) in owned {
            let count = &mut self.counts[usize::from(owner)];
            self.lanes[usize::from(owner)][*count] = lane;
            *count += 1;
        }
    }

    /// Two members that wait for each other's credit both receive meanwhile, so neither waits for ever.
    fn post(&mut self, member: usize, keep: Keep) {
        self.take(Wait::ForCredit(member), keep);
        self.share.mailbox.post(member, std::mem::take(&mut self.batches[member]));
    }

    fn take(&mut self, wait: Wait, keep: Keep) {
        while let Some(batch) = self.share.mailbox.take(wait) {
            self.share.format.read(&batch, &mut self.scratch, &mut *keep);
        }
    }
}
