//! Patterns: a mask of the states that match, and the variables that they bind.

use proc_macro2::Span;
use quote::quote;
use syn::Ident;
use syn::spanned::Spanned;

use super::{Binding, Lowered, Lowerer, Place, Scope, Value, unsupported};
use crate::ir::{Expr, Op, Pattern, PatternKind, Record, Variable};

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
        let is_place = match &*expr.kind {
            Op::Variable(name) => matches!(self.scope[self.position(name)?].1, Binding::Variable(_)),
            other => matches!(other, Op::Field(..) | Op::Index { .. } | Op::Item { .. } | Op::Deref { .. }),
        };
        if is_place {
            return Ok(Subject::At { place: self.place(expr)?, aliased: false });
        }
        if let Op::Borrow(borrowed) = &*expr.kind {
            let place = self.place(borrowed)?;
            return Ok(Subject::At { place: self.unchanging(place, borrowed.outer), aliased: false });
        }
        self.value(expr).and_then(|value| self.subject_of(value, expr.outer))
    }

    pub(super) fn subject_of(&mut self, value: Value, span: Span) -> Lowered<Subject> {
        Ok(match value {
            Value::Alias(place) => Subject::At { place, aliased: true },
            Value::Item(place) => Subject::At { place, aliased: false },
            Value::Tuple(parts) => {
                Subject::Parts(parts.into_iter().map(|part| self.subject_of(part, span)).collect::<Lowered<_>>()?)
            }
            value => Subject::At { place: self.held(value, span)?, aliased: false },
        })
    }

    /// Binds a pattern that always matches.
    pub(super) fn bind(&mut self, pattern: &Pattern, value: Value) -> Lowered<()> {
        let subject = self.subject_of(value, pattern.outer)?;
        self.test(pattern, &subject).map(drop)
    }

    /// The mask of the states whose subject matches. The pattern's variables are added to the scope.
    pub(super) fn test(&mut self, pattern: &Pattern, subject: &Subject) -> Lowered<Ident> {
        let (span, mut masks) = (pattern.span, Vec::new());
        match (&*pattern.kind, subject) {
            (PatternKind::Opaque(unsupported), _) => return Err(unsupported.clone()),
            (PatternKind::Wildcard, _) => {}
            (PatternKind::Typed(inner, declared), _) => {
                self.prove_type(declared, subject);
                return self.test(inner, subject);
            }
            (PatternKind::Or(cases), _) => return self.alternatives(cases, subject),
            (PatternKind::Variable(variable), _) => {
                self.bind_variable(variable, subject, span)?;
                if let Some(inner) = &variable.inner {
                    return self.test(inner, subject);
                }
            }
            (PatternKind::Reference(inner), Subject::Parts(_)) => return self.test(inner, subject),
            (PatternKind::Tuple(patterns), Subject::Parts(parts)) => {
                masks = patterns.iter().zip(parts).map(|(it, part)| self.test(it, part)).collect::<Lowered<_>>()?;
            }
            (_, Subject::Parts(_)) => return unsupported(&span, "this pattern on a tuple"),
            (PatternKind::Unknown, _) => return unsupported(&span, "this kind of pattern"),
            (PatternKind::Reference(inner), Subject::At { place, .. }) => {
                return self.test(inner, &Subject::At { place: place.clone(), aliased: false });
            }
            (PatternKind::Constant(constant), Subject::At { place, .. }) => {
                let (value, constant) = (self.load(place, span), self.read(constant)?);
                return Ok(self.pair(value, "equal", &constant, span));
            }
            (PatternKind::Range(range), Subject::At { place, .. }) => {
                let (value, ends) = (self.load(place, span), self.ends(range)?);
                return Ok(self.within(&value, ends, range.limits));
            }
            (PatternKind::Record(Record { path, variant, fields }), &Subject::At { ref place, aliased }) => {
                let (Place { words, at, .. }, tag) = (place, self.members.tag(variant.as_ref()));
                masks.push(self.operation(at, "has_tag", quote!(&#words, #at.probe().#tag()), path.span()));
                for (member, field) in fields {
                    let place = self.member(place, variant.as_ref(), member, field.outer);
                    masks.push(self.test(field, &Subject::At { place, aliased })?);
                }
            }
            (kind @ (PatternKind::Tuple(parts) | PatternKind::Slice(parts)), &Subject::At { ref place, aliased }) => {
                for (position, part) in parts.iter().enumerate() {
                    let place = match kind {
                        PatternKind::Slice(_) => self.item(place, position, span),
                        _ => self.member(place, None, &position.into(), part.outer),
                    };
                    masks.push(self.test(part, &Subject::At { place, aliased })?);
                }
            }
        }
        Ok(self.temporary(quote!(true #(& #masks)*)))
    }

    fn bind_variable(&mut self, variable: &Variable, subject: &Subject, span: Span) -> Lowered<()> {
        let name = &variable.name;
        // This fails to compile if the name is a constant or variant that is only spelled like a variable.
        self.emit(quote!({ let #name @ _ = (); let _ = &#name; }));
        let binding = match (subject, variable.is_ref, variable.is_mut) {
            (Subject::At { place, aliased: true }, false, false) | (Subject::At { place, .. }, true, true)
                if place.writable =>
            {
                Binding::Alias(place.clone())
            }
            (Subject::At { aliased: true, .. }, ..) | (_, true, true) => {
                return unsupported(&span, "this binding of a `&mut`");
            }
            (Subject::At { place, .. }, _, false) => Binding::Variable(self.unchanging(place.clone(), span)),
            (_, _, mutable) => {
                let value = self.value_of(subject, span);
                let value = self.owned(value, span)?;
                let value = if mutable { self.widened(&value, span) } else { value };
                Binding::Variable(self.hold(&value, mutable))
            }
        };
        self.scope.push((name.clone(), binding));
        Ok(())
    }

    fn value_of(&mut self, subject: &Subject, span: Span) -> Value {
        match subject {
            Subject::At { place, aliased: true } => Value::Alias(place.clone()),
            Subject::At { place, .. } => Value::Val(self.load(place, span)),
            Subject::Parts(parts) => Value::Tuple(parts.iter().map(|part| self.value_of(part, span)).collect()),
        }
    }

    /// Each variable takes its value from the first alternative that matches.
    fn alternatives(&mut self, cases: &[Pattern], subject: &Subject) -> Lowered<Ident> {
        let (outer, mut any, mut merged) = (self.scope.len(), self.temporary(quote!(false)), Scope::new());
        for case in cases {
            let (matched, span) = (self.test(case, subject)?, case.outer);
            for (name, binding) in self.scope.split_off(outer) {
                let Binding::Variable(place) = binding else {
                    return unsupported(&span, "alternatives that bind by `&mut`");
                };
                let value = self.load(&place, span);
                if let Some((_, Binding::Variable(earlier))) = merged.iter().find(|(bound, _)| *bound == name) {
                    self.store(earlier, &value, quote!(!#any), span);
                } else {
                    let value = self.widened(&value, span);
                    let copy = Place { writable: place.writable, ..self.hold(&value, true) };
                    merged.push((name, Binding::Variable(copy)));
                }
            }
            any = self.temporary(quote!(#any | #matched));
        }
        self.scope.extend(merged);
        Ok(any)
    }
}
