//! Readies a body for lowering, in a way that keeps it valid Rust.
//!
//! Macros of std become plain syntax. Each expression whose type Rust infers from its surroundings, such as `0` or
//! `None`, is passed through a *witness*: `__type3.of(0)`. A copy of the prepared body is compiled beside the lowered
//! code and never run, so the lowered code gets from the witnesses exactly the types that the plain method has.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, Ident, Lit, Macro, Pat, Stmt, Token, UnOp, parse_quote_spanned};

use super::{Lowered, Unsupported, rivals};
use crate::overflow;
use crate::syntax::names::{self, is_all_capitals, is_capitalised, is_integer_type, path_end};
use crate::syntax::range::ungrouped;
use crate::syntax::spans::in_place_of;
use crate::syntax::surroundings;

const WITNESS: &str = "type";
/// The method of a witness for an operand whose type only a proof needs.
const THROUGH: &str = "through";

/// The operands of `matches!`.
pub struct Matches {
    pub value: Expr,
    pub pattern: Pat,
    pub guard: Option<Expr>,
}

impl Parse for Matches {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (value, _, pattern) =
            (input.parse()?, input.parse::<Token![,]>()?, Pat::parse_multi_with_leading_vert(input)?);
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Matches { value, pattern, guard })
    }
}

/// Prepares a body, and returns its witnesses.
pub(super) fn prepare(body: &mut Expr) -> Lowered<Vec<Ident>> {
    let mut preparer = Preparer { witnesses: Vec::new(), refusal: None };
    visit_mut::visit_expr_mut(&mut preparer, body);
    preparer.refusal.map_or(Ok(preparer.witnesses), Err)
}

/// Statements after which code gets its types, but no second copy of each error about borrowing.
///
/// That the call never returns is inferred only after it, too late for the lint on code that cannot be reached.
pub(super) fn end_of_reach() -> TokenStream {
    quote::quote! {
        let __end = __sp::never;
        __end();
        let _: fn() -> ! = __end;
    }
}

/// A prepared body as it is compiled. No witness takes part in its types, so a mistake in the plain method gives the
/// very same error here, which the compiler then reports once.
pub(super) fn observed(body: &Expr) -> Expr {
    struct Observer;
    impl VisitMut for Observer {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            visit_mut::visit_expr_mut(self, expr);
            if let Expr::Closure(syn::ExprClosure { capture, inputs, body, .. }) = expr {
                // Borrows in a closure are checked even where it cannot be reached, and witnesses would upset them.
                // What it takes and moves would then seem unused.
                let (uses, end) = (crate::syntax::usage::of_all(&*inputs), end_of_reach());
                (*capture, **body) = (None, syn::parse_quote!({ #(#uses)* #end #body }));
            }
            if let (Expr::MethodCall(call), (Some(witness), inner)) = (&*expr, witnessed(expr)) {
                let (method, span) = (quote::format_ident!("{}_observed", call.method), call.method.span());
                let seen =
                    quote_spanned!(span=> match (#inner,) { (__seen,) => { #witness.#method(&__seen); __seen } });
                let seen = in_place_of(inner, seen);
                *expr = syn::parse_quote!(#seen);
            }
        }
    }
    let mut body = body.clone();
    Observer.visit_expr_mut(&mut body);
    overflow::check_expr(&mut body);
    body
}

/// What `self` is called in a prepared body.
pub(super) fn renamed_self(span: Span) -> Ident {
    Ident::new("__self", span)
}

/// The witness of an expression, if it has one, and the expression within.
pub(super) fn witnessed(expr: &Expr) -> (Option<&Ident>, &Expr) {
    passed_to(expr, "of")
}

/// `witnessed`, for an operand whose type a proof needs.
pub(super) fn passed_through(expr: &Expr) -> (Option<&Ident>, &Expr) {
    passed_to(expr, THROUGH)
}

/// The witness of a reference to a call's receiver, if a proof needs one, and the receiver.
pub(super) fn receiver(call: &ExprMethodCall) -> (Option<&Ident>, &Expr) {
    if let Expr::Unary(deref) = ungrouped(&call.receiver)
        && let (Some(witness), Expr::Reference(reference)) = passed_through(&deref.expr)
        && rivals::in_prelude(&call.method, call.args.len()).is_some()
    {
        return (Some(witness), &reference.expr);
    }
    (None, &call.receiver)
}

fn passed_to<'a>(expr: &'a Expr, method: &str) -> (Option<&'a Ident>, &'a Expr) {
    if let Expr::MethodCall(call) = ungrouped(expr)
        && call.method == method
        && let Expr::Path(receiver) = &*call.receiver
        && let Some(witness) =
            receiver.path.get_ident().filter(|name| name.to_string().starts_with(&format!("__{WITNESS}")))
    {
        return (Some(witness), ungrouped(&call.args[0]));
    }
    (None, ungrouped(expr))
}

/// Whether an expression is made of one integer literal, which takes its type even from a cast around it.
pub(super) fn is_literal(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Byte(_)),
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_literal(&unary.expr),
        Expr::Cast(cast) => is_literal(&cast.expr),
        Expr::Block(block) => matches!(&block.block.stmts[..], [Stmt::Expr(tail, None)] if is_literal(tail)),
        _ => false,
    }
}

struct Preparer {
    witnesses: Vec<Ident>,
    refusal: Option<Unsupported>,
}

impl Preparer {
    /// Passes an expression through a new witness, by its method of this name.
    fn witness(&mut self, expr: &mut Expr, method: &str) {
        let (mut witness, span) = (names::temporary(WITNESS, self.witnesses.len()), expr.span());
        witness.set_span(span);
        let method = Ident::new(method, span);
        *expr = parse_quote_spanned!(span=> #witness.#method(#expr));
        self.witnesses.push(witness);
    }

    /// Adds the witnesses for the proofs in `rivals`.
    fn method_call(&mut self, call: &mut ExprMethodCall) {
        let name = &call.method;
        if surroundings::has_rival(name) {
            let reason = format!("a call of `{name}`, which a trait in this file may give another meaning");
            self.refusal.get_or_insert(Unsupported::doubt(name, reason));
        }
        if rivals::of_slices(call).is_some() {
            call.args.iter_mut().for_each(|argument| self.witness(argument, THROUGH));
        }
        if rivals::in_prelude(&call.method, call.args.len()).is_some() {
            let (receiver, span) = (&call.receiver, call.receiver.span());
            let mut reference = parse_quote_spanned!(span=> &(#receiver));
            self.witness(&mut reference, THROUGH);
            *call.receiver = parse_quote_spanned!(span=> (*#reference));
        }
    }
}

impl VisitMut for Preparer {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Macro(call) = expr {
            let (name, plain) = (path_end(&call.mac.path).1, desugared(&call.mac));
            if (plain.is_some() || name == "cfg") && !surroundings::is_from_std(&call.mac.path) {
                let reason = format!("the macro `{name}!`, which may not be that of std");
                self.refusal.get_or_insert(Unsupported::doubt(name, reason));
            } else if let Some(plain) = plain.filter(|_| call.attrs.is_empty()) {
                *expr = plain;
            }
        }
        let literal = is_literal(expr);
        let is_inferred = literal || needs_witness(expr);
        match expr {
            Expr::Path(path) if path.path.is_ident("self") => {
                path.path.segments[0].ident = renamed_self(path.span());
            }
            Expr::Paren(_) | Expr::Group(_) => return visit_mut::visit_expr_mut(self, expr),
            _ if literal => {}
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Call(call) => {
                self.visit_attributes_mut(&mut call.attrs);
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
                if matches!(ungrouped(&call.func), Expr::Path(callee) if needs_identity(callee)) {
                    self.witness(&mut call.func, "of");
                }
            }
            Expr::MethodCall(call) => {
                visit_mut::visit_expr_method_call_mut(self, call);
                self.method_call(call);
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                visit_mut::visit_expr_unary_mut(self, unary);
                self.witness(&mut unary.expr, THROUGH);
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if is_inferred {
            if let Expr::Block(literal) = expr {
                // As the user's, these braces would draw a lint once they are an argument.
                literal.block.brace_token = syn::token::Brace(literal.span().resolved_at(Span::call_site()));
            }
            self.witness(expr, "of");
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token }) = statement {
            *statement =
                Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs: attrs.clone(), mac: mac.clone() }), *semi_token);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_attribute_mut(&mut self, attribute: &mut syn::Attribute) {
        if attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr") {
            self.refusal.get_or_insert(Unsupported::new(attribute.span(), "#[cfg] within a method"));
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}

/// Whether lowered code must prove which function a path names. One through `Self` is the type's own, if it has one.
fn needs_identity(callee: &syn::ExprPath) -> bool {
    let (owner, name) = path_end(&callee.path);
    let is_function = |owner: &Ident| is_type(owner) && !is_capitalised(name) && (owner != "Self" || name == "default");
    callee.qself.is_none() && owner.is_some_and(is_function)
}

fn is_type(name: &Ident) -> bool {
    is_capitalised(name) || is_integer_type(&surroundings::unaliased(name))
}

/// Whether the lowered code needs to be told the type of an expression.
fn needs_witness(expr: &Expr) -> bool {
    match expr {
        Expr::Cast(_) | Expr::Struct(_) => true,
        Expr::Path(path) => {
            // A `static` cannot be passed by value, and has a type of its own anyway.
            let (owner, name) = path_end(&path.path);
            is_capitalised(name)
                && (!is_all_capitals(name) || owner.is_some_and(is_capitalised) || path.qself.is_some())
        }
        Expr::Call(call) => {
            let Expr::Path(callee) = ungrouped(&call.func) else { return false };
            let (owner, name) = path_end(&callee.path);
            !names::is_some(&callee.path) && (is_capitalised(name) || owner.is_some_and(is_type))
        }
        Expr::MethodCall(call) => match call.args.len() {
            0 => ["into", "sum", "min", "max"].iter().any(|name| call.method == name),
            _ => call.method == "find" || call.method == "position",
        },
        _ => false,
    }
}

/// A macro of std as plain syntax, where every panic is a bare `panic!()`. The plain method gives the message.
fn desugared(call: &Macro) -> Option<Expr> {
    let (name, span) = (path_end(&call.path).1.to_string(), call.path.span());
    let panic: Expr = parse_quote_spanned!(span=> ::core::panic!());
    if name == "matches" {
        let Matches { value, pattern, guard } = call.parse_body().ok()?;
        let (value, guard) = (quote::quote!((#value)), guard.into_iter());
        return Some(parse_quote_spanned!(span=> (match #value { #pattern #(if #guard)* => true, _ => false })));
    } else if ["panic", "unreachable", "todo", "unimplemented"].contains(&name.as_str()) {
        return Some(panic);
    }
    let operands = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
    let failed: Expr = match (name.strip_prefix("debug_").unwrap_or(&name), &Vec::from_iter(operands)[..]) {
        ("assert", [condition, ..]) => parse_quote_spanned!(span=> !(#condition)),
        ("assert_eq", [left, right, ..]) => parse_quote_spanned!(span=> (#left) != (#right)),
        ("assert_ne", [left, right, ..]) => parse_quote_spanned!(span=> (#left) == (#right)),
        _ => return None,
    };
    let enabled = name.starts_with("debug_").then(|| quote::quote!(::core::cfg!(debug_assertions) &&));
    Some(parse_quote_spanned!(span=> if #enabled #failed { #panic }))
}
