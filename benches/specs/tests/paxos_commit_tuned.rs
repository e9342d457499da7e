//! `paxos_commit.rs`, rewritten for speed. It has the same graph.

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

    fn promised(&self, ins: Rm, mbal: u8, acc: Acc, vote: Option<Vote>) -> bool {
        self.msgs.contains(&Msg::P1b { ins, mbal, vote, acc })
    }

    #[rule(when = !self.msgs.contains(&Msg::P2a { ins: rm, vote: Vote { bal, val: Val::Prepared } })
        && !self.msgs.contains(&Msg::P2a { ins: rm, vote: Vote { bal, val: Val::Aborted } })
        && Id::<ACCEPTORS>::all().all(|a| a == absent || self.promised(rm, bal, a, None)
            || (0..BALLOTS).any(|b| self.promised(rm, bal, a, Some(Vote { bal: b, val: Val::Prepared })) || self.promised(rm, bal, a, Some(Vote { bal: b, val: Val::Aborted })))))]
    fn phase2a(&mut self, #[range(1..BALLOTS)] bal: u8, rm: Rm, absent: Acc) {
        let mut val = Val::Aborted;
        for b in 0..BALLOTS {
            for v in [Val::Prepared, Val::Aborted] {
                if Id::<ACCEPTORS>::all()
                    .any(|a| a != absent && self.promised(rm, bal, a, Some(Vote { bal: b, val: v })))
                {
                    val = v;
                }
            }
        }
        self.msgs.insert(Msg::P2a { ins: rm, vote: Vote { bal, val } });
    }

    fn decided(&self, ins: Rm, val: Val) -> bool {
        (0..BALLOTS).any(|bal| {
            Id::<ACCEPTORS>::all()
                .filter(|&acc| self.msgs.contains(&Msg::P2b { ins, vote: Vote { bal, val }, acc }))
                .count()
                > ACCEPTORS / 2
        })
    }

    #[rule(when = Id::<RMS>::all().all(|rm| self.decided(rm, Val::Prepared)))]
    fn decide_commit(&mut self) {
        self.msgs.insert(Msg::Commit);
    }

    #[rule(when = Id::<RMS>::all().any(|rm| self.decided(rm, Val::Aborted)))]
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
