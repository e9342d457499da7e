//! Keeps lints out of generated code.
//!
//! A crate may forbid any lint, and an `#[allow]` is then an error. So generated code allows only what the user's code
//! allows, and must give no cause for a lint. The compiler passes over tokens that are the macro's own, and says once
//! what it finds both in a method and in a copy of it. Clippy has too many lints for that, so it is shown no lowered
//! code: under `cfg(clippy)`, every method falls back to plain Rust.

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

/// A generated function that holds code of the user's. Clippy gets a copy whose punctuation is the macro's own, and so
/// passes over its expressions. Names keep their spans, which decide what they mean.
pub fn hidden_from_clippy(function: TokenStream) -> TokenStream {
    fn disown(tokens: TokenStream) -> TokenStream {
        let disown_one = |mut token: TokenTree| {
            let span = token.span().resolved_at(Span::call_site());
            match &token {
                TokenTree::Group(group) => token = Group::new(group.delimiter(), disown(group.stream())).into(),
                TokenTree::Ident(word) if word == "fn" => {}
                TokenTree::Punct(_) => {}
                TokenTree::Ident(_) | TokenTree::Literal(_) => return token,
            }
            token.set_span(span);
            token
        };
        tokens.into_iter().map(disown_one).collect()
    }
    let disowned = disown(function.clone());
    quote!(#[cfg(clippy)] #disowned #[cfg(not(clippy))] #function)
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
