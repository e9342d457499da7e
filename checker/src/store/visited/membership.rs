//! Asks whether a set holds some states, for the comparison with the plain methods.

use super::{Answers, Batch, Lookups, Visited};
use crate::base::{Column, Isa, LANES, OutOfMemory, first_lanes};

impl Visited {
    /// The first of some whole states, which lie end to end, that the set lacks.
    ///
    /// It asks by the lookup of a search, which adds what it does not find. So unless the answer is `Ok(None)`, the
    /// search must not go on.
    pub(crate) fn first_missing(&self, isa: Isa, states: &[u64]) -> Result<Option<usize>, OutOfMemory> {
        let words = self.words();
        let (mut columns, mut inner) = (vec![Column::ZERO; words], Vec::new());
        for (k, states) in states.chunks(LANES * words).enumerate() {
            let lanes = first_lanes(Column::load(&mut columns, states));
            let refused = self.tree().map(|tree| tree.compress_whole(&columns, lanes, &mut inner)).transpose()?;
            for (&lane, state) in lanes.iter().zip(states.chunks_exact(words)) {
                let is_new = match self.compressed().zip(refused).filter(|(_, refused)| !refused.contains(lane)) {
                    Some((compressed, _)) => compressed.roots.add(isa, &[inner[0].0[usize::from(lane)]])?,
                    None => self.add(isa, state)?,
                };
                if is_new {
                    return Ok(Some(k * LANES + usize::from(lane)));
                }
            }
        }
        Ok(None)
    }

    /// Adds a state to the set's own table, and returns whether it was new.
    fn add(&self, isa: Isa, state: &[u64]) -> Result<bool, OutOfMemory> {
        if let Some(table) = self.bitmap_table() {
            let mut lookups = Lookups::new(state.len());
            lookups.push(state);
            return Ok(table.admit(isa, &mut lookups)? > 0);
        }
        let (mut batch, mut answers) = (Batch::new(state.len(), &self.budget), Answers::default());
        let (shard, key) = self.router.route(state.len(), state.iter().copied());
        batch.push(state.len(), key, 0)?[..state.len()].copy_from_slice(state);
        self.own(shard).admit(isa, &batch, &mut answers)?;
        Ok(!answers.fresh().is_empty())
    }
}
