//! Guards, as the conditions that their outermost `&&`s join.

use syn::Stmt;

use super::body;
use crate::ir::{self, Node, Op};
use crate::parse::methods::{Method, Role};
use crate::syntax::walk::{conjunction, conjuncts};

/// For a guard, the guards that are made of only its first conditions, the longest first.
pub fn prefixes(method: &Method) -> impl Iterator<Item = (ir::Signature, ir::Function)> {
    let conditions = match (&method.role, &method.function.block.stmts[..]) {
        (Role::Guard, [Stmt::Expr(guard, None)]) => conjuncts(guard),
        _ => Vec::new(),
    };
    (1..conditions.len()).rev().filter_map(move |len| {
        let prefix = conjunction(&conditions[..len])?;
        body(method, &syn::Block { stmts: vec![Stmt::Expr(prefix, None)], ..method.function.block }).ok()
    })
}

/// Makes the value of a guard's body an [`Op::Guard`].
pub(super) fn split(body: &mut ir::Expr) {
    if let Op::Block(ir::Block { statements, tail }) = &mut *body.kind
        && statements.is_empty()
    {
        *tail = tail.take().map(|guard| {
            let Node { span, outer, .. } = guard;
            Node { kind: Box::new(Op::Guard(conditions(guard))), span, outer }
        });
    }
}

fn conditions(guard: ir::Expr) -> Vec<ir::Expr> {
    match *guard.kind {
        Op::And(left, right) => [left, right].into_iter().flat_map(conditions).collect(),
        _ => vec![guard],
    }
}
