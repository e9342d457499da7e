//! Protocol models for statepack, one a file, and their catalogue.
//!
//! ```
//! use statepack::prelude::*;
//! use statepack_protocols::classics::TwoPhase;
//!
//! assert_eq!(Checker::<TwoPhase<3>>::new().run()?.states(), 288);
//!
//! let krack = statepack_protocols::catalogue().find("four_way:4")?;
//! assert_eq!(krack.checker().run()?.verdict_of("no_nonce_reused"), Verdict::Violated);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod classics;
pub mod published;
mod sources;
pub mod wireless;

use statepack::cli::Catalogue;

#[doc(hidden)]
pub use sources::source;

/// Every model, by the name that the command line knows it by.
pub fn catalogue() -> Catalogue {
    [published::register, wireless::register, classics::register]
        .into_iter()
        .fold(Catalogue::new(), |catalogue, add| add(catalogue))
}
