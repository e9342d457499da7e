//! Where a search keeps states: in memory, and in checkpoint files. It never decides what to search next.

pub(crate) mod checkpoint;
mod frontier;
mod history;
mod interner;
mod tree;
mod visited;

pub(crate) use frontier::{Block, Builder, count_states};
pub(crate) use history::{History, Outlook};
pub(crate) use interner::Interner;
pub(crate) use tree::{Components, Decompressed, Division, Subtree, Tree, count_values};
pub(crate) use visited::{Answers, Batch, BitmapTable, Compressed, Forms, Lookups, Router, Shard, Visited, Window};
