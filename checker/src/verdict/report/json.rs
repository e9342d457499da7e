//! A report as JSON. These types are the format: keys may be added, but a change of meaning needs a new version.

use serde::{Serialize, Serializer};

use super::{Report, Simulation, Verdict};
use crate::base::Limit;
use crate::dispatch::MethodProfile;
use crate::engine::peers::Member;
use crate::program::{Fallback, PropertyKind};
use crate::verdict::confirm::formula::Leaves;
use crate::verdict::refinement::Refinement;
use crate::verdict::trace::Trace;

pub(crate) const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(bound = "")]
struct Document<'a, M> {
    format_version: u32,
    model: &'a str,
    verdict: Verdict,
    bits: usize,
    symmetry: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    partial_order: bool,
    states: u64,
    transitions: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut_off: Option<u64>,
    depth: u64,
    levels: &'a [u64],
    seconds: f64,
    peak_memory: u64,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    members: &'a [Member],
    limit: Option<Limit>,
    properties: Vec<Property<'a, M>>,
    left_out: Vec<LeftOut<'a>>,
    fault: Option<Fault<'a, M>>,
    rules: Vec<Rule<'a>>,
    never_enabled: Vec<&'a str>,
    unchanging_fields: &'a [String],
    fallbacks: &'a [Fallback],
    warnings: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    profile: &'a [MethodProfile],
}

#[derive(Serialize)]
#[serde(bound = "")]
struct Walks<'a, M> {
    format_version: u32,
    model: &'a str,
    verdict: Verdict,
    bits: usize,
    seed: u64,
    walks: u64,
    steps: u64,
    longest: u64,
    seconds: f64,
    limit: Option<Limit>,
    properties: Vec<Property<'a, M>>,
    left_out: Vec<LeftOut<'a>>,
    fault: Option<Fault<'a, M>>,
    rules: Vec<Rule<'a>>,
    fallbacks: &'a [Fallback],
    warnings: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    profile: &'a [MethodProfile],
}

#[derive(Serialize)]
#[serde(bound = "")]
struct Property<'a, M> {
    name: &'a str,
    kind: PropertyKind,
    verdict: Verdict,
    vacuous: bool,
    trace: Option<&'a Trace<M>>,
    loop_start: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refinement: Option<&'a Refinement>,
    #[serde(flatten)]
    leaves: Option<&'a Leaves>,
}

#[derive(Serialize)]
struct LeftOut<'a> {
    name: &'a str,
    kind: PropertyKind,
}

impl<'a> LeftOut<'a> {
    fn all<M>(report: &'a Report<M>) -> Vec<Self> {
        report.left_out().map(|(name, kind)| LeftOut { name, kind }).collect()
    }
}

#[derive(Serialize)]
#[serde(bound = "")]
struct Fault<'a, M> {
    culprit: &'a str,
    message: &'a str,
    trace: &'a Trace<M>,
}

#[derive(Serialize)]
struct Rule<'a> {
    name: &'a str,
    fired: u64,
}

impl<M> Serialize for Report<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let document = Document {
            format_version: FORMAT_VERSION,
            model: &self.name,
            verdict: self.verdict(),
            bits: self.bits(),
            symmetry: self.is_reduced(),
            partial_order: self.is_order_reduced(),
            states: self.states(),
            transitions: self.transitions(),
            cut_off: self.summary.program.outline().constraints().next().map(|_| self.cut_off()),
            depth: self.depth(),
            levels: self.levels(),
            seconds: self.elapsed().as_secs_f64(),
            peak_memory: self.peak_memory(),
            members: self.members(),
            limit: self.limit(),
            properties: properties(self),
            left_out: LeftOut::all(self),
            fault: fault(self),
            rules: rules(self),
            never_enabled: self.never_enabled().collect(),
            unchanging_fields: self.unchanging_fields(),
            fallbacks: self.fallbacks(),
            warnings: self.warnings(),
            profile: self.profile(),
        };
        document.serialize(serializer)
    }
}

impl<M> Serialize for Simulation<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let report = &self.report;
        let document = Walks {
            format_version: FORMAT_VERSION,
            model: &report.name,
            verdict: report.verdict(),
            bits: report.bits(),
            seed: self.seed,
            walks: self.walks,
            steps: report.transitions(),
            longest: report.depth(),
            seconds: report.elapsed().as_secs_f64(),
            limit: report.limit(),
            properties: properties(report),
            left_out: LeftOut::all(report),
            fault: fault(report),
            rules: rules(report),
            fallbacks: report.fallbacks(),
            warnings: report.warnings(),
            profile: report.profile(),
        };
        document.serialize(serializer)
    }
}

fn properties<M>(report: &Report<M>) -> Vec<Property<'_, M>> {
    let properties = report.properties.iter().map(|property| Property {
        name: property.name(),
        kind: property.kind(),
        verdict: property.verdict(),
        vacuous: property.is_vacuous(),
        trace: property.trace(),
        loop_start: property.trace().and_then(Trace::loop_start),
        refinement: property.refinement(),
        leaves: property.leaves.as_ref(),
    });
    properties.collect()
}

fn fault<M>(report: &Report<M>) -> Option<Fault<'_, M>> {
    report.fault().map(|fault| Fault { culprit: &fault.culprit, message: &fault.message, trace: &fault.trace })
}

fn rules<M>(report: &Report<M>) -> Vec<Rule<'_>> {
    report.firings().map(|(name, fired)| Rule { name, fired }).collect()
}
