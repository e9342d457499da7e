//! Random symmetric models of three parties, with every kind of property and of fairness.

use std::sync::Arc;

use fastrand::Rng;

use crate::base::mix;
use crate::program::{Outline, Program, Property, Rule};
use crate::state::encoding::{Bounds, Full, Packed, width};
use crate::{ById, Checker, Fairness, Id, PropertyKind, Value};

pub(super) const PARTIES: usize = 3;

/// An owner, and two bits for each party.
pub(super) type State = (Option<Id<PARTIES>>, ById<(bool, bool), PARTIES>);
/// The same, above a word that is always zero.
type WideState = (State, u64);

pub(super) const KINDS: [(&str, PropertyKind); 6] = [
    ("always", PropertyKind::Always),
    ("sometimes", PropertyKind::Sometimes),
    ("terminal", PropertyKind::Terminal),
    ("recoverable", PropertyKind::Recoverable),
    ("eventually", PropertyKind::Eventually),
    ("leads_to", PropertyKind::Eventually),
];

/// Every rule and property has a party as its argument, and is a random function of what that party sees.
#[derive(Clone)]
pub(super) struct Parties {
    outline: Outline,
    initial: Vec<State>,
    seed: u64,
    /// Of sixteen views, how many enable a rule.
    density: u64,
}

impl Parties {
    pub(super) fn random(random: &mut Rng) -> Self {
        let fairness = [Fairness::Unfair, Fairness::Weak, Fairness::Weak, Fairness::Strong];
        let rule = |k: usize| Rule {
            // The oracle tries every set of strongly fair actions, so few rules may have them.
            fairness: fairness[random.usize(..if k < 2 { 4 } else { 3 })],
            has_slots: random.bool(),
            ..Rule::new(format!("r{k}"), PARTIES * k..PARTIES * (k + 1))
        };
        let rules = (0..3).map(rule).collect();
        let property = |(k, (name, kind)): (usize, (&str, _))| Property {
            has_after: name == "leads_to",
            parameters: vec![(&Id::<PARTIES>::LAYOUT, Bounds::Full)],
            ..Property::new(name.into(), kind, PARTIES * k..PARTIES * (k + 1))
        };
        let (layout, bits) = match random.bool() {
            true => (&WideState::LAYOUT, width::<WideState, Full>()),
            false => (&State::LAYOUT, width::<State, Full>()),
        };
        let properties = KINDS.into_iter().enumerate().map(property).collect();
        let outline = Outline { layout: Some(layout), rules, properties, ..Outline::new("parties".into(), bits) };
        let mut initial = vec![State::default(); random.usize(1..=2)];
        for (owner, locals) in initial.iter_mut().skip(random.usize(..2)) {
            *owner = random.bool().then(|| Id::new(random.usize(..PARTIES)));
            locals.iter_mut().for_each(|local| local.0 = random.bool());
        }
        Parties { outline, initial, seed: random.u64(..), density: random.u64(3..12) }
    }

    pub(super) fn checker(&self) -> Checker<Vec<u64>> {
        Checker::of_program(Ok(Arc::new(self.clone())), <[u64]>::to_vec)
    }

    pub(super) fn unpack(words: &[u64]) -> State {
        State::unpack::<Full>(words, 64 * (words.len() - 1))
    }

    fn pack(&self, state: State) -> Vec<u64> {
        let mut words = vec![0; self.outline.words()];
        state.pack::<Full>(&mut words, 64 * (self.outline.words() - 1)).unwrap();
        words
    }

    /// With slots, the party of an instance depends on the state.
    fn party(&self, instance: usize, (_, locals): &State) -> Id<PARTIES> {
        let shift = locals.iter().filter(|local| local.1 && self.outline.rule_of(instance).has_slots).count();
        Id::new((instance + shift) % PARTIES)
    }

    fn roll(&self, purpose: usize, (owner, locals): &State, me: Id<PARTIES>) -> u64 {
        let others = Id::all().any(|other| other != me && locals[other].0);
        let view = [locals[me].0, locals[me].1, *owner == Some(me), others];
        view.into_iter().fold(mix(self.seed, purpose as u64), |hash, bit| mix(hash, bit.into())) >> 32
    }
}

impl Program for Parties {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn initial(&self) -> Result<Vec<Vec<u64>>, String> {
        Ok(self.initial.iter().map(|&state| self.pack(state)).collect())
    }

    fn step(&self, instance: usize, state: &[u64]) -> Result<Option<Vec<u64>>, String> {
        let mut state = Self::unpack(state);
        let me = self.party(instance, &state);
        let roll = self.roll(instance / PARTIES, &state, me);
        state.1[me] = (roll & 16 != 0, roll & 32 != 0);
        state.0 = [None, Some(me)].get((roll >> 6 & 7) as usize).copied().unwrap_or(state.0);
        Ok((roll % 16 < self.density).then(|| self.pack(state)))
    }

    fn holds(&self, check: usize, state: &[u64]) -> Result<bool, String> {
        let odds = [15, 2, 12, 5, 9, 11, 5][check / PARTIES];
        Ok(self.roll(100 + check / PARTIES, &Self::unpack(state), Id::new(check % PARTIES)) % 16 < odds)
    }

    fn arguments(&self, instance: usize, state: &[u64]) -> Vec<Value> {
        vec![Value::Int(self.party(instance, &Self::unpack(state)).index() as i128)]
    }

    fn check_arguments(&self, check: usize) -> Vec<Value> {
        vec![Value::Int((check % PARTIES) as i128)]
    }

    fn view(&self, state: &[u64]) -> Value {
        self.outline.layout.unwrap().view(Bounds::Full, state, 0)
    }
}
