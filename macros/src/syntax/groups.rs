//! Keeps the grouping of the fragments that a `macro_rules!` passes on.
//!
//! A fragment such as `$x:expr` arrives between invisible delimiters, which the compiler ignores once a procedural
//! macro has written them out again: `!$x` with `a || b` would become `!a || b`. So they are made parentheses.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::{Expr, Pat, Type};

use super::walk::literal;

/// The tokens, with parentheses around each fragment that its neighbours could pull apart.
pub fn made_visible(tokens: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let visible = |(position, token): (usize, &TokenTree)| {
        let group = match token {
            TokenTree::Group(group) if has_fragment(group) => group,
            other => return other.clone(),
        };
        let inner = made_visible(group.stream());
        let (delimiter, span) = match group.delimiter() {
            Delimiter::None if needs_parentheses(&inner, &tokens[..position], &tokens[position + 1..]) => {
                // Parentheses that belong to this macro draw no lint.
                (Delimiter::Parenthesis, Span::mixed_site().located_at(group.span()))
            }
            delimiter => (delimiter, group.span()),
        };
        let mut group = Group::new(delimiter, inner);
        group.set_span(span);
        group.into()
    };
    tokens.iter().enumerate().map(visible).collect()
}

/// A group that is built again loses the spans of its two ends, so that is done only where a fragment may change.
fn has_fragment(group: &Group) -> bool {
    group.delimiter() == Delimiter::None
        || group.stream().into_iter().any(|token| matches!(token, TokenTree::Group(inner) if has_fragment(&inner)))
}

fn needs_parentheses(fragment: &TokenStream, before: &[TokenTree], after: &[TokenTree]) -> bool {
    let is = |token: Option<&TokenTree>, any: &str| matches!(token, Some(TokenTree::Punct(it)) if any.contains(it.as_char()));
    let (previous, next) = (before.last(), after.first());
    if (previous.is_none() || is(previous, ",;")) && (next.is_none() || is(next, ",;")) {
        return false;
    }
    if let Ok(expr) = syn::parse2::<Expr>(fragment.clone()) {
        let has_braces = || fragment.clone().into_iter().any(|token| is_group(&token, Delimiter::Brace));
        return match &expr {
            // A negative literal may end a range pattern, where parentheses are not allowed.
            Expr::Unary(_) if literal(&expr).is_some() => is(next, ".") && !is(after.get(1), "."),
            Expr::Range(range) => range.start.is_some() || range.end.is_some(),
            Expr::Assign(_) | Expr::Binary(_) | Expr::Cast(_) | Expr::Closure(_) | Expr::Struct(_) => true,
            Expr::Break(_) | Expr::RawAddr(_) | Expr::Reference(_) | Expr::Return(_) | Expr::Unary(_) => true,
            Expr::Field(_) if next.is_some_and(|next| is_group(next, Delimiter::Parenthesis)) => true,
            // The braces of `Point { x }.x` would end the condition of an `if`.
            Expr::Field(_) | Expr::Index(_) | Expr::MethodCall(_) => has_braces(),
            _ => false,
        };
    }
    match Pat::parse_multi.parse2(fragment.clone()) {
        Ok(Pat::Or(_)) => true,
        Ok(Pat::Ident(_)) => is(previous, "&"),
        _ => matches!(syn::parse2(fragment.clone()), Ok(Type::TraitObject(_) | Type::ImplTrait(_))),
    }
}

fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}
