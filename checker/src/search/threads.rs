//! Runs one job on several threads, and returns when all have ended.

use std::sync::{Mutex, PoisonError};
use std::thread;

use crate::{Error, panics};

/// Runs `job` on each item, the first on this thread. A panic calls `release`, which must make the others return.
///
/// Jobs must draw their work from a common pool: an item whose thread cannot start is left out.
pub(crate) fn for_each<T: Send>(
    items: &mut [T],
    job: impl Fn(&mut T) + Sync,
    release: impl Fn() + Sync,
) -> Result<(), Error> {
    let run = |item: &mut T| panics::catch(|| job(item)).inspect_err(|_| release()).map_err(Error::Panic);
    match items {
        [] => Ok(()),
        [only] => run(only),
        [first, others @ ..] => thread::scope(|scope| {
            let spawn = |item| thread::Builder::new().name("statepack".into()).spawn_scoped(scope, || run(item)).ok();
            let threads: Vec<_> = others.iter_mut().map_while(spawn).collect();
            let ours = run(first);
            threads.into_iter().map(|thread| thread.join().expect("panics are caught")).fold(ours, Result::and)
        }),
    }
}

/// Runs `job` on each item, on up to `threads` threads. A panic is passed on once all have ended.
pub(crate) fn share<T>(threads: usize, items: impl Iterator<Item = T> + Send, job: impl Fn(T) + Sync) {
    let items = Mutex::new(items);
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || std::iter::from_fn(next).for_each(&job);
    if threads <= 1 {
        return work();
    }
    thread::scope(|scope| {
        // If a thread cannot start, the others do its share.
        (1..threads).for_each(|_| _ = thread::Builder::new().name("statepack".into()).spawn_scoped(scope, work));
        work();
    });
}
