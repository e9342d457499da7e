//! A formula as a tree, without the values of its leaves.

use super::{Formula, Operator};

/// The values of the leaves in one state fill one word.
const MAX_LEAVES: usize = 64;
/// It bounds the depth of every recursion over a shape.
const MAX_OPERATORS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Constant(bool),
    /// Its position among the leaves.
    Leaf(usize),
    Not(Box<Shape>),
    Next(Box<Shape>),
    Always(Box<Shape>),
    Eventually(Box<Shape>),
    And(Box<[Shape; 2]>),
    Or(Box<[Shape; 2]>),
    Implies(Box<[Shape; 2]>),
    Until(Box<[Shape; 2]>),
    LeadsTo(Box<[Shape; 2]>),
}

impl Formula {
    /// The error says which limit it exceeds, as in "has 70 leaves, and the limit is 64".
    pub(crate) fn shape(&self) -> Result<Shape, String> {
        let operators = self.nodes.len() - self.leaves();
        for (count, limit, of) in [(self.leaves(), MAX_LEAVES, "leaves"), (operators, MAX_OPERATORS, "operators")] {
            if count > limit {
                return Err(format!("has {count} {of}, and the limit is {limit}"));
            }
        }
        let (mut stack, mut leaves) = (Vec::new(), 0..);
        for node in &self.nodes {
            let mut operands = stack.split_off(stack.len() - node.operator.arity()).into_iter();
            let mut next = || operands.next().expect("an operator follows its operands");
            stack.push(match node.operator {
                Operator::True => Shape::Constant(true),
                Operator::False => Shape::Constant(false),
                Operator::Leaf => Shape::Leaf(leaves.next().expect("the range has no end")),
                Operator::Not => Shape::Not(Box::new(next())),
                Operator::Next => Shape::Next(Box::new(next())),
                Operator::Always => Shape::Always(Box::new(next())),
                Operator::Eventually => Shape::Eventually(Box::new(next())),
                Operator::And => Shape::And(Box::new([next(), next()])),
                Operator::Or => Shape::Or(Box::new([next(), next()])),
                Operator::Implies => Shape::Implies(Box::new([next(), next()])),
                Operator::Until => Shape::Until(Box::new([next(), next()])),
                Operator::LeadsTo => Shape::LeadsTo(Box::new([next(), next()])),
            });
        }
        Ok(stack.pop().expect("a formula has a node"))
    }
}

impl Shape {
    /// As it could be written in Rust, given the text of each leaf.
    pub(crate) fn text(&self, leaf: &dyn Fn(usize) -> String) -> String {
        let operand = |shape: &Shape| match shape {
            Shape::And(_) | Shape::Or(_) | Shape::Not(_) => format!("({})", shape.text(leaf)),
            Shape::Leaf(position) if leaf(*position).contains(' ') => format!("({})", leaf(*position)),
            _ => shape.text(leaf),
        };
        match self {
            Shape::Constant(value) => value.to_string(),
            Shape::Leaf(position) => leaf(*position),
            Shape::Not(a) => format!("!{}", operand(a)),
            Shape::Next(a) => format!("next({})", a.text(leaf)),
            Shape::Always(a) => format!("always({})", a.text(leaf)),
            Shape::Eventually(a) => format!("eventually({})", a.text(leaf)),
            Shape::And(both) => format!("{} & {}", operand(&both[0]), operand(&both[1])),
            Shape::Or(both) => format!("{} | {}", operand(&both[0]), operand(&both[1])),
            Shape::Implies(both) => format!("{}.implies({})", operand(&both[0]), both[1].text(leaf)),
            Shape::Until(both) => format!("until({}, {})", both[0].text(leaf), both[1].text(leaf)),
            Shape::LeadsTo(both) => format!("leads_to({}, {})", both[0].text(leaf), both[1].text(leaf)),
        }
    }
}
