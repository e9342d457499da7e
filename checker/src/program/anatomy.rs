//! More of a method than its footprint shows: what each condition of its guard reads, and how it uses queues.

use std::cell::RefCell;
use std::ops::Range;

/// What one run of lowered code touches, in order.
#[derive(Default)]
pub struct Anatomy {
    /// Each run of bits, and whether one of `calls` touched it.
    pub(crate) spans: Vec<(Range<usize>, bool)>,
    /// For each condition that the guard's outermost `&&`s join, how many spans there were at its end.
    pub(crate) conditions: Vec<usize>,
    /// Its calls on the queues that are in the same place in every state.
    pub(crate) calls: Vec<(Queue, QueueCall)>,
    is_in_call: bool,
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
}

fn edit(change: impl FnOnce(&mut Anatomy)) {
    RECORDING.with_borrow_mut(|anatomy| anatomy.as_mut().map(change));
}

pub(super) fn note_span(span: Range<usize>) {
    edit(|it| it.spans.push((span, it.is_in_call)));
}

#[cold]
#[inline(never)]
pub(crate) fn note_end_of_condition() {
    edit(|it| it.conditions.push(it.spans.len()));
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
