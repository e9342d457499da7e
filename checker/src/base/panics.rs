//! Turns a panic in a model into a message, without printing it.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs `f`, and gives the message and location of its panic if it has one. Other panics print as before.
pub(crate) fn catch<T>(f: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    // The hook cannot be changed during a panic.
    if !std::thread::panicking() {
        HOOK.call_once(install_hook);
    }
    let was_catching = CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(f));
    CATCHING.set(was_catching);
    outcome.map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic without a message");
        match LOCATION.take() {
            Some(location) => format!("{message} at {location}"),
            None => message.to_owned(),
        }
    })
}

fn install_hook() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if CATCHING.get() {
            LOCATION.set(info.location().map(|at| format!("{}:{}", at.file(), at.line())));
        } else {
            earlier(info);
        }
    }));
}

#[cfg(test)]
mod tests {
    use super::catch;

    #[test]
    fn a_panic_gives_its_message_and_location() {
        let message = catch(|| panic!("lost {} frames", 3)).unwrap_err();
        assert!(message.starts_with("lost 3 frames at ") && message.contains("panics.rs:"), "{message}");
    }

    #[test]
    fn catches_nest() {
        assert_eq!(catch(|| catch(|| panic!("inner")).is_err()), Ok(true));
    }
}
