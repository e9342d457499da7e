//! Namesakes of std's items, for `namesakes` to import. The macro does not read this file for the models there.

use std::ops::Deref;

use statepack::prelude::*;

/// The slots in use, in place of all of them.
pub trait Slots {
    fn len(&self) -> usize;
    fn contains(&self, wanted: bool) -> bool;
    fn iter(&self) -> std::iter::Take<std::slice::Iter<'_, Option<bool>>>;
    fn fill(&mut self, item: Option<bool>);
}

impl Slots for [Option<bool>; 3] {
    fn len(&self) -> usize {
        self.as_slice().iter().flatten().count()
    }

    fn contains(&self, wanted: bool) -> bool {
        self[0] == Some(wanted)
    }

    fn iter(&self) -> std::iter::Take<std::slice::Iter<'_, Option<bool>>> {
        self.as_slice().iter().take(1)
    }

    fn fill(&mut self, item: Option<bool>) {
        self[1] = item;
    }
}

#[protocol]
pub enum Lock {
    Shared,
    Some(bool),
    None,
}

impl Lock {
    pub fn is_some(&self) -> bool {
        *self == Lock::Shared
    }
}

#[protocol]
pub struct Inner {
    pub on: bool,
}

#[protocol]
pub struct Outer {
    pub on: bool,
    pub inner: Inner,
}

impl Deref for Outer {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.inner
    }
}

#[protocol]
impl Inner {
    pub fn new(on: bool) -> Self {
        Inner { on }
    }

    pub fn default() -> Self {
        Inner { on: true }
    }

    pub fn clone(&self) -> Self {
        Inner { on: !self.on }
    }

    pub fn is_lit(&self) -> bool {
        self.on
    }

    #[allow(dead_code, reason = "it is private, so that callers reach the trait's")]
    fn level(&self) -> bool {
        self.on
    }
}

pub trait Level {
    fn level(&self) -> bool;
}

impl Level for Inner {
    fn level(&self) -> bool {
        !self.on
    }
}

pub trait Lit {
    fn is_lit(&self) -> bool;
}

impl Lit for Inner {
    fn is_lit(&self) -> bool {
        !Inner::is_lit(self)
    }
}

/// Functions that return what those of other types do.
pub struct Factory;

impl Factory {
    pub fn new(number: u8) -> Inner {
        Inner { on: number > 9 }
    }

    pub fn from(on: bool) -> u8 {
        if on { 7 } else { 9 }
    }

    pub fn default() -> u8 {
        panic!("there is none")
    }

    pub fn all() -> impl Iterator<Item = Id<3>> {
        Id::all().skip(1)
    }
}

pub mod reversed {
    pub struct Id;

    impl Id {
        pub fn new(index: usize) -> statepack::Id<3> {
            statepack::Id::new(2 - index)
        }
    }
}

macro_rules! unlike {
    ($value:expr, $pattern:pat) => {
        !std::matches!($value, $pattern)
    };
}
pub(crate) use unlike as matches;

/// A method that std has only for signed integers.
pub trait Ring {
    fn abs(self) -> Self;
}

impl Ring for u8 {
    fn abs(self) -> u8 {
        self.min(self.wrapping_neg())
    }
}

/// It comes before `Fifo::is_full(&self)`, and no macro can tell.
pub trait Crowded {
    fn is_full(self) -> bool;
}

impl Crowded for Fifo<bool, 3> {
    fn is_full(self) -> bool {
        self.len() >= 2
    }
}
