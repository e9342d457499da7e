//! What the workers share for the whole search.

use std::sync::Arc;
use std::time::Instant;

use super::changes::Baseline;
use super::findings::{Findings, SharedFindings};
use crate::base::Budget;
use crate::engine::options::{Options, deadline_after};
use crate::engine::progress::Reporter;
use crate::program::{Footprint, Program, Property};
use crate::reduce::{GuardDiagrams, Precedence};
use crate::store::{Outlook, Visited};

pub(super) struct Shared<'a> {
    pub(super) program: &'a dyn Program,
    pub(super) options: &'a Options,
    pub(super) words: usize,
    /// False when the search only repeats an earlier one, to rebuild a trace.
    pub(super) is_checking: bool,
    pub(super) properties: &'a [Property],
    pub(super) baseline: Baseline,
    /// Set once lookups are skipped.
    pub(super) precedence: Option<Precedence<'a>>,
    pub(super) diagrams: GuardDiagrams,
    /// In a cluster, whether the lowered code of each instance is sure to leave a state with its owner.
    pub(super) staying: Vec<bool>,
    pub(super) deadline: Option<Instant>,
    pub(super) reporter: Reporter,
    pub(super) visited: Visited,
    pub(super) findings: SharedFindings,
}

impl<'a> Shared<'a> {
    pub(super) fn new(
        program: &'a dyn Program,
        options: &'a Options,
        properties: Option<&'a [Property]>,
        budget: &Arc<Budget>,
    ) -> Self {
        let outline = program.outline();
        let staying = options.peers.partition.as_ref().map(|own| {
            let stays = |it: &Option<Footprint>| it.as_ref().is_some_and(|it| !it.may_write(own.deciding_bits()));
            options.reductions.stored_footprints(program).iter().map(stays).collect()
        });
        Shared {
            program,
            options,
            words: outline.words(),
            is_checking: properties.is_some(),
            properties: properties.unwrap_or_default(),
            baseline: Baseline::default(),
            precedence: None,
            diagrams: GuardDiagrams::new(options.tuning.forces_diagrams),
            staying: staying.unwrap_or_default(),
            deadline: deadline_after(options.timeout),
            reporter: Reporter::new(&options.hooks, budget),
            visited: Visited::new(outline.bits, options.threads, budget),
            findings: SharedFindings::new(Findings::none(outline)),
        }
    }

    pub(super) fn outlook(&self) -> Outlook {
        let goals = self.properties.iter().filter(|property| property.meaning().is_proved_by_evidence());
        let awaited =
            goals.flat_map(|goal| goal.checks.clone()).map(|check| self.findings.wants_witness(check, u64::MAX));
        awaited.max().map_or(Outlook::NoTrace, |any| if any { Outlook::Awaited } else { Outlook::Found })
    }

    /// The instance to credit with a successor when nothing may be skipped after it.
    pub(super) fn lowest_instance(&self) -> usize {
        self.precedence.as_ref().map_or(0, Precedence::lowest)
    }
}
