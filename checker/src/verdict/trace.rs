//! A run of a model from an initial state.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::base::Escaped;
use crate::program::{Path, Program, label};
use crate::state::value::Value;

/// A run from an initial state. It prints each rule with the fields that it changed.
///
/// In JSON it is `[{label, state}]`, and the first label is null.
pub struct Trace<M> {
    program: Arc<dyn Program>,
    path: Path,
    unpack: fn(&[u64]) -> M,
}

impl<M> Trace<M> {
    pub(crate) fn new(program: &Arc<dyn Program>, path: Path, unpack: fn(&[u64]) -> M) -> Self {
        Trace { program: Arc::clone(program), path, unpack }
    }

    /// How many rules fired.
    pub fn steps(&self) -> usize {
        self.path.instances.len()
    }

    /// The states in order: one more than the steps, or none for a fault in an init.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = M> + ExactSizeIterator {
        self.packed().map(self.unpack)
    }

    /// The states as plain data.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        self.packed().map(|state| self.program.view(state))
    }

    /// The label of each step, such as `prepare(2)`.
    pub fn labels(&self) -> Vec<String> {
        self.each_label().collect()
    }

    /// The index of the state that a lasso returns to. Only a property about fair runs has a lasso.
    ///
    /// The last state equals that one, so the step that closes the loop has its label like any other, and the steps
    /// from `loop_start` on repeat for ever. If it is `steps()`, the loop is empty: the run stays in its last state.
    pub fn loop_start(&self) -> Option<usize> {
        self.path.loop_start
    }

    #[cfg(feature = "cli")]
    pub(crate) fn parts(&self) -> (&dyn Program, &Path) {
        (&*self.program, &self.path)
    }

    pub(crate) fn never_pauses(&self) -> bool {
        self.program.outline().never_pauses
    }

    pub(crate) fn each_label(&self) -> impl Iterator<Item = String> {
        self.path.instances.iter().zip(self.packed()).map(|(&i, state)| label(&*self.program, i, state))
    }

    fn packed(&self) -> std::slice::ChunksExact<'_, u64> {
        self.path.states.chunks_exact(self.program.outline().words())
    }
}

impl<M> Clone for Trace<M> {
    fn clone(&self) -> Self {
        Trace::new(&self.program, self.path.clone(), self.unpack)
    }
}

impl<M> fmt::Display for Trace<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_from(f, 0, true)
    }
}

struct Ending<'a, M>(&'a Trace<M>, usize);

impl<M> fmt::Display for Ending<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write_from(f, self.1, true)
    }
}

impl<M> Trace<M> {
    /// It prints at most so many steps from the end.
    pub(crate) fn ending(&self, most_steps: usize) -> impl fmt::Display {
        Ending(self, self.steps().saturating_sub(most_steps))
    }

    /// Writes each step but the first so many, after the fields of the state by then if those are wanted.
    pub(crate) fn write_from(&self, f: &mut fmt::Formatter<'_>, first: usize, shows_state: bool) -> fmt::Result {
        self.write_numbered(f, (first, first == 0), shows_state, &|step| step.to_string())
    }

    /// The same, for a run that may not start in an initial state, with other text in place of each step's number.
    pub(crate) fn write_numbered(
        &self,
        f: &mut fmt::Formatter<'_>,
        (first, is_initial): (usize, bool),
        shows_state: bool,
        number: &dyn Fn(usize) -> String,
    ) -> fmt::Result {
        let (program, mut states) = (&*self.program, self.packed().skip(first));
        let Some(mut from) = states.next() else { return Ok(()) };
        let width = (first..=self.steps()).map(|step| number(step).len()).max().unwrap_or(0) + 2;
        let mut before = program.view(from);
        writeln!(f, "{:>width$}  {}", number(first), if is_initial { "initial state" } else { "the state by then" })?;
        let is_hidden = |(_, value): &(_, &Value)| {
            program.outline().hides_zeros && matches!(value, Value::Int(0) | Value::Bool(false))
        };
        let (hidden, shown): (Vec<_>, Vec<_>) =
            before.leaves().into_iter().filter(|_| shows_state).partition(is_hidden);
        for (path, value) in &shown {
            writeln!(f, "{:width$}    {} = {}", "", Escaped(path), Escaped(value))?;
        }
        if !hidden.is_empty() {
            writeln!(f, "{:width$}    ({} is 0)", "", if shown.is_empty() { "everything" } else { "everything else" })?;
        }
        if let Some(start) = self.loop_start().filter(|&start| start < first) {
            writeln!(f, "{:width$}  -- the steps after step {start} repeat for ever --", "")?;
        }
        for ((step, &instance), to) in self.path.instances.iter().enumerate().skip(first).zip(states) {
            if self.loop_start() == Some(step) {
                writeln!(f, "{:width$}  -- the steps from here on repeat for ever --", "")?;
            }
            writeln!(f, "{:>width$}  {}", number(step + 1), Escaped(label(program, instance, from)))?;
            // Only a test of an implementation tries such a step.
            if let Some(condition) = (from == to).then(|| program.false_condition(instance, from)).flatten() {
                writeln!(f, "{:width$}    is disabled, since `{}` is false", "", Escaped(condition))?;
            }
            let after = program.view(to);
            let old = before.leaves();
            for (i, (path, new)) in after.leaves().into_iter().enumerate() {
                // The view of a machine built at run time may change shape.
                match old.get(i).into_iter().chain(&old).find(|(old_path, _)| *old_path == path) {
                    Some((_, old)) if *old == new => {}
                    Some((_, old)) => {
                        writeln!(f, "{:width$}    {}: {} -> {}", "", Escaped(path), Escaped(old), Escaped(new))?
                    }
                    None => writeln!(f, "{:width$}    {} = {}", "", Escaped(path), Escaped(new))?,
                }
            }
            (from, before) = (to, after);
        }
        if self.loop_start() == Some(self.steps()) {
            let why = if program.outline().never_pauses { "rule is enabled" } else { "`fair` rule can move it on" };
            writeln!(f, "{:width$}  -- the run stays here for ever, since no {why} --", "")?;
        }
        Ok(())
    }
}

impl<M> fmt::Debug for Trace<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Trace").field(&self.labels()).finish()
    }
}

impl<M> Serialize for Trace<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Step {
            label: Option<String>,
            state: Value,
        }
        let labels = [None].into_iter().chain(self.each_label().map(Some));
        serializer.collect_seq(labels.zip(self.values()).map(|(label, state)| Step { label, state }))
    }
}
