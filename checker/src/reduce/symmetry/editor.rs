//! Runs an [`Edit`] on a block. Each step is a loop over the lanes with no branch, which the compiler vectorises.
//!
//! A *condition* is a column with all bits set in the lanes where it holds, and none in the others. Lanes beyond those
//! that were asked for may hold anything, before and after.

use super::edit::{Edit, Field, Step};
use crate::base::{Column, Isa, LANES, with_narrow_vectors};
use crate::state::encoding::bits;

pub(super) static EVERYWHERE: Column = Column([u64::MAX; LANES]);

pub(super) struct Editor {
    isa: Isa,
    /// Those that the step in hand lies within, outermost first.
    conditions: Vec<Column>,
    /// The bits of a field that are to change.
    changes: Box<Column>,
    /// The items of the bag in hand.
    items: Vec<Column>,
}

impl Editor {
    pub(super) fn new(isa: Isa) -> Self {
        Editor { isa, conditions: Vec::new(), changes: Box::new(Column::ZERO), items: Vec::new() }
    }

    /// Edits those of the first `lanes` states in which a condition holds.
    #[inline(never)]
    pub(super) fn apply(&mut self, edit: &Edit, states: &mut [Column], lanes: usize, condition: &Column) {
        with_narrow_vectors!(self.isa, |_vectors| self.run(edit, states, padded(lanes), condition));
    }

    #[inline(always)]
    fn run(&mut self, edit: &Edit, states: &mut [Column], lanes: usize, outermost: &Column) {
        let mut next = 0;
        while let Some(&(depth, step)) = edit.0.get(next) {
            next += 1;
            if self.conditions.len() <= depth {
                self.conditions.push(Column::ZERO);
            }
            let (outer, inner) = self.conditions.split_at_mut(depth);
            let (condition, changes) = (&outer.last().unwrap_or(outermost).0[..lanes], &mut self.changes.0[..lanes]);
            match step {
                Step::Exchange { low, high, rotation, mask } => match states.get_disjoint_mut([low, high]) {
                    Ok([low, high]) => exchange(low, high, rotation, mask, condition),
                    Err(_) => exchange_within(&mut states[low], rotation, mask, condition),
                },
                Step::Relabel { word, mask, values: [a, b] } => {
                    for (word, condition) in states[word].0.iter_mut().zip(condition) {
                        *word ^= (all(*word & mask == a) | all(*word & mask == b)) & condition & (a ^ b);
                    }
                }
                Step::RelabelAcross { field, values: [a, b] } => {
                    field.map(states, changes, |lane, value, _| {
                        all(value == a || value == b) & condition[lane] & (a ^ b)
                    });
                    field.flip(states, changes);
                }
                Step::Sort { first, capacity, len } => {
                    len.map(states, changes, |lane, len, _| len & condition[lane]);
                    let longest = changes.iter().fold(0, |longest, &len| longest.max(len as i64)) as usize;
                    if self.items.len() < capacity {
                        self.items.resize(capacity, Column::ZERO);
                    }
                    sort(states, first, changes, &mut self.items[..longest.min(capacity)]);
                }
                Step::When { field, least, most, steps } => {
                    let (inner, range) = (&mut inner[0].0[..lanes], least as i64..=most as i64);
                    let any =
                        field.map(states, inner, |lane, it, _| all(range.contains(&(it as i64))) & condition[lane]);
                    next += if any == 0 { steps } else { 0 };
                }
            }
        }
    }
}

impl Field {
    /// Sets each lane of `out` to `f(lane, value of the field, what the lane held)`, and returns the union of them all.
    #[inline(always)]
    pub(super) fn map(self, states: &[Column], out: &mut [u64], f: impl Fn(usize, u64, u64) -> u64) -> u64 {
        let (shift, mask, mut any) = (self.at % 64, bits::mask(self.width), 0);
        // What is read in place of a word beyond the last is masked away.
        let [low, high] = [0, 1].map(|next| &states[(self.at / 64 + next).min(states.len() - 1)].0[..out.len()]);
        for lane in 0..out.len() {
            out[lane] = f(lane, (low[lane] >> shift | high[lane] << 1 << (63 - shift)) & mask, out[lane]);
            any |= out[lane];
        }
        any
    }

    /// Inverts some bits of the field in each lane.
    #[inline(always)]
    fn flip(self, states: &mut [Column], changes: &[u64]) {
        let (word, shift) = (self.at / 64, self.at % 64);
        states[word].0.iter_mut().zip(changes).for_each(|(word, change)| *word ^= change << shift);
        if shift + self.width > 64 {
            states[word + 1].0.iter_mut().zip(changes).for_each(|(word, change)| *word ^= change >> (64 - shift));
        }
    }
}

/// Rounds a number of lanes up, so that a vectorised loop needs no scalar loop after it.
#[inline(always)]
pub(super) fn padded(lanes: usize) -> usize {
    (lanes.min(LANES) + 15) & !15
}

/// One lane of a condition.
#[inline(always)]
pub(super) fn all(holds: bool) -> u64 {
    u64::from(holds).wrapping_neg()
}

#[inline(always)]
fn exchange(low: &mut Column, high: &mut Column, rotation: u32, mask: u64, condition: &[u64]) {
    for ((low, high), condition) in low.0.iter_mut().zip(&mut high.0).zip(condition) {
        let differing = (*low ^ high.rotate_right(rotation)) & mask & condition;
        *low ^= differing;
        *high ^= differing.rotate_left(rotation);
    }
}

#[inline(always)]
fn exchange_within(column: &mut Column, distance: u32, mask: u64, condition: &[u64]) {
    for (word, condition) in column.0.iter_mut().zip(condition) {
        let differing = (*word ^ *word >> distance) & mask & condition;
        *word ^= differing | differing << distance;
    }
}

/// An insertion sort of the first `lens` items of a bag, with a column of `items` for each item of the longest.
#[inline(always)]
fn sort(states: &mut [Column], first: Field, lens: &[u64], items: &mut [Column]) {
    let (lanes, mut has_moved) = (lens.len(), false);
    let field = |k: usize| Field { at: first.at + k * first.width, ..first };
    let is_held = |k: usize, lane: usize| all((k as i64) < lens[lane] as i64);
    for k in 0..items.len() {
        // Unused room sorts last. Items have fewer than 64 bits, so they compare as signed words, which AVX2 can do.
        field(k).map(states, &mut items[k].0[..lanes], |lane, item, _| item | !is_held(k, lane) >> 1);
        for upper in (1..=k).rev() {
            let (lower, upper) = items.split_at_mut(upper);
            if !order(&mut lower[lower.len() - 1].0[..lanes], &mut upper[0].0[..lanes]) {
                break;
            }
            has_moved = true;
        }
    }
    for (k, sorted) in items.iter_mut().enumerate().filter(|_| has_moved) {
        let changes = &mut sorted.0[..lanes];
        field(k).map(states, changes, |lane, item, sorted| (item ^ sorted) & is_held(k, lane));
        field(k).flip(states, changes);
    }
}

/// Puts the lesser item of each lane in `lower`, and returns whether any moved.
#[inline(always)]
fn order(lower: &mut [u64], upper: &mut [u64]) -> bool {
    let mut moved = 0;
    for (lower, upper) in lower.iter_mut().zip(upper) {
        let differing = (*lower ^ *upper) & all(*lower as i64 > *upper as i64);
        (*lower, *upper, moved) = (*lower ^ differing, *upper ^ differing, moved | differing);
    }
    moved != 0
}
