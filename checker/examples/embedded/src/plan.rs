use statepack::prelude::*;

/// A state holds, in this many bits for each worker, how many of its locks it has.
const BITS: usize = 4;

/// For each worker, the locks that it takes in order before it releases them all.
pub struct Plan(Vec<Vec<u32>>);

impl Plan {
    /// `None` if there are more than 16 workers, or one takes more than 15 locks.
    pub fn new(workers: Vec<Vec<u32>>) -> Option<Self> {
        (workers.len() * BITS <= 64 && workers.iter().all(|locks| locks.len() < 1 << BITS)).then_some(Plan(workers))
    }

    fn held(&self, worker: usize, state: u64) -> &[u32] {
        &self.0[worker][..(state >> (BITS * worker)) as usize % (1 << BITS)]
    }
}

impl Machine for Plan {
    fn initial(&self) -> Vec<u64> {
        vec![0]
    }

    fn rules(&self) -> Vec<String> {
        (0..self.0.len()).map(|worker| format!("worker {worker}")).collect()
    }

    fn step(&self, worker: usize, state: u64) -> Option<u64> {
        let (one, held) = (1 << (BITS * worker), self.held(worker, state).len());
        let Some(wanted) = self.0[worker].get(held) else { return Some(state - held as u64 * one) };
        (0..self.0.len()).all(|other| !self.held(other, state).contains(wanted)).then_some(state + one)
    }

    fn properties(&self) -> Vec<(String, PropertyKind)> {
        vec![("no_deadlock".into(), PropertyKind::Terminal)]
    }

    fn holds(&self, _: usize, _: u64) -> bool {
        false
    }
}
