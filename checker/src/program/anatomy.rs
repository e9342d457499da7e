//! More of a method than its footprint shows: what each condition of its guard reads, what it adds to fields, and
//! how it uses queues.

use std::cell::RefCell;
use std::ops::Range;

/// What one run of lowered code touches, in order.
#[derive(Default)]
pub struct Anatomy {
    /// Each run of bits, and whether one of `calls` touched it.
    pub(crate) spans: Vec<(Range<usize>, bool)>,
    /// The position of each span that is written, and the sum if `+=` or `-=` wrote it.
    pub(crate) writes: Vec<(usize, Option<Sum>)>,
    /// For each condition that the guard's outermost `&&`s join, how many spans there were at its end.
    pub(crate) conditions: Vec<usize>,
    /// Whether one of those may pass something on to the next, other than that it is true.
    pub(crate) has_linked_conditions: bool,
    /// Its calls on the queues that are in the same place in every state.
    pub(crate) calls: Vec<(Queue, QueueCall)>,
    /// Whether plain code may touch other bits, and do anything else with a queue. `conditions` are still right.
    pub(crate) is_partial: bool,
    is_in_call: bool,
    /// Whether it has each `Hazard`.
    hazards: [bool; 3],
}

/// What `+=` or `-=` made of a field, in a run from the state of all zeros.
#[derive(Clone, Copy)]
pub(crate) struct Sum {
    /// Its code, which may be out of range, unless the statement was on a path not taken.
    pub(crate) result: Option<i64>,
    /// The highest code in the field's range, and the width of that.
    pub(crate) most: u64,
    pub(crate) width: usize,
}

/// Something by which the plain method of a lane that escapes might touch other bits, without a fault.
#[derive(Clone, Copy)]
pub(crate) enum Hazard {
    /// It may compute an index otherwise, or run some code twice.
    Differs,
    /// A value from the state may leave its range for a while.
    LeavesRange,
    /// A loop has a turn only for each value that the ranges of its ends allow, and an end comes from the state.
    TrustsRange,
}

/// Where a queue lies. Its length is in its last bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Queue {
    pub(crate) bits: Range<usize>,
    pub(crate) len: Range<usize>,
    pub(crate) capacity: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum QueueCall {
    IsFull,
    Push,
    IsEmpty,
    Peek,
    Pop,
    /// Any number of pushes or pops.
    Repeated,
}

thread_local! {
    /// A global, for the reason that a footprint has one.
    static RECORDING: RefCell<Option<Anatomy>> = const { RefCell::new(None) };
}

impl Anatomy {
    /// That of a guard with one condition, which reads these bits.
    pub(crate) fn of_guard(bits: impl Iterator<Item = usize>) -> Self {
        let spans = Vec::from_iter(bits.map(|bit| (bit..bit + 1, false)));
        Anatomy { conditions: vec![spans.len()], spans, ..Anatomy::default() }
    }

    /// What `run` does through watched offsets.
    pub(crate) fn record(run: impl FnOnce()) -> Self {
        RECORDING.set(Some(Anatomy::default()));
        run();
        RECORDING.take().unwrap_or_default()
    }

    /// Whether the plain method keeps to these spans and calls even in a lane that escapes, unless it faults.
    pub(crate) fn covers_escapes(&self) -> bool {
        let has = |hazard: Hazard| self.hazards[hazard as usize];
        !(has(Hazard::Differs) || has(Hazard::LeavesRange) && has(Hazard::TrustsRange))
    }
}

fn edit(change: impl FnOnce(&mut Anatomy)) {
    RECORDING.with_borrow_mut(|anatomy| anatomy.as_mut().map(change));
}

pub(super) fn note_span(span: Range<usize>, is_written: bool) {
    edit(|it| {
        it.writes.extend(is_written.then_some((it.spans.len(), None)));
        it.spans.push((span, it.is_in_call));
    });
}

/// Tells what the last write was.
#[cold]
#[inline(never)]
pub(crate) fn note_sum(result: Option<i64>, most: u64, width: usize) {
    edit(|it| it.writes.last_mut().into_iter().for_each(|(_, sum)| *sum = Some(Sum { result, most, width })));
}

#[cold]
#[inline(never)]
pub(crate) fn note_linked_conditions() {
    edit(|it| it.has_linked_conditions = true);
}

#[cold]
#[inline(never)]
pub(crate) fn note_end_of_condition() {
    edit(|it| it.conditions.push(it.spans.len()));
}

#[cold]
#[inline(never)]
pub(crate) fn note_hazard(hazard: Hazard) {
    edit(|it| it.hazards[hazard as usize] = true);
}

#[cold]
#[inline(never)]
pub(crate) fn calls_so_far() -> usize {
    RECORDING.with_borrow(|anatomy| anatomy.as_ref().map_or(0, |it| it.calls.len()))
}

/// The calls from this one on were in a loop, which may take more turns than it did here.
#[cold]
#[inline(never)]
pub(crate) fn note_repeated(first: usize) {
    edit(|it| {
        let changes = it.calls[first..].iter_mut().filter(|(_, call)| matches!(call, QueueCall::Push | QueueCall::Pop));
        changes.for_each(|(_, call)| *call = QueueCall::Repeated);
    });
}

/// The start of a call, or its end.
#[cold]
#[inline(never)]
pub(crate) fn note_call(call: Option<(Queue, QueueCall)>) {
    edit(|it| {
        it.is_in_call = call.is_some();
        it.calls.extend(call);
    });
}
