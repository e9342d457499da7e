//! Paxos Commit.
//!
//! Ported from tlaplus/Examples: `transaction_commit/PaxosCommit.tla` with `PaxosCommit.cfg`.

use statepack::prelude::*;

const RMS: usize = 2;
const ACCEPTORS: usize = 3;
const BALLOTS: u8 = 2;

type Rm = Id<RMS>;
type Acc = Id<ACCEPTORS>;

#[protocol]
enum RmState {
    Working,
    Prepared,
    Committed,
    Aborted,
}

#[protocol]
enum Val {
    Prepared,
    Aborted,
}

#[protocol]
struct Vote {
    #[range(0..BALLOTS)]
    bal: u8,
    val: Val,
}

#[protocol]
enum Msg {
    P1a {
        ins: Rm,
        #[range(1..BALLOTS)]
        bal: u8,
    },
    P1b {
        ins: Rm,
        #[range(0..BALLOTS)]
        mbal: u8,
        vote: Option<Vote>,
        acc: Acc,
    },
    P2a {
        ins: Rm,
        vote: Vote,
    },
    P2b {
        ins: Rm,
        vote: Vote,
        acc: Acc,
    },
    Commit,
    Abort,
}

#[protocol]
struct Acceptor {
    #[range(0..BALLOTS)]
    mbal: u8,
    vote: Option<Vote>,
}

#[protocol]
struct PaxosCommit {
    rm: ById<RmState, RMS>,
    acceptors: ById<ById<Acceptor, ACCEPTORS>, RMS>,
    msgs: Set<Msg>,
}

fn is_quorum(s: &Set<Acc>) -> bool {
    s.len() == ACCEPTORS / 2 + 1
}

#[protocol]
impl PaxosCommit {
    #[init]
    fn init() -> Self {
        Self::default()
    }

    #[rule(when = self.rm[rm] == RmState::Working)]
    fn rm_vote(&mut self, rm: Rm, val: Val) {
        self.rm[rm] = match val {
            Val::Prepared => RmState::Prepared,
            Val::Aborted => RmState::Aborted,
        };
        self.msgs.insert(Msg::P2a { ins: rm, vote: Vote { bal: 0, val } });
    }

    #[rule(when = self.msgs.contains(&Msg::Commit))]
    fn rm_commit(&mut self, rm: Rm) {
        self.rm[rm] = RmState::Committed;
    }

    #[rule(when = self.msgs.contains(&Msg::Abort))]
    fn rm_abort(&mut self, rm: Rm) {
        self.rm[rm] = RmState::Aborted;
    }

    #[rule]
    fn phase1a(&mut self, #[range(1..BALLOTS)] bal: u8, ins: Rm) {
        self.msgs.insert(Msg::P1a { ins, bal });
    }

    fn promises(&self, rm: Rm, bal: u8) -> impl Iterator<Item = (Acc, Option<Vote>)> {
        self.msgs.iter().filter_map(move |m| match m {
            Msg::P1b { ins, mbal, vote, acc } if ins == rm && mbal == bal => Some((acc, vote)),
            _ => None,
        })
    }

    #[rule(when = is_quorum(&quorum)
        && !self.msgs.iter().any(|m| matches!(m, Msg::P2a { ins, vote } if ins == rm && vote.bal == bal))
        && quorum.iter().all(|a| self.promises(rm, bal).any(|(acc, _)| acc == a)))]
    fn phase2a(&mut self, #[range(1..BALLOTS)] bal: u8, rm: Rm, quorum: Set<Acc>) {
        let val = self
            .promises(rm, bal)
            .filter(|(acc, _)| quorum.contains(acc))
            .filter_map(|(_, vote)| vote)
            .max_by_key(|v| v.bal)
            .map_or(Val::Aborted, |v| v.val);
        self.msgs.insert(Msg::P2a { ins: rm, vote: Vote { bal, val } });
    }

    fn decided(&self, ins: Rm, val: Val) -> bool {
        (0..BALLOTS).any(|bal| {
            Acc::all().filter(|&acc| self.msgs.contains(&Msg::P2b { ins, vote: Vote { bal, val }, acc })).count()
                > ACCEPTORS / 2
        })
    }

    #[rule(when = Rm::all().all(|rm| self.decided(rm, Val::Prepared)))]
    fn decide_commit(&mut self) {
        self.msgs.insert(Msg::Commit);
    }

    #[rule(when = Rm::all().any(|rm| self.decided(rm, Val::Aborted)))]
    fn decide_abort(&mut self) {
        self.msgs.insert(Msg::Abort);
    }

    #[rule(when = matches!(m, Msg::P1a { ins, bal } if self.acceptors[ins][acc].mbal < bal))]
    fn phase1b(&mut self, acc: Acc, #[from(self.msgs)] m: Msg) {
        let Msg::P1a { ins, bal } = m else { unreachable!() };
        let a = &mut self.acceptors[ins][acc];
        a.mbal = bal;
        self.msgs.insert(Msg::P1b { ins, mbal: bal, vote: a.vote, acc });
    }

    #[rule(when = matches!(m, Msg::P2a { ins, vote } if self.acceptors[ins][acc].mbal <= vote.bal))]
    fn phase2b(&mut self, acc: Acc, #[from(self.msgs)] m: Msg) {
        let Msg::P2a { ins, vote } = m else { unreachable!() };
        self.acceptors[ins][acc] = Acceptor { mbal: vote.bal, vote: Some(vote) };
        self.msgs.insert(Msg::P2b { ins, vote, acc });
    }

    #[always]
    fn consistent(&self) -> bool {
        !(self.rm.iter().any(|&s| s == RmState::Aborted) && self.rm.iter().any(|&s| s == RmState::Committed))
    }
}

#[test]
fn matches_tlc() {
    let report = Checker::<PaxosCommit>::new().threads(1).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 1_321_761);
}
