use statepack::prelude::*;

/// Two workers that each take two locks and then release them. If `CROSSED`, they take them in opposite orders.
#[protocol]
pub struct Workers<const CROSSED: bool> {
    #[range(0..2)]
    holders: [Option<usize>; 2],
}

#[protocol]
impl<const CROSSED: bool> Workers<CROSSED> {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    /// The lock that a worker takes next.
    pub fn next_lock(&self, worker: usize) -> usize {
        let first = if CROSSED { worker } else { 0 };
        if self.holders[first] == Some(worker) { 1 - first } else { first }
    }

    /// A worker takes its next lock.
    #[rule(when = self.holders[self.next_lock(worker)].is_none())]
    pub fn take(&mut self, #[range(0..2)] worker: usize) {
        self.holders[self.next_lock(worker)] = Some(worker);
    }

    #[rule(when = self.holders == [Some(worker); 2])]
    fn release(&mut self, #[range(0..2)] worker: usize) {
        self.holders = [None; 2];
    }

    #[terminal]
    fn no_deadlock(&self) -> bool {
        false
    }
}
