//! Equal runs of columns, cut from huge pages and used again.
//!
//! The allocator grows its heap a small page at a time. Threads that fill a wide level would queue for that.

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use super::{Budget, HUGE_PAGE, Line, Pages};
use crate::base::column::Column;
use crate::base::sync::lock;

/// A pool gives nothing back until it is dropped, so it grows only within one of this many parts of the budget.
const BUDGET_PARTS: usize = 16;

pub(crate) struct Pool {
    columns: usize,
    budget: Arc<Budget>,
    stock: Mutex<Stock>,
}

#[derive(Default)]
struct Stock {
    /// It has room for every run, so giving one back cannot fail.
    free: Vec<Run>,
    /// They own the memory, and are not touched again until they are dropped.
    slabs: Vec<Pages>,
}

/// The only way to some columns of a slab.
struct Run(NonNull<[Column]>);

// SAFETY: it acts as a `&mut [Column]`.
unsafe impl Send for Run {}
// SAFETY: as above.
unsafe impl Sync for Run {}

/// Columns that go back to their pool when they are dropped. At first they hold whatever they held last.
pub(crate) struct Pooled {
    run: Run,
    pool: Arc<Pool>,
}

impl Pool {
    /// It takes no memory until it is asked to grow.
    pub(crate) fn new(columns: usize, budget: &Arc<Budget>) -> Arc<Self> {
        Arc::new(Pool { columns, budget: Arc::clone(budget), stock: Mutex::default() })
    }

    /// So many columns, if that is the pool's size and it has some or can grow.
    pub(crate) fn take(self: &Arc<Self>, columns: usize) -> Option<Pooled> {
        let mut stock = (columns == self.columns).then(|| lock(&self.stock))?;
        if stock.free.is_empty() && self.budget.fits_in_a_part(HUGE_PAGE, BUDGET_PARTS) {
            self.add_slab(&mut stock)?;
        }
        Some(Pooled { run: stock.free.pop()?, pool: Arc::clone(self) })
    }

    fn add_slab(&self, Stock { free, slabs }: &mut Stock) -> Option<()> {
        let bytes = self.columns * size_of::<Column>();
        free.try_reserve((slabs.len() + 1) * (HUGE_PAGE / bytes)).and(slabs.try_reserve(1)).ok()?;
        slabs.push(Pages::zeroed(HUGE_PAGE / size_of::<Line>(), &self.budget).ok()?);
        let runs = slabs.last_mut()?.view_mut::<u8>().chunks_exact_mut(bytes).rev();
        free.extend(runs.map(|run| Run(NonNull::slice_from_raw_parts(NonNull::from(run).cast(), self.columns))));
        Some(())
    }
}

impl Deref for Pooled {
    type Target = [Column];

    #[inline(always)]
    fn deref(&self) -> &[Column] {
        // SAFETY: the run is whole cache lines of a slab that `pool` keeps in place, and no other run overlaps it.
        // A column is aligned as a line is, and any bytes are a valid one.
        unsafe { self.run.0.as_ref() }
    }
}

impl DerefMut for Pooled {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Column] {
        // SAFETY: as for `deref`.
        unsafe { self.run.0.as_mut() }
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        lock(&self.pool.stock).free.push(Run(self.run.0));
    }
}

const _: () = assert!(align_of::<Column>() == align_of::<Line>());

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_do_not_overlap_and_outlive_their_pool() {
        let budget = Budget::new(Some(usize::MAX));
        let pool = Pool::new(100, &budget);
        let take = |number: u64| {
            let mut run = pool.take(100).unwrap();
            run.iter_mut().for_each(|column| column.0 = [number; _]);
            (number, run)
        };
        let mut runs: Vec<_> = (0..15).map(take).collect();
        runs.retain(|(number, _)| number % 2 == 0);
        std::thread::scope(|scope| scope.spawn(|| runs.extend((15..27).map(take))).join().unwrap());
        drop(pool);
        assert_eq!(budget.used(), 2 * HUGE_PAGE);
        assert!(runs.iter().all(|(number, run)| run.len() == 100 && run.iter().all(|column| column.0 == [*number; _])));
        drop(runs);
        assert_eq!(budget.used(), 0);
    }

    #[test]
    fn it_serves_one_size_from_a_small_part_of_the_budget() {
        let pool = Pool::new(512, &Budget::new(Some(BUDGET_PARTS * HUGE_PAGE)));
        assert!(pool.take(1).is_none());
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| pool.take(512))).len(), 2);
    }
}
