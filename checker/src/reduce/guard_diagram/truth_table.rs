//! Runs an instance on every combination of a few bits.

use super::offsets::{Finder, Offsets};
use crate::base::{Column, Isa, LANES, with_narrow_vectors};
use crate::program::{Program, YES};

/// The mark in a truth table of a row that faults or escapes.
pub(super) const UNDECIDED: u8 = YES as u8 + 1;

/// One thread's means to make truth tables.
pub(super) struct TruthTables<'a> {
    program: &'a dyn Program,
    isa: Isa,
    /// Between two tables, every lane has the same state.
    from: Vec<Column>,
    to: Vec<Column>,
    marks: Column,
}

impl<'a> TruthTables<'a> {
    /// `constants` has a mask for each of the first words, and the values of those bits. All other bits start as zero.
    pub(super) fn new(program: &'a dyn Program, isa: Isa, constants: &[(u64, u64)]) -> Self {
        let mut from = vec![Column::ZERO; program.outline().words()];
        from.iter_mut().zip(constants).for_each(|(column, &(_, values))| column.0.fill(values));
        TruthTables { program, isa, to: from.clone(), from, marks: Column::ZERO }
    }

    /// The mark for each combination of some bits that are not constant, the first changing fastest. If those are all
    /// the bits of the footprint, the step may have offsets too.
    pub(super) fn of(&mut self, instance: usize, bits: &[usize], is_whole: bool) -> (Vec<u8>, Option<Offsets>) {
        let TruthTables { program, isa, from, to, marks } = self;
        let (in_lane, in_block) = bits.split_at(bits.len().min(LANES.ilog2() as usize));
        let (lanes, mut table) = (1 << in_lane.len(), vec![0; 1 << bits.len()]);
        let mut finder = Finder::new(program.footprints()[instance].as_ref().filter(|_| is_whole));
        Column::count_through(from, in_lane);
        for (block, row) in (1_usize..).zip(table.chunks_mut(lanes)) {
            program.run_on_footprint(*isa, instance, lanes, from, to, marks);
            with_narrow_vectors!(*isa, |_vectors| {
                row.iter_mut().zip(&marks.0).for_each(|(own, &mark)| *own = mark.min(UNDECIDED.into()) as u8);
                finder.note(&marks.0[..lanes], from, to);
            });
            // Counting up flips each bit as far as the first that becomes set. The last turn clears them all.
            for bit in in_block.iter().take(1 + block.trailing_zeros() as usize) {
                from[bit / 64].0.iter_mut().for_each(|word| *word ^= 1 << (bit % 64));
            }
        }
        Column::count_through(from, in_lane);
        (table, finder.finish())
    }
}
