//! What the search knows of a model: packed states in, packed states out.
//!
//! A state is `Outline::words()` words, least significant first, and its bits above `Outline::bits` are zero.

use std::ops::Range;

use serde::Serialize;

use crate::annotation::Annotation;
use crate::encoding::{Bounds, Layout};
use crate::lowered::Footprint;
use crate::{Isa, Value};

/// States in a block. Each rule runs over a whole block at once, which is what vectorises.
pub const LANES: usize = 256;

/// One word of every state in a block. A block of wider states is a slice of columns.
#[derive(Clone)]
#[repr(align(64))]
pub struct Column(pub [u64; LANES]);

impl Column {
    pub(crate) const ZERO: Column = Column([0; LANES]);

    /// Puts states that lie end to end in the first lanes of a block, and returns how many there are.
    pub(crate) fn load(block: &mut [Column], states: &[u64]) -> usize {
        let words = block.len();
        for (word, column) in block.iter_mut().enumerate() {
            column.0.iter_mut().zip(states.chunks_exact(words)).for_each(|(lane, state)| *lane = state[word]);
        }
        states.len() / words
    }
}

/// The mark of a lane whose instance is disabled, or whose check is false.
pub(crate) const NO: u64 = 0;
/// The mark of a lane whose instance is enabled, or whose check is true.
pub const YES: u64 = 1;
/// The mark of a lane on which the plain method faults.
pub(crate) const FAULT: u64 = 2;

/// A summary of the marks of one call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many lanes are marked `YES`.
    pub yes: usize,
    /// Whether any lane is marked `FAULT`.
    pub faulted: bool,
    /// How many lanes lowered code left to the plain method.
    pub escaped: usize,
}

/// Marks each lane with the answer for it.
pub(crate) fn mark_lanes(
    lanes: usize,
    marks: &mut Column,
    mut answer: impl FnMut(usize) -> Result<bool, String>,
) -> Tally {
    let mut tally = Tally::default();
    for (lane, mark) in marks.0[..lanes].iter_mut().enumerate() {
        *mark = answer(lane).map_or(FAULT, |yes| if yes { YES } else { NO });
        tally.yes += usize::from(*mark == YES);
        tally.faulted |= *mark == FAULT;
    }
    tally
}

/// A method with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    /// Of a property.
    Check(usize),
    /// Of a rule.
    Instance(usize),
}

impl Site {
    /// Whether it is an instance, and its number.
    pub(crate) fn to_words(self) -> [u64; 2] {
        match self {
            Site::Check(check) => [0, check as u64],
            Site::Instance(instance) => [1, instance as u64],
        }
    }

    pub(crate) fn from_words([is_instance, number]: [u64; 2]) -> Self {
        if is_instance == 1 { Site::Instance(number as usize) } else { Site::Check(number as usize) }
    }
}

/// Runs a plain method in the state with this index. It answers as `Program::step`, with no words for a true check.
pub type PlainRunner<'a> = Box<dyn FnMut(Site, usize) -> Result<Option<Vec<u64>>, String> + 'a>;

/// A model as the search sees it. No method panics because of a model's fault.
///
/// `fire` and `test` read the first `lanes` lanes, and may leave anything in the others.
pub trait Program: Send + Sync {
    /// The names and sizes of the model.
    fn outline(&self) -> &Outline;

    /// The initial states in a fixed order, perhaps with repeats, or the message of a fault in an init.
    fn initial(&self) -> Result<Vec<Vec<u64>>, String>;

    /// Runs a rule instance on a block. A lane of `to` gets the successor if marked `YES`, and else its own state.
    fn fire(
        &self,
        isa: Isa,
        instance: usize,
        lanes: usize,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) -> Tally;

    /// Evaluates a check on a block.
    fn test(&self, isa: Isa, check: usize, lanes: usize, states: &[Column], marks: &mut Column) -> Tally;

    /// The bits that an instance can read and write, if they are known.
    fn footprint(&self, _instance: usize) -> Option<Footprint> {
        None
    }

    /// `fire` or `test` by lowered code alone, on lanes that need not be states.
    ///
    /// A mark but `NO` or `YES` says only that the plain method must decide.
    fn run_lowered(&self, isa: Isa, site: Site, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) {
        match site {
            Site::Instance(instance) => self.fire(isa, instance, lanes, from, to, marks),
            Site::Check(check) => self.test(isa, check, lanes, from, marks),
        };
    }

    /// The plain twin of `fire`: the successor if the instance is enabled, or the message of its fault.
    fn step(&self, instance: usize, state: &[u64]) -> Result<Option<Vec<u64>>, String>;

    /// The plain twin of `test`.
    fn holds(&self, check: usize, state: &[u64]) -> Result<bool, String>;

    /// `step` and `holds`, for many calls on a few states that lie end to end.
    fn plain_runner<'a>(&'a self, states: &'a [u64]) -> PlainRunner<'a> {
        let words = self.outline().words();
        Box::new(move |site, index| match (site, &states[index * words..][..words]) {
            (Site::Instance(instance), state) => self.step(instance, state),
            (Site::Check(check), state) => Ok(self.holds(check, state)?.then(Vec::new)),
        })
    }

    /// The arguments of an instance. Those drawn with `#[from]` depend on the state.
    fn arguments(&self, instance: usize, state: &[u64]) -> Vec<Value>;

    /// The arguments that a check gives its property.
    fn check_arguments(&self, check: usize) -> Vec<Value>;

    /// A state with its fields named.
    fn view(&self, state: &[u64]) -> Value;

    /// What the source says of the rule that has this instance.
    fn rule_annotation(&self, _instance: usize) -> Option<&Annotation> {
        None
    }

    /// What the source says of the property with this name.
    fn property_annotation(&self, _name: &str) -> Option<&Annotation> {
        None
    }

    /// Whether `fire` and `test` run other code than `step` and `holds` do.
    fn has_lowered_code(&self) -> bool {
        true
    }

    /// Whether `fire` is so cheap that calling it twice beats one lookup in the visited set.
    fn fires_cheaply(&self) -> bool {
        self.outline().fallbacks.is_empty()
    }
}

/// The names and sizes of a model.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The model's name, such as `TwoPhase<5>`.
    pub name: String,
    /// The width of a state, which may be zero.
    pub bits: usize,
    /// The shape of a state. A machine built at run time has none.
    pub layout: Option<&'static Layout>,
    /// The rules in source order. Their instances are numbered from zero, without gaps.
    pub rules: Vec<Rule>,
    /// The properties in source order. Their checks are numbered from zero, without gaps.
    pub properties: Vec<Property>,
    /// Every place where plain Rust runs in place of lowered code.
    pub fallbacks: Vec<Fallback>,
    /// Whether some loop in the order of `Id`s may pass something from one turn to the next.
    pub has_id_loop: bool,
    /// What the report must warn of.
    pub warnings: Vec<String>,
    /// A hash of the source code that the macro saw, or zero.
    pub source_hash: u64,
}

impl Outline {
    pub(crate) fn new(name: String, bits: usize) -> Self {
        Outline {
            name,
            bits,
            layout: None,
            rules: vec![],
            properties: vec![],
            fallbacks: vec![],
            has_id_loop: false,
            warnings: vec![],
            source_hash: 0,
        }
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

    pub(crate) fn rule_of(&self, instance: usize) -> &Rule {
        &self.rules[self.rules.partition_point(|rule| rule.instances.end <= instance)]
    }

    pub(crate) fn property_of(&self, check: usize) -> &Property {
        &self.properties[self.properties.partition_point(|property| property.all_checks().end <= check)]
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
    /// What runs owe to each choice of its arguments.
    pub fairness: Fairness,
    /// Whether its instances are slots of a collection, so that their arguments depend on the state.
    pub has_slots: bool,
    /// Code in it that tells parties apart.
    pub bias: Option<String>,
}

impl Rule {
    pub(crate) fn new(name: String, instances: Range<usize>) -> Self {
        Rule { name, instances, fairness: Fairness::Unfair, has_slots: false, bias: None }
    }
}

/// What a run owes to a rule with one choice of its arguments. Only steps that change the state count.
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

/// A property, with one check for each choice of its arguments.
#[derive(Clone, Debug)]
pub struct Property {
    /// Its name, which is unique in the model.
    pub name: String,
    /// What it claims.
    pub kind: PropertyKind,
    /// The numbers of its checks.
    pub checks: Range<usize>,
    /// Whether as many checks follow those, each the `after` of one of them.
    pub has_after: bool,
    /// The type of each parameter. From one check to the next, the last changes fastest.
    pub parameters: Vec<(&'static Layout, Bounds)>,
    /// The parts of a state that it may read, such as `.members.*.phase`. The empty path is all of it.
    pub reads: &'static [&'static str],
    /// Code in it that tells parties apart.
    pub bias: Option<String>,
}

impl Property {
    pub(crate) fn new(name: String, kind: PropertyKind, checks: Range<usize>) -> Self {
        Property { name, kind, checks, has_after: false, parameters: Vec::new(), reads: &[""], bias: None }
    }

    /// Its checks, and those of its `after`.
    pub(crate) fn all_checks(&self) -> Range<usize> {
        self.checks.start..self.checks.end + usize::from(self.has_after) * self.checks.len()
    }

    /// The `after` of one of its checks.
    pub(crate) fn after(&self, check: usize) -> Option<usize> {
        self.has_after.then_some(check + self.checks.len())
    }

    /// Whether it is about paths, so that only the whole graph decides it.
    pub(crate) fn is_liveness(&self) -> bool {
        matches!(self.kind, PropertyKind::Recoverable | PropertyKind::Eventually)
    }
}

/// What a property claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PropertyKind {
    /// True in every reachable state.
    Always,
    /// True in some reachable state.
    Sometimes,
    /// True in every reachable state with no enabled rule.
    Terminal,
    /// From every reachable state, some path makes it true.
    Recoverable,
    /// Every fair run makes it true.
    Eventually,
}

impl PropertyKind {
    /// The attribute that marks it, such as `always`.
    pub fn name(self) -> &'static str {
        match self {
            PropertyKind::Always => "always",
            PropertyKind::Sometimes => "sometimes",
            PropertyKind::Terminal => "terminal",
            PropertyKind::Recoverable => "recoverable",
            PropertyKind::Eventually => "eventually",
        }
    }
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
