//! Blocks, branches and jumps, as masks.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

use super::iterate::End;
use super::{Binding, Lowered, Lowerer, Place, Value};
use crate::ir::{Arm, Block, Chain, Expr, Pattern, Statement};

/// A loop, with the masks of the states that have left it, or one turn of it.
pub(super) struct Loop {
    broke: Ident,
    continued: Ident,
    /// Whether a jump may end it before its last turn.
    is_left_early: bool,
}

/// The value of a branch so far: that of whichever arm ran.
pub(super) enum Merged {
    /// Every arm so far leaves.
    Never,
    Unit,
    In(Place),
}

impl Lowerer<'_> {
    /// Lowers code that runs only for the states in `mask`.
    pub(super) fn under<T>(&mut self, mask: TokenStream, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let (outer, mask, jumps) = (self.temporary(quote!(__cx.live)), self.temporary(mask), self.jumps);
        self.emit(quote!(__cx.live &= #mask;));
        let result = lower(self)?;
        self.emit(if self.jumps == jumps {
            quote!(__cx.live = #outer;)
        } else {
            quote!(__cx.live |= #outer & !#mask;)
        });
        Ok(result)
    }

    /// Lowers one arm of a branch, which the states in `mask` take.
    pub(super) fn arm(
        &mut self,
        merged: &mut Merged,
        mask: TokenStream,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Lowered<Value>,
    ) -> Lowered<()> {
        self.under(mask.clone(), |this| {
            match (lower(this)?, &*merged) {
                (Value::Never, _) | (_, Merged::Unit) => {}
                (Value::Tuple(parts), _) if parts.is_empty() => *merged = Merged::Unit,
                (value, Merged::Never) => {
                    let value = this.owned(value, span)?;
                    let value = this.widened(&value, span);
                    *merged = Merged::In(this.hold(&value, true));
                }
                (value, Merged::In(place)) => {
                    let value = this.owned(value, span)?;
                    this.store(place, &value, mask, span);
                }
            }
            Ok(())
        })
    }

    pub(super) fn merged(&mut self, merged: Merged, span: Span) -> Value {
        match merged {
            Merged::Never => Value::Never,
            Merged::Unit => Value::UNIT,
            Merged::In(place) => Value::Val(self.load(&place, span)),
        }
    }

    pub(super) fn set_result(&mut self, value: Value, wanted: TokenStream, span: Span) -> Lowered<()> {
        let value = match value {
            Value::Never => return Ok(()),
            Value::Tuple(parts) if parts.is_empty() => return Ok(()),
            // The result's type has no `&mut`, so this one is returned as a shared reference.
            Value::Alias(place) => self.load(&place, span),
            value => self.owned(value, span)?,
        };
        let (operands, wanted) = (quote!(__sp::Pair(__result.place(), #value)), self.temporary(wanted));
        self.operation(operands, "store_whole", quote!(&mut __result.words, #wanted), span);
        Ok(())
    }

    pub(super) fn block(&mut self, block: &Block) -> Lowered<Value> {
        self.scoped(|this| {
            for statement in &block.statements {
                match statement {
                    Statement::Let { pattern, value, otherwise } => this.local(pattern, value, otherwise.as_ref())?,
                    Statement::LetClosure(name, closure) => {
                        this.scope.push((name.clone(), Binding::Closure(closure.clone(), this.scope.clone())));
                    }
                    Statement::Expr(expr) if matches!(this.value(expr)?, Value::Never) => return Ok(Value::Never),
                    Statement::Expr(_) => {}
                }
            }
            block.tail.as_ref().map_or(Ok(Value::UNIT), |tail| this.value(tail))
        })
    }

    fn local(&mut self, pattern: &Pattern, value: &Expr, otherwise: Option<&Expr>) -> Lowered<()> {
        let (subject, outer) = (self.subject(value)?, self.scope.len());
        let matched = self.test(pattern, &subject)?;
        if let Some(otherwise) = otherwise {
            let bound = self.scope.split_off(outer);
            self.under(quote!(!#matched), |this| this.value(otherwise))?;
            self.scope.extend(bound);
        }
        Ok(())
    }

    pub(super) fn branch(&mut self, test: &Expr, then: &Block, otherwise: Option<&Expr>, span: Span) -> Lowered<Value> {
        let mut merged = Merged::Never;
        let taken = self.scoped(|this| {
            let taken = this.condition(test)?;
            this.arm(&mut merged, quote!(#taken), span, |this| this.block(then)).map(|()| taken)
        })?;
        let Some(otherwise) = otherwise else { return Ok(Value::UNIT) };
        self.arm(&mut merged, quote!(!#taken), span, |this| this.value(otherwise))?;
        Ok(self.merged(merged, span))
    }

    pub(super) fn arms(&mut self, subject: &Expr, arms: &[Arm], span: Span) -> Lowered<Value> {
        let (subject, mut merged) = (self.subject(subject)?, Merged::Never);
        // Every pattern and guard comes before any arm can change the subject, and after the guards that may have.
        let (mut untaken, mut tried) = (self.temporary(quote!(true)), Vec::new());
        for arm in arms {
            let outer = self.scope.len();
            let matched = self.test(&arm.pattern, &subject)?;
            let mut taken = self.temporary(quote!(#untaken & #matched));
            if let Some(guard) = &arm.guard {
                let lower = if arm.may_repeat_effects { Self::repeated_guard } else { Self::condition };
                let passed = self.under(quote!(#taken), |this| lower(this, guard))?;
                taken = self.temporary(quote!(#taken & #passed));
            }
            untaken = self.temporary(quote!(#untaken & !#taken));
            tried.push((arm, taken, self.scope.split_off(outer)));
        }
        for (arm, taken, bound) in tried {
            self.scoped(|this| {
                this.scope.extend(bound);
                this.arm(&mut merged, quote!(#taken), span, |this| this.value(&arm.body))
            })?;
        }
        Ok(self.merged(merged, span))
    }

    /// Rust runs a guard that fails again for each further alternative that matches. That makes no difference unless
    /// the guard has changed something, and such a state escapes.
    fn repeated_guard(&mut self, guard: &Expr) -> Lowered<Ident> {
        let changeable = self.scope.iter().filter_map(|(_, binding)| match binding {
            Binding::Variable(place) | Binding::Alias(place) => place.writable.then(|| place.words.clone()),
            Binding::Closure(..) => None,
        });
        let changeable = Vec::from_iter(changeable);
        let before = Vec::from_iter(changeable.iter().map(|words| self.temporary(words.clone())));
        let passed = self.condition(guard)?;
        self.emit(quote!(#(__cx.escape_if_changed(!#passed, &#before, &#changeable);)*));
        Ok(passed)
    }

    pub(super) fn for_loop(&mut self, pattern: &Pattern, items: &Chain, body: &Block) -> Lowered<Value> {
        let (broke, mut is_left_early) = (self.temporary(quote!(false)), false);
        let sequence = self.iterate(items, End::Loop, |this, item, _| {
            let continued = this.temporary(quote!(false));
            this.loops.push(Loop { broke: broke.clone(), continued: continued.clone(), is_left_early: false });
            this.bind(pattern, item)?;
            this.block(body)?;
            is_left_early = this.loops.pop().is_some_and(|this_loop| this_loop.is_left_early);
            this.emit(quote!(__cx.live |= #continued;));
            Ok(())
        })?;
        self.emit(quote!(__cx.live |= #broke; #sequence.may_rely_on_order(__cx, #is_left_early);));
        Ok(Value::UNIT)
    }

    pub(super) fn leave_loop(&mut self, levels: usize, is_break: bool) -> Value {
        let depth = self.loops.len() - 1 - levels;
        let mask = if is_break { &self.loops[depth].broke } else { &self.loops[depth].continued };
        self.emit(quote!(#mask |= __cx.live;));
        self.jump(depth + usize::from(!is_break))
    }

    /// Leaves all loops but the outermost `kept`.
    pub(super) fn jump(&mut self, kept: usize) -> Value {
        self.loops[kept..].iter_mut().for_each(|left| left.is_left_early = true);
        self.jumps += 1;
        self.emit(quote!(__cx.live = false;));
        Value::Never
    }
}
