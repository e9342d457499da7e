//! Pages that several threads change at once.

use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::Pages;

/// `A` is one of the two atomic integers that have a constructor here.
pub(crate) struct SharedPages<A> {
    words: NonNull<[A]>,
    /// Owns the memory, and is not touched again until it is dropped.
    _pages: Pages,
}

// SAFETY: it acts as a `Box<[A]>`.
unsafe impl<A: Send> Send for SharedPages<A> {}
// SAFETY: as above.
unsafe impl<A: Sync> Sync for SharedPages<A> {}

impl From<Pages> for SharedPages<AtomicU32> {
    fn from(pages: Pages) -> Self {
        Self::new(pages)
    }
}

impl From<Pages> for SharedPages<AtomicU64> {
    fn from(pages: Pages) -> Self {
        Self::new(pages)
    }
}

impl<A> SharedPages<A> {
    fn new(mut pages: Pages) -> Self {
        let bytes = NonNull::from(pages.view_mut::<u8>());
        SharedPages { words: NonNull::slice_from_raw_parts(bytes.cast(), bytes.len() / size_of::<A>()), _pages: pages }
    }
}

impl<A> Deref for SharedPages<A> {
    type Target = [A];

    #[inline(always)]
    fn deref(&self) -> &[A] {
        // SAFETY: the pointer came from a mutable borrow of aligned cache lines, which stay where they are for as long
        // as `_pages` lives and are reached in no other way. Any bytes are a valid atomic integer.
        unsafe { self.words.as_ref() }
    }
}
