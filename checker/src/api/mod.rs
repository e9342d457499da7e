//! The ways into the library.

pub(crate) mod any_model;
#[doc(hidden)]
pub(crate) mod audit;
pub(crate) mod checker;
pub(crate) mod stages;
