//! A vector that the budget pays for.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bytemuck::Pod;

use super::{Budget, Line, OutOfMemory, Pages};

/// It is on huge pages, and the size of `T` must divide that of a cache line.
pub(crate) struct List<T> {
    pages: Pages,
    len: usize,
    budget: Arc<Budget>,
    of: PhantomData<T>,
}

impl<T: Pod> List<T> {
    pub(crate) fn zeroed(len: usize, budget: &Arc<Budget>) -> Result<Self, OutOfMemory> {
        Ok(List { len, ..Self::with_capacity(len, budget)? })
    }

    pub(crate) fn with_capacity(capacity: usize, budget: &Arc<Budget>) -> Result<Self, OutOfMemory> {
        let mut list = List { pages: Pages::EMPTY, len: 0, budget: Arc::clone(budget), of: PhantomData };
        list.reserve(capacity.max(1))?;
        Ok(list)
    }

    pub(crate) fn extend(&mut self, items: &[T]) -> Result<(), OutOfMemory> {
        let len = self.len + items.len();
        if len > self.pages.view::<T>().len() {
            self.reserve(len + len / 8)?;
        }
        self.pages.view_mut()[self.len..len].copy_from_slice(items);
        self.len = len;
        Ok(())
    }

    pub(crate) fn push(&mut self, item: T) -> Result<(), OutOfMemory> {
        self.extend(&[item])
    }

    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Makes it `len` zeros. If there is no memory for that, nothing changes.
    pub(crate) fn reset(&mut self, len: usize) -> Result<(), OutOfMemory> {
        let reused = len.min(self.pages.view::<T>().len());
        if len > reused {
            self.reserve(len)?;
        }
        bytemuck::fill_zeroes(&mut self.pages.view_mut::<T>()[..reused]);
        self.len = len;
        Ok(())
    }

    fn reserve(&mut self, capacity: usize) -> Result<(), OutOfMemory> {
        self.pages.extend_to(capacity.div_ceil(size_of::<Line>() / size_of::<T>()), &self.budget)
    }
}

impl<T: Pod> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.pages.view()[..self.len]
    }
}

impl<T: Pod> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.pages.view_mut()[..self.len]
    }
}
