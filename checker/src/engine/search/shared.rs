//! What the workers share for the whole search.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::changes::Baseline;
use super::findings::{Findings, SharedFindings};
use super::tables::Tables;
use crate::base::Budget;
use crate::engine::options::{Options, deadline_after};
use crate::engine::progress::Reporter;
use crate::program::{Arithmetic, Footprint, Program, Property};
use crate::reduce::{GuardDiagrams, Origins, Precedence};
use crate::store::{Block, Outlook, Subtree, Tree, Visited};

/// Guard diagrams come sooner by a factor of one for so many instances, up to the most.
const FEW_INSTANCES: u64 = 32;
const MOST_HASTE: u64 = 8;

pub(super) struct Shared<'a> {
    pub(super) program: &'a dyn Program,
    pub(super) options: &'a Options,
    pub(super) words: usize,
    /// False when the search only repeats an earlier one, to rebuild a trace.
    pub(super) is_checking: bool,
    pub(super) properties: &'a [Property],
    pub(super) baseline: Baseline,
    /// Set once lookups are skipped, and in a cluster from the start.
    pub(super) precedence: Option<Precedence<'a>>,
    /// Whether that rests on there being no fault.
    assumes_no_fault: bool,
    /// Whether each instance may have escaped or faulted in some state.
    has_escaped: Vec<AtomicBool>,
    /// That of each instance, once the search relies on it.
    pub(super) arithmetic: &'a [Arithmetic],
    pub(super) diagrams: GuardDiagrams,
    /// Set while they take the steps from the roots in the visited set.
    pub(super) tables: Option<Tables>,
    /// In a cluster, whether the lowered code of each instance is sure to leave a state with its owner.
    pub(super) staying: Vec<bool>,
    pub(super) deadline: Option<Instant>,
    pub(super) reporter: Reporter,
    pub(super) visited: Visited,
    /// While the visited set has a tree, the part of it that each instance needs, if its footprint tells.
    pub(super) subtrees: Vec<Option<Subtree>>,
    /// The bits that are the same in all compressed states, with their values.
    constants: Vec<(u64, u64)>,
    pub(super) findings: SharedFindings,
}

impl<'a> Shared<'a> {
    pub(super) fn new(
        program: &'a dyn Program,
        options: &'a Options,
        properties: Option<&'a [Property]>,
        budget: &Arc<Budget>,
    ) -> Self {
        let outline = program.outline();
        let staying = options.peers.partition.as_ref().map(|own| {
            let stays = |it: &Option<Footprint>| it.as_ref().is_some_and(|it| !it.may_write(own.deciding_bits()));
            options.reductions.stored_footprints(program).iter().map(stays).collect()
        });
        Shared {
            program,
            options,
            words: outline.words(),
            is_checking: properties.is_some(),
            properties: properties.unwrap_or_default(),
            baseline: Baseline::default(),
            // Members begin to skip at different levels, and each must know the lowest instance for the others' sake.
            precedence: (staying.is_some() && options.reductions.may_skip_commuting())
                .then(|| Precedence::new(program, &[])),
            assumes_no_fault: false,
            // A member of a cluster does not see what happened in the parents that others hold.
            has_escaped: (0..outline.instances()).map(|_| staying.is_some().into()).collect(),
            arithmetic: &[],
            tables: None,
            diagrams: GuardDiagrams::declared(program, options.tuning.forces_diagrams),
            staying: staying.unwrap_or_default(),
            deadline: deadline_after(options.timeout),
            reporter: Reporter::new(&options.hooks, budget),
            visited: Visited::new(outline.bits, options.threads, budget),
            subtrees: Vec::new(),
            constants: Vec::new(),
            findings: SharedFindings::new(Findings::none(outline)),
        }
    }

    /// Lets the visited set take or leave a tree. `frontier` must have every compressed block.
    pub(super) fn review_tree(&mut self, states: u64, frontier: [&mut Vec<Block>; 2]) {
        let Shared { program, options, visited, .. } = self;
        // Members of a cluster send each other whole states.
        let footprints =
            if options.peers.partition.is_none() { options.reductions.stored_footprints(*program) } else { &[] };
        if !visited.review_tree(states, frontier, options.tuning.forms, options.isa) {
            return;
        }
        let subtrees = |tree: &Tree| footprints.iter().map(|it| it.as_ref().map(|it| tree.subtree_of(it))).collect();
        self.subtrees = visited.tree().map_or(Vec::new(), subtrees);
    }

    /// Ranks the instances if a level `wants_origins`, and returns whether it may keep them.
    pub(super) fn update_precedence(&mut self, wants_origins: bool) -> bool {
        if self.assumes_no_fault && self.findings.has_fault() {
            // The frontier's origins may name the lowest instance of this order, so the next order starts a level later.
            (self.precedence, self.assumes_no_fault) = (None, false);
        } else if wants_origins && self.precedence.is_none() {
            let all = (!self.findings.has_fault()).then(|| self.program.arithmetic()).flatten();
            (self.assumes_no_fault, self.arithmetic) = (all.is_some(), all.unwrap_or(self.arithmetic));
            self.precedence = Some(Precedence::new(self.program, all.unwrap_or_default()));
        } else {
            return wants_origins;
        }
        self.tables.iter_mut().for_each(|tables| tables.skip_by(self.precedence.as_ref()));
        self.precedence.is_some()
    }

    /// Makes the guard diagrams that are due. With a tree, they hold only for the compressed states so far.
    pub(super) fn update_diagrams(&mut self, expanded: u64) {
        let Shared { program, options, visited, constants, .. } = self;
        match visited.tree().filter(|_| options.reductions.may_assume_constants()) {
            Some(tree) => tree.constant_bits(constants),
            None => constants.clear(),
        }
        // The more instances there are, the sooner running them all costs more than making the diagrams.
        let haste = (program.outline().instances() as u64 / FEW_INSTANCES).clamp(1, MOST_HASTE);
        // Diagrams that exist may assume what is no longer true.
        if expanded.saturating_mul(haste) >= options.tuning.states_for_diagrams
            || visited.tree().is_some()
            || self.diagrams.generation() > 0
        {
            self.diagrams.update(*program, options.isa, expanded, options.threads_for(expanded), constants);
        }
    }

    /// The origins of the compressed states in which the successors by an instance need no lookup.
    #[inline(always)]
    pub(super) fn origins_skipping(&self, instance: usize) -> Origins<'_> {
        self.precedence.as_ref().map_or(Origins::default(), |order| order.origins_skipping(instance))
    }

    pub(super) fn note_escape(&self, instance: usize) {
        // It is read first, so that it stays in every core's cache.
        if !self.has_escaped[instance].load(Relaxed) {
            self.has_escaped[instance].store(true, Relaxed);
        }
    }

    /// Whether an instance that is skipped in a state is sure to neither escape nor fault there: see `skipping.rs`.
    #[inline(always)]
    pub(super) fn acts_as_in_parents(&self, instance: usize) -> bool {
        self.precedence.as_ref().is_some_and(|order| order.skips_by_footprint(instance))
            && !self.has_escaped[instance].load(Relaxed)
    }

    pub(super) fn outlook(&self) -> Outlook {
        let goals = self.properties.iter().filter(|property| property.meaning().is_proved_by_evidence());
        let awaited =
            goals.flat_map(|goal| goal.checks.clone()).map(|check| self.findings.wants_witness(check, u64::MAX));
        awaited.max().map_or(Outlook::NoTrace, |any| if any { Outlook::Awaited } else { Outlook::Found })
    }

    /// The instance to credit with a successor when nothing may be skipped after it.
    pub(super) fn lowest_instance(&self) -> usize {
        self.precedence.as_ref().map_or(0, Precedence::lowest)
    }
}
