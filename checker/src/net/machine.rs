//! A net in one encoding, as a machine.

use std::ops::Range;
use std::sync::Arc;

use super::claim::{Claim, Question};
use super::dependence::dependence;
use super::encoding::{Encoding, Plan, Slot};
use super::firing::Firing;
use super::ltl::LtlTest;
use super::structure::Structure;
use super::test::Test;
use crate::machine::{Access, Dependence, States, Step, Successors, WideMachine};
use crate::temporal::Formula;
use crate::{PropertyKind, Value};

pub(super) struct NetMachine {
    net: Arc<Structure>,
    claims: Arc<[Claim]>,
    encoding: Arc<Encoding>,
    /// For each transition.
    firings: Vec<Firing>,
    /// A place that is known to have no bound.
    unbounded: Option<usize>,
    /// For each claim that is about one marking.
    tests: Vec<Option<Test>>,
    /// For each claim that is about runs.
    formulas: Vec<Option<LtlTest>>,
}

impl NetMachine {
    pub(super) fn new(net: &Arc<Structure>, claims: &[Claim]) -> Self {
        Self::encoded(net, &claims.into(), Encoding::plain(net))
    }

    fn encoded(net: &Arc<Structure>, claims: &Arc<[Claim]>, encoding: Encoding) -> Self {
        let encoding = Arc::new(encoding);
        let test = |claim: &Claim| match &claim.question {
            Question::Always(condition) | Question::Sometimes(condition) => Some(Test::new(net, &encoding, condition)),
            Question::NoDeadlock | Question::Runs(_) => None,
        };
        let tests = claims.iter().map(test).collect();
        let formulas = claims.iter().map(|claim| LtlTest::of(net, &encoding, claim)).collect();
        let firings =
            net.transitions.iter().enumerate().map(|(number, it)| Firing::new(&encoding, number, it)).collect();
        NetMachine {
            net: Arc::clone(net),
            claims: Arc::clone(claims),
            encoding,
            firings,
            unbounded: None,
            tests,
            formulas,
        }
    }
}

impl WideMachine for NetMachine {
    fn name(&self) -> String {
        self.net.name.clone()
    }

    fn fingerprint(&self) -> u64 {
        super::fingerprint::of(&self.net, &self.claims)
    }

    fn hides_zeros(&self) -> bool {
        true
    }

    fn bits(&self) -> usize {
        self.encoding.bits()
    }

    fn initial(&self) -> Vec<Vec<u64>> {
        vec![self.encoding.initial(&self.net)]
    }

    fn rules(&self) -> Vec<String> {
        self.net.transitions.iter().map(|transition| transition.name.clone()).collect()
    }

    fn step(&self, rule: usize, state: &[u64]) -> Step {
        let (transition, encoding) = (&self.net.transitions[rule], &self.encoding);
        if transition.inputs().any(|arcs| encoding.tokens(arcs.place, state) < arcs.takes.into()) {
            return Step::Disabled;
        } else if !encoding.may_fire(rule) {
            return Step::NoRoom("the transition was taken to be dead".into());
        }
        let (mut next, arcs) = (state.to_vec(), transition.arcs.iter());
        let mut in_turn = arcs.clone().filter(|arcs| arcs.change() < 0).chain(arcs.filter(|arcs| arcs.change() > 0));
        let Some(full) = in_turn.find(|arcs| !encoding.add(arcs.place, arcs.change(), &mut next)) else {
            return Step::To(next);
        };
        let most = match encoding.slot(full.place) {
            Slot::Counter(field) => field.most(),
            Slot::Constant(_) | Slot::Member(..) => encoding.tokens(full.place, state) as u64,
        };
        Step::NoRoom(format!("place `{}` would hold more than {most} tokens", self.net.places[full.place].name))
    }

    #[inline(always)]
    fn step_block(&self, rule: usize, states: States<'_>, next: Successors<'_>, marks: &mut [u64]) -> bool {
        self.firings[rule].fire(states, next, marks);
        true
    }

    fn fields(&self) -> Vec<Range<usize>> {
        self.encoding.fields().to_vec()
    }

    fn warnings(&self) -> Vec<String> {
        let name = |place: usize| &self.net.places[place].name;
        let warning =
            |place| format!("the net has infinitely many markings, since place `{}` is unbounded", name(place));
        self.unbounded.map(warning).into_iter().collect()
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

    fn may_pause(&self) -> bool {
        false
    }

    fn formula(&self, property: usize, state: &[u64]) -> Formula {
        self.formulas[property].as_ref().expect("the claim is about runs").formula(state)
    }

    #[inline(always)]
    fn leaves_block(&self, property: usize, states: States<'_>, leaves: &mut [u64]) -> bool {
        let Some(formula) = &self.formulas[property] else { return false };
        formula.leaves_block(states, leaves);
        true
    }

    fn leaf_names(&self, property: usize) -> Vec<String> {
        self.formulas[property].iter().flat_map(|formula| formula.leaf_names(&self.net)).collect()
    }

    fn view(&self, state: &[u64]) -> Value {
        let tokens = |place| Value::Int(self.encoding.tokens(place, state).into());
        Value::Record(self.net.places.iter().enumerate().map(|(p, place)| (place.name.clone(), tokens(p))).collect())
    }

    fn access(&self, rule: usize) -> Option<Access> {
        Some(self.encoding.access(rule, &self.net.transitions[rule]))
    }

    fn reads(&self, property: usize) -> Option<Vec<Range<usize>>> {
        match (&self.tests[property], &self.claims[property].question) {
            (Some(test), _) => Some(test.reads()),
            (None, Question::NoDeadlock) => Some(Vec::new()),
            (None, _) => self.formulas[property].as_ref().map(LtlTest::reads),
        }
    }

    fn dependence(&self) -> Option<Dependence> {
        dependence(&self.net, &self.encoding, &self.claims)
    }

    fn encodings(&self) -> Vec<Self> {
        let sought = self.claims.iter().map(|claim| claim.question.largest_constant()).max().unwrap_or(0);
        let Plan { encodings, unbounded } = Plan::of(&self.net, sought);
        encodings.into_iter().map(|it| NetMachine { unbounded, ..Self::encoded(&self.net, &self.claims, it) }).collect()
    }
}
