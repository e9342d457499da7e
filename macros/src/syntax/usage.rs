//! Keeps the compiler from calling a parameter unused. A guard, a `#[from]` and a body each become a function of their
//! own, and each may need only some of the parameters. An `#[allow]` would not do, as a crate may forbid the lint.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::visit::{self, Visit};
use syn::{Ident, Pat, PatIdent, Stmt, parse_quote};

/// Statements that use every variable of some patterns, and do nothing.
pub fn of_all<'a>(patterns: impl IntoIterator<Item = &'a Pat>) -> Vec<Stmt> {
    let statement = |PatIdent { mutability, by_ref, ident, .. }: &PatIdent| {
        let mutability = mutability.filter(|_| by_ref.is_none()).map(|_| quote!(mut));
        parse_quote!(let _ = &#mutability #ident;)
    };
    variables(patterns).into_iter().map(statement).collect()
}

/// Statements that use those variables of some patterns that `code` names.
pub fn of_those_in<'a>(code: &TokenStream, patterns: impl IntoIterator<Item = &'a Pat>) -> Vec<Stmt> {
    let names = variables(patterns).into_iter().map(|variable| &variable.ident);
    names.filter(|name| mentions(code.clone(), name)).map(|name| parse_quote!(let _ = &#name;)).collect()
}

/// Those that the lint may be about.
fn variables<'a>(patterns: impl IntoIterator<Item = &'a Pat>) -> Vec<&'a PatIdent> {
    struct Variables<'a>(Vec<&'a PatIdent>);
    impl<'a> Visit<'a> for Variables<'a> {
        fn visit_pat_ident(&mut self, variable: &'a PatIdent) {
            if !variable.ident.to_string().starts_with('_') {
                self.0.push(variable);
            }
            visit::visit_pat_ident(self, variable);
        }
    }
    let mut found = Variables(Vec::new());
    patterns.into_iter().for_each(|pattern| found.visit_pat(pattern));
    found.0
}

fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Literal(text) => text.to_string().contains(&format!("{{{name}")),
        TokenTree::Punct(_) => false,
    })
}
