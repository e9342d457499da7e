//! Rewrites the plain methods so that overflow panics in every build profile.

mod constants;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprMethodCall, Ident, ImplItemFn, Item, Macro, UnOp, parse_quote};

use crate::syntax::names::path_end;
use crate::syntax::spans::{deref_in_place_of, in_place_of};
use crate::syntax::std_macros::{self, Matches};
use crate::syntax::surroundings;
use crate::syntax::walk::{self, literal, ungrouped};

/// Methods that give an iterator in std.
const ITERATORS: &str = "iter into_iter map filter filter_map flat_map flatten copied cloned rev skip take chain \
    step_by skip_while take_while values keys drain";

pub fn check_block(block: &mut Block) {
    Checks::default().visit_block_mut(block);
}

/// `check_block`, for a copy that is compiled only for its types. Its order of evaluation does not matter, so no operand
/// is written twice, which would give one closure two types.
pub fn check_unrun_block(block: &mut Block) {
    Checks { never_runs: true, ..Checks::default() }.visit_block_mut(block);
}

pub fn check_expr(expr: &mut Expr) {
    Checks::default().visit_expr_mut(expr);
}

/// Whether a function has arithmetic that cannot be checked, because the checks cannot run in a `const fn`.
pub fn is_unchecked(function: &ImplItemFn) -> bool {
    function.sig.constness.is_some() && {
        let mut checks = Checks::default();
        checks.visit_block_mut(&mut function.block.clone());
        checks.added_any
    }
}

#[derive(Default)]
struct Checks {
    added_any: bool,
    never_runs: bool,
}

impl Checks {
    /// A block that works out the arithmetic in a constant expression again, with checks, if it needs any.
    fn checks_of_constants(&mut self, expr: &Expr) -> Option<TokenStream> {
        let mut copies = Vec::from_iter(constants::arithmetic(expr)?.into_iter().cloned());
        let mut checks = Checks::default();
        copies.iter_mut().for_each(|copy| checks.visit_expr_mut(copy));
        self.added_any |= checks.added_any;
        checks.added_any.then(|| quote!({ #(let _ = #copies;)* }))
    }
}

/// Whether a borrow of an expression may be promoted to `'static`, which a check within it would prevent.
fn may_be_promoted(expr: &Expr) -> bool {
    constants::arithmetic(expr).is_some()
}

/// Whether it matters when, and how often, the place on the left of an expression is worked out. Checks look like
/// effects, so this is asked before they are added.
fn is_order_sensitive(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(syn::ExprBinary { left, right, .. }) if walk::assigns(expr) => {
            has_effects(left) || (has_effects(right) && has_index(left))
        }
        Expr::MethodCall(call) if call.method == "abs" || call.method == "pow" => has_effects(&call.receiver),
        _ => false,
    }
}

fn has_effects(expr: &Expr) -> bool {
    let may_run_anything =
        |part| matches!(part, &Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Block(_));
    walk::exprs(expr).any(|part| may_run_anything(part) || walk::assigns(part))
}

fn is_place(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        other => matches!(other, Expr::Path(_) | Expr::Field(_) | Expr::Index(_)),
    }
}

fn has_index(place: &Expr) -> bool {
    match ungrouped(place) {
        Expr::Field(syn::ExprField { base: inner, .. }) | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => {
            has_index(inner)
        }
        other => matches!(other, Expr::Index(_)),
    }
}

impl VisitMut for Checks {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            // The compiler checks constants itself.
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Reference(reference) if reference.mutability.is_none() && may_be_promoted(&reference.expr) => {
                if let Some(checks) = self.checks_of_constants(&reference.expr) {
                    *expr = parse_quote!(::statepack::__private::overflow::after(#checks, #expr));
                }
            }
            Expr::MethodCall(call) if matches!(*call.receiver, Expr::Array(_)) && may_be_promoted(&call.receiver) => {
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
                if let Some(checks) = self.checks_of_constants(&call.receiver) {
                    *expr = parse_quote!(::statepack::__private::overflow::after(#checks, #expr));
                }
            }
            _ => {
                let is_order_sensitive = is_order_sensitive(expr) && !(self.never_runs && walk::assigns(expr));
                visit_mut::visit_expr_mut(self, expr);
                if let Some(checked) = checked(expr, is_order_sensitive) {
                    *expr = parse_quote!((#checked));
                    self.added_any = true;
                }
            }
        }
    }

    /// A block, unlike a call, lets the variable keep a temporary alive.
    fn visit_local_init_mut(&mut self, init: &mut syn::LocalInit) {
        match &*init.expr {
            Expr::Reference(reference)
                if init.diverge.is_none() && reference.mutability.is_none() && may_be_promoted(&reference.expr) =>
            {
                if let Some(checks) = self.checks_of_constants(&reference.expr) {
                    *init.expr = parse_quote!({ #checks; #reference });
                }
            }
            _ => visit_mut::visit_local_init_mut(self, init),
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Item::Fn(function) = item
            && function.sig.constness.is_none()
        {
            self.visit_block_mut(&mut function.block);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let Some(mut operands) = std_macros::operands(call) else { return };
        let source = call.tokens.to_string();
        operands.iter_mut().for_each(|operand| self.visit_expr_mut(operand));
        let name = path_end(&call.path).1.to_string();
        call.tokens = match (name.as_str(), &operands[..]) {
            ("matches", [value, guard @ ..]) => {
                let Ok(Matches { pattern, .. }) = call.parse_body() else { return };
                quote!(#value, #pattern #(if #guard)*)
            }
            // Left to itself, the message would quote the rewritten condition.
            ("assert" | "debug_assert", [condition]) => quote!(#condition, "assertion failed: {}", #source),
            ("vec", [item, len]) if call.tokens.clone().into_iter().any(|token| token.to_string() == ";") => {
                quote!(#item; #len)
            }
            _ => quote!(#(#operands),*),
        };
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}

/// The expression with its check, if it needs one. Each operand is still evaluated once, and in Rust's order.
fn checked(expr: &Expr, is_order_sensitive: bool) -> Option<TokenStream> {
    let runtime = quote!(::statepack::__private::overflow);
    let [left, right, noted] = ["__left", "__right", "__noted"].map(|name| Ident::new(name, Span::mixed_site()));
    match expr {
        Expr::Binary(binary) if literal(&binary.left).and(literal(&binary.right)).is_none() => {
            let (a, op, b) = (&binary.left, binary.op, &binary.right);
            let function = match op {
                BinOp::Add(_) | BinOp::AddAssign(_) => "add",
                BinOp::Sub(_) | BinOp::SubAssign(_) => "sub",
                BinOp::Mul(_) | BinOp::MulAssign(_) => "mul",
                BinOp::Shl(_) | BinOp::Shr(_) | BinOp::ShlAssign(_) | BinOp::ShrAssign(_) => "shift",
                _ => return None,
            };
            let (blamed_left, blamed_right) = (in_place_of(a, &left), in_place_of(b, &right));
            Some(if walk::assigns(expr) {
                let check = check(function, op.span(), quote!(&*#left, &#right));
                let target = quote_spanned!(a.span()=> &mut #a);
                let blamed_target = deref_in_place_of(a, &left);
                let checked = quote!(match (#b,) { (#right,) => { let #left = #target; #check #blamed_target #op #blamed_right } });
                if !is_order_sensitive {
                    return Some(checked);
                }
                // Rust starts with the right operand only if the operator is built in.
                quote!(match #runtime::TypeOf::UNKNOWN {
                    #noted => if false { #noted.shown(&#a) } else if #noted.is_integer() { #checked } else { #expr }
                })
            } else {
                let check = check(function, op.span(), quote!(&#left, &#right));
                quote!(match (#a, #b) { (#left, #right) => { #check #blamed_left #op #blamed_right } })
            })
        }
        Expr::Unary(syn::ExprUnary { op: op @ UnOp::Neg(_), expr: operand, .. }) if literal(operand).is_none() => {
            let check = check("negate", op.span(), quote!(&#left));
            Some(quote!(match (#operand,) { (#left,) => { #check #op #left } }))
        }
        // Only the types tell whose function this is, so the operands pass through to the call as it was written.
        Expr::Call(call) => {
            let Expr::Path(callee) = ungrouped(&call.func) else { return None };
            let (owner, name) = path_end(&callee.path);
            if callee.qself.is_none() && owner? == "Self" {
                return None;
            }
            let base = |operand| quote!(#noted.pass_to(&#left, #operand));
            let call = match (name.to_string().as_str(), &Vec::from_iter(&call.args)[..]) {
                ("abs", [a]) => {
                    let a = base(a);
                    absolute(name, quote!(#left(#a)), &noted)
                }
                ("pow", [a, b]) => {
                    let (a, b) = (base(a), raised(name, b, &noted));
                    quote!(#left(#a, #b))
                }
                _ => return None,
            };
            Some(quote!(match (#callee, #runtime::Base::none()) { (#left, mut #noted) => #call }))
        }
        Expr::MethodCall(call @ ExprMethodCall { receiver, method, turbofish, args, .. }) => {
            // Parentheses that a receiver needs would draw a lint around an argument.
            let bare = ungrouped(receiver);
            let arguments = match (method.to_string().as_str(), &Vec::from_iter(args)[..]) {
                ("abs", []) => None,
                ("pow", [exponent]) => Some(raised(method, exponent, &noted)),
                (name @ ("sum" | "product"), []) if is_total(call) => {
                    let multiply = name == "product";
                    let total = quote!(#runtime::terms(#bare).totalled(&#noted).#method #turbofish());
                    return Some(
                        quote!(match #runtime::Total::<#multiply, _>::UNKNOWN { #noted => #noted.is(#total) }),
                    );
                }
                _ => return None,
            };
            // A place stays a place where it can, since the method may take it by value or change it.
            let (seen, receiver) = match (is_place(receiver), is_order_sensitive) {
                (true, false) => (Some(quote!(#noted.see(&#receiver);)), quote!(#receiver)),
                (true, true) => (None, quote!((*#noted.see(&#receiver)))),
                (false, _) => (None, quote!(#noted.pass(#bare))),
            };
            let call = quote!(#receiver.#method #turbofish(#arguments));
            let call = if arguments.is_none() { absolute(method, call, &noted) } else { call };
            Some(quote!(match #runtime::Base::none() { mut #noted => { #seen #call } }))
        }
        _ => None,
    }
}

/// The exponent of a `pow`, with the check of the power.
fn raised(pow: &Ident, exponent: &Expr, base: &Ident) -> TokenStream {
    quote_spanned!(pow.span()=> #base.raised(#exponent))
}

/// A call of `abs`, with its check.
fn absolute(abs: &Ident, call: TokenStream, base: &Ident) -> TokenStream {
    quote_spanned!(abs.span()=> ::statepack::__private::overflow::Base::absolute(#call, &#base))
}

/// A call of the runtime's check, which blames the operator at `span`.
fn check(function: &str, span: Span, operands: TokenStream) -> TokenStream {
    let function = Ident::new(function, span);
    quote_spanned!(span=> ::statepack::__private::overflow::#function(#operands);)
}

/// Whether a `sum` or `product` may well be std's, and so gets a check.
pub fn is_total(call: &ExprMethodCall) -> bool {
    let first_generic = call.turbofish.as_ref().and_then(|generics| generics.args.first());
    match ungrouped(&call.receiver) {
        // The check moves the receiver, which a method of the user's may only borrow.
        place if is_place(place) && surroundings::declares_method(&call.method) => false,
        _ if matches!(first_generic, Some(syn::GenericArgument::Type(_))) => true,
        Expr::MethodCall(call) => ITERATORS.split(' ').any(|name| call.method == name),
        other => matches!(other, Expr::Range(_)),
    }
}
