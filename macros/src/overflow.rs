//! Rewrites the plain methods so that overflow panics in every build profile.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprMethodCall, Ident, ImplItemFn, Item, Macro, Token, UnOp, parse_quote};

use crate::lower::Matches;
use crate::names::{is_integer_type, path_end};
use crate::range::{literal, ungrouped};
use crate::spans::in_place_of;

/// Macros of std whose operands are expressions with commas between them.
const LIST_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne panic unreachable \
    todo unimplemented format print println eprint eprintln dbg vec";

/// Methods whose result is surely an iterator, so that a `sum` after one is std's.
const ITERATORS: &str = "iter into_iter map filter filter_map flat_map flatten copied cloned rev skip take chain \
    step_by skip_while take_while values keys drain";

pub fn check_block(block: &mut Block) {
    Checks::default().visit_block_mut(block);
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

/// The expressions in a macro of std, or `None` for a macro that may do anything with its tokens.
pub fn macro_operands(call: &Macro) -> Option<Vec<Expr>> {
    let name = path_end(&call.path).1;
    if name == "matches" {
        return call
            .parse_body()
            .ok()
            .map(|Matches { value, guard, .. }| [Some(value), guard].into_iter().flatten().collect());
    }
    LIST_MACROS.split(' ').find(|known| name == known)?;
    let repeat = |input: ParseStream<'_>| Punctuated::<Expr, Token![;]>::parse_separated_nonempty(input);
    let list = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    list.map(Vec::from_iter).or_else(|_| call.parse_body_with(repeat).map(Vec::from_iter)).ok()
}

#[derive(Default)]
struct Checks {
    added_any: bool,
}

impl VisitMut for Checks {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            // The compiler checks constants itself.
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            _ => {
                visit_mut::visit_expr_mut(self, expr);
                if let Some(checked) = checked(expr) {
                    *expr = parse_quote!((#checked));
                    self.added_any = true;
                }
            }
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
        let Some(mut operands) = macro_operands(call) else { return };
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
fn checked(expr: &Expr) -> Option<TokenStream> {
    let [left, right] = ["__left", "__right"].map(|name| Ident::new(name, Span::mixed_site()));
    match expr {
        Expr::Binary(binary) if literal(&binary.left).and(literal(&binary.right)).is_none() => {
            let (a, op, b) = (&binary.left, binary.op, &binary.right);
            let (function, assigns) = match op {
                BinOp::Add(_) => ("add", false),
                BinOp::Sub(_) => ("sub", false),
                BinOp::Mul(_) => ("mul", false),
                BinOp::Shl(_) | BinOp::Shr(_) => ("shift", false),
                BinOp::AddAssign(_) => ("add", true),
                BinOp::SubAssign(_) => ("sub", true),
                BinOp::MulAssign(_) => ("mul", true),
                BinOp::ShlAssign(_) | BinOp::ShrAssign(_) => ("shift", true),
                _ => return None,
            };
            let (blamed_left, blamed_right) = (in_place_of(a, &left), in_place_of(b, &right));
            Some(if assigns {
                let check = check(function, op.span(), quote!(&*#left, &#right));
                let target = quote_spanned!(a.span()=> &mut #a);
                quote!(match (#b,) { (#right,) => { let #left = #target; #check *#left #op #blamed_right } })
            } else {
                let check = check(function, op.span(), quote!(&#left, &#right));
                quote!(match (#a, #b) { (#left, #right) => { #check #blamed_left #op #blamed_right } })
            })
        }
        Expr::Unary(syn::ExprUnary { op: op @ UnOp::Neg(_), expr: operand, .. }) if literal(operand).is_none() => {
            let check = check("negate", op.span(), quote!(&#left));
            Some(quote!(match (#operand,) { (#left,) => { #check #op #left } }))
        }
        Expr::Call(call) => {
            let Expr::Path(callee) = ungrouped(&call.func) else { return None };
            let (owner, name) = path_end(&callee.path);
            match (
                name.to_string().as_str(),
                &Vec::from_iter(&call.args)[..],
                owner.filter(|owner| is_integer_type(owner))?,
            ) {
                ("abs", [a], integer) => {
                    let check = check("negate", name.span(), quote!(&#left));
                    Some(quote!({ let #left: #integer = #a; #check #callee(#left) }))
                }
                ("pow", [a, b], integer) => {
                    let check = check("pow", name.span(), quote!(&#left, &#right));
                    Some(quote!({ let (#left, #right): (#integer, u32) = (#a, #b); #check #callee(#left, #right) }))
                }
                _ => None,
            }
        }
        Expr::MethodCall(call @ ExprMethodCall { receiver, method, turbofish, args, .. }) => {
            match (method.to_string().as_str(), args.len()) {
                ("abs", 0) => {
                    let check = check("negate", method.span(), quote!(#left));
                    Some(quote!(match (&#receiver,) { (#left,) => { #check (*#left).#method() } }))
                }
                ("pow", 1) => {
                    let check = check("pow", method.span(), quote!(#left, &#right));
                    Some(quote!(match (&#receiver, #args) { (#left, #right) => { #check (*#left).#method(#right) } }))
                }
                (name @ ("sum" | "product"), 0) if is_total(call) => {
                    let multiply = name == "product";
                    Some(
                        quote!(::statepack::__private::overflow::totalled::<#multiply, _>(#receiver).#method #turbofish()),
                    )
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// A call of the runtime's check, which blames the operator at `span`.
fn check(function: &str, span: Span, operands: TokenStream) -> TokenStream {
    let function = Ident::new(function, span);
    quote_spanned!(span=> ::statepack::__private::overflow::#function(#operands);)
}

/// Whether a `sum` or `product` is surely std's, and so gets a check.
pub fn is_total(call: &ExprMethodCall) -> bool {
    match ungrouped(&call.receiver) {
        _ if call
            .turbofish
            .as_ref()
            .is_some_and(|types| matches!(types.args.first(), Some(syn::GenericArgument::Type(_)))) =>
        {
            true
        }
        Expr::MethodCall(call) => ITERATORS.split(' ').any(|name| call.method == name),
        other => matches!(other, Expr::Range(_)),
    }
}
