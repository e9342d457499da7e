//! Independent jobs on every core.

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

use super::error::Error;

/// The result for each item, or the error of the earliest that fails. `progress` hears how many are done.
pub(crate) fn map_in_order<Item: Sync, Output: Send>(
    items: &[Item],
    job: impl Fn(&Item) -> Result<Output, Error> + Sync,
    progress: impl Fn(usize) + Sync,
) -> Result<Vec<Output>, Error> {
    let (next, has_failed, results) = (AtomicUsize::new(0), AtomicBool::new(false), Mutex::new(Vec::new()));
    let work = || {
        while !has_failed.load(Relaxed) {
            let position = next.fetch_add(1, Relaxed);
            let Some(item) = items.get(position) else { return };
            let result = job(item);
            has_failed.fetch_or(result.is_err(), Relaxed);
            let mut results = results.lock().expect("no other worker has panicked");
            results.push((position, result));
            progress(results.len());
        }
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(items.len());
    thread::scope(|scope| {
        (1..threads).for_each(|_| drop(scope.spawn(work)));
        work();
    });
    let mut results = results.into_inner().expect("no worker has panicked");
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}
