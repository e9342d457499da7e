//! The values of a type that has few, in the order of their ranks.

use std::any::{Any, TypeId};
use std::sync::OnceLock;

use crate::state::encoding::{Packed, Range, count};

/// Rust has no static for each type, so the lists hang in one chain, which is read without a lock.
struct Link {
    of: TypeId,
    values: Box<dyn Any + Send + Sync>,
    next: OnceLock<Box<Link>>,
}

#[inline]
pub(super) fn nth<T: Packed, R: Range>(rank: usize) -> T {
    T::unpack::<R>(&[T::unrank::<R>(rank as u64)], 0)
}

pub(crate) fn list<T: Packed, R: Range>() -> Vec<T> {
    (0..count::<T, R>() as usize).map(nth::<T, R>).collect()
}

/// `list`, made once and kept until the process ends.
#[inline]
pub(super) fn all<T: Packed, R: Range>() -> &'static [T] {
    let values = find(TypeId::of::<(T, R)>(), || Box::new(list::<T, R>()));
    values.downcast_ref::<Vec<T>>().expect("a list has the type that it is filed under")
}

fn find(of: TypeId, make: fn() -> Box<dyn Any + Send + Sync>) -> &'static (dyn Any + Send + Sync) {
    static FIRST: OnceLock<Box<Link>> = OnceLock::new();
    let mut place = &FIRST;
    loop {
        match place.get() {
            Some(link) if link.of == of => return &*link.values,
            Some(link) => place = &link.next,
            // Making a list may ask for another, and another thread may take this place first.
            None => _ = place.set(Box::new(Link { of, values: make(), next: OnceLock::new() })),
        }
    }
}
