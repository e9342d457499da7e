//! Writes the copy of a body that is compiled and never run, from which its witnesses get their types.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Stmt, parse_quote};

use super::Header;
use crate::ir::witness::{self, OF, Witness};
use crate::overflow;
use crate::syntax::spans::in_place_of;
use crate::syntax::{names, usage};

/// The statements that declare the witnesses of a prepared body, and hold its copy.
pub fn statements(header: &Header<'_>, body: &Expr, witnesses: &[Witness]) -> TokenStream {
    let Header { receiver, parameters, result } = header;
    let mut copy = if let Expr::Block(body) = body { body.block.clone() } else { parse_quote!({ let _ = #body; }) };
    Observer.visit_block_mut(&mut copy);
    overflow::check_unrun_block(&mut copy);
    let (copy, result) = (copy.stmts, Vec::from_iter(result));
    // Only the plain method need report a result that is missing.
    let copy = match copy.last() {
        Some(Stmt::Expr(_, Some(_)) | Stmt::Local(_)) if !result.is_empty() => {
            quote!(if true { #(#copy)* } __sp::never())
        }
        _ => quote!(#(#copy)*),
    };
    let this = receiver.iter().map(|receiver| names::renamed_self(receiver.self_token.span));
    let self_type = receiver.iter().map(|receiver| &receiver.ty);
    let (patterns, types) = (parameters.iter().map(|it| &it.pattern), parameters.iter().map(|it| &it.ty));
    let (uses, end) = (usage::of_all(patterns.clone()), end_of_reach());
    quote! {
        #(let #witnesses = __sp::Witness::UNKNOWN;)*
        let _ = || #(-> #result)* {
            #end
            #(let mut #this: #self_type = __sp::never();)*
            #(let #patterns: #types = __sp::never();)*
            #(#uses)*
            #copy
        };
    }
}

/// Statements after which code gets its types, but no second copy of each error about borrowing.
///
/// That the call never returns is inferred only after it, too late for the lint on code that cannot be reached.
fn end_of_reach() -> TokenStream {
    quote! {
        let __end = __sp::never;
        __end();
        let _: fn() -> ! = __end;
    }
}

/// Makes each witness only look at its value. No witness then takes part in the types, so a mistake in the plain method
/// gives the very same error in the copy, which the compiler reports once.
struct Observer;

impl VisitMut for Observer {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Closure(syn::ExprClosure { capture, inputs, body, .. }) = expr {
            // Borrows in a closure are checked even where it cannot be reached, and witnesses would upset them.
            // What it takes and moves would then seem unused.
            let (uses, end) = (usage::of_all(&*inputs), end_of_reach());
            (*capture, **body) = (None, parse_quote!({ #(#uses)* #end #body }));
        }
        if let (Expr::MethodCall(call), (Some(witness), inner)) = (&*expr, witness::split(expr, OF)) {
            let (method, span) = (format_ident!("{}_observed", call.method), call.method.span());
            let seen = quote_spanned!(span=> match (#inner,) { (__seen,) => { #witness.#method(&__seen); __seen } });
            let seen = in_place_of(inner, seen);
            *expr = parse_quote!(#seen);
        }
    }
}
