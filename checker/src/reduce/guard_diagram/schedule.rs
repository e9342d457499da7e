//! When a search makes guard diagrams, and when it uses them.

use std::sync::atomic::{AtomicBool, Ordering};

use super::GuardDiagram;
use crate::base::{Isa, LANES, threads};
use crate::program::Program;

/// No footprint with more bits than this gets a guard diagram, since each further bit doubles the truth table.
const MOST_BITS: u32 = 20;
/// Diagrams need a block transposed. For each word of a state, that costs about as much as running this many instances.
const DIAGRAMS_A_WORD: usize = 2;

/// The guard diagrams of a search.
#[derive(Default)]
pub(crate) struct GuardDiagrams {
    /// One for each instance, once any has been tried.
    diagrams: Vec<Option<GuardDiagram>>,
    count: usize,
    is_forced: bool,
    /// Footprints with fewer bits than this have been tried.
    tried: u32,
    generation: u32,
}

impl GuardDiagrams {
    /// None yet. If `is_forced`, they will be made and used even where that cannot pay, as tests want.
    pub(crate) fn new(is_forced: bool) -> Self {
        GuardDiagrams { is_forced, ..Self::default() }
    }

    /// It changes whenever the guard diagrams have.
    pub(crate) fn generation(&self) -> u32 {
        self.generation
    }

    pub(crate) fn all(&self) -> &[Option<GuardDiagram>] {
        &self.diagrams
    }

    /// Whether they are worth evaluating on a block of this size.
    #[inline(always)]
    pub(crate) fn pay_on(&self, lanes: usize, words: usize) -> bool {
        self.count > 0 && (self.is_forced || self.count * lanes >= DIAGRAMS_A_WORD * words * LANES)
    }

    /// Makes each diagram whose truth table has at most half as many rows as the `expanded` states so far.
    pub(crate) fn update(&mut self, program: &dyn Program, isa: Isa, expanded: u64, threads: usize) {
        let affordable = (expanded.max(1).ilog2() + if self.is_forced { 8 } else { 0 }).min(MOST_BITS + 1);
        if affordable <= self.tried {
            return;
        }
        self.diagrams.resize_with(program.outline().instances(), || None);
        let is_due = |bits: &Vec<usize>| {
            // An item of an empty array may lie beyond the state.
            (self.tried..affordable).contains(&(bits.len() as u32))
                && bits.iter().all(|&bit| bit < program.outline().bits)
        };
        let has_changed = AtomicBool::new(false);
        threads::share(
            threads,
            self.diagrams.iter_mut().zip(program.footprints()).enumerate(),
            |(instance, (diagram, footprint))| {
                let Some(footprint) = footprint else { return };
                let (all, guard) = (Some(footprint.bits()).filter(is_due), Some(footprint.guard_bits()).filter(is_due));
                has_changed.fetch_or(all.is_some() || guard.is_some(), Ordering::Relaxed);
                let whole = all.and_then(|bits| GuardDiagram::of_rule(program, isa, instance, &bits));
                *diagram = whole.or(diagram.take()).or_else(|| GuardDiagram::of_guard(program, isa, instance, &guard?));
            },
        );
        self.count = self.diagrams.iter().flatten().count();
        self.generation += u32::from(has_changed.into_inner());
        self.tried = affordable;
    }
}
