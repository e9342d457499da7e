//! Which reductions are sound for a model and its properties, and which are sound together.
//!
//! | Reduction | It assumes | It is ruled out by |
//! |---|---|---|
//! | symmetry | that no code tells parties apart | such code, and fairness |
//! | stubborn sets | that only dead ends, faults and single states matter, and that each successor is stored as it is | properties of steps and runs, symmetry, and a plain search |
//! | guard diagrams | that an instance reads only its footprint | nothing: a lane that escapes is fired anyway |
//! | guard diagrams that assume constant bits | that rules run only on stored states | symmetry, whose test renames them |
//! | skipping successors that commute | that each successor is stored as it is, and expanded | symmetry, stubborn sets, escapes, and for some instances constraints |
//! | counting skipped steps by their guard alone | also that this search saw the step in the parent | arithmetic, clusters, a guard that may escape, and any escape or fault of that instance |
//! | skipping by derived arithmetic | also that the other order does not fault | the first fault, and clusters |
//! | tables of steps | that each successor is stored as it is, unseen | symmetry, constraints and properties of steps |
//! | using footprints to find owners, predecessors and roots | that each successor is stored as it is | symmetry, and escapes |
//!
//! Code that relies on one of these assumptions asks here, and does not look at the other reductions itself.

use std::sync::Arc;

use super::stubborn::Plan;
use super::symmetry::{Group, Reducer};
use crate::base::{Error, Isa};
use crate::program::{Footprint, Outline, Program, Property, Scope, Tally};

/// The reductions that one search may use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reductions {
    /// The renamings under which states count as one.
    pub(crate) symmetry: Option<Arc<Group>>,
    /// How to choose the instances that each state fires, unless it fires all.
    pub(crate) stubborn: Option<Arc<Plan>>,
}

impl Reductions {
    /// It is an error if a reduction that the user wants could give a wrong verdict.
    pub(crate) fn choose(outline: &Outline, properties: &[Property], wants_symmetry: bool) -> Result<Self, Error> {
        if !wants_symmetry {
            return Ok(Self::default());
        }
        if let Some(property) = properties.iter().find(|property| property.meaning().needs_fairness()) {
            return Err(Error::NotSymmetric(format!(
                "`{}` is {}, and fairness is owed to each party by name: choose the other properties",
                property.name,
                property.kind.with_article()
            )));
        }
        let properties = &outline.with_constraints(properties);
        let Some(group) = Group::of(outline, properties)? else { return Ok(Self::default()) };
        let rules = outline.rules.iter().map(|rule| ("rule", &rule.name, &rule.bias));
        for (what, name, bias) in rules.chain(properties.iter().map(|it| ("property", &it.name, &it.bias))) {
            if let Some(bias) = bias {
                return Err(Error::NotSymmetric(format!("{what} `{name}` tells parties apart by {bias}")));
            }
        }
        Ok(Reductions { symmetry: Some(Arc::new(group)), stubborn: None })
    }

    /// It is an error if stubborn sets could give a wrong verdict with these properties and options.
    pub(crate) fn allow_stubborn_sets(
        properties: &[Property],
        has_symmetry: bool,
        is_plain: bool,
    ) -> Result<(), Error> {
        let is_lost =
            |property: &&Property| property.meaning().is_liveness() || property.meaning().scope == Scope::Steps;
        let reason = if let Some(property) = properties.iter().find(is_lost) {
            let (name, kind) = (&property.name, property.kind.with_article());
            let lost = if property.meaning().scope == Scope::Steps { "steps" } else { "runs" };
            format!(
                "`{name}` is {kind}, and the reduction leaves out {lost} that may break it: choose the other properties"
            )
        } else if has_symmetry {
            "symmetry renames states, which could hide a cycle that ignores a rule: choose one of the two".into()
        } else if is_plain {
            "it rests on what lowered code and declarations say, and a plain search trusts neither".into()
        } else {
            return Ok(());
        };
        Err(Error::InvalidOption(format!("partial-order reduction cannot be used: {reason}")))
    }

    /// Whether a stored state may be a renaming of the successor that a step gave.
    pub(crate) fn renames_states(&self) -> bool {
        self.symmetry.is_some()
    }

    /// What turns successors into the states that are stored, if they differ. A plain search gets no fast path.
    pub(crate) fn reducer(&self, program: &dyn Program, isa: Isa) -> Option<Reducer> {
        self.symmetry.as_ref().map(|group| Reducer::new(group, program.has_lowered_code().then_some(isa)))
    }

    /// Whether a property asks something of each party by name, which a search that forgets names cannot answer.
    pub(crate) fn needs_own_searches(&self, property: &Property) -> bool {
        property.meaning().asks_for_a_state() && self.symmetry.as_ref().is_some_and(|it| it.moves_checks_of(property))
    }

    /// The reductions for one of those searches, which keeps only some renamings.
    pub(crate) fn with_symmetry(&self, group: Group) -> Self {
        Reductions { symmetry: Some(Arc::new(group)), ..self.clone() }
    }

    /// Whether a successor may be dropped because two steps in the other order also lead to it.
    pub(crate) fn may_skip_commuting(&self) -> bool {
        !self.renames_states() && self.stubborn.is_none()
    }

    /// Whether steps may be taken by tables, which never see a whole successor.
    pub(crate) fn may_use_tables(&self, outline: &Outline, properties: &[Property]) -> bool {
        let has_step_checks = properties.iter().any(|property| property.meaning().scope == Scope::Steps);
        !self.renames_states() && !has_step_checks && outline.constraints().next().is_none()
    }

    /// Whether guard diagrams may take for granted the bits that are the same in all stored states.
    pub(crate) fn may_assume_constants(&self) -> bool {
        !self.renames_states()
    }

    /// The footprints, if they bound how a stored state differs from its parent. A renaming may change any bit.
    pub(crate) fn stored_footprints<'a>(&self, program: &'a dyn Program) -> &'a [Option<Footprint>] {
        if self.renames_states() { &[] } else { program.footprints() }
    }
}

/// For each instance, whether a constraint may cut it off. Its successors are then never skipped, since the other order of
/// two steps may lead through a state that is not expanded.
pub(crate) fn may_be_cut_off(program: &dyn Program) -> Vec<bool> {
    let reads = Vec::from_iter(program.outline().constraints().map(|check| program.reads(check)));
    let footprint = |instance: usize| program.footprints().get(instance).and_then(Option::as_ref);
    let is_exposed = |instance| reads.iter().any(|bits| footprint(instance).is_none_or(|it| it.may_write(bits)));
    (0..program.outline().instances()).map(is_exposed).collect()
}

/// The plain method of a lane that escapes may touch other bits than the lowered code. An instance that falls back has
/// the footprint of its plain method, so its lanes do not count as escaping.
///
/// Stubborn sets cannot ask this, since they rest on states that are never reached. They add the footprint of the plain
/// method wherever a survey shows a `Hazard`. Without one, a lane escapes only at a fault, or at a value from the state
/// that is out of its range. Such a value chooses no bits: as an index it stands for every item, and every branch is taken.
#[inline(always)]
pub(crate) fn keeps_to_footprint(tally: Tally) -> bool {
    tally.escaped == 0
}
