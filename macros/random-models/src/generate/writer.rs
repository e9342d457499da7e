//! What the writing of every expression and statement shares: the scope, and the choice of a construct.

use fastrand::Rng;

use super::types::{Many, Ty};

/// A loop is written out turn by turn, so this bounds the product of nested loops.
const MOST_TURNS: usize = 12;

/// A way to write a `T` for an `A`, with its weight. It gives `None` if the scope lacks what it needs.
pub type Construct<A, T> = (u32, fn(&mut Writer, &A) -> Option<T>);

pub struct Writer {
    pub rng: Rng,
    pub scope: Scope,
    /// Constants and free functions that the code so far uses.
    pub items: String,
    /// Whether the code may fault.
    pub is_faulty: bool,
    /// Whether the code may have constructs that are not lowered.
    pub may_fall_back: bool,
    /// The bits in the widest local value that is sure to be lowered.
    pub widest: usize,
    pub names: usize,
}

/// What the code at one point may use.
#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub helpers: Vec<Helper>,
    /// How much deeper constructs may nest.
    pub depth: u32,
    /// The turns of each enclosing loop or iterator.
    pub turns: Vec<usize>,
    /// The labels of the loops that `break` can leave.
    pub labels: Vec<String>,
    /// What the method returns, unless a closure is in the way. For a rule it is the empty tuple.
    pub result: Option<Ty>,
    /// Whether every index must be a constant, as within another index.
    pub has_constant_indices: bool,
}

/// A variable, a field of `self`, or a part of one.
#[derive(Clone)]
pub struct Variable {
    pub code: String,
    pub ty: Ty,
    pub is_writable: bool,
    /// Where it starts in the packed state, if it lies there.
    pub offset: Option<usize>,
}

#[derive(Clone)]
pub struct Helper {
    pub name: String,
    /// The type that it is a method of, unless that is the state.
    pub owner: Option<Ty>,
    /// Whether it is a method, and not an associated function.
    pub takes_self: bool,
    pub parameter: Ty,
    /// `None` if it takes `&mut self` and returns nothing.
    pub result: Option<Ty>,
}

impl Writer {
    /// Writes one of the constructs, unless it is time for a leaf.
    pub fn choose<A, T>(&mut self, constructs: &[Construct<A, T>], wanted: &A) -> Option<T> {
        if self.scope.depth == 0 {
            return None;
        }
        let total: u32 = constructs.iter().map(|(weight, _)| weight).sum();
        self.scope.depth -= 1;
        let written = (0..30).find_map(|_| {
            let mut left = self.rng.u32(..total);
            let (_, write) =
                constructs.iter().find(|(weight, _)| left.checked_sub(*weight).map(|l| left = l).is_none())?;
            write(self, wanted)
        });
        self.scope.depth += 1;
        written
    }

    /// Undoes whatever `write` does to the scope.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    /// Writes code that may not touch the variable `root`, because it is borrowed mutably.
    pub fn without<T>(&mut self, root: &str, write: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.scope.variables.retain(|variable| variable.code != root);
            this.scope.helpers.retain(|helper| helper.owner.is_some());
            write(this)
        })
    }

    /// Writes code that cannot fault, in a scope of its own.
    pub fn without_faults<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let is_faulty = std::mem::take(&mut self.is_faulty);
        let written = self.scoped(|this| {
            this.scope.helpers.clear();
            write(this)
        });
        self.is_faulty = is_faulty;
        written
    }

    /// Forbids changes to the variables that pass the test, for the rest of the scope.
    pub fn freeze(&mut self, is_frozen: impl Fn(&Variable) -> bool) {
        self.scope.variables.iter_mut().for_each(|variable| variable.is_writable &= !is_frozen(variable));
        self.scope.helpers.retain(|helper| helper.owner.is_some() || helper.result.is_some());
    }

    /// Forbids `return`, `break` and `continue` for the rest of the scope.
    pub fn forbid_jumps(&mut self) {
        (self.scope.result, self.scope.labels) = (None, Vec::new());
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Adds a variable that holds a `ty` behind so many references, and returns its name.
    pub fn bind(&mut self, ty: &Ty, references: usize, is_writable: bool) -> String {
        let name = self.name("v");
        let code = if references == 0 { name.clone() } else { format!("({}{name})", "*".repeat(references)) };
        self.scope.variables.push(Variable { code, ty: ty.clone(), is_writable, offset: None });
        name
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        super::pick(&mut self.rng, choices)
    }

    /// Whether to leave out what keeps some code from faulting.
    pub fn takes_risk(&mut self) -> bool {
        self.is_faulty && self.one_in(7)
    }

    /// Whether a loop of so many turns is cheap to compile. One of over 64 is not written out.
    pub fn can_afford(&self, turns: usize) -> bool {
        turns * self.scope.turns.iter().product::<usize>() <= MOST_TURNS || (turns > 64 && self.scope.turns.is_empty())
    }

    /// Whether [`Writer::value`] can write a value of this type, and lowered code can hold it.
    pub fn can_hold(&self, ty: &Ty) -> bool {
        let is_possible = match ty {
            Ty::Many(Many::Set, item, _) => item.span().is_none(),
            // Only `default` makes one, and that knows no range.
            Ty::Many(Many::ById, item, _) => !item.has_integer(&|_, span| span.low > 0 || span.high < 0),
            _ => true,
        };
        let len = if let Ty::Many(_, _, len) = ty { *len } else { 0 };
        is_possible
            && len <= MOST_TURNS
            && ty.widened().width() <= self.widest
            && ty.parts().iter().all(|part| self.can_hold(part))
    }
}
