//! Tests what a plan assumes on some reachable states, and on the steps from them by the plain methods.

use std::sync::Arc;

use super::MustStop;
use super::plan::{Plan, Source, Test};
use super::selector::Selector;
use crate::base::{Column, Isa, LANES, LaneSet, mix};
use crate::program::{Program, Site};
use crate::state::encoding::bits;

/// Each step is taken in both orders with so many others that should commute with it.
const PARTNERS: usize = 2;

/// Of a state with more steps than this, only about so many are tested.
const STEPS_A_STATE: usize = 64;

/// The site that is to blame, and the position of the state that shows it.
type Contradiction = (Site, usize);

struct Step {
    state: usize,
    instance: usize,
    next: Vec<u64>,
}

struct Audit<'a> {
    plan: &'a Plan,
    program: &'a dyn Program,
    states: Vec<&'a [u64]>,
    /// For the states before some steps, and those after.
    selectors: [Box<Selector<'a>>; 2],
    block: Vec<Column>,
    must_stop: MustStop<'a>,
}

/// A site at which the plan is wrong in one of these states, which lie end to end, and that state.
pub(crate) fn first_contradiction(
    plan: &Arc<Plan>,
    program: &dyn Program,
    isa: Isa,
    states: &[u64],
    must_stop: MustStop<'_>,
) -> Option<(Site, Vec<u64>)> {
    let (words, selectors) = (program.outline().words(), [(); 2].map(|()| Selector::new(plan, program, isa)));
    let mut audit = Audit { plan, program, states: Vec::new(), selectors, block: vec![Column::ZERO; words], must_stop };
    states.chunks(LANES * words).take_while(|_| !must_stop()).find_map(|states| {
        audit.states = states.chunks(words).collect();
        let (site, state) = audit.run(states).err()?;
        Some((site, audit.states[state].to_vec()))
    })
}

impl Audit<'_> {
    fn run(&mut self, states: &[u64]) -> Result<(), Contradiction> {
        let (steps, must_stop) = (self.test_guards(states)?, self.must_stop);
        steps.chunks(LANES).take_while(|_| !must_stop()).try_for_each(|steps| self.test_effects(steps))?;
        steps
            .chunk_by(|a, b| a.state == b.state)
            .take_while(|_| !must_stop())
            .try_for_each(|steps| self.test_orders(steps))
    }

    /// Returns the steps from the states.
    fn test_guards(&mut self, states: &[u64]) -> Result<Vec<Step>, Contradiction> {
        let Audit { plan, program, selectors: [selector, _], block, states: each, must_stop } = self;
        let mut steps = Vec::new();
        let (lanes, mut plain) = (Column::load(block, states), program.plain_runner(states));
        selector.load(lanes, block);
        let is_declared = matches!(plan.source, Source::Declared { .. });
        for (state, words) in each.iter().enumerate().take_while(|_| !must_stop()) {
            let stride =
                selector.enabled().filter(|(_, lanes)| lanes.contains(state as u8)).count().div_ceil(STEPS_A_STATE);
            let mut turn = state;
            for instance in 0..plan.graph.instances {
                let (site, tested) = (Site::Instance(instance), plan.tested_guard(instance));
                let answer = plain(site, state);
                let is_enabled = answer != Ok(None);
                if is_enabled != selector.enabled_lanes(instance).contains(state as u8)
                    || is_enabled && !tested.iter().all(|&condition| selector.truth(condition).contains(state as u8))
                    || is_declared && answer.is_err() && !program.lacks_room(site, words)
                {
                    return Err((site, state));
                }
                turn += usize::from(is_enabled);
                steps.extend(answer.ok().flatten().filter(|_| turn.is_multiple_of(stride)).map(|next| Step {
                    state,
                    instance,
                    next,
                }));
            }
            let Source::Declared { goals } = &plan.source else { continue };
            for &(check, goal) in goals {
                let deciding = program.outline().property_of(check).meaning().is_proved_by_evidence();
                let holds = selector.truth(goal).contains(state as u8) == deciding;
                if plain(Site::Check(check), state).map(|answer| answer.is_some()) != Ok(holds) {
                    return Err((Site::Check(check), state));
                }
            }
        }
        Ok(steps)
    }

    /// A step may change only the conditions, guards and checks that it is said to.
    fn test_effects(&mut self, steps: &[Step]) -> Result<(), Contradiction> {
        let Audit { plan: Plan { graph, conditions, source, .. }, program, states, selectors, block, .. } = self;
        let ends = [
            Vec::from_iter(steps.iter().flat_map(|step| states[step.state]).copied()),
            Vec::from_iter(steps.iter().flat_map(|step| &step.next).copied()),
        ];
        selectors
            .iter_mut()
            .zip(&ends)
            .for_each(|(selector, states)| selector.load(Column::load(block, states), block));
        let [before, after] = &*selectors;
        let only_by = |lanes: LaneSet, is_known: &dyn Fn(usize) -> bool| {
            let stranger = bits::positions(&lanes.0).map(|lane| &steps[lane]).find(|step| !is_known(step.instance));
            stranger.map_or(Ok(()), |step| Err((Site::Instance(step.instance), step.state)))
        };
        let inputs = |node: u32| &graph.nodes[node as usize].inputs;
        for &(atom, _) in conditions.iter().filter(|(_, test)| !matches!(test, Test::Parts)) {
            only_by(after.truth(atom).without(before.truth(atom)), &|by| graph.is_among(by, inputs(atom)))?;
        }
        for (instance, lanes) in before.enabled() {
            let is_rival = |by| by == instance || graph.is_among(by, &graph.nodes[instance].conflicts);
            only_by(lanes.without(after.enabled_lanes(instance)), &is_rival)?;
        }
        let Source::Footprints { writers, .. } = source else { return Ok(()) };
        for (instance, lanes) in after.enabled() {
            let rest = inputs(*graph.nodes[instance].inputs.last().expect("a guard ends with its rest"));
            only_by(lanes.without(before.enabled_lanes(instance)), &|by| graph.is_among(by, rest))?;
        }
        let [mut earlier, mut later] = [&ends[0], &ends[1]].map(|states| program.plain_runner(states));
        for (lane, step) in steps.iter().enumerate() {
            // One check for each step keeps the cost down.
            let Some(&(check, group)) = writers.get((mix(0, lane as u64) >> 32) as usize % writers.len().max(1)) else {
                break;
            };
            let site = Site::Check(check);
            if !graph.is_among(step.instance, &[group]) && earlier(site, lane) != later(site, lane) {
                return Err((site, step.state));
            }
        }
        Ok(())
    }

    /// Steps from one state that do not conflict must lead to the same state in either order.
    fn test_orders(&self, steps: &[Step]) -> Result<(), Contradiction> {
        let Audit { plan: Plan { graph, .. }, program, .. } = self;
        let then = |first: &Step, second: &Step| match program.step(second.instance, &first.next) {
            Err(_) if program.lacks_room(Site::Instance(second.instance), &first.next) => None,
            answer => Some(answer),
        };
        for (k, step) in steps.iter().enumerate() {
            let turn = (mix(step.state as u64, k as u64) >> 32) as usize % steps.len();
            let commutes = |other: &&Step| {
                other.instance != step.instance
                    && !graph.is_among(other.instance, &graph.nodes[step.instance].conflicts)
            };
            for other in steps[turn..].iter().chain(&steps[..turn]).filter(commutes).take(PARTNERS) {
                if then(step, other).zip(then(other, step)).is_some_and(|(a, b)| a != b || !matches!(a, Ok(Some(_)))) {
                    return Err((Site::Instance(step.instance), step.state));
                }
            }
        }
        Ok(())
    }
}
