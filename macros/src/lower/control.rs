//! Blocks, branches and jumps, as masks.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprIf, ExprMatch, Ident, Lifetime, Local, Pat, Stmt};

use super::call::may_change_something;
use super::pattern::{binds_in_alternatives, has_alternatives};
use super::{Binding, Loop, Lowered, Lowerer, Place, Unsupported, Value, unsupported};
use crate::syntax::names::path_end;
use crate::syntax::range::ungrouped;

/// The value of a branch so far: that of whichever arm ran.
#[derive(Default)]
pub(super) enum Merged {
    /// Every arm so far leaves.
    #[default]
    Never,
    Unit,
    In(Place),
}

impl Lowerer<'_> {
    pub(super) fn control(&mut self, expr: &Expr) -> Lowered<Value> {
        match expr {
            Expr::Block(block) if block.label.is_none() => self.block(&block.block),
            Expr::If(branch) => self.branch(branch),
            Expr::Match(branch) => self.arms(branch),
            Expr::ForLoop(each) => self.for_loop(each),
            Expr::Return(exit) if self.can_return => {
                let value = exit.expr.as_ref().map_or(Ok(Value::UNIT), |value| self.value(value))?;
                self.set_result(value, quote!(__cx.live), exit.span())?;
                Ok(self.jump(0))
            }
            Expr::Try(attempt) if self.can_return => {
                let (present, payload) = self.unwrapped(&attempt.expr)?;
                // The result is `None` until it is set.
                self.under(quote!(!#present), |this| Ok(this.jump(0)))?;
                Ok(Value::Val(payload))
            }
            Expr::Break(exit) if exit.expr.is_none() => self.leave_loop(&exit.label, true, expr),
            Expr::Continue(exit) => self.leave_loop(&exit.label, false, expr),
            Expr::Macro(call) if path_end(&call.mac.path).1 == "panic" => {
                self.emit(quote!(__cx.fault_if(true);));
                Ok(Value::Never)
            }
            Expr::Macro(call) => unsupported(expr, format!("the macro `{}!`", path_end(&call.mac.path).1)),
            Expr::Return(_) | Expr::Try(_) => unsupported(expr, "`return` or `?` in a closure"),
            Expr::While(_) | Expr::Loop(_) => unsupported(expr, "a loop other than `for`"),
            Expr::Struct(_) => unsupported(expr, "a struct update"),
            Expr::Closure(_) => unsupported(expr, "a closure that is passed to a method that is not lowered"),
            Expr::Lit(_) => unsupported(expr, "a literal other than an integer or a `bool`"),
            Expr::Range(_) => unsupported(expr, "a range that is neither looped over nor asked what it contains"),
            _ => unsupported(expr, "this kind of expression"),
        }
    }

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
        let result =
            Place { words: quote!(__result.words), at: self.temporary(quote!(__result.place())), writable: true };
        self.store(&result, &value, wanted, span);
        Ok(())
    }

    pub(super) fn block(&mut self, block: &Block) -> Lowered<Value> {
        self.scoped(|this| {
            for (position, statement) in block.stmts.iter().enumerate() {
                match statement {
                    Stmt::Local(local) => this.local(local)?,
                    Stmt::Expr(expr, None) if position + 1 == block.stmts.len() => return this.value(expr),
                    Stmt::Expr(expr, _) => {
                        if let Value::Never = this.value(expr)? {
                            return Ok(Value::Never);
                        }
                    }
                    Stmt::Item(_) | Stmt::Macro(_) => {
                        return unsupported(statement, "an item, such as `use` or `fn`, in a method");
                    }
                }
            }
            Ok(Value::UNIT)
        })
    }

    fn local(&mut self, local: &Local) -> Lowered<()> {
        let Some(init) = &local.init else { return unsupported(local, "a `let` without a value") };
        let pattern = if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
        if let (Pat::Ident(name), Expr::Closure(closure)) = (pattern, ungrouped(&init.expr)) {
            if closure.capture.is_some() {
                return unsupported(&closure.capture, "a `move` closure in a variable");
            }
            self.scope.push((name.ident.clone(), Binding::Closure(closure.clone(), self.scope.clone())));
            return Ok(());
        }
        let subject = self.subject(&init.expr)?;
        if let Pat::Type(typed) = &local.pat {
            self.prove_type(&typed.ty, &subject);
        }
        let Some((_, otherwise)) = &init.diverge else { return self.bind_subject(pattern, &subject) };
        let outer = self.scope.len();
        let matched = self.test(pattern, &subject)?;
        let bound = self.scope.split_off(outer);
        self.under(quote!(!#matched), |this| this.value(otherwise))?;
        self.scope.extend(bound);
        Ok(())
    }

    fn branch(&mut self, branch: &ExprIf) -> Lowered<Value> {
        let (mut merged, span) = (Merged::default(), branch.if_token.span);
        let taken = self.scoped(|this| {
            let taken = this.condition(&branch.cond)?;
            this.arm(&mut merged, quote!(#taken), span, |this| this.block(&branch.then_branch)).map(|()| taken)
        })?;
        let Some((_, otherwise)) = &branch.else_branch else { return Ok(Value::UNIT) };
        self.arm(&mut merged, quote!(!#taken), span, |this| this.value(otherwise))?;
        Ok(self.merged(merged, span))
    }

    fn arms(&mut self, branch: &ExprMatch) -> Lowered<Value> {
        let (mut merged, span) = (Merged::default(), branch.match_token.span);
        let subject = self.subject(&branch.expr)?;
        // Every pattern and guard comes before any arm can change the subject, and after the guards that may have.
        let (mut untaken, mut tried) = (self.temporary(quote!(true)), Vec::new());
        for arm in &branch.arms {
            let outer = self.scope.len();
            let matched = self.test(&arm.pat, &subject)?;
            let mut taken = self.temporary(quote!(#untaken & #matched));
            if let Some((_, guard)) = &arm.guard {
                let passed = self.under(quote!(#taken), |this| this.guard(&arm.pat, guard))?;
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
    fn guard(&mut self, pattern: &Pat, guard: &Expr) -> Lowered<Ident> {
        if binds_in_alternatives(pattern) {
            return unsupported(guard, "a guard on alternatives that bind variables");
        } else if !(has_alternatives(pattern) && may_change_something(guard)) {
            return self.condition(guard);
        }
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

    fn for_loop(&mut self, each: &syn::ExprForLoop) -> Lowered<Value> {
        let label = each.label.as_ref().map(|label| label.name.clone());
        if let Some(label) = label.as_ref().filter(|_| self.loops.iter().any(|outer| outer.label == label)) {
            let reason = format!("two loops labelled `{label}`, which a macro may tell apart");
            return Err(Unsupported::doubt(&label.ident, reason));
        }
        let (broke, mut is_left_early) = (self.temporary(quote!(false)), false);
        let sequence = self.each(&each.expr, |this, item| {
            let continued = this.temporary(quote!(false));
            let (label, broke) = (label.clone(), broke.clone());
            this.loops.push(Loop { label, broke, continued: continued.clone(), is_left_early: false });
            this.bind(&each.pat, item)?;
            this.block(&each.body)?;
            is_left_early = this.loops.pop().is_some_and(|this_loop| this_loop.is_left_early);
            this.emit(quote!(__cx.live |= #continued;));
            Ok(())
        })?;
        self.emit(quote!(__cx.live |= #broke; #sequence.may_rely_on_order(__cx, #is_left_early);));
        Ok(Value::UNIT)
    }

    fn leave_loop(&mut self, label: &Option<Lifetime>, is_break: bool, expr: &Expr) -> Lowered<Value> {
        let named = |each: &Loop| label.is_none() || each.label == *label;
        let Some(depth) = self.loops.iter().rposition(named) else { return unsupported(expr, "this jump") };
        let mask = if is_break { &self.loops[depth].broke } else { &self.loops[depth].continued };
        self.emit(quote!(#mask |= __cx.live;));
        Ok(self.jump(depth + usize::from(!is_break)))
    }

    /// Leaves all loops but the outermost `kept`.
    fn jump(&mut self, kept: usize) -> Value {
        self.loops[kept..].iter_mut().for_each(|left| left.is_left_early = true);
        self.jumps += 1;
        self.emit(quote!(__cx.live = false;));
        Value::Never
    }
}
