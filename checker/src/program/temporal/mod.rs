//! Formulas of linear temporal logic, which `#[temporal]` methods return.
//!
//! A formula is built anew in each state. Its leaves are that state's `bool`s, and its shape is the same in all.

mod names;
mod shape;

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};
use std::panic::Location;

pub(crate) use shape::Shape;

/// A claim about a run, whose leaves are the `bool`s of one state.
///
/// It has `!`, `&` and `|`, with a `bool` on either side too. A formula may have 64 leaves and 256 operators.
#[derive(Clone)]
#[must_use]
pub struct Formula {
    /// In postfix order, so that joining two formulas appends one to the other.
    nodes: Vec<Node>,
    leaves: u32,
    /// Bit `k` is the value of leaf `k`, counting from the left.
    values: u64,
}

/// `claim` is true now and in every later state: `[]claim`.
#[track_caller]
pub fn always(claim: impl Into<Formula>) -> Formula {
    claim.into().under(Operator::Always)
}

/// `claim` is true now or in some later state: `<>claim`.
#[track_caller]
pub fn eventually(claim: impl Into<Formula>) -> Formula {
    claim.into().under(Operator::Eventually)
}

/// `claim` is true after one step, or now if no rule is enabled.
///
/// It is only for a machine whose runs [never pause](crate::machine::WideMachine::may_pause). Any other run may repeat
/// a state at will, so the next state tells nothing, and such a formula is refused.
#[track_caller]
pub fn next(claim: impl Into<Formula>) -> Formula {
    claim.into().under(Operator::Next)
}

/// `goal` is true now or later, and `meanwhile` is true in every state before that.
#[track_caller]
pub fn until(meanwhile: impl Into<Formula>, goal: impl Into<Formula>) -> Formula {
    meanwhile.into().join(Operator::Until, goal.into())
}

/// Whenever `cause` is true, `effect` is true then or later: `cause ~> effect`.
#[track_caller]
pub fn leads_to(cause: impl Into<Formula>, effect: impl Into<Formula>) -> Formula {
    cause.into().join(Operator::LeadsTo, effect.into())
}

impl Formula {
    /// This is false, or `conclusion` is true.
    #[track_caller]
    pub fn implies(self, conclusion: impl Into<Formula>) -> Formula {
        self.join(Operator::Implies, conclusion.into())
    }

    /// Each of these is true. How many there are must not depend on the state.
    #[track_caller]
    pub fn all(claims: impl IntoIterator<Item = impl Into<Formula>>) -> Formula {
        Formula::join_all(claims, Operator::And, Operator::True)
    }

    /// One of these is true. How many there are must not depend on the state.
    #[track_caller]
    pub fn any(claims: impl IntoIterator<Item = impl Into<Formula>>) -> Formula {
        Formula::join_all(claims, Operator::Or, Operator::False)
    }

    /// The value of each leaf, with the leftmost in the lowest bit.
    pub(crate) fn values(&self) -> u64 {
        self.values
    }

    pub(crate) fn leaves(&self) -> usize {
        self.leaves as usize
    }

    pub(crate) fn has_next(&self) -> bool {
        self.nodes.iter().any(|node| node.operator == Operator::Next)
    }

    pub(crate) fn has_shape_of(&self, other: &Formula) -> bool {
        self.nodes.len() == other.nodes.len()
            && self.nodes.iter().zip(&other.nodes).all(|(a, b)| a.operator == b.operator)
    }

    #[track_caller]
    fn join_all(claims: impl IntoIterator<Item = impl Into<Formula>>, operator: Operator, empty: Operator) -> Formula {
        let mut claims = claims.into_iter();
        let Some(first) = claims.next() else { return Formula::empty().under(empty) };
        let mut whole = first.into();
        for claim in claims {
            whole.append(operator, claim.into());
        }
        whole
    }

    fn empty() -> Formula {
        // Most formulas then never grow their first allocation.
        Formula { nodes: Vec::with_capacity(12), leaves: 0, values: 0 }
    }

    #[track_caller]
    fn under(mut self, operator: Operator) -> Formula {
        self.nodes.push(Node { operator, written_at: Location::caller() });
        self
    }

    #[track_caller]
    fn join(mut self, operator: Operator, right: Formula) -> Formula {
        self.append(operator, right);
        self
    }

    /// Values beyond the limit are lost, but such a formula has no [`Shape`].
    #[track_caller]
    fn append(&mut self, operator: Operator, right: Formula) {
        self.values |= right.values.checked_shl(self.leaves).unwrap_or(0);
        self.leaves = self.leaves.saturating_add(right.leaves);
        self.nodes.extend_from_slice(&right.nodes);
        self.nodes.push(Node { operator, written_at: Location::caller() });
    }
}

impl From<bool> for Formula {
    /// A leaf, which is about the first state of a run.
    #[track_caller]
    fn from(value: bool) -> Formula {
        Formula { leaves: 1, values: value.into(), ..Formula::empty() }.under(Operator::Leaf)
    }
}

impl Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        self.under(Operator::Not)
    }
}

macro_rules! connective {
    ($operator:ident, $Trait:ident::$method:ident, $Assign:ident::$assign:ident) => {
        impl<T: Into<Formula>> $Trait<T> for Formula {
            type Output = Formula;

            #[track_caller]
            fn $method(self, right: T) -> Formula {
                self.join(Operator::$operator, right.into())
            }
        }

        impl $Trait<Formula> for bool {
            type Output = Formula;

            #[track_caller]
            fn $method(self, right: Formula) -> Formula {
                Formula::from(self).join(Operator::$operator, right)
            }
        }

        impl<T: Into<Formula>> $Assign<T> for Formula {
            #[track_caller]
            fn $assign(&mut self, right: T) {
                self.append(Operator::$operator, right.into());
            }
        }
    };
}
connective!(And, BitAnd::bitand, BitAndAssign::bitand_assign);
connective!(Or, BitOr::bitor, BitOrAssign::bitor_assign);

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape() {
            Ok(shape) => f.write_str(&shape.text(&|leaf| (self.values >> leaf & 1 == 1).to_string())),
            Err(excess) => write!(f, "a formula that {excess}"),
        }
    }
}

#[derive(Clone, Copy)]
struct Node {
    operator: Operator,
    written_at: &'static Location<'static>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    True,
    False,
    Leaf,
    Not,
    Next,
    Always,
    Eventually,
    And,
    Or,
    Implies,
    Until,
    LeadsTo,
}

impl Operator {
    fn arity(self) -> usize {
        match self {
            Operator::True | Operator::False | Operator::Leaf => 0,
            Operator::Not | Operator::Next | Operator::Always | Operator::Eventually => 1,
            Operator::And | Operator::Or | Operator::Implies | Operator::Until | Operator::LeadsTo => 2,
        }
    }
}
