//! Temporal formulas agree with their definitions, and with SPIN, on seeded random graphs.

mod claims;
mod graphs;
mod leaves;
mod machines;
mod never_pausing;
mod oracle;
mod runs;
mod spin;
mod words;

/// Whether a path of zero or more edges leads from each node to each.
fn closure(successors: &[Vec<usize>]) -> Vec<Vec<bool>> {
    let from = |start: usize| {
        let (mut is_reached, mut stack) = (vec![false; successors.len()], vec![start]);
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut is_reached[node], true) {
                stack.extend(&successors[node]);
            }
        }
        is_reached
    };
    (0..successors.len()).map(from).collect()
}
