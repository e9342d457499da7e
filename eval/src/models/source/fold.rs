//! Puts a model's switches into its code, so that `if REPAIRED { .. }` leaves only what that model does.

use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprLit, Ident, Lit, Stmt, UnOp, parse_quote};

/// Expressions have no effects on the side where they are dropped: guards and conditions in a model are pure.
#[derive(Default)]
pub(super) struct Folder {
    pub switches: Vec<(Ident, bool)>,
}

/// The value of `true` or `false`.
pub(super) fn truth(expression: &Expr) -> Option<bool> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Bool(literal), .. }) => Some(literal.value),
        _ => None,
    }
}

impl Folder {
    fn simpler(&self, expression: &Expr) -> Option<Expr> {
        let literal = |value: bool| parse_quote!(#value);
        match expression {
            Expr::Path(path) => self.switches.iter().find(|(name, _)| path.path.is_ident(name)).map(|it| literal(it.1)),
            // The printer puts back the brackets that are still needed.
            Expr::Paren(inner) => Some((*inner.expr).clone()),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => truth(&unary.expr).map(|value| literal(!value)),
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                let decisive = matches!(binary.op, BinOp::Or(_));
                let (known, other) = match (truth(&binary.left), truth(&binary.right)) {
                    (Some(known), _) => (known, &binary.right),
                    (_, known) => (known?, &binary.left),
                };
                Some(if known == decisive { literal(known) } else { (**other).clone() })
            }
            Expr::If(choice) => Some(match (truth(&choice.cond)?, &choice.then_branch, &choice.else_branch) {
                (true, block, _) => parse_quote!(#block),
                (false, _, Some((_, otherwise))) => (**otherwise).clone(),
                (false, _, None) => parse_quote!({}),
            }),
            _ => None,
        }
    }
}

impl VisitMut for Folder {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        if let Some(simpler) = self.simpler(expression) {
            *expression = simpler;
        }
    }

    /// A bare block or a `let lost = false` would mark the place of a switch, so both go.
    fn visit_block_mut(&mut self, block: &mut Block) {
        let outer = self.switches.len();
        for mut statement in std::mem::take(&mut block.stmts) {
            self.visit_stmt_mut(&mut statement);
            if let Stmt::Local(syn::Local { pat: syn::Pat::Ident(name), init: Some(init), .. }) = &statement
                && let (None, Some(value)) = (name.mutability, truth(&init.expr))
            {
                self.switches.push((name.ident.clone(), value));
                continue;
            }
            match statement {
                Stmt::Expr(Expr::Block(inner), _) if !inner.block.stmts.iter().any(|s| matches!(s, Stmt::Local(_))) => {
                    block.stmts.extend(inner.block.stmts);
                }
                other => block.stmts.push(other),
            }
        }
        self.switches.truncate(outer);
    }
}
