//! The fields, variants and methods that lowered code names, each with a last resort for types that lack it.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Ident, Member};

use crate::ir::Unsupported;
use crate::syntax::names;

/// A trait for all types. Method lookup prefers an inherent method, so it applies only where nothing else does.
#[derive(Default)]
pub struct Members(BTreeMap<String, TokenStream>);

impl Members {
    pub(super) fn field(&mut self, variant: Option<&Ident>, member: &Member) -> Ident {
        let name = names::field(variant, member);
        self.add(name, quote!((&self) -> __sp::Member<__sp::Unknown, __sp::Unknown> { __sp::Member::MISSING }))
    }

    pub(super) fn tag(&mut self, variant: Option<&Ident>) -> Ident {
        self.add_absent(names::tag(variant), quote!(__sp::Tag))
    }

    pub(super) fn receiver(&mut self, method: &Ident) -> Ident {
        self.add_absent(names::receiver_of(method), quote!(__sp::Receiver))
    }

    /// `name` is the name of the twin of `called`.
    pub(super) fn twin(&mut self, name: Ident, called: &Ident) -> Ident {
        let reason = Unsupported::unknown_call(called).reason;
        self.add_twin(name, quote!(__sp::Lost<__V> { __cx.give_up_on::<Self>(#reason) }))
    }

    /// `twin`, for a function that std or the runtime may have instead.
    pub(super) fn optional_twin(&mut self, name: Ident) -> Ident {
        self.add_twin(name, quote!(__sp::NoTwin { __sp::NoTwin }))
    }

    fn add_absent(&mut self, name: Ident, ty: TokenStream) -> Ident {
        self.add(name, quote!((&self) -> ::core::option::Option<#ty> { ::core::option::Option::None }))
    }

    fn add_twin(&mut self, name: Ident, result_and_body: TokenStream) -> Ident {
        let rest = quote! {
            <const __V: ::core::primitive::usize, const __W: ::core::primitive::usize>(
                &self,
                __cx: &mut __sp::Cx<__V>,
                _: &mut [::core::primitive::u64; __W],
                _: __sp::Offset,
                _: impl __sp::Nest,
                _: impl ::core::marker::Sized,
            ) -> #result_and_body
        };
        self.add(name, rest)
    }

    fn add(&mut self, name: Ident, rest: TokenStream) -> Ident {
        self.0.insert(name.to_string(), quote!(#[inline(always)] #[track_caller] fn #name #rest));
        name
    }
}

impl ToTokens for Members {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let methods = self.0.values();
        tokens.extend(quote! {
            trait __Missing { #(#methods)* }
            impl<__T: ?::core::marker::Sized> __Missing for __T {}
        });
    }
}
