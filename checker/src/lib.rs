//! A fast, exact model checker for protocols written as Rust types.
//!
//! Mark a type and its `impl` block with [`#[protocol]`](protocol). A [`Checker`] then searches every state that the
//! rules can reach, and its [`Report`] proves each property or gives the shortest [`Trace`] that breaks it.
//!
//! ```
//! use statepack::prelude::*;
//!
//! /// Two threads add one to a counter, each by a read and then a write.
//! #[protocol]
//! struct Race {
//!     #[range(0..=2)]
//!     counter: u8,
//!     #[range(0..=2)]
//!     read: ById<Option<u8>, 2>,
//!     done: Set<Id<2>>,
//! }
//!
//! #[protocol]
//! impl Race {
//!     #[init]
//!     fn start() -> Self {
//!         Self::default()
//!     }
//!
//!     #[rule(when = self.read[thread].is_none())]
//!     fn read(&mut self, thread: Id<2>) {
//!         self.read[thread] = Some(self.counter);
//!     }
//!
//!     #[rule(when = !self.done.contains(&thread))]
//!     fn write(&mut self, thread: Id<2>, #[from(self.read[thread])] seen: u8) {
//!         self.counter = seen + 1;
//!         self.done.insert(thread);
//!     }
//!
//!     #[terminal]
//!     fn counts_both(&self) -> bool {
//!         self.counter == 2
//!     }
//! }
//!
//! let report = Checker::<Race>::new().run()?;
//! assert_eq!(report.verdict(), Verdict::Violated);
//! assert_eq!(report.trace("counts_both").unwrap().steps(), 4);
//! # Ok::<(), Error>(())
//! ```
//!
//! A state may hold [`Id`], [`ById`], and the collections [`Set`], [`SparseSet`], [`Seq`], [`Map`], [`Fifo`] and [`Bag`].
//! These are ordered as their counterparts in std are, with a `Bag` as a sorted `Vec`. They serialise as in a JSON trace,
//! and deserialising does not check a `#[range]`.
//!
//! A system that is known only at run time implements [`Machine`] or [`WideMachine`](machine::WideMachine), and
//! [`AnyModel`] erases the type of any kind. The
//! `cli` feature adds the `cli` module, which gives a crate's models a command line. The `logs` feature, which `cli`
//! implies, adds `Checker::logs` and `Recorder`, to check logs of real code against a model. The `nets` feature, which
//! `cli` also implies, adds the `net` module, which reads Petri nets from PNML.

#[cfg(test)]
extern crate self as statepack;

mod api;
mod base;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cluster")]
mod cluster;
mod compare;
mod conform;
mod dispatch;
mod engine;
mod expand;
mod model;
#[cfg(feature = "nets")]
pub mod net;
mod program;
mod reduce;
mod state;
mod store;
#[cfg(test)]
mod tests;
mod verdict;

pub use api::{AnyModel, AnyState, Checker};
#[cfg(feature = "nets")]
#[doc(hidden)]
pub use base::input;
pub use base::{Error, Isa, Limit};
#[cfg(feature = "cluster")]
pub use cluster::Cluster;
pub use conform::driven::{Conformance, Discrepancy, DiscrepancyKind, FieldDifference, Implementation, RuleCoverage};
#[cfg(feature = "logs")]
pub use conform::log::{LogChecker, LogMonitor, LogReport, Recorder};
pub use dispatch::MethodProfile;
pub use engine::peers::Member;
pub use engine::progress::Progress;
pub use model::machine::Machine;
pub use model::{Model, Steps};
pub use program::temporal;
pub use program::{Fairness, Fallback, PropertyKind};
pub use state::collections::{Bag, ById, Fifo, Id, Map, Seq, Set, SparseSet};
pub use state::value::Value;
pub use store::checkpoint::CheckpointEvent;
pub use verdict::Trace;
pub use verdict::{Fault, PropertyReport, Refinement, Report, Simulation, Verdict};

/// Compiles a struct, an enum or an `impl` block for checking.
///
/// # On a struct or an enum
///
/// It supplies the packed encoding, and `Clone`, `Copy`, `Debug`, `Default`, `PartialEq`, `Eq` and `Hash`. A field is a
/// `bool`, an integer, another such type, an array, a tuple, an `Option` or one of this crate's collections.
/// `#[range(0..=4)]` on a field narrows the integers in it. `#[protocol(own(Debug, Default, Hash))]` leaves any of
/// those three traits to you. The other four cannot be replaced, because states are copied and compared as bits. Other
/// derives go below the attribute. An error about "conflicting implementations" means that one of these rules is
/// broken.
///
/// A range reaches through arrays, tuples, `Option` and the collections, down to the next `#[protocol]` type. Its ends
/// may be any constants. A type may take `usize` and `bool` const generics.
///
/// # On an `impl` block
///
/// A block with an `#[init]` makes its type a [`Model`]. In any other block it marks helpers. Every method stays an
/// ordinary one, and must be pure. A panic or an overflow in one is a [`Fault`].
///
/// | Mark | Signature | Meaning |
/// |---|---|---|
/// | `#[init]` | `fn(..) -> Self`, or `-> impl Iterator<Item = Self>` | an initial state, or any number of them |
/// | `#[rule]`, `#[rule(when = GUARD)]` | `fn(&mut self, ..)` | one atomic step; it may be `fair` or `strongly_fair` |
/// | `#[always]` | `fn(&self, ..) -> bool` | true in every reachable state |
/// | `#[sometimes]` | the same | true in some reachable state |
/// | `#[terminal]` | the same | true in every state with no enabled rule |
/// | `#[recoverable]` | the same | from every reachable state, some path makes it true |
/// | `#[eventually]`, `#[eventually(after = EXPR)]` | the same | every fair run makes it true |
/// | `#[constraint]` | the same | a state where it is false is not counted or expanded |
/// | `#[step]` | `fn(&self, next: &Self, ..) -> bool` | true of every step that changes the state |
/// | `#[refines]` | `fn(&self, ..) -> Other` | initial states map to those of the model `Other`, and steps to its steps or to no change |
/// | `#[refines(fair)]` | the same | also, every fair run maps to a fair run of `Other` |
/// | `#[temporal]` | `fn(&self, ..) -> Formula` | every fair run satisfies the [formula](temporal) |
///
/// A parameter takes every value of its type, of its `#[range(..)]`, or in a rule of `#[from(COLLECTION)]`. That
/// collection may depend on earlier parameters. Fairness follows the value, wherever it lies in the collection. The
/// [crate's first page](crate) has an example of a model.
///
/// A state that fails a `#[constraint]` is still tested by `always`, `step` and `refines`, so ranges must leave room for
/// it. The step to it is a transition, and counts as enabled for fairness. The shape of a formula must not depend on the
/// state.
///
/// Fairness obliges *actions*. `strongly_fair` takes the same options as `fair`:
///
/// | Option of a rule | One action is |
/// |---|---|
/// | `fair` | each instance |
/// | `fair(per = c)`, `fair(per = (c, d))` | the instances that agree on those parameters |
/// | `fair(group = "g")` | all instances of all rules that name the group |
/// | `fair(group = "g", per = c)` | those of the group that agree on `c` |
///
/// A rule's `actor`, `from` and `to` name the parties of a sequence diagram. Each is a string, a parameter, a field of
/// one such as `message.sender`, or a string with either in braces.
///
/// `#[cfg]` and `#[cfg_attr]` work anywhere in a type or a block. A crate may forbid any lint except clippy's
/// `trivially_copy_pass_by_ref` and `unused_self`, which the macro allows on a marked method.
///
/// `#[protocol(steps = LockStep)]` also writes `enum LockStep`, with the block's const generics, for an
/// [`Implementation`] to match on. It has a variant for each rule, named after the method in camel case, whose fields are
/// the parameters. A parameter that is a pattern is named by its position, as `arg0`. The enum is `pub`, unless you give
/// another visibility before its name.
///
/// # Overflow
///
/// Inside a block, overflow of an operator, `abs`, `pow`, `sum` or `product` is a fault in every build profile. Other
/// code, and a `const fn`, overflows as its profile says, and the report warns if a model may call it unchecked. That
/// warning goes by names, so it misses an overloaded operator, a method that is named like one of std, and a field's
/// method that an init calls.
///
/// # The fallback
///
/// Code that cannot be made branch-free runs as plain Rust, and the report lists it as a [`Fallback`]. Its answers are
/// remembered, so it may run less often than it is asked. A guard and a body fall back separately.
/// `#[plain]` forces the fallback. `#[protocol(branch_free)]` makes it an error, at compile
/// time if the syntax shows it and otherwise from [`Checker::run`].
///
/// - A method falls back if it calls a `default` of your own, and may if a local value is wider than both the state and
///   128 bits.
/// - If the model's file declares or imports its own trait method, `clone`, macro or constant under a name that the
///   macro knows, every use of that name in the file falls back.
/// - The macro goes by spelling, so a constant named in lower case or a function named in upper case fails to compile
///   until its method is marked `#[plain]`.
///
/// # Under another name
///
/// Where this crate is renamed or re-exported, import all of its [`prelude`], or write `#[protocol(crate = PATH)]`.
pub use statepack_macros::protocol;

/// Machines built at run time that get the whole engine. Start with [`WideMachine`](machine::WideMachine).
pub mod machine {
    pub use crate::model::wide::{Access, Condition, Dependence, States, Step, Successors, WideMachine};
}

/// What a model and its tests need.
pub mod prelude {
    #[doc(hidden)]
    pub use statepack_macros::init;

    /// How generated code finds this crate where it is renamed, or reached through another.
    #[doc(hidden)]
    pub use crate as statepack;
    pub use crate::{Bag, ById, Fifo, Id, Map, Seq, Set, SparseSet, protocol};
    pub use crate::{
        Checker, Error, Fairness, Fault, Implementation, Machine, Model, PropertyKind, Report, Trace, Verdict,
    };
}

/// What generated code and this project's other crates need. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::base::Escaped;
    pub use crate::base::{Column, LANES};
    pub use crate::model::lowered::*;
    pub use crate::model::{
        Call, Codes, Defined, Definition, Method, Relates, Returned, Small, StepArguments, StepParts, Vectorised,
        confirm_items, overflow, program, unpack,
    };
    pub use crate::program::annotation::{Annotation, Piece};
    pub use crate::program::{Footprint, Grouping};
    pub use crate::program::{Program, YES};
    pub use crate::state::encoding::*;

    /// For this project's tests.
    pub mod audit {
        pub use crate::api::audit::*;
    }
}
