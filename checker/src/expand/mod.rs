//! The one loop that fires rules on a block of states, and then checks properties on it.
//!
//! Searches, random walks, liveness and the rebuilding of traces all run it. Each brings a [`Visitor`] that says what
//! to do with the results.

mod constraints;
mod images;
mod steps;
mod visitor;

use std::ops::ControlFlow;

pub(crate) use constraints::CutOff;
pub(crate) use visitor::{Fired, Successors, Visitor};

use crate::base::{Column, FastPath, Isa, LANES, LaneSet, Portable, Vectors, with_narrow_vectors};
use crate::compare::Sampler;
use crate::program::{FAULT, NO, Program, Property, Scope, Site, Tally, YES};
use crate::reduce::stubborn::Selector;
use crate::reduce::{GuardDiagram, GuardDiagrams, Prediction, Predictor, Reducer, Reductions, keeps_to_footprint};
use crate::state::encoding::bits;
use crate::store::{Block, Subtree};
use constraints::{Cutter, Steps};
use steps::StepChecker;

/// A footprint is small if a state has this many times its words.
const SMALL_PART: usize = 4;

/// One thread's means to expand blocks.
pub(crate) struct Expander<'a> {
    program: &'a dyn Program,
    isa: Isa,
    /// The rule of each instance.
    rules: Vec<usize>,
    properties: &'a [Property],
    needs_dead_ends: bool,
    steps: Option<Box<StepChecker<'a>>>,
    cutter: Option<Box<Cutter>>,
    /// For those two, the bits that the instance in hand has changed.
    changed: Vec<u64>,
    /// Draws the states in which lowered code is compared with the plain methods.
    pub(crate) sampler: Option<Box<Sampler>>,
    pub(crate) reducer: Option<Reducer>,
    /// Set if each state fires only a stubborn set.
    pub(crate) selector: Option<Box<Selector<'a>>>,
    /// Made when guard diagrams are first used.
    predictor: Option<Box<Predictor>>,
    /// A bit for each instance that must be tried on the block.
    sifted: Vec<u64>,
    /// The lanes that a guard diagram lets through, packed together.
    picked: Block,
    to: Vec<Column>,
    marks: Column,
}

impl<'a> Expander<'a> {
    /// One that only fires rules.
    pub(crate) fn new(program: &'a dyn Program, isa: Isa, reductions: &Reductions) -> Self {
        let rules = program.outline().rules.iter().enumerate();
        Expander {
            program,
            isa,
            rules: rules.flat_map(|(number, rule)| rule.instances.clone().map(move |_| number)).collect(),
            properties: &[],
            needs_dead_ends: false,
            steps: None,
            cutter: None,
            changed: Vec::new(),
            sampler: None,
            reducer: reductions.reducer(program, isa),
            selector: None,
            predictor: None,
            sifted: Vec::new(),
            picked: Block::scratch(0),
            to: vec![Column::ZERO; program.outline().words()],
            marks: Column::ZERO,
        }
    }

    /// One that also checks these properties and cuts off the steps that fail a constraint. It has a sampler if `is_compared`.
    pub(crate) fn checking(self, properties: &'a [Property], is_compared: bool) -> Self {
        let needs_dead_ends = properties.iter().any(|property| property.meaning().scope == Scope::DeadEnds);
        let sampler = is_compared.then(|| Sampler::new(self.program.outline()));
        let cutter = Cutter::new(self.program);
        Expander { properties, needs_dead_ends, sampler, cutter, ..self.checking_steps(properties, is_compared) }
    }

    /// One that expands each state by a stubborn set, if there is a plan for them.
    pub(crate) fn selecting(self, reductions: &Reductions) -> Self {
        Expander {
            selector: reductions.stubborn.as_ref().map(|plan| Selector::new(plan, self.program, self.isa)),
            ..self
        }
    }

    /// One that finds out whether those of the properties that are about steps hold, and tells no visitor.
    pub(crate) fn checking_steps(self, properties: &[Property], is_compared: bool) -> Self {
        Expander { steps: StepChecker::new(self.program, self.isa, properties, is_compared), ..self }
    }

    /// Whether they all held in the last block, or `None` if it did not check any.
    pub(crate) fn steps_hold(&self) -> Option<bool> {
        self.steps.as_ref().map(|steps| steps.all_hold())
    }

    /// Hands over some of the successors that have been cut off, as they would be stored. Returns whether there were any.
    pub(crate) fn take_cut_off(&mut self, cut: &mut CutOff) -> bool {
        let has_any = self.cutter.as_mut().is_some_and(|cutter| cutter.take(cut));
        if let Some(reducer) = self.reducer.as_mut().filter(|_| has_any) {
            let lanes = LaneSet::first(cut.block.lanes);
            reducer.reduce(cut.block.states_mut(self.to.len()), lanes);
        }
        has_any
    }

    /// Runs the checks that apply to such successors.
    #[inline(never)]
    pub(crate) fn check_cut_off(&mut self, cut: &CutOff, visitor: &mut impl Visitor) {
        let properties = self.properties.iter().filter(|property| property.meaning().reaches_past_constraints());
        with_narrow_vectors!(self.isa, |vectors| self.check(
            vectors,
            properties,
            &cut.block,
            LaneSet::default(),
            visitor
        ));
    }

    /// Whether it has a check or a reduction that reads more states than the dead ends.
    pub(crate) fn reads_every_state(&self) -> bool {
        self.selector.is_some() || self.properties.iter().any(|property| property.meaning().scope != Scope::DeadEnds)
    }

    pub(crate) fn needs_dead_ends(&self) -> bool {
        self.needs_dead_ends
    }

    /// Checks every property on a block whose instances have been fired in another way. None may be about steps.
    #[inline(never)]
    pub(crate) fn check_block(&mut self, block: &Block, dead_ends: LaneSet, visitor: &mut impl Visitor) {
        with_narrow_vectors!(self.isa, |vectors| self.check(
            vectors,
            self.properties.iter(),
            block,
            dead_ends,
            visitor
        ));
    }

    /// Fires every instance on a block, and checks every property.
    #[inline(always)]
    pub(crate) fn expand(
        &mut self,
        vectors: impl Vectors,
        block: &Block,
        diagrams: Option<&GuardDiagrams>,
        visitor: &mut impl Visitor,
    ) {
        self.expand_by_parts(vectors, block, diagrams, &[], visitor);
    }

    /// The same, but an instance that has a subtree runs on the words in it, unless a lane escapes. Successors must be
    /// stored as they are.
    #[inline(always)]
    pub(crate) fn expand_by_parts(
        &mut self,
        vectors: impl Vectors,
        block: &Block,
        diagrams: Option<&GuardDiagrams>,
        subtrees: &[Option<Subtree>],
        visitor: &mut impl Visitor,
    ) {
        let (diagrams, mut sifted) = (diagrams.filter(|it| it.pay_on(block.lanes)), std::mem::take(&mut self.sifted));
        self.sift(block, diagrams, &mut sifted);
        self.program.sift((block.lanes, block.states(self.to.len())), &mut sifted);
        if let Some(selector) = &mut self.selector {
            selector.sift((block.lanes, block.states(self.to.len())), &mut sifted);
        }
        let instances = bits::positions(&sifted);
        if self.steps.is_some() {
            self.start_steps(block);
        }
        let dead_ends =
            self.fire(vectors, block, instances, diagrams.map_or(&[], GuardDiagrams::all), subtrees, visitor);
        self.sifted = sifted;
        if let Some(steps) = &mut self.steps {
            steps.finish(block.states(self.to.len()));
        }
        self.check(vectors, self.properties.iter(), block, dead_ends, visitor);
    }

    #[inline(never)]
    fn start_steps(&mut self, block: &Block) {
        let (Some(steps), states) = (&mut self.steps, block.states(self.to.len())) else { return };
        with_narrow_vectors!(self.isa, |vectors| steps.start(vectors, block.lanes, states));
    }

    /// Has the steps of an instance checked, and then cut off. It is one copy of code that most models never run.
    #[inline(never)]
    fn inspect(&mut self, instance: usize, whole: &Block, picked: Option<&[u8]>) {
        let Expander { program, isa, steps: checker, cutter, changed, to, .. } = self;
        let block = if picked.is_some() { &self.picked } else { whole };
        let (from, lanes) = (block.states(to.len()), block.lanes);
        with_narrow_vectors!(*isa, |vectors| {
            changed.clear();
            for (from, to) in from.iter().zip(&*to) {
                changed.push(from.0[..lanes].iter().zip(&to.0).fold(0, |bits, (from, to)| bits | (from ^ to)));
            }
            let steps = Steps { instance, lanes, picked, from, changed };
            if let Some(checker) = checker.as_mut().filter(|_| changed.iter().any(|&bits| bits != 0)) {
                checker.inspect(vectors, &steps, to);
            }
            if let Some(cutter) = cutter {
                cutter.cut(vectors, *program, *isa, &steps, to);
            }
        });
    }

    /// Loads a block for the diagrams. Finds the instances that may be enabled in it or are due an example, with no
    /// branch on which they are.
    #[inline(always)]
    fn sift(&mut self, block: &Block, diagrams: Option<&GuardDiagrams>, sifted: &mut Vec<u64>) {
        sifted.clear();
        let Some(diagrams) = diagrams else {
            return sifted.extend(self.rules.chunks(64).map(|rules| bits::mask(rules.len())));
        };
        let (words, all) = (self.to.len(), LaneSet::first(block.lanes));
        let predictor = self.predictor.get_or_insert_with(|| Predictor::new(words));
        predictor.load_folded(block.states(words), block.lanes, diagrams.folding());
        for (k, sieves) in diagrams.sieves().chunks(64).enumerate() {
            let mut word = 0;
            for (bit, sieve) in sieves.iter().enumerate() {
                let site = Site::Instance(64 * k + bit);
                let is_due = self.sampler.as_ref().is_some_and(|it| it.wants(site, 0, block.lanes));
                word |= u64::from(predictor.may_pass(sieve, all) | is_due) << bit;
            }
            sifted.push(word);
        }
    }

    /// Fires some instances in turn. The rules run on the chosen instruction set, and the loop around them on none.
    pub(crate) fn for_each(
        &mut self,
        block: &Block,
        mut instances: impl Iterator<Item = usize>,
        mut visit: impl FnMut(Fired) -> ControlFlow<()>,
    ) {
        self.for_each_erased(block, &mut instances, &mut visit);
    }

    /// One copy of the loop serves all those callers, which shortens the build.
    #[inline(never)]
    fn for_each_erased(
        &mut self,
        block: &Block,
        instances: &mut dyn Iterator<Item = usize>,
        mut visit: &mut dyn FnMut(Fired) -> ControlFlow<()>,
    ) {
        self.fire(Portable, block, instances, &[], &[], &mut visit);
    }

    /// Returns the lanes in which none of the instances is enabled, if any property asks.
    #[inline(always)]
    fn fire(
        &mut self,
        vectors: impl Vectors,
        whole: &Block,
        instances: impl Iterator<Item = usize>,
        diagrams: &[Option<GuardDiagram>],
        subtrees: &[Option<Subtree>],
        visitor: &mut impl Visitor,
    ) -> LaneSet {
        let (words, all, mut list) = (self.to.len(), LaneSet::first(whole.lanes), [0; LANES + 8]);
        let mut dead_ends = if self.needs_dead_ends { all } else { LaneSet::default() };
        let is_inspected = self.steps.is_some() || self.cutter.is_some();
        for instance in instances {
            let (rule, site, mut picked) = (self.rules[instance], Site::Instance(instance), None);
            let is_watched = is_inspected
                && (self.steps.as_ref().is_some_and(|steps| steps.watches(instance))
                    || self.cutter.as_ref().is_some_and(|cutter| cutter.watches(instance)));
            let subtree = subtrees.get(instance).and_then(Option::as_ref).filter(|_| !is_watched);
            let (mut sampler, mut tally) = (self.sampler.as_mut(), None);
            let kept = self.selector.as_ref().map(|selector| selector.kept(instance));
            let diagram = diagrams.get(instance).and_then(Option::as_ref);
            let prediction = match (diagram, &mut self.predictor) {
                (Some(diagram), Some(predictor)) => Some(predictor.predict_folded(diagram, kept.unwrap_or(all))),
                _ => kept.map(|kept| Prediction { passing: kept, doubtful: kept }),
            };
            if let Some(Prediction { passing, doubtful }) = prediction {
                let count = passing.len();
                if let Some(sampler) = sampler.take().filter(|it| it.wants(site, count, whole.lanes)) {
                    sampler.note(site, whole.states(words), all, passing);
                }
                let is_sure = doubtful.is_empty()
                    || diagram.is_some_and(|it| it.has_whole_guard) && visitor.needs_only_guard(instance);
                if count == 0 || is_sure && !is_watched && visitor.counts_unfired(rule, instance, passing) {
                    FastPath::GuardDiagram.note_if(diagram.is_some());
                    FastPath::CountByGuard.note_if(!doubtful.is_empty());
                    dead_ends = dead_ends.without(passing);
                    continue;
                }
                if 2 * count <= whole.lanes || self.selector.as_ref().is_some_and(|it| it.leaves_out(instance)) {
                    picked = Some(&*passing.list(&mut list));
                }
            }
            // Plain code may have been chosen as the faster, but it cannot be where it unpacks far more words.
            if let Some(Subtree { read_words, .. }) = subtree
                && (SMALL_PART * read_words.len() <= words || self.program.runs_lowered(site))
            {
                FastPath::RunOnFootprint.note();
                picked.inspect(|lanes| self.picked.pick_words(whole, lanes, read_words));
                let block = if picked.is_some() { &self.picked } else { whole };
                let (from, lanes) = (block.states(words), block.lanes);
                self.program.run_on_footprint(self.isa, instance, lanes, from, &mut self.to, &mut self.marks);
                tally = Tally::if_decided(&self.marks.0[..lanes]);
            }
            if let Some(lanes) = picked.filter(|_| tally.is_none()) {
                self.picked.pick(whole, lanes);
            }
            let block = if picked.is_some() { &self.picked } else { whole };
            let (from, lanes) = (block.states(words), block.lanes);
            let tally = tally
                .unwrap_or_else(|| self.program.fire(self.isa, instance, lanes, from, &mut self.to, &mut self.marks));
            let subtree = subtree.filter(|_| keeps_to_footprint(tally));
            if tally.faulted {
                visitor.fault(site, from, LaneSet::holding(vectors, lanes, &self.marks, FAULT));
            }
            if let Some(sampler) = sampler {
                sampler.note_marks(vectors, site, (from, lanes, all), (&self.marks, tally));
            }
            if !dead_ends.is_empty() {
                match picked {
                    Some(picked) => {
                        let enabled = picked.iter().zip(&self.marks.0).filter(|&(_, &mark)| mark != NO);
                        enabled.for_each(|(&lane, _)| dead_ends.remove(lane));
                    }
                    None => dead_ends = dead_ends.and(LaneSet::holding(vectors, lanes, &self.marks, NO)),
                }
            }
            // A lane that escapes may change what its footprint leaves out.
            if is_inspected && tally.yes > 0 && (is_watched || !keeps_to_footprint(tally)) {
                self.inspect(instance, whole, picked);
            }
            let block = if picked.is_some() { &self.picked } else { whole };
            let from = block.states(words);
            let (to, marks, reducer) = (&mut self.to[..], &self.marks, self.reducer.as_mut());
            let fired = Fired { rule, instance, block, picked, subtree, from, to, marks, tally, reducer };
            if visitor.fired(vectors, fired).is_break() {
                break;
            }
        }
        dead_ends
    }

    #[inline(always)]
    fn check(
        &mut self,
        vectors: impl Vectors,
        properties: impl Iterator<Item = &'a Property>,
        block: &Block,
        dead_ends: LaneSet,
        visitor: &mut impl Visitor,
    ) {
        let (states, lanes) = (block.states(self.to.len()), block.lanes);
        for property in properties {
            let meaning = property.meaning();
            let scope = if meaning.scope == Scope::DeadEnds { dead_ends } else { LaneSet::first(lanes) };
            // A liveness property is decided later. Here it may fault, and its `after` may prove to be true.
            let (wanted, yes_if_none) = if meaning.is_safety() { (NO, lanes) } else { (YES, 0) };
            // A check that is already decided still runs, because it may yet fault.
            for check in property.all_checks().take_while(|_| !scope.is_empty()) {
                let known = self.steps.as_ref().and_then(|steps| steps.test(check, &mut self.marks));
                let tally = known.unwrap_or_else(|| self.program.test(self.isa, check, lanes, states, &mut self.marks));
                let site = Site::Check(check);
                if let Some(sampler) = &mut self.sampler {
                    sampler.note_marks(vectors, site, (states, lanes, scope), (&self.marks, tally));
                }
                if tally.faulted {
                    let faults = scope.and(LaneSet::holding(vectors, lanes, &self.marks, FAULT));
                    if !faults.is_empty() {
                        visitor.fault(site, states, faults);
                    }
                }
                if tally.yes != yes_if_none && meaning.scope != Scope::Candidates && visitor.wants_witness(check) {
                    let witnesses = scope.and(LaneSet::holding(vectors, lanes, &self.marks, wanted));
                    if !witnesses.is_empty() {
                        visitor.witness(check, meaning.is_safety(), states, witnesses);
                    }
                }
            }
        }
    }
}
