//! Locks that ignore poison, since a panic discards the whole search, and that are slow to put a thread to sleep.

use std::sync::{LockResult, Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

/// How long a thread that waits stays awake. One that sleeps may be woken on a core that is busy, and lose this long.
const ALERTNESS: Duration = Duration::from_millis(4);
/// How often a lock is tried before a system call. Most are held for less time than one takes.
const SPINS: usize = 128;

#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    try_lock(mutex).unwrap_or_else(|| wait_for(mutex))
}

#[inline]
pub(crate) fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poison)) => Some(poison.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

#[cold]
fn wait_for<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let soon = (0..SPINS).find_map(|_| {
        std::hint::spin_loop();
        try_lock(mutex)
    });
    soon.or_else(|| stay_alert(|| try_lock(mutex))).unwrap_or_else(|| unpoisoned(mutex.lock()))
}

pub(crate) fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// Polls for a short while, after which the caller should sleep. It gives way to any thread that has work.
pub(crate) fn stay_alert<T>(mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        match poll() {
            None if started.elapsed() < ALERTNESS => thread::yield_now(),
            outcome => return outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_lock_is_handed_on_after_any_wait_even_if_its_holder_panics() {
        for wait in [Duration::ZERO, ALERTNESS / 4, 4 * ALERTNESS] {
            let (mutex, is_held) = (Mutex::new(0), Barrier::new(2));
            thread::scope(|scope| {
                let holder = scope.spawn(|| {
                    let mut value = lock(&mutex);
                    assert!(try_lock(&mutex).is_none());
                    is_held.wait();
                    thread::sleep(wait);
                    *value = 1;
                    std::panic::resume_unwind(Box::new("broken"));
                });
                is_held.wait();
                assert_eq!(*lock(&mutex), 1);
                assert!(holder.join().is_err());
            });
            assert_eq!(try_lock(&mutex).as_deref(), Some(&1));
        }
    }
}
