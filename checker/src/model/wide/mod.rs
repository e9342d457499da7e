//! Machines built at run time, with states of any width.

mod access;
mod adapter;
mod block;
mod dependence;

use std::ops::Range;

pub use access::Access;
pub(crate) use adapter::program;
pub use block::{States, Successors};
pub use dependence::{Condition, Dependence};

use crate::program::temporal::Formula;
use crate::program::{Fairness, PropertyKind};
use crate::state::value::Value;

/// What a rule of a [`WideMachine`] does in one state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// It is not enabled.
    Disabled,
    /// It leads to this state.
    To(Vec<u64>),
    /// It is enabled, but the machine cannot hold its successor, for this reason. That is a limit, and not a fault.
    NoRoom(String),
}

/// A state machine built at run time, whose states have any width. Its methods must be pure, and a panic is a fault.
///
/// A state is a list of words, with bit `b` in word `b / 64`. It has at least one word, and its unused bits are zero.
///
/// [`step`](Self::step), [`holds`](Self::holds) and [`formula`](Self::formula) define the machine. Its declarations and
/// its code for blocks only make a search faster. A search tests them on a sample of states, and on made-up ones, so a
/// machine that has any must answer for any bits, reachable or not. If one is wrong, the search starts again without
/// them, and the report warns of it.
///
/// ```
/// use statepack::machine::{Access, Step, WideMachine};
/// use statepack::prelude::*;
///
/// /// A token goes round a ring, with one word for each station.
/// struct Ring(usize);
///
/// impl WideMachine for Ring {
///     fn bits(&self) -> usize {
///         64 * self.0
///     }
///     fn initial(&self) -> Vec<Vec<u64>> {
///         vec![(0..self.0).map(|i| u64::from(i == 0)).collect()]
///     }
///     fn rules(&self) -> Vec<String> {
///         (0..self.0).map(|i| format!("pass_{i}")).collect()
///     }
///     fn step(&self, i: usize, state: &[u64]) -> Step {
///         if state[i] & 1 == 0 {
///             return Step::Disabled;
///         }
///         let mut next = state.to_vec();
///         next[i] &= !1;
///         next[(i + 1) % self.0] |= 1;
///         Step::To(next)
///     }
///     fn access(&self, i: usize) -> Option<Access> {
///         let token = |i: usize| 64 * i..64 * i + 1;
///         Some(Access::new().tests(token(i)).writes(token(i)).writes(token((i + 1) % self.0)))
///     }
///     fn properties(&self) -> Vec<(String, PropertyKind)> {
///         vec![("one_token".into(), PropertyKind::Always)]
///     }
///     fn holds(&self, _property: usize, state: &[u64]) -> bool {
///         state.iter().filter(|&&word| word != 0).count() == 1
///     }
/// }
///
/// let report = statepack::AnyModel::of_wide_machine(Ring(100))?.checker().run()?;
/// assert_eq!((report.verdict(), report.states()), (Verdict::Holds, 100));
/// # Ok::<(), statepack::Error>(())
/// ```
pub trait WideMachine: Send + Sync + Sized + 'static {
    /// The width of a state. A machine that is searched may have up to 65,536 bits.
    fn bits(&self) -> usize;

    /// The initial states.
    fn initial(&self) -> Vec<Vec<u64>>;

    /// The label of each rule.
    fn rules(&self) -> Vec<String>;

    /// What the rule with this index does in a state.
    fn step(&self, rule: usize, state: &[u64]) -> Step;

    /// The name and kind of each property. No two may share a name, and none may be about steps.
    fn properties(&self) -> Vec<(String, PropertyKind)> {
        Vec::new()
    }

    /// Whether the property with this index is true in a state. It is not asked of a `Temporal`.
    fn holds(&self, property: usize, _state: &[u64]) -> bool {
        unimplemented!("the machine has a property {property}, but no `holds`")
    }

    /// The formula of a `Temporal` property, with the leaves of this state. Its shape must be the same in all states.
    fn formula(&self, property: usize, _state: &[u64]) -> Formula {
        unimplemented!("the machine has a temporal property {property}, but no `formula`")
    }

    /// What reports call the leaves of that formula, from the left.
    fn leaf_names(&self, _property: usize) -> Vec<String> {
        Vec::new()
    }

    /// Whether a run may stay in a state for as long as fairness allows, as those of a `#[protocol]` model may.
    ///
    /// If not, each step fires a rule, even one that leaves the state as it was, and only a state with no enabled rule
    /// repeats for ever. Its formulas may then use [`next`](crate::temporal::next), and its rules cannot be fair.
    fn may_pause(&self) -> bool {
        true
    }

    /// What runs owe to the rule with this index.
    fn fairness(&self, _rule: usize) -> Fairness {
        Fairness::Unfair
    }

    /// Whether the `Eventually` with this index must come true at or after a state: by default, after an initial one.
    fn after(&self, _property: usize, _state: &[u64], is_initial: bool) -> bool {
        is_initial
    }

    /// The name in reports.
    fn name(&self) -> String {
        "machine".into()
    }

    /// A state as traces show it.
    fn view(&self, state: &[u64]) -> Value {
        Value::Array(state.iter().map(|&word| Value::Int(word.into())).collect())
    }

    /// Whether text, pages and drawings leave out the fields that are 0 or `false`, as suits a view in which most are.
    fn hides_zeros(&self) -> bool {
        false
    }

    /// What every report must warn of.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// A hash of whatever the machine was built from. A checkpoint or a cluster refuses a machine with another.
    fn fingerprint(&self) -> u64 {
        0
    }

    /// The bits of each variable, from the lowest up. They help to store states compactly, and to make states up.
    fn fields(&self) -> Vec<Range<usize>> {
        Vec::new()
    }

    /// The bits that a rule may read and write, in any state.
    fn access(&self, _rule: usize) -> Option<Access> {
        None
    }

    /// The bits that a property, with its `after` or its formula, may read in any state.
    fn reads(&self, _property: usize) -> Option<Vec<Range<usize>>> {
        None
    }

    /// How the rules depend on one another, for [`reduce`](crate::Checker::reduce). By default, `access` tells.
    fn dependence(&self) -> Option<Dependence> {
        None
    }

    /// `step` on a block of states, which may hold any bits. Returns whether the machine has such code for this rule.
    ///
    /// It marks a lane with 0 if the rule is disabled and 1 if it is taken. Any other mark leaves the lane to `step`.
    /// It fills each word of `next` that the rule may write: with the successor's where the mark is 1, and with the
    /// state's own where it is 0. With `#[inline(always)]`, it is compiled for the vectors of the processor that runs it.
    #[inline(always)]
    fn step_block(&self, _rule: usize, _states: States<'_>, _next: Successors<'_>, _marks: &mut [u64]) -> bool {
        false
    }

    /// `holds` on a block in the same way, with the mark 0 for false and 1 for true.
    #[inline(always)]
    fn holds_block(&self, _property: usize, _states: States<'_>, _marks: &mut [u64]) -> bool {
        false
    }

    /// The leaves of `formula` on a block, with the leftmost in the lowest bit of each lane. Returns whether the machine
    /// has such code for this property. It must decide every lane, so it is only for a formula that cannot panic.
    #[inline(always)]
    fn leaves_block(&self, _property: usize, _states: States<'_>, _leaves: &mut [u64]) -> bool {
        false
    }

    /// The same machine in other encodings, narrowest first, for one that does not know how much room its states need.
    ///
    /// Each has the same rules, properties and views, and its initial states in the same order. If there are any, a
    /// search runs on the first, and starts again on the next after a [`Step::NoRoom`]. Its traces are then replayed on
    /// this machine, and hold its states.
    fn encodings(&self) -> Vec<Self> {
        Vec::new()
    }
}
