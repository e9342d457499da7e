//! Leslie Lamport's Fast Paxos with one coordinator, as specified by Lim Ngian Xin Terry and Gaurav Gandhi.
//!
//! Ported from tlaplus/Examples: `SimplifiedFastPaxos/FastPaxos.tla` with `FastPaxos.cfg`, whose count is reduced by
//! the symmetry of both replicas and values. The action property `PaxosConsistency` is an assertion in `decide`.

use statepack::prelude::*;

const REPLICAS: usize = 4;
const MAX_BALLOT: u8 = 4;
const FAST_BALLOTS: [u8; 2] = [1, 3];
type Replica = Id<REPLICAS>;
type Value = Id<3>;

#[protocol]
enum Msg {
    /// A proposal without a value lets each acceptor choose its own.
    Propose {
        #[range(0..=MAX_BALLOT)]
        ballot: u8,
        value: Option<Value>,
    },
    Vote {
        #[range(0..=MAX_BALLOT)]
        ballot: u8,
        by: Replica,
        value: Value,
    },
}

#[protocol]
struct Acceptor {
    #[range(0..=MAX_BALLOT)]
    promised: u8,
    #[range(0..=MAX_BALLOT)]
    voted_in: u8,
    value: Option<Value>,
}

#[protocol]
struct FastPaxos {
    msgs: Set<Msg>,
    acceptors: ById<Acceptor, REPLICAS>,
    picked: Option<Value>,
    decision: Option<Value>,
}

fn is_fast(ballot: u8) -> bool {
    FAST_BALLOTS.contains(&ballot)
}

fn is_quorum(replicas: &Set<Replica>) -> bool {
    replicas.len() == 3
}

fn votes(msgs: &Set<Msg>, round: u8) -> Vec<(Replica, Value)> {
    msgs.iter()
        .filter_map(|m| match m {
            Msg::Vote { ballot, by, value } if ballot == round => Some((by, value)),
            _ => None,
        })
        .collect()
}

/// The values that a quorum voted for in a round, if all its members have voted.
fn tally(msgs: &Set<Msg>, round: u8, quorum: &Set<Replica>) -> Option<Vec<Value>> {
    let mut votes = votes(msgs, round);
    votes.retain(|(by, _)| quorum.contains(by));
    let complete = quorum.iter().all(|a| votes.iter().any(|&(by, _)| by == a));
    complete.then(|| votes.into_iter().map(|(_, value)| value).collect())
}

fn resolves_collision(values: &[Value], choice: Value) -> bool {
    let has_majority = |v: Value| values.iter().filter(|&&w| w == v).count() > values.len() / 2;
    let distinct: Set<Value> = values.iter().copied().collect();
    distinct.len() > 1
        && if distinct.iter().any(has_majority) { has_majority(choice) } else { distinct.contains(&choice) }
}

#[protocol]
impl FastPaxos {
    #[init]
    fn init() -> Self {
        Self::default()
    }

    fn is_open(&self, round: u8) -> bool {
        self.msgs.iter().any(|m| matches!(m, Msg::Propose { ballot, .. } if ballot == round))
    }

    fn vote(&mut self, by: Replica, ballot: u8, value: Value) {
        self.acceptors[by] = Acceptor { promised: ballot, voted_in: ballot, value: Some(value) };
        self.msgs.insert(Msg::Vote { ballot, by, value });
    }

    fn decide(&mut self, value: Value) {
        assert!(self.decision.is_none_or(|decided| decided == value));
        self.decision = Some(value);
    }

    #[rule(when = is_fast(ballot))]
    fn open_fast(&mut self, #[range(0..=MAX_BALLOT)] ballot: u8) {
        self.msgs.insert(Msg::Propose { ballot, value: None });
    }

    #[rule(when = self.msgs.contains(&Msg::Propose { ballot, value: None })
        && self.acceptors[a].promised <= ballot
        && self.acceptors[a].value.is_none_or(|own| own == value)
        && votes(&self.msgs, ballot).iter().all(|&(by, _)| by != a))]
    fn vote_fast(&mut self, a: Replica, #[range(0..=MAX_BALLOT)] ballot: u8, value: Value) {
        self.vote(a, ballot, value);
    }

    #[rule(when = is_fast(ballot)
        && is_quorum(&quorum)
        && tally(&self.msgs, ballot, &quorum).is_some_and(|values| values.iter().all(|&v| v == value)))]
    fn decide_fast(&mut self, #[range(0..=MAX_BALLOT)] ballot: u8, quorum: Set<Replica>, value: Value) {
        self.decide(value);
    }

    #[rule(when = !is_fast(ballot)
        && is_fast(fast)
        && fast < ballot
        && is_quorum(&quorum)
        && self.picked.is_none_or(|picked| picked == value)
        && !self.is_open(ballot)
        && tally(&self.msgs, fast, &quorum).is_some_and(|values| resolves_collision(&values, value)))]
    fn open_classic(
        &mut self,
        #[range(0..=MAX_BALLOT)] ballot: u8,
        #[range(0..=MAX_BALLOT)] fast: u8,
        quorum: Set<Replica>,
        value: Value,
    ) {
        self.picked = Some(value);
        self.msgs.insert(Msg::Propose { ballot, value: Some(value) });
    }

    #[rule(when = self.msgs.contains(&Msg::Propose { ballot, value: Some(value) }) && self.acceptors[a].promised <= ballot)]
    fn vote_classic(&mut self, a: Replica, #[range(0..=MAX_BALLOT)] ballot: u8, value: Value) {
        self.vote(a, ballot, value);
    }

    #[rule(when = !is_fast(ballot)
        && is_quorum(&quorum)
        && tally(&self.msgs, ballot, &quorum).is_some_and(|values| values.contains(&value)))]
    fn decide_classic(&mut self, #[range(0..=MAX_BALLOT)] ballot: u8, quorum: Set<Replica>, value: Value) {
        self.decide(value);
    }

    #[always]
    fn nontrivial(&self) -> bool {
        self.decision.is_none_or(|decided| {
            FAST_BALLOTS.iter().flat_map(|&ballot| votes(&self.msgs, ballot)).any(|(_, value)| value == decided)
        })
    }
}

#[test]
fn matches_tlc() {
    let report = Checker::<FastPaxos>::new().threads(1).symmetry(true).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 25_617);
}
