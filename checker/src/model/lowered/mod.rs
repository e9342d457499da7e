//! The operations that lowered code is made of: straight-line code on packed words.
//!
//! The macro has no types, so it writes each operation as a method call and lets the compiler choose. Where the types
//! are ones that can be lowered, an inherent method applies. Everywhere else the method of the same name in
//! [`Unlowered`] applies, and hands the rule to the plain method. Lowered code thus compiles whatever the types are.
//!
//! Both sides of every branch run. [`Cx::live`] says whether the plain method would have come this way, and masks
//! every store and every fault. Values on a dead path are arbitrary, so nothing here may panic on any value.
//!
//! A value has `V` words. The `W` words that a place lies in are those of a value, or else of the state.

mod arithmetic;
mod building;
mod channel;
mod collections;
mod context;
mod map;
mod methods;
mod nest;
mod offset;
mod order;
mod place;
mod proofs;
mod sequence;
mod sets;
mod survey;
mod unlowered;
mod value;

pub use arithmetic::Discriminant;
pub(crate) use context::GuardOutcome;
pub use context::{Cx, Mode};
pub use methods::Argument;
pub use nest::{Nest, Outermost, Rolled};
pub use offset::{MAX_WORDS, Offset};
pub use place::{Member, Place, Tag};
pub use proofs::{NoTwin, Receiver, SharedProbe, UniqueProbe};
pub use sequence::{Sequence, Span};
pub(crate) use survey::Findings;
pub use unlowered::{Lost, Undeclared, Unknown, Unlowered};
pub use value::{Constant, Pair, Parts, Val, Witness, never};
