//! Records which fast paths a process has taken, so that the random models can show that they reach each.
//!
//! Without the feature `test-coverage`, which is for them alone, it records nothing and costs nothing.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

macro_rules! fast_paths {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum FastPath {
            $($name),*
        }

        const ALL: &[FastPath] = &[$(FastPath::$name),*];
    };
}

// The random models tell by a name's first word which of their families must reach it.
fast_paths! {
    MemoAnswer SharedMemo SplitMemo UpdatedValue HeldValue GuardsTogether SlotSifting SharedRun LongArray
    GuardDiagram CountByGuard Skipping BitmapTable EarlyWindow
    RunOnFootprint Subtree DeferredRun DeferredOffsets OffsetsAtOnce
    TableBatch TableChunks TableWidening TableRefusal TableBitmap
    SymmetryFlatSort SymmetryColourSort SymmetryTies SymmetryScreen
}

const _: () = assert!(ALL.len() <= 64, "each has a bit of one word");

static TAKEN: AtomicU64 = AtomicU64::new(0);

impl FastPath {
    #[inline(always)]
    pub(crate) fn note(self) {
        if cfg!(feature = "test-coverage") && !self.was_taken() {
            TAKEN.fetch_or(1 << self as u32, Relaxed);
        }
    }

    #[inline(always)]
    pub(crate) fn note_if(self, is_taken: bool) {
        if is_taken {
            self.note();
        }
    }

    pub(crate) fn was_taken(self) -> bool {
        TAKEN.load(Relaxed) >> self as u32 & 1 == 1
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        ALL.iter().copied()
    }
}
