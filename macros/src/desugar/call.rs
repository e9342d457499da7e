//! Calls of functions, methods and closures.

use std::mem::take;
use std::rc::Rc;

use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprClosure, ExprMethodCall, Lit, ReturnType};

use super::pattern::record;
use super::prepare::{may_change_something, receiver};
use super::{Binding, Desugared, Desugarer};
use crate::ir::witness::{self, OF, THROUGH, Witness, unwitnessed};
use crate::ir::{self, CalleeKind, Combinator, Node, Op, Unsupported, unsupported};
use crate::syntax::names::{self, is_capitalised, numbered, path_end};
use crate::syntax::walk::ungrouped;
use crate::syntax::{std_methods, surroundings};

impl Desugarer {
    pub(super) fn call(&mut self, call: &ExprCall, witness: Option<Witness>) -> Desugared<Op> {
        let (identity, Expr::Path(callee @ syn::ExprPath { qself: None, path, .. })) = witness::split(&call.func, OF)
        else {
            return unsupported(&call.func, "a call of this kind of function");
        };
        let ((owner, name), mut arguments) = (path_end(path), self.exprs(&call.args));
        Ok(match (witness, owner) {
            _ if self.lookup(callee).is_some() => Op::CallClosure(self.callee(&call.func), arguments),
            _ if names::is_some(path) && arguments.len() == 1 => Op::Some(path.clone(), arguments.remove(0)),
            (Some(witness), _) if is_capitalised(name) => Op::Construct(record(path, numbered(arguments)), witness),
            (Some(result), Some(owner)) => {
                let (name, is_through_self, identity) = (name.clone(), owner == "Self", identity.cloned());
                Op::CallFunction(ir::FunctionCall { name, is_through_self, arguments, identity, result })
            }
            _ => return unsupported(callee, format!("a call of the function `{name}`")),
        })
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall, witness: Option<Witness>) -> Desugared<Op> {
        if let Some(op) = self.consume(call, witness.clone())? {
            return Ok(op);
        }
        let (name, receiver) = (&call.method, receiver(call).1);
        Ok(match (name.to_string().as_str(), &arguments(call)[..], witness) {
            ("retain", [test], _) if self.is_closure(test) && !may_change_something(receiver) => {
                self.retain(call, test)
            }
            (method, [first @ .., last], _) if self.is_closure(last) => {
                let combinator = match (method, first) {
                    ("is_some_and", _) => Combinator::IsSomeAnd,
                    ("is_none_or", _) => Combinator::IsNoneOr,
                    ("map", _) => Combinator::Map,
                    ("and_then", _) => Combinator::AndThen,
                    ("map_or", [otherwise]) => Combinator::MapOr(self.expr(otherwise)),
                    // A `map_or` with other arguments is not that of `Option`, which the runtime finds and reports.
                    ("filter" | "map_or", _) => Combinator::Filter,
                    _ => {
                        // Its receiver and what is in it may have causes of their own.
                        self.expr(receiver);
                        self.callee(last);
                        return if matches!(method, "any" | "all" | "find" | "position" | "for_each") {
                            unsupported(name, format!("`{name}` on an iterator that is not lowered"))
                        } else {
                            unsupported(name, format!("a closure that is passed to `{name}`"))
                        };
                    }
                };
                Op::Combine(self.expr(receiver), combinator, self.callee(last))
            }
            _ if call.turbofish.is_some() => return unsupported(name, format!("a call of `{name}::<..>`")),
            ("clone", [], _) if !surroundings::declares_method(name) => Op::Clone(self.expr(receiver)),
            ("into", [], Some(witness)) => Op::Convert("converted", self.expr(receiver), witness),
            ("expect", [Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. })], _) => Op::Expect(self.expr(receiver)),
            ("then_some", [payload], _) => {
                Op::ThenSome { condition: self.scoped(|this| this.condition(receiver)), payload: self.expr(payload) }
            }
            (method, arguments, _) => match (method, ungrouped(receiver), arguments) {
                ("contains", Expr::Range(syn::ExprRange { start, limits, end, .. }), [item]) => {
                    let ends = [start, end].map(|end| end.as_ref().map(|end| self.expr(end)));
                    Op::InRange(self.expr(item), ir::Range { ends, limits: *limits })
                }
                _ => Op::CallMethod(self.helper_call(call)),
            },
        })
    }

    pub(super) fn helper_call(&mut self, call: &ExprMethodCall) -> ir::MethodCall {
        let (receiver_witness, receiver) = receiver(call);
        // Only types can prove this cause, and they are never asked if the method has another.
        if surroundings::is_unmarked_method(&call.method) && !std_methods::is_familiar(&call.method.to_string()) {
            self.noted(Unsupported::unknown_call(&call.method));
        }
        ir::MethodCall {
            receiver: self.expr(receiver),
            name: call.method.clone(),
            arguments: self.exprs(arguments(call)),
            arguments_have_effects: call.args.iter().any(may_change_something),
            receiver_witness: receiver_witness.cloned(),
            argument_witnesses: call.args.iter().filter_map(|it| witness::split(it, THROUGH).0.cloned()).collect(),
        }
    }

    /// An expression that is called, which must be a closure or a variable that holds one.
    pub(super) fn callee(&mut self, function: &Expr) -> ir::Callee {
        let opaque = |this: &mut Self, reason: &str| CalleeKind::Opaque(this.noted(Unsupported::new(function, reason)));
        let kind = match unwitnessed(function) {
            Expr::Reference(reference) => return Node { outer: function.span(), ..self.callee(&reference.expr) },
            Expr::Closure(closure) if closure.capture.is_none() || !may_change_something(&closure.body) => {
                CalleeKind::Closure(self.closure(closure))
            }
            named @ Expr::Path(path) if self.is_closure(named) => CalleeKind::Variable(path_end(&path.path).1.clone()),
            Expr::Path(_) => opaque(self, "a function that is passed in place of a closure"),
            _ => opaque(self, "this kind of closure"),
        };
        Node { kind: Box::new(kind), span: ungrouped(function).span(), outer: function.span() }
    }

    pub(super) fn closure(&mut self, closure: &ExprClosure) -> Rc<ir::Closure> {
        let outer = (take(&mut self.loops), take(&mut self.can_return));
        let closure = self.scoped(|this| ir::Closure {
            is_move: closure.capture.is_some(),
            parameters: closure.inputs.iter().map(|pattern| this.irrefutable(pattern)).collect(),
            result: if let ReturnType::Type(_, result) = &closure.output { Some((**result).clone()) } else { None },
            body: this.expr(&closure.body),
        });
        (self.loops, self.can_return) = outer;
        Rc::new(closure)
    }

    fn is_closure(&self, expr: &Expr) -> bool {
        match ungrouped(expr) {
            Expr::Path(path) => self.lookup(path) == Some(Binding::Closure),
            Expr::Reference(reference) => self.is_closure(&reference.expr),
            other => matches!(other, Expr::Closure(_)),
        }
    }
}

/// The arguments of a call, without the witnesses of proofs.
fn arguments(call: &ExprMethodCall) -> Vec<&Expr> {
    call.args.iter().map(|argument| witness::split(argument, THROUGH).1).collect()
}
