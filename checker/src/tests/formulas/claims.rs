//! Random formulas over a few facts, in a form that shares nothing with the checker's.

use fastrand::Rng;

use crate::program::temporal::{Formula, always, eventually, leads_to, next, until};

/// A state has one bit for each.
pub(super) const FACTS: usize = 3;

#[derive(Clone, Debug)]
pub(super) enum Claim {
    Fact(usize),
    Not(Box<Claim>),
    Next(Box<Claim>),
    Always(Box<Claim>),
    Eventually(Box<Claim>),
    All(Vec<Claim>),
    Any(Vec<Claim>),
    Implies(Box<Claim>, Box<Claim>),
    Until(Box<Claim>, Box<Claim>),
    LeadsTo(Box<Claim>, Box<Claim>),
}

impl Claim {
    /// Larger sizes give more operators.
    pub(super) fn random(random: &mut Rng, size: usize) -> Claim {
        if size == 0 {
            return if random.u8(..20) == 0 { Claim::All(vec![]) } else { Claim::Fact(random.usize(..FACTS)) };
        }
        let (choice, split) = (random.u8(..13), random.usize(..size));
        let mut part = |size| Box::new(Claim::random(random, size));
        let rest = size - 1 - split;
        match choice {
            0 | 1 => Claim::Not(part(size - 1)),
            2 => Claim::Always(part(size - 1)),
            3 => Claim::Eventually(part(size - 1)),
            // Most rewriting is about these two.
            4 => Claim::Always(Box::new(Claim::Eventually(part(size - 1)))),
            5 => Claim::Eventually(Box::new(Claim::Always(part(size - 1)))),
            6 | 7 => Claim::All(vec![*part(split), *part(rest)]),
            8 | 9 => Claim::Any(vec![*part(split), *part(rest)]),
            10 => Claim::Implies(part(split), part(rest)),
            11 => Claim::Until(part(split), part(rest)),
            _ => Claim::LeadsTo(part(split), part(rest)),
        }
    }

    /// The same, with "next" before some of its parts.
    pub(super) fn with_next(self, random: &mut Rng) -> Claim {
        let mut part = |claim: Box<Claim>| Box::new(claim.with_next(random));
        let mut claim = match self {
            Claim::Fact(_) | Claim::Next(_) => self,
            Claim::Not(a) => Claim::Not(part(a)),
            Claim::Always(a) => Claim::Always(part(a)),
            Claim::Eventually(a) => Claim::Eventually(part(a)),
            Claim::All(parts) => Claim::All(parts.into_iter().map(|it| it.with_next(random)).collect()),
            Claim::Any(parts) => Claim::Any(parts.into_iter().map(|it| it.with_next(random)).collect()),
            Claim::Implies(a, b) => Claim::Implies(part(a), part(b)),
            Claim::Until(a, b) => Claim::Until(part(a), part(b)),
            Claim::LeadsTo(a, b) => Claim::LeadsTo(part(a), part(b)),
        };
        while random.u8(..4) == 0 {
            claim = Claim::Next(Box::new(claim));
        }
        claim
    }

    pub(super) fn parts(&self) -> Vec<&Claim> {
        match self {
            Claim::Fact(_) => vec![],
            Claim::Not(a) | Claim::Next(a) | Claim::Always(a) | Claim::Eventually(a) => vec![a],
            Claim::All(parts) | Claim::Any(parts) => parts.iter().collect(),
            Claim::Implies(a, b) | Claim::Until(a, b) | Claim::LeadsTo(a, b) => vec![a, b],
        }
    }

    /// As a `#[temporal]` method would build it in a state with these facts.
    pub(super) fn formula(&self, facts: u8) -> Formula {
        let of = |claim: &Claim| claim.formula(facts);
        match self {
            Claim::Fact(fact) => Formula::from(facts >> fact & 1 == 1),
            Claim::Not(a) => !of(a),
            Claim::Next(a) => next(of(a)),
            Claim::Always(a) => always(of(a)),
            Claim::Eventually(a) => eventually(of(a)),
            Claim::All(parts) => Formula::all(parts.iter().map(of)),
            Claim::Any(parts) => Formula::any(parts.iter().map(of)),
            Claim::Implies(a, b) => of(a).implies(of(b)),
            Claim::Until(a, b) => until(of(a), of(b)),
            Claim::LeadsTo(a, b) => leads_to(of(a), of(b)),
        }
    }
}
