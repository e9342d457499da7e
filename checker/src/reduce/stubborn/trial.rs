//! Tries a plan on a few states before the search, to learn whether it is worth its cost.
//!
//! Everything here depends on the model alone, so a resumed search and every member of a cluster decide alike.

use std::collections::HashSet;
use std::sync::Arc;

use super::MustStop;
use super::plan::Plan;
use super::selector::Selector;
use crate::base::{Column, Isa, LANES, mix};
use crate::program::{Program, Site};

/// So many random walks through the whole graph give the states, with so many steps each.
const WALKS: usize = 8;
const STEPS: u64 = 96;
/// The walks end early once they have met no new state for so many steps.
const PATIENCE: u64 = 8;
/// The percentage of steps that a plan must leave out. A state is saved only if all the steps to it are left out.
const LEAST_PERCENT: usize = 30;
/// The most states of a graph that is searched to see whether it needs the proviso.
const MOST_STATES: usize = 1 << 12;

pub(crate) struct Trial {
    /// Distinct reachable states, end to end.
    pub(crate) states: Vec<u64>,
    pub(crate) pays: bool,
    /// Whether a walk met a step for which the program has no bits.
    pub(crate) lacks_room: bool,
}

impl Trial {
    pub(crate) fn of(
        plan: &Arc<Plan>,
        program: &dyn Program,
        isa: Isa,
        initial: &[Vec<u64>],
        must_stop: MustStop<'_>,
    ) -> Self {
        let (mut selector, mut block) = (Selector::new(plan, program, isa), vec![Column::ZERO; initial[0].len()]);
        let start = |draw: u64| initial[(draw % initial.len() as u64) as usize].clone();
        let mut walks = Vec::from_iter((0..WALKS as u64).map(|walk| start(mix(walk, 0))));
        let (mut seen, mut states, mut lacks_room) = (HashSet::new(), Vec::new(), false);
        let mut last_new = 0;
        for step in 1..=STEPS {
            if step > last_new + PATIENCE || must_stop() {
                break;
            }
            selector.load(Column::load(&mut block, &walks.concat()), &block);
            for (lane, state) in (0..).zip(&mut walks) {
                if seen.insert(state.clone()) {
                    states.extend(&*state);
                    last_new = step;
                }
                let enabled =
                    selector.enabled().filter(|(_, lanes)| lanes.contains(lane)).map(|(instance, _)| instance);
                let draw = mix(mix(lane.into(), 0), step);
                let next = enabled.min_by_key(|&instance| mix(draw, instance as u64)).and_then(|instance| {
                    let next = program.step(instance, state);
                    lacks_room |= next.is_err() && program.lacks_room(Site::Instance(instance), state);
                    next.ok().flatten().filter(|next| program.is_within_constraints(next))
                });
                *state = next.unwrap_or_else(|| start(draw));
            }
        }
        let (mut enabled, mut kept) = (0, 0);
        for states in states.chunks(LANES * block.len()).take_while(|_| !must_stop()) {
            selector.choose((Column::load(&mut block, states), &block), must_stop);
            for (instance, lanes) in selector.enabled() {
                (enabled, kept) = (enabled + lanes.len(), kept + selector.kept(instance).len());
            }
        }
        Trial { states, pays: kept < enabled && 100 * (enabled - kept) >= LEAST_PERCENT * enabled, lacks_room }
    }

    /// The plan without its proviso, if its graph is then small and ignores nothing. Otherwise it is as it was.
    ///
    /// The proviso takes every loop of a process for a cycle of the whole graph, but a system that ends has none.
    pub(crate) fn relax(
        mut plan: Plan,
        program: &dyn Program,
        isa: Isa,
        initial: &[Vec<u64>],
        must_stop: MustStop<'_>,
    ) -> Plan {
        if !plan.has_proviso() || program.outline().constraints().next().is_some() {
            return plan;
        }
        plan.set_proviso(false);
        let shared = Arc::new(plan);
        let is_needed = may_ignore(&mut Selector::new(&shared, program, isa), program, initial, must_stop);
        plan = Arc::into_inner(shared).expect("the selector is gone");
        plan.set_proviso(is_needed);
        plan
    }
}

/// Nothing is ignored if each state that leaves out a step has only successors that are deeper than itself.
fn may_ignore(selector: &mut Selector, program: &dyn Program, initial: &[Vec<u64>], must_stop: MustStop<'_>) -> bool {
    let (mut block, mut seen) = (vec![Column::ZERO; initial[0].len()], HashSet::new());
    let mut level: HashSet<_> = initial.iter().take(MOST_STATES + 1).cloned().collect();
    while !level.is_empty() {
        let states = Vec::from_iter(level.drain());
        seen.extend(states.iter().cloned());
        if seen.len().max(initial.len()) > MOST_STATES {
            return true;
        }
        for states in states.chunks(LANES) {
            selector.choose((Column::load(&mut block, &states.concat()), &block), must_stop);
            for (lane, state) in (0..=u8::MAX).zip(states) {
                if must_stop() || seen.len() + level.len() > MOST_STATES {
                    return true;
                }
                let enabled =
                    selector.enabled().filter(|(_, lanes)| lanes.contains(lane)).map(|(instance, _)| instance);
                let (kept, left_out): (Vec<_>, Vec<_>) = enabled.partition(|&it| selector.kept(it).contains(lane));
                for next in kept.into_iter().filter_map(|instance| program.step(instance, state).ok().flatten()) {
                    if !seen.contains(&next) {
                        level.insert(next);
                    } else if !left_out.is_empty() {
                        return true;
                    }
                }
            }
        }
    }
    false
}
