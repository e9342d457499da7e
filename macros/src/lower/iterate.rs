//! Loops and iterator chains. A whole chain becomes one closure, which the runtime calls for each slot of its source.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Ident, RangeLimits};

use super::prepare::{receiver, witnessed};
use super::{Lowered, Lowerer, Place, Scope, Value, unsupported};
use crate::syntax::names::path_end;

/// Where the items come from, and what happens to them on the way.
struct Chain<'e> {
    source: Source<'e>,
    backward: bool,
    end: End,
    steps: Vec<Step<'e>>,
}

/// How what ends a chain depends on the order of the items.
#[derive(PartialEq)]
enum End {
    /// It visits them all.
    Whole,
    /// It stops at an item that decides it, and which one that is does not show.
    Decided,
    /// Its result tells the order.
    InOrder,
}

enum Source<'e> {
    Range(&'e syn::ExprRange),
    /// `iter()`.
    Items(&'e ExprMethodCall),
    /// `iter_mut()`.
    Places(&'e ExprMethodCall),
    /// `Id::all()`, or what a `for` loop names without saying how to iterate over it.
    Bare(&'e Expr),
}

enum Step<'e> {
    Filter(&'e Expr),
    Map(&'e Expr),
    Enumerate,
    Skip(&'e Expr),
    Take(&'e Expr),
}

/// A step with the variables that last from one item to the next.
struct Stage<'e> {
    step: Step<'e>,
    /// How many items have reached it.
    seen: Ident,
    limit: Option<Ident>,
    /// The variables that its closure sees.
    scope: Scope,
}

fn chain(expr: &Expr) -> Option<Chain<'_>> {
    let start = |source| Some(Chain { source, backward: false, end: End::Whole, steps: Vec::new() });
    let call = match witnessed(expr) {
        (_, Expr::Range(range)) => return start(Source::Range(range)),
        (Some(_), Expr::Call(call)) if is_all(call) => return start(Source::Bare(expr)),
        (_, Expr::MethodCall(call)) => call,
        _ => return None,
    };
    let receiver = receiver(call).1;
    let step = match (call.method.to_string().as_str(), call.args.first()) {
        ("iter", None) => return start(Source::Items(call)),
        ("into_iter", None) => return chain(receiver).or(start(Source::Bare(receiver))),
        ("iter_mut", None) => return start(Source::Places(call)),
        ("copied" | "cloned", None) => return chain(receiver),
        ("rev", None) => {
            let inner = chain(receiver).filter(|inner| inner.steps.is_empty())?;
            return Some(Chain { backward: !inner.backward, ..inner });
        }
        ("enumerate", None) => Step::Enumerate,
        ("filter", Some(test)) => Step::Filter(test),
        ("map", Some(function)) => Step::Map(function),
        ("skip", Some(count)) => Step::Skip(count),
        ("take", Some(count)) => Step::Take(count),
        _ => return None,
    };
    let mut chain = chain(receiver)?;
    // Rust would not run the closures of the items that these pass over.
    let after_closure = chain.steps.iter().any(|step| matches!(step, Step::Filter(_) | Step::Map(_)));
    if after_closure && matches!(step, Step::Skip(_) | Step::Take(_)) {
        return None;
    }
    chain.steps.push(step);
    Some(chain)
}

fn is_all(call: &syn::ExprCall) -> bool {
    let Expr::Path(callee) = witnessed(&call.func).1 else { return false };
    let (owner, name) = path_end(&callee.path);
    name == "all" && call.args.is_empty() && owner.is_some_and(|owner| owner != "Self")
}

impl Lowerer<'_> {
    /// Lowers the body of a `for` loop over `items`, and returns the runtime's `Sequence`.
    pub(super) fn each(
        &mut self,
        items: &Expr,
        mut visit: impl FnMut(&mut Self, Value) -> Lowered<()>,
    ) -> Lowered<Ident> {
        let chain = chain(items).unwrap_or(Chain {
            source: Source::Bare(items),
            backward: false,
            end: End::Whole,
            steps: Vec::new(),
        });
        self.run(chain, quote!(true), items, |this, item, _| visit(this, item))
    }

    /// The value of a method that ends a chain, or `None` if the call is no such thing.
    pub(super) fn consume(&mut self, call: &ExprMethodCall, witness: Option<&Ident>) -> Lowered<Option<Value>> {
        let (name, span, items) = (call.method.to_string(), call.method.span(), receiver(call).1);
        let Some(chain) = chain(items) else { return Ok(None) };
        let result = match (name.as_str(), call.args.first(), witness) {
            ("any" | "all", Some(test), _) => {
                let (found, not) = (self.temporary(quote!(false)), (name == "all").then(|| quote!(!)));
                self.run(Chain { end: End::Decided, ..chain }, quote!(!#found), items, |this, item, present| {
                    let passed = this.passes(test, item)?;
                    this.emit(quote!(#found |= #present & #not #passed;));
                    Ok(())
                })?;
                self.boolean(quote!(#not #found))
            }
            ("count", None, _) => {
                let count = self.temporary(quote!(0usize));
                self.run(chain, quote!(true), items, |this, _, present| {
                    this.emit(quote!(#count += #present as ::core::primitive::usize;));
                    Ok(())
                })?;
                Value::Val(self.temporary(quote!(__cx.size(#count))))
            }
            ("for_each", Some(function), _) => {
                self.run(chain, quote!(true), items, |this, item, _| this.apply(function, vec![item]).map(drop))?;
                Value::UNIT
            }
            ("sum", None, Some(witness)) => {
                let zero = self.operation(quote!(#witness), "zero", quote!(), span);
                let total = self.hold(&zero, true);
                let sequence = self.run(chain, quote!(true), items, |this, item, present| {
                    let (old, item) = (this.load(&total, span), this.owned(item, span)?);
                    let new = this.pair(&old, "plus", &item, span);
                    this.store(&total, &new, quote!(#present), span);
                    Ok(())
                })?;
                let is_signed = self.operation(quote!(#witness), "is_signed", quote!(), span);
                self.emit(quote!(#sequence.may_rely_on_order(__cx, #is_signed);));
                Value::Val(self.load(&total, span))
            }
            ("find" | "position", Some(test), Some(witness)) => {
                let (found, position, result) =
                    (self.temporary(quote!(false)), self.temporary(quote!(0usize)), self.none(witness, span));
                self.run(Chain { end: End::InOrder, ..chain }, quote!(!#found), items, |this, item, present| {
                    let passed = this.passes(test, item.clone())?;
                    let payload = if name == "find" {
                        this.owned(item, span)?
                    } else {
                        this.temporary(quote!(__cx.size(#position)))
                    };
                    this.store_some(&result, &payload, quote!(#present & #passed & !#found), span);
                    this.emit(quote!(#found |= #present & #passed; #position += #present as ::core::primitive::usize;));
                    Ok(())
                })?;
                Value::Val(self.load(&result, span))
            }
            ("min" | "max", None, Some(witness)) => {
                let result = self.none(witness, span);
                self.run(chain, quote!(true), items, |this, item, present| {
                    let (old, item) = (this.load(&result, span), this.owned(item, span)?);
                    let both = this.operation(quote!(#old), "unwrapped", quote!(), span);
                    let best = this.temporary(quote!(#both.1));
                    let (first, second) = if name == "min" { (&item, &best) } else { (&best, &item) };
                    let better = this.under(quote!(#both.0), |this| Ok(this.pair(first, "precedes", second, span)))?;
                    this.store_some(&result, &item, quote!(#present & (!#both.0 | #better)), span);
                    Ok(())
                })?;
                Value::Val(self.load(&result, span))
            }
            ("contains", ..) => return Ok(None),
            // A type of the user's may have a constructor named `all`.
            _ if matches!(witnessed(items).1, Expr::Call(_)) => return Ok(None),
            _ => return unsupported(&call.method, format!("`{name}` on an iterator")),
        };
        Ok(Some(result))
    }

    fn none(&mut self, witness: &Ident, span: proc_macro2::Span) -> Place {
        let blank = self.blank(witness, span);
        self.hold(&blank, true)
    }

    fn store_some(&mut self, place: &Place, payload: &Ident, wanted: TokenStream, span: proc_macro2::Span) {
        let some = self.operation(quote!(#payload), "some", quote!(), span);
        self.store(place, &some, wanted, span);
    }

    /// Lowers `visit` for each item that gets through the chain, while the mask `wanted` holds.
    ///
    /// `visit` also gets a mask that says whether the item is there. It leaves out `wanted` and every enclosing
    /// branch, so a result that is built from it simplifies to what hand-written code would be.
    fn run(
        &mut self,
        chain: Chain<'_>,
        wanted: TokenStream,
        items: &Expr,
        mut visit: impl FnMut(&mut Self, Value, &Ident) -> Lowered<()>,
    ) -> Lowered<Ident> {
        let (sequence, owner) = self.sequence(&chain.source, items)?;
        if chain.end == End::InOrder || chain.steps.iter().any(|step| !matches!(step, Step::Filter(_) | Step::Map(_))) {
            self.operation(quote!(#sequence), "rely_on_order", quote!(), items.span());
        }
        let mut stages = Vec::new();
        for step in chain.steps {
            let limit = if let Step::Skip(limit) | Step::Take(limit) = step { Some(self.read(limit)?) } else { None };
            let scope = if let Step::Filter(function) | Step::Map(function) = step {
                self.captured(function)
            } else {
                self.scope.clone()
            };
            stages.push(Stage { step, seen: self.temporary(quote!(0usize)), limit, scope });
        }
        let (outer, mut present, slot) = (std::mem::take(&mut self.code), self.fresh(), self.fresh());
        let (parameters, earlier_uses) = (quote!(__cx, #present, #slot), self.mutable_uses.len());
        let mut item = owner.map_or(Value::Val(slot.clone()), |owner| Value::Alias(Place { at: slot, ..owner }));
        self.scoped(|this| {
            for stage in &stages {
                let scope = std::mem::replace(&mut this.scope, stage.scope.clone());
                (item, present) =
                    this.under(quote!(#present & #wanted), |this| this.advance(stage, item.clone(), &present))?;
                this.scope = scope;
            }
            this.under(quote!(#present & #wanted), |this| visit(this, item, &present))
        })?;
        let (body, backward) = (std::mem::replace(&mut self.code, outer), chain.backward);
        if self.mutable_uses[earlier_uses..].iter().any(|&position| position < self.scope.len()) {
            self.emit(quote!(#sequence.may_rely_on_order(__cx, true);));
        }
        let each = if chain.end == End::Decided { quote!(each_until_decided) } else { quote!(each) };
        self.emit(quote!(#sequence.#each(__cx, #backward, #[inline(always)] |#parameters| { #body });));
        Ok(sequence)
    }

    /// The runtime's `Sequence`, and for `iter_mut` the place that its items lie in.
    fn sequence(&mut self, source: &Source<'_>, items: &Expr) -> Lowered<(Ident, Option<Place>)> {
        let span = items.span();
        let collection = match source {
            Source::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) => {
                let (start, end, inclusive) =
                    (self.bound(start)?, self.bound(end)?, matches!(limits, RangeLimits::Closed(_)));
                let ends = quote!(__sp::Pair(#start, #end));
                return Ok((self.operation_with(ends, "span", quote!(::<#inclusive>), quote!(), span), None));
            }
            Source::Range(range) => return unsupported(range, "a loop over a range without an end"),
            Source::Items(call) => {
                let collection = self.read(&call.receiver)?;
                let at = self.temporary(quote!(#collection.place()));
                self.prove_slice_method(&at, call);
                Value::Val(collection)
            }
            Source::Places(call) => {
                let place = self.writable_place(&call.receiver)?;
                self.prove_slice_method(&place.at, call);
                Value::Alias(place)
            }
            Source::Bare(collection) => self.value(collection)?,
        };
        if let Value::Alias(place @ Place { at, .. }) = &collection {
            return Ok((self.operation(quote!(#at), "item_places", quote!(), span), Some(place.clone())));
        }
        let collection = self.owned(collection, span)?;
        Ok((self.operation(quote!(#collection), "items", quote!(), span), None))
    }

    /// An item after a step, and whether it is still there.
    fn advance(
        &mut self,
        Stage { step, seen, limit, .. }: &Stage<'_>,
        item: Value,
        present: &Ident,
    ) -> Lowered<(Value, Ident)> {
        let position = self.temporary(quote!(__cx.size(#seen)));
        self.emit(quote!(#seen += #present as ::core::primitive::usize;));
        let (item, kept) = match (step, limit) {
            (Step::Filter(test), _) => {
                let passed = self.passes(test, item.clone())?;
                (item, quote!(#passed))
            }
            (Step::Map(function), _) => (self.apply(function, vec![item])?, quote!(true)),
            (Step::Skip(count) | Step::Take(count), Some(limit)) => {
                let early = self.pair(&position, "less", limit, count.span());
                (item, if matches!(step, Step::Take(_)) { quote!(#early) } else { quote!(!#early) })
            }
            _ => (Value::Tuple(vec![Value::Val(position), item]), quote!(true)),
        };
        Ok((item, self.temporary(quote!(#present & #kept))))
    }
}
