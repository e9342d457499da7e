//! Proofs that the method which Rust calls is the one that is lowered, and not a trait's of the same name.

use quote::{format_ident, quote};
use syn::{ExprMethodCall, Ident};

use super::prepare::passed_through;
use super::{Lowerer, Place};

/// The methods of the prelude's traits that a `#[protocol]` type may have: the runtime's test for the trait, unless
/// every type has it, how they take `self`, how many arguments follow, and their names.
const PRELUDE: [(Option<&str>, &str, usize, &str); 14] = [
    (None, "Shared", 0, "clone to_owned"),
    (None, "Shared", 1, "eq ne clone_into"),
    (None, "Unique", 1, "clone_from"),
    (None, "Value", 0, "try_into"),
    (Some("is_ord"), "Value", 1, "max min"),
    (Some("is_ord"), "Value", 2, "clamp"),
    (Some("is_ord"), "Shared", 1, "cmp"),
    (Some("is_partial_ord"), "Shared", 1, "partial_cmp lt le gt ge"),
    (Some("is_displayed"), "Shared", 0, "to_string"),
    (Some("is_iterator"), "Unique", 0, "next by_ref next_back"),
    (Some("is_iterator"), "Unique", 1, "nth nth_back"),
    (Some("is_iterator"), "Shared", 0, "len size_hint"),
    (Some("is_iterator"), "Value", 0, "count last max min sum product collect rev cycle fuse enumerate peekable"),
    (Some("is_iterator"), "Value", 1, "take skip step_by chain zip"),
];

/// The methods that an array has only as a slice, which any trait on the array comes before.
const OF_SLICES: [(&str, usize, &str); 6] = [
    ("len", 0, "Shared"),
    ("is_empty", 0, "Shared"),
    ("iter", 0, "Shared"),
    ("contains", 1, "Shared"),
    ("iter_mut", 0, "Unique"),
    ("fill", 1, "Unique"),
];

/// The test for the prelude's trait that has such a method, and how that takes `self`.
pub fn in_prelude(name: &Ident, arguments: usize) -> Option<(Option<&'static str>, &'static str)> {
    let has = |names: &str| names.split(' ').any(|known| name == known);
    PRELUDE.into_iter().find(|&(.., count, names)| count == arguments && has(names)).map(|(test, by, ..)| (test, by))
}

/// How the method of slices that a call may be of takes `self`.
pub(super) fn of_slices(call: &ExprMethodCall) -> Option<&'static str> {
    OF_SLICES.into_iter().find(|&(name, count, _)| call.method == name && call.args.len() == count).map(|(.., by)| by)
}

impl Lowerer<'_> {
    /// Gives up if the receiver at `at` is an array, and a trait in scope gives it this method.
    pub(super) fn prove_slice_method(&mut self, at: &Ident, call: &ExprMethodCall) {
        let Some(by) = of_slices(call) else { return };
        let (probe, array) = (format_ident!("{by}Probe"), format_ident!("{}_array", by.to_lowercase()));
        let (method, witnesses) = (&call.method, call.args.iter().filter_map(|argument| passed_through(argument).0));
        let result = quote!({
            use __sp::#probe as _;
            __sp::Witness::of_result(|| { #at.#array().#method(#(#witnesses.never()),*) })
        });
        let result = self.temporary(result);
        self.operation(quote!(#result), "prove_of_slices", quote!(), method.span());
    }

    /// Gives up if the call may be of a trait in the prelude, though the receiver has a helper of that name.
    pub(super) fn prove_helper(&mut self, Place { at, .. }: &Place, receiver: &Ident, call: &ExprMethodCall) {
        let Some((test, by)) = in_prelude(&call.method, call.args.len()) else { return };
        let (helper, by) = (self.members.receiver(&call.method), format_ident!("{by}"));
        let has_trait = test.map(|test| format_ident!("{test}")).map_or(quote!(true), |test| quote!(#at.#test()));
        let rest = quote!(#at.probe().#helper(), #has_trait, __sp::Receiver::#by);
        self.operation(quote!(__sp::Pair(#at, #receiver)), "prove_helper", rest, call.method.span());
    }
}
