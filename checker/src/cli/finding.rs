//! What a report has to show, in the form that every export starts from.

use serde::Serialize;

use super::commentary::Commentary;
use super::step::Step;
use crate::api::AnyState;
use crate::base::{Count, Digits, Escaped};
use crate::verdict::{Fault, PropertyReport, Report, Trace, Verdict};

/// Of the rules that are never enabled, and of the fields that never change.
const MOST_NAMED: usize = 20;

/// A trace, and what it shows.
pub(super) struct Finding<'a> {
    pub subject: Subject<'a>,
    /// Such as `` `safe` is false after 3 steps ``.
    pub headline: String,
    pub trace: &'a Trace<AnyState>,
    pub commentary: Option<Commentary>,
}

#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Property(&'a PropertyReport<AnyState>),
    Fault(&'a Fault<AnyState>),
}

impl<'a> Finding<'a> {
    /// Violations, then the fault, then the witnesses of `sometimes`.
    pub fn all(report: &'a Report<AnyState>) -> Vec<Self> {
        let properties = report.properties().iter().filter_map(Finding::of_property);
        let mut findings: Vec<_> = properties.chain(report.fault().map(Finding::of_fault)).collect();
        findings.sort_by_key(|finding| !finding.is_failure());
        findings
    }

    pub fn of_property(property: &'a PropertyReport<AnyState>) -> Option<Self> {
        let trace = property.trace()?;
        let (program, path) = trace.parts();
        let commentary = Commentary::of(program, property.check()?, path);
        Some(Finding { subject: Subject::Property(property), trace, headline: headline(property), commentary })
    }

    pub fn of_fault(fault: &'a Fault<AnyState>) -> Self {
        Finding { subject: Subject::Fault(fault), headline: fault.to_string(), trace: fault.trace(), commentary: None }
    }

    pub fn property(&self) -> Option<&'a PropertyReport<AnyState>> {
        match self.subject {
            Subject::Property(property) => Some(property),
            Subject::Fault(_) => None,
        }
    }

    pub fn is_failure(&self) -> bool {
        self.property().is_none_or(|property| property.verdict() == Verdict::Violated)
    }

    /// Lines that say more than the headline does.
    pub fn remarks(&self) -> Vec<String> {
        self.commentary.as_ref().map_or(Vec::new(), Commentary::remarks)
    }

    /// Each step from this one on, where step 0 is the initial state.
    pub fn steps_from(&self, first: usize) -> impl Iterator<Item = Step> {
        let (program, path) = self.trace.parts();
        (first..).zip(Step::along(program, path, first)).map(move |(index, step)| Step {
            derived: self.commentary.as_ref().map_or(Vec::new(), |it| it.fields(index)),
            ..step
        })
    }
}

/// The line that the text report puts above a property's trace.
pub(super) fn headline(property: &PropertyReport<AnyState>) -> String {
    property.headline().unwrap_or_default()
}

/// A reason to trust a verdict less than it invites.
#[derive(Serialize)]
pub(super) struct Doubt<'a> {
    pub about: About<'a>,
    pub message: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum About<'a> {
    VacuousProperty(&'a str),
    RuleNeverEnabled(&'a str),
    UnchangingFields,
    Warning,
}

/// Vacuity, gaps in coverage, and the model's warnings.
pub(super) fn doubts(report: &Report<AnyState>) -> Vec<Doubt<'_>> {
    doubts_naming(usize::MAX, report)
}

/// The same for a page or a drawing, which has no room for every idle transition of a net.
pub(super) fn brief_doubts(report: &Report<AnyState>) -> Vec<String> {
    doubts_naming(MOST_NAMED, report).into_iter().map(|doubt| doubt.message).collect()
}

fn doubts_naming(most: usize, report: &Report<AnyState>) -> Vec<Doubt<'_>> {
    let doubt = |about, message: String| Doubt { about, message: Escaped(message).to_string() };
    let vacuous = report.properties().iter().filter(|property| property.is_vacuous()).map(|property| {
        let name = property.name();
        doubt(
            About::VacuousProperty(name),
            format!("`{name}` is vacuous: no step changes what it reads, or its `after` or its premise is never true"),
        )
    });
    let and_more = |count: usize| match count.saturating_sub(most) {
        0 => String::new(),
        more => format!(", nor {} more", Digits(more as u64)),
    };
    let idle = report.never_enabled().take(most).zip(1..).map(|(name, position)| {
        let more = if position == most { and_more(report.never_enabled().count()) } else { String::new() };
        doubt(About::RuleNeverEnabled(name), format!("`{name}` is never enabled{more}"))
    });
    let unchanging = Some(report.unchanging_fields()).filter(|fields| !fields.is_empty()).map(|fields| {
        let named = fields[..fields.len().min(most)].join("`, `");
        doubt(About::UnchangingFields, format!("No step changes `{named}`{}", and_more(fields.len())))
    });
    let warnings = report.warnings().iter().map(|warning| doubt(About::Warning, warning.clone()));
    vacuous.chain(idle).chain(unchanging).chain(warnings).collect()
}

/// What the verdict leaves out because of the model's constraints, if anything.
pub(super) fn cut_off(report: &Report<AnyState>) -> Option<String> {
    (report.cut_off() > 0).then(|| format!("Constraints cut off {}", Count(report.cut_off(), "step")))
}

/// Why the counts are of part of the graph, if they are.
pub(super) fn shortfall(report: &Report<AnyState>) -> Option<String> {
    match report.limit() {
        Some(limit) if report.states() == 0 => Some(format!("The {limit} stopped the search in its first level")),
        Some(limit) if report.is_whole() => Some(format!("The {limit} left a property undecided")),
        Some(limit) if report.is_order_reduced() => Some(format!("The {limit} stopped the search")),
        Some(limit) => Some(format!("The {limit} stopped the search, which is exhaustive to depth {}", report.depth())),
        None if report.is_whole() => None,
        None if report.fault().is_some() => Some("The model faults, which hides what lies beyond the fault".into()),
        None => {
            let is_open = report.properties().iter().any(|property| property.verdict() == Verdict::Incomplete);
            let advice = if is_open { ". With --keep-going, it goes on to decide the other properties" } else { "" };
            Some(format!("The search stopped at the first violation, so the counts are of part of the graph{advice}"))
        }
    }
}

/// What the verdict leaves out because only some properties were chosen, if anything.
pub(super) fn left_out(report: &Report<AnyState>) -> Option<String> {
    let names: Vec<_> = report.left_out().map(|(name, _)| format!("`{}`", Escaped(name))).collect();
    (!names.is_empty()).then(|| format!("Left out, and not checked: {}", names.join(", ")))
}
