//! Facts about the methods as they are written, which hold whether or not a method is lowered.
//!
//! They come from syntax and not from the intermediate form, because they must also cover what is opaque there.

pub mod calls;
pub mod filter;
pub mod places;
pub mod reads;
pub mod source_hash;
