//! Keeps the compiler from calling a parameter unused. A guard, a `#[from]` and a body each become a function of their
//! own, and each may need only some of the parameters. An `#[allow]` would not do, as a crate may forbid the lint.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::{Ident, Pat, PatIdent, Stmt, parse_quote};

use super::walk;

/// Statements that use every variable of some patterns, and do nothing.
pub fn of_all<'a>(patterns: impl IntoIterator<Item = &'a Pat>) -> Vec<Stmt> {
    let statement = |PatIdent { mutability, by_ref, ident, .. }: &PatIdent| {
        let mutability = mutability.filter(|_| by_ref.is_none()).map(|_| quote!(mut));
        parse_quote!(let _ = &#mutability #ident;)
    };
    variables(patterns).map(statement).collect()
}

/// Statements that use those variables of some patterns that `code` names.
pub fn of_those_in<'a>(code: &TokenStream, patterns: impl IntoIterator<Item = &'a Pat>) -> Vec<Stmt> {
    let tokens = walk::tokens(code);
    let is_named = |name: &&Ident| {
        tokens.iter().any(|token| match token {
            TokenTree::Ident(ident) => ident == *name,
            other => other.to_string().contains(&format!("{{{name}")),
        })
    };
    variables(patterns).map(|it| &it.ident).filter(is_named).map(|name| parse_quote!(let _ = &#name;)).collect()
}

/// Those that the lint may be about.
fn variables<'a>(patterns: impl IntoIterator<Item = &'a Pat>) -> impl Iterator<Item = &'a PatIdent> {
    patterns.into_iter().flat_map(walk::lone_names).filter(|variable| !variable.ident.to_string().starts_with('_'))
}
