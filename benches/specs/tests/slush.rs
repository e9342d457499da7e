//! Slush, the simplest consensus protocol of the Avalanche family, as specified by Andrew Helwer.
//!
//! Ported from tlaplus/Examples: `SlushProtocol/Slush.tla` with `SlushSmall.cfg`.

use statepack::prelude::*;

const N: usize = 3;
const ITERATIONS: u8 = 1;
const SAMPLE_SIZE: usize = 2;
const FLIP_THRESHOLD: usize = 2;
type Node = Id<N>;

#[protocol]
enum Colour {
    Red,
    Blue,
}

#[protocol]
enum Msg {
    Query { from: Node, to: Node, colour: Colour },
    Reply { from: Node, to: Node, colour: Colour },
    Finished(Node),
}

#[protocol]
enum Responder {
    Loop,
    Wait,
    Respond,
    Done,
}

#[protocol]
enum Sampler {
    NeedColour,
    Loop,
    Query,
    Tally,
    Finish,
    Done,
}

#[protocol]
enum Client {
    Loop,
    Assign,
    Done,
}

#[protocol]
struct Slush {
    pick: ById<Option<Colour>, N>,
    msgs: Set<Msg>,
    responder: ById<Responder, N>,
    sampler: ById<Sampler, N>,
    sample: ById<Set<Node>, N>,
    #[range(0..=ITERATIONS)]
    round: ById<u8, N>,
    client: Client,
}

fn all_finished(msgs: &Set<Msg>) -> bool {
    *msgs == Node::all().map(Msg::Finished).collect()
}

fn replies(msgs: &Set<Msg>, n: Node) -> Vec<(Node, Colour)> {
    msgs.iter()
        .filter_map(|m| match m {
            Msg::Reply { from, to, colour } if to == n => Some((from, colour)),
            _ => None,
        })
        .collect()
}

#[protocol]
impl Slush {
    #[init]
    fn init() -> Self {
        Self::default()
    }

    fn is_asked(&self, n: Node) -> bool {
        self.msgs.iter().any(|m| matches!(m, Msg::Query { to, .. } if to == n))
    }

    fn has_all_replies(&self, n: Node) -> bool {
        let replies = replies(&self.msgs, n);
        self.sample[n].iter().all(|peer| replies.iter().any(|&(from, _)| from == peer))
    }

    #[rule(when = self.responder[n] == Responder::Loop)]
    fn responder_loop(&mut self, n: Node) {
        self.responder[n] = if all_finished(&self.msgs) { Responder::Done } else { Responder::Wait };
    }

    #[rule(when = self.responder[n] == Responder::Wait && (self.is_asked(n) || all_finished(&self.msgs)))]
    fn wake(&mut self, n: Node) {
        self.responder[n] = if all_finished(&self.msgs) { Responder::Loop } else { Responder::Respond };
    }

    #[rule(when = self.responder[n] == Responder::Respond && matches!(m, Msg::Query { to, .. } if to == n))]
    fn respond(&mut self, n: Node, #[from(self.msgs)] m: Msg) {
        let Msg::Query { from, colour, .. } = m else { unreachable!() };
        let colour = *self.pick[n].get_or_insert(colour);
        self.msgs.remove(&m);
        self.msgs.insert(Msg::Reply { from: n, to: from, colour });
        self.responder[n] = Responder::Loop;
    }

    #[rule(when = self.sampler[n] == Sampler::NeedColour && self.pick[n].is_some())]
    fn start(&mut self, n: Node) {
        self.sampler[n] = Sampler::Loop;
    }

    #[rule(when = self.sampler[n] == Sampler::Loop)]
    fn sampler_loop(&mut self, n: Node) {
        self.sampler[n] = if self.round[n] < ITERATIONS { Sampler::Query } else { Sampler::Finish };
    }

    #[rule(when = self.sampler[n] == Sampler::Query && peers.len() == SAMPLE_SIZE && !peers.contains(&n))]
    fn query(&mut self, n: Node, peers: Set<Node>) {
        let colour = self.pick[n].unwrap();
        for to in peers.iter() {
            self.msgs.insert(Msg::Query { from: n, to, colour });
        }
        self.sample[n] = peers;
        self.sampler[n] = Sampler::Tally;
    }

    #[rule(when = self.sampler[n] == Sampler::Tally && self.has_all_replies(n))]
    fn tally(&mut self, n: Node) {
        let mut replies = replies(&self.msgs, n);
        replies.retain(|(from, _)| self.sample[n].contains(from));
        let votes = |colour| replies.iter().filter(|reply| reply.1 == colour).count();
        if let Some(winner) = [Colour::Red, Colour::Blue].into_iter().find(|&c| votes(c) >= FLIP_THRESHOLD) {
            self.pick[n] = Some(winner);
        }
        for (from, colour) in replies {
            self.msgs.remove(&Msg::Reply { from, to: n, colour });
        }
        self.sample[n].clear();
        self.round[n] += 1;
        self.sampler[n] = Sampler::Loop;
    }

    #[rule(when = self.sampler[n] == Sampler::Finish)]
    fn finish(&mut self, n: Node) {
        self.msgs.insert(Msg::Finished(n));
        self.sampler[n] = Sampler::Done;
    }

    #[rule(when = self.client == Client::Loop)]
    fn client_loop(&mut self) {
        self.client = if self.pick.iter().any(Option::is_none) { Client::Assign } else { Client::Done };
    }

    #[rule(when = self.client == Client::Assign)]
    fn assign(&mut self, n: Node, colour: Colour) {
        self.pick[n].get_or_insert(colour);
        self.client = Client::Loop;
    }

    #[terminal]
    fn no_deadlock(&self) -> bool {
        self.client == Client::Done
            && Node::all().all(|n| self.responder[n] == Responder::Done && self.sampler[n] == Sampler::Done)
    }
}

#[test]
fn matches_tlc() {
    let report = Checker::<Slush>::new().threads(1).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 274_678);
}
