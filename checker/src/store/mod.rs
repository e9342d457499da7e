//! Where a search keeps states: in memory, and in checkpoint files. It never decides what to search next.

pub(crate) mod checkpoint;
pub(crate) mod frontier;
pub(crate) mod history;
pub(crate) mod visited;
