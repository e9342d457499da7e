//! A checkpoint serves only the search that saved it, and a refusal changes nothing.

use std::fs;
use std::sync::{Arc, Mutex};

use statepack::prelude::*;

use super::{checkpoints, mailroom, resume, saved_at};

/// Models that are all named `Counter`. The macro's hash cannot see `LIMIT` or `START`, as if another crate had them.
macro_rules! counters {
    ($($module:ident: $most:literal, $guard:tt, $step:literal, $limit:literal, $start:literal;)*) => {$(
        mod $module {
            use statepack::prelude::*;

            const LIMIT: u8 = $limit;
            const START: u8 = $start;

            #[protocol]
            pub struct Counter(#[range(0..=$most)] u8, bool);

            #[protocol]
            impl Counter {
                #[init]
                fn start() -> Self {
                    Self(START, false)
                }

                #[rule(when = self.0 $guard 50)]
                fn add(&mut self) {
                    self.0 += $step;
                }

                #[rule(when = self.0 > LIMIT)]
                fn flag(&mut self) {
                    self.1 = true;
                }
            }
        }
    )*};
}

counters! {
    original: 60, <, 1, 5, 0;
    unchanged: 60, <, 1, 5, 0;
    other_range: 61, <, 1, 5, 0;
    other_guard: 60, <=, 1, 5, 0;
    other_body: 60, <, 2, 5, 0;
    other_constant: 60, <, 1, 6, 0;
    other_start: 60, <, 1, 5, 1;
}

#[test]
fn a_changed_model_with_unchanged_names_is_refused() {
    let directory = saved_at(&Checker::<original::Counter>::new(), &[10]);
    let (path, before) = (directory.path(), checkpoints(directory.path()));
    for (resumed, reason) in [
        (resume(Checker::<other_range::Counter>::new(), path), "the model's type of the state has changed"),
        (resume(Checker::<other_guard::Counter>::new(), path), "the model's source code has changed"),
        (resume(Checker::<other_body::Counter>::new(), path), "the model's source code has changed"),
        (resume(Checker::<other_start::Counter>::new(), path), "the model's list of initial states has changed"),
        (resume(Checker::<other_constant::Counter>::new(), path), "rule `flag` has changed"),
        (resume(mailroom(), path), "the model was Counter, and is now Mailroom"),
    ] {
        assert!(resumed.as_ref().is_err_and(|error| error.contains(reason)), "{reason}: {resumed:?}");
    }
    assert_eq!(checkpoints(path), before);
    assert_eq!(resume(Checker::<unchanged::Counter>::new(), path).unwrap().0["states"], 96);
}

#[test]
fn an_option_that_changes_results_or_a_limit_that_is_already_passed_is_refused() {
    let checker = || mailroom().properties(["in_order"]);
    let directory = saved_at(&checker(), &[3]);
    for (changed, reason) in [
        (checker().keep_going(false), "the keep-going option was on, and is now off"),
        (checker().symmetry(true), "the symmetry option was off, and is now on"),
        (checker().properties(["full"]), "the list of properties was [in_order], and is now [full]"),
        (checker().max_depth(2), "it has already reached depth 3, which is beyond the limit"),
        (checker().max_states(3), "states, which is beyond the limit"),
    ] {
        let error = resume(changed, directory.path()).unwrap_err();
        assert!(error.ends_with(reason), "{error}");
    }
}

#[test]
fn a_saved_search_is_not_overwritten_by_one_that_does_not_resume() {
    let directory = saved_at(&mailroom(), &[3]);
    let before = checkpoints(directory.path());
    let error = mailroom().checkpoint(directory.path()).run().unwrap_err();
    assert!(error.to_string().contains("it holds a saved search"), "{error}");
    assert_eq!(checkpoints(directory.path()), before);
}

#[test]
fn a_second_run_in_one_directory_is_refused() {
    let (directory, second) = (tempfile::tempdir().unwrap(), Arc::new(Mutex::new(None)));
    let (path, outcome) = (directory.path().to_owned(), Arc::clone(&second));
    let intrude = move |_| _ = outcome.lock().unwrap().get_or_insert_with(|| resume(mailroom(), &path));
    resume(mailroom().on_progress(intrude), directory.path()).unwrap();
    let error = second.lock().unwrap().take().unwrap().unwrap_err();
    assert!(error.ends_with("another run is using it"), "{error}");
}

#[test]
fn a_directory_that_cannot_serve_is_refused_before_the_search() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("file");
    fs::write(&file, "kept").unwrap();
    for path in [file.clone(), file.join("below"), "".into()] {
        assert!(matches!(mailroom().checkpoint(path).run(), Err(Error::Checkpoint(_))));
    }
    assert!(matches!(mailroom().resume(true).run(), Err(Error::InvalidOption(_))));
}
