//! A report before it knows the type of its states, so that little code is compiled for each model.

use std::sync::Arc;
use std::time::Duration;

use super::Verdict;
use crate::base::Limit;
use crate::dispatch::MethodProfile;
use crate::engine::peers::Member;
use crate::program::{Fallback, Path, Program, Property, PropertyKind};

pub(crate) struct Summary {
    pub(crate) program: Arc<dyn Program>,
    /// These two are of the program that was searched, which may be an encoding of that one.
    pub(crate) bits: usize,
    pub(crate) fallbacks: Vec<Fallback>,
    pub(crate) states: u64,
    pub(crate) depth: u64,
    pub(crate) levels: Vec<u64>,
    pub(crate) fired: Vec<u64>,
    pub(crate) cut_off: u64,
    pub(crate) unchanging: Vec<String>,
    pub(crate) warnings: Vec<String>,
    /// Whether the counts are of states up to renaming.
    pub(crate) is_reduced: bool,
    /// Whether they are of the states and steps that stubborn sets kept.
    pub(crate) is_order_reduced: bool,
    /// Whether every reachable state was checked, and none faulted.
    pub(crate) is_whole: bool,
    pub(crate) was_compressed: bool,
    pub(crate) had_tables: bool,
    /// For a profile, the rules that keep the others from having tables.
    pub(crate) rules_against_tables: Vec<String>,
    pub(crate) limit: Option<Limit>,
    pub(crate) elapsed: Duration,
    pub(crate) peak_memory: u64,
    pub(crate) members: Vec<Member>,
    pub(crate) profile: Vec<MethodProfile>,
    pub(crate) properties: Vec<PropertyResult>,
    pub(crate) fault: Option<FaultResult>,
}

pub(crate) struct PropertyResult {
    pub(crate) name: String,
    pub(crate) kind: PropertyKind,
    pub(crate) verdict: Verdict,
    /// The check that shows the verdict, and the path on which it does.
    pub(crate) evidence: Option<(usize, Path)>,
    pub(crate) is_vacuous: bool,
}

pub(crate) struct FaultResult {
    /// Such as ``rule `send(1)` ``.
    pub(crate) culprit: String,
    pub(crate) message: String,
    pub(crate) path: Path,
}

impl FaultResult {
    pub(crate) fn in_an_init(message: String) -> Self {
        FaultResult { culprit: "an init".into(), message, path: Path::default() }
    }
}

impl PropertyResult {
    pub(crate) fn undecided(property: &Property) -> Self {
        let (name, kind) = (property.name.clone(), property.kind);
        PropertyResult { name, kind, verdict: Verdict::Incomplete, evidence: None, is_vacuous: false }
    }
}

impl Summary {
    pub(crate) fn unsearched(program: &Arc<dyn Program>, properties: &[Property]) -> Self {
        let outline = program.outline();
        Summary {
            program: Arc::clone(program),
            bits: outline.bits,
            fallbacks: outline.fallbacks.clone(),
            states: 0,
            depth: 0,
            levels: Vec::new(),
            fired: vec![0; outline.rules.len()],
            cut_off: 0,
            unchanging: Vec::new(),
            warnings: outline.warnings.clone(),
            is_reduced: false,
            is_order_reduced: false,
            is_whole: false,
            was_compressed: false,
            had_tables: false,
            rules_against_tables: Vec::new(),
            limit: None,
            elapsed: Duration::ZERO,
            peak_memory: 0,
            members: Vec::new(),
            profile: Vec::new(),
            properties: properties.iter().map(PropertyResult::undecided).collect(),
            fault: None,
        }
    }
}
