//! Rules states out of fair loops by looking at a few of their bits at a time. It stores no edge and looks up no state.
//!
//! A *view* is a small set of bits, such as the fields that one rule touches. A run projects to a walk on the values of
//! a view, and a loop to a closed walk. So a step that leaves a component of that small graph is on no loop. If an
//! action has only such steps in a component, and every state with some value enables it, then strong fairness rules
//! out that value. Weak fairness does so if that is true of the whole component. An action that one view shows to be on
//! no loop is left out of the other views.
//!
//! The small graphs are observed by running the rules on the reachable states. Footprints only suggest the views, so a
//! wrong one cannot change a verdict.

mod observe;
mod plan;
mod refine;
mod view;

use super::actions::Actions;
use super::context::{Context, Stop};
use super::goals::Goals;
use crate::base::{Column, LANES, LaneSet};
use plan::Plan;
use view::{Values, View};

/// One block in so many is in the sample, which shows whether a pass over all states will pay.
const BLOCKS_A_SAMPLE: usize = 32;
/// Once only one state in so many is left, storing their edges costs less than another pass.
const FEW_STATES: usize = 32;

/// For some views, the values that a fair run may have again and again.
#[derive(Default)]
pub(super) struct Recurring(Vec<(View, Values)>);

impl Recurring {
    /// It covers the runs that end among states in which some goal is false. It is `None` unless it rules out most.
    pub(super) fn find(
        context: &Context,
        actions: &Actions,
        levels: &[&[u64]],
        goals: Goals,
    ) -> Result<Option<Self>, Stop> {
        let (tuning, states) =
            (&context.options.tuning, levels.iter().map(|it| it.len() / context.words).sum::<usize>());
        // Runs that never pause have no fairness to rule states out, and may loop on a step that no view shows.
        if context.never_pauses() || !tuning.repeats_sweeps || (states as u64) < tuning.states_for_diagrams {
            return Ok(None);
        }
        let Some(plan) = Plan::new(context.program, actions) else { return Ok(None) };
        let blocks = |step: usize| levels.iter().flat_map(|level| context.blocks(level)).step_by(step);
        // A graph that is too small for a thread's portion in each sampled block is its own sample.
        let step = BLOCKS_A_SAMPLE.min(states.div_ceil(context.portion()));
        let learn = |known: &Recurring, step: usize| {
            let observed = observe::observe(context, &plan, (blocks(step), states / step), goals, known)?;
            let Some(observed) = observed else { return Ok::<_, Stop>(None) };
            let values = refine::refine(context, &plan, &observed)?;
            Ok(Some(Recurring(plan.views.iter().cloned().zip(values).collect())))
        };
        let left_of_sample = |known: &Recurring| known.count(context, blocks(step), goals);
        let (mut known, mut left) = (None, left_of_sample(&Recurring::default())?);
        let few = left / FEW_STATES;
        while left > few {
            // A sample has fewer steps, so it rules out at least what all states would.
            let mut next = None;
            for step in [step, 1] {
                let Some(learnt) = learn(known.as_ref().unwrap_or(&Recurring::default()), step)? else {
                    return Ok(known);
                };
                let count = left_of_sample(&learnt)?;
                if 2 * count > left {
                    return Ok(known);
                }
                next = Some((Some(learnt), count));
            }
            (known, left) = next.expect("the loop ran");
        }
        Ok(known)
    }

    /// Those of some lanes whose values may all recur.
    #[inline(always)]
    pub(super) fn among(&self, lanes: LaneSet, states: &[Column]) -> LaneSet {
        if self.0.is_empty() {
            return lanes;
        }
        let (mut list, mut kept) = ([0; LANES + 8], LaneSet::default());
        let mut lanes = lanes.list(&mut list);
        for (view, values) in &self.0 {
            let mut count = 0;
            for k in 0..lanes.len() {
                lanes[count] = lanes[k];
                count += usize::from(values.contains(view.value(states, lanes[k])));
            }
            lanes = &mut lanes[..count];
        }
        lanes.iter().for_each(|&lane| kept.insert(lane));
        kept
    }

    fn count<'a>(
        &self,
        context: &Context,
        blocks: impl Iterator<Item = &'a [u64]>,
        goals: Goals,
    ) -> Result<usize, Stop> {
        let (mut block, mut marks, mut count) = (vec![Column::ZERO; context.words], Column::ZERO, 0);
        for states in blocks {
            context.check()?;
            let lanes = Column::load(&mut block, states);
            count += self.among(goals.unmet(context, lanes, &block, &mut marks), &block).len();
        }
        Ok(count)
    }
}
