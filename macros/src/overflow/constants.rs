//! Expressions that are spelled as constants, whose borrows Rust promotes to `'static`.

use syn::{BinOp, Expr, Lit, UnOp};

use crate::syntax::names::{is_capitalised, path_end};
use crate::syntax::walk::ungrouped;

/// The outermost operations in a constant expression that name a constant. The compiler checks those on literals.
///
/// It is `None` if the expression is no constant, or if one of them would have another type on its own.
pub fn arithmetic(expr: &Expr) -> Option<Vec<&Expr>> {
    let mut found = Vec::new();
    for part in parts(expr)? {
        found.extend(arithmetic(part)?);
    }
    match ungrouped(expr) {
        Expr::Binary(_) | Expr::Unary(_) if names_a_constant(expr) => has_own_type(expr).then(|| vec![ungrouped(expr)]),
        _ => Some(found),
    }
}

/// The operands of an expression, if it is a constant when they are.
fn parts(expr: &Expr) -> Option<Vec<&Expr>> {
    Some(match ungrouped(expr) {
        Expr::Lit(_) | Expr::Const(_) => vec![],
        Expr::Path(path) if is_capitalised(path_end(&path.path).1) => vec![],
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => elems.iter().collect(),
        Expr::Binary(binary) if !matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => vec![&binary.left, &binary.right],
        Expr::Call(call) => [&*call.func].into_iter().chain(&call.args).collect(),
        Expr::Cast(syn::ExprCast { expr, .. }) | Expr::Repeat(syn::ExprRepeat { expr, .. }) => vec![expr],
        Expr::Field(field) => vec![&field.base],
        Expr::Index(item) => vec![&item.expr, &item.index],
        Expr::Range(range) => range.start.iter().chain(&range.end).map(|end| &**end).collect(),
        Expr::Reference(reference) if reference.mutability.is_none() => vec![&reference.expr],
        Expr::Struct(literal) if literal.rest.is_none() => literal.fields.iter().map(|field| &field.expr).collect(),
        Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => vec![&unary.expr],
        _ => return None,
    })
}

fn names_a_constant(expr: &Expr) -> bool {
    matches!(ungrouped(expr), Expr::Path(_) | Expr::Const(_)) || parts(expr).into_iter().flatten().any(names_a_constant)
}

/// Whether its type does not come from its surroundings, as that of `1 << N` does.
fn has_own_type(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => !number.suffix().is_empty(),
        Expr::Binary(binary) if matches!(binary.op, BinOp::Shl(_) | BinOp::Shr(_)) => has_own_type(&binary.left),
        Expr::Binary(binary) => has_own_type(&binary.left) || has_own_type(&binary.right),
        Expr::Unary(unary) => has_own_type(&unary.expr),
        Expr::Cast(cast) => !matches!(*cast.ty, syn::Type::Infer(_)),
        _ => true,
    }
}
