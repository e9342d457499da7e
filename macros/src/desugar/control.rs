//! Blocks, branches, loops and jumps.

use syn::{Expr, ExprForLoop, Lifetime, Local, Pat, Stmt};

use super::pattern::binds_in_alternatives;
use super::prepare::may_change_something;
use super::{Binding, Desugared, Desugarer};
use crate::ir::{self, Op, Statement, Unsupported, unsupported};
use crate::syntax::names::path_end;
use crate::syntax::walk::{mentions, ungrouped};

impl Desugarer {
    pub(super) fn control(&mut self, expr: &Expr) -> Desugared<Op> {
        match expr {
            Expr::Block(block) if block.label.is_none() => Ok(Op::Block(self.block(&block.block))),
            Expr::If(syn::ExprIf { cond, then_branch, else_branch, .. }) => {
                let (condition, then) = self.scoped(|this| (this.condition(cond), this.block(then_branch)));
                Ok(Op::If { condition, then, otherwise: else_branch.as_ref().map(|(_, other)| self.expr(other)) })
            }
            Expr::Match(branch) => {
                let arms = branch.arms.iter().map(|arm| self.scoped(|this| this.arm(arm))).collect();
                Ok(Op::Match(self.expr(&branch.expr), arms))
            }
            Expr::ForLoop(each) => self.scoped(|this| this.for_loop(each)),
            Expr::Return(exit) if self.can_return => Ok(Op::Return(exit.expr.as_ref().map(|value| self.expr(value)))),
            Expr::Try(attempt) if self.can_return => Ok(Op::Try(self.expr(&attempt.expr))),
            Expr::Break(exit) if exit.expr.is_none() => self.jump(&exit.label, expr),
            Expr::Continue(exit) => self.jump(&exit.label, expr),
            Expr::Macro(call) if path_end(&call.mac.path).1 == "panic" => Ok(Op::Panic),
            Expr::Macro(call) => unsupported(expr, format!("the macro `{}!`", path_end(&call.mac.path).1)),
            Expr::Return(_) | Expr::Try(_) => unsupported(expr, "`return` or `?` in a closure"),
            Expr::While(syn::ExprWhile { label, body, .. }) | Expr::Loop(syn::ExprLoop { label, body, .. }) => {
                // What is in it may have causes of its own.
                self.loops.push(label.as_ref().map(|label| label.name.clone()));
                self.scoped(|this| {
                    if let Expr::While(repeat) = expr {
                        this.condition(&repeat.cond);
                    }
                    this.block(body)
                });
                self.loops.pop();
                unsupported(expr, "a loop other than `for`")
            }
            Expr::Closure(_) => unsupported(expr, "a closure that is passed to a method that is not lowered"),
            Expr::Lit(_) => unsupported(expr, "a literal other than an integer or a `bool`"),
            Expr::Range(_) => unsupported(expr, "a range that takes a slice or is kept as a value"),
            _ => unsupported(expr, "this kind of expression"),
        }
    }

    fn block(&mut self, block: &syn::Block) -> ir::Block {
        let (statements, tail) = match &block.stmts[..] {
            [statements @ .., Stmt::Expr(tail, None)] => (statements, Some(tail)),
            statements => (statements, None),
        };
        let desugar = |this: &mut Self, statement| {
            this.statement(statement).unwrap_or_else(|cause| Statement::Expr(this.node(Err(cause), &Expr::PLACEHOLDER)))
        };
        self.scoped(|this| ir::Block {
            statements: statements.iter().map(|statement| desugar(this, statement)).collect(),
            tail: tail.map(|tail| this.expr(tail)),
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Desugared<Statement> {
        let (pattern, init) = match statement {
            Stmt::Expr(expr, _) => return Ok(Statement::Expr(self.expr(expr))),
            Stmt::Local(Local { pat, init: Some(init), .. }) => (pat, init),
            Stmt::Local(Local { pat, .. }) => {
                self.pattern(pat);
                return unsupported(statement, "a `let` without a value");
            }
            _ => return unsupported(statement, "an item, such as `use` or `fn`, in a method"),
        };
        let untyped = if let Pat::Type(typed) = pattern { &typed.pat } else { pattern };
        if let (Pat::Ident(name), Expr::Closure(closure)) = (untyped, ungrouped(&init.expr)) {
            let (capture, closure) = (closure.capture, self.closure(closure));
            self.scope.push((name.ident.clone(), Binding::Closure));
            if capture.is_some() {
                return unsupported(&capture, "a `move` closure in a variable");
            }
            return Ok(Statement::LetClosure(name.ident.clone(), closure));
        }
        let (value, otherwise) = (self.expr(&init.expr), init.diverge.as_ref().map(|(_, other)| self.expr(other)));
        let pattern = if otherwise.is_some() { self.pattern(pattern) } else { self.irrefutable(pattern) };
        Ok(Statement::Let { pattern, value, otherwise })
    }

    fn arm(&mut self, syn::Arm { pat, guard, body, .. }: &syn::Arm) -> ir::Arm {
        let (pattern, guard) = (self.pattern(pat), guard.as_ref().map(|(_, guard)| &**guard));
        let may_repeat_effects = guard.is_some_and(|guard| mentions(pat, &["|"]) && may_change_something(guard));
        let guard = guard.map(|guard| match binds_in_alternatives(pat) {
            true => self.node(unsupported(guard, "a guard on alternatives that bind variables"), guard),
            false => self.condition(guard),
        });
        ir::Arm { pattern, guard, may_repeat_effects, body: self.expr(body) }
    }

    fn for_loop(&mut self, each: &ExprForLoop) -> Desugared<Op> {
        let label = each.label.as_ref().map(|label| label.name.clone());
        if let Some(label) = label.as_ref().filter(|_| self.loops.contains(&label)) {
            let reason = format!("two loops labelled `{label}`, which a macro may tell apart");
            return Err(Unsupported::doubt(&label.ident, reason));
        }
        let items = self.items(&each.expr);
        self.loops.push(label);
        let op = Op::For(self.irrefutable(&each.pat), items, self.block(&each.body));
        self.loops.pop();
        Ok(op)
    }

    fn jump(&self, label: &Option<Lifetime>, expr: &Expr) -> Desugared<Op> {
        match self.loops.iter().rev().position(|each| label.is_none() || each == label) {
            Some(levels) => Ok(Op::Jump { is_break: matches!(expr, Expr::Break(_)), levels }),
            None => unsupported(expr, "this jump"),
        }
    }
}
