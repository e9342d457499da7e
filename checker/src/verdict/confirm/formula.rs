//! Confirms that a lasso violates a formula, from the definitions of its operators and with no automaton.

use std::fmt;

use serde::Serialize;

use crate::base::Escaped;
use crate::program::temporal::{Formula, Shape};
use crate::program::{Path, Program};

/// Whether a formula is false of a lasso, which may or may not be fair.
pub(crate) fn fails_on(program: &dyn Program, check: usize, lasso: &Path) -> bool {
    let Some((shape, formulas)) = along(program, check, &lasso.states) else { return false };
    let Some(start) = lasso.loop_start else { return false };
    // The last state repeats the first of the loop, unless the loop has no step.
    let distinct = &formulas[..lasso.instances.len().max(start + 1)];
    !is_true(&shape, &distinct.iter().map(Formula::values).collect::<Vec<_>>(), start)
}

/// A formula, and what its leaves are along a path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Leaves {
    pub(crate) formula: String,
    pub(crate) leaves: Vec<Leaf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Leaf {
    pub(crate) text: String,
    /// One for each state.
    pub(crate) values: Vec<bool>,
}

impl fmt::Display for Leaves {
    /// A row for each leaf, and a column for each state. A long path takes several tables.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ROW_WIDTH: usize = 60;
        let states = self.leaves.first().map_or(0, |leaf| leaf.values.len());
        let width = states.saturating_sub(1).to_string().len() + 1;
        writeln!(f, "  The formula is `{}`.", Escaped(&self.formula))?;
        for first in (0..states).step_by(ROW_WIDTH / width) {
            let columns = first..states.min(first + ROW_WIDTH / width);
            let row = |cell: &dyn Fn(usize) -> String| -> String {
                columns.clone().map(|state| format!("{:>width$}", cell(state))).collect()
            };
            writeln!(f, "  {}  after each step, T is true", row(&|state| state.to_string()))?;
            for Leaf { text, values } in &self.leaves {
                writeln!(f, "  {}  {}", row(&|state| if values[state] { "T" } else { "." }.into()), Escaped(text))?;
            }
        }
        Ok(())
    }
}

/// `None` unless the check gives a formula of one shape in all these states, which lie end to end.
pub(crate) fn leaves_along(program: &dyn Program, check: usize, states: &[u64]) -> Option<Leaves> {
    let (shape, formulas) = along(program, check, states)?;
    let names = formulas[0].leaf_names(&program.leaf_names(check), program.outline().property_of(check).leaf_texts);
    let values = |leaf: usize| formulas.iter().map(|formula| formula.values() >> leaf & 1 == 1).collect();
    let formula = shape.text(&|leaf| names[leaf].clone());
    let leaves = names.into_iter().enumerate().map(|(leaf, text)| Leaf { text, values: values(leaf) }).collect();
    Some(Leaves { formula, leaves })
}

/// Whether a formula is true of the run that reads these leaves, and then those from `loop_start` again and again.
pub(crate) fn is_true(shape: &Shape, leaves: &[u64], loop_start: usize) -> bool {
    Run { leaves, loop_start }.values(shape)[0]
}

fn along(program: &dyn Program, check: usize, states: &[u64]) -> Option<(Shape, Vec<Formula>)> {
    let formulas = states.chunks(program.outline().words()).map(|state| program.formula(check, state).ok());
    let formulas: Vec<_> = formulas.collect::<Option<_>>()?;
    let shape = formulas.first().filter(|first| program.outline().never_pauses || !first.has_next())?.shape().ok()?;
    formulas.iter().all(|formula| formula.has_shape_of(&formulas[0])).then_some((shape, formulas))
}

/// After its last position comes `loop_start`.
struct Run<'a> {
    leaves: &'a [u64],
    loop_start: usize,
}

impl Run<'_> {
    /// The value of a formula from each position on.
    fn values(&self, shape: &Shape) -> Vec<bool> {
        let constant = |value| vec![value; self.leaves.len()];
        let not = |values: Vec<bool>| values.into_iter().map(|value| !value).collect::<Vec<_>>();
        let pairwise = |a: Vec<bool>, b: Vec<bool>, join: fn(bool, bool) -> bool| -> Vec<bool> {
            a.into_iter().zip(b).map(|(a, b)| join(a, b)).collect()
        };
        let eventually = |goal| self.until(&constant(true), goal);
        let always = |claim| not(eventually(not(claim)));
        match shape {
            Shape::Constant(value) => constant(*value),
            Shape::Leaf(leaf) => self.leaves.iter().map(|leaves| leaves >> leaf & 1 == 1).collect(),
            Shape::Not(a) => not(self.values(a)),
            Shape::Next(a) => {
                let values = self.values(a);
                values[1..].iter().copied().chain([values[self.loop_start]]).collect()
            }
            Shape::Always(a) => always(self.values(a)),
            Shape::Eventually(a) => eventually(self.values(a)),
            Shape::And(both) => pairwise(self.values(&both[0]), self.values(&both[1]), |a, b| a && b),
            Shape::Or(both) => pairwise(self.values(&both[0]), self.values(&both[1]), |a, b| a || b),
            Shape::Implies(both) => pairwise(self.values(&both[0]), self.values(&both[1]), |a, b| !a || b),
            Shape::Until(both) => self.until(&self.values(&both[0]), self.values(&both[1])),
            Shape::LeadsTo(both) => {
                always(pairwise(self.values(&both[0]), eventually(self.values(&both[1])), |a, b| !a || b))
            }
        }
    }

    /// The first pass back settles the start of the loop, and the second carries that to every position.
    fn until(&self, meanwhile: &[bool], mut values: Vec<bool>) -> Vec<bool> {
        for _ in 0..2 {
            let mut next = values[self.loop_start];
            for (value, &meanwhile) in values.iter_mut().zip(meanwhile).rev() {
                *value |= meanwhile && next;
                next = *value;
            }
        }
        values
    }
}
