//! Loops and iterator chains. A whole chain becomes one closure, which the runtime calls for each slot of its source.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

use super::{Lowered, Lowerer, Place, Scope, Value};
use crate::ir::{Chain, Consumer, Op, Source, Step};

/// How what ends a chain depends on the order of the items. One that may stop has the mask of the states that have.
#[derive(Clone, Copy)]
pub(super) enum End<'a> {
    /// It visits them all.
    Whole,
    /// It is a `for` loop, whose body may change the collection if it then leaves.
    Loop,
    /// It stops at an item that decides it, and which one that is does not show.
    Decided(&'a Ident),
    /// Its result tells the order.
    InOrder(&'a Ident),
    /// It stops at a position. Often only the presence of an item there counts, which does not tell the order.
    AtPosition(&'a Ident),
}

/// What the slots of a sequence give.
enum Slots {
    Values,
    /// Values, or places to read within this one.
    Shared(Place),
    /// Places to change within this one.
    Unique(Place),
}

/// A step with the variables that last from one item to the next.
struct Stage<'a> {
    step: &'a Step,
    limit: Option<Ident>,
    /// The variables that its closure sees.
    scope: Scope,
    /// How many items have reached it.
    seen: Ident,
}

impl Lowerer<'_> {
    pub(super) fn consume(&mut self, chain: &Chain, consumer: &Consumer, span: Span) -> Lowered<Value> {
        let result = match consumer {
            Consumer::Any(test) | Consumer::All(test) => {
                let found = self.temporary(quote!(false));
                let not = matches!(consumer, Consumer::All(_)).then(|| quote!(!));
                self.iterate(chain, End::Decided(&found), |this, item, present| {
                    this.passes(test, item).map(|passed| this.emit(quote!(#found |= #present & #not #passed;)))
                })?;
                return Ok(self.boolean(quote!(#not #found)));
            }
            Consumer::Count => {
                let count = self.temporary(quote!(0usize));
                self.iterate(chain, End::Whole, |this, _, present| {
                    this.emit(quote!(#count += #present as ::core::primitive::usize;));
                    Ok(())
                })?;
                return Ok(Value::Val(self.temporary(quote!(__cx.size(#count)))));
            }
            Consumer::ForEach(function) => {
                self.iterate(chain, End::Whole, |this, item, _| this.apply(function, vec![item]).map(drop))?;
                return Ok(Value::UNIT);
            }
            Consumer::Retain(collection) => {
                let place = self.writable_place(collection)?;
                let none = self.operation(&place.at, "none_kept", quote!(), span);
                let kept @ Place { words, at, .. } = &self.hold(&none, true);
                self.iterate(chain, End::Whole, |this, item, present| {
                    let item = this.owned(item, span)?;
                    this.operation(quote!(__sp::Pair(#at, #item)), "keep", quote!(&mut #words, #present), span);
                    Ok(())
                })?;
                let kept = self.load(kept, span);
                self.store(&place, &kept, quote!(__cx.live), span);
                return Ok(Value::UNIT);
            }
            Consumer::Sum(witness) => {
                let zero = self.operation(witness, "zero", quote!(), span);
                let total = self.hold(&zero, true);
                let sequence = self.iterate(chain, End::Whole, |this, item, present| {
                    let (old, item) = (this.load(&total, span), this.owned(item, span)?);
                    let new = this.pair(old, "plus", &item, span);
                    this.store(&total, &new, quote!(#present), span);
                    Ok(())
                })?;
                let is_signed = self.operation(witness, "is_signed", quote!(), span);
                self.emit(quote!(#sequence.may_rely_on_order(__cx, #is_signed);));
                total
            }
            Consumer::Find(_, witness) | Consumer::Position(_, witness) | Consumer::First(witness) => {
                let (found, position) = (self.temporary(quote!(false)), self.temporary(quote!(0usize)));
                let result = self.none(witness, span);
                let end =
                    if let Consumer::First(_) = consumer { End::AtPosition(&found) } else { End::InOrder(&found) };
                self.iterate(chain, end, |this, item, present| {
                    let passed = match consumer {
                        Consumer::Find(test, _) | Consumer::Position(test, _) => this.passes(test, item.clone())?,
                        _ => present.clone(),
                    };
                    let payload = match consumer {
                        Consumer::Position(..) => this.temporary(quote!(__cx.size(#position))),
                        _ => this.owned(item, span)?,
                    };
                    this.store_some(&result, &payload, quote!(#present & #passed & !#found), span);
                    this.emit(quote!(#found |= #present & #passed; #position += #present as ::core::primitive::usize;));
                    Ok(())
                })?;
                result
            }
            Consumer::Min(witness) | Consumer::Max(witness) => {
                let result = self.none(witness, span);
                self.iterate(chain, End::Whole, |this, item, present| {
                    let (old, item) = (this.load(&result, span), this.owned(item, span)?);
                    let both = this.operation(old, "unwrapped", quote!(), span);
                    let best = this.temporary(quote!(#both.1));
                    let (first, second) = if let Consumer::Min(_) = consumer { (&item, &best) } else { (&best, &item) };
                    let better = this.under(quote!(#both.0), |this| Ok(this.pair(first, "precedes", second, span)))?;
                    this.store_some(&result, &item, quote!(#present & (!#both.0 | #better)), span);
                    Ok(())
                })?;
                result
            }
        };
        Ok(Value::Val(self.load(&result, span)))
    }

    /// Lowers `visit` for each item that gets through the chain before it ends, and returns the runtime's `Sequence`.
    ///
    /// `visit` also gets a mask that says whether the item is there. That mask leaves out the end and every enclosing
    /// branch, so a result that is built from it simplifies to what hand-written code would be.
    pub(super) fn iterate(
        &mut self,
        Chain { source, is_backward, steps, span }: &Chain,
        end: End<'_>,
        mut visit: impl FnMut(&mut Self, Value, &Ident) -> Lowered<()>,
    ) -> Lowered<Ident> {
        let (sequence, slots) = self.sequence(source, *span)?;
        if let End::AtPosition(_) = end {
            self.emit(quote!(#sequence.may_rely_on_order(__cx, true);));
        } else if matches!(end, End::InOrder(_))
            || steps.iter().any(|step| !matches!(step, Step::Filter(_) | Step::Map(_)))
        {
            self.operation(&sequence, "rely_on_order", quote!(), *span);
        }
        let stages = steps.iter().map(|step| self.stage(step)).collect::<Lowered<Vec<_>>>()?;
        let wanted = if let End::Decided(found) | End::InOrder(found) | End::AtPosition(found) = end {
            quote!(!#found)
        } else {
            quote!(true)
        };
        let (outer, mut present, slot) = (std::mem::take(&mut self.code), self.fresh(), self.fresh());
        let (parameters, earlier_uses) = (quote!(__cx, __nest, #present, #slot), self.mutable_uses.len());
        let mut item = match slots {
            Slots::Values => Value::Val(slot),
            Slots::Shared(owner) if owner.writable && matches!(end, End::Loop) => {
                Value::Val(self.load(&Place { at: slot, ..owner }, *span))
            }
            Slots::Shared(Place { words, .. }) => {
                let (slot, at) = (self.temporary(quote!(#slot)), self.temporary(quote!(#slot.constant_place())));
                Value::Item(Place { words: quote!((*#slot.words_in(&mut #words))), at, writable: false })
            }
            Slots::Unique(owner) => Value::Alias(Place { at: slot, ..owner }),
        };
        self.scoped(|this| {
            for stage in &stages {
                let scope = std::mem::replace(&mut this.scope, stage.scope.clone());
                (item, present) =
                    this.under(quote!(#present & #wanted), |this| this.advance(stage, item.clone(), &present))?;
                this.scope = scope;
            }
            this.under(quote!(#present & #wanted), |this| visit(this, item, &present))
        })?;
        let body = std::mem::replace(&mut self.code, outer);
        if self.mutable_uses[earlier_uses..].iter().any(|&position| position < self.scope.len()) {
            self.emit(quote!(#sequence.may_rely_on_order(__cx, true);));
        }
        let each = if let End::Decided(_) = end { quote!(each_until_decided) } else { quote!(each) };
        self.emit(
            quote!(#sequence.#each(__cx, __nest, #is_backward, #[inline(always)] |#parameters| { #body #wanted });),
        );
        Ok(sequence)
    }

    /// The runtime's `Sequence`, and what its slots give.
    fn sequence(&mut self, source: &Source, span: Span) -> Lowered<(Ident, Slots)> {
        let collection = match source {
            Source::Range { start, end, is_inclusive } => {
                let (start, end) = (self.read(start)?, self.read(end)?);
                let span = self.generic(quote!(__sp::Pair(#start, #end)), "span", quote!(#is_inclusive), span);
                return Ok((span, Slots::Values));
            }
            Source::Iter(call) => {
                let place = self.place(&call.receiver)?;
                self.prove_slice_method(&place.at, call);
                return Ok(self.borrowed_items(place, span));
            }
            Source::IterMut(call) => {
                let place = self.writable_place(&call.receiver)?;
                self.prove_slice_method(&place.at, call);
                Value::Alias(place)
            }
            Source::OfMap(call) => {
                let parts = self.read(call)?;
                return Ok((self.operation(parts, "parts_of_map", quote!(), span), Slots::Values));
            }
            Source::Bare(collection) => match &*collection.kind {
                Op::Borrow(borrowed) => return self.place(borrowed).map(|place| self.borrowed_items(place, span)),
                _ => self.value(collection)?,
            },
        };
        if let Value::Alias(place) = collection {
            let Place { words, at, .. } = &place;
            return Ok((self.operation(at, "item_places", quote!(&#words), span), Slots::Unique(place)));
        }
        let collection = self.owned(collection, span)?;
        Ok((self.operation(collection, "items", quote!(), span), Slots::Values))
    }

    fn borrowed_items(&mut self, mut place: Place, span: Span) -> (Ident, Slots) {
        // A variable may stand for a reference, which the loop is free to point elsewhere.
        if !place.is_in_self() {
            place = self.unchanging(place, span);
        }
        let words = &place.words;
        (self.operation(&place.at, "borrowed_items", quote!(&#words), span), Slots::Shared(place))
    }

    fn stage<'a>(&mut self, step: &'a Step) -> Lowered<Stage<'a>> {
        let (limit, scope) = match step {
            Step::Filter(function) | Step::Map(function) => (None, self.captured(function)),
            Step::Skip(count) | Step::Take(count) => (Some(self.read(count)?), self.scope.clone()),
            Step::Enumerate => (None, self.scope.clone()),
        };
        Ok(Stage { step, limit, scope, seen: self.temporary(quote!(0usize)) })
    }

    /// An item after a step, and whether it is still there.
    fn advance(&mut self, stage: &Stage<'_>, item: Value, present: &Ident) -> Lowered<(Value, Ident)> {
        let Stage { step, seen, limit, .. } = stage;
        let position = self.temporary(quote!(__cx.size(#seen)));
        self.emit(quote!(#seen += #present as ::core::primitive::usize;));
        let (item, kept) = match (step, limit) {
            (Step::Filter(test), _) => self.passes(test, item.clone()).map(|passed| (item, quote!(#passed)))?,
            (Step::Map(function), _) => (self.apply(function, vec![item])?, quote!(true)),
            (Step::Skip(count) | Step::Take(count), Some(limit)) => {
                let early = self.pair(position, "less", limit, count.outer);
                (item, if matches!(step, Step::Take(_)) { quote!(#early) } else { quote!(!#early) })
            }
            _ => (Value::Tuple(vec![Value::Val(position), item]), quote!(true)),
        };
        Ok((item, self.temporary(quote!(#present & #kept))))
    }

    fn none(&mut self, witness: &Ident, span: Span) -> Place {
        let blank = self.blank(witness, span);
        self.hold(&blank, true)
    }

    fn store_some(&mut self, place: &Place, payload: &Ident, wanted: TokenStream, span: Span) {
        let some = self.operation(payload, "some", quote!(), span);
        self.store(place, &some, wanted, span);
    }
}
