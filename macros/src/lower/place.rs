//! Variables, fields and items, and moving values to and from them.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Member, UnOp};

use super::prepare::{passed_through, witnessed};
use super::{Binding, Lowered, Lowerer, Place, Unsupported, Value, unsupported};
use crate::syntax::range::ungrouped;

impl Lowerer<'_> {
    /// Where an expression's value lies. One that lies nowhere is put in a temporary, as in Rust.
    pub(super) fn place(&mut self, expr: &Expr) -> Lowered<Place> {
        match ungrouped(expr) {
            Expr::Path(path) if let_bound(self, path).is_some() => match self.variable_named(path) {
                Some(Binding::Variable(place) | Binding::Alias(place)) => Ok(place),
                _ => unsupported(expr, "a closure that is used as a value"),
            },
            Expr::Field(field) => {
                let base = self.place(&field.base)?;
                Ok(self.member(&base, None, &field.member, field.member.span()))
            }
            Expr::Index(item) if !self.is_constant_path(&item.expr) => {
                let base = self.place(&item.expr)?;
                let index = self.index(&item.index)?;
                Ok(Place { at: self.pair(&base.at, "item", &index, item.bracket_token.span.join()), ..base })
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let (operand, inner) = passed_through(&unary.expr);
                self.operation(quote!(#operand), "prove_reference", quote!(), unary.op.span());
                self.place(inner)
            }
            _ => match self.value(expr)? {
                Value::Alias(place) => Ok(place),
                value => {
                    let value = self.owned(value, expr.span())?;
                    Ok(self.hold(&value, false))
                }
            },
        }
    }

    /// The place that an assignment or `&mut` names.
    pub(super) fn writable_place(&mut self, expr: &Expr) -> Lowered<Place> {
        let place = self.place(expr)?;
        if place.writable {
            Ok(place)
        } else {
            unsupported(expr, "a change to something other than a field or a `mut` variable")
        }
    }

    pub(super) fn is_constant_path(&self, expr: &Expr) -> bool {
        matches!(witnessed(expr).1, Expr::Path(path) if let_bound(self, path).is_none())
    }

    /// A copy of a value that has a place of its own.
    pub(super) fn hold(&mut self, value: &Ident, writable: bool) -> Place {
        let copy = self.temporary(quote!(#value));
        let at = self.temporary(if writable { quote!(#copy.place()) } else { quote!(#copy.constant_place()) });
        Place { words: quote!(#copy.words), at, writable }
    }

    pub(super) fn member(&mut self, base: &Place, variant: Option<&Ident>, member: &Member, span: Span) -> Place {
        let (at, field) = (&base.at, self.members.field(variant, member));
        Place { at: self.operation(quote!(#at), "member", quote!(#at.probe().#field()), span), ..base.clone() }
    }

    pub(super) fn load(&mut self, Place { words, at, .. }: &Place, span: Span) -> Ident {
        self.operation(quote!(#at), "load", quote!(&#words), span)
    }

    /// Stores a value for the states in the mask `wanted`.
    pub(super) fn store(&mut self, place: &Place, value: &Ident, wanted: TokenStream, span: Span) {
        self.store_by("store", place, value, wanted, span);
    }

    /// `store`, with the runtime operation of this name.
    pub(super) fn store_by(&mut self, name: &str, place: &Place, value: &Ident, wanted: TokenStream, span: Span) {
        let (Place { words, at, .. }, wanted) = (place, self.temporary(wanted));
        self.operation(quote!(__sp::Pair(#at, #value)), name, quote!(&mut #words, #wanted), span);
    }

    pub(super) fn widened(&mut self, value: &Ident, span: Span) -> Ident {
        self.operation(quote!(#value), "widened", quote!(), span)
    }

    /// An expression's value, to use at once: `&mut` may be read through.
    pub(super) fn read(&mut self, expr: &Expr) -> Lowered<Ident> {
        match self.value(expr)? {
            Value::Alias(place) => Ok(self.load(&place, expr.span())),
            value => self.owned(value, expr.span()),
        }
    }

    /// An expression's value, to keep.
    pub(super) fn kept(&mut self, expr: &Expr) -> Lowered<Ident> {
        let value = self.value(expr)?;
        self.owned(value, expr.span())
    }

    /// A value as a `Val`, to keep. A copy of what `&mut` points at would lose the changes made through it.
    pub(super) fn owned(&mut self, value: Value, span: Span) -> Lowered<Ident> {
        match value {
            Value::Val(value) => Ok(value),
            Value::Alias(_) => Err(Unsupported::new(span, "a `&mut` that is kept in a value or chosen by a branch")),
            Value::Never => Ok(self.temporary(quote!(__sp::Lost::<__V>::ZERO))),
            Value::Tuple(parts) if parts.is_empty() => Ok(self.temporary(quote!(__cx.unit()))),
            Value::Tuple(parts) => {
                let parts = parts.into_iter().map(|part| self.owned(part, span)).collect::<Lowered<Vec<_>>>()?;
                let blank = self.operation(quote!(__sp::Parts((#(#parts,)*))), "blank", quote!(), span);
                Ok(self.filled(
                    &blank,
                    None,
                    parts.into_iter().enumerate().map(|(k, part)| (k.into(), part)).collect(),
                    span,
                ))
            }
        }
    }

    /// A blank value with these fields stored in it.
    pub(super) fn filled(
        &mut self,
        blank: &Ident,
        variant: Option<&Ident>,
        fields: Vec<(Member, Ident)>,
        span: Span,
    ) -> Ident {
        let whole = self.hold(blank, true);
        for (member, value) in fields {
            let field = self.member(&whole, variant, &member, span);
            self.store(&field, &value, quote!(true), span);
        }
        self.load(&whole, span)
    }
}

pub(super) fn let_bound<'a>(lowerer: &'a Lowerer<'_>, path: &syn::ExprPath) -> Option<&'a Binding> {
    lowerer.lookup(path.path.get_ident().filter(|_| path.qself.is_none())?)
}
