//! Compares a prompt with its model in every reachable state, where there are too many to interpret one by one.
//!
//! The model takes every step afresh. The interpreter runs a rule once for each value of the fields that the rule
//! names, and its answer is kept. This is a crate of its own so that it is optimised, with the few models that it needs.

mod dictionary;
mod model;
mod reading;
mod visited;

use prompt_interpreter::Program;
use statepack::__private::LANES;

use model::{Outcome, Packed};
use reading::Reading;
use visited::Visited;

type HashMap<Key, Value> = std::collections::HashMap<Key, Value, foldhash::fast::FixedState>;

/// How many states and transitions the prompt and the model have, or a state in which they differ.
///
/// `model` is a name such as `Rlc<4, 3, false>`.
pub fn compare(prompt: &Program, model: &str, property: &str) -> Result<(u64, u64), String> {
    let model = Packed::named(model, property);
    let (mut reading, mut visited) = (Reading::new(prompt, &model), Visited::new(model.queue_offset()));
    let (mut states, mut transitions) = (0, 0);
    let (mut outcomes, mut found) = (vec![Outcome::default(); LANES], Vec::new());
    visited.insert(model.start());
    loop {
        let block: Vec<_> = std::iter::from_fn(|| visited.pop()).take(LANES).collect();
        if block.is_empty() {
            return Ok((states, transitions));
        }
        model.run(&block, &mut outcomes);
        for (&state, Outcome { successors, holds }) in block.iter().zip(&mut outcomes) {
            if reading.successors(state, successors, &mut found).is_none() || !same_items(successors, &mut found) {
                return Err(format!("the successors differ in {}", model.view(state)));
            }
            if reading.holds(state) != *holds {
                return Err(format!("the property differs in {}", model.view(state)));
            }
            successors.iter().for_each(|&next| visited.insert(next));
            states += 1;
            transitions += successors.len() as u64;
        }
    }
}

/// The order is nearly always the same, which saves sorting.
fn same_items(left: &mut [u64], right: &mut [u64]) -> bool {
    if left == right {
        return true;
    }
    left.sort_unstable();
    right.sort_unstable();
    left == right
}
