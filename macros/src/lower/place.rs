//! Variables, fields and items, and moving values to and from them.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Ident, Member};

use super::{Binding, Lowered, Lowerer, Place, Value, unsupported};
use crate::ir::{Expr, Op};
use crate::syntax::names::numbered;

impl Lowerer<'_> {
    /// Where an expression's value lies. One that lies nowhere is put in a temporary, as in Rust.
    pub(super) fn place(&mut self, expr: &Expr) -> Lowered<Place> {
        match &*expr.kind {
            Op::Variable(name) => match self.variable(name)? {
                Binding::Variable(place) | Binding::Alias(place) => Ok(place),
                Binding::Closure(..) => unsupported(name, "a closure that is used as a value"),
            },
            Op::Field(base, member) => self.place(base).map(|base| self.member(&base, None, member, member.span())),
            Op::Index { base, index, brackets } => {
                let (base, index) = (self.place(base)?, self.read(index)?);
                let Place { words, at, .. } = &base;
                let at = self.operation(quote!(__sp::Pair(#at, #index)), "item", quote!(&#words, __nest), *brackets);
                Ok(Place { at, ..base })
            }
            Op::Item { base, position, brackets } => {
                self.place(base).map(|base| self.item(&base, *position, *brackets))
            }
            Op::Deref { reference, witness, star } => {
                self.operation(witness, "prove_reference", quote!(), *star);
                self.place(reference)
            }
            _ => match self.value(expr)? {
                Value::Alias(place) => Ok(place),
                value => self.held(value, expr.outer),
            },
        }
    }

    /// The place that an assignment or `&mut` names.
    pub(super) fn writable_place(&mut self, expr: &Expr) -> Lowered<Place> {
        match self.place(expr)? {
            place if place.writable => Ok(place),
            _ => unsupported(&expr.outer, "a change to something other than a field or a `mut` variable"),
        }
    }

    /// A place that holds a value, and cannot be changed.
    pub(super) fn held(&mut self, value: Value, span: Span) -> Lowered<Place> {
        self.owned(value, span).map(|value| self.hold(&value, false))
    }

    /// The place itself if nothing can change it, and else a copy. A copy puts all of it in the footprint.
    pub(super) fn unchanging(&mut self, place: Place, span: Span) -> Place {
        if !place.writable {
            return place;
        }
        let copy = self.load(&place, span);
        self.hold(&copy, false)
    }

    /// A copy of a value that has a place of its own.
    pub(super) fn hold(&mut self, value: &Ident, writable: bool) -> Place {
        let copy = self.temporary(quote!(#value));
        let at = self.temporary(if writable { quote!(#copy.place()) } else { quote!(#copy.constant_place()) });
        Place { words: quote!(#copy.words), at, writable }
    }

    pub(super) fn member(&mut self, base: &Place, variant: Option<&Ident>, member: &Member, span: Span) -> Place {
        let (at, field) = (&base.at, self.members.field(variant, member));
        Place { at: self.operation(at, "member", quote!(#at.probe().#field()), span), ..base.clone() }
    }

    pub(super) fn item(&mut self, array: &Place, position: usize, span: Span) -> Place {
        let Place { words, at, .. } = array;
        Place { at: self.operation(at, "item_at", quote!(&#words, #position), span), ..array.clone() }
    }

    pub(super) fn load(&mut self, Place { words, at, .. }: &Place, span: Span) -> Ident {
        self.operation(at, "load", quote!(&#words), span)
    }

    /// Stores a value for the states in the mask `wanted`.
    pub(super) fn store(&mut self, place: &Place, value: &Ident, wanted: TokenStream, span: Span) {
        let (Place { words, at, .. }, wanted) = (place, self.temporary(wanted));
        self.operation(quote!(__sp::Pair(#at, #value)), "store", quote!(&mut #words, #wanted), span);
    }

    pub(super) fn widened(&mut self, value: &Ident, span: Span) -> Ident {
        self.operation(value, "widened", quote!(), span)
    }

    /// An expression's value, to use at once: `&mut` may be read through.
    pub(super) fn read(&mut self, expr: &Expr) -> Lowered<Ident> {
        match self.value(expr)? {
            Value::Alias(place) => Ok(self.load(&place, expr.outer)),
            value => self.owned(value, expr.outer),
        }
    }

    /// An expression's value, to keep.
    pub(super) fn kept(&mut self, expr: &Expr) -> Lowered<Ident> {
        self.value(expr).and_then(|value| self.owned(value, expr.outer))
    }

    /// A value as a `Val`, to keep. A copy of what `&mut` points at would lose the changes made through it.
    pub(super) fn owned(&mut self, value: Value, span: Span) -> Lowered<Ident> {
        match value {
            Value::Val(value) => Ok(value),
            Value::Item(place) => Ok(self.load(&place, span)),
            Value::Alias(_) => unsupported(&span, "a `&mut` that is kept in a value or chosen by a branch"),
            Value::Never => Ok(self.temporary(quote!(__sp::Lost::<__V>::ZERO))),
            Value::Tuple(parts) if parts.is_empty() => Ok(self.temporary(quote!(__cx.unit()))),
            Value::Tuple(parts) => {
                let parts = parts.into_iter().map(|part| self.owned(part, span)).collect::<Lowered<Vec<_>>>()?;
                let blank = self.operation(quote!(__sp::Parts((#(#parts,)*))), "blank", quote!(), span);
                Ok(self.filled(&blank, None, numbered(parts), span))
            }
        }
    }

    /// A value, which is most often blank, with these fields stored in it.
    pub(super) fn filled(
        &mut self,
        blank: &Ident,
        variant: Option<&Ident>,
        fields: Vec<(Member, Ident)>,
        span: Span,
    ) -> Ident {
        let whole = self.hold(blank, true);
        for (member, value) in &fields {
            let field = self.member(&whole, variant, member, span);
            self.store(&field, value, quote!(true), span);
        }
        let (filled, parts) = (self.load(&whole, span), fields.iter().map(|(_, value)| value));
        self.temporary(quote!(#filled.fixed_if(#blank.is_fixed #(& #parts.is_fixed)*)))
    }
}
