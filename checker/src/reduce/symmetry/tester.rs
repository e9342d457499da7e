//! Tests on each stored state that renaming the parties and then running the model is the same as the reverse.

use std::sync::Arc;

use super::Group;
use crate::base::column::{Column, LANES};
use crate::base::isa::Isa;
use crate::base::simd::{LaneSet, Portable};
use crate::program::{NO, Program, Property, Rule, Site};
use crate::state::encoding::mix;
use crate::state::parties::Party;

pub(crate) struct Tester {
    group: Arc<Group>,
    renamed: Vec<Column>,
    scratch: Scratch,
}

struct Scratch {
    to: Vec<Column>,
    marks: Column,
    state: Vec<u64>,
    image: Vec<u64>,
}

/// A block of states and its renaming.
struct Pair<'a> {
    program: &'a dyn Program,
    isa: Isa,
    group: &'a Group,
    names: &'a [Party],
    lanes: usize,
    states: &'a [Column],
    renamed: &'a [Column],
}

impl Tester {
    pub(crate) fn new(group: &Arc<Group>) -> Self {
        let (columns, words) = (vec![Column::ZERO; group.words], vec![0; group.words]);
        let scratch = Scratch { to: columns.clone(), marks: Column::ZERO, state: words.clone(), image: words };
        Tester { group: Arc::clone(group), renamed: columns, scratch }
    }

    /// Each rule or check that fails the test, with the lanes in which it does.
    #[inline(never)]
    pub(crate) fn run(
        &mut self,
        program: &dyn Program,
        isa: Isa,
        properties: &[Property],
        states: &[Column],
        lanes: usize,
    ) -> Vec<(Site, LaneSet)> {
        let (group, scratch, mut failures) = (&*self.group, &mut self.scratch, Vec::new());
        for names in &group.trials {
            for lane in 0..lanes {
                scratch.state.iter_mut().zip(states).for_each(|(word, column)| *word = column.0[lane]);
                group.shape.rename(names, &scratch.state, &mut scratch.image);
                self.renamed.iter_mut().zip(&scratch.image).for_each(|(column, &word)| column.0[lane] = word);
            }
            let pair = Pair { program, isa, group, names, lanes, states, renamed: &self.renamed };
            for rule in &program.outline().rules {
                failures.push((Site::Instance(rule.instances.start), pair.rule(rule, scratch)));
            }
            for check in properties.iter().flat_map(|property| property.checks.clone()) {
                failures.push((Site::Check(check), pair.check(check, scratch)));
            }
            failures.retain(|(_, lanes)| !lanes.is_empty());
        }
        failures
    }
}

impl Pair<'_> {
    /// Compares sums of hashes of all the rule's outcomes, since a renaming may put them in other instances.
    fn rule(&self, rule: &Rule, Scratch { to, marks, state, image }: &mut Scratch) -> LaneSet {
        let mut sums = [Column::ZERO, Column::ZERO];
        for instance in rule.instances.clone() {
            for (is_renamed, sum) in [false, true].into_iter().zip(&mut sums) {
                let from = if is_renamed { self.renamed } else { self.states };
                self.program.fire(self.isa, instance, self.lanes, from, to, marks);
                let idle = LaneSet::holding(Portable, self.lanes, marks, NO);
                for &lane in &*LaneSet::first(self.lanes).without(idle).list(&mut [0; LANES + 8]) {
                    let lane = usize::from(lane);
                    state.iter_mut().zip(&*to).for_each(|(word, column)| *word = column.0[lane]);
                    if !is_renamed {
                        self.group.shape.rename(self.names, state, image);
                    }
                    let outcome = if is_renamed { &*state } else { &*image };
                    let hash = outcome.iter().fold(marks.0[lane], |hash, &word| mix(hash, word));
                    sum.0[lane] = sum.0[lane].wrapping_add(hash);
                }
            }
        }
        LaneSet::differing(Portable, self.lanes, &sums[..1], &sums[1..])
    }

    fn check(&self, check: usize, Scratch { to, marks, .. }: &mut Scratch) -> LaneSet {
        self.program.test(self.isa, check, self.lanes, self.states, marks);
        self.program.test(self.isa, self.group.renamed_check(check, self.names), self.lanes, self.renamed, &mut to[0]);
        LaneSet::differing(Portable, self.lanes, std::slice::from_ref(marks), &to[..1])
    }
}
