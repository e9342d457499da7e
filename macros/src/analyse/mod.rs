//! Facts about the methods as they are written, which hold whether or not a method is lowered.

pub mod calls;
pub mod reads;
pub mod source_hash;
