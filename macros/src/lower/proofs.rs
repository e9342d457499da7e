//! Proofs that code means what it is spelled as. Where one fails for the types at hand, the method falls back.

use proc_macro2::Span;
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Ident, Type};

use super::pattern::Subject;
use super::{Lowerer, Place};
use crate::ir::MethodCall;
use crate::ir::erase::erased;
use crate::syntax::std_methods::{in_prelude, of_slices};
use crate::syntax::walk::mentions;

impl Lowerer<'_> {
    /// Gives up if the receiver at `at` is an array, and a trait in scope gives it this method.
    pub(super) fn prove_slice_method(&mut self, at: &Ident, call: &MethodCall) {
        let MethodCall { name, arguments, argument_witnesses, .. } = call;
        let Some(by) = of_slices(name, arguments.len()) else { return };
        let (probe, array) = (format_ident!("{by}Probe"), format_ident!("{}_array", by.to_lowercase()));
        let result = self.temporary(quote!({
            use __sp::#probe as _;
            __sp::Witness::of_result(|| { #at.#array().#name(#(#argument_witnesses.never()),*) })
        }));
        self.operation(result, "prove_of_slices", quote!(), name.span());
    }

    /// Gives up if the call may be of a trait in the prelude, though the receiver at `at` has a helper of that name.
    pub(super) fn prove_helper(&mut self, at: &Ident, call: &MethodCall) {
        let Some(((test, by), receiver)) =
            in_prelude(&call.name, call.arguments.len()).zip(call.receiver_witness.as_ref())
        else {
            return;
        };
        let (helper, by) = (self.members.receiver(&call.name), format_ident!("{by}"));
        let has_trait = test.map(|test| format_ident!("{test}")).map_or(quote!(true), |test| quote!(#at.#test()));
        let arguments = quote!(#at.probe().#helper(), #has_trait, __sp::Receiver::#by);
        self.operation(quote!(__sp::Pair(#at, #receiver)), "prove_helper", arguments, call.name.span());
    }

    /// Gives up unless `clone` on this value makes a plain copy of it.
    pub(super) fn prove_clone(&mut self, value: &Ident, span: Span) {
        let helper = self.members.receiver(&Ident::new("clone", span));
        self.operation(quote!(#value.place()), "prove_clone", quote!(#value.place().probe().#helper()), span);
    }

    /// Gives up if a reference was coerced to the type that is declared for it, as `Deref` allows.
    pub(super) fn prove_type(&mut self, declared: &Type, subject: &Subject) {
        match (declared, subject) {
            (Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }), _)
            | (Type::Reference(syn::TypeReference { elem, .. }), Subject::Parts(_)) => self.prove_type(elem, subject),
            (Type::Tuple(types), Subject::Parts(parts)) => {
                types.elems.iter().zip(parts).for_each(|(declared, part)| self.prove_type(declared, part));
            }
            (_, Subject::At { place: Place { at, .. }, .. }) => {
                let target = if let Type::Reference(reference) = declared { &reference.elem } else { declared };
                let (is_dyn, span) = (mentions(target, &["dyn"]), declared.span());
                match erased(target).ok().filter(|_| !mentions(target, &["_"])) {
                    Some(target) => self.generic(at, "prove_type", quote!(#target, __V), span),
                    None => self.operation(at, "prove_uncoerced", quote!(#is_dyn | #at.has_deref()), span),
                };
            }
            (_, Subject::Parts(_)) => {}
        }
    }
}
