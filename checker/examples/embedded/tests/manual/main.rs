//! Runs the manual's longer examples, and compares the reports on those pages with the real ones.

/// Passes the page's blocks of this name to `include!` or `include_str!`.
macro_rules! blocks {
    ($include:ident, $name:literal) => {
        $include! { concat!(env!("OUT_DIR"), "/", $name) }
    };
}

/// A report without its time, which ends the second line.
fn untimed(report: &str) -> Vec<&str> {
    let mut lines = Vec::from_iter(report.lines());
    lines[1] = lines[1].rsplit_once(", in ").expect("the summary has a time").0;
    lines
}

mod machines {
    blocks!(include, "pipeline");
}

mod buggy {
    use crate::untimed;

    blocks!(include, "cache");
    blocks!(include, "buggy_put");

    #[test]
    fn the_page_shows_the_real_failure_and_its_test() {
        let report = Checker::<Lru>::new().conform::<Driver>().unwrap().to_string();
        assert_eq!(untimed(blocks!(include_str, "failure")), untimed(&report), "\n{report}");
        assert!(report.ends_with(blocks!(include_str, "regression")));
    }

    #[test]
    #[should_panic(expected = "differs from the model after 3 steps")]
    fn the_printed_test_fails() {
        Checker::<Lru>::new().conform_steps::<Driver>(&["put(A)", "put(B)", "put(B)"]).unwrap().assert_holds();
    }
}

mod repaired {
    use crate::untimed;

    blocks!(include, "cache");
    blocks!(include, "repaired_put");
    blocks!(include, "cache_test");
    blocks!(include, "regression");

    #[test]
    fn the_page_shows_the_real_coverage() {
        let report = Checker::<Lru>::new().conform::<Driver>().unwrap().to_string();
        assert_eq!(untimed(blocks!(include_str, "success")), untimed(&report), "\n{report}");
    }
}
