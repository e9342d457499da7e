//! Makes the compiler blame the user's code for a mistake that it finds in generated code.

use proc_macro2::{Delimiter, Group, Literal, Span, TokenStream};
use quote::{ToTokens, quote_spanned};

/// `value`, as an expression that is underlined from the first token of `original` to its last.
///
/// Spans cannot be joined on stable Rust, so this is `(value,).0` with one span at each end.
pub fn in_place_of(original: &impl ToTokens, value: impl ToTokens) -> TokenStream {
    let spans: Vec<Span> = original.to_token_stream().into_iter().map(|token| token.span()).collect();
    let [first, last] = [spans.first(), spans.last()].map(|span| span.copied().unwrap_or_else(Span::call_site));
    let mut tuple = Group::new(Delimiter::Parenthesis, quote_spanned!(first=> #value,));
    let mut field = Literal::usize_unsuffixed(0);
    tuple.set_span(first);
    field.set_span(last);
    quote_spanned!(last=> #tuple.#field)
}

/// `*reference`, as a place that is underlined as `original` is.
pub fn deref_in_place_of(original: &impl ToTokens, reference: impl ToTokens) -> TokenStream {
    let first = original.to_token_stream().into_iter().next().map_or_else(Span::call_site, |token| token.span());
    let reference = in_place_of(original, reference);
    quote_spanned!(first=> *#reference)
}
