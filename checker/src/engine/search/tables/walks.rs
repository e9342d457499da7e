//! Random walks from the frontier, which show more of where a search is going than the states that it has.

use crate::base::{home, mix};
use crate::program::YES;
use crate::program::arithmetic::{self, Term};

/// One state is kept of every so many steps.
const STRIDE: usize = 3;
/// The states that are kept of one walk.
const LENGTH: usize = 64;

/// So many states, end to end, that some rules reach from some `starts`, of which there must be one.
pub(crate) fn walk(rules: &[&[Term]], starts: &[u64], words: usize, count: usize) -> Vec<u64> {
    let (mut rules, mut found, mut draws) = (rules.to_vec(), Vec::new(), 0);
    let mut below = |end: usize| {
        draws += 1;
        home(mix(0, draws), end)
    };
    let mut state = starts[..words].to_vec();
    for kept in 1..=count {
        let mut step = || {
            // Each rule that is tried is one of those left, so all that are enabled are as likely.
            let enabled = (0..rules.len()).find(|&tried| {
                let left = rules.len() - tried;
                rules.swap(tried, tried + below(left));
                arithmetic::mark(rules[tried], &state) == YES
            });
            enabled.map(|rule| arithmetic::add(rules[rule], &mut state)).is_some()
        };
        let is_stuck = !(0..STRIDE).all(|_| step());
        found.extend(&state);
        if is_stuck && below(4) > 0 {
            // Going back only a little gets deep into a graph that is full of dead ends.
            let reach = 1 + below(kept);
            state.copy_from_slice(&found[(kept - 1 - below(reach)) * words..][..words]);
        } else if is_stuck || kept % LENGTH == 0 {
            state.copy_from_slice(&starts[below(starts.len() / words) * words..][..words]);
        }
    }
    found
}
