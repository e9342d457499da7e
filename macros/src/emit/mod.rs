//! Writes the items that the macro expands to.

pub mod crate_path;
pub mod data;
pub mod encoding;
pub mod methods;
pub mod model;
pub mod parties;
pub mod twins;
