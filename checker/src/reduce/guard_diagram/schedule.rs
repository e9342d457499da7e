//! When a search makes sieves, and what a worker needs to use them.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Planes, Sieve, Sifted, Values};
use crate::base::column::LANES;
use crate::base::simd::LaneSet;
use crate::base::threads;
use crate::engine::options::Options;
use crate::program::Program;
use crate::store::frontier::Block;

/// No footprint with more bits than this gets a sieve.
const MOST_BITS: u32 = 20;
/// Turning one word of a block on its side costs about as much as running this many instances.
const SIEVES_A_WORD: usize = 2;

/// The sieves of a search.
#[derive(Default)]
pub(crate) struct Sieves {
    /// One for each instance, once any has been tried.
    sieves: Vec<Option<Sieve>>,
    count: usize,
    is_forced: bool,
    /// Footprints with fewer bits than this have been tried.
    tried: u32,
    generation: u32,
}

impl Sieves {
    /// It changes whenever the sieves have.
    pub(crate) fn generation(&self) -> u32 {
        self.generation
    }

    pub(crate) fn all(&self) -> &[Option<Sieve>] {
        &self.sieves
    }

    /// Makes those that cost less than half of what their instances have cost on `expanded` states.
    pub(crate) fn update(&mut self, program: &dyn Program, expanded: u64, options: &Options) {
        self.is_forced = options.tuning.always_sifts;
        let affordable = (expanded.max(1).ilog2() + if self.is_forced { 8 } else { 0 }).min(MOST_BITS + 1);
        if expanded < options.tuning.states_to_sift || affordable <= self.tried {
            return;
        }
        self.sieves.resize_with(program.outline().instances(), || None);
        let is_due = |bits: &Vec<usize>| {
            // An item of an empty array may lie beyond the state.
            (self.tried..affordable).contains(&(bits.len() as u32))
                && bits.iter().all(|&bit| bit < program.outline().bits)
        };
        let has_changed = AtomicBool::new(false);
        threads::share(options.threads_for(expanded), self.sieves.iter_mut().enumerate(), |(instance, sieve)| {
            let Some(footprint) = program.footprint(instance) else { return };
            let (all, guard) = (Some(footprint.bits()).filter(is_due), Some(footprint.guard_bits()).filter(is_due));
            has_changed.fetch_or(all.is_some() || guard.is_some(), Ordering::Relaxed);
            let whole = all.and_then(|bits| Sieve::of_rule(program, options.isa, instance, &bits));
            *sieve = whole.or(sieve.take()).or_else(|| Sieve::of_guard(program, options.isa, instance, &guard?));
        });
        self.count = self.sieves.iter().flatten().count();
        self.generation += u32::from(has_changed.into_inner());
        self.tried = affordable;
    }
}

pub(crate) struct Sifter {
    planes: Planes,
    values: Box<Values>,
    /// The lanes of the block that is loaded, if one is.
    lanes: Option<LaneSet>,
}

impl Sifter {
    pub(crate) fn new(words: usize) -> Self {
        Sifter { planes: Planes::new(words), values: Box::new(Values::new()), lanes: None }
    }

    /// Takes up a block, if that will pay.
    #[inline(always)]
    pub(crate) fn load(&mut self, sieves: &Sieves, block: &Block, words: usize) {
        let pays = sieves.is_forced || sieves.count * block.lanes >= SIEVES_A_WORD * words * LANES;
        self.lanes = pays.then(|| LaneSet::first(block.lanes));
        if pays {
            self.planes.load(block.states(words));
        }
    }

    #[inline(always)]
    pub(crate) fn sift(&mut self, sieves: &Sieves, instance: usize) -> Option<Sifted> {
        let lanes = self.lanes?;
        Some(sieves.sieves[instance].as_ref()?.sift(&self.planes, lanes, &mut self.values))
    }
}
