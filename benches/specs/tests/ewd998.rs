//! Shmuel Safra's termination detection on a ring (EWD 998), as specified by Markus Kuppe and Stephan Merz.
//!
//! Ported from tlaplus/Examples: `ewd998/EWD998PCal.tla` with `EWD998PCal.cfg`. The state constraint is in the guard of
//! `send`. TLC checks that the spec refines `EWD998.tla`; this port checks that termination is never announced early.

use statepack::prelude::*;

const N: usize = 3;
const MAX_COUNTER: i8 = 2;

#[protocol]
enum Colour {
    Black,
    White,
}

#[protocol]
enum Msg {
    Payload,
    Token {
        #[range(-8..=4)]
        sum: i8,
        colour: Colour,
    },
}

#[protocol]
struct Node {
    active: bool,
    colour: Colour,
    #[range(-4..=MAX_COUNTER)]
    counter: i8,
}

#[protocol]
struct Ring {
    nodes: [Node; N],
    network: [Bag<Msg, 7>; N],
}

fn token(inbox: &Bag<Msg, 7>) -> Option<(i8, Colour)> {
    inbox.iter().find_map(|m| match *m {
        Msg::Token { sum, colour } => Some((sum, colour)),
        Msg::Payload => None,
    })
}

fn is_conclusive(initiator: &Node, (sum, colour): (i8, Colour)) -> bool {
    initiator.colour == Colour::White && colour == Colour::White && sum + initiator.counter == 0
}

#[protocol]
impl Ring {
    #[init]
    fn init(active: [bool; N]) -> Self {
        let nodes = active.map(|active| Node { active, colour: Colour::Black, counter: 0 });
        let mut ring = Self { nodes, ..Self::default() };
        ring.network[0].insert(Msg::Token { sum: 0, colour: Colour::Black });
        ring
    }

    #[rule(when = self.nodes[i].active && i != to && self.nodes[i].counter < MAX_COUNTER)]
    fn send(&mut self, #[range(0..N)] i: usize, #[range(0..N)] to: usize) {
        self.network[to].insert(Msg::Payload);
        self.nodes[i].counter += 1;
    }

    #[rule(when = self.network[i].contains(&Msg::Payload))]
    fn receive(&mut self, #[range(0..N)] i: usize) {
        self.network[i].remove(&Msg::Payload);
        let node = &mut self.nodes[i];
        node.counter -= 1;
        node.active = true;
        node.colour = Colour::Black;
    }

    #[rule]
    fn deactivate(&mut self, #[range(0..N)] i: usize) {
        self.nodes[i].active = false;
    }

    #[rule(when = !self.nodes[i].active && token(&self.network[i]).is_some())]
    fn pass_token(&mut self, #[range(1..N)] i: usize) {
        let (sum, colour) = token(&self.network[i]).unwrap();
        self.network[i].remove(&Msg::Token { sum, colour });
        let node = self.nodes[i];
        let colour = if node.colour == Colour::Black { Colour::Black } else { colour };
        self.network[i - 1].insert(Msg::Token { sum: sum + node.counter, colour });
        self.nodes[i].colour = Colour::White;
    }

    #[rule(when = token(&self.network[0]).is_some_and(|token| !is_conclusive(&self.nodes[0], token)))]
    fn start_probe(&mut self) {
        let (sum, colour) = token(&self.network[0]).unwrap();
        self.network[0].remove(&Msg::Token { sum, colour });
        self.network[N - 1].insert(Msg::Token { sum: 0, colour: Colour::White });
        self.nodes[0].colour = Colour::White;
    }

    #[always]
    fn detects_only_termination(&self) -> bool {
        let initiator = &self.nodes[0];
        let detected =
            !initiator.active && token(&self.network[0]).is_some_and(|token| is_conclusive(initiator, token));
        let terminated = self.nodes.iter().all(|node| !node.active)
            && self.network.iter().flat_map(|inbox| inbox.iter()).all(|m| *m != Msg::Payload);
        !detected || terminated
    }
}

#[test]
fn matches_tlc() {
    let report = Checker::<Ring>::new().threads(1).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 321_370);
}
