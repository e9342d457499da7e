//! Runs one job on several threads, and returns when all have ended.

mod thread_pool;

use std::sync::{Mutex, OnceLock};

pub(crate) use thread_pool::keep;

use super::error::Error;
use super::panics;
use super::sync::lock;

/// Runs `job` on each item, the first on this thread. A panic calls `release`, which must make the others return.
///
/// Jobs must draw their work from a common pool: an item whose thread cannot start is left out.
pub(crate) fn for_each<T: Send>(
    items: &mut [T],
    job: impl Fn(&mut T) + Sync,
    release: impl Fn() + Sync,
) -> Result<(), Error> {
    let run = |item: &mut T| panics::catch(|| job(item)).map_err(Error::Panic);
    match items {
        [] => Ok(()),
        [only] => run(only).inspect_err(|_| release()),
        several => {
            let (items, failure) = (Vec::from_iter(several.iter_mut().map(Mutex::new)), OnceLock::new());
            thread_pool::run(items.len(), &|number| {
                if let Err(error) = run(&mut lock(&items[number])) {
                    _ = failure.set(error);
                    release();
                }
            });
            failure.into_inner().map_or(Ok(()), Err)
        }
    }
}

/// Runs `job` on each item, on up to `threads` threads. A panic is passed on once all have ended.
pub(crate) fn share<T>(threads: usize, items: impl Iterator<Item = T> + Send, job: impl Fn(T) + Sync) {
    let items = Mutex::new(items);
    let work = |_| std::iter::from_fn(|| lock(&items).next()).for_each(&job);
    if threads <= 1 { work(0) } else { thread_pool::run(threads, &work) }
}
