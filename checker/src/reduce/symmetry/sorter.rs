//! Renames a whole block of states so that the parties of each are in the order of their colours.
//!
//! It is a cocktail sort. Two neighbours are compared in every lane at once, and swapped in the lanes where they are
//! out of order. A step changes few colours of a state that was in order, so a few passes are enough.

use super::Group;
use super::edit::Edit;
use super::editor::{EVERYWHERE, Editor, all, padded};
use super::palette::Palette;
use crate::base::{Column, FastPath, Isa, LaneSet, Vectors, with_narrow_vectors};
use crate::state::parties::Party;

pub(super) struct Sorter {
    isa: Isa,
    is_flat: bool,
    neighbours: Vec<Neighbours>,
    sort_bags: Edit,
    palette: Palette,
    editor: Editor,
    colours: Vec<Column>,
    condition: Box<Column>,
    swapped: Vec<Column>,
}

/// Two parties that follow one another in a cell.
struct Neighbours {
    parties: [Party; 2],
    swap: Edit,
    is_in_order: bool,
}

impl Sorter {
    /// One for a group, unless it would be no faster than the canoniser.
    pub(super) fn new(group: &Group, isa: Isa) -> Option<Self> {
        let (mut neighbours, mut steps_left) = (Vec::new(), Edit::most_steps(&group.shape));
        for pair in group.slots().windows(2).filter(|pair| group.cells[pair[0]] == group.cells[pair[1]]) {
            let swap = Edit::swapping(&group.shape, group.cells.len(), pair[0], pair[1]);
            steps_left = steps_left.checked_sub(swap.0.len())?;
            neighbours.push(Neighbours { parties: [pair[0], pair[1]], swap, is_in_order: false });
        }
        Some(Sorter {
            isa,
            is_flat: group.is_flat(),
            neighbours,
            sort_bags: Edit::sorting_bags(&group.shape)?,
            palette: Palette::new(group, isa),
            editor: Editor::new(isa),
            colours: vec![Column::ZERO; group.cells.len()],
            condition: Box::new(Column::ZERO),
            swapped: vec![Column::ZERO; group.words],
        })
    }

    /// Sorts the first `lanes` states. Returns those with a tie that matters: the others are now canonical.
    #[inline(never)]
    pub(super) fn sort(&mut self, group: &Group, states: &mut [Column], lanes: usize) -> LaneSet {
        // Lanes that pad the block would otherwise keep the sort going.
        states.iter_mut().for_each(|column| column.0[lanes..padded(lanes)].fill(0));
        if self.is_flat { FastPath::SymmetryFlatSort } else { FastPath::SymmetryColourSort }.note();
        self.palette.paint(group, states, lanes, &mut self.colours);
        with_narrow_vectors!(self.isa, |vectors| {
            self.put_in_order(states, lanes);
            if self.is_flat { LaneSet::default() } else { self.ties_that_matter(vectors, states, lanes) }
        })
    }

    #[inline(always)]
    fn put_in_order(&mut self, states: &mut [Column], lanes: usize) {
        let (count, mut is_upwards, mut is_done) = (self.neighbours.len(), true, false);
        self.neighbours.iter_mut().for_each(|pair| pair.is_in_order = false);
        while !std::mem::replace(&mut is_done, true) {
            for turn in 0..count {
                let k = if is_upwards { turn } else { count - 1 - turn };
                let pair = &mut self.neighbours[k];
                let [lower, upper] = self.colours.get_disjoint_mut(pair.parties).expect("two parties");
                if !pair.is_in_order && order(lower, upper, &mut self.condition.0[..padded(lanes)]) {
                    self.editor.apply(&pair.swap, states, lanes, &self.condition);
                    let beside = &mut self.neighbours[k.saturating_sub(1)..count.min(k + 2)];
                    beside.iter_mut().for_each(|pair| pair.is_in_order = false);
                    is_done = false;
                }
                self.neighbours[k].is_in_order = true;
            }
            is_upwards = !is_upwards;
        }
        self.editor.apply(&self.sort_bags, states, lanes, &EVERYWHERE);
    }

    /// Swaps of neighbours generate every order of the parties that tie, so a tie matters if one of them does.
    #[inline(always)]
    fn ties_that_matter(&mut self, vectors: impl Vectors, states: &[Column], lanes: usize) -> LaneSet {
        let mut settled = LaneSet::first(lanes);
        for Neighbours { parties: [lower, upper], swap, .. } in &self.neighbours {
            let (colours, mut any) = (self.colours[*lower].0.iter().zip(&self.colours[*upper].0), 0);
            self.condition.0[lanes..padded(lanes)].fill(0);
            for (is_tied, (lower, upper)) in self.condition.0[..lanes].iter_mut().zip(colours) {
                *is_tied = all(lower == upper);
                any |= *is_tied;
            }
            if any != 0 {
                for (copy, column) in self.swapped.iter_mut().zip(states) {
                    copy.0[..lanes].copy_from_slice(&column.0[..lanes]);
                }
                self.editor.apply(swap, &mut self.swapped, lanes, &self.condition);
                self.editor.apply(&self.sort_bags, &mut self.swapped, lanes, &self.condition);
                settled = settled.without(LaneSet::differing(vectors, lanes, states, &self.swapped));
            }
        }
        LaneSet::first(lanes).without(settled)
    }
}

/// Puts the lesser colour of each lane in `lower`, notes the lanes that change, and returns whether any does.
#[inline(always)]
fn order(lower: &mut Column, upper: &mut Column, changed: &mut [u64]) -> bool {
    let mut any = 0;
    for ((changed, lower), upper) in changed.iter_mut().zip(&mut lower.0).zip(&mut upper.0) {
        *changed = all(lower > upper);
        let differing = (*lower ^ *upper) & *changed;
        (*lower, *upper, any) = (*lower ^ differing, *upper ^ differing, any | differing);
    }
    any != 0
}
