//! A table of what one plain method has answered, by the bits of the state that it reads.
//!
//! It is filled only from states that the search meets, because a user's loop may not end on any other. An entry holds
//! its whole key, so a hit is exact, and a collision only replaces the older entry. Faults are never stored.

use crate::base::{Column, FastPath, GOLDEN, LANES, filled};
use crate::program::{NO, Picked, YES};

const FEWEST_ENTRIES: usize = 32;
/// A lookup in a larger table would miss the caches, and take as long as most methods.
const MOST_ENTRIES: usize = 1 << 16;
/// A table grows only once it has been offered so many lanes for each entry, and has stored so many answers for each,
/// since new memory takes about as long to touch as a method takes to run.
const LANES_AN_ENTRY: usize = 8;
const ANSWERS_AN_ENTRY: usize = 2;
/// A table is judged after at least so many lookups.
const TRIAL: usize = 4096;
/// The first word of an entry is this more than its mark, or zero if the entry is free.
const USED: u64 = 1;

/// The position of a word in a state, and some of its bits.
type Mask = (usize, u64);

pub(super) struct Memo {
    read: Vec<Mask>,
    written: Vec<Mask>,
    /// Whether it knows only where the guard is false. A lane where that is true still needs an answer.
    is_of_guard: bool,
    /// Each is a mark, the bits of `read`, and the change to the bits of `written`.
    entries: Vec<u64>,
    capacity: usize,
    /// The entries that have been stored since it last grew.
    stored: usize,
    /// All the lanes that it was offered, its lookups since it was last judged, and how many of those settled a lane.
    asked: usize,
    lookups: usize,
    settled: usize,
    /// The lookups that it will sit out, and how many it sits out next time.
    resting: usize,
    next_rest: usize,
}

/// Up to a block of lanes.
#[derive(Clone)]
pub(super) struct Lanes {
    list: [u8; LANES],
    len: usize,
}

impl Lanes {
    pub(super) const NONE: Lanes = Lanes { list: [0; LANES], len: 0 };

    /// Adds a lane without a branch.
    #[inline(always)]
    pub(super) fn push_if(&mut self, lane: u8, is_wanted: bool) {
        self.list[self.len % LANES] = lane;
        self.len += usize::from(is_wanted);
    }

    #[inline(always)]
    pub(super) fn list(&self) -> &[u8] {
        &self.list[..self.len]
    }
}

impl Memo {
    /// `written` is `None` for the table of a guard, and must otherwise lie within `read`.
    pub(super) fn new(read: &[u64], written: Option<&[u64]>) -> Self {
        let masks = |bits: &[u64]| bits.iter().copied().enumerate().filter(|&(_, mask)| mask != 0).collect();
        Memo {
            read: masks(read),
            written: masks(written.unwrap_or_default()),
            is_of_guard: written.is_none(),
            entries: Vec::new(),
            capacity: 0,
            stored: 0,
            asked: 0,
            lookups: 0,
            settled: 0,
            resting: 0,
            next_rest: 8 * TRIAL,
        }
    }

    /// Whether it takes part in a call on so many lanes. One that settles few lanes is left out for ever longer.
    pub(super) fn is_worth_asking(&mut self, lanes: usize) -> bool {
        if self.lookups >= TRIAL.max(self.capacity) {
            if 4 * self.settled < self.lookups {
                (self.resting, self.next_rest) = (self.next_rest, self.next_rest.saturating_mul(2));
            }
            (self.lookups, self.settled) = (0, 0);
        }
        (self.asked, self.resting) = (self.asked + lanes, self.resting.saturating_sub(lanes));
        self.resting == 0
    }

    /// Answers the lanes that it can, and returns the others. `to` must hold the states of `from`.
    pub(super) fn look_up(&mut self, Picked { lanes, from, to, marks }: Picked<'_>) -> Lanes {
        let mut open = Lanes::NONE;
        if self.capacity == 0 {
            lanes.iter().for_each(|&lane| open.push_if(lane, true));
            return open;
        }
        let (homes, stride, entries) = (self.homes(lanes, from), self.stride(), &self.entries[..]);
        let homes = &homes[..lanes.len()];
        // Each pass is a plain loop over the lanes, whose loads do not wait for one another.
        let mut unlike = [0; LANES];
        for (position, &(k, mask)) in (1..).zip(&self.read) {
            for ((unlike, &lane), &home) in unlike.iter_mut().zip(lanes).zip(homes) {
                *unlike |= from[k].0[usize::from(lane)] & mask ^ entries[home as usize + position];
            }
        }
        let mut changing = Lanes::NONE;
        for ((position, &lane), &home) in (0..=u8::MAX).zip(lanes).zip(homes) {
            let mark = entries[home as usize].wrapping_sub(USED);
            let is_settled = (unlike[usize::from(position)] == 0) & (mark <= self.highest_mark());
            // An open lane is marked later.
            marks.0[usize::from(lane)] = mark;
            open.push_if(lane, !is_settled);
            changing.push_if(position, is_settled & (mark == YES));
        }
        for (position, &(k, _)) in (stride - self.written.len()..).zip(&self.written) {
            for at in changing.list().iter().map(|&at| usize::from(at)) {
                to[k].0[usize::from(lanes[at])] ^= entries[homes[at] as usize + position];
            }
        }
        FastPath::MemoAnswer.note_if(!changing.list().is_empty());
        self.lookups += lanes.len();
        self.settled += lanes.len() - open.len;
        open
    }

    /// Whether it knows that the method reads nothing, and is never enabled or true.
    pub(super) fn is_always_no(&self) -> bool {
        self.read.is_empty() && self.entries.first() == Some(&(NO + USED))
    }

    /// Stores the answers in some lanes. It grows only within `room`, which counts words, and takes from it.
    pub(super) fn store(&mut self, Picked { lanes, from, to, marks }: Picked<'_>, room: &mut usize) {
        if self.stored >= ANSWERS_AN_ENTRY * self.capacity && self.asked >= LANES_AN_ENTRY * self.capacity {
            self.grow(room);
        }
        if self.capacity == 0 {
            return;
        }
        let (homes, stride) = (self.homes(lanes, from), self.stride());
        for (at, &home) in lanes.iter().map(|&lane| usize::from(lane)).zip(&homes) {
            if marks.0[at] <= self.highest_mark() {
                let (mark, rest) = self.entries[home as usize..][..stride].split_at_mut(1);
                let (key, changes) = rest.split_at_mut(self.read.len());
                mark[0] = marks.0[at] + USED;
                key.iter_mut().zip(&self.read).for_each(|(key, &(k, mask))| *key = from[k].0[at] & mask);
                let change = |&(k, mask): &Mask| (from[k].0[at] ^ to[k].0[at]) & mask;
                changes.iter_mut().zip(&self.written).for_each(|(stored, mask)| *stored = change(mask));
                self.stored += 1;
            }
        }
    }

    #[cold]
    fn grow(&mut self, room: &mut usize) {
        let (capacity, stride) = ((2 * self.capacity).max(FEWEST_ENTRIES), self.stride());
        let more = capacity * stride - self.entries.len();
        if capacity <= MOST_ENTRIES
            && more <= *room
            && let Ok(entries) = filled(0, capacity * stride)
        {
            (self.capacity, *room) = (capacity, *room - more);
            let old = std::mem::replace(&mut self.entries, entries);
            for entry in old.chunks(stride).filter(|entry| entry[0] != 0) {
                let home = self.home(entry[1..][..self.read.len()].iter().copied().fold(0, absorb)) as usize;
                self.entries[home..][..stride].copy_from_slice(entry);
            }
        }
        self.stored = 0;
    }

    fn highest_mark(&self) -> u64 {
        if self.is_of_guard { NO } else { YES }
    }

    fn stride(&self) -> usize {
        1 + self.read.len() + self.written.len()
    }

    /// Where the entry of each lane starts.
    #[inline(always)]
    fn homes(&self, lanes: &[u8], from: &[Column]) -> [u64; LANES] {
        let mut hashes = [0; LANES];
        for &(k, mask) in &self.read {
            let words = lanes.iter().map(|&lane| from[k].0[usize::from(lane)] & mask);
            hashes.iter_mut().zip(words).for_each(|(hash, word)| *hash = absorb(*hash, word));
        }
        hashes[..lanes.len()].iter_mut().for_each(|hash| *hash = self.home(*hash));
        hashes
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> u64 {
        (hash >> (64 - self.capacity.ilog2())) * self.stride() as u64
    }
}

/// Adds a word to a hash whose top bits are the best.
#[inline(always)]
fn absorb(hash: u64, word: u64) -> u64 {
    let both = hash.rotate_left(26) ^ word;
    (both ^ both >> 29).wrapping_mul(GOLDEN)
}
