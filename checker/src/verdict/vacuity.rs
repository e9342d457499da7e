//! Finds the fields that no step changes, and the properties that hold only because they read no other.
//!
//! An `Option`, an enum, a `Set`, a `Fifo` and a `Bag` each count as one field, and a `Machine` has none. A `terminal`
//! that is false in an initial state forbids deadlock, so it is not vacuous.

use super::report::{Summary, Verdict};
use crate::engine::automaton::Seen;
use crate::engine::search::Findings;
use crate::program::temporal::Shape;
use crate::program::{Program, Property, Scope};
use crate::state::encoding::{Bounds, Layout, bits};

/// Adds both to the summary of a whole graph, given the bits that some step changes.
pub(super) fn find(
    summary: &mut Summary,
    properties: &[Property],
    initial: &[Vec<u64>],
    changed: &[u64],
    findings: &Findings,
) {
    let is_reduced = summary.is_reduced;
    let layout = summary.program.outline().layout;
    let state = layout.map(|layout| Field::of_state(layout, changed, is_reduced));
    summary.unchanging = state.as_ref().map_or(Vec::new(), |state| state.unchanging(""));
    for (property, result) in properties.iter().zip(&mut summary.properties) {
        let is_constant = state.as_ref().is_some_and(|state| !property.reads.iter().any(|p| state.changes_on(p)));
        // A `terminal` that is false from the start holds only if no run ends, which is a claim about the rules.
        let is_true = |check| initial.iter().all(|state| summary.program.holds(check, state) == Ok(true));
        let forbids_ends = || property.meaning().scope == Scope::DeadEnds && !property.checks.clone().all(is_true);
        let is_idle = |check| property.after(check).is_some_and(|after| findings.witnesses[after].is_none());
        result.is_vacuous = result.verdict == Verdict::Holds
            && ((is_constant && !forbids_ends()) || property.checks.clone().all(is_idle));
    }
}

/// Whether a `temporal` property holds only because its premises are false of every run.
///
/// `seen` is of the whole graph, for each of its checks. It is empty for any other property.
pub(super) fn rests_on_false_premises(
    program: &dyn Program,
    property: &Property,
    state: &[u64],
    seen: &[Seen],
) -> bool {
    let shape = |check| program.formula(check, state).and_then(|formula| formula.shape());
    let mut checks = property.checks.clone().zip(seen);
    !seen.is_empty() && checks.all(|(check, &seen)| shape(check).is_ok_and(|it| is_idle(&it, seen)))
}

/// A leaf that is no premise is not judged, since it is no fault of `always(a)` that `a` is never false.
fn is_idle(shape: &Shape, seen: Seen) -> bool {
    let is_idle = |shape| is_idle(shape, seen);
    match shape {
        Shape::Constant(value) => *value,
        Shape::Leaf(_) | Shape::Not(_) => false,
        Shape::Next(a) | Shape::Always(a) | Shape::Eventually(a) => is_idle(a),
        Shape::And(both) => both.iter().all(is_idle),
        Shape::Or(both) => both.iter().any(is_idle),
        Shape::Until(both) => is_idle(&both[1]),
        Shape::Implies(both) | Shape::LeadsTo(both) => constant(&both[0], seen) == Some(false) || is_idle(&both[1]),
    }
}

/// The value that a formula has from every state of every run, if the leaves that never vary settle that.
fn constant(shape: &Shape, seen: Seen) -> Option<bool> {
    let of = |shape| constant(shape, seen);
    let not = |value: Option<bool>| value.map(|value| !value);
    let or = |a: Option<bool>, b| if a == Some(true) || b == Some(true) { Some(true) } else { a.and(b) };
    match shape {
        Shape::Constant(value) => Some(*value),
        Shape::Leaf(leaf) => {
            let [ever_true, ever_false] = [seen.ever_true, seen.ever_false].map(|leaves| leaves >> leaf & 1 == 1);
            (ever_true != ever_false).then_some(ever_true)
        }
        Shape::Not(a) => not(of(a)),
        Shape::Next(a) | Shape::Always(a) | Shape::Eventually(a) => of(a),
        Shape::And(both) => not(or(not(of(&both[0])), not(of(&both[1])))),
        Shape::Or(both) => or(of(&both[0]), of(&both[1])),
        Shape::Until(both) => of(&both[1]),
        Shape::Implies(both) | Shape::LeadsTo(both) => or(not(of(&both[0])), of(&both[1])),
    }
}

/// A field of a state, or the state itself.
struct Field {
    /// Its name or position in the field that holds it.
    step: String,
    is_item: bool,
    /// Whether a step changes it. For a field with parts, they say.
    changes: bool,
    /// `None` for what `Value::leaves` does not take apart.
    parts: Option<Vec<Field>>,
}

impl Field {
    /// With `is_reduced`, the search saw only one renaming of each step, so a change to one party counts for all.
    fn of_state(layout: &Layout, changed: &[u64], is_reduced: bool) -> Self {
        Builder { changed, is_reduced }.field(String::new(), false, (layout, Bounds::Full), &[0])
    }

    /// The path of each leaf that no step changes, given the path of this field.
    fn unchanging(&self, path: &str) -> Vec<String> {
        let within = |part: &Field| match (part.is_item, path) {
            (true, _) => part.unchanging(&format!("{path}[{}]", part.step)),
            (false, "") => part.unchanging(&part.step),
            (false, _) => part.unchanging(&format!("{path}.{}", part.step)),
        };
        match &self.parts {
            Some(parts) => parts.iter().flat_map(within).collect(),
            None if self.changes => Vec::new(),
            None => vec![if path.is_empty() { "state" } else { path }.to_owned()],
        }
    }

    /// Whether a step changes anything on a path of `Property::reads`.
    fn changes_on(&self, path: &str) -> bool {
        let Some(parts) = &self.parts else { return self.changes };
        let rest = path.strip_prefix('.').unwrap_or(path);
        let (step, rest) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
        let is_named = |part: &&Field| if part.is_item { step == "*" } else { step == part.step };
        if parts.iter().any(|part| is_named(&part)) {
            parts.iter().filter(is_named).any(|part| part.changes_on(rest))
        } else {
            // A step that names no part is the model's own `Deref`, `Index` or `iter`, which may read any.
            step != "#" && parts.iter().any(|part| part.changes_on(""))
        }
    }
}

struct Builder<'a> {
    changed: &'a [u64],
    is_reduced: bool,
}

impl Builder<'_> {
    /// `starts` has the offset of the field, and those of the fields that a renaming may swap it with.
    fn field(&self, step: String, is_item: bool, (layout, bounds): (&Layout, Bounds), starts: &[usize]) -> Field {
        let shifted = |by: usize| starts.iter().map(|start| start + by).collect::<Vec<_>>();
        let parts = match *layout {
            Layout::Struct(_) | Layout::Tuple(_) => {
                let part = |(k, (name, layout, bounds, at)): (usize, (Option<&str>, _, _, _))| {
                    self.field(name.map_or(k.to_string(), str::to_owned), false, (layout, bounds), &shifted(at))
                };
                Some(layout.parts(bounds, 0).into_iter().enumerate().map(part).collect())
            }
            Layout::Array { item, len, by_id } => {
                let place = |k: usize| shifted(k * item.width(bounds));
                let everywhere = (by_id && self.is_reduced).then(|| (0..len).flat_map(place).collect::<Vec<_>>());
                let part = |k: usize| {
                    self.field(k.to_string(), true, (item, bounds), &everywhere.clone().unwrap_or_else(|| place(k)))
                };
                Some((0..len).map(part).collect())
            }
            _ => None,
        };
        let is_changed = |bit| bits::get(self.changed, bit, 1) != 0;
        let changes = parts.is_none() && starts.iter().any(|&at| (at..at + layout.width(bounds)).any(is_changed));
        Field { step, is_item, changes, parts }
    }
}
