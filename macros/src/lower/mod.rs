//! Turns a method's body into straight-line calls of the runtime's `lowered` operations.
//!
//! Every intermediate value gets a `let` of its own, and both sides of every branch run under a mask. Syntax that is
//! not recognised is [`Unsupported`], and its method runs as plain Rust. Types are the runtime's concern.

mod call;
mod control;
mod erase;
mod expr;
mod iterate;
mod members;
mod pattern;
mod place;
mod prepare;
mod rivals;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprClosure, Ident, Lifetime, Pat, Receiver, Type};

pub use erase::erased;
pub use members::Members;
pub use prepare::Matches;
pub use rivals::in_prelude;

use crate::syntax::names;
use crate::syntax::range::Owner;

/// Syntax that cannot be lowered.
pub struct Unsupported {
    span: Span,
    reason: String,
    /// Whether the cause is only that a name may have another meaning.
    is_doubt: bool,
}

type Lowered<T> = Result<T, Unsupported>;

/// What a body can name: `self`, which lies at `__offset` in `__words`, and its parameters.
pub struct Function<'a> {
    pub receiver: Option<&'a Receiver>,
    pub inputs: Vec<Input<'a>>,
    pub owner: Owner<'a>,
}

pub struct Input<'a> {
    pub pattern: &'a Pat,
    pub ty: &'a Type,
    /// Code for the argument's lowered value.
    pub value: TokenStream,
}

/// What an expression lowers to.
#[derive(Clone)]
enum Value {
    /// The variable that holds a `Val`, which nothing changes afterwards.
    Val(Ident),
    /// A tuple that has not been packed, as most are taken apart at once. With no parts, `()`.
    Tuple(Vec<Value>),
    /// `&mut` of a place.
    Alias(Place),
    /// No value, because control has left.
    Never,
}

/// Bits within `words`, at the runtime `Place` in the variable `at`.
#[derive(Clone)]
struct Place {
    words: TokenStream,
    at: Ident,
    writable: bool,
}

#[derive(Clone)]
enum Binding {
    /// A variable that holds a value, or a shared reference.
    Variable(Place),
    /// A variable that holds `&mut` of a place.
    Alias(Place),
    /// A closure, which is written out at each call, with the variables that it can see.
    Closure(ExprClosure, Scope),
}

type Scope = Vec<(Ident, Binding)>;

/// A loop, with the masks of the states that have left it, or one turn of it.
struct Loop {
    label: Option<Lifetime>,
    broke: Ident,
    continued: Ident,
    /// Whether a jump may end it before its last turn.
    is_left_early: bool,
}

struct Lowerer<'a> {
    owner: Owner<'a>,
    members: &'a mut Members,
    code: TokenStream,
    scope: Scope,
    loops: Vec<Loop>,
    /// Whether `return` leaves the method, as it does outside closures.
    can_return: bool,
    temporaries: usize,
    /// How many `return`, `break` and `continue` have been written. Code without any leaves the mask as it was.
    jumps: usize,
    /// For each use so far of a variable that can be changed, its position in the scope.
    mutable_uses: Vec<usize>,
}

impl Unsupported {
    /// `reason` names the syntax, as in "a `while` loop".
    pub fn new(span: Span, reason: impl Into<String>) -> Self {
        Unsupported { span, reason: reason.into(), is_doubt: false }
    }

    /// For a name that the code around the method may have given another meaning.
    fn doubt(name: &Ident, reason: String) -> Self {
        Unsupported { span: name.span(), reason, is_doubt: true }
    }

    /// Whether the method alone shows the cause. Only then is it an error at compile time, if no fallback is allowed.
    pub fn shows_in_syntax(&self) -> bool {
        !self.is_doubt
    }

    /// Code that hands the method to plain Rust, and records why and where.
    pub fn give_up(&self) -> TokenStream {
        let (cx, reason) = (quote!(__cx), &self.reason);
        quote_spanned!(self.span=> #cx.give_up(#reason))
    }

    /// The error for a model that allows no fallback.
    pub fn forbidden(&self) -> syn::Error {
        let fix = "rewrite it, or remove `branch_free` to let it run as plain Rust";
        syn::Error::new(self.span, format!("{} cannot be lowered: {fix}", self.reason))
    }
}

fn unsupported<T>(culprit: &impl Spanned, reason: impl Into<String>) -> Lowered<T> {
    Err(Unsupported::new(culprit.span(), reason))
}

impl Function<'_> {
    /// Statements that leave the body's value in `__result`.
    pub fn lower_body(&self, body: &Block, result: &Type, members: &mut Members) -> Lowered<TokenStream> {
        let body = Expr::Block(syn::ExprBlock { attrs: vec![], label: None, block: body.clone() });
        let (mut lowerer, body) = self.start(body, quote!(-> #result), members)?;
        lowerer.can_return = true;
        let value = lowerer.value(&body)?;
        let wanted = if lowerer.jumps == 0 { quote!(true) } else { quote!(__cx.live) };
        lowerer.set_result(value, wanted, body.span())?;
        Ok(lowerer.code)
    }

    /// A block whose value is the expression's `Val`.
    pub fn lower_expression(&self, expr: &Expr, members: &mut Members) -> Lowered<TokenStream> {
        let (mut lowerer, body) = self.start(syn::parse_quote!({ let _ = &(#expr); }), quote!(), members)?;
        let Expr::Block(syn::ExprBlock { block, .. }) = &body else { return unsupported(expr, "this expression") };
        let [syn::Stmt::Local(syn::Local { init: Some(init), .. })] = &block.stmts[..] else {
            return unsupported(expr, "this expression");
        };
        let value = lowerer.read(&init.expr)?;
        let code = lowerer.code;
        Ok(quote!({ #code #value }))
    }

    /// Writes the copy of the plain code that infers types, and binds `self` and the parameters.
    fn start<'a>(
        &'a self,
        mut body: Expr,
        returns: TokenStream,
        members: &'a mut Members,
    ) -> Lowered<(Lowerer<'a>, Expr)> {
        let witnesses = prepare::prepare(&mut body)?;
        let this = self.receiver.map(|receiver| prepare::renamed_self(receiver.self_token.span)).into_iter();
        let Expr::Block(syn::ExprBlock { block: Block { stmts: observed, .. }, .. }) = prepare::observed(&body) else {
            return unsupported(&body, "this body");
        };
        let self_type = self.receiver.map(|receiver| &receiver.ty).into_iter();
        let (patterns, types) =
            (self.inputs.iter().map(|input| input.pattern), self.inputs.iter().map(|input| input.ty));
        // Only the plain method need report a result that is missing.
        let observed = match observed.last() {
            Some(syn::Stmt::Expr(_, Some(_)) | syn::Stmt::Local(_)) if !returns.is_empty() => {
                quote!(if true { #(#observed)* } __sp::never())
            }
            _ => quote!(#(#observed)*),
        };
        let (uses, end) = (crate::syntax::usage::of_all(patterns.clone()), prepare::end_of_reach());
        let code = quote! {
            #(let #witnesses = __sp::Witness::UNKNOWN;)*
            let _ = || #returns {
                #end
                #(let mut #this: #self_type = __sp::never();)*
                #(let #patterns: #types = __sp::never();)*
                #(#uses)*
                #observed
            };
        };
        let mut lowerer = Lowerer {
            owner: self.owner,
            members,
            code,
            scope: vec![],
            loops: vec![],
            can_return: false,
            temporaries: 0,
            jumps: 0,
            mutable_uses: vec![],
        };
        if let Some(receiver) = self.receiver {
            lowerer.bind_self(receiver)?;
        }
        for input in &self.inputs {
            let value = lowerer.temporary(input.value.clone());
            lowerer.bind(input.pattern, Value::Val(value))?;
        }
        Ok((lowerer, body))
    }
}

impl Value {
    const UNIT: Value = Value::Tuple(Vec::new());
}

impl Lowerer<'_> {
    fn emit(&mut self, statement: TokenStream) {
        self.code.extend(statement);
    }

    fn fresh(&mut self) -> Ident {
        self.temporaries += 1;
        names::temporary("v", self.temporaries)
    }

    /// A new variable that holds `value`.
    fn temporary(&mut self, value: TokenStream) -> Ident {
        let name = self.fresh();
        self.emit(quote!(let mut #name = #value;));
        name
    }

    /// Calls a runtime operation. If it gives up, the report points at `span`.
    fn operation(&mut self, receiver: TokenStream, name: &str, rest: TokenStream, span: Span) -> Ident {
        self.operation_with(receiver, name, quote!(), rest, span)
    }

    /// `operation`, for one that takes `generics`.
    fn operation_with(
        &mut self,
        receiver: TokenStream,
        name: &str,
        generics: TokenStream,
        rest: TokenStream,
        span: Span,
    ) -> Ident {
        // The location of a method call runs from its name to its last parenthesis.
        let (name, cx) = (Ident::new(name, span), quote!(__cx));
        self.temporary(quote_spanned!(span=> #receiver.#name #generics(#cx, #rest)))
    }

    /// Calls a runtime operation on two operands.
    fn pair(&mut self, left: &Ident, name: &str, right: &Ident, span: Span) -> Ident {
        self.operation(quote!(__sp::Pair(#left, #right)), name, quote!(), span)
    }

    /// The code that `lower` writes, which is kept apart from the rest.
    fn apart<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, TokenStream) {
        let outer = std::mem::take(&mut self.code);
        let result = lower(self);
        (result, std::mem::replace(&mut self.code, outer))
    }

    /// Runs `lower` with its own variables.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = lower(self);
        self.scope.truncate(outer);
        result
    }

    fn lookup(&self, name: &Ident) -> Option<&Binding> {
        Some(&self.scope[self.position(name)?].1)
    }

    fn position(&self, name: &Ident) -> Option<usize> {
        use syn::ext::IdentExt;
        self.scope.iter().rposition(|(bound, _)| bound.unraw() == name.unraw())
    }

    /// The variable that a path uses. A `macro_rules!` can make two of one spelling, so the compiler must agree.
    fn variable_named(&mut self, path: &syn::ExprPath) -> Option<Binding> {
        let (binding, name) = (place::let_bound(self, path)?.clone(), path.path.get_ident()?);
        if let Binding::Variable(Place { writable: true, .. }) | Binding::Alias(_) = binding {
            self.mutable_uses.extend(self.position(name));
        }
        let namesakes: Vec<&Ident> = self.scope.iter().map(|(bound, _)| bound).filter(|bound| *bound == name).collect();
        if let [outer @ .., innermost] = &namesakes[..]
            && !outer.is_empty()
        {
            let give_up = Unsupported::new(name.span(), "two variables that only a macro tells apart").give_up();
            let check = quote!(if { #(let #outer = true; let _ = &#outer;)* let #innermost = false; let _ = &#innermost; #name } { #give_up; });
            self.emit(check);
        }
        Some(binding)
    }

    fn bind_self(&mut self, receiver: &Receiver) -> Lowered<()> {
        let at = self.temporary(quote!(__sp::Place::<Self, __sp::Full>::at(__offset)));
        let place = |writable| Place { words: quote!((*__words)), at, writable };
        let binding = match (&receiver.colon_token, &receiver.reference, receiver.mutability.is_some()) {
            (Some(_), ..) => return unsupported(receiver, "a `self` with a type"),
            (_, Some(_), true) => Binding::Alias(place(true)),
            (_, Some(_), false) => Binding::Variable(place(false)),
            (_, None, mutable) => {
                let copy = self.load(&place(false), receiver.span());
                Binding::Variable(self.hold(&copy, mutable))
            }
        };
        self.scope.push((prepare::renamed_self(receiver.self_token.span), binding));
        Ok(())
    }
}
