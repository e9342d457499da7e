//! Tests on each stored state that renaming the parties and then running the model is the same as the reverse.
//!
//! A block that passes the screen is done with. Any other is tested one state at a time, which finds the culprits.

mod screen;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use self::screen::Screen;
use crate::base::{Column, FastPath, Isa, LANES, LaneSet, Portable, mix, state_in};
use crate::expand::Expander;
use crate::program::{NO, Program, Property, Rule, Site};
use crate::reduce::{Group, GuardDiagrams, Reductions};
use crate::state::parties::Party;
use crate::store::Block;

pub(super) struct Tester<'a> {
    program: &'a dyn Program,
    isa: Isa,
    group: &'a Group,
    expander: Expander<'a>,
    screen: Option<Box<Screen>>,
    /// The block under the renaming in hand.
    renamed: Block,
    state: Vec<u64>,
    image: Vec<u64>,
}

impl<'a> Tester<'a> {
    pub(super) fn new(program: &'a dyn Program, isa: Isa, group: &'a Group, properties: &[Property]) -> Self {
        let (expander, words) = (Expander::new(program, isa, &Reductions::default()), program.outline().words());
        let expander = expander.checking_steps(properties, false);
        Tester {
            program,
            isa,
            group,
            expander,
            screen: program.has_lowered_code().then(|| Screen::new(group, words, isa)).flatten(),
            renamed: Block::scratch(words),
            state: vec![0; words],
            image: vec![0; words],
        }
    }

    /// Each rule or check that fails the test, with the lanes in which it does.
    #[inline(never)]
    pub(super) fn run(&mut self, properties: &[Property], block: &Block) -> Vec<(Site, LaneSet)> {
        let checks = Vec::from_iter(properties.iter().flat_map(|property| property.checks.clone()));
        self.run_some(&self.program.outline().rules, &checks, block)
    }

    /// The same for states that a constraint has cut off, in which only some checks run.
    #[inline(never)]
    pub(super) fn run_cut_off(&mut self, properties: &[Property], block: &Block) -> Vec<(Site, LaneSet)> {
        let properties = properties.iter().filter(|property| property.meaning().reaches_past_constraints());
        let checks = Vec::from_iter(properties.flat_map(|property| property.checks.clone()));
        let passes = self.screen.take().is_some_and(|mut screen| {
            screen.load(block);
            let passes = (0..self.group.trials().len()).all(|trial| {
                screen.rename(trial);
                self.checks_pass(checks.iter().copied(), trial, block, screen.renamed())
            });
            self.screen = Some(screen);
            passes
        });
        if passes { Vec::new() } else { self.run_some(&[], &checks, block) }
    }

    fn run_some(&mut self, rules: &[Rule], checks: &[usize], block: &Block) -> Vec<(Site, LaneSet)> {
        let (states, mut failures) = (block.states(self.state.len()), Vec::new());
        self.renamed.lanes = block.lanes;
        for names in self.group.trials() {
            for lane in 0..block.lanes {
                self.rename(names, states, lane);
                self.renamed.set(lane, self.image.iter().copied());
            }
            for rule in rules {
                failures.push((Site::Instance(rule.instances.start), self.test_rule(rule, names, block)));
            }
            for &check in checks {
                let renamed = self.renamed.states(states.len());
                failures.push((Site::Check(check), self.test_check(check, names, block, renamed)));
            }
            failures.retain(|(_, lanes)| !lanes.is_empty());
        }
        failures
    }

    /// Whether `run` would find nothing. It is far faster, but may also say no because it has no fast way to tell.
    #[inline(never)]
    pub(super) fn passes(&mut self, properties: &[Property], diagrams: &GuardDiagrams, block: &Block) -> bool {
        let Some(mut screen) = self.screen.take() else { return false };
        screen.start(&mut self.expander, diagrams, block);
        // The expander answers for the properties about steps. If one fails anywhere, `run` finds out why.
        let checks = properties.iter().filter(|it| it.relation.is_none()).flat_map(|property| property.checks.clone());
        let passes = self.expander.steps_hold() != Some(false)
            && (0..self.group.trials().len()).all(|trial| {
                screen.passes(trial, &mut self.expander, diagrams)
                    && self.expander.steps_hold() != Some(false)
                    && self.checks_pass(checks.clone(), trial, block, screen.renamed())
            });
        FastPath::SymmetryScreen.note_if(passes);
        self.screen = Some(screen);
        passes
    }

    /// Whether some checks give the same answers in the screen's renaming of a block.
    fn checks_pass(
        &mut self,
        mut checks: impl Iterator<Item = usize>,
        trial: usize,
        block: &Block,
        renamed: &[Column],
    ) -> bool {
        // A wrong renaming could hide a failure, so one lane is compared with the plain renaming.
        let (names, sample) = (&self.group.trials()[trial], trial % block.lanes);
        self.rename(names, block.states(renamed.len()), sample);
        state_in(renamed, sample).eq(self.image.iter().copied())
            && checks.all(|check| self.test_check(check, names, block, renamed).is_empty())
    }

    /// Puts a renaming of one state in `image`.
    fn rename(&mut self, names: &[Party], states: &[Column], lane: usize) {
        self.state.iter_mut().zip(state_in(states, lane)).for_each(|(own, word)| *own = word);
        self.group.rename(names, &self.state, &mut self.image);
    }

    /// Compares sums of hashes of all the rule's outcomes, since a renaming may put them in other instances.
    fn test_rule(&mut self, rule: &Rule, names: &[Party], block: &Block) -> LaneSet {
        let (Tester { group, expander, renamed, state, image, .. }, mut sums) = (self, [Column::ZERO, Column::ZERO]);
        for ((from, is_renamed), sum) in [(block, false), (&*renamed, true)].into_iter().zip(&mut sums) {
            expander.for_each(from, rule.instances.clone(), |fired| {
                let idle = LaneSet::holding(Portable, from.lanes, fired.marks, NO);
                for &lane in &*LaneSet::first(from.lanes).without(idle).list(&mut [0; LANES + 8]) {
                    let lane = usize::from(lane);
                    state.iter_mut().zip(state_in(fired.to, lane)).for_each(|(own, word)| *own = word);
                    if !is_renamed {
                        group.rename(names, state, image);
                    }
                    let outcome = if is_renamed { &*state } else { &*image };
                    let hash = outcome.iter().fold(fired.marks.0[lane], |hash, &word| mix(hash, word));
                    sum.0[lane] = sum.0[lane].wrapping_add(hash);
                }
                ControlFlow::Continue(())
            });
        }
        LaneSet::differing(Portable, block.lanes, &sums[..1], &sums[1..])
    }

    fn test_check(&self, check: usize, names: &[Party], block: &Block, renamed: &[Column]) -> LaneSet {
        let (lanes, states, mut marks) = (block.lanes, block.states(renamed.len()), [Column::ZERO, Column::ZERO]);
        self.program.test(self.isa, check, lanes, states, &mut marks[0]);
        self.program.test(self.isa, self.group.renamed_check(check, names), lanes, renamed, &mut marks[1]);
        LaneSet::differing(Portable, lanes, &marks[..1], &marks[1..])
    }
}
