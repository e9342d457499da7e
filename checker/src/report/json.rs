//! A report as JSON. These types are the format: keys may be added, but a change of meaning needs a new version.

use serde::{Serialize, Serializer};

use super::{Limit, Report, Verdict};
use crate::{Fallback, Member, PropertyKind, Trace};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(bound = "")]
struct Document<'a, M> {
    format_version: u32,
    model: &'a str,
    verdict: Verdict,
    symmetry: bool,
    states: u64,
    transitions: u64,
    depth: u64,
    levels: &'a [u64],
    seconds: f64,
    peak_memory: u64,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    members: &'a [Member],
    limit: Option<Limit>,
    properties: Vec<Property<'a, M>>,
    fault: Option<Fault<'a, M>>,
    rules: Vec<Rule<'a>>,
    never_enabled: Vec<&'a str>,
    unchanging_fields: &'a [String],
    fallbacks: &'a [Fallback],
    warnings: &'a [String],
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
        let properties = self.properties.iter().map(|property| Property {
            name: &property.name,
            kind: property.kind,
            verdict: property.verdict,
            vacuous: property.vacuous(),
            trace: property.trace(),
            loop_start: property.trace().and_then(Trace::loop_start),
        });
        let fault =
            self.fault().map(|fault| Fault { culprit: &fault.culprit, message: &fault.message, trace: &fault.trace });
        let document = Document {
            format_version: FORMAT_VERSION,
            model: &self.name,
            verdict: self.verdict(),
            symmetry: self.is_reduced(),
            states: self.states(),
            transitions: self.transitions(),
            depth: self.depth(),
            levels: self.levels(),
            seconds: self.elapsed().as_secs_f64(),
            peak_memory: self.peak_memory(),
            members: self.members(),
            limit: self.limit(),
            properties: properties.collect(),
            fault,
            rules: self.firings().map(|(name, fired)| Rule { name, fired }).collect(),
            never_enabled: self.never_enabled().collect(),
            unchanging_fields: self.unchanging_fields(),
            fallbacks: self.fallbacks(),
            warnings: self.warnings(),
        };
        document.serialize(serializer)
    }
}
