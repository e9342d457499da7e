//! When a search makes guard diagrams, and when it uses them.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::truth_table::TruthTables;
use super::{Constant, Folding, GuardDiagram, Offsets, Sieve};
use crate::base::{Isa, LANES, lock, threads};
use crate::program::{Footprint, Program};

/// No footprint with more bits than this gets a guard diagram, since each further bit doubles the truth table.
const MOST_BITS: u32 = 20;
/// Diagrams need a block transposed. For each word of a state, that costs about as much as running this many instances.
const DIAGRAMS_A_WORD: usize = 2;
/// Running an instance costs at least as much as it does on this many lanes.
const FEWEST_LANES: usize = 96;
/// A diagram that assumes constants is made again whenever one of them ends, so its table must have fewer bits by this.
const BITS_FOR_REMAKING: u32 = 3;

/// The guard diagrams of a search.
#[derive(Default)]
pub(crate) struct GuardDiagrams {
    /// One for each instance, once any has been tried.
    diagrams: Vec<Option<GuardDiagram>>,
    sieves: Vec<Sieve>,
    count: usize,
    folding: Folding,
    /// For each word, the bits that they assume to be constant, and their values. It is empty if they assume nothing.
    constants: Vec<(u64, u64)>,
    is_forced: bool,
    /// Whether every instance has one that is declared.
    is_final: bool,
    /// Footprints with fewer bits than this have been tried.
    tried: u32,
    generation: u32,
}

impl GuardDiagrams {
    /// None yet. If `is_forced`, they will be made and used even where that cannot pay, as tests want.
    pub(crate) fn new(is_forced: bool) -> Self {
        GuardDiagrams { is_forced, ..Self::default() }
    }

    /// The same, but with those that a machine declares, which cost nothing to make.
    pub(crate) fn declared(program: &dyn Program, is_forced: bool) -> Self {
        let mut new = Self::new(is_forced);
        if program.footprints().iter().flatten().any(|footprint| footprint.arithmetic.is_some()) {
            (new.diagrams, new.generation) = (GuardDiagram::declared(program), 1);
            new.arrange(program.outline().words());
            new.is_final = new.count == new.diagrams.len();
        }
        new
    }

    /// It changes whenever the guard diagrams have.
    pub(crate) fn generation(&self) -> u32 {
        self.generation
    }

    pub(crate) fn all(&self) -> &[Option<GuardDiagram>] {
        &self.diagrams
    }

    /// One for each instance, if there are any diagrams.
    pub(crate) fn sieves(&self) -> &[Sieve] {
        &self.sieves
    }

    pub(crate) fn offsets(&self, instance: usize) -> Option<&Offsets> {
        self.diagrams.get(instance)?.as_ref()?.offsets.as_ref()
    }

    pub(crate) fn folding(&self) -> &Folding {
        &self.folding
    }

    /// Whether they are worth evaluating on a block of this size.
    #[inline(always)]
    pub(crate) fn pay_on(&self, lanes: usize) -> bool {
        let saved = self.count * lanes.max(FEWEST_LANES);
        self.count > 0 && (self.is_forced || saved >= DIAGRAMS_A_WORD * self.folding.words() * LANES)
    }

    /// Makes each diagram whose truth table has at most half as many rows as the `expanded` states so far.
    ///
    /// They will be used only on states that have these constants: for each word, a mask and the values of those bits.
    pub(crate) fn update(
        &mut self,
        program: &dyn Program,
        isa: Isa,
        expanded: u64,
        threads: usize,
        constants: &[(u64, u64)],
    ) {
        let bits = expanded.max(1).ilog2() + if self.is_forced { 8 } else { 0 };
        let affordable =
            bits.saturating_sub(if constants.is_empty() { 0 } else { BITS_FOR_REMAKING }).min(MOST_BITS + 1);
        if self.is_final || affordable <= self.tried && constants == self.constants {
            return;
        }
        let (old, tried) = (std::mem::replace(&mut self.constants, constants.to_vec()), self.tried);
        self.tried = tried.max(affordable);
        let at = |constants: &[(u64, u64)], word: usize| constants.get(word).copied().unwrap_or_default();
        let differing = |word| (at(&old, word).0 ^ at(constants, word).0) | (at(&old, word).1 ^ at(constants, word).1);
        let changed: Vec<u64> = (0..program.outline().words()).map(differing).collect();

        self.diagrams.resize_with(program.outline().instances(), || None);
        let (has_changed, affordable, generation) = (AtomicBool::new(false), self.tried, self.generation + 1);
        let instances = Mutex::new(self.diagrams.iter_mut().zip(program.footprints()).enumerate());
        threads::share(threads, 0..threads, |_| {
            let mut tables = TruthTables::new(program, isa, constants);
            for (instance, (diagram, footprint)) in std::iter::from_fn(|| lock(&instances).next()) {
                let Some(footprint) = footprint.as_ref().filter(|it| it.arithmetic.is_none()) else { continue };
                let is_stale = footprint.touched().iter().zip(&changed).any(|(bits, changed)| bits & changed != 0);
                let (due, kept) = if is_stale { (0..affordable, None) } else { (tried..affordable, diagram.take()) };
                let varying = |bits: fn(&Footprint) -> Vec<usize>| {
                    let mut bits = (!due.is_empty()).then(|| bits(footprint))?;
                    // An item of an empty array may lie beyond the state.
                    let is_inside = bits.iter().all(|&bit| bit < program.outline().bits);
                    bits.retain(|bit| at(constants, bit / 64).0 >> (bit % 64) & 1 == 0);
                    (is_inside && due.contains(&(bits.len() as u32))).then_some(bits)
                };
                let (all, guard) = (varying(Footprint::bits), varying(Footprint::guard_bits));
                has_changed.fetch_or(is_stale || all.is_some() || guard.is_some(), Ordering::Relaxed);
                let mut make = |bits: Option<Vec<usize>>, is_whole| {
                    let diagram = GuardDiagram::new(&mut tables, instance, &bits?, is_whole)?;
                    Some(GuardDiagram { assumed: constants_in(footprint, constants), generation, ..diagram })
                };
                *diagram = make(all, true).or_else(|| make(guard, false)).or(kept).or_else(|| {
                    let diagram = GuardDiagram::of_needed_bits(footprint, program.outline().bits)?;
                    has_changed.store(true, Ordering::Relaxed);
                    Some(GuardDiagram { generation, ..diagram })
                });
            }
        });
        self.arrange(changed.len());
        self.generation += u32::from(has_changed.into_inner());
    }

    fn arrange(&mut self, words: usize) {
        self.count = self.diagrams.iter().flatten().count();
        Folding::arrange(&mut self.diagrams, words);
        self.folding = Folding::of(&self.diagrams, words);
        self.sieves =
            self.diagrams.iter().map(|it| it.as_ref().and_then(GuardDiagram::sieve).unwrap_or_default()).collect();
    }
}

fn constants_in(footprint: &Footprint, constants: &[(u64, u64)]) -> Vec<Constant> {
    let own = footprint.touched().iter().zip(constants).enumerate();
    let own = own.map(|(word, (bits, (mask, values)))| Constant { word, mask: mask & bits, values: values & bits });
    own.filter(|constant| constant.mask != 0).collect()
}
