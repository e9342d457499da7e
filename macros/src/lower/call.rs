//! Calls of functions, methods and closures.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;
use syn::spanned::Spanned;

use super::control::Merged;
use super::{Binding, Lowered, Lowerer, Place, Scope, Value, unsupported};
use crate::ir::{Callee, CalleeKind, Combinator, Expr, FunctionCall, MethodCall};
use crate::syntax::names;

/// The methods of sets that take another set.
const SET_TESTS: [&str; 3] = ["is_subset", "is_superset", "is_disjoint"];

impl Lowerer<'_> {
    /// A function of a type: a helper, or else one of the few that std and the runtime have. The spelling of the type
    /// tells nothing, as it may be an alias or a namesake, so the type of the result is asked for the twin.
    pub(super) fn function_call(&mut self, call: &FunctionCall) -> Lowered<Ident> {
        let FunctionCall { name, identity, result, .. } = call;
        let (span, arity) = (name.span(), call.arguments.len());
        let operands = call.arguments.iter().map(|argument| self.read(argument)).collect::<Lowered<Vec<_>>>()?;
        let widened = operands.iter().map(|operand| self.widened(operand, span));
        let arguments = quote!((#(#widened,)*));
        let (at, twin, arguments) = match call.is_through_self {
            true => (quote!(__sp::Place::<Self, __sp::Full>::WHOLE), names::function_twin(name, arity), arguments),
            false => (quote!(#result.place()), names::constructor_twin(name, arity), quote!((#identity, #arguments))),
        };
        let nowhere = Place { words: quote!([0; __V]), at: self.temporary(at), writable: false };
        let (library, code) = self.apart(|this| this.library_call(call, &operands));
        let twin = if library.is_some() { self.members.optional_twin(twin) } else { self.members.twin(twin, name) };
        let own = self.call_twin(&nowhere, &twin, arguments, span);
        let Some(library) = library else { return Ok(own) };
        Ok(self.operation(own, "or_library", quote!(#[inline(always)] |__cx| { #code #library }), span))
    }

    /// The value of a function of std or the runtime, with the proof that it is the one called.
    fn library_call(&mut self, call: &FunctionCall, operands: &[Ident]) -> Option<Ident> {
        let (identity, result, span) = (call.identity.as_ref()?, &call.result, call.name.span());
        let (proof, operation, operand) = match (call.name.to_string().as_str(), operands) {
            ("default", []) => return Some(self.pair(identity, "default_value", result, span)),
            ("new", []) => return Some(self.pair(identity, "empty_value", result, span)),
            ("all", []) => return Some(self.pair(identity, "all_ids", result, span)),
            ("new", [index]) => ("prove_new", "new_id", index),
            ("from", [operand]) => ("prove_from", "converted", operand),
            _ => return None,
        };
        self.pair(quote!(__sp::Pair(#identity, #result)), proof, operand, span);
        Some(self.pair(operand, operation, result, span))
    }

    pub(super) fn method_call(&mut self, call: &MethodCall) -> Lowered<Ident> {
        let (receiver, span) = (self.place(&call.receiver)?, call.name.span());
        let before = (receiver.writable && call.arguments_have_effects).then(|| self.load(&receiver, span));
        let (at, compares_sets) = (&receiver.at, SET_TESTS.iter().any(|test| call.name == test));
        let widened = |argument: &Expr| {
            let value = self.read(argument)?;
            let value = if compares_sets { self.temporary(quote!(#at.compared_with(#value))) } else { value };
            Ok(self.widened(&value, argument.outer))
        };
        let arguments = call.arguments.iter().map(widened).collect::<Lowered<Vec<_>>>()?;
        // Rust copies a `self` that is taken by value before it runs the arguments, but a twin reads it afterwards.
        if let Some(before) = before {
            let after = self.load(&receiver, span);
            let same = self.pair(before, "equal", &after, span);
            self.emit(quote!(__cx.escape_if(!#same);));
        }
        self.prove_slice_method(&receiver.at, call);
        self.prove_helper(&receiver.at, call);
        let twin = self.members.twin(names::method_twin(&call.name), &call.name);
        Ok(self.call_twin(&receiver, &twin, quote!((#(#arguments,)*)), span))
    }

    fn call_twin(&mut self, receiver: &Place, twin: &Ident, arguments: TokenStream, span: Span) -> Ident {
        let Place { words, at, .. } = receiver;
        self.operation(
            quote!(#at.probe()),
            &twin.to_string(),
            quote!(&mut #words, #at.offset, __nest, #arguments),
            span,
        )
    }

    /// Writes a closure's body out, with its parameters bound to `arguments`.
    pub(super) fn apply(&mut self, callee: &Callee, arguments: Vec<Value>) -> Lowered<Value> {
        let (closure, scope) = match &*callee.kind {
            CalleeKind::Opaque(unsupported) => return Err(unsupported.clone()),
            CalleeKind::Closure(closure) => (closure.clone(), self.scope.clone()),
            CalleeKind::Variable(name) => match self.variable(name)? {
                Binding::Closure(closure, scope) => (closure, scope),
                _ => return unsupported(name, "a function that is passed in place of a closure"),
            },
        };
        let outer = std::mem::replace(&mut self.scope, scope);
        closure.parameters.iter().zip(arguments).try_for_each(|(pattern, argument)| self.bind(pattern, argument))?;
        let result = self.value(&closure.body)?;
        if let Some(declared) = &closure.result {
            let subject = self.subject_of(result.clone(), declared.span())?;
            self.prove_type(declared, &subject);
        }
        self.scope = outer;
        Ok(result)
    }

    /// The variables as a closure that is made here sees them later. A `move` closure has copies.
    pub(super) fn captured(&mut self, callee: &Callee) -> Scope {
        let mut scope = self.scope.clone();
        if matches!(&*callee.kind, CalleeKind::Closure(closure) if closure.is_move) {
            for (_, binding) in &mut scope {
                if let Binding::Variable(place) = binding {
                    *place = self.unchanging(place.clone(), callee.span);
                }
            }
        }
        scope
    }

    /// A closure's result as a mask.
    pub(super) fn passes(&mut self, test: &Callee, item: Value) -> Lowered<Ident> {
        self.apply(test, vec![item]).and_then(|result| self.mask(result, test.outer))
    }

    /// Whether an `Option` is `Some`, and its payload.
    pub(super) fn unwrapped(&mut self, option: &Expr) -> Lowered<(Ident, Ident)> {
        let value = self.read(option)?;
        let both = self.operation(value, "unwrapped", quote!(), option.outer);
        Ok((self.temporary(quote!(#both.0)), self.temporary(quote!(#both.1))))
    }

    pub(super) fn combine(&mut self, option: &Expr, how: &Combinator, closure: &Callee, span: Span) -> Lowered<Value> {
        let (present, payload) = self.unwrapped(option)?;
        let item = Value::Val(payload.clone());
        let (payload, mask) = match how {
            Combinator::MapOr(otherwise) => {
                let (otherwise, mut merged) = (self.value(otherwise)?, Merged::Never);
                self.arm(&mut merged, quote!(#present), span, |this| this.apply(closure, vec![item]))?;
                self.arm(&mut merged, quote!(!#present), span, |_| Ok(otherwise))?;
                return Ok(self.merged(merged, span));
            }
            Combinator::Map | Combinator::AndThen => {
                let result = self.under(quote!(#present), |this| this.apply(closure, vec![item]))?;
                let result = self.owned(result, span)?;
                if let Combinator::Map = how {
                    (result, quote!(#present))
                } else {
                    let both = self.operation(result, "unwrapped", quote!(), span);
                    (self.temporary(quote!(#both.1)), quote!(#present & #both.0))
                }
            }
            Combinator::IsSomeAnd | Combinator::IsNoneOr | Combinator::Filter => {
                let passed = self.under(quote!(#present), |this| this.passes(closure, item))?;
                match how {
                    Combinator::IsSomeAnd => return Ok(self.boolean(quote!(#present & #passed))),
                    Combinator::IsNoneOr => return Ok(self.boolean(quote!(!#present | #passed))),
                    _ => (payload, quote!(#present & #passed)),
                }
            }
        };
        Ok(Value::Val(self.operation(payload, "some_if", mask, span)))
    }
}
