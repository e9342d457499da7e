//! The two halves of a search, each alone, for benchmarks.

use std::hint::black_box;
use std::ops::ControlFlow;

use super::any_model::AnyModel;
use crate::base::{Budget, Error, Isa, LANES, Portable, state_in};
use crate::engine::options::Options;
use crate::engine::search;
use crate::expand::{Expander, Fired};
use crate::reduce::Reductions;
use crate::store::{Answers, Batch, Block, Visited, count_states};

/// The reachable states of a model, and every successor of theirs that is not a self-loop.
pub struct Stages {
    model: AnyModel,
    blocks: Vec<Block>,
    /// The initial states and then the successors, end to end.
    lookups: Vec<u64>,
}

impl Stages {
    /// Searches the model once. It keeps every transition, so choose one of a few million states at most.
    pub fn record(model: &AnyModel) -> Result<Self, Error> {
        let initial = model.program.initial().map_err(Error::InvalidModel)?;
        let words = model.program.outline().words();
        let mut stages = Stages { model: model.clone(), blocks: Vec::new(), lookups: initial.concat() };
        for states in search::first_states(&*model.program, &initial, &Options::default())?.chunks(LANES * words) {
            let mut block = Block::scratch(words);
            block.load(states);
            stages.blocks.push(block);
        }
        let mut successors = Vec::new();
        stages.fire_all(Isa::best(), |mut fired| {
            for &mut lane in fired.reduce(Portable).list(&mut [0; LANES + 8]) {
                successors.extend(state_in(fired.to, lane.into()));
            }
        });
        stages.lookups.append(&mut successors);
        Ok(stages)
    }

    /// How many states the model has.
    pub fn states(&self) -> u64 {
        count_states(&self.blocks)
    }

    /// Fires every instance on every state, and returns the number of transitions.
    pub fn successors(&self, isa: Isa) -> u64 {
        self.fire_all(isa, |fired| _ = black_box(fired.to))
    }

    /// Offers every successor to a visited set that starts empty, skipping none, and returns the number of states.
    ///
    /// # Panics
    /// If memory runs out.
    pub fn table(&self, isa: Isa) -> u64 {
        let outline = self.model.program.outline();
        let (words, budget) = (outline.words(), Budget::new(None));
        let visited = Visited::new(outline.bits, 1, &budget);
        let (router, batch_rows) = (visited.router(), Options::default().tuning.batch_rows(words));
        let mut batches: Vec<_> = (0..visited.shards()).map(|_| Batch::new(words, &budget)).collect();
        let (mut answers, mut states) = (Answers::default(), 0);
        let mut deliver = |shard: usize, batch: &mut Batch| {
            visited.own(shard).admit(isa, batch, &mut answers).expect("memory for the table");
            states += answers.fresh().len() as u64;
            batch.clear();
        };
        for state in self.lookups.chunks_exact(words) {
            let (shard, key) = router.route(words, state.iter().copied());
            let row = batches[shard].push(words, key, 0).expect("memory for a batch");
            if words > 1 {
                row[..words].copy_from_slice(state);
            }
            if batches[shard].len() == batch_rows {
                deliver(shard, &mut batches[shard]);
            }
        }
        batches.iter_mut().enumerate().for_each(|(shard, batch)| deliver(shard, batch));
        states
    }

    fn fire_all(&self, isa: Isa, mut visit: impl FnMut(Fired)) -> u64 {
        let program = &*self.model.program;
        let (mut expander, mut transitions) = (Expander::new(program, isa, &Reductions::default()), 0);
        for block in &self.blocks {
            expander.for_each(block, 0..program.outline().instances(), |fired| {
                transitions += fired.tally.yes as u64;
                visit(fired);
                ControlFlow::Continue(())
            });
        }
        transitions
    }
}
