//! A net in one encoding, as a machine.

use std::ops::Range;
use std::sync::Arc;

use super::claim::{Claim, Question};
use super::encoding::Encoding;
use super::structure::Structure;
use super::test::Test;
use crate::machine::{Access, States, Step, WideMachine};
use crate::{PropertyKind, Value};

pub(super) struct NetMachine {
    net: Arc<Structure>,
    claims: Arc<[Claim]>,
    encoding: Arc<Encoding>,
    /// For each claim that is about one marking.
    tests: Vec<Option<Test>>,
}

impl NetMachine {
    pub(super) fn new(net: &Arc<Structure>, claims: &[Claim]) -> Self {
        Self::encoded(net, &claims.into(), Encoding::uniform(net, 32))
    }

    fn encoded(net: &Arc<Structure>, claims: &Arc<[Claim]>, encoding: Encoding) -> Self {
        let encoding = Arc::new(encoding);
        let test = |claim: &Claim| match &claim.question {
            Question::Always(condition) | Question::Sometimes(condition) => Some(Test::new(net, &encoding, condition)),
            Question::NoDeadlock | Question::Runs(_) => None,
        };
        let tests = claims.iter().map(test).collect();
        NetMachine { net: Arc::clone(net), claims: Arc::clone(claims), encoding, tests }
    }
}

impl WideMachine for NetMachine {
    fn name(&self) -> String {
        self.net.name.clone()
    }

    fn bits(&self) -> usize {
        self.encoding.bits()
    }

    fn initial(&self) -> Vec<Vec<u64>> {
        let mut state = vec![0; self.bits().div_ceil(64).max(1)];
        self.net.places.iter().enumerate().for_each(|(p, it)| _ = self.encoding.add(p, it.tokens.into(), &mut state));
        vec![state]
    }

    fn rules(&self) -> Vec<String> {
        self.net.transitions.iter().map(|transition| transition.name.clone()).collect()
    }

    fn step(&self, rule: usize, state: &[u64]) -> Step {
        let arcs = &self.net.transitions[rule].arcs;
        if arcs.iter().any(|arcs| self.encoding.tokens(arcs.place, state) < arcs.takes.into()) {
            return Step::Disabled;
        }
        let mut next = state.to_vec();
        match arcs.iter().find(|arcs| !self.encoding.add(arcs.place, arcs.change(), &mut next)) {
            Some(full) => Step::NoRoom(format!("place `{}` is full", self.net.places[full.place].name)),
            None => Step::To(next),
        }
    }

    fn properties(&self) -> Vec<(String, PropertyKind)> {
        let kind = |claim: &Claim| match claim.question {
            Question::Always(_) => PropertyKind::Always,
            Question::Sometimes(_) => PropertyKind::Sometimes,
            Question::NoDeadlock => PropertyKind::Terminal,
            Question::Runs(_) => PropertyKind::Temporal,
        };
        self.claims.iter().map(|claim| (claim.name.clone(), kind(claim))).collect()
    }

    fn holds(&self, property: usize, state: &[u64]) -> bool {
        self.tests[property].as_ref().is_some_and(|test| test.holds(state))
    }

    #[inline(always)]
    fn holds_block(&self, property: usize, states: States<'_>, marks: &mut [u64]) -> bool {
        match &self.tests[property] {
            Some(test) => test.holds_block(states, marks),
            None => marks.fill(0),
        }
        true
    }

    fn view(&self, state: &[u64]) -> Value {
        let tokens = |place| Value::Int(self.encoding.tokens(place, state).into());
        Value::Record(self.net.places.iter().enumerate().map(|(p, place)| (place.name.clone(), tokens(p))).collect())
    }

    fn access(&self, rule: usize) -> Option<Access> {
        let mut access = Access::new();
        for arcs in &self.net.transitions[rule].arcs {
            for bits in self.encoding.bits_of(arcs.place) {
                access = if arcs.takes > 0 { access.tests(bits.clone()) } else { access };
                access = if arcs.change() != 0 { access.writes(bits) } else { access };
            }
        }
        Some(access)
    }

    fn reads(&self, property: usize) -> Option<Vec<Range<usize>>> {
        match (&self.tests[property], &self.claims[property].question) {
            (Some(test), _) => Some(test.reads()),
            (None, Question::NoDeadlock) => Some(Vec::new()),
            (None, _) => None,
        }
    }

    fn encodings(&self) -> Vec<Self> {
        let most = self.net.places.iter().map(|place| place.tokens).max().unwrap_or(0);
        let widths = [1, 2, 4, 8, 16, 32].into_iter().filter(|&width| u64::from(most) >> width == 0);
        widths.map(|width| Self::encoded(&self.net, &self.claims, Encoding::uniform(&self.net, width))).collect()
    }
}
