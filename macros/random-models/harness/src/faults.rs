//! Catches a model's panics without printing them.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Other panics, which are failures, still print.
pub fn silence() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !IS_CATCHING.get() {
            print(info);
        }
    }));
}

/// The result of some of a model's code, or `None` if it panics.
pub fn catch<T>(code: impl FnOnce() -> T) -> Option<T> {
    IS_CATCHING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(code));
    IS_CATCHING.set(false);
    result.ok()
}
