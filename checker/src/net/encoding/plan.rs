//! Chooses the variables that hold a marking, their order, and the room that each gets in turn.
//!
//! Checkpoints hold states in these encodings, so a change to any choice here needs a way to open the old ones.

use super::groups::groups;
use super::pairs::Pairs;
use super::state_equation;
use super::walks::Walks;
use super::{Encoding, Variable, WIDEST, width_of};
use crate::net::structure::Structure;

/// The least width of a place that has no known bound, in each encoding after the first.
const WIDER: [u32; 2] = [10, 20];
/// The least width at which the search of an unbounded net ends.
const UNBOUNDED: u32 = 6;
/// Bounds are used at once if all take at most so many bits, and else each that takes at most `SLACK` more than runs need.
const SMALL: u32 = 6;
const SLACK: u32 = 3;
/// How often variables move towards those that are written with them.
const ROUNDS: usize = 20;

pub(in crate::net) struct Plan {
    /// From the narrowest.
    pub(in crate::net) encodings: Vec<Encoding>,
    /// A place that is known to have no bound.
    pub(in crate::net) unbounded: Option<usize>,
}

impl Plan {
    /// `sought` is the largest number of tokens that a formula names.
    pub(in crate::net) fn of(net: &Structure, sought: u64) -> Self {
        let pairs = Pairs::of(net);
        let may_fire = pairs.as_ref().map_or(vec![true; net.transitions.len()], |pairs| pairs.may_fire.clone());
        let mut changes = vec![false; net.places.len()];
        for (transition, _) in net.transitions.iter().zip(&may_fire).filter(|(_, may_fire)| **may_fire) {
            transition.arcs.iter().for_each(|arcs| changes[arcs.place] |= arcs.change() != 0);
        }
        let is_safe =
            |&place: &usize| pairs.as_ref().is_some_and(|it| it.may_be_marked(place) && !it.may_hold_two[place]);
        let (safe, counters): (Vec<_>, Vec<_>) = (0..changes.len()).filter(|&place| changes[place]).partition(is_safe);

        let bounds = state_equation::bounds(net, &may_fire, &counters);
        let needs_runs = counters.iter().any(|&place| bounds[place].is_none_or(|bound| width_of(bound) > SMALL));
        let walks = needs_runs.then(|| Walks::of(net));
        let unbounded = walks.as_ref().and_then(|walks| walks.unbounded);
        let weights = net.transitions.iter().flat_map(|it| &it.arcs).map(|arcs| arcs.takes.max(arcs.gives));
        let initial = net.places.iter().map(|place| place.tokens).max().unwrap_or(0);
        let named = width_of(sought.max(initial.into())) + width_of(weights.max().unwrap_or(0).into());
        let widths = |&place: &usize| {
            let most = walks.as_ref().map_or(net.places[place].tokens.into(), |walks| walks.most[place]);
            let (seen, bound) = (width_of(most).max(1), bounds[place].map(|bound| width_of(bound.max(most))));
            let first = bound.filter(|&bound| walks.is_none() || bound <= seen + SLACK).unwrap_or(seen + 1);
            match unbounded {
                Some(_) => [bound.unwrap_or((seen + 1).max(named.min(WIDER[1])).max(UNBOUNDED)); 4],
                None => {
                    let [wider, widest] = WIDER.map(|least| least.max(seen + least / 2));
                    [first, bound.unwrap_or(wider), bound.unwrap_or(widest), bound.map_or(widest, |it| it + 1)]
                }
            }
        };
        let counters =
            counters.iter().map(|place| Variable::Counter(*place, widths(place).map(|it| it.clamp(1, WIDEST))));
        let groups = pairs.as_ref().map_or(Vec::new(), |pairs| groups(pairs, &safe));
        let mut variables = Vec::from_iter(groups.into_iter().map(Variable::Group).chain(counters));
        variables.sort_by_key(|variable| variable.places()[0]);
        let variables = order(net, variables);

        let mut encodings = Vec::from_iter((0..4).map(|turn| Encoding::new(net, &variables, turn, &may_fire)));
        encodings.dedup_by(|a, b| a.fields == b.fields);
        Plan { encodings, unbounded }
    }
}

/// Puts variables near those that change with them, so that a step writes few words. It is the FORCE heuristic (Aloul,
/// Markov and Sakallah, 2003): each moves to the mean of the centres of its transitions.
fn order(net: &Structure, variables: Vec<Variable>) -> Vec<Variable> {
    let mut owners = vec![None; net.places.len()];
    for (number, variable) in variables.iter().enumerate() {
        variable.places().iter().for_each(|&place| owners[place] = Some(number));
    }
    let written = net.transitions.iter().map(|transition| {
        let changes = transition.arcs.iter().filter(|arcs| arcs.change() != 0);
        let mut written = Vec::from_iter(changes.filter_map(|arcs| owners[arcs.place]));
        written.sort_unstable();
        written.dedup();
        written
    });
    let written = Vec::from_iter(written.filter(|written| written.len() > 1));
    let (mut order, mut positions) = (Vec::from_iter(0..variables.len()), vec![0.0; variables.len()]);
    for _ in 0..ROUNDS {
        order.iter().enumerate().for_each(|(position, &variable)| positions[variable] = position as f64);
        let mut pulls = Vec::from_iter(positions.iter().map(|&position| (position * 0.01, 0.01)));
        for written in &written {
            let weight = 1.0 / written.len() as f64;
            let centre = written.iter().map(|&variable| positions[variable]).sum::<f64>() * weight;
            written.iter().for_each(|&it| pulls[it] = (pulls[it].0 + centre * weight, pulls[it].1 + weight));
        }
        order.sort_by(|&a, &b| (pulls[a].0 / pulls[a].1).total_cmp(&(pulls[b].0 / pulls[b].1)));
    }
    order.into_iter().map(|variable| variables[variable].clone()).collect()
}
