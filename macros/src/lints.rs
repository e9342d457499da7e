//! Keeps lints out of generated code.
//!
//! A crate may forbid any lint, and an `#[allow]` is then an error. So generated code allows none of the compiler's but
//! those that the user's code allows, and must give no cause for one. The compiler passes over tokens that are the
//! macro's own, and says once what it finds both in a method and in a copy of it. Clippy's lints are
//! too many for that, so `hidden_scope` allows them all.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, Meta};

/// The attributes that lower the level of a lint, for a copy of the code that they are on.
pub fn relaxed<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> TokenStream {
    let copy = |attribute: &Attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("warn") => Some(quote!(#[#list])),
        // The copy need not fulfil an expectation.
        Meta::List(syn::MetaList { path, tokens, .. }) if path.is_ident("allow") || path.is_ident("expect") => {
            Some(quote!(#[allow(#tokens)]))
        }
        _ => None,
    };
    attributes.into_iter().filter_map(copy).collect()
}

/// Makes the name of each generated function the macro's own, so that its spelling is not held against the user.
pub fn disown_function_names(tokens: TokenStream) -> TokenStream {
    let mut follows_fn = false;
    let disown = |mut token: TokenTree| {
        match &mut token {
            TokenTree::Ident(name) if follows_fn && name.to_string().starts_with("__") => {
                name.set_span(Span::call_site())
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                let span = group.span();
                *group = Group::new(group.delimiter(), disown_function_names(group.stream()));
                group.set_span(span);
            }
            _ => {}
        }
        follows_fn = matches!(&token, TokenTree::Ident(word) if word == "fn");
        token
    };
    tokens.into_iter().map(disown).collect()
}
