//! A table of what a plain method has answered, by the bits of the state that it reads.
//!
//! It is filled only from states that the search meets, because a user's loop may not end on any other. An entry holds
//! its whole key, so a hit is exact, and a collision only replaces the older entry. Faults are never stored.
//!
//! Instances that read the same bits may share a table, each as one of its *members*. They run on a block in turn, so
//! all but the first find its entries in the cache.

use super::overlap::Overlap;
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
/// The first word of an entry has two bits for each member.
pub(super) const MOST_MEMBERS: usize = u64::BITS as usize / 2;
/// A member's bits hold so much more than its mark, or zero if it has none.
const USED: u64 = 1;

/// The position of a word in a state, and some of its bits.
type Mask = (usize, u64);

pub(super) struct Memo {
    read: Vec<Mask>,
    written: Vec<Mask>,
    /// Whether it knows only where the guard is false. A lane where that is true still needs an answer.
    is_of_guard: bool,
    members: usize,
    overlap: Overlap,
    /// Each is the marks, the bits of `read`, and each member's change to the bits of `written`.
    entries: Vec<u64>,
    capacity: usize,
    /// The answers that have been stored since it last grew.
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
    pub(super) fn new(read: &[u64], written: Option<&[u64]>, members: usize) -> Self {
        let masks = |bits: &[u64]| bits.iter().copied().enumerate().filter(|&(_, mask)| mask != 0).collect();
        Self::empty(masks(read), masks(written.unwrap_or_default()), written.is_none(), members)
    }

    fn empty(read: Vec<Mask>, written: Vec<Mask>, is_of_guard: bool, members: usize) -> Self {
        Memo {
            read,
            written,
            is_of_guard,
            members,
            overlap: Overlap::default(),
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

    /// Whether it takes part in a call on these lanes. One that settles few lanes is left out for ever longer.
    pub(super) fn is_worth_asking(&mut self, member: usize, lanes: &[u8]) -> bool {
        if self.members > 1 {
            self.overlap.observe(member, lanes);
        }
        let sharing = self.overlap.members_a_state();
        if self.lookups >= TRIAL.max(self.capacity) * sharing {
            if 4 * self.settled < self.lookups {
                (self.resting, self.next_rest) =
                    (self.next_rest.saturating_mul(sharing), self.next_rest.saturating_mul(2));
            }
            (self.lookups, self.settled) = (0, 0);
        }
        (self.asked, self.resting) = (self.asked + lanes.len(), self.resting.saturating_sub(lanes.len()));
        self.resting == 0
    }

    /// Whether so few members are asked about one state that a table for each would likely take less memory.
    pub(super) fn is_sparse(&self) -> bool {
        self.asked >= TRIAL && self.overlap.members_a_state() * self.changes_of(1) < self.stride()
    }

    /// Returns its memory to `room`, and gives an empty table for each member in its place.
    #[cold]
    pub(super) fn split(&mut self, room: &mut usize) -> Vec<Memo> {
        (self.capacity, *room) = (0, *room + std::mem::take(&mut self.entries).len());
        (0..self.members).map(|_| Self::empty(self.read.clone(), self.written.clone(), self.is_of_guard, 1)).collect()
    }

    /// Answers the lanes that it can, and returns the others. `to` must hold the states of `from`.
    pub(super) fn look_up(&mut self, member: usize, Picked { lanes, from, to, marks }: Picked<'_>) -> Lanes {
        let mut open = Lanes::NONE;
        if self.capacity == 0 {
            lanes.iter().for_each(|&lane| open.push_if(lane, true));
            return open;
        }
        let (homes, entries) = (self.homes(lanes, from), &self.entries[..]);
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
            let mark = mark_of(member, entries[home as usize]);
            let is_settled = (unlike[usize::from(position)] == 0) & (mark <= self.highest_mark());
            // An open lane is marked later.
            marks.0[usize::from(lane)] = mark;
            open.push_if(lane, !is_settled);
            changing.push_if(position, is_settled & (mark == YES));
        }
        for (position, &(k, _)) in (self.changes_of(member)..).zip(&self.written) {
            for at in changing.list().iter().map(|&at| usize::from(at)) {
                to[k].0[usize::from(lanes[at])] ^= entries[homes[at] as usize + position];
            }
        }
        FastPath::MemoAnswer.note_if(!changing.list().is_empty());
        FastPath::SharedMemo.note_if(member > 0 && open.len < lanes.len());
        self.lookups += lanes.len();
        self.settled += lanes.len() - open.len;
        open
    }

    /// Whether it knows that the method reads nothing, and is never enabled or true.
    pub(super) fn is_always_no(&self, member: usize) -> bool {
        self.read.is_empty() && self.entries.first().is_some_and(|&marks| mark_of(member, marks) == NO)
    }

    /// Stores the answers in some lanes. It grows only within `room`, which counts words, and takes from it.
    pub(super) fn store(&mut self, member: usize, Picked { lanes, from, to, marks }: Picked<'_>, room: &mut usize) {
        let answers = self.capacity * self.overlap.members_a_state();
        if self.stored >= ANSWERS_AN_ENTRY * answers && self.asked >= LANES_AN_ENTRY * answers {
            self.grow(room);
        }
        if self.capacity == 0 {
            return;
        }
        let (homes, stride, own) = (self.homes(lanes, from), self.stride(), self.changes_of(member));
        for (at, &home) in lanes.iter().map(|&lane| usize::from(lane)).zip(&homes) {
            if marks.0[at] <= self.highest_mark() {
                let (entry, changes) = self.entries[home as usize..][..stride].split_at_mut(own);
                let mut unlike = 0;
                for (key, &(k, mask)) in entry[1..].iter_mut().zip(&self.read) {
                    unlike |= std::mem::replace(key, from[k].0[at] & mask) ^ from[k].0[at] & mask;
                }
                // A key that is replaced takes the marks of all members away.
                let others = if unlike == 0 { entry[0] & !(3 << (2 * member)) } else { 0 };
                entry[0] = others | (marks.0[at] + USED) << (2 * member);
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
        self.changes_of(self.members)
    }

    /// Where a member's changes start in an entry.
    fn changes_of(&self, member: usize) -> usize {
        1 + self.read.len() + member * self.written.len()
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

/// It is above every mark if the member has none.
#[inline(always)]
fn mark_of(member: usize, marks: u64) -> u64 {
    (marks >> (2 * member) & 3).wrapping_sub(USED)
}

/// Adds a word to a hash whose top bits are the best.
#[inline(always)]
fn absorb(hash: u64, word: u64) -> u64 {
    let both = hash.rotate_left(26) ^ word;
    (both ^ both >> 29).wrapping_mul(GOLDEN)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::FAULT;

    /// The mark and the successor of a method that reads the low eight bits, and differs for each member.
    fn method(member: usize, state: u64) -> (u64, u64) {
        let hash = crate::base::mix(member as u64, state & 0xFF);
        let mark = [NO, YES, YES, FAULT][(hash >> 62) as usize];
        (mark, if mark == YES { state ^ hash >> 40 & 0xF } else { state })
    }

    #[test]
    fn each_member_gets_its_own_answers_while_keys_replace_one_another() {
        for (members, is_of_guard) in [(1, false), (3, false), (MOST_MEMBERS, false), (MOST_MEMBERS, true)] {
            let mut memo = Memo::new(&[0xFF], (!is_of_guard).then_some(&[0xF]), members);
            // There is room for a quarter of the keys.
            let (mut room, mut random, mut hits) = (64 * memo.stride(), fastrand::Rng::with_seed(1), vec![0; members]);
            for _ in 0..100 * members {
                let (member, lanes) = (random.usize(..members), Vec::from_iter((0..=255).filter(|_| random.bool())));
                let from = &[Column(std::array::from_fn(|_| random.u64(..) & !(random.u64(..) & 0xF8)))];
                let (to, marks) = (&mut from.clone(), &mut Column([u64::MAX; LANES]));
                memo.is_worth_asking(member, &lanes);
                let open = memo.look_up(member, Picked { lanes: &lanes, from, to, marks });
                for lane in open.list().iter().map(|&lane| usize::from(lane)) {
                    (marks.0[lane], to[0].0[lane]) = method(member, from[0].0[lane]);
                }
                for lane in lanes.iter().map(|&lane| usize::from(lane)) {
                    assert_eq!((marks.0[lane], to[0].0[lane]), method(member, from[0].0[lane]));
                }
                hits[member] += lanes.len() - open.list().len();
                memo.store(member, Picked { lanes: open.list(), from, to, marks }, &mut room);
            }
            assert!(memo.capacity == 64 && hits.iter().all(|&hits| hits > 0), "{hits:?}");
        }
    }
}
