//! The start of a guard that depends on the arguments alone, as `is_quorum(&voters)` does.
//!
//! An instance for which it is false is never enabled. Lowered code sees that by itself, unless there is a call.

use syn::Expr;

use super::places;
use crate::parse::marks::Kind;
use crate::parse::methods::{Block, Method};
use crate::syntax::walk::{conjunction, conjuncts, exprs};

/// The first conditions of a rule's guard, if they read no state and call something.
pub fn of(block: &Block, rule: &Method) -> Option<Expr> {
    let guard = rule.mark().filter(|mark| mark.kind == Kind::Rule)?.options.when.as_ref()?;
    // A `#[from]` comes before the guard, and may fault.
    let is_fixed =
        |part: &&Expr| rule.parameters.iter().all(|it| it.from.is_none()) && places::names_none(block, part, rule);
    let parts = Vec::from_iter(conjuncts(guard).into_iter().take_while(is_fixed));
    let has_call =
        parts.iter().flat_map(|part| exprs(part)).any(|it| matches!(it, Expr::Call(_) | Expr::MethodCall(_)));
    conjunction(&parts).filter(|_| has_call)
}
