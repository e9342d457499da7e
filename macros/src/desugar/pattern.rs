//! Patterns, and how a variable, a constant and a variant are told apart by their spelling.

use std::collections::BTreeSet;

use proc_macro2::Span;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Member, Pat, PatIdent, PatStruct, PatTupleStruct, Path, Token};

use super::{Binding, Desugared, Desugarer};
use crate::ir::{self, Node, Op, Pattern, PatternKind, Record, Unsupported, unsupported};
use crate::syntax::names::{is_all_capitals, is_capitalised, numbered, path_end};
use crate::syntax::{surroundings, walk};

impl Desugarer {
    /// A pattern that always matches, in which a name with a capital may therefore be a variable after all.
    pub(super) fn irrefutable(&mut self, pattern: &Pat) -> Pattern {
        let mut desugared = self.pattern(pattern);
        if let Some(name) = walk::lone_names(pattern).map(|name| &name.ident).find(|name| is_capitalised(name)) {
            let cause = Unsupported::new(name, "a variable whose name starts with a capital");
            *desugared.kind = PatternKind::Opaque(self.noted(cause));
        }
        desugared
    }

    /// The pattern's variables are added to the scope.
    pub(super) fn pattern(&mut self, pattern: &Pat) -> Pattern {
        let span = pattern.span();
        match pattern {
            Pat::Paren(inner) => Node { outer: span, ..self.pattern(&inner.pat) },
            _ => {
                let kind = self.kind(pattern).unwrap_or_else(|cause| PatternKind::Opaque(self.noted(cause)));
                Node { kind: Box::new(kind), span, outer: span }
            }
        }
    }

    fn kind(&mut self, pattern: &Pat) -> Desugared<PatternKind> {
        Ok(match pattern {
            Pat::Wild(_) => PatternKind::Wildcard,
            Pat::Type(typed) => PatternKind::Typed(self.pattern(&typed.pat), (*typed.ty).clone()),
            Pat::Reference(reference) => PatternKind::Reference(self.pattern(&reference.pat)),
            Pat::Or(or) => PatternKind::Or(or.cases.iter().map(|case| self.pattern(case)).collect()),
            Pat::Ident(PatIdent { by_ref, mutability, ident, subpat, .. }) if !is_capitalised(ident) => {
                self.scope.push((ident.clone(), Binding::Variable));
                let (name, inner) = (ident.clone(), subpat.as_ref().map(|(_, inner)| self.pattern(inner)));
                let (is_ref, is_mut) = (by_ref.is_some(), mutability.is_some());
                PatternKind::Variable(ir::Variable { name, is_ref, is_mut, inner })
            }
            Pat::Ident(PatIdent { ident, .. }) if ident == "None" && is_variant(&ident.clone().into()) => {
                PatternKind::Record(record(&ident.clone().into(), []))
            }
            Pat::Path(syn::ExprPath { qself: None, path, .. })
                if variant_of(path).is_some_and(|name| is_variant(path) && !is_all_capitals(name)) =>
            {
                PatternKind::Record(record(path, []))
            }
            Pat::Ident(PatIdent { subpat: None, by_ref: None, mutability: None, .. }) | Pat::Path(_) | Pat::Lit(_) => {
                PatternKind::Constant(constant(pattern, pattern.span()))
            }
            Pat::Range(range) => {
                let ends = [&range.start, &range.end].map(|end| end.as_ref().map(|end| constant(end, range.span())));
                PatternKind::Range(ir::Range { ends, limits: range.limits })
            }
            Pat::Tuple(tuple) => PatternKind::Tuple(self.leading(&tuple.elems)?),
            Pat::Slice(slice) => PatternKind::Slice(self.leading(&slice.elems)?),
            Pat::TupleStruct(PatTupleStruct { qself: None, path, elems, .. }) => {
                PatternKind::Record(record(path, numbered(self.leading(elems)?)))
            }
            Pat::Struct(PatStruct { qself: None, path, fields, .. }) => {
                PatternKind::Record(record(path, fields.iter().map(|it| (it.member.clone(), self.pattern(&it.pat)))))
            }
            _ => PatternKind::Unknown,
        })
    }

    /// The patterns of a list, without a last `..`. One elsewhere hides which parts the later patterns are for.
    fn leading(&mut self, list: &Punctuated<Pat, Token![,]>) -> Desugared<Vec<Pattern>> {
        let len = list.len() - usize::from(matches!(list.last(), Some(Pat::Rest(_))));
        match list.iter().take(len).find(|part| matches!(part, Pat::Rest(_))) {
            Some(rest) => unsupported(rest, "a `..` that is not last in its pattern"),
            None => Ok(list.iter().take(len).map(|part| self.pattern(part)).collect()),
        }
    }
}

pub(super) fn record<Part>(path: &Path, fields: impl IntoIterator<Item = (Member, Part)>) -> Record<Part> {
    Record { path: path.clone(), variant: variant_of(path).cloned(), fields: Vec::from_iter(fields) }
}

/// Whether a path that is spelled as a variant is surely the variant of that name.
pub(super) fn is_variant(path: &Path) -> bool {
    !surroundings::may_be_no_variant(path_end(path).1)
}

/// Whether a guard could pass with the variables of a later alternative after failing with those of the first.
pub(super) fn binds_in_alternatives(pattern: &Pat) -> bool {
    walk::patterns(pattern).any(|part| {
        let Pat::Or(or) = part else { return false };
        let variants = or.cases.iter().filter_map(|case| match case {
            Pat::Struct(PatStruct { path, .. }) | Pat::TupleStruct(PatTupleStruct { path, .. }) => variant_of(path),
            _ => None,
        });
        // No value is two different variants, so at most one such alternative matches.
        BTreeSet::from_iter(variants).len() < or.cases.len()
            && walk::lone_names(part).any(|it| !is_capitalised(&it.ident))
    })
}

/// The variant that a path names, or `None` if it must be a struct.
fn variant_of(path: &Path) -> Option<&Ident> {
    let (owner, name) = path_end(path);
    (owner.is_some_and(is_capitalised) || ((name == "Some" || name == "None") && is_variant(path))).then_some(name)
}

fn constant(value: &impl ToTokens, span: Span) -> ir::Expr {
    Node { kind: Box::new(Op::Constant(Expr::Verbatim(value.to_token_stream()))), span, outer: span }
}
