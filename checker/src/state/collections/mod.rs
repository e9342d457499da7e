//! The bounded types that a state may hold beside Rust's own.

mod bag;
mod fifo;
mod id;
mod order;
mod run;
mod serial;
mod set;
pub(crate) mod values;

pub use bag::Bag;
pub use fifo::Fifo;
pub use id::{ById, Id};
pub use set::Set;
