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

/// As [`statepack::sizes!`], but only the sizes after `large` are compiled for speed, which lengthens the build.
///
/// A size is large if its whole graph has a million states or more, or if the benchmarks time it.
macro_rules! sizes {
    ($n:ident in large $($large:literal),+ => $model:ty) => { statepack::sizes!($n in $($large),+ => $model) };
    ($n:ident in $($small:literal),+ $(; large $($large:literal),+)? => $model:ty) => {
        statepack::sizes!($n in $($small),+ => statepack::__private::Small<$model>)
            .into_iter()
            $(.chain(statepack::sizes!($n in $($large),+ => $model)))?
    };
}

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
