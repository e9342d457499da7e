//! The names and sizes of a model.

use std::ops::Range;

use serde::Serialize;

use super::Site;
use super::annotation::Annotation;
use super::property::Property;
use crate::state::encoding::{Bounds, Layout};

/// The names and sizes of a model.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The model's name, such as `TwoPhase<5>`.
    pub name: String,
    /// The width of a state, which may be zero.
    pub bits: usize,
    /// The shape of a state. A machine built at run time has none.
    pub layout: Option<&'static Layout>,
    /// For such a machine, the bits of each variable, if it declares them.
    pub(crate) fields: Vec<Range<usize>>,
    /// Whether people are shown only the fields that are not zero.
    pub(crate) hides_zeros: bool,
    /// The rules in source order. Their instances are numbered from zero, without gaps.
    pub rules: Vec<Rule>,
    /// The properties in source order. Their checks are numbered from zero, without gaps.
    pub properties: Vec<Property>,
    /// Whether each step of a run fires a rule, even one that changes nothing, and only a dead end repeats for ever.
    pub(crate) never_pauses: bool,
    /// Every place where plain Rust runs in place of lowered code.
    pub fallbacks: Vec<Fallback>,
    /// Every cause of those, each with the first site of its rule or property.
    pub(crate) causes: Vec<(Site, Fallback)>,
    /// Whether lowered code may tell parties apart, as a loop in the order of `Id`s can from one turn to the next.
    pub has_id_loop: bool,
    /// What the report must warn of.
    pub warnings: Vec<String>,
    /// The rules with a `#[from]` that may leave most of its slots empty.
    pub(crate) sparse_rules: Vec<usize>,
    /// The choices of arguments that its inits have.
    pub(crate) init_instances: usize,
    /// The bytes of stack that its plain methods may need.
    pub(crate) stack: usize,
    /// A hash of the source code that the macro saw, or zero.
    pub source_hash: u64,
    /// What the source says of each rule, with the end of its instances, and of each property, with its name.
    pub(crate) rule_annotations: Vec<(usize, Annotation)>,
    pub(crate) property_annotations: Vec<(&'static str, Annotation)>,
}

impl Outline {
    pub(crate) fn new(name: String, bits: usize) -> Self {
        Outline { name, bits, ..Outline::default() }
    }

    /// Words in a state: at least one.
    pub fn words(&self) -> usize {
        self.bits.div_ceil(64).max(1)
    }

    pub(crate) fn instances(&self) -> usize {
        self.rules.last().map_or(0, |rule| rule.instances.end)
    }

    pub(crate) fn checks(&self) -> usize {
        self.properties.last().map_or(0, |property| property.all_checks().end)
    }

    /// The checks that a state must pass to be counted and expanded.
    pub(crate) fn constraints(&self) -> impl Iterator<Item = usize> {
        self.properties.iter().filter(|it| it.is_constraint()).flat_map(|it| it.checks.clone())
    }

    /// These properties, and then the constraints, which every search must evaluate too.
    pub(crate) fn with_constraints(&self, claims: &[Property]) -> Vec<Property> {
        claims.iter().chain(self.properties.iter().filter(|it| it.is_constraint())).cloned().collect()
    }

    /// A search counts the steps of each rule, and then those that are cut off if there are constraints.
    pub(crate) fn counters(&self) -> usize {
        self.rules.len() + usize::from(self.constraints().next().is_some())
    }

    /// The properties that get a verdict, which constraints do not.
    pub(crate) fn claims(&self) -> impl Iterator<Item = &Property> + Clone {
        self.properties.iter().filter(|it| !it.is_constraint())
    }

    /// The first rule whose actions a rule shares. Outside a group, that is the rule itself.
    pub(crate) fn first_of_group(&self, rule: usize) -> usize {
        let Some(group) = self.rules[rule].grouping.group else { return rule };
        self.rules.iter().position(|it| it.grouping.group == Some(group)).unwrap_or(rule)
    }

    pub(crate) fn has(&self, site: Site) -> bool {
        match site {
            Site::Instance(instance) => instance < self.instances(),
            Site::Check(check) => check < self.checks(),
        }
    }

    /// The instances are numbered first, and then the checks.
    pub(crate) fn site_number(&self, site: Site) -> usize {
        match site {
            Site::Instance(instance) => instance,
            Site::Check(check) => self.instances() + check,
        }
    }

    pub(crate) fn sites(&self) -> impl Iterator<Item = Site> + use<> {
        (0..self.instances()).map(Site::Instance).chain((0..self.checks()).map(Site::Check))
    }

    pub(crate) fn rule_of(&self, instance: usize) -> &Rule {
        &self.rules[self.rule_number(instance)]
    }

    pub(crate) fn rule_number(&self, instance: usize) -> usize {
        self.rules.partition_point(|rule| rule.instances.end <= instance)
    }

    pub(crate) fn property_of(&self, check: usize) -> &Property {
        &self.properties[self.properties.partition_point(|property| property.all_checks().end <= check)]
    }

    pub(crate) fn rule_annotation(&self, instance: usize) -> Option<&Annotation> {
        self.rule_annotations.iter().find(|(end, _)| instance < *end).map(|(_, annotation)| annotation)
    }

    pub(crate) fn property_annotation(&self, name: &str) -> Option<&Annotation> {
        self.property_annotations.iter().find(|(label, _)| *label == name).map(|(_, annotation)| annotation)
    }

    /// The first site of the same rule or property, which stands for all of them.
    pub(crate) fn first_site(&self, site: Site) -> Site {
        match site {
            Site::Instance(instance) => Site::Instance(self.rule_of(instance).instances.start),
            Site::Check(check) => Site::Check(self.property_of(check).checks.start),
        }
    }
}

/// A rule, with one instance for each choice of its arguments.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its label. Two rules may share one.
    pub name: String,
    /// The numbers of its instances.
    pub instances: Range<usize>,
    /// What runs owe to each of its actions.
    pub fairness: Fairness,
    /// Which instances make up one action.
    pub grouping: Grouping,
    /// Whether its instances are slots of a collection, so that their arguments depend on the state.
    pub has_slots: bool,
    /// Whether each instance is known to belong to the same action in every state, although it has slots.
    pub(crate) has_fixed_actions: bool,
    /// Code in it that tells parties apart.
    pub bias: Option<String>,
    /// What each parameter ranges over. From one instance to the next, the last changes fastest.
    #[cfg_attr(not(feature = "logs"), allow(dead_code, reason = "only a log names arguments"))]
    pub(crate) domains: Vec<Domain>,
}

/// What a parameter of a rule ranges over.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "logs"), allow(dead_code, reason = "only a log names arguments"))]
pub(crate) struct Domain {
    pub(crate) layout: &'static Layout,
    pub(crate) choices: u64,
    /// If it is known, the choices are the values within it by rank. Otherwise they are the slots of a collection.
    pub(crate) bounds: Option<Bounds>,
}

impl Rule {
    pub(crate) fn new(name: String, instances: Range<usize>) -> Self {
        Rule {
            name,
            instances,
            fairness: Fairness::Unfair,
            grouping: Grouping::default(),
            has_slots: false,
            has_fixed_actions: false,
            bias: None,
            domains: Vec::new(),
        }
    }
}

/// How the instances of a rule form the actions that fairness is owed to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grouping {
    /// Rules that name the same group share their actions. They are equally fair, and their `per` have the same types.
    pub group: Option<&'static str>,
    /// The positions of the parameters whose values tell actions apart. Without a list, all do.
    pub per: Option<&'static [usize]>,
}

/// What a run owes to an action, which by default is a rule with one choice of its arguments. Only steps that change the state count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fairness {
    /// Nothing: a run may ignore it for ever.
    Unfair,
    /// If it stays enabled, it is taken.
    Weak,
    /// If it is enabled again and again, it is taken.
    Strong,
}

/// A guard, rule body or property that runs as plain Rust, which is slower than lowered code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fallback {
    /// Which one, such as ``the guard of `prepare` ``.
    pub item: String,
    /// Where the code that could not be lowered is, as `file:line`.
    pub location: String,
    /// Why it could not be lowered.
    pub reason: String,
}
