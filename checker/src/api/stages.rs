//! The two halves of a search, each alone, for benchmarks.

use std::hint::black_box;

use super::any_model::AnyModel;
use crate::base::column::{Column, LANES};
use crate::base::error::Error;
use crate::base::isa::Isa;
use crate::base::memory::Budget;
use crate::engine::options::Options;
use crate::engine::search;
use crate::store::visited::{Answers, Batch, Visited};

/// The reachable states of a model, and every successor of theirs that is not a self-loop.
pub struct Stages {
    model: AnyModel,
    blocks: Vec<(usize, Vec<Column>)>,
    /// The initial states and then the successors, end to end.
    lookups: Vec<u64>,
}

impl Stages {
    /// Searches the model once. It keeps every transition, so choose one of a few million states at most.
    pub fn record(model: &AnyModel) -> Result<Self, Error> {
        let initial = model.program.initial().map_err(Error::InvalidModel)?;
        let words = model.program.outline().words();
        let mut stages = Stages { model: model.clone(), blocks: Vec::new(), lookups: initial.concat() };
        for states in search::reachable(&*model.program, &initial)?.chunks(LANES * words) {
            let word = |word| Column(std::array::from_fn(|lane| states.get(lane * words + word).copied().unwrap_or(0)));
            stages.blocks.push((states.len() / words, (0..words).map(word).collect()));
        }
        let mut successors = Vec::new();
        stages.fire_all(Isa::best(), |lanes, from, to| {
            for lane in (0..lanes).filter(|&lane| from.iter().zip(to).any(|(from, to)| from.0[lane] != to.0[lane])) {
                successors.extend(to.iter().map(|column| column.0[lane]));
            }
        });
        stages.lookups.append(&mut successors);
        Ok(stages)
    }

    /// How many states the model has.
    pub fn states(&self) -> u64 {
        self.blocks.iter().map(|&(lanes, _)| lanes as u64).sum()
    }

    /// Fires every instance on every state, and returns the number of transitions.
    pub fn successors(&self, isa: Isa) -> u64 {
        self.fire_all(isa, |_, _, to| _ = black_box(to))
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

    fn fire_all(&self, isa: Isa, mut visit: impl FnMut(usize, &[Column], &[Column])) -> u64 {
        let program = &*self.model.program;
        let (mut to, mut marks) = (vec![Column::ZERO; program.outline().words()], Column::ZERO);
        let mut transitions = 0;
        for (lanes, from) in &self.blocks {
            for instance in 0..program.outline().instances() {
                transitions += program.fire(isa, instance, *lanes, from, &mut to, &mut marks).yes as u64;
                visit(*lanes, from, &to);
            }
        }
        transitions
    }
}
