//! Calls of functions, methods and closures.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ExprCall, ExprMethodCall, Ident, Lit};

use super::control::Merged;
use super::place::let_bound;
use super::prepare::{self, passed_through, witnessed};
use super::{Binding, Lowered, Lowerer, Place, Scope, Value, unsupported};
use crate::overflow;
use crate::syntax::names::{self, is_capitalised, path_end};
use crate::syntax::range::ungrouped;
use crate::syntax::surroundings;

impl Lowerer<'_> {
    pub(super) fn call(&mut self, call: &ExprCall, witness: Option<&Ident>) -> Lowered<Value> {
        let (identity, Expr::Path(callee @ syn::ExprPath { qself: None, .. })) = witnessed(&call.func) else {
            return unsupported(&call.func, "a call of this kind of function");
        };
        if let_bound(self, callee).is_some() {
            let arguments = call.args.iter().map(|argument| self.value(argument)).collect::<Lowered<_>>()?;
            return self.apply(&call.func, arguments);
        }
        let (owner, name) = path_end(&callee.path);
        let value = match (&Vec::from_iter(&call.args)[..], witness, owner) {
            ([payload], ..) if names::is_some(&callee.path) => {
                let payload = self.kept(payload)?;
                let proof = quote!(__sp::Witness::of_result(|| #callee));
                self.operation(proof, "prove_some", quote!(|| loop {}), name.span());
                self.operation(quote!(#payload), "some", quote!(), name.span())
            }
            (_, Some(witness), _) if is_capitalised(name) => {
                self.construct(&callee.path, witness, call.args.iter().enumerate().map(|(k, field)| (k.into(), field)))?
            }
            (_, Some(result), Some(owner)) => self.function_call(call, owner == "Self", name, identity, result)?,
            _ => return unsupported(callee, format!("a call of the function `{name}`")),
        };
        Ok(Value::Val(value))
    }

    /// A function of a type: a helper, or else one of the few that std and the runtime have. The spelling of the type
    /// tells nothing, as it may be an alias or a namesake, so the type of the result is asked for the twin.
    fn function_call(
        &mut self,
        call: &ExprCall,
        is_own: bool,
        name: &Ident,
        identity: Option<&Ident>,
        result: &Ident,
    ) -> Lowered<Ident> {
        let (span, arity) = (name.span(), call.args.len());
        let operands = call.args.iter().map(|argument| self.read(argument)).collect::<Lowered<Vec<_>>>()?;
        let arguments = Vec::from_iter(operands.iter().map(|operand| self.widened(operand, span)));
        let (at, twin, arguments) = match is_own {
            true => (
                quote!(__sp::Place::<Self, __sp::Full>::WHOLE),
                names::function_twin(name, arity),
                quote!((#(#arguments,)*)),
            ),
            false => {
                (quote!(#result.place()), names::constructor_twin(name, arity), quote!((#identity, (#(#arguments,)*))))
            }
        };
        let nowhere = Place { words: quote!([0; __V]), at: self.temporary(at), writable: false };
        let (library, code) = self.apart(|this| this.library_call(name, identity?, result, &operands));
        let Some(library) = library else {
            let twin = self.members.twin(twin, name);
            return Ok(self.call_twin(&nowhere, &twin, arguments, span));
        };
        let twin = self.members.optional_twin(twin);
        let own = self.call_twin(&nowhere, &twin, arguments, span);
        Ok(self.operation(quote!(#own), "or_library", quote!(#[inline(always)] |__cx| { #code #library }), span))
    }

    /// The value of a function of std or the runtime, with the proof that it is the one called.
    fn library_call(&mut self, name: &Ident, identity: &Ident, result: &Ident, operands: &[Ident]) -> Option<Ident> {
        let (call, span) = (quote!(__sp::Pair(#identity, #result)), name.span());
        let (proof, operation, operand) = match (name.to_string().as_str(), operands) {
            ("default", []) => return Some(self.operation(call, "default_value", quote!(), span)),
            ("new", []) => return Some(self.operation(call, "empty_value", quote!(), span)),
            ("all", []) => return Some(self.operation(call, "all_ids", quote!(), span)),
            ("new", [index]) => ("prove_new", "new_id", index),
            ("from", [operand]) => ("prove_from", "converted", operand),
            _ => return None,
        };
        self.operation(quote!(__sp::Pair(#call, #operand)), proof, quote!(), span);
        Some(self.pair(operand, operation, result, span))
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall, witness: Option<&Ident>) -> Lowered<Value> {
        if let Some(value) = self.consume(call, witness)? {
            return Ok(value);
        }
        let (receiver, span) = (prepare::receiver(call).1, call.method.span());
        let value = match (call.method.to_string().as_str(), &arguments(call)[..], witness) {
            (name, [first @ .., last], _) if self.is_closure(last) => return self.combinator(call, name, first, last),
            _ if call.turbofish.is_some() => {
                return unsupported(&call.method, format!("a call of `{}::<..>`", call.method));
            }
            ("clone", [], _) if !surroundings::declares_method(&call.method) => {
                let (copy, helper) = (self.read(receiver)?, self.members.receiver(&call.method));
                self.operation(quote!(#copy.place()), "prove_clone", quote!(#copy.place().probe().#helper()), span);
                copy
            }
            ("into", [], Some(witness)) => {
                let operand = self.read(receiver)?;
                self.pair(&operand, "converted", witness, span)
            }
            ("expect", [Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. })], _) => {
                let (present, payload) = self.unwrapped(receiver)?;
                self.emit(quote!(__cx.fault_if(!#present);));
                payload
            }
            ("then_some", [payload], _) => {
                let (condition, payload) = (self.scoped(|this| this.condition(receiver))?, self.kept(payload)?);
                self.operation(quote!(#payload), "some_if", quote!(#condition), span)
            }
            ("contains", [item], _) if matches!(ungrouped(receiver), Expr::Range(_)) => {
                let Expr::Range(range) = ungrouped(receiver) else { return unsupported(receiver, "this range") };
                let [start, end] =
                    [&range.start, &range.end].map(|end| end.as_ref().map(|end| self.read(end)).transpose());
                let (ends, item) = ([start?, end?], self.read(item)?);
                let inside = self.within(&item, ends, range.limits);
                return Ok(self.boolean(inside));
            }
            _ => self.helper_call(call)?,
        };
        Ok(Value::Val(value))
    }

    /// Whether an `Option` is `Some`, and its payload.
    pub(super) fn unwrapped(&mut self, option: &Expr) -> Lowered<(Ident, Ident)> {
        let value = self.read(option)?;
        let both = self.operation(quote!(#value), "unwrapped", quote!(), option.span());
        Ok((self.temporary(quote!(#both.0)), self.temporary(quote!(#both.1))))
    }

    pub(super) fn is_closure(&self, expr: &Expr) -> bool {
        match ungrouped(expr) {
            Expr::Path(path) => matches!(let_bound(self, path), Some(Binding::Closure(..))),
            Expr::Reference(reference) => self.is_closure(&reference.expr),
            other => matches!(other, Expr::Closure(_)),
        }
    }

    /// Writes a closure's body out, with its parameters bound to `arguments`.
    pub(super) fn apply(&mut self, function: &Expr, arguments: Vec<Value>) -> Lowered<Value> {
        let (closure, scope) = match witnessed(function).1 {
            Expr::Closure(closure) if closure.capture.is_none() || !may_change_something(&closure.body) => {
                (closure.clone(), self.scope.clone())
            }
            Expr::Reference(reference) => return self.apply(&reference.expr, arguments),
            Expr::Path(path) => match self.variable_named(path) {
                Some(Binding::Closure(closure, scope)) => (closure, scope),
                _ => return unsupported(function, "a function where only a closure is lowered"),
            },
            _ => return unsupported(function, "this kind of closure"),
        };
        let outer = (
            std::mem::replace(&mut self.scope, scope),
            std::mem::take(&mut self.loops),
            std::mem::take(&mut self.can_return),
        );
        closure.inputs.iter().zip(arguments).try_for_each(|(pattern, argument)| self.bind(pattern, argument))?;
        let result = self.value(&closure.body)?;
        if let syn::ReturnType::Type(_, declared) = &closure.output {
            let subject = self.subject_of(result.clone(), declared.span())?;
            self.prove_type(declared, &subject);
        }
        (self.scope, self.loops, self.can_return) = outer;
        Ok(result)
    }

    /// The variables as a closure that is made here sees them later. A `move` closure has copies.
    pub(super) fn captured(&mut self, function: &Expr) -> Scope {
        let mut scope = self.scope.clone();
        match ungrouped(function) {
            Expr::Reference(reference) => return self.captured(&reference.expr),
            Expr::Closure(closure) if closure.capture.is_some() => {
                for (_, binding) in &mut scope {
                    if let Binding::Variable(place @ Place { writable: true, .. }) = binding {
                        let value = self.load(place, closure.span());
                        *place = self.hold(&value, false);
                    }
                }
            }
            _ => {}
        }
        scope
    }

    /// A closure's result as a mask.
    pub(super) fn passes(&mut self, test: &Expr, item: Value) -> Lowered<Ident> {
        let result = self.apply(test, vec![item])?;
        self.mask(result, test.span())
    }

    /// A method of `Option` whose last argument is a closure.
    fn combinator(&mut self, call: &ExprMethodCall, name: &str, first: &[&Expr], closure: &Expr) -> Lowered<Value> {
        let span = call.method.span();
        if !["is_some_and", "is_none_or", "filter", "map", "and_then", "map_or"].contains(&name) {
            return unsupported(&call.method, format!("a closure that is passed to `{name}`"));
        }
        let (present, payload) = self.unwrapped(&call.receiver)?;
        let item = Value::Val(payload.clone());
        let option = |this: &mut Self, payload: Ident, mask: TokenStream| {
            Value::Val(this.operation(quote!(#payload), "some_if", mask, span))
        };
        if let ("map_or", [otherwise]) = (name, first) {
            let (otherwise, mut merged) = (self.value(otherwise)?, Merged::default());
            self.arm(&mut merged, quote!(#present), span, |this| this.apply(closure, vec![item]))?;
            self.arm(&mut merged, quote!(!#present), span, |_| Ok(otherwise))?;
            return Ok(self.merged(merged, span));
        }
        if name == "map" || name == "and_then" {
            let result = self.under(quote!(#present), |this| this.apply(closure, vec![item]))?;
            let result = self.owned(result, span)?;
            if name == "map" {
                return Ok(option(self, result, quote!(#present)));
            }
            let both = self.operation(quote!(#result), "unwrapped", quote!(), span);
            let inner = self.temporary(quote!(#both.1));
            return Ok(option(self, inner, quote!(#present & #both.0)));
        }
        let passed = self.under(quote!(#present), |this| this.passes(closure, item))?;
        Ok(match name {
            "is_some_and" => self.boolean(quote!(#present & #passed)),
            "is_none_or" => self.boolean(quote!(!#present | #passed)),
            _ => option(self, payload, quote!(#present & #passed)),
        })
    }

    /// A method whose twin the runtime or another use of the macro supplies.
    fn helper_call(&mut self, call: &ExprMethodCall) -> Lowered<Ident> {
        let ((written, receiver), span) = (prepare::receiver(call), call.method.span());
        let (receiver, arguments) = (self.place(receiver)?, arguments(call));
        let at_risk = receiver.writable && arguments.iter().copied().any(may_change_something);
        let before = at_risk.then(|| self.load(&receiver, span));
        let mut widened = |argument: &Expr| self.read(argument).map(|value| self.widened(&value, argument.span()));
        let arguments = arguments.into_iter().map(&mut widened).collect::<Lowered<Vec<_>>>()?;
        // Rust copies a `self` that is taken by value before it runs the arguments, but a twin reads it afterwards.
        if let Some(before) = before {
            let after = self.load(&receiver, span);
            let same = self.pair(&before, "equal", &after, span);
            self.emit(quote!(__cx.escape_if(!#same);));
        }
        self.prove_slice_method(&receiver.at, call);
        if let Some(written) = written {
            self.prove_helper(&receiver, written, call);
        }
        let twin = self.members.twin(names::method_twin(&call.method), &call.method);
        Ok(self.call_twin(&receiver, &twin, quote!((#(#arguments,)*)), span))
    }

    fn call_twin(
        &mut self,
        Place { words, at, .. }: &Place,
        twin: &Ident,
        arguments: TokenStream,
        span: Span,
    ) -> Ident {
        self.operation(quote!(#at.probe()), &twin.to_string(), quote!(&mut #words, #at.offset, #arguments), span)
    }
}

/// The arguments of a call, without the witnesses of proofs.
fn arguments(call: &ExprMethodCall) -> Vec<&Expr> {
    call.args.iter().map(|argument| passed_through(argument).1).collect()
}

/// Whether an expression has any syntax that can change a variable or the state.
pub(super) fn may_change_something(expr: &Expr) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            let expr = witnessed(passed_through(expr).1).1;
            self.0 |= match expr {
                Expr::MethodCall(_) | Expr::Assign(_) => true,
                Expr::Call(call) => {
                    matches!(witnessed(&call.func).1, Expr::Path(path) if !is_capitalised(&path.path.segments[0].ident))
                }
                Expr::Binary(binary) => overflow::is_assignment(binary.op),
                _ => false,
            };
            visit::visit_expr(self, expr);
        }
    }
    let mut finder = Finder(false);
    finder.visit_expr(expr);
    finder.0
}
