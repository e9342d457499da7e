//! What the first conditions of a guard need of a state, and which end of a queue an instance keeps to.

use std::ops::Range;

use crate::program::{Anatomy, Program, Queue, QueueCall, Site};
use crate::state::encoding::bits;

/// The most bits of one truth table, and the most rows of all of them.
const MOST_BITS: u32 = 12;
const MOST_ROWS: usize = 1 << 20;

pub(super) struct Guard {
    /// The bits that its first few conditions read, and their values wherever those may pass.
    pub(super) bits: Vec<usize>,
    rows: Vec<u32>,
    /// Those of the bits that the first of them reads.
    pub(super) first: Vec<usize>,
    pub(super) ends: Vec<(Queue, End)>,
    /// Whether plain code may touch bits that the lowered guard or body does not.
    pub(super) is_partial: bool,
}

/// An instance at the back of a queue and one at its front commute, wherever both are enabled.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum End {
    /// It is disabled if the queue is full, sees nothing else of it, and may push once.
    Back,
    /// It is disabled if the queue is empty, sees only its first item, and may pop once.
    Front,
}

impl Guard {
    pub(super) fn of(model: &dyn Program, instance: usize) -> Self {
        let (outline, anatomy) = (model.outline(), model.anatomy(Site::Instance(instance)).unwrap_or_default());
        let most = (MOST_ROWS / outline.instances()).max(16).ilog2().min(MOST_BITS) as usize;
        let (mut read, mut bits, mut first, mut conditions) = (vec![0; outline.words()], Vec::new(), Vec::new(), 0);
        let mut start = 0;
        for &end in &anatomy.conditions {
            anatomy.spans[start..end].iter().for_each(|(span, _)| bits::set_all(&mut read, span));
            let all = Vec::from_iter(bits::positions(&read).take(most + 1));
            if all.len() > most {
                break;
            } else if first.is_empty() {
                first.clone_from(&all);
            }
            (bits, start, conditions) = (all, end, conditions + 1);
        }
        let mut state = vec![0; outline.words()];
        let may_pass = |row: &u32| {
            for (k, bit) in bits.iter().enumerate() {
                state[bit / 64] = state[bit / 64] & !(1 << (bit % 64)) | u64::from(row >> k & 1) << (bit % 64);
            }
            conditions == 0 || model.failed_condition(instance, &state).is_none_or(|failed| failed >= conditions)
        };
        let rows = (0..1 << bits.len()).filter(may_pass).collect();
        let mut guard = Guard { bits, rows, first, ends: Vec::new(), is_partial: anatomy.is_partial };
        for (queue, _) in anatomy.calls.iter().filter(|_| !anatomy.is_partial) {
            if !guard.ends.iter().any(|(other, _)| other == queue) {
                guard.ends.extend(guard.end_of(&anatomy, queue).map(|end| (queue.clone(), end)));
            }
        }
        guard
    }

    pub(super) fn never_passes(&self) -> bool {
        self.rows.is_empty()
    }

    /// For each value of some of its bits, whether it may pass.
    pub(super) fn allowed(&self, bits: &[usize]) -> Option<Vec<bool>> {
        let positions: Vec<_> = bits.iter().map(|bit| self.bits.binary_search(bit).ok()).collect::<Option<_>>()?;
        let mut allowed = vec![false; 1 << bits.len()];
        for row in &self.rows {
            allowed[positions.iter().rev().fold(0, |value, position| value << 1 | row >> position & 1) as usize] = true;
        }
        Some(allowed)
    }

    fn end_of(&self, anatomy: &Anatomy, queue: &Queue) -> Option<End> {
        use QueueCall::{IsEmpty, IsFull, Peek, Pop, Push, Repeated};
        let calls = Vec::from_iter(anatomy.calls.iter().filter(|(other, _)| overlap(&other.bits, &queue.bits)));
        let is_touched_otherwise = anatomy.spans.iter().any(|(span, in_call)| !in_call && overlap(span, &queue.bits));
        if is_touched_otherwise || calls.iter().any(|(other, _)| other != queue) {
            return None;
        }
        // A look after the change would see how many items the other end has left.
        let (&&(_, last), earlier) = calls.split_last()?;
        let (end, looks, blocked): (_, &[_], _) = match last {
            IsFull | Push => (End::Back, &[IsFull], queue.capacity),
            IsEmpty | Peek | Pop => (End::Front, &[IsEmpty, Peek], 0),
            Repeated => return None,
        };
        let waits = !self.allowed(&Vec::from_iter(queue.len.clone()))?[blocked];
        (waits && earlier.iter().all(|(_, call)| looks.contains(call))).then_some(end)
    }
}

pub(super) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}
