//! What the reduction does together with each other option, and what its report says.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use tempfile::tempdir;

use super::channels::Pipeline;
use super::machines::Processes;
use super::{Check, checker, testing, trusting};
use crate::prelude::*;
use crate::tests::against_reference::{strained, without_measurements};
use crate::tests::seeded;
use crate::{Isa, Limit};

/// Reduced searches of over a block of states, each with its report.
fn searches(count: usize) -> impl Iterator<Item = (Check, serde_json::Value, Rng)> {
    let search = |(seed, mut random): (u64, Rng)| {
        let checker = Processes::random(seed % 2 == 0, 5, &mut random).checker();
        let reducing = testing(&checker);
        let report = trusting(&checker).max_states(3000).run().unwrap();
        let is_telling = report.limit().is_none()
            && report.states() > 300
            && checker.max_states(report.states()).run().unwrap().limit().is_some();
        is_telling.then(|| (reducing, without_measurements(&report), random))
    };
    seeded(0..10_000).filter_map(search).take(count)
}

#[test]
fn the_report_is_the_same_on_every_thread_count_and_instruction_set() {
    for (checker, expected, mut random) in searches(6) {
        for isa in Isa::available() {
            let checker = strained(checker.clone(), &mut random).isa(isa).threads(random.usize(1..=3));
            assert_eq!(without_measurements(&checker.run().unwrap()), expected);
        }
    }
}

#[test]
fn a_resumed_search_gives_the_report_of_an_unbroken_one() {
    for (checker, expected, mut random) in searches(4) {
        let directory = tempdir().unwrap();
        let checker = strained(checker, &mut random).checkpoint(directory.path()).resume(true);
        assert_eq!(checker.clone().max_states(random.u64(20..300)).run().unwrap().limit(), Some(Limit::States));
        let refusal = checker.clone().reduce(false).run().unwrap_err().to_string();
        assert!(refusal.contains("partial-order reduction was on, and is now off"), "{refusal}");
        assert_eq!(without_measurements(&checker.run().unwrap()), expected);
    }
}

#[test]
fn a_checkpoint_of_a_whole_search_is_not_resumed_with_reduction() {
    let directory = tempdir().unwrap();
    let checker = Checker::<Pipeline>::new().checkpoint(directory.path()).resume(true).max_states(20);
    assert_eq!(checker.run().unwrap().limit(), Some(Limit::States));
    let refusal = checker.reduce(true).run().unwrap_err().to_string();
    assert!(refusal.contains("partial-order reduction was off, and is now on"), "{refusal}");
}

#[cfg(feature = "cluster")]
#[test]
fn a_cluster_reports_what_one_process_does() {
    for (checker, expected, mut random) in searches(4) {
        for report in crate::tests::cluster::run_together(vec![checker; 3], &mut random) {
            assert_eq!(without_measurements(&report.unwrap()), expected);
        }
    }
}

#[test]
fn a_check_that_is_stopped_during_its_trial_searches_nothing() {
    let reducing = checker::<Pipeline>().reduce(true);
    let cancelled = reducing.clone().cancel_on(Arc::new(true.into()));
    for (checker, limit) in [(reducing.timeout(Duration::ZERO), Limit::Time), (cancelled, Limit::Cancelled)] {
        let report = checker.run().unwrap();
        assert_eq!((report.verdict(), report.limit(), report.states()), (Verdict::Incomplete, Some(limit), 0));
        assert!(report.warnings().is_empty() && report.to_string().contains("incomplete"), "{report}");
    }
}

#[cfg(feature = "cluster")]
#[test]
fn a_member_that_runs_out_of_time_during_its_trial_stops_the_others() {
    let reducing = checker::<Pipeline>().reduce(true);
    let members = vec![reducing.clone(), reducing.timeout(Duration::ZERO)];
    for report in crate::tests::cluster::run_together(members, &mut Rng::with_seed(0)) {
        assert_eq!(report.map(|it| (it.limit(), it.states())).unwrap(), (Some(Limit::Time), 0));
    }
}

#[protocol]
struct Switches {
    on: ById<bool, 3>,
    is_broken: bool,
}

#[protocol]
impl Switches {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = !self.on[i])]
    fn turn_on(&mut self, i: Id<3>) {
        self.on[i] = true;
    }

    #[rule(when = self.is_broken)]
    fn mend(&mut self) {}

    #[always]
    fn works(&self) -> bool {
        !self.is_broken
    }

    #[always]
    fn any_number_is_on(&self) -> bool {
        self.on.iter().filter(|&&on| on).count() <= 3
    }

    #[recoverable]
    fn can_finish(&self) -> bool {
        self.on.iter().all(|&on| on)
    }

    #[step]
    fn stays_whole(&self, next: &Self) -> bool {
        self.is_broken == next.is_broken
    }
}

fn switches(property: &str) -> Checker<Switches> {
    Checker::new().properties([property]).reduce(true)
}

#[test]
fn a_reduced_report_says_so_and_claims_nothing_of_what_was_left_out() {
    let doubts = |report: &Report<Switches>| {
        (report.never_enabled().count(), report.unchanging_fields().len(), report.properties()[0].is_vacuous())
    };
    let [whole, reduced] = [false, true].map(|reduce| switches("works").reduce(reduce).run().unwrap());
    assert_eq!((whole.states(), doubts(&whole), whole.is_order_reduced()), (8, (1, 1, true), false));
    assert_eq!((reduced.states(), doubts(&reduced), reduced.is_order_reduced()), (4, (0, 0, false), true));
    assert!(reduced.verdict() == Verdict::Holds && !reduced.is_reduced());
    assert!(reduced.to_string().contains("The counts are of what partial-order reduction kept"));
    assert_eq!(serde_json::to_value(&reduced).unwrap()["partial_order"], true);
    assert!(!switches("works").max_depth(1).run().unwrap().to_string().contains("exhaustive"));
}

#[test]
fn where_it_would_save_nothing_every_state_is_searched() {
    let report = switches("any_number_is_on").run().unwrap();
    assert_eq!((report.states(), report.is_order_reduced(), report.never_enabled().count()), (8, false, 1));
    assert!(report.warnings()[0].contains("it would save too little"));
}

#[test]
fn what_it_cannot_keep_is_refused_with_the_reason() {
    for (error, reason) in [
        (switches("can_finish").run().err(), "`can_finish` is a `recoverable`, and the reduction leaves out runs"),
        (switches("stays_whole").run().err(), "`stays_whole` is a `step`, and the reduction leaves out steps"),
        (switches("works").symmetry(true).run().err(), "symmetry renames states"),
        (switches("works").plain(true).run().err(), "a plain search trusts neither"),
        (switches("works").simulate(1, 1).err(), "it takes no reduction"),
    ] {
        assert!(matches!(&error, Some(Error::InvalidOption(message)) if message.contains(reason)), "{error:?}");
    }
}
