//! Methods that fall back give the report of a plain search, with footprints, memo tables and reused values.

use std::sync::Arc;

use super::against_reference::{strained, without_measurements};
use super::seeded;
use crate::api::audit::{memoised, uncompared};
use crate::base::{Column, Isa};
use crate::prelude::*;
use crate::program::footprint::note;
use crate::program::{Footprint, Outline, Picked, Program, Site, Tally, Unpacked, forward_plain_methods};

type Node = Id<3>;

#[protocol]
enum Note {
    Ping(Node),
    Vote { by: Node, is_yes: bool },
}

#[protocol]
struct Peer {
    #[range(0..4)]
    round: u8,
    heard: Set<Node>,
}

#[protocol]
struct Gossip {
    peers: ById<Peer, 3>,
    notes: Set<Note>,
    #[range(0..3)]
    log: Fifo<u8, 2>,
}

fn others(node: Node) -> impl Iterator<Item = Node> {
    Node::all().filter(move |&other| other != node)
}

fn is_pair(nodes: &Set<Node>) -> bool {
    nodes.len() == 2
}

#[protocol]
impl Gossip {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.peers[node].round < 3)]
    fn advance(&mut self, node: Node) {
        self.peers[node].round += 1;
    }

    #[rule(when = self.peers[node].round == 1 && others(node).any(|other| !self.peers[node].heard.contains(&other)))]
    fn listen(&mut self, node: Node) {
        let heard = others(node).collect();
        self.peers[node].heard = heard;
    }

    #[rule(when = is_pair(&pair) && pair.iter().all(|node| self.peers[node].round >= 2))]
    fn ping(&mut self, pair: Set<Node>) {
        self.notes.insert(Note::Ping(pair.iter().max_by_key(|node| node.index()).unwrap()));
    }

    #[rule(when = !self.log.is_full())]
    fn vote(&mut self, #[from(self.notes)] note: Note) {
        let Note::Ping(by) = note else { return };
        let mut round = self.peers[by].round;
        while round > by.index() as u8 {
            round -= 1;
        }
        self.log.push(round);
        self.notes.insert(Note::Vote { by, is_yes: self.peers[by].heard.is_empty() });
    }

    /// It changes the state before it faults, so the unpacked value must not be used again.
    #[rule(plain, when = self.log.is_full())]
    fn drain(&mut self) {
        let first = self.log.pop().unwrap();
        assert!(first != 2 || self.peers.iter().any(|peer| peer.heard.is_empty()));
        self.log.push(first + u8::from(self.peers[Id::new(0)].round == 1 && self.notes.len() == 3));
    }

    #[always]
    fn is_quiet(&self, node: Node) -> bool {
        others(node).count() + self.peers[node].heard.len() < 3 + usize::from(self.peers[node].round) * 2
    }

    #[sometimes]
    fn agrees(&self) -> bool {
        let rounds: Vec<u8> = self.log.iter().copied().collect();
        rounds == [2, 2]
    }
}

#[test]
fn every_way_to_run_plain_rust_gives_the_report_of_a_plain_search() {
    let checker = Checker::of_program(Ok(Gossip::program().unwrap().into()), <[u64]>::to_vec).keep_going(true);
    let plain = checker.clone().plain(true).run().unwrap();
    assert!(plain.states() > 500 && plain.fault().is_some() && plain.never_enabled().count() == 0, "{plain}");
    for (seed, mut random) in seeded(0..12) {
        let checker = [uncompared, memoised, std::convert::identity][seed as usize % 3](checker.clone());
        let report = strained(checker, &mut random).run().unwrap();
        assert_eq!(without_measurements(&report), without_measurements(&plain));
    }
}

#[test]
fn a_plain_rule_has_the_footprint_of_the_places_that_it_names() {
    let program = Gossip::program().unwrap();
    let bits = |instance: usize| program.footprints()[instance].as_ref().unwrap().bits().len();
    let [advance, listen, ping] = [0, 1, 2].map(|rule| program.outline().rules[rule].instances.start);
    assert_eq!([bits(advance), bits(listen), bits(ping), bits(ping + 0b011)], [2, 2 + 3, 0, 3 * 5 + 9]);
}

#[test]
fn a_profile_counts_how_each_method_ran_and_leaves_out_other_properties() {
    let checker = uncompared(Checker::<Gossip>::new()).keep_going(true).properties(["is_quiet"]).threads(1);
    assert!(checker.run().unwrap().profile().is_empty());
    let report = checker.profile(true).run().unwrap();
    let row = |name: &str| report.profile().iter().find(|row| row.name == name);
    let (advance, quiet) = (row("advance").unwrap(), row("is_quiet").unwrap());
    assert_eq!((advance.kind, advance.memoised, advance.plain, advance.causes.len()), ("rule", 0, 0, 0));
    assert!(advance.lowered >= 3 * report.states() && row("agrees").is_none() && row("").unwrap().plain == 1);
    assert_eq!((quiet.kind, quiet.lowered, quiet.memoised + quiet.plain), ("always", 0, 3 * report.states()));
    assert!(quiet.memoised > 10 * quiet.plain, "{report}");
    assert!(row("ping").unwrap().causes.len() >= 2 && report.to_string().contains("always is_quiet\n"), "{report}");
    assert_eq!(serde_json::to_value(&report).unwrap()["profile"].as_array().unwrap().len(), 7);
}

/// The plain footprint of `listen` lacks the bits that the method reads but does not write.
struct Forgetful(Box<dyn Program>);

impl Program for Forgetful {
    forward_plain_methods!(0);

    fn outline(&self) -> &Outline {
        self.0.outline()
    }

    fn run_lowered(&self, _: Isa, _: Site, _: usize, _: &[Column], _: &mut [Column], marks: &mut Column) {
        marks.0.fill(u64::MAX);
    }

    fn test(&self, isa: Isa, check: usize, lanes: usize, states: &[Column], marks: &mut Column) -> Tally {
        self.0.test(isa, check, lanes, states, marks)
    }

    fn runs_lowered(&self, _: Site) -> bool {
        false
    }

    fn plain_footprint(&self, site: Site) -> Option<Footprint> {
        let real = self.0.plain_footprint(site)?;
        let written = || crate::state::encoding::bits::positions(real.written()).for_each(|at| note(at..at + 1, true));
        Some(if site == Site::Instance(3) { Footprint::record(1, written) } else { real })
    }

    fn run_plain(&self, site: Site, unpacked: &mut Unpacked, block: Picked<'_>) {
        self.0.run_plain(site, unpacked, block);
    }
}

#[test]
fn a_wrong_footprint_of_plain_rust_is_found_and_mended() {
    let program = Arc::new(Forgetful(Gossip::program().unwrap()));
    let buggy = Checker::of_program(Ok(program), <[u64]>::to_vec).keep_going(true);
    let (right, report) = (Checker::<Gossip>::new().keep_going(true).run().unwrap(), buggy.run().unwrap());
    assert_ne!(uncompared(buggy).run().unwrap().transitions(), right.transitions());
    assert_eq!((report.states(), report.transitions()), (right.states(), right.transitions()));
    assert!(report.warnings().iter().any(|it| it.contains("of rule `listen(0)`")), "{report}");
}

#[protocol]
struct Quorums {
    seen: Set<Set<Id<2>>>,
}

#[protocol]
impl Quorums {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn add(&mut self, quorum: Set<Id<2>>) {
        self.seen.insert(quorum);
    }

    #[always(plain)]
    fn lacks_one(&self) -> bool {
        let copies = [self.seen; 2];
        copies.iter().all(|seen| seen.len() < 4)
    }
}

#[test]
fn a_set_of_sets_gets_the_stack_that_it_needs_on_every_thread() {
    let mut checker = Checker::<Quorums>::new().keep_going(true).threads(2);
    checker.options.tuning.states_a_thread = 1;
    let report = checker.run().unwrap();
    assert_eq!((report.states(), report.trace("lacks_one").unwrap().labels().len()), (16, 4));
}
