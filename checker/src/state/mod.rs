//! What a state is made of: the types that it may hold, and their encodings as bits. It knows nothing of rules.

pub(crate) mod collections;
#[doc(hidden)]
pub(crate) mod encoding;
pub(crate) mod parties;
pub(crate) mod value;
