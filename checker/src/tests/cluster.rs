//! Members on threads of their own, joined by real sockets, report what one process reports.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastrand::Rng;

use super::against_reference::{strained, without_measurements};
use super::counters::Counters;
use super::parties::{KINDS, Parties};
use super::seeded;
use crate::{Checker, Cluster, Error, Limit, Report, Verdict};

type Check = Checker<Vec<u64>>;
type Reported = Report<Vec<u64>>;

fn listen(members: usize) -> (Vec<TcpListener>, Vec<String>) {
    let listeners: Vec<_> = (0..members).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
    let hosts = listeners.iter().map(|listener| listener.local_addr().unwrap().to_string()).collect();
    (listeners, hosts)
}

/// Runs each checker as one member, with its own thresholds and threads, and with batches of a few states.
pub(super) fn run_together(checkers: Vec<Check>, random: &mut Rng) -> Vec<Result<Reported, Error>> {
    let (listeners, hosts) = listen(checkers.len());
    // A run that resumes may prefer other owners than those that it must keep.
    let (window, unevenness) = (1 << random.usize(9..16), if random.bool() { 0.08 } else { 0.8 });
    std::thread::scope(|scope| {
        let start = |(process, (checker, listener))| {
            let mut cluster = Cluster::new(&hosts, process).unwrap().listen_on(listener);
            (cluster.window, cluster.unevenness) = (window, unevenness);
            let checker = strained(checker, random).threads(random.usize(1..=2)).cluster(cluster);
            scope.spawn(move || checker.run())
        };
        let members: Vec<_> = checkers.into_iter().zip(listeners).enumerate().map(start).collect();
        members.into_iter().map(|member| member.join().unwrap()).collect()
    })
}

/// Returns the report of member 0.
fn assert_same_as_alone(checker: &Check, random: &mut Rng) -> Reported {
    let alone = without_measurements(&checker.run().unwrap());
    let reports = run_together(vec![checker.clone(); random.usize(1..=4)], random);
    let mut reports: Vec<_> = reports.into_iter().map(Result::unwrap).collect();
    reports.iter().for_each(|report| assert_eq!(without_measurements(report), alone));
    reports.swap_remove(0)
}

pub(super) fn large_model() -> Counters {
    let is_large = |model: &Counters| {
        let report = model.checker().keep_going(true).run().unwrap();
        report.states() > 1000 && report.fault().is_none()
    };
    (0..).map(|seed| Counters::random(12, &mut Rng::with_seed(seed))).find(is_large).unwrap()
}

#[test]
fn counts_verdicts_and_traces_are_those_of_one_process() {
    let (mut exchanged, mut traces, mut faults) = (0, 0, 0);
    for (seed, mut random) in seeded(0..30) {
        let bits = [0, 12, 21, 33, 64, 65, 128, 190, 300, 4096][seed as usize % 10];
        let has_long_trace = |checker: &Check| {
            let report = checker.clone().keep_going(true).max_states(500).run().unwrap();
            report.properties().iter().any(|property| property.trace().is_some_and(|trace| trace.steps() > 1))
        };
        let mut checkers = std::iter::repeat_with(|| Counters::random(bits, &mut random).checker());
        let checker = checkers.find(|checker| bits == 0 || has_long_trace(checker)).unwrap();
        let whole = assert_same_as_alone(&checker.clone().keep_going(true), &mut random);
        assert_eq!(whole.members().iter().map(|member| member.states).sum::<u64>(), whole.states());
        exchanged += usize::from(whole.members().iter().all(|member| member.bytes_sent > 0));
        traces += whole.properties().iter().filter(|p| p.trace().is_some_and(|trace| trace.steps() > 1)).count();
        faults += usize::from(whole.fault().is_some());
        let cut = match seed / 10 % 3 {
            0 => checker,
            1 => checker.keep_going(true).max_states(whole.states() - random.u64(..=1)),
            _ => checker.keep_going(random.bool()).max_depth(random.u64(..=whole.depth())),
        };
        let _ = assert_same_as_alone(&cut, &mut random);
    }
    assert!(exchanged > 10 && traces > 20 && faults > 0, "too tame: {exchanged}, {traces} and {faults}");
}

#[test]
fn symmetry_gives_the_same_report_as_in_one_process() {
    for (seed, mut random) in seeded(0..20) {
        let checker = Parties::random(&mut random).checker().symmetry(true).keep_going(seed % 4 > 0);
        let report = assert_same_as_alone(&checker.properties(KINDS[..3].iter().map(|kind| kind.0)), &mut random);
        assert!(report.is_reduced());
    }
}

#[test]
fn liveness_is_refused() {
    let mut random = Rng::with_seed(0);
    let error = run_together(vec![Parties::random(&mut random).checker()], &mut random).remove(0).err().unwrap();
    assert!(error.to_string().contains("cannot check `recoverable`"), "{error}");
}

#[test]
fn a_limit_that_one_member_meets_stops_all_at_the_same_level() {
    let mut random = Rng::with_seed(1);
    let checker = large_model().checker().keep_going(true);
    let flag = Arc::new(AtomicBool::new(false));
    let cancelled = checker.clone().cancel_on(Arc::clone(&flag));
    let cancelled = cancelled.on_progress(move |progress| flag.store(progress.depth >= 3, Relaxed));
    for (odd, limit) in [
        (cancelled, Limit::Cancelled),
        (checker.clone().timeout(std::time::Duration::ZERO), Limit::Time),
        (checker.clone().max_memory(1 << 20), Limit::Memory),
    ] {
        let reports = run_together(vec![checker.clone(), odd, checker.clone()], &mut random);
        let reports: Vec<_> = reports.into_iter().map(Result::unwrap).collect();
        let levels = checker.clone().max_states(reports[0].states()).run().unwrap();
        for report in &reports {
            assert_eq!((report.limit(), report.levels()), (Some(limit), levels.levels()));
            assert_eq!(report.transitions(), levels.transitions());
            assert_ne!(report.verdict(), Verdict::Holds);
        }
    }
}

#[test]
fn a_member_that_panics_is_named_by_the_others() {
    let sound = large_model().checker().keep_going(true);
    let broken = sound.clone().on_progress(|progress| assert!(progress.depth < 2, "planted"));
    let errors = run_together(vec![sound.clone(), sound, broken], &mut Rng::with_seed(2));
    for (process, error) in errors.into_iter().map(|report| report.err().unwrap().to_string()).enumerate() {
        assert!(error.contains("planted") && (process == 2 || error.starts_with("process 2 (127.0.0.1:")), "{error}");
    }
}

#[test]
fn models_that_differ_only_in_what_they_do_are_told_apart() {
    let (model, mut other) = (large_model(), large_model());
    other.distort = |state| state[0] ^= u64::from(state[0] % 97 == 96);
    for report in run_together(vec![model.checker(), other.checker()], &mut Rng::with_seed(3)) {
        assert!(report.err().unwrap().to_string().contains("differ in the behaviour of the model"));
    }
}

/// `there` leaves a range and comes back, so its lanes escape. `idle` commutes with every rule.
#[crate::protocol]
struct Detour {
    never: bool,
    padding: [u64; 4],
    #[range(0..=70)]
    axes: [u8; 2],
    #[range(0..=1)]
    phase: u8,
}

#[crate::protocol]
impl Detour {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.never)]
    fn idle(&mut self) {
        self.never = false;
    }

    #[rule(when = self.phase == 0 && self.axes[axis] < 70)]
    fn there(&mut self, #[range(0..2)] axis: usize) {
        self.phase += 2;
        self.phase -= 1;
        self.axes[axis] += 1;
    }

    #[rule(when = self.phase == 1)]
    fn back(&mut self) {
        self.phase = 0;
    }
}

#[test]
fn a_member_that_skips_loses_no_state_that_escaped_in_one_that_does_not() {
    // With the usual thresholds, each member begins to skip at a level of its own.
    for is_even in [false, true] {
        let (listeners, hosts) = listen(2);
        std::thread::scope(|scope| {
            for (process, listener) in listeners.into_iter().enumerate() {
                let cluster = Cluster::new(&hosts, process).unwrap().listen_on(listener).spread_evenly(is_even);
                let checker = Checker::<Detour>::new().threads(1).cluster(cluster);
                scope.spawn(move || assert_eq!(checker.run().unwrap().states(), 2 * 71 * 71 - 1));
            }
        });
    }
}
