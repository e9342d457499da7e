//! Joins what `#[protocol]` generates for a model into the [`Program`] that the search runs.

mod arithmetic;
mod call;
mod choices;
mod compiled;
mod declarations;
mod definition;
mod kernel;
#[doc(hidden)]
pub(crate) mod lowered;
pub(crate) mod machine;
mod methods;
pub mod overflow;
mod places;
mod returned;
mod steps;
mod unpacked;
pub(crate) mod wide;
mod words;

pub use call::{Call, Universe};
pub use choices::confirm_items;
pub use compiled::{Small, program};
pub use declarations::Method;
pub use definition::{Defined, Definition, Relates};
pub use kernel::{Codes, Vectorised};
pub use returned::Returned;
pub use steps::{StepArguments, StepParts, Steps};
pub use unpacked::unpack;

use crate::program::Program;

/// A type that can be checked. `#[protocol]` implements it for an `impl` block that has an `#[init]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a model",
    note = "put `#[protocol]` on `{Self}`, and on an `impl` block of it that has an `#[init]` function"
)]
pub trait Model: Sized + 'static {
    /// The model as the search sees it, or a message about a limit that it is beyond.
    #[doc(hidden)]
    fn program() -> Result<Box<dyn Program>, String>;

    /// Unpacks a state.
    #[doc(hidden)]
    fn from_words(words: &[u64]) -> Self;
}
