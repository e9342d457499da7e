//! Expressions: which kind each is, and the operators, constants and constructors among them.

use proc_macro2::Span;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, Ident, Lit, Member, Path, UnOp, parse_quote};

use super::prepare::{is_literal, witnessed};
use super::{Binding, Lowered, Lowerer, Value, unsupported};
use crate::syntax::names::{is_capitalised, path_end};
use crate::syntax::range::{Range, literal, ungrouped};
use crate::syntax::surroundings;

impl Lowerer<'_> {
    pub(super) fn value(&mut self, whole: &Expr) -> Lowered<Value> {
        let (witness, expr) = witnessed(whole);
        let span = expr.span();
        let value = match (expr, witness) {
            (_, Some(_)) if is_literal(expr) => self.constant(whole, span),
            (Expr::Lit(literal), _) if matches!(literal.lit, Lit::Bool(_)) => {
                self.temporary(quote!(__cx.boolean(#literal)))
            }
            (Expr::Path(path), _) => match self.variable_named(path) {
                Some(Binding::Alias(place)) => return Ok(Value::Alias(place)),
                Some(_) => self.copy_of(expr)?,
                None if !is_capitalised(path_end(&path.path).1) => {
                    return unsupported(expr, "a function that is used as a value");
                }
                None => match witness.filter(|_| path.path.is_ident("None") && is_variant(&path.path)) {
                    Some(witness) => self.tagged(witness, variant_of(&path.path), span),
                    None => self.constant(whole, span),
                },
            },
            (Expr::Index(item), _) if self.is_constant_path(&item.expr) => {
                let (table, index) = (&item.expr, self.index(&item.index)?);
                self.operation(quote!(__sp::Pair(__sp::Constant(&#table), #index)), "look_up", quote!(), span)
            }
            (Expr::Field(_) | Expr::Index(_), _) => self.copy_of(expr)?,
            (Expr::Reference(reference), _) if reference.mutability.is_some() => {
                return self.writable_place(&reference.expr).map(Value::Alias);
            }
            (Expr::Reference(reference), _) => self.read(&reference.expr)?,
            (Expr::Unary(unary), _) => match unary.op {
                UnOp::Deref(_) => self.copy_of(expr)?,
                op => {
                    let operand = self.read(&unary.expr)?;
                    let name = if matches!(op, UnOp::Neg(_)) { "negated" } else { "inverted" };
                    self.operation(quote!(#operand), name, quote!(), op.span())
                }
            },
            (Expr::Binary(binary), _) => return self.binary(binary, expr),
            (Expr::Assign(assign), _) => {
                let value = self.value(&assign.right)?;
                return self.assign(&assign.left, value).map(|()| Value::UNIT);
            }
            (Expr::Cast(cast), Some(witness)) => {
                let operand = self.read(&cast.expr)?;
                self.pair(&operand, "cast", witness, cast.as_token.span)
            }
            (Expr::Tuple(tuple), _) => {
                return tuple.elems.iter().map(|part| self.value(part)).collect::<Lowered<_>>().map(Value::Tuple);
            }
            (Expr::Array(array), _) => self.array(array)?,
            (Expr::Repeat(repeat), _) if !matches!(*repeat.len, Expr::Infer(_)) => {
                // A long run of a literal would not fit a value at the full width of its type.
                let item = if is_literal(witnessed(&repeat.expr).1) {
                    self.bound(&repeat.expr)?
                } else {
                    self.kept(&repeat.expr)?
                };
                let len = &repeat.len;
                self.operation_with(quote!(#item), "repeated", quote!(::<{ #len }>), quote!(), span)
            }
            (Expr::Struct(literal), Some(witness)) if literal.rest.is_none() && literal.qself.is_none() => self
                .construct(
                    &literal.path,
                    witness,
                    literal.fields.iter().map(|field| (field.member.clone(), &field.expr)),
                )?,
            (Expr::Call(call), _) => return self.call(call, witness),
            (Expr::MethodCall(call), _) => return self.method_call(call, witness),
            (Expr::Macro(call), _) if path_end(&call.mac.path).1 == "cfg" => {
                self.temporary(quote!(__cx.boolean(#call)))
            }
            _ => return self.control(expr),
        };
        Ok(Value::Val(value))
    }

    /// A `bool` expression as a mask. The variables that its `let`s bind stay in scope.
    pub(super) fn condition(&mut self, expr: &Expr) -> Lowered<Ident> {
        match ungrouped(expr) {
            Expr::Let(test) => {
                let subject = self.subject(&test.expr)?;
                self.test(&test.pat, &subject)
            }
            Expr::Binary(ExprBinary { left, op: op @ (BinOp::And(_) | BinOp::Or(_)), right, .. }) => {
                let left = self.condition(left)?;
                let (undecided, join) = match op {
                    BinOp::And(_) => (quote!(#left), quote!(&)),
                    _ => (quote!(!#left), quote!(|)),
                };
                let right = self.under(undecided, |this| this.condition(right))?;
                Ok(self.temporary(quote!(#left #join #right)))
            }
            other => {
                let value = self.value(other)?;
                self.mask(value, other.span())
            }
        }
    }

    pub(super) fn mask(&mut self, value: Value, span: Span) -> Lowered<Ident> {
        if matches!(value, Value::Never) {
            return Ok(self.temporary(quote!(false)));
        }
        let value = self.owned(value, span)?;
        Ok(self.operation(quote!(#value), "truth", quote!(), span))
    }

    pub(super) fn boolean(&mut self, mask: impl ToTokens) -> Value {
        Value::Val(self.temporary(quote!(__cx.boolean(#mask))))
    }

    /// An expression that names no variable, worked out at compile time.
    pub(super) fn constant(&mut self, expr: impl ToTokens, span: Span) -> Ident {
        self.operation(quote!(__sp::Constant(&#expr)), "lift", quote!(), span)
    }

    /// A value of the witness's type with all bits zero.
    pub(super) fn blank(&mut self, witness: &Ident, span: Span) -> Ident {
        self.operation(quote!(#witness.erased()), "blank", quote!(), span)
    }

    /// The value of an integer expression, in a range of one number if it is a constant.
    pub(super) fn bound(&mut self, expr: &Expr) -> Lowered<Ident> {
        let value = self.read(expr)?;
        let Some(constant) = self.arithmetic_constant(expr) else { return Ok(value) };
        let name = crate::syntax::names::temporary("Constant", self.temporaries);
        let range = Range::exactly(&constant).marker(self.owner, &name, &mut self.code);
        Ok(self.operation_with(quote!(#value), "narrowed", quote!(::<#range>), quote!(), expr.span()))
    }

    /// The value of an index. A literal gets its range, which shows that it cannot fault.
    pub(super) fn index(&mut self, expr: &Expr) -> Lowered<Ident> {
        if literal(witnessed(expr).1).is_some() { self.bound(expr) } else { self.read(expr) }
    }

    /// An expression without its witnesses, if it is arithmetic on constants.
    fn arithmetic_constant(&self, expr: &Expr) -> Option<Expr> {
        match witnessed(expr).1 {
            constant if is_literal(constant) || self.is_constant_path(constant) => Some(constant.clone()),
            Expr::Cast(syn::ExprCast { expr, ty, .. }) if !matches!(**ty, syn::Type::Infer(_)) => self
                .arithmetic_constant(expr)
                .filter(|_| self.is_constant_path(expr))
                .map(|path| parse_quote!(#path as #ty)),
            Expr::Binary(ExprBinary {
                left,
                op: op @ (BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_)),
                right,
                ..
            }) => {
                let (left, right) = (self.arithmetic_constant(left)?, self.arithmetic_constant(right)?);
                Some(parse_quote!((#left) #op (#right)))
            }
            _ => None,
        }
    }

    /// A struct or variant from its fields.
    pub(super) fn construct<'e>(
        &mut self,
        path: &Path,
        witness: &Ident,
        fields: impl Iterator<Item = (Member, &'e Expr)>,
    ) -> Lowered<Ident> {
        let (variant, span) = (variant_of(path), path.span());
        let values = fields.map(|(member, expr)| Ok((member, self.kept(expr)?))).collect::<Lowered<_>>()?;
        // This fails to compile if the path is a function that is only spelled like a constructor.
        self.emit(quote!(let _ = || match #witness.of(__sp::never()) { #path { .. } => (), _ => () };));
        let blank = self.tagged(witness, variant, span);
        Ok(self.filled(&blank, variant, values, span))
    }

    /// A blank value of a struct or variant.
    fn tagged(&mut self, witness: &Ident, variant: Option<&Ident>, span: Span) -> Ident {
        let (blank, tag) = (self.blank(witness, span), self.members.tag(variant));
        let set_tag = quote!(&mut #blank.words, #witness.erased().place().probe().#tag());
        self.operation(quote!(#blank.place()), "set_tag", set_tag, span);
        blank
    }

    fn copy_of(&mut self, expr: &Expr) -> Lowered<Ident> {
        let place = self.place(expr)?;
        Ok(self.load(&place, expr.span()))
    }

    fn array(&mut self, array: &syn::ExprArray) -> Lowered<Ident> {
        let span = array.span();
        let items = array.elems.iter().map(|item| self.kept(item)).collect::<Lowered<Vec<_>>>()?;
        let Some(first) = items.first() else { return unsupported(array, "an empty array") };
        let (first, len) = (self.widened(first, span), items.len());
        let blank = self.operation_with(quote!(#first), "repeated", quote!(::<#len>), quote!(), span);
        let whole = self.hold(&blank, true);
        for (position, item) in items.iter().enumerate().skip(1) {
            let index = self.temporary(quote!(__cx.size(#position)));
            let slot = super::Place { at: self.pair(&whole.at, "item", &index, span), ..whole.clone() };
            self.store(&slot, item, quote!(true), span);
        }
        Ok(self.load(&whole, span))
    }

    fn assign(&mut self, target: &Expr, value: Value) -> Lowered<()> {
        match ungrouped(target) {
            Expr::Infer(_) => {}
            Expr::Tuple(targets) => {
                let parts = self.parts(value, targets.elems.len(), target.span())?;
                targets.elems.iter().zip(parts).try_for_each(|(target, part)| self.assign(target, part))?;
            }
            _ => {
                let value = self.owned(value, target.span())?;
                let place = self.writable_place(target)?;
                self.store(&place, &value, quote!(__cx.live), target.span());
            }
        }
        Ok(())
    }

    /// The parts of a tuple.
    fn parts(&mut self, tuple: Value, len: usize, span: Span) -> Lowered<Vec<Value>> {
        if let Value::Tuple(parts) = tuple {
            return Ok(parts);
        }
        let tuple = self.owned(tuple, span)?;
        let whole = self.hold(&tuple, false);
        let mut part = |position: usize| {
            let part = self.member(&whole, None, &position.into(), span);
            Value::Val(self.load(&part, span))
        };
        Ok((0..len).map(&mut part).collect())
    }

    fn binary(&mut self, ExprBinary { left, op, right, .. }: &ExprBinary, whole: &Expr) -> Lowered<Value> {
        let (symbol, span) = (op.to_token_stream().to_string(), op.span());
        if let Some(name) = arithmetic(&symbol) {
            let (left, right) = (self.read(left)?, self.read(right)?);
            return Ok(Value::Val(self.pair(&left, name, &right, span)));
        }
        if let Some(name) = symbol.strip_suffix('=').and_then(arithmetic) {
            let right = self.read(right)?;
            let place = self.writable_place(left)?;
            let old = self.load(&place, span);
            let new = self.pair(&old, name, &right, span);
            let store = if name == "plus" || name == "minus" { "adjust" } else { "store" };
            self.store_by(store, &place, &new, quote!(__cx.live), span);
            return Ok(Value::UNIT);
        }
        let (name, swapped, negated) = match op {
            BinOp::Eq(_) => ("equal", false, false),
            BinOp::Ne(_) => ("equal", false, true),
            BinOp::Lt(_) => ("less", false, false),
            BinOp::Ge(_) => ("less", false, true),
            BinOp::Gt(_) => ("less", true, false),
            BinOp::Le(_) => ("less", true, true),
            BinOp::And(_) | BinOp::Or(_) => {
                let mask = self.scoped(|this| this.condition(whole))?;
                return Ok(self.boolean(mask));
            }
            _ => return unsupported(op, "this operator"),
        };
        let (left, right) = (self.read(left)?, self.read(right)?);
        let mask = if swapped { self.pair(&right, name, &left, span) } else { self.pair(&left, name, &right, span) };
        Ok(self.boolean(if negated { quote!(!#mask) } else { quote!(#mask) }))
    }

    /// Whether `value` lies in a range that is written as an expression or as a pattern.
    pub(super) fn within(&mut self, value: &Ident, ends: [Option<Ident>; 2], limits: syn::RangeLimits) -> Ident {
        let ([start, end], span) = (ends, limits.span());
        let below = start.map(|start| self.pair(value, "less", &start, span)).into_iter();
        let inside = end.map(|end| match limits {
            syn::RangeLimits::HalfOpen(_) => self.pair(value, "less", &end, span).into_token_stream(),
            syn::RangeLimits::Closed(_) => {
                let above = self.pair(&end, "less", value, span);
                quote!(!#above)
            }
        });
        let inside = inside.into_iter();
        self.temporary(quote!(true #(& !#below)* #(& #inside)*))
    }
}

/// Whether a path that is spelled as a variant is surely the variant of that name.
pub(super) fn is_variant(path: &Path) -> bool {
    !surroundings::may_be_no_variant(path_end(path).1)
}

/// The variant that a path names, or `None` if it must be a struct.
pub(super) fn variant_of(path: &Path) -> Option<&Ident> {
    let (owner, name) = path_end(path);
    (owner.is_some_and(is_capitalised) || ((name == "Some" || name == "None") && is_variant(path))).then_some(name)
}

fn arithmetic(symbol: &str) -> Option<&'static str> {
    Some(match symbol {
        "+" => "plus",
        "-" => "minus",
        "*" => "times",
        "/" => "quotient",
        "%" => "remainder",
        "&" => "bit_and",
        "|" => "bit_or",
        "^" => "bit_xor",
        "<<" => "shifted_left",
        ">>" => "shifted_right",
        _ => return None,
    })
}
