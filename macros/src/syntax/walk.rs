//! Looks through groups, and into the parts of expressions, patterns and tokens.

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit, Pat, PatIdent, UnOp};

/// An expression without the parentheses, visible or not, around it.
pub fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => ungrouped(&inner.expr),
        Expr::Group(inner) => ungrouped(&inner.expr),
        other => other,
    }
}

/// The conditions that the outermost `&&`s of an expression join.
pub fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match ungrouped(expr) {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            [conjuncts(&both.left), conjuncts(&both.right)].concat()
        }
        other => vec![other],
    }
}

/// The inverse of [`conjuncts`]. Printing it puts in the parentheses that it needs.
pub fn conjunction(conditions: &[&Expr]) -> Option<Expr> {
    let and = |left, right| {
        let (left, right) = (Box::new(left), Box::new(right));
        Expr::Binary(syn::ExprBinary { attrs: vec![], left, op: BinOp::And(Default::default()), right })
    };
    conditions.iter().copied().cloned().reduce(and)
}

/// The value of an integer literal, which may be negative.
pub fn literal(expr: &Expr) -> Option<i128> {
    match ungrouped(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(value), .. }) => value.base10_parse().ok(),
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => literal(expr).map(|value| -value),
        _ => None,
    }
}

/// Whether an expression is an assignment, by `=`, `+=` or the like.
pub fn assigns(expr: &Expr) -> bool {
    let Expr::Binary(syn::ExprBinary { op, .. }) = expr else { return matches!(expr, Expr::Assign(_)) };
    let symbol = op.to_token_stream().to_string();
    symbol.ends_with('=') && !["==", "!=", "<=", ">="].contains(&symbol.as_str())
}

/// An expression and all those within it.
pub fn exprs(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let mut parts = Parts::default();
    parts.visit_expr(expr);
    parts.exprs.into_iter()
}

/// A pattern and all those within it.
pub fn patterns(pattern: &Pat) -> impl Iterator<Item = &Pat> {
    let mut parts = Parts::default();
    parts.visit_pat(pattern);
    parts.patterns.into_iter()
}

/// Every lone name in a pattern. Each is a variable, unless a constant or variant has that name.
pub fn lone_names(pattern: &Pat) -> impl Iterator<Item = &PatIdent> {
    patterns(pattern).filter_map(|part| if let Pat::Ident(name) = part { Some(name) } else { None })
}

/// The tokens of some code at any depth, without their delimiters.
pub fn tokens(code: impl ToTokens) -> Vec<TokenTree> {
    let flatten = |token| if let TokenTree::Group(group) = token { tokens(group.stream()) } else { vec![token] };
    code.into_token_stream().into_iter().flat_map(flatten).collect()
}

/// Whether some code has any of these tokens, at any depth.
pub fn mentions(code: impl ToTokens, any_of: &[&str]) -> bool {
    tokens(code).iter().any(|token| any_of.contains(&&*token.to_string()))
}

#[derive(Default)]
struct Parts<'a> {
    exprs: Vec<&'a Expr>,
    patterns: Vec<&'a Pat>,
}

impl<'a> Visit<'a> for Parts<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.exprs.push(expr);
        visit::visit_expr(self, expr);
    }

    fn visit_pat(&mut self, pattern: &'a Pat) {
        self.patterns.push(pattern);
        visit::visit_pat(self, pattern);
    }
}
