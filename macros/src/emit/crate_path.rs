//! Generated code is written with `::statepack`. This last pass gives it the path that the user's crate has.

use proc_macro2::{Group, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Path;

const NAME: &str = "statepack";

/// The keywords that may come just before a path. Any other word before `::` is a part of the path.
const KEYWORDS: [&str; 13] =
    ["as", "break", "const", "dyn", "else", "for", "if", "impl", "in", "match", "mut", "return", "use"];

pub fn apply(tokens: TokenStream, given: Option<&Path>) -> TokenStream {
    match given {
        Some(path) => replace(tokens, &path.to_token_stream()),
        // The absolute path is best where there is one, as no name of the user's can hide it.
        None if is_a_dependency() => tokens,
        // The prelude exports the crate under its name, however the prelude was reached.
        None => replace(tokens, &quote!(statepack)),
    }
}

/// Whether the compiler that runs this macro was given `--extern statepack=..`.
fn is_a_dependency() -> bool {
    let prefix = format!("{NAME}=");
    std::env::args_os().any(|argument| argument.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

fn replace(tokens: TokenStream, path: &TokenStream) -> TokenStream {
    let mut replaced = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), replace(group.stream(), path));
                inner.set_span(group.span());
                replaced.push(inner.into());
            }
            TokenTree::Ident(name) if name == NAME && ends_with_root(&replaced) => {
                replaced.truncate(replaced.len() - 2);
                replaced.extend(path.clone());
            }
            other => replaced.push(other),
        }
    }
    replaced.into_iter().collect()
}

/// Whether the last tokens are a `::` that starts a path.
fn ends_with_root(tokens: &[TokenTree]) -> bool {
    let [before @ .., TokenTree::Punct(first), TokenTree::Punct(second)] = tokens else { return false };
    let continues = matches!(before.last(), Some(TokenTree::Ident(word)) if !KEYWORDS.iter().any(|it| word == it));
    (first.as_char(), first.spacing(), second.as_char()) == (':', Spacing::Joint, ':') && !continues
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_that_starts_with_the_crate_is_replaced() {
        let tokens = quote!(f(<T as ::statepack::A>::B, x: ::statepack::C, other::statepack::D, y: statepack::E));
        let expected = quote!(f(<T as a::b::A>::B, x: a::b::C, other::statepack::D, y: statepack::E));
        assert_eq!(replace(tokens, &quote!(a::b)).to_string(), expected.to_string());
    }
}
