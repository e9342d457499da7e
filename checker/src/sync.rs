//! Locks that ignore poison, since a panic discards the whole search.

use std::sync::{LockResult, Mutex, MutexGuard, PoisonError};

/// Keeps the locks in an array off each other's cache lines.
#[repr(align(128))]
pub(crate) struct Padded<T>(pub(crate) Mutex<T>);

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    unpoisoned(mutex.lock())
}

pub(crate) fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}
