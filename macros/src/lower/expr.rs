//! Expressions: which kind each is, and the operators, constants and constructors among them.

use proc_macro2::Span;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Ident, Member, RangeLimits};

use super::{Binding, Lowered, Lowerer, Place, Value, unsupported};
use crate::ir::{Comparison, Expr, Op, Range, Record};
use crate::syntax::names::{self, path_end};
use crate::syntax::range;

impl Lowerer<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Lowered<Value> {
        let span = expr.span;
        Ok(Value::Val(match &*expr.kind {
            Op::Opaque(unsupported) => return Err(unsupported.clone()),
            Op::Boolean(value) => return Ok(self.boolean(value)),
            Op::Constant(value) => self.operation(quote!(__sp::Constant(&#value)), "lift", quote!(), span),
            Op::Exactly(value, constant) => {
                let (value, name) = (self.read(value)?, names::temporary("Constant", self.temporaries));
                let range = range::Range::exactly(constant).marker(self.owner, &name, &mut self.code);
                self.generic(value, "narrowed", range, expr.outer)
            }
            Op::Variable(name) => match self.variable(name)? {
                Binding::Alias(place) => return Ok(Value::Alias(place)),
                _ => self.copy_of(expr)?,
            },
            Op::Field(..) | Op::Index { .. } | Op::Item { .. } | Op::Deref { .. } => self.copy_of(expr)?,
            Op::LookUp { table, index } => {
                let index = self.read(index)?;
                self.pair(quote!(__sp::Constant(&#table)), "look_up", &index, span)
            }
            Op::Borrow(value) => self.read(value)?,
            Op::BorrowMut(place) => return self.writable_place(place).map(Value::Alias),
            Op::Unary(operation, operand) => {
                let operand = self.read(operand)?;
                self.operation(operand, operation, quote!(), span)
            }
            Op::Binary(operation, left, right) => {
                let (left, right) = (self.read(left)?, self.read(right)?);
                self.pair(left, operation, &right, span)
            }
            Op::Compare(Comparison { operation, is_swapped, is_negated }, left, right) => {
                let (left, right) = (self.read(left)?, self.read(right)?);
                let (left, right) = if *is_swapped { (right, left) } else { (left, right) };
                let (mask, not) = (self.pair(left, operation, &right, span), is_negated.then(|| quote!(!)));
                return Ok(self.boolean(quote!(#not #mask)));
            }
            Op::Convert(operation, operand, witness) => {
                let operand = self.read(operand)?;
                self.pair(operand, operation, witness, span)
            }
            Op::And(..) | Op::Or(..) | Op::Matches(..) => {
                return self.scoped(|this| this.condition(expr)).map(|mask| self.boolean(mask));
            }
            Op::Guard(conditions) => {
                let mut all = self.temporary(quote!(true));
                let links = |this: &Self| (this.scope.len(), this.jumps, this.mutable_uses.len());
                let before = links(self);
                for condition in conditions {
                    let holds = self.under(quote!(#all), |this| this.condition(condition))?;
                    self.emit(quote!(__cx.rule_out_unless(#holds);));
                    all = self.temporary(quote!(#all & #holds));
                }
                if links(self) != before {
                    self.emit(quote!(__cx.note_linked_conditions();));
                }
                return Ok(self.boolean(all));
            }
            Op::InRange(item, range) => {
                let (ends, item) = (self.ends(range)?, self.read(item)?);
                let inside = self.within(&item, ends, range.limits);
                return Ok(self.boolean(inside));
            }
            Op::Assign { target, value } => return self.value(value).and_then(|value| self.assign(target, value)),
            Op::Discard => return unsupported(&span, "this kind of expression"),
            Op::Update { operation, target, operand, has_effects } => {
                let jumps = self.jumps;
                let (operand, uses) = (self.read(operand)?, self.mutable_uses.len());
                let place = self.writable_place(target)?;
                // One of the uses is of the variable that the target lies in, and any other is in an index.
                if self.jumps > jumps || (*has_effects && self.mutable_uses.len() > uses + 1) {
                    self.operation(&place.at, "prove_built_in", quote!(), span);
                }
                let old = self.load(&place, span);
                let new =
                    self.pair(old, if *operation == "minus" { "minus_in_place" } else { operation }, &operand, span);
                let store = if ["plus", "minus"].contains(operation) { "adjust" } else { "store" };
                let (Place { words, at, .. }, live) = (place, self.temporary(quote!(__cx.live)));
                self.operation(quote!(__sp::Pair(#at, #new)), store, quote!(&mut #words, #live), span);
                return Ok(Value::UNIT);
            }
            Op::Tuple(parts) => return self.values(parts).map(Value::Tuple),
            Op::Array(items) => self.array(items, span)?,
            Op::Repeat { item, len } => {
                let item = self.kept(item)?;
                self.generic(item, "repeated", quote!({ #len }), span)
            }
            Op::Construct(record, witness) => self.construct(record, witness)?,
            Op::StructUpdate(Record { path, fields, .. }, rest) => {
                let (values, rest) = (self.fields(fields)?, self.kept(rest)?);
                self.emit(quote!(__cx.note_struct_update();));
                self.filled(&rest, None, values, path.span())
            }
            Op::None(witness) => self.tagged(witness, Some(&Ident::new("None", span)), span),
            Op::Some(path, payload) => {
                let (payload, span) = (self.kept(payload)?, path_end(path).1.span());
                self.operation(quote!(__sp::Witness::of_result(|| #path)), "prove_some", quote!(|| loop {}), span);
                self.operation(payload, "some", quote!(), span)
            }
            Op::ThenSome { condition, payload } => {
                let (condition, payload) = (self.scoped(|this| this.condition(condition))?, self.kept(payload)?);
                self.operation(payload, "some_if", quote!(#condition), span)
            }
            Op::Clone(original) => self.read(original).inspect(|copy| self.prove_clone(copy, span))?,
            Op::Expect(option) => {
                let (present, payload) = self.unwrapped(option)?;
                self.emit(quote!(__cx.fault_if(!#present);));
                payload
            }
            Op::Combine(option, combinator, closure) => return self.combine(option, combinator, closure, span),
            Op::Consume(chain, consumer) => return self.consume(chain, consumer, span),
            Op::CallClosure(closure, arguments) => {
                return self.values(arguments).and_then(|it| self.apply(closure, it));
            }
            Op::CallFunction(call) => self.function_call(call)?,
            Op::CallMethod(call) => self.method_call(call)?,
            Op::Block(block) => return self.block(block),
            Op::If { condition, then, otherwise } => return self.branch(condition, then, otherwise.as_ref(), span),
            Op::Match(subject, arms) => return self.arms(subject, arms, span),
            Op::For(pattern, chain, body) => return self.for_loop(pattern, chain, body),
            Op::Jump { is_break, levels } => return Ok(self.leave_loop(*levels, *is_break)),
            Op::Return(value) => {
                let value = value.as_ref().map_or(Ok(Value::UNIT), |value| self.value(value))?;
                return self.set_result(value, quote!(__cx.live), span).map(|()| self.jump(0));
            }
            Op::Try(option) => {
                let (present, payload) = self.unwrapped(option)?;
                // The result is `None` until it is set.
                self.under(quote!(!#present), |this| Ok(this.jump(0)))?;
                payload
            }
            Op::Panic => {
                self.emit(quote!(__cx.fault_if(true);));
                return Ok(Value::Never);
            }
        }))
    }

    /// A `bool` expression as a mask. The variables that its `let`s bind stay in scope.
    pub(super) fn condition(&mut self, expr: &Expr) -> Lowered<Ident> {
        match &*expr.kind {
            Op::Matches(value, pattern) => self.subject(value).and_then(|subject| self.test(pattern, &subject)),
            op @ (Op::And(left, right) | Op::Or(left, right)) => {
                let left = self.condition(left)?;
                let (undecided, join) =
                    if let Op::And(..) = op { (quote!(#left), quote!(&)) } else { (quote!(!#left), quote!(|)) };
                let right = self.under(undecided, |this| this.condition(right))?;
                Ok(self.temporary(quote!(#left #join #right)))
            }
            _ => self.value(expr).and_then(|value| self.mask(value, expr.outer)),
        }
    }

    pub(super) fn mask(&mut self, value: Value, span: Span) -> Lowered<Ident> {
        if matches!(value, Value::Never) {
            return Ok(self.temporary(quote!(false)));
        }
        self.owned(value, span).map(|value| self.operation(value, "truth", quote!(), span))
    }

    pub(super) fn boolean(&mut self, mask: impl ToTokens) -> Value {
        Value::Val(self.temporary(quote!(__cx.boolean(#mask))))
    }

    /// A value of the witness's type with all bits zero.
    pub(super) fn blank(&mut self, witness: &Ident, span: Span) -> Ident {
        self.operation(quote!(#witness.erased()), "blank", quote!(), span)
    }

    pub(super) fn ends(&mut self, range: &Range) -> Lowered<[Option<Ident>; 2]> {
        let [start, end] = range.ends.each_ref().map(|end| end.as_ref().map(|end| self.read(end)).transpose());
        Ok([start?, end?])
    }

    /// Whether `value` lies in a range that is written as an expression or as a pattern.
    pub(super) fn within(&mut self, value: &Ident, [start, end]: [Option<Ident>; 2], limits: RangeLimits) -> Ident {
        let below = start.map(|start| self.pair(value, "less", &start, limits.span())).into_iter();
        let inside = end.into_iter().map(|end| match limits {
            RangeLimits::HalfOpen(_) => self.pair(value, "less", &end, limits.span()).into_token_stream(),
            RangeLimits::Closed(_) => {
                let above = self.pair(end, "less", value, limits.span());
                quote!(!#above)
            }
        });
        let mask = quote!(true #(& !#below)* #(& #inside)*);
        self.temporary(mask)
    }

    fn values(&mut self, exprs: &[Expr]) -> Lowered<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn copy_of(&mut self, expr: &Expr) -> Lowered<Ident> {
        self.place(expr).map(|place| self.load(&place, expr.span))
    }

    fn fields(&mut self, fields: &[(Member, Expr)]) -> Lowered<Vec<(Member, Ident)>> {
        fields.iter().map(|(member, expr)| Ok((member.clone(), self.kept(expr)?))).collect()
    }

    fn construct(&mut self, Record { path, variant, fields }: &Record<Expr>, witness: &Ident) -> Lowered<Ident> {
        let values = self.fields(fields)?;
        // This fails to compile if the path is a function that is only spelled like a constructor.
        self.emit(quote!(let _ = || match #witness.of(__sp::never()) { #path { .. } => (), _ => () };));
        let blank = self.tagged(witness, variant.as_ref(), path.span());
        Ok(self.filled(&blank, variant.as_ref(), values, path.span()))
    }

    /// A blank value of a struct or variant.
    fn tagged(&mut self, witness: &Ident, variant: Option<&Ident>, span: Span) -> Ident {
        let (blank, tag) = (self.blank(witness, span), self.members.tag(variant));
        let set_tag = quote!(&mut #blank.words, #witness.erased().place().probe().#tag());
        self.operation(quote!(#blank.place()), "set_tag", set_tag, span);
        blank
    }

    fn array(&mut self, items: &[Expr], span: Span) -> Lowered<Ident> {
        let items = items.iter().map(|item| self.kept(item)).collect::<Lowered<Vec<_>>>()?;
        let (first, len) = (self.widened(&items[0], span), items.len());
        let blank = self.generic(first, "repeated", quote!(#len), span);
        let whole = self.hold(&blank, true);
        for (position, item) in items.iter().enumerate().skip(1) {
            let slot = self.item(&whole, position, span);
            self.store(&slot, item, quote!(true), span);
        }
        Ok(self.load(&whole, span))
    }

    fn assign(&mut self, target: &Expr, value: Value) -> Lowered<Value> {
        let span = target.outer;
        match &*target.kind {
            Op::Discard => {}
            Op::Tuple(targets) => {
                for (target, part) in targets.iter().zip(self.parts(value, targets.len(), span)?) {
                    self.assign(target, part)?;
                }
            }
            _ => {
                let (value, place) = (self.owned(value, span)?, self.writable_place(target)?);
                self.store(&place, &value, quote!(__cx.live), span);
            }
        }
        Ok(Value::UNIT)
    }

    /// The parts of a tuple.
    fn parts(&mut self, tuple: Value, len: usize, span: Span) -> Lowered<Vec<Value>> {
        if let Value::Tuple(parts) = tuple {
            return Ok(parts);
        }
        let whole = self.held(tuple, span)?;
        let part = |position: usize| {
            let part = self.member(&whole, None, &position.into(), span);
            Value::Val(self.load(&part, span))
        };
        Ok((0..len).map(part).collect())
    }
}
