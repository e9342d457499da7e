//! The exact set of visited states: shards that one thread owns at a time, or a bitmap table that all threads share.
//!
//! The set starts as *shards*: hash tables that each take the states whose hash begins with certain bits. One thread
//! locks a shard for a whole batch of states, so that lookups need no atomic operations and can be prefetched. Unlike a
//! fixed owner for each shard, that needs no barrier within a level, and a slow thread holds up only the shard in its
//! hands.
//!
//! Many states differ only in a short run of bits, called the *window*, because the parts of a protocol vary almost
//! independently. The *bitmap table* stores such states in one entry, called a *leaf*: the bits outside the window, and
//! a bitmap with one bit for each value of the window. A leaf of 16 or 32 bytes commonly holds 15 to 60 states, so most
//! lookups hit a cache. The set moves to that form when a sample shows that it is smaller. Both forms hold whole
//! states, so neither can lose one.
//!
//! Wide states are *compressed*: a tree turns each into one word, and a second set, of either form, holds those words.

mod batch;
mod bitmap_table;
mod bucket;
mod compression;
mod form;
mod leaf_table;
mod loader;
mod lookups;
mod membership;
mod narrow;
mod numbering;
mod probing;
mod quotient;
mod sizing;
mod table_handles;
mod wide;
mod window;
mod write_lock;

use std::sync::{Arc, Mutex, MutexGuard};

pub(crate) use batch::{Answers, Batch};
pub(crate) use bitmap_table::BitmapTable;
pub(crate) use compression::Compressed;
pub(crate) use form::Forms;
pub(crate) use lookups::Lookups;
pub(crate) use window::Window;

use crossbeam_utils::CachePadded;

use super::tree::Tree;
use crate::base::{Budget, Isa, OutOfMemory, lock, try_lock};
use compression::Schedule;
use form::Review;
use narrow::Narrow;
use sizing::Sizing;
use wide::Wide;

/// Each shard grows alone, so with this many, growth adds little to the peak. More would be slow to fill huge pages.
const FEWEST_SHARDS: usize = 8;
const MOST_SHARDS: usize = 256;
/// How many lookups ahead a cache line is requested.
const AHEAD: usize = 32;
/// Odd constants with no pattern in their bits: the fractional parts of the golden ratio and of pi.
const MULTIPLIERS: [u64; 2] = [0x9E37_79B9_7F4A_7C15, 0x243F_6A88_85A3_08D3];
/// Each times its multiplier is one, modulo `2^64`.
const INVERSES: [u64; 2] = [0xF1DE_83E1_9937_733D, 0xFBF0_7FAC_8BAA_8F5B];

pub(crate) struct Visited {
    bits: usize,
    /// The most threads that will use it at once.
    threads: usize,
    /// If there is one, the shards are empty.
    bitmap_table: Option<BitmapTable>,
    /// How many states it must hold before its leaves are counted again, and before it is sampled again.
    next_count: u64,
    next_review: (u64, Review),
    /// Whether there was no room to move back to shards, which is then not tried again.
    is_stuck: bool,
    /// If there is this, there is no bitmap table, and the shards have only the states that have no root.
    compressed: Option<Box<Compressed>>,
    schedule: Schedule,
    budget: Arc<Budget>,
    router: Router,
    shards: Vec<CachePadded<Mutex<Shard>>>,
}

impl Visited {
    pub(crate) fn new(bits: usize, threads: usize, budget: &Arc<Budget>) -> Self {
        let shards = (4 * threads).next_power_of_two().clamp(FEWEST_SHARDS, MOST_SHARDS);
        let shard_bits = shards.ilog2();
        // Zeros pad a tiny state, so that a key has bits left once its shard is chosen.
        let router = Router { bits: bits.clamp(shard_bits as usize + 2, 64) as u32, shard_bits };
        let shard = |_| {
            let sizing = Sizing { shards, budget: Arc::clone(budget) };
            CachePadded::new(Mutex::new(match bits {
                ..=64 => Shard::Narrow(Narrow::new(router.bits - shard_bits, sizing)),
                _ => Shard::Wide(Wide::new(bits.div_ceil(64), sizing)),
            }))
        };
        let shards = (0..shards).map(shard).collect();
        Visited {
            bits,
            threads,
            bitmap_table: None,
            next_count: 0,
            next_review: (0, Review::Usual),
            is_stuck: false,
            compressed: None,
            schedule: Schedule::default(),
            budget: Arc::clone(budget),
            router,
            shards,
        }
    }

    /// The bitmap table, if the set has taken that form. Its shards must then not be used.
    #[inline(always)]
    pub(crate) fn bitmap_table(&self) -> Option<&BitmapTable> {
        self.bitmap_table.as_ref()
    }

    #[inline(always)]
    pub(crate) fn compressed(&self) -> Option<&Compressed> {
        self.compressed.as_deref()
    }

    pub(crate) fn tree(&self) -> Option<&Tree> {
        self.compressed().map(|compressed| &compressed.tree)
    }

    /// Whether it takes each successor with its parent, as shards of whole states do.
    pub(crate) fn wants_parents(&self) -> bool {
        self.bitmap_table.is_none() && self.compressed.is_none()
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> usize {
        self.bits.div_ceil(64).max(1)
    }

    pub(crate) fn router(&self) -> Router {
        self.router
    }

    pub(crate) fn shards(&self) -> usize {
        self.shards.len()
    }

    /// Waits to own a shard.
    pub(crate) fn own(&self, shard: usize) -> MutexGuard<'_, Shard> {
        lock(&self.shards[shard])
    }

    pub(crate) fn try_own(&self, shard: usize) -> Option<MutexGuard<'_, Shard>> {
        try_lock(&self.shards[shard])
    }

    /// Grows the shards ahead of a load. Keys that come in the order of a larger table would pile up in a smaller one.
    pub(crate) fn make_room(&self, states: usize) -> Result<(), OutOfMemory> {
        (0..self.shards()).try_for_each(|shard| match &mut *self.own(shard) {
            Shard::Narrow(keys) => keys.make_room(states / self.shards()),
            Shard::Wide(_) => Ok(()),
        })
    }

    /// Gives back the whole states of one of so many parts, in no fixed order. Each state is in one part.
    fn for_each_state(&self, part: usize, parts: usize, mut visit: impl FnMut(&[u64])) {
        self.bitmap_table.iter().for_each(|table| table.for_each_state(part, parts, &mut visit));
        (part..self.shards()).step_by(parts).for_each(|shard| self.for_each_state_in(shard, &mut visit));
    }

    #[inline(always)]
    pub(crate) fn for_each_state_in(&self, shard: usize, mut visit: impl FnMut(&[u64])) {
        let router = self.router;
        match &*self.own(shard) {
            Shard::Narrow(keys) => keys.for_each_key(
                #[inline(always)]
                |key| visit(&[router.narrow_state(shard, key)]),
            ),
            Shard::Wide(states) => states.states().for_each(visit),
        }
    }
}

pub(crate) enum Shard {
    Narrow(Narrow),
    Wide(Wide),
}

impl Shard {
    /// Starts to load what a short batch of one-word states will need.
    pub(crate) fn request(&self, batch: &Batch) {
        if let Shard::Narrow(shard) = self {
            shard.request(batch);
        }
    }

    /// Adds a batch and tells which of its rows were new. After an error the shard must not be trusted.
    pub(crate) fn admit(&mut self, isa: Isa, batch: &Batch, answers: &mut Answers) -> Result<(), OutOfMemory> {
        answers.reset(batch.len())?;
        match self {
            Shard::Narrow(shard) => shard.admit(isa, batch, answers),
            Shard::Wide(shard) => shard.admit(isa, batch, answers),
        }
    }
}

/// Gives each state a shard, and a key within it whose meaningful bits are at the top.
#[derive(Clone, Copy)]
pub(crate) struct Router {
    bits: u32,
    shard_bits: u32,
}

impl Router {
    #[inline(always)]
    pub(crate) fn route(self, words: usize, state: impl Iterator<Item = u64>) -> (usize, u64) {
        self.split(self.hash(words, state))
    }

    /// What `split` turns into a shard and a key.
    #[inline(always)]
    pub(crate) fn hash(self, words: usize, mut state: impl Iterator<Item = u64>) -> u64 {
        // The key of a wide state only says where to look: the shard compares whole states.
        if words == 1 { self.narrow(state.next().unwrap_or(0)) } else { mix(state) }
    }

    /// Each step is a bijection on `bits`-bit integers, so the shard and key together are the state.
    #[inline(always)]
    fn narrow(self, state: u64) -> u64 {
        let unused = 64 - self.bits;
        debug_assert_eq!(state << unused >> unused, state, "a state is wider than its model says");
        let mixed = state.wrapping_mul(MULTIPLIERS[0] << unused);
        let mixed = mixed ^ (mixed >> (self.bits / 2) & u64::MAX << unused);
        mixed.wrapping_mul(MULTIPLIERS[1])
    }

    /// Undoes `route` for a state of one word.
    #[inline(always)]
    pub(crate) fn narrow_state(self, shard: usize, key: u64) -> u64 {
        let unused = 64 - self.bits;
        let mixed = ((shard as u64) << (64 - self.shard_bits) | key >> self.shard_bits).wrapping_mul(INVERSES[1]);
        let (mixed, half) = (mixed >> unused, self.bits / 2);
        // An odd width leaves one bit after two halves.
        (mixed ^ mixed >> half ^ mixed >> half >> half).wrapping_mul(INVERSES[0]) << unused >> unused
    }

    #[inline(always)]
    pub(crate) fn split(self, mixed: u64) -> (usize, u64) {
        ((mixed >> (64 - self.shard_bits)) as usize, mixed << self.shard_bits)
    }
}

/// A hash of some words, whose top bits are the best.
#[inline(always)]
fn mix(words: impl Iterator<Item = u64>) -> u64 {
    let mixed = words.fold(MULTIPLIERS[1], |mixed, word| {
        let product = u128::from(mixed ^ word) * u128::from(MULTIPLIERS[0]);
        product as u64 ^ (product >> 64) as u64
    });
    mixed.wrapping_mul(MULTIPLIERS[1])
}

#[cfg(test)]
mod tests;
