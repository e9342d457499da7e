//! Giving up copies of a resource on stale views ("polite shrink"), as specified by Ceri John and Claude AI (Anthropic).
//!
//! Ported from tlaplus/Examples: `StaleViewShrink/StaleShrink.tla` with `StaleShrinkV6Wait2x.cfg`, but with five nodes.
//! No count is published for five. With the four of that file, the port has the published 43,348 states.

use statepack::prelude::*;

const N: usize = 5;
const MIN_HOLDERS: usize = 1;
const MAX_AGE: usize = 2;
const DELAY: usize = 4;
const SPAN: usize = DELAY + 2 * MAX_AGE + 1;
const HORIZON: usize = SPAN + DELAY + 2 + N * (DELAY + 2 * MAX_AGE + 2);
type Node = Id<N>;

#[protocol]
struct View {
    holders: Set<Node>,
    announcers: Set<Node>,
}

enum Decision {
    Go,
    Wait,
    Withdraw,
}

#[protocol]
struct StaleShrink {
    #[range(0..=HORIZON)]
    now: usize,
    holders: Set<Node>,
    /// The tick at which each node will look again.
    #[range(1..=HORIZON + DELAY)]
    timer: ById<Option<usize>, N>,
    announced: Set<Node>,
    snapshots: Fifo<View, MAX_AGE>,
}

/// The patient rule, which counts every other announcer as gone.
fn decide(n: Node, view: &View) -> Decision {
    let staying = view.holders.iter().filter(|m| *m != n && !view.announcers.contains(m)).count();
    let lower = view.announcers.iter().any(|m| m.index() < n.index());
    let higher = view.announcers.iter().any(|m| m.index() > n.index());
    if staying >= MIN_HOLDERS {
        Decision::Go
    } else if higher && !lower {
        Decision::Wait
    } else {
        Decision::Withdraw
    }
}

#[protocol]
impl StaleShrink {
    #[init]
    fn init() -> Self {
        Self { holders: Node::all().collect(), ..Self::default() }
    }

    fn view(&self, age: usize) -> View {
        if self.now >= age {
            *self.snapshots.iter().nth(self.snapshots.len() - age).unwrap()
        } else {
            View { holders: Node::all().collect(), announcers: Set::new() }
        }
    }

    fn is_due(&self, n: Node) -> bool {
        self.holders.contains(&n) && self.timer[n] == Some(self.now)
    }

    #[rule(when = self.now < SPAN && self.holders.contains(&n) && !self.announced.contains(&n))]
    fn announce(&mut self, n: Node) {
        self.timer[n] = Some(self.now + DELAY);
        self.announced.insert(n);
    }

    #[rule(when = self.is_due(n))]
    fn recheck(&mut self, n: Node, #[range(1..=MAX_AGE)] age: usize) {
        match decide(n, &self.view(age)) {
            Decision::Go => {
                self.holders.remove(&n);
                self.timer[n] = None;
            }
            Decision::Wait => self.timer[n] = Some(self.now + 1),
            Decision::Withdraw => self.timer[n] = None,
        }
    }

    #[rule(when = self.now < HORIZON && !Node::all().any(|n| self.is_due(n)))]
    fn advance_time(&mut self) {
        if self.snapshots.is_full() {
            self.snapshots.pop();
        }
        let announcers = Node::all().filter(|&n| self.timer[n].is_some()).collect();
        self.snapshots.push(View { holders: self.holders, announcers });
        self.now += 1;
    }

    #[always]
    fn safety(&self) -> bool {
        self.holders.len() >= MIN_HOLDERS
    }

    #[always]
    fn progress(&self) -> bool {
        self.now < HORIZON || self.announced.is_empty() || self.holders.len() < N
    }

    #[terminal]
    fn no_deadlock(&self) -> bool {
        self.now == HORIZON
    }
}

#[test]
fn matches_tlc() {
    let report = Checker::<StaleShrink>::new().threads(1).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 373_303);
}
