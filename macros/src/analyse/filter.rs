//! The start of a guard that depends on the arguments alone, as `is_quorum(&voters)` does.
//!
//! An instance for which it is false is never enabled. Lowered code sees that by itself, unless there is a call.

use syn::{BinOp, Expr, parse_quote};

use super::places;
use crate::parse::marks::Kind;
use crate::parse::methods::{Block, Method};
use crate::syntax::walk::exprs;

/// The first conditions of a rule's guard, if they read no state and call something.
pub fn of(block: &Block, rule: &Method) -> Option<Expr> {
    let guard = rule.mark().filter(|mark| mark.kind == Kind::Rule)?.options.when.as_ref()?;
    // A `#[from]` comes before the guard, and may fault.
    let is_fixed = |part: &&Expr| rule.parameters.iter().all(|it| it.from.is_none()) && places::names_none(block, part);
    let parts = Vec::from_iter(conjuncts(guard).into_iter().take_while(is_fixed));
    let has_call =
        parts.iter().flat_map(|part| exprs(part)).any(|it| matches!(it, Expr::Call(_) | Expr::MethodCall(_)));
    let (first, rest) = parts.split_first().filter(|_| has_call)?;
    Some(parse_quote!(#first #(&& #rest)*))
}

fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match condition {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => [conjuncts(&both.left), vec![&*both.right]].concat(),
        other => vec![other],
    }
}
