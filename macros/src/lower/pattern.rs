//! Patterns: a mask of the states that match, and the variables that they bind.

use proc_macro2::Span;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Ident, Member, Pat, PatIdent, Path, Token, Type};

use super::erase::{erased, mentions};
use super::expr::{is_variant, variant_of};
use super::place::let_bound;
use super::{Binding, Lowered, Lowerer, Place, Scope, Value, unsupported};
use crate::syntax::names::{is_all_capitals, is_capitalised, path_end};
use crate::syntax::range::ungrouped;

/// What a pattern is matched against.
pub(super) enum Subject {
    /// If `aliased`, the place is reached through `&mut`, so that plain variables bind to it by `&mut` too.
    At {
        place: Place,
        aliased: bool,
    },
    Parts(Vec<Subject>),
}

impl Lowerer<'_> {
    pub(super) fn subject(&mut self, expr: &Expr) -> Lowered<Subject> {
        let is_place = match ungrouped(expr) {
            Expr::Path(path) => matches!(let_bound(self, path), Some(Binding::Variable(_))),
            Expr::Unary(unary) => matches!(unary.op, syn::UnOp::Deref(_)),
            other => matches!(other, Expr::Field(_) | Expr::Index(_)),
        };
        if is_place {
            return Ok(Subject::At { place: self.place(expr)?, aliased: false });
        }
        let value = self.value(expr)?;
        self.subject_of(value, expr.span())
    }

    pub(super) fn subject_of(&mut self, value: Value, span: Span) -> Lowered<Subject> {
        Ok(match value {
            Value::Alias(place) => Subject::At { place, aliased: true },
            Value::Tuple(parts) => {
                Subject::Parts(parts.into_iter().map(|part| self.subject_of(part, span)).collect::<Lowered<_>>()?)
            }
            value => {
                let value = self.owned(value, span)?;
                Subject::At { place: self.hold(&value, false), aliased: false }
            }
        })
    }

    /// Binds a pattern that always matches.
    pub(super) fn bind(&mut self, pattern: &Pat, value: Value) -> Lowered<()> {
        let subject = self.subject_of(value, pattern.span())?;
        self.bind_subject(pattern, &subject)
    }

    pub(super) fn bind_subject(&mut self, pattern: &Pat, subject: &Subject) -> Lowered<()> {
        if let Some(name) = variables(pattern).into_iter().find(|name| is_capitalised(name)) {
            return unsupported(name, "a variable whose name starts with a capital");
        }
        self.test(pattern, subject).map(drop)
    }

    /// The mask of the states whose subject matches. The pattern's variables are added to the scope.
    pub(super) fn test(&mut self, pattern: &Pat, subject: &Subject) -> Lowered<Ident> {
        let span = pattern.span();
        let (place, aliased) = match (pattern, subject) {
            (Pat::Wild(_), _) => return Ok(self.temporary(quote!(true))),
            (Pat::Paren(inner), _) => return self.test(&inner.pat, subject),
            (Pat::Type(inner), _) => {
                self.prove_type(&inner.ty, subject);
                return self.test(&inner.pat, subject);
            }
            (Pat::Or(alternatives), _) => return self.alternatives(&alternatives.cases, subject),
            (Pat::Ident(variable), _) if !is_capitalised(&variable.ident) => return self.variable(variable, subject),
            (Pat::Reference(inner), Subject::Parts(_)) => return self.test(&inner.pat, subject),
            (Pat::Tuple(tuple), Subject::Parts(parts)) => {
                let tests =
                    leading(&tuple.elems)?.into_iter().zip(parts).map(|(part, subject)| self.test(part, subject));
                let masks = tests.collect::<Lowered<Vec<_>>>()?;
                return Ok(self.temporary(quote!(true #(& #masks)*)));
            }
            (_, Subject::Parts(_)) => return unsupported(pattern, "this pattern on a tuple"),
            (_, Subject::At { place, aliased }) => (place, *aliased),
        };
        match pattern {
            Pat::Reference(inner) => self.test(&inner.pat, &Subject::At { place: place.clone(), aliased: false }),
            Pat::Ident(name) if name.ident == "None" && is_variant(&name.ident.clone().into()) => {
                self.variant(Some(&name.ident.clone().into()), vec![], place, aliased)
            }
            Pat::Path(path)
                if path.qself.is_none()
                    && variant_of(&path.path).is_some()
                    && is_variant(&path.path)
                    && !is_all_capitals(path_end(&path.path).1) =>
            {
                self.variant(Some(&path.path), vec![], place, aliased)
            }
            Pat::Ident(PatIdent { subpat: None, by_ref: None, mutability: None, .. }) | Pat::Path(_) | Pat::Lit(_) => {
                let (value, constant) = (self.load(place, span), self.constant(pattern, span));
                Ok(self.pair(&value, "equal", &constant, span))
            }
            Pat::Range(range) => {
                let value = self.load(place, span);
                let ends = [&range.start, &range.end].map(|end| end.as_ref().map(|end| self.constant(end, span)));
                Ok(self.within(&value, ends, range.limits))
            }
            Pat::Tuple(tuple) => self.variant(None, numbered(&tuple.elems)?, place, aliased),
            Pat::TupleStruct(tuple) if tuple.qself.is_none() => {
                self.variant(Some(&tuple.path), numbered(&tuple.elems)?, place, aliased)
            }
            Pat::Struct(record) if record.qself.is_none() => {
                let fields = record.fields.iter().map(|field| (field.member.clone(), &*field.pat));
                self.variant(Some(&record.path), fields.collect(), place, aliased)
            }
            Pat::Slice(slice) => {
                let mut masks = Vec::new();
                for (position, item) in leading(&slice.elems)?.into_iter().enumerate() {
                    let index = self.temporary(quote!(__cx.size(#position)));
                    let place = Place { at: self.pair(&place.at, "item", &index, span), ..place.clone() };
                    masks.push(self.test(item, &Subject::At { place, aliased })?);
                }
                Ok(self.temporary(quote!(true #(& #masks)*)))
            }
            _ => unsupported(pattern, "this kind of pattern"),
        }
    }

    /// Gives up if a reference was coerced to the type that is declared for it, as `Deref` allows.
    pub(super) fn prove_type(&mut self, declared: &Type, subject: &Subject) {
        match (declared, subject) {
            (Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }), _)
            | (Type::Reference(syn::TypeReference { elem, .. }), Subject::Parts(_)) => self.prove_type(elem, subject),
            (Type::Tuple(types), Subject::Parts(parts)) => {
                types.elems.iter().zip(parts).for_each(|(declared, part)| self.prove_type(declared, part));
            }
            (_, Subject::At { place: Place { at, .. }, .. }) => {
                let target = if let Type::Reference(reference) = declared { &reference.elem } else { declared };
                let span = declared.span();
                match erased(target).ok().filter(|_| !mentions(target, &["_"])) {
                    Some(target) => {
                        self.operation_with(quote!(#at), "prove_type", quote!(::<#target, __V>), quote!(), span)
                    }
                    None => {
                        let is_dyn = mentions(target, &["dyn"]);
                        self.operation(quote!(#at), "prove_uncoerced", quote!(#is_dyn | #at.has_deref()), span)
                    }
                };
            }
            (_, Subject::Parts(_)) => {}
        }
    }

    /// Matches a struct or variant, or without a path a tuple.
    fn variant(
        &mut self,
        path: Option<&Path>,
        fields: Vec<(Member, &Pat)>,
        whole: &Place,
        aliased: bool,
    ) -> Lowered<Ident> {
        let (variant, mut masks) = (path.and_then(variant_of), Vec::new());
        if let Some(path) = path {
            let (Place { words, at, .. }, tag) = (whole, self.members.tag(variant));
            masks.push(self.operation(quote!(#at), "has_tag", quote!(&#words, #at.probe().#tag()), path.span()));
        }
        for (member, pattern) in fields {
            let place = self.member(whole, variant, &member, pattern.span());
            masks.push(self.test(pattern, &Subject::At { place, aliased })?);
        }
        Ok(self.temporary(quote!(true #(& #masks)*)))
    }

    fn variable(&mut self, variable: &PatIdent, subject: &Subject) -> Lowered<Ident> {
        let (name, span) = (&variable.ident, variable.span());
        // This fails to compile if the name is a constant or variant that is only spelled like a variable.
        self.emit(quote!({ let #name @ _ = (); let _ = &#name; }));
        let binding = match (subject, variable.by_ref.is_some(), variable.mutability.is_some()) {
            (Subject::At { place, aliased: true }, false, false) | (Subject::At { place, .. }, true, true)
                if place.writable =>
            {
                Binding::Alias(place.clone())
            }
            (Subject::At { aliased: true, .. }, ..) | (_, true, true) => {
                return unsupported(variable, "this binding of a `&mut`");
            }
            (_, _, mutable) => {
                let value = self.value_of(subject, span);
                let value = self.owned(value, span)?;
                let value = if mutable { self.widened(&value, span) } else { value };
                Binding::Variable(self.hold(&value, mutable))
            }
        };
        self.scope.push((name.clone(), binding));
        match &variable.subpat {
            Some((_, inner)) => self.test(inner, subject),
            None => Ok(self.temporary(quote!(true))),
        }
    }

    fn value_of(&mut self, subject: &Subject, span: Span) -> Value {
        match subject {
            Subject::At { place, aliased: true } => Value::Alias(place.clone()),
            Subject::At { place, .. } => Value::Val(self.load(place, span)),
            Subject::Parts(parts) => Value::Tuple(parts.iter().map(|part| self.value_of(part, span)).collect()),
        }
    }

    /// Each variable takes its value from the first alternative that matches.
    fn alternatives(&mut self, cases: &Punctuated<Pat, Token![|]>, subject: &Subject) -> Lowered<Ident> {
        let (outer, mut any, mut merged) = (self.scope.len(), self.temporary(quote!(false)), Scope::new());
        for case in cases {
            let (matched, span) = (self.test(case, subject)?, case.span());
            for (name, binding) in self.scope.split_off(outer) {
                let Binding::Variable(place) = binding else {
                    return unsupported(case, "alternatives that bind by `&mut`");
                };
                let value = self.load(&place, span);
                if let Some((_, Binding::Variable(earlier))) = merged.iter().find(|(bound, _)| *bound == name) {
                    self.store(earlier, &value, quote!(!#any), span);
                } else {
                    let value = self.widened(&value, span);
                    merged
                        .push((name, Binding::Variable(Place { writable: place.writable, ..self.hold(&value, true) })));
                }
            }
            any = self.temporary(quote!(#any | #matched));
        }
        self.scope.extend(merged);
        Ok(any)
    }
}

/// Whether a guard runs once for each of several alternatives that match.
pub(super) fn has_alternatives(pattern: &Pat) -> bool {
    mentions(pattern, &["|"])
}

/// Whether a guard could pass with the variables of a later alternative after failing with those of the first.
pub(super) fn binds_in_alternatives(pattern: &Pat) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_pat_or(&mut self, or: &syn::PatOr) {
            let is_variant = |case: &Pat| match case {
                Pat::Struct(syn::PatStruct { path, .. }) | Pat::TupleStruct(syn::PatTupleStruct { path, .. }) => {
                    variant_of(path).cloned()
                }
                _ => None,
            };
            // No value is two different variants, so at most one such alternative matches.
            let variants: std::collections::BTreeSet<Ident> = or.cases.iter().filter_map(is_variant).collect();
            self.0 |= variants.len() < or.cases.len()
                && or.cases.iter().flat_map(variables).any(|name| !is_capitalised(name));
            visit::visit_pat_or(self, or);
        }
    }
    let mut finder = Finder(false);
    finder.visit_pat(pattern);
    finder.0
}

/// Every lone name in a pattern.
fn variables(pattern: &Pat) -> Vec<&Ident> {
    struct Finder<'a>(Vec<&'a Ident>);
    impl<'a> Visit<'a> for Finder<'a> {
        fn visit_pat_ident(&mut self, variable: &'a PatIdent) {
            self.0.push(&variable.ident);
            visit::visit_pat_ident(self, variable);
        }
    }
    let mut finder = Finder(Vec::new());
    finder.visit_pat(pattern);
    finder.0
}

/// The patterns of a list, without a last `..`. One elsewhere hides which parts the later patterns are for.
fn leading(list: &Punctuated<Pat, Token![,]>) -> Lowered<Vec<&Pat>> {
    let len = list.len() - usize::from(matches!(list.last(), Some(Pat::Rest(_))));
    match list.iter().take(len).find(|part| matches!(part, Pat::Rest(_))) {
        Some(rest) => unsupported(rest, "a `..` that is not last in its pattern"),
        None => Ok(list.iter().take(len).collect()),
    }
}

fn numbered(list: &Punctuated<Pat, Token![,]>) -> Lowered<Vec<(Member, &Pat)>> {
    Ok(leading(list)?.into_iter().enumerate().map(|(position, part)| (position.into(), part)).collect())
}
