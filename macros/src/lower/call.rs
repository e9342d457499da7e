//! Calls of functions, methods and closures.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ExprCall, ExprMethodCall, Ident, Lit, Token};

use super::control::Merged;
use super::place::let_bound;
use super::prepare::witnessed;
use super::{Binding, Lowered, Lowerer, Place, Value, unsupported};
use crate::names::{self, is_capitalised, is_integer_type, path_end};
use crate::range::ungrouped;

type Arguments = Punctuated<Expr, Token![,]>;

impl Lowerer<'_> {
    /// `whole` is the call within its witness.
    pub(super) fn call(&mut self, call: &ExprCall, whole: &Expr, witness: Option<&Ident>) -> Lowered<Value> {
        let Expr::Path(callee @ syn::ExprPath { qself: None, .. }) = ungrouped(&call.func) else {
            return unsupported(&call.func, "a call of this kind of function");
        };
        if let_bound(self, callee).is_some() {
            let arguments = call.args.iter().map(|argument| self.value(argument)).collect::<Lowered<_>>()?;
            return self.apply(&call.func, arguments);
        }
        let (owner, name) = path_end(&callee.path);
        let is = |names: &[&str]| owner.is_some_and(|owner| names.iter().any(|name| owner == name));
        let (arguments, span) = (Vec::from_iter(&call.args), name.span());
        let value = match (name.to_string().as_str(), &arguments[..], witness, owner) {
            (_, [payload], ..) if names::is_some(&callee.path) => {
                let payload = self.kept(payload)?;
                self.operation(quote!(#payload), "some", quote!(), span)
            }
            (_, _, Some(witness), _) if is_capitalised(name) => {
                self.construct(&callee.path, witness, call.args.iter().enumerate().map(|(k, field)| (k.into(), field)))?
            }
            ("default", [], Some(_), _) => self.constant(whole, "lift_default", span),
            ("new", [], Some(_), _) if is(&["Set", "Fifo", "Bag"]) => self.constant(whole, "lift_default", span),
            ("new", [index], Some(witness), _) if is(&["Id"]) => {
                let index = self.read(index)?;
                self.pair(&index, "new_id", witness, span)
            }
            ("from", [operand], Some(witness), Some(owner)) if is_integer_type(owner) => {
                let operand = self.read(operand)?;
                self.pair(&operand, "converted", witness, span)
            }
            (_, _, Some(witness), Some(owner)) if is_capitalised(owner) => {
                let (at, twin) = match owner == "Self" {
                    true => (quote!(__sp::Place::<Self, __sp::Full>::WHOLE), names::function_twin(name)),
                    false => (quote!(#witness.place()), names::constructor_twin(owner, name)),
                };
                let nowhere = Place { words: quote!([0; __V]), at: self.temporary(at), writable: false };
                let arguments = self.arguments(&call.args)?;
                self.call_twin(&nowhere, twin, name, arguments)
            }
            _ => return unsupported(callee, format!("a call of the function `{name}`")),
        };
        Ok(Value::Val(value))
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall, witness: Option<&Ident>) -> Lowered<Value> {
        if let Some(value) = self.consume(call, witness)? {
            return Ok(value);
        }
        let (receiver, span) = (&*call.receiver, call.method.span());
        let value = match (call.method.to_string().as_str(), &Vec::from_iter(&call.args)[..], witness) {
            (name, [first @ .., last], _) if self.is_closure(last) => return self.combinator(call, name, first, last),
            _ if call.turbofish.is_some() => {
                return unsupported(&call.method, format!("a call of `{}::<..>`", call.method));
            }
            ("clone", [], _) => self.read(receiver)?,
            ("into", [], Some(witness)) => {
                let operand = self.read(receiver)?;
                self.pair(&operand, "converted", witness, span)
            }
            ("expect", [Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. })], _) => {
                let (present, payload) = self.unwrapped(receiver)?;
                self.emit(quote!(__cx.escape_if(!#present);));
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
        (self.scope, self.loops, self.can_return) = outer;
        Ok(result)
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
        let (receiver, span) = (self.place(&call.receiver)?, call.method.span());
        let at_risk = receiver.writable && call.args.iter().any(may_change_something);
        let before = at_risk.then(|| self.load(&receiver, span));
        let arguments = self.arguments(&call.args)?;
        // Rust copies a `self` that is taken by value before it runs the arguments, but a twin reads it afterwards.
        if let Some(before) = before {
            let after = self.load(&receiver, span);
            let same = self.pair(&before, "equal", &after, span);
            self.emit(quote!(__cx.escape_if(!#same);));
        }
        Ok(self.call_twin(&receiver, names::method_twin(&call.method), &call.method, arguments))
    }

    fn arguments(&mut self, arguments: &Arguments) -> Lowered<Vec<Ident>> {
        arguments
            .iter()
            .map(|argument| self.read(argument).map(|value| self.widened(&value, argument.span())))
            .collect()
    }

    fn call_twin(
        &mut self,
        Place { words, at, .. }: &Place,
        twin: Ident,
        called: &Ident,
        arguments: Vec<Ident>,
    ) -> Ident {
        let twin = self.members.twin(twin, called);
        let rest = quote!(&mut #words, #at.offset, (#(#arguments,)*));
        self.operation(quote!(#at.probe()), &twin.to_string(), rest, called.span())
    }
}

/// Whether an expression has any syntax that can change a variable or the state.
fn may_change_something(expr: &Expr) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            let expr = witnessed(expr).1;
            self.0 |= match expr {
                Expr::MethodCall(_) | Expr::Assign(_) => true,
                Expr::Call(call) => {
                    matches!(&*call.func, Expr::Path(path) if !is_capitalised(&path.path.segments[0].ident))
                }
                Expr::Binary(syn::ExprBinary { op, .. }) => {
                    let symbol = quote!(#op).to_string();
                    symbol.ends_with('=') && !["==", "!=", "<=", ">="].contains(&symbol.as_str())
                }
                _ => false,
            };
            visit::visit_expr(self, expr);
        }
    }
    let mut finder = Finder(false);
    finder.visit_expr(expr);
    finder.0
}
