//! What a check found.

mod json;
mod profile;
mod simulation;
mod summary;
mod text;

use std::collections::HashSet;
use std::time::Duration;

use serde::Serialize;

pub(crate) use json::FORMAT_VERSION;
pub(crate) use profile::rules_against_tables;
pub use simulation::Simulation;
pub(crate) use summary::{FaultResult, PropertyResult, Summary};

use super::confirm::formula::{self, Leaves};
use super::refinement::{self, Refinement};
use super::trace::Trace;
use crate::base::{Escaped, Limit};
use crate::dispatch::MethodProfile;
use crate::program::{Fallback, PropertyKind, check_label};

/// The answer for a property, or for a whole model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It is proved.
    Holds,
    /// It is refuted, or the model faults.
    Violated,
    /// The part of the graph that was searched does not decide it.
    Incomplete,
}

/// The verdicts, counts and traces of a check. It prints as text and serialises as the command line's JSON.
#[must_use = "a report may hold a violation: look at `verdict`, or call `assert_holds`"]
pub struct Report<M> {
    /// Its properties and fault are moved into the fields below.
    pub(crate) summary: Summary,
    name: String,
    properties: Vec<PropertyReport<M>>,
    fault: Option<Fault<M>>,
}

/// The verdict on one property.
pub struct PropertyReport<M> {
    /// Its evidence is moved into the fields below.
    result: PropertyResult,
    /// The name with the arguments that the trace is about.
    label: String,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the commands ask"))]
    check: Option<usize>,
    trace: Option<Trace<M>>,
    refinement: Option<Refinement>,
    leaves: Option<Leaves>,
}

/// A panic, overflow or value out of range in a model.
pub struct Fault<M> {
    culprit: String,
    message: String,
    trace: Trace<M>,
}

impl<M> Report<M> {
    pub(crate) fn new(mut summary: Summary, unpack: fn(&[u64]) -> M) -> Self {
        let (program, outline) = (&summary.program, summary.program.outline());
        let properties = summary.properties.drain(..).map(|mut result| match result.evidence.take() {
            Some((check, path)) => {
                let (label, refinement) =
                    (check_label(&**program, check), refinement::explain(&**program, check, &path));
                let has_formula = result.kind.meaning().has_formula();
                let leaves = has_formula.then(|| formula::leaves_along(&**program, check, &path.states)).flatten();
                let (check, trace) = (Some(check), Some(Trace::new(program, path, unpack)));
                PropertyReport { result, label, check, trace, refinement, leaves }
            }
            None => PropertyReport {
                label: result.name.clone(),
                result,
                check: None,
                trace: None,
                refinement: None,
                leaves: None,
            },
        });
        let properties = properties.collect();
        let fault = summary.fault.take().map(|FaultResult { culprit, message, path }| Fault {
            culprit,
            message,
            trace: Trace::new(program, path, unpack),
        });
        Report { name: outline.name.clone(), summary, properties, fault }
    }

    /// The same report, under another name for the model.
    pub fn named(self, name: impl Into<String>) -> Self {
        Report { name: name.into(), ..self }
    }

    /// `Violated` if any property is or the model faults; else `Holds` if the whole graph was searched.
    pub fn verdict(&self) -> Verdict {
        if self.fault.is_some() || self.properties.iter().any(|property| property.verdict() == Verdict::Violated) {
            Verdict::Violated
        } else if self.summary.is_whole && self.properties.iter().all(|property| property.verdict() == Verdict::Holds) {
            Verdict::Holds
        } else {
            Verdict::Incomplete
        }
    }

    /// The distinct states in the levels that were checked to their end.
    pub fn states(&self) -> u64 {
        self.summary.states
    }

    /// The width of a packed state.
    pub fn bits(&self) -> usize {
        self.summary.bits
    }

    /// Whether symmetry was used, so that each of those states stands for all its renamings.
    pub fn is_reduced(&self) -> bool {
        self.summary.is_reduced
    }

    /// Whether [partial-order reduction](crate::Checker::reduce) was used. The counts are then of the states and steps that
    /// it kept, a trace may not be the shortest, and nothing is reported as vacuous, unchanging or never enabled.
    pub fn is_order_reduced(&self) -> bool {
        self.summary.is_order_reduced
    }

    /// The enabled instances in those states, self-loops included.
    pub fn transitions(&self) -> u64 {
        self.summary.fired.iter().sum()
    }

    /// How many of those transitions lead to a state that fails a constraint, and so is not counted or expanded.
    pub fn cut_off(&self) -> u64 {
        self.summary.cut_off
    }

    /// The steps to the deepest of those states.
    pub fn depth(&self) -> u64 {
        self.summary.depth
    }

    /// What each process of a cluster did. It is empty if the search ran alone.
    pub fn members(&self) -> &[crate::engine::peers::Member] {
        &self.summary.members
    }

    /// How many of those states are at each depth, for the first 10,000 depths.
    pub fn levels(&self) -> &[u64] {
        &self.summary.levels
    }

    /// The verdict on a property. If several have the name, it is the worst of theirs.
    ///
    /// # Panics
    /// If the model has no such property.
    #[track_caller]
    pub fn verdict_of(&self, property: &str) -> Verdict {
        self.property(property).verdict()
    }

    /// The shortest trace that breaks a property, or that satisfies a `sometimes`. If several have the name, it is that
    /// of the one with the worst verdict.
    ///
    /// # Panics
    /// If the model has no such property.
    #[track_caller]
    pub fn trace(&self, property: &str) -> Option<&Trace<M>> {
        self.property(property).trace()
    }

    /// Every property that was checked, in source order.
    pub fn properties(&self) -> &[PropertyReport<M>] {
        &self.properties
    }

    /// The name and kind of each property that [`Checker::properties`](crate::Checker::properties) left out, in source
    /// order. The verdict says nothing of them.
    pub fn left_out(&self) -> impl Iterator<Item = (&str, PropertyKind)> {
        let checked: HashSet<_> = self.properties.iter().map(PropertyReport::name).collect();
        let claims = self.summary.program.outline().claims().map(|property| (property.name.as_str(), property.kind));
        claims.filter(move |(name, _)| !checked.contains(name))
    }

    /// The fault nearest to an initial state.
    pub fn fault(&self) -> Option<&Fault<M>> {
        self.fault.as_ref()
    }

    /// Whether every reachable state was checked, or every one that a reduction kept, and none faulted.
    pub fn is_whole(&self) -> bool {
        self.summary.is_whole
    }

    /// The limit that cut the search short, if one did.
    pub fn limit(&self) -> Option<Limit> {
        self.summary.limit
    }

    /// Each rule in source order, with its share of the transitions.
    pub fn firings(&self) -> impl Iterator<Item = (&str, u64)> {
        let rules = self.summary.program.outline().rules.iter();
        rules.map(|rule| rule.name.as_str()).zip(self.summary.fired.iter().copied())
    }

    /// The rules that no reachable state enables, in source order. Empty unless the whole graph was searched.
    pub fn never_enabled(&self) -> impl Iterator<Item = &str> {
        let is_known = self.summary.is_whole && !self.summary.is_order_reduced;
        self.firings().filter(move |&(_, fired)| fired == 0 && is_known).map(|(name, _)| name)
    }

    /// The fields that no step changes, as [`Value::leaves`](crate::Value::leaves) names them, such as
    /// `members[2].phase`. Empty unless the whole graph was searched.
    pub fn unchanging_fields(&self) -> &[String] {
        &self.summary.unchanging
    }

    /// Every place where plain Rust ran in place of lowered code.
    pub fn fallbacks(&self) -> &[Fallback] {
        &self.summary.fallbacks
    }

    /// The cost of the inits and of each rule and property, costliest first. It is empty unless
    /// [`Checker::profile`](crate::Checker::profile) was set.
    pub fn profile(&self) -> &[MethodProfile] {
        &self.summary.profile
    }

    /// Reasons to doubt the model, such as overflow that this build would hide.
    pub fn warnings(&self) -> &[String] {
        &self.summary.warnings
    }

    /// How long the search and its traces took.
    pub fn elapsed(&self) -> Duration {
        self.summary.elapsed
    }

    /// The most bytes that the visited set and the frontier held at once.
    pub fn peak_memory(&self) -> u64 {
        self.summary.peak_memory
    }

    /// Panics with the whole report unless the verdict is `Holds`.
    #[track_caller]
    pub fn assert_holds(&self) {
        assert!(self.verdict() == Verdict::Holds, "{self}");
    }

    #[track_caller]
    fn property(&self, name: &str) -> &PropertyReport<M> {
        let namesakes = self.properties.iter().filter(|property| property.name() == name);
        let worst = namesakes.min_by_key(|property| match property.verdict() {
            Verdict::Violated => (0, property.trace.is_none()),
            Verdict::Incomplete => (1, property.trace.is_none()),
            Verdict::Holds => (2, property.trace.is_none()),
        });
        let Some(property) = worst else {
            let known: Vec<_> = self.properties.iter().map(PropertyReport::name).collect();
            panic!("{} has no property named {name:?}; its properties are {known:?}", Escaped(&self.name));
        };
        property
    }
}

impl<M> PropertyReport<M> {
    /// The name of the property.
    pub fn name(&self) -> &str {
        &self.result.name
    }

    /// What it claims.
    pub fn kind(&self) -> PropertyKind {
        self.result.kind
    }

    /// The worst verdict over the choices of its arguments.
    pub fn verdict(&self) -> Verdict {
        self.result.verdict
    }

    /// Whether it holds only because no step changes any field that it reads, or because its `after` or its premise is
    /// never true.
    pub fn is_vacuous(&self) -> bool {
        self.result.is_vacuous
    }

    /// The shortest trace that shows the verdict.
    pub fn trace(&self) -> Option<&Trace<M>> {
        self.trace.as_ref()
    }

    /// If it is a refinement that fails, how its trace looks to the other model.
    pub fn refinement(&self) -> Option<&Refinement> {
        self.refinement.as_ref()
    }

    /// The check that the trace is about.
    #[cfg(feature = "cli")]
    pub(crate) fn check(&self) -> Option<usize> {
        self.check
    }
}

impl<M> Fault<M> {
    /// The shortest trace to the state that it happens in. A fault in an init has an empty trace.
    pub fn trace(&self) -> &Trace<M> {
        &self.trace
    }

    /// The code that faults, such as ``rule `send(1)` ``.
    pub fn culprit(&self) -> &str {
        &self.culprit
    }

    /// What went wrong, and where in the source.
    pub fn message(&self) -> &str {
        &self.message
    }
}
