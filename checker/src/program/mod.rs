//! What the search knows of a model: packed states in, packed states out.
//!
//! A state is `Outline::words()` words, least significant first, and its bits above `Outline::bits` are zero.

pub(crate) mod anatomy;
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the commands read annotations"))]
pub(crate) mod annotation;
pub(crate) mod arithmetic;
mod facts;
pub(crate) mod footprint;
mod label;
mod marks;
mod outline;
mod path;
mod property;
mod relation;
pub mod temporal;

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

pub use anatomy::Anatomy;
pub(crate) use anatomy::{Queue, QueueCall};
pub use annotation::Annotation;
pub use arithmetic::Arithmetic;
pub use facts::Facts;
pub(crate) use facts::{BlockTest, Fact};
pub use footprint::Footprint;
pub(crate) use label::{call as call_label, check_label, label};
pub(crate) use marks::{FAULT, NO, mark_lanes, settle};
pub use marks::{Tally, YES};
pub(crate) use outline::Domain;
pub use outline::{Fairness, Fallback, Grouping, Outline, Rule};
pub(crate) use path::{Path, Place, Witness};
pub(crate) use property::{Evidence, Scope};
pub use property::{Property, PropertyKind};
pub(crate) use relation::Relation;

use crate::base::{Column, Error, Isa};
use crate::state::value::Value;
use temporal::Formula;

/// An init that returns an endless iterator must not fill the memory.
pub(crate) fn most_initial_states(words: usize) -> usize {
    (1 << 24).min((1 << 27) / words)
}

/// What [`Program::initial`] gives in place of a fault, when it is not the model's fault.
pub(crate) const NO_MEMORY_FOR_INITS: &str = "memory ran out while the initial states were listed";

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

/// Some lanes of a block, and the room for their results. `to` is empty for a check.
pub struct Picked<'a> {
    pub(crate) lanes: &'a [u8],
    pub(crate) from: &'a [Column],
    pub(crate) to: &'a mut [Column],
    pub(crate) marks: &'a mut Column,
}

/// What one thread keeps between two calls of [`Program::run_plain`].
#[derive(Default)]
pub struct Unpacked {
    pub(crate) values: Option<Box<dyn Any + Send>>,
    /// Whether every call is on the same states, which then need not be read again.
    pub(crate) is_for_one_block: bool,
}

/// A program that is searched in place of another, whose states it holds in other bits.
pub struct Encoding {
    pub(crate) program: Result<Arc<dyn Program>, Error>,
    /// Whether none has more room.
    pub(crate) is_last: bool,
}

/// A model as the search sees it. No method panics because of a model's fault.
///
/// `fire` and `test` read the first `lanes` lanes, and may leave anything in the others. By default they call `step` and
/// `holds` on each lane.
pub trait Program: Send + Sync {
    /// The names and sizes of the model.
    fn outline(&self) -> &Outline;

    /// The initial states in a fixed order, perhaps with repeats, or the message of a fault in an init.
    ///
    /// A list of more than `most_initial_states` may not have them all.
    fn initial(&self) -> Result<Vec<Vec<u64>>, String>;

    /// Runs a rule instance on a block. A lane of `to` gets the successor if marked `YES`, and else its own state.
    fn fire(&self, _: Isa, i: usize, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) -> Tally {
        marks.0[..lanes].fill(FAULT);
        Tally { escaped: 0, ..settle((lanes, from), to, marks, |state| self.step(i, state)) }
    }

    /// Evaluates a check on a block.
    fn test(&self, _: Isa, check: usize, lanes: usize, states: &[Column], marks: &mut Column) -> Tally {
        marks.0[..lanes].fill(FAULT);
        let plain = |state: &[u64]| Ok(self.holds(check, state)?.then(Vec::new));
        Tally { escaped: 0, ..settle((lanes, states), &mut [], marks, plain) }
    }

    /// For each instance, the bits that it can read and write, if they are known. It is empty if none are.
    fn footprints(&self) -> &[Option<Footprint>] {
        &[]
    }

    /// The complete arithmetic of each instance, if they all have one.
    fn arithmetic(&self) -> Option<&[Arithmetic]> {
        None
    }

    /// Those that do more than compare and add, if that is worked out from their code.
    fn instances_without_arithmetic(&self) -> Vec<usize> {
        Vec::new()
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

    /// `run_lowered` for an instance that has a footprint, at the cost of the words in it.
    ///
    /// The columns of `from` that the footprint does not touch may hold anything. So may those of `to` that it does not
    /// write, afterwards.
    fn run_on_footprint(
        &self,
        isa: Isa,
        i: usize,
        lanes: usize,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) {
        self.run_lowered(isa, Site::Instance(i), lanes, from, to, marks);
    }

    /// The plain twin of `fire`: the successor if the instance is enabled, or the message of its fault.
    fn step(&self, instance: usize, state: &[u64]) -> Result<Option<Vec<u64>>, String>;

    /// The plain twin of `test`. A check about steps holds in a state if it holds on each step from there.
    fn holds(&self, check: usize, state: &[u64]) -> Result<bool, String>;

    /// What the method of a `temporal` check returns in a state, or the message of its fault.
    fn formula(&self, _check: usize, _state: &[u64]) -> Result<Formula, String> {
        unreachable!("this program has no formulas");
    }

    /// The leaves of that formula on a block, with a bit for each. Returns whether the program has code for that.
    fn leaves(&self, _: Isa, _check: usize, _lanes: usize, _states: &[Column], _leaves: &mut Column) -> bool {
        false
    }

    /// What a machine calls those leaves, from the left.
    fn leaf_names(&self, _check: usize) -> Vec<String> {
        Vec::new()
    }

    /// `step` and `holds`, for many calls on a few states that lie end to end.
    fn plain_runner<'a>(&'a self, states: &'a [u64]) -> PlainRunner<'a> {
        let words = self.outline().words();
        Box::new(move |site, index| match (site, &states[index * words..][..words]) {
            (Site::Instance(instance), state) => self.step(instance, state),
            (Site::Check(check), state) => Ok(self.holds(check, state)?.then(Vec::new)),
        })
    }

    /// The arguments of an instance. Those drawn with `#[from]` depend on the state.
    fn arguments(&self, _instance: usize, _state: &[u64]) -> Vec<Value> {
        Vec::new()
    }

    /// The same arguments, each of its parameter's type.
    fn typed_arguments(&self, _instance: usize, _state: &[u64]) -> Vec<Box<dyn Any>> {
        Vec::new()
    }

    /// The source text of the first condition of a guard that is false, if the instance has arguments in this state.
    fn false_condition(&self, _instance: usize, _state: &[u64]) -> Option<&'static str> {
        None
    }

    /// The arguments that a check gives its property.
    fn check_arguments(&self, _check: usize) -> Vec<Value> {
        Vec::new()
    }

    /// A state with its fields named.
    fn view(&self, state: &[u64]) -> Value;

    /// Whether `fire` and `test` run other code than `step` and `holds` do.
    fn has_lowered_code(&self) -> bool {
        true
    }

    /// Whether `fire` or `test` runs lowered code alone at a site, but for rare lanes. Calling it twice then takes less
    /// time than one lookup in the visited set.
    fn runs_lowered(&self, _: Site) -> bool {
        self.has_lowered_code()
    }

    /// The time now, if a profile is being kept.
    fn start_timing(&self) -> Option<Instant> {
        None
    }

    /// Adds to the profile the time since then, in which other code answered so many lanes for the property of a check.
    fn end_timing(&self, _started: Instant, _check: usize, _lanes: usize) {}

    /// The bits that a plain method can read and write, if this program has `run_plain`.
    fn plain_footprint(&self, _: Site) -> Option<Footprint> {
        None
    }

    /// The bits that a check reads, if a machine says so. Nothing but a comparison shows whether that is true.
    fn declared_reads(&self, _check: usize) -> Option<&[u64]> {
        None
    }

    /// How its instances depend on one another, if a machine says so.
    fn facts(&self) -> Option<Result<Facts, Error>> {
        None
    }

    /// What the guard of an instance reads and how the instance uses queues, or all that a check reads, if it is known.
    fn anatomy(&self, _: Site) -> Option<Anatomy> {
        None
    }

    /// The position of a condition in that anatomy which rules an instance out. The words need not be a state.
    fn failed_condition(&self, _instance: usize, _words: &[u64]) -> Option<usize> {
        None
    }

    /// Whether a site faults in a state only because the program has no bits for the successor.
    fn lacks_room(&self, _: Site, _state: &[u64]) -> bool {
        false
    }

    /// The encodings that are searched in its place, from the narrowest.
    fn encoding(&self, _number: usize) -> Option<Encoding> {
        None
    }

    /// Given a bit for each instance, clears those of some that are disabled in all of a block.
    fn sift(&self, _block: (usize, &[Column]), _open: &mut [u64]) {}

    /// `sift` for one of the outline's `sparse_rules`, given whether plain code replaces its lowered code.
    ///
    /// It lists the items that each `#[from]` has in the block.
    fn sift_by_slots(&self, _rule: (usize, bool), _: &mut Unpacked, _block: (usize, &[Column]), _open: &mut [u64]) {}

    /// `step` or `holds` on some lanes. It marks each, and writes the successor of those marked `YES`.
    fn run_plain(&self, _: Site, _: &mut Unpacked, _: Picked<'_>) {
        unreachable!("this program has no plain footprints");
    }
}

/// In a [`Program`] that wraps another in this field, leaves the plain methods to that one.
macro_rules! forward_plain_methods {
    ($field:tt) => {
        forward_plain_methods!($field but initial);

        fn initial(&self) -> Result<Vec<Vec<u64>>, String> {
            self.$field.initial()
        }
    };
    ($field:tt but initial) => {
        fn step(&self, instance: usize, state: &[u64]) -> Result<Option<Vec<u64>>, String> {
            self.$field.step(instance, state)
        }

        fn holds(&self, check: usize, state: &[u64]) -> Result<bool, String> {
            self.$field.holds(check, state)
        }

        fn formula(&self, check: usize, state: &[u64]) -> Result<$crate::program::temporal::Formula, String> {
            self.$field.formula(check, state)
        }

        fn leaf_names(&self, check: usize) -> Vec<String> {
            self.$field.leaf_names(check)
        }

        fn arguments(&self, instance: usize, state: &[u64]) -> Vec<$crate::state::value::Value> {
            self.$field.arguments(instance, state)
        }

        fn typed_arguments(&self, instance: usize, state: &[u64]) -> Vec<Box<dyn std::any::Any>> {
            self.$field.typed_arguments(instance, state)
        }

        fn false_condition(&self, instance: usize, state: &[u64]) -> Option<&'static str> {
            self.$field.false_condition(instance, state)
        }

        fn check_arguments(&self, check: usize) -> Vec<$crate::state::value::Value> {
            self.$field.check_arguments(check)
        }

        fn view(&self, state: &[u64]) -> $crate::state::value::Value {
            self.$field.view(state)
        }

        fn lacks_room(&self, site: $crate::program::Site, state: &[u64]) -> bool {
            self.$field.lacks_room(site, state)
        }
    };
}
pub(crate) use forward_plain_methods;

impl dyn Program + '_ {
    /// Each instance that is enabled in a state, with its successor, or that faults, with its message.
    pub(crate) fn moves(&self, state: &[u64]) -> impl Iterator<Item = (usize, Result<Vec<u64>, String>)> {
        (0..self.outline().instances()).filter_map(|instance| Some((instance, self.step(instance, state).transpose()?)))
    }

    /// Each instance that changes a state, with its successor.
    pub(crate) fn steps(&self, state: &[u64]) -> impl Iterator<Item = (usize, Vec<u64>)> {
        self.moves(state).filter_map(move |(instance, next)| Some((instance, next.ok().filter(|next| next != state)?)))
    }

    /// The successors in `steps`, for each of some states that lie end to end.
    pub(crate) fn successors(&self, states: &[u64]) -> Vec<Vec<Vec<u64>>> {
        let (outline, mut run) = (self.outline(), self.plain_runner(states));
        let of_state = |(index, state): (usize, &[u64])| {
            let outcomes = (0..outline.instances()).filter_map(|i| run(Site::Instance(i), index).ok().flatten());
            outcomes.filter(|next| next != state).collect()
        };
        states.chunks(outline.words()).enumerate().map(of_state).collect()
    }

    /// The steps that no constraint cuts off.
    pub(crate) fn steps_within(&self, state: &[u64]) -> impl Iterator<Item = (usize, Vec<u64>)> {
        self.steps(state).filter(|(_, next)| self.is_within_constraints(next))
    }

    /// The bits that a check may read.
    pub(crate) fn reads(&self, check: usize) -> Vec<u64> {
        let plain = || Some(self.plain_footprint(Site::Check(check))?.touched().to_vec());
        let known = self.declared_reads(check).map(<[u64]>::to_vec).or_else(plain);
        known.unwrap_or_else(|| vec![u64::MAX; self.outline().words()])
    }

    /// Whether the method of a property is asked in a state.
    pub(crate) fn is_in_scope(&self, property: &Property, state: &[u64]) -> bool {
        let meaning = property.meaning();
        (meaning.scope != Scope::DeadEnds || self.moves(state).next().is_none())
            && (meaning.reaches_past_constraints() || self.is_within_constraints(state))
    }

    /// Whether a state passes every constraint. One in which a constraint faults does not.
    pub(crate) fn is_within_constraints(&self, state: &[u64]) -> bool {
        self.outline().constraints().all(|check| self.holds(check, state) == Ok(true))
    }

    /// The action that an instance belongs to in a state: its first rule, and the arguments that tell it from others.
    pub(crate) fn action(&self, instance: usize, state: &[u64]) -> (usize, Vec<Value>) {
        let (rule, arguments) = (self.outline().rule_number(instance), self.arguments(instance, state));
        let key = match self.outline().rules[rule].grouping.per {
            Some(per) => per.iter().filter_map(|&position| arguments.get(position).cloned()).collect(),
            None => arguments,
        };
        (self.outline().first_of_group(rule), key)
    }
}
