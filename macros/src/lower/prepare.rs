//! Readies a body for lowering, in a way that keeps it valid Rust.
//!
//! Macros of std become plain syntax. Each expression whose type Rust infers from its surroundings, such as `0` or
//! `None`, is passed through a *witness*: `__type3.of(0)`. A copy of the prepared body is compiled beside the lowered
//! code and never run, so the lowered code gets from the witnesses exactly the types that the plain method has.

use proc_macro2::Span;
use quote::quote_spanned;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Lit, Macro, Pat, Stmt, Token, UnOp, parse_quote_spanned};

use super::{Lowered, Unsupported};
use crate::names::{self, is_all_capitals, is_capitalised, is_integer_type, path_end};
use crate::overflow;
use crate::range::ungrouped;
use crate::spans::in_place_of;

const WITNESS: &str = "type";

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
    let mut preparer = Preparer { witnesses: Vec::new(), conditional: None };
    visit_mut::visit_expr_mut(&mut preparer, body);
    match preparer.conditional {
        Some(span) => Err(Unsupported::new(span, "#[cfg] within a method")),
        None => Ok(preparer.witnesses),
    }
}

/// A prepared body as it is compiled. No witness takes part in its types, so a mistake in the plain method gives the
/// very same error here, which the compiler then reports once.
pub(super) fn observed(body: &Expr) -> Expr {
    struct Observer;
    impl VisitMut for Observer {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            visit_mut::visit_expr_mut(self, expr);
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
    if let Expr::MethodCall(call) = ungrouped(expr)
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
    conditional: Option<Span>,
}

impl VisitMut for Preparer {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Macro(call) = expr
            && let Some(plain) = desugared(&call.mac).filter(|_| call.attrs.is_empty())
        {
            *expr = plain;
        }
        let literal = is_literal(expr);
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
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if let Some(method) = if literal { Some("of") } else { witness_method(expr) } {
            let (mut witness, span) = (names::temporary(WITNESS, self.witnesses.len()), expr.span());
            witness.set_span(span);
            let method = Ident::new(method, span);
            if let Expr::Block(literal) = expr {
                // As the user's, these braces would draw a lint once they are an argument.
                literal.block.brace_token = syn::token::Brace(span.resolved_at(Span::call_site()));
            }
            *expr = parse_quote_spanned!(span=> #witness.#method(#expr));
            self.witnesses.push(witness);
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
            self.conditional = Some(attribute.span());
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}

/// The method of a witness to pass an expression through, if the lowered code needs to be told its type.
fn witness_method(expr: &Expr) -> Option<&'static str> {
    let needed = match expr {
        Expr::Cast(_) | Expr::Struct(_) => true,
        Expr::Path(path) => {
            // A `static` cannot be passed by value, and has a type of its own anyway.
            let (owner, name) = path_end(&path.path);
            is_capitalised(name)
                && (!is_all_capitals(name) || owner.is_some_and(is_capitalised) || path.qself.is_some())
        }
        Expr::Call(call) => {
            let Expr::Path(callee) = ungrouped(&call.func) else { return None };
            match path_end(&callee.path) {
                (Some(owner), name) if owner == "Id" && name == "all" => return Some("of_items"),
                (owner, name) => {
                    !names::is_some(&callee.path)
                        && (is_capitalised(name) || owner.is_some_and(|o| is_capitalised(o) || is_integer_type(o)))
                }
            }
        }
        Expr::MethodCall(call) => match call.args.len() {
            0 => ["into", "sum", "min", "max"].iter().any(|name| call.method == name),
            _ => call.method == "find" || call.method == "position",
        },
        _ => false,
    };
    needed.then_some("of")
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
