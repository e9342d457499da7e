//! The macros of std whose tokens are understood.

use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Macro, Pat, Token, parse_quote_spanned};

use super::names::path_end;
use super::surroundings;

/// Macros of std whose operands are expressions with commas between them.
const LIST_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne panic unreachable \
    todo unimplemented format print println eprint eprintln dbg vec";

/// The operands of `matches!`.
pub struct Matches {
    pub value: Expr,
    pub pattern: Pat,
    pub guard: Option<Expr>,
}

impl Parse for Matches {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (value, _, pattern) =
            (input.parse()?, input.parse::<Token![,]>()?, Pat::parse_multi_with_leading_vert(input)?);
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Matches { value, pattern, guard })
    }
}

/// The expressions in a macro of std, or `None` for a macro that may do anything with its tokens.
pub fn operands(call: &Macro) -> Option<Vec<Expr>> {
    let name = path_end(&call.path).1;
    if !surroundings::is_macro_of_std(&call.path) {
        return None;
    } else if name == "matches" {
        let Matches { value, guard, .. } = call.parse_body().ok()?;
        return Some([value].into_iter().chain(guard).collect());
    }
    LIST_MACROS.split(' ').find(|known| name == known)?;
    let repeat = |input: ParseStream<'_>| Punctuated::<Expr, Token![;]>::parse_separated_nonempty(input);
    let list = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    list.map(Vec::from_iter).or_else(|_| call.parse_body_with(repeat).map(Vec::from_iter)).ok()
}

/// A macro of std as plain syntax, where every panic is a bare `panic!()`. The plain method gives the message.
pub fn expanded(call: &Macro) -> Option<Expr> {
    let (name, span) = (path_end(&call.path).1.to_string(), call.path.span());
    let panic: Expr = parse_quote_spanned!(span=> ::core::panic!());
    if name == "matches" {
        let Matches { value, pattern, guard } = call.parse_body().ok()?;
        let (value, guard) = (quote!((#value)), guard.into_iter());
        return Some(parse_quote_spanned!(span=> (match #value { #pattern #(if #guard)* => true, _ => false })));
    } else if ["panic", "unreachable", "todo", "unimplemented"].contains(&name.as_str()) {
        return Some(panic);
    }
    let operands = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
    let failed: Expr = match (name.strip_prefix("debug_").unwrap_or(&name), &Vec::from_iter(operands)[..]) {
        ("assert", [condition, ..]) => parse_quote_spanned!(span=> !(#condition)),
        ("assert_eq", [left, right, ..]) => parse_quote_spanned!(span=> (#left) != (#right)),
        ("assert_ne", [left, right, ..]) => parse_quote_spanned!(span=> (#left) == (#right)),
        _ => return None,
    };
    let enabled = name.starts_with("debug_").then(|| quote!(::core::cfg!(debug_assertions) &&));
    Some(parse_quote_spanned!(span=> if #enabled #failed { #panic }))
}
