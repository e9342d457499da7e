//! A report as text for a terminal.

use std::fmt::{self, Display, Formatter};

use super::{Fault, PropertyReport, Report, Verdict, profile};
use crate::base::{Count, Digits, Escaped};
use crate::program::Scope;

const LINE_WIDTH: usize = 100;
/// A model may have thousands of rules, or of fields that never change.
const MOST_LISTED: usize = 100;

impl<M> Display for Report<M> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", Escaped(&self.name), self.verdict())?;
        let (states, transitions) = (Count(self.states(), "state"), Count(self.transitions(), "transition"));
        let reduced = if self.is_reduced() { " up to symmetry" } else { "" };
        let (depth, elapsed, bits) = (self.depth(), self.elapsed(), Count(self.bits() as u64, "bit"));
        writeln!(f, "{states}{reduced}, {transitions}, depth {depth}, in {elapsed:.1?}, at {bits} a state")?;
        if self.is_order_reduced() {
            writeln!(f, "The counts are of what partial-order reduction kept, and a trace may not be the shortest.")?;
        }
        if self.summary.program.outline().constraints().next().is_some() {
            writeln!(
                f,
                "Constraints cut off {}, and no state beyond them was expanded.",
                Count(self.cut_off(), "step")
            )?;
        }
        match self.limit() {
            Some(limit) if self.states() == 0 => writeln!(f, "The {limit} stopped the search in its first level.")?,
            Some(limit) if self.summary.is_whole => {
                writeln!(f, "Every state was reached, but the {limit} left a property undecided.")?;
            }
            Some(limit) if self.is_order_reduced() => writeln!(f, "The {limit} stopped the search.")?,
            Some(limit) => {
                writeln!(f, "The {limit} stopped the search. It is exhaustive to depth {}.", self.depth())?;
            }
            None if !self.summary.is_whole && self.fault.is_none() => {
                writeln!(f, "The search stopped at the first violation, so the counts are of part of the graph.")?;
                if self.properties.iter().any(|property| property.verdict() == Verdict::Incomplete) {
                    writeln!(f, "With --keep-going, it goes on to decide the other properties.")?;
                }
            }
            None => {}
        }

        write_findings(f, self, |property| if property.is_vacuous() { " (vacuous)" } else { "" })?;
        write_coverage(f, self)?;
        write_notes(f, self)
    }
}

/// The table of properties, each with a remark, then those that were left out, and then the traces.
pub(super) fn write_findings<M>(
    f: &mut Formatter<'_>,
    report: &Report<M>,
    remark: fn(&PropertyReport<M>) -> &str,
) -> fmt::Result {
    if !report.properties.is_empty() {
        writeln!(f)?;
    }
    let width = report.properties.iter().map(|property| property.kind().name().len()).fold(9, usize::max);
    for property in &report.properties {
        let (kind, remark) = (property.kind().name(), remark(property));
        writeln!(f, "  {:10}  {kind:width$}  {}{remark}", property.verdict(), Escaped(property.name()))?;
    }
    write_list(f, "Left out, and not checked:", report.left_out().map(|(name, _)| name.to_owned()).collect())?;
    for property in report.properties.iter().filter(|property| property.headline().is_some()) {
        write!(f, "\n{}", property.evidence(usize::MAX))?;
    }
    report.fault.iter().try_for_each(|fault| write!(f, "\n{fault}\n{}", fault.trace))
}

pub(super) fn write_notes<M>(f: &mut Formatter<'_>, report: &Report<M>) -> fmt::Result {
    if !report.fallbacks().is_empty() || !report.warnings().is_empty() {
        writeln!(f)?;
    }
    for fallback in report.fallbacks() {
        let note = format!("{} runs as plain Rust ({}): {}", fallback.item, fallback.location, fallback.reason);
        writeln!(f, "note: {}", Escaped(note))?;
    }
    report.warnings().iter().try_for_each(|warning| writeln!(f, "warning: {}", Escaped(warning)))?;
    profile::write(f, &report.summary)
}

pub(super) fn write_firings<M>(f: &mut Formatter<'_>, heading: &str, report: &Report<M>) -> fmt::Result {
    let is_short = report.firings().count() <= MOST_LISTED;
    let firings = report.firings().filter(|&(_, fired)| is_short || fired > 0);
    write_list(f, heading, abridged(firings.map(|(name, fired)| format!("{name} ({})", Digits(fired))).collect()))
}

fn write_coverage<M>(f: &mut Formatter<'_>, report: &Report<M>) -> fmt::Result {
    if report.states() > 0 {
        writeln!(f)?;
        write_firings(f, "Rules fired:", report)?;
    }
    write_list(f, "Never enabled:", abridged(report.never_enabled().map(str::to_owned).collect()))?;
    write_list(f, "Never changed:", abridged(report.unchanging_fields().to_vec()))?;
    if report.properties.iter().any(PropertyReport::is_vacuous) {
        writeln!(
            f,
            "A vacuous property reads only fields that never change, or its `after` or premise is never true."
        )?;
    }
    if report.summary.program.outline().claims().next().is_none() && report.verdict() == Verdict::Holds {
        let advice = if report.summary.program.outline().layout.is_some() { " #[always] marks one." } else { "" };
        writeln!(f, "No property was checked, so this shows only that nothing faults.{advice}")?;
    }
    Ok(())
}

fn abridged(mut items: Vec<String>) -> Vec<String> {
    if let more @ 1.. = items.len().saturating_sub(MOST_LISTED) {
        items.splice(MOST_LISTED.., [format!("and {} more", Digits(more as u64))]);
    }
    items
}

/// Writes nothing for an empty list, and wraps a long one.
fn write_list(f: &mut Formatter<'_>, heading: &str, items: Vec<String>) -> fmt::Result {
    let mut line = heading.to_owned();
    for (position, item) in items.iter().enumerate() {
        let item = format!(" {}{}", Escaped(item), if position + 1 < items.len() { "," } else { "" });
        if position > 0 && line.len() + item.len() > LINE_WIDTH {
            writeln!(f, "{}", std::mem::replace(&mut line, " ".to_owned()))?;
        }
        line += &item;
    }
    if items.is_empty() { Ok(()) } else { writeln!(f, "{line}") }
}

impl<M> PropertyReport<M> {
    /// What was found, such as `` `safe` is false after 3 steps ``.
    pub(crate) fn headline(&self) -> Option<String> {
        let (label, meaning) = (Escaped(&self.label), self.kind().meaning());
        let Some(trace) = &self.trace else {
            let scope = if meaning.scope == Scope::DeadEnds { " with no enabled rule" } else { "" };
            return (self.verdict() == Verdict::Violated)
                .then(|| format!("`{label}` is true in no reachable state{scope}"));
        };
        let finding = match trace.loop_start().and(self.refinement()) {
            Some(_) => "is false of a fair run that closes its loop",
            None if trace.never_pauses() && meaning.needs_fairness() => "is false of a run that closes its loop",
            None => meaning.finding,
        };
        Some(format!("`{label}` {finding} after {}", Count(trace.steps() as u64, "step")))
    }

    /// Its part of the text report: the headline, and then at most so many steps from the end of the trace.
    pub(crate) fn evidence(&self, most_steps: usize) -> impl Display {
        Evidence { property: self, most_steps }
    }
}

struct Evidence<'a, M> {
    property: &'a PropertyReport<M>,
    most_steps: usize,
}

impl<M> Display for Evidence<'_, M> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Evidence { property, most_steps } = *self;
        let Some(headline) = property.headline() else { return Ok(()) };
        let Some(trace) = &property.trace else { return writeln!(f, "{headline}.") };
        write!(f, "{headline}:\n{}", trace.ending(most_steps))?;
        property.leaves.iter().try_for_each(|leaves| write!(f, "{leaves}"))?;
        property.refinement().map_or(Ok(()), |refinement| write!(f, "{refinement}"))
    }
}

impl<M> Display for Fault<M> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} faults", Escaped(&self.culprit))?;
        if self.trace.states().len() > 0 {
            write!(f, " after {}", Count(self.trace.steps() as u64, "step"))?;
        }
        write!(f, ": {}", Escaped(&self.message))
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Verdict::Holds => "holds",
            Verdict::Violated => "violated",
            Verdict::Incomplete => "incomplete",
        })
    }
}

impl<M> fmt::Debug for Report<M> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl<M> fmt::Debug for Fault<M> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl<M> fmt::Debug for PropertyReport<M> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", Escaped(self.name()), self.verdict())
    }
}
