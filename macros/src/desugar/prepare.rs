//! Readies a body for desugaring, in a way that keeps it valid Rust: expands the macros of std, and adds the witnesses.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, Ident, Lit, Pat, Stmt, UnOp, parse_quote_spanned};

use super::Desugared;
use crate::ir::Unsupported;
use crate::ir::witness::{self, OF, PREFIX, THROUGH, Witness, unwitnessed};
use crate::syntax::names::{self, is_all_capitals, is_capitalised, is_integer_type, path_end};
use crate::syntax::walk::{self, ungrouped};
use crate::syntax::{std_macros, std_methods, surroundings};

/// Prepares a body, and returns its witnesses.
pub(super) fn prepare(body: &mut Expr) -> Desugared<Vec<Witness>> {
    let mut preparer = Preparer { witnesses: Vec::new(), refusal: None };
    visit_mut::visit_expr_mut(&mut preparer, body);
    preparer.refusal.map_or(Ok(preparer.witnesses), Err)
}

/// The witness of a reference to a call's receiver, if a proof needs one, and the receiver.
pub(super) fn receiver(call: &ExprMethodCall) -> (Option<&Witness>, &Expr) {
    if let Expr::Unary(deref) = ungrouped(&call.receiver)
        && let (Some(witness), Expr::Reference(reference)) = witness::split(&deref.expr, THROUGH)
        && std_methods::in_prelude(&call.method, call.args.len()).is_some()
    {
        return (Some(witness), &reference.expr);
    }
    (None, &call.receiver)
}

/// Whether a prepared expression has any syntax that can change a variable or the state.
pub(super) fn may_change_something(expr: &Expr) -> bool {
    walk::exprs(expr).any(|part| match part {
        Expr::MethodCall(_) => [OF, THROUGH].iter().all(|method| witness::split(part, method).0.is_none()),
        Expr::Call(call) => {
            matches!(unwitnessed(&call.func), Expr::Path(path) if !is_capitalised(&path.path.segments[0].ident))
        }
        other => walk::assigns(other),
    })
}

/// Whether an expression is made of one integer literal, which takes its type even from a cast around it.
pub(super) fn is_literal(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Byte(_)),
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_literal(&unary.expr),
        Expr::Cast(cast) => is_literal(&cast.expr),
        Expr::Block(block) => matches!(&block.block.stmts[..], [Stmt::Expr(tail, None)] if is_literal(tail)),
        _ => false,
    }
}

/// The value of an index that is a literal.
pub(super) fn position(index: &Expr) -> Option<usize> {
    walk::literal(index)?.try_into().ok()
}

struct Preparer {
    witnesses: Vec<Witness>,
    refusal: Option<Unsupported>,
}

impl Preparer {
    /// Passes an expression through a new witness, by its method of this name.
    fn witness(&mut self, expr: &mut Expr, method: &str) {
        let span = expr.span();
        let (witness, method) =
            (Ident::new(&format!("{PREFIX}{}", self.witnesses.len()), span), Ident::new(method, span));
        *expr = parse_quote_spanned!(span=> #witness.#method(#expr));
        self.witnesses.push(witness);
    }

    /// Adds the witnesses for the proofs that no trait has taken over the method.
    fn method_call(&mut self, call: &mut ExprMethodCall) {
        let name = &call.method;
        if surroundings::has_rival(name) {
            let reason = format!("a call of `{name}`, which a trait in this file may give another meaning");
            self.refusal.get_or_insert(Unsupported::doubt(name, reason));
        }
        if std_methods::of_slices(name, call.args.len()).is_some() {
            call.args.iter_mut().for_each(|argument| self.witness(argument, THROUGH));
        }
        if std_methods::in_prelude(&call.method, call.args.len()).is_some() {
            let (receiver, span) = (&call.receiver, call.receiver.span());
            let mut reference = parse_quote_spanned!(span=> &(#receiver));
            self.witness(&mut reference, THROUGH);
            *call.receiver = parse_quote_spanned!(span=> (*#reference));
        }
    }
}

impl VisitMut for Preparer {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Macro(call) = expr {
            let (name, plain) = (path_end(&call.mac.path).1, std_macros::expanded(&call.mac));
            if (plain.is_some() || name == "cfg") && !surroundings::is_macro_of_std(&call.mac.path) {
                let reason = format!("the macro `{name}!`, which may not be that of std");
                self.refusal.get_or_insert(Unsupported::doubt(name, reason));
            } else if let Some(plain) = plain.filter(|_| call.attrs.is_empty()) {
                *expr = plain;
            }
        }
        let literal = is_literal(expr);
        let is_inferred = literal || needs_witness(expr);
        match expr {
            Expr::Path(path) if path.path.is_ident("self") => {
                path.path.segments[0].ident = names::renamed_self(path.span());
            }
            Expr::Paren(_) | Expr::Group(_) => return visit_mut::visit_expr_mut(self, expr),
            _ if literal => {}
            Expr::Const(_) => {}
            // Only an array is lowered with such an index, which is then a `usize`. A path may name a constant table.
            Expr::Index(item) if position(&item.index).is_some() && !matches!(ungrouped(&item.expr), Expr::Path(_)) => {
                self.visit_attributes_mut(&mut item.attrs);
                self.visit_expr_mut(&mut item.expr);
            }
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Call(call) => {
                self.visit_attributes_mut(&mut call.attrs);
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
                if matches!(ungrouped(&call.func), Expr::Path(callee) if needs_identity(callee)) {
                    self.witness(&mut call.func, OF);
                }
            }
            Expr::MethodCall(call) => {
                visit_mut::visit_expr_method_call_mut(self, call);
                self.method_call(call);
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                visit_mut::visit_expr_unary_mut(self, unary);
                self.witness(&mut unary.expr, THROUGH);
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if is_inferred {
            if let Expr::Block(literal) = expr {
                // As the user's, these braces would draw a lint once they are an argument.
                literal.block.brace_token = syn::token::Brace(literal.span().resolved_at(Span::call_site()));
            }
            self.witness(expr, OF);
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token }) = statement {
            *statement =
                Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs: attrs.clone(), mac: mac.clone() }), *semi_token);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_attribute_mut(&mut self, attribute: &mut syn::Attribute) {
        if attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr") {
            self.refusal.get_or_insert(Unsupported::new(attribute, "#[cfg] within a method"));
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}

/// Whether lowered code must prove which function a path names. One through `Self` is the type's own, if it has one.
fn needs_identity(callee: &syn::ExprPath) -> bool {
    let (owner, name) = path_end(&callee.path);
    let is_function = |owner: &Ident| is_type(owner) && !is_capitalised(name) && (owner != "Self" || name == "default");
    callee.qself.is_none() && owner.is_some_and(is_function)
}

fn is_type(name: &Ident) -> bool {
    is_capitalised(name) || is_integer_type(&surroundings::unaliased(name))
}

/// Whether the lowered code needs to be told the type of an expression.
fn needs_witness(expr: &Expr) -> bool {
    match expr {
        Expr::Cast(_) | Expr::Struct(_) => true,
        Expr::Path(path) => {
            // A `static` cannot be passed by value, and has a type of its own anyway.
            let (owner, name) = path_end(&path.path);
            is_capitalised(name)
                && (!is_all_capitals(name) || owner.is_some_and(is_capitalised) || path.qself.is_some())
        }
        Expr::Call(call) => {
            let Expr::Path(callee) = ungrouped(&call.func) else { return false };
            let (owner, name) = path_end(&callee.path);
            !names::is_some(&callee.path) && (is_capitalised(name) || owner.is_some_and(is_type))
        }
        Expr::MethodCall(call) => match call.args.len() {
            0 => ["into", "sum", "min", "max"].iter().any(|name| call.method == name),
            _ => ["find", "nth", "position"].iter().any(|name| call.method == name),
        },
        _ => false,
    }
}
