//! Tests guard diagrams against the lowered code that they foretell.
//!
//! A search draws its examples by what the guard diagrams say, so it has no example of a rare step that a wrong diagram
//! hides. This test runs no plain method, so it can afford far more made-up states than the others.

use super::FastPaths;
use super::difference::{Culprit, Difference};
use super::probes::Probes;
use crate::base::{Column, LANES, LaneSet, Vectors, with_vectors};
use crate::program::{NO, Site, YES};
use crate::reduce::{Folding, GuardDiagram, Prediction, Predictor};
use crate::state::encoding::bits;

/// Chooses among guard diagrams, each given with its instance.
pub(crate) type Filter<'a> = dyn Fn(usize, &GuardDiagram) -> bool + Sync + 'a;

/// Tests some guard diagrams on one block of made-up states.
pub(super) fn test_block(fast: FastPaths, probes: &Probes, seed: u64, is_wanted: &Filter<'_>) -> Vec<Difference> {
    let (words, mut marks) = (fast.program.outline().words(), Column::ZERO);
    let (mut to, mut predictor, mut found) = (vec![Column::ZERO; words], Predictor::new(words), Vec::new());
    with_vectors!(fast.isa, |vectors| {
        let mut from = probes.block(seed);
        // A diagram says nothing of other states than it assumes.
        for constant in fast.diagrams.iter().flatten().flat_map(|diagram| &diagram.assumed) {
            from[constant.word].0.iter_mut().for_each(|word| *word = *word & !constant.mask | constant.values);
        }
        predictor.load_folded(&from, LANES, &Folding::of(fast.diagrams, words));
        for (instance, diagram) in fast.diagrams.iter().enumerate() {
            let (Some(diagram), site) =
                (diagram.as_ref().filter(|it| is_wanted(instance, it)), Site::Instance(instance))
            else {
                continue;
            };
            fast.program.run_on_footprint(fast.isa, instance, LANES, &from, &mut to, &mut marks);
            let prediction = predictor.predict_folded(diagram, LaneSet::first(LANES));
            if let Some(lane) = first_mispredicted(vectors, diagram, prediction, (&from, &to, &marks), LANES) {
                let state = from.iter().map(|column| column.0[lane]).collect();
                found.push(Difference { is_probe: true, culprit: Culprit::GuardDiagram, site, state });
            }
        }
    });
    found
}

/// The first lane that a guard diagram drops though it is enabled, is sure of though it is not, or gives the
/// wrong successor or none.
#[inline(always)]
pub(super) fn first_mispredicted(
    vectors: impl Vectors,
    diagram: &GuardDiagram,
    prediction: Prediction,
    (from, to, marks): (&[Column], &[Column], &Column),
    lanes: usize,
) -> Option<usize> {
    let not_no = LaneSet::first(lanes).without(LaneSet::holding(vectors, lanes, marks, NO));
    let not_yes = LaneSet::first(lanes).without(LaneSet::holding(vectors, lanes, marks, YES));
    let wrong = prediction.passing.select(not_yes.without(prediction.doubtful), not_no);
    let roomy =
        if diagram.doubts_only_room() { prediction.doubtful.without(not_no.and(not_yes)) } else { LaneSet::default() };
    let disabled = if diagram.has_whole_guard { prediction.passing.without(not_no) } else { LaneSet::default() };
    let disabled = bits::positions(&disabled.0).filter(|&lane| diagram.applies_to(from, lane));
    bits::positions(&wrong.0).chain(bits::positions(&roomy.0)).chain(disabled).next().or_else(|| {
        let (offsets, sure) = (diagram.offsets.as_ref()?, prediction.passing.without(prediction.doubtful));
        bits::positions(&sure.0).find(|&lane| !offsets.explain(lane, from, to))
    })
}
