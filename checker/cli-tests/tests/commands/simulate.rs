//! Random walks from the command line.

use super::{run, run_on};

#[test]
fn a_violation_exits_with_one_and_its_shortened_trace_replays() {
    let ran = run("simulate transfer --json --property debited_once");
    let found = ran.json();
    assert_eq!((ran.status, &found["verdict"]), (1, &"violated".into()));
    assert_eq!(found["properties"][0]["trace"].as_array().unwrap().len(), 5);
    assert_eq!(run_on("replay transfer -", ran.out.as_bytes()).status, 0);
}

#[test]
fn finding_nothing_exits_with_three_and_never_says_that_anything_holds() {
    for (model, remark) in [("transfer_fixed", "confirmed (seen)"), ("link", "arrives (walks cannot test it)")] {
        let ran = run(&format!("simulate {model} --walks 50 --max-depth 20"));
        assert!(ran.status == 3 && ran.out.contains(remark) && !ran.out.contains("holds"), "{}", ran.out);
    }
}

/// The shortest run to an overflow has 255 steps, and no search could get that deep.
#[test]
fn a_fault_beyond_any_search_is_found_and_shortened_to_the_steps_that_matter() {
    let found = run("simulate counters:8 --json --walks 1 --max-depth 3000").json();
    assert!(found["longest"].as_u64().unwrap() > 1500);
    assert_eq!(found["fault"]["trace"].as_array().unwrap().len(), 256);
}

/// These figures are the same on every machine, and a change to them changes what every saved seed means.
#[test]
fn a_seed_gives_the_same_walks_everywhere() {
    for threads in [1, 3] {
        let found =
            run(&format!("simulate transfer_fixed --json --seed 7 --walks 600 --max-depth 9 --threads {threads}"))
                .json();
        let taken: Vec<_> =
            found["rules"].as_array().unwrap().iter().map(|rule| rule["fired"].as_u64().unwrap()).collect();
        assert_eq!(taken, [1952, 1783, 970, 0]);
    }
}

#[test]
fn a_timeout_ends_endless_walks_and_a_bad_option_is_refused() {
    let ran = run("simulate transfer_fixed --json --timeout 50ms");
    assert_eq!((ran.status, &ran.json()["limit"]), (3, &"time".into()));
    for (option, cause) in [
        ("--walks 0", "at least one walk"),
        ("--max-depth 1000001", "1,000,000 steps"),
        ("--property safe", "no property named"),
    ] {
        let ran = run(&format!("simulate transfer {option}"));
        assert!(ran.status == 2 && ran.err.contains(cause), "{}", ran.err);
    }
}
