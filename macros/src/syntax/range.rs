//! `#[range(..)]`, and the marker types that carry a range to the runtime.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Error, Expr, ExprPath, Generics, Ident, RangeLimits, Type, UnOp, parse_quote};

use super::errors::Errors;
use super::walk::{literal, ungrouped};

/// The constants from `low` to `high`.
#[derive(Clone)]
pub struct Range {
    low: Expr,
    high: Expr,
    inclusive: bool,
    pub source: TokenStream,
}

/// The type that a range belongs to, whose generics and constants it may name.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub generics: &'a Generics,
    pub self_type: &'a Type,
}

impl Range {
    /// Removes the `#[range]` from some attributes, and parses it.
    pub fn take(attributes: &mut Vec<Attribute>, errors: &mut Errors) -> Option<Range> {
        let ranges: Vec<_> = attributes.extract_if(.., |attribute| attribute.path().is_ident("range")).collect();
        if let Some(second) = ranges.get(1) {
            errors.at(second, "a second #[range]: keep one, which applies to every integer in the type");
        }
        errors.keep(Self::parse(ranges.first()?))
    }

    /// The range that holds one constant.
    pub fn exactly(value: &Expr) -> Range {
        Range { low: value.clone(), high: value.clone(), inclusive: true, source: value.to_token_stream() }
    }

    fn parse(attribute: &Attribute) -> syn::Result<Range> {
        let Ok(Expr::Range(range)) = attribute.parse_args().map(|expr| ungrouped(&expr).clone()) else {
            return Err(Error::new_spanned(attribute, "expected a range, as in #[range(0..=4)] or #[range(0..N)]"));
        };
        let (Some(low), Some(high)) = (&range.start, &range.end) else {
            return Err(Error::new_spanned(range, "a range needs both ends, as in #[range(0..=4)]"));
        };
        let inclusive = matches!(range.limits, RangeLimits::Closed(_));
        let parsed = Range { low: *low.clone(), high: *high.clone(), inclusive, source: range.to_token_stream() };
        match parsed.literal_ends() {
            Some((low, high)) if high < low => Err(Error::new_spanned(
                range,
                "this range is empty: write the lowest value first, and `..=` to include the last",
            )),
            _ => Ok(parsed),
        }
    }

    fn literal_ends(&self) -> Option<(i128, i128)> {
        Some((literal(&self.low)?, literal(&self.high)? - i128::from(!self.inclusive)))
    }

    /// The marker type. One that needs declaring is called `name`, and added to `declarations`.
    pub fn marker(&self, owner: Owner<'_>, name: &Ident, declarations: &mut TokenStream) -> TokenStream {
        if let Some((low, high)) = self.literal_ends() {
            return quote!(__sp::Within<{ #low }, { #high }>);
        }
        let (parameters, arguments, _) = owner.generics.split_for_impl();
        let (low, high) = (exact(&self.low, owner), exact(&self.high, owner));
        let excluded = i128::from(!self.inclusive);
        declarations.extend(quote! {
            pub struct #name #parameters;
            impl #parameters __sp::Range for #name #arguments {
                const BOUNDS: __sp::Bounds = __sp::Bounds::Within { low: #low, high: #high - #excluded };
            }
        });
        quote!(#name #arguments)
    }
}

/// A constant as an `i128`, with its arithmetic done in that type so that `N - 1` cannot overflow.
fn exact(expr: &Expr, owner: Owner<'_>) -> TokenStream {
    match ungrouped(expr) {
        Expr::Binary(binary) if matches!(binary.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Shl(_)) => {
            let (left, op, right) = (exact(&binary.left, owner), binary.op, exact(&binary.right, owner));
            quote!((#left #op #right))
        }
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            let operand = exact(&unary.expr, owner);
            quote!((-#operand))
        }
        leaf => {
            let mut leaf = leaf.clone();
            NameSelf(owner.self_type).visit_expr_mut(&mut leaf);
            // The cast is the macro's own, or a lint would call it trivial.
            quote_spanned!(leaf.span().resolved_at(Span::call_site())=> ((#leaf) as i128))
        }
    }
}

/// Spells out `Self`, which in a marker's `impl` would mean the marker.
struct NameSelf<'a>(&'a Type);

impl VisitMut for NameSelf<'_> {
    fn visit_expr_path_mut(&mut self, expr: &mut ExprPath) {
        let segments = &expr.path.segments;
        if expr.qself.is_none() && segments.len() > 1 && segments[0].ident == "Self" {
            let (self_type, rest) = (self.0, segments.iter().skip(1));
            *expr = parse_quote!(<#self_type>#(::#rest)*);
        }
        visit_mut::visit_expr_path_mut(self, expr);
    }
}
