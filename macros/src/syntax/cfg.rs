//! Resolves `#[cfg]` and `#[cfg_attr]` within an item, so that every later stage sees only the code that is built.
//!
//! A macro cannot evaluate a predicate, but the compiler evaluates a `cfg_attr` on an item before it calls the item's
//! macro. So the item goes back to the compiler with `#[cfg_attr(PREDICATE, __holds = NUMBER)]` for each condition, and
//! returns with the numbers of those that hold. One round resolves the first condition of every outermost node that has
//! one, which is the compiler's own order: a predicate in code that is left out is never evaluated.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, FnArg, GenericParam, ImplItem, Item, LitBool, Meta, Pat, Stmt, Token, parse_quote};

use super::walk::literal;

/// The attributes that ask the compiler about one round's conditions. There are none once all are resolved.
pub fn questions(item: &Item) -> Vec<TokenStream> {
    let mut questions = Vec::new();
    let ask = |predicate: &Meta| {
        let number = questions.len();
        questions.push(quote!(#[cfg_attr(#predicate, __holds = #number)]));
        true
    };
    visit_mut::visit_item_mut(&mut Round(ask), &mut item.clone());
    questions
}

/// Takes the compiler's answers off an item, and applies them.
pub fn apply_answers(item: &mut Item) {
    let (Item::Struct(syn::ItemStruct { attrs, .. })
    | Item::Enum(syn::ItemEnum { attrs, .. })
    | Item::Impl(syn::ItemImpl { attrs, .. })) = item
    else {
        return;
    };
    let answers = attrs.extract_if(.., |attribute| attribute.path().is_ident("__holds"));
    let holding: Vec<_> = answers.filter_map(|it| literal(&it.meta.require_name_value().ok()?.value)).collect();
    let mut numbers = 0..;
    let answer = |_: &Meta| numbers.next().is_some_and(|number| holding.contains(&number));
    visit_mut::visit_item_mut(&mut Round(answer), item);
}

/// Resolves conditions with a function that says whether a predicate holds.
struct Round<F>(F);

impl<F: FnMut(&Meta) -> bool> Round<F> {
    /// Resolves a node's first condition, or else those within it. Returns whether the node stays.
    fn resolve<T: Node>(&mut self, node: &mut T) -> bool {
        let first = node.attributes().and_then(|attributes| {
            let (position, condition) = attributes.iter().enumerate().find_map(|(k, it)| Some((k, condition(it)?)))?;
            Some((attributes, position, condition))
        });
        let Some((attributes, position, (predicate, conditional))) = first else {
            node.descend(self);
            return true;
        };
        let (holds, original) = (self.0(&predicate), attributes.remove(position));
        let Some(conditional) = conditional else {
            if T::REMEMBERS {
                attributes.insert(position, parse_quote!(#[cfg(all())]));
            }
            return holds;
        };
        if holds {
            let unconditional = conditional.into_iter().map(|meta| Attribute { meta, ..original.clone() });
            attributes.splice(position..position, unconditional);
        }
        true
    }

    fn retain<T: Node>(&mut self, list: &mut Punctuated<T, Token![,]>) {
        let pairs = std::mem::take(list).into_pairs();
        *list = pairs.filter_map(|mut pair| self.resolve(pair.value_mut()).then_some(pair)).collect();
    }
}

/// The predicate of a `cfg`, or that of a `cfg_attr` with its attributes. The compiler reports a malformed one.
fn condition(attribute: &Attribute) -> Option<(Meta, Option<Vec<Meta>>)> {
    let is_cfg = attribute.path().is_ident("cfg");
    if !is_cfg && !attribute.path().is_ident("cfg_attr") {
        return None;
    }
    let list = attribute
        .parse_args_with(|input: ParseStream<'_>| Punctuated::<_, Token![,]>::parse_terminated_with(input, part));
    let mut parts = list.ok()?.into_iter();
    let (predicate, rest) = (parts.next()?, Vec::from_iter(parts));
    match is_cfg {
        true if !rest.is_empty() || is_resolved(&predicate) => None,
        true => Some((predicate, None)),
        false => Some((predicate, Some(rest))),
    }
}

/// An attribute or a predicate, which may also be `true` or `false`.
fn part(input: ParseStream<'_>) -> syn::Result<Meta> {
    match input.parse::<Option<LitBool>>()? {
        Some(constant) => Ok(parse_quote!(any(#constant))),
        None => input.parse(),
    }
}

/// Whether a predicate is the `all()` that a method keeps in place of one that holds.
fn is_resolved(predicate: &Meta) -> bool {
    matches!(predicate, Meta::List(list) if list.path.is_ident("all") && list.tokens.is_empty())
}

/// Visits every list from which a `cfg` can remove a member.
impl<F: FnMut(&Meta) -> bool> VisitMut for Round<F> {
    fn visit_item_impl_mut(&mut self, block: &mut syn::ItemImpl) {
        self.retain(&mut block.generics.params);
        block.items.retain_mut(|member| self.resolve(member));
    }

    fn visit_item_enum_mut(&mut self, data: &mut syn::ItemEnum) {
        self.retain(&mut data.generics.params);
        self.retain(&mut data.variants);
    }

    fn visit_generics_mut(&mut self, generics: &mut syn::Generics) {
        self.retain(&mut generics.params);
    }

    fn visit_fields_named_mut(&mut self, fields: &mut syn::FieldsNamed) {
        self.retain(&mut fields.named);
    }

    fn visit_fields_unnamed_mut(&mut self, fields: &mut syn::FieldsUnnamed) {
        self.retain(&mut fields.unnamed);
    }

    fn visit_signature_mut(&mut self, signature: &mut syn::Signature) {
        self.retain(&mut signature.generics.params);
        self.retain(&mut signature.inputs);
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain_mut(|statement| self.resolve(statement));
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Array(array) => self.retain(&mut array.elems),
            Expr::Tuple(tuple) => self.retain(&mut tuple.elems),
            Expr::Call(syn::ExprCall { func: first, args, .. })
            | Expr::MethodCall(syn::ExprMethodCall { receiver: first, args, .. }) => {
                self.visit_expr_mut(first);
                self.retain(args);
            }
            Expr::Closure(closure) => {
                self.retain(&mut closure.inputs);
                self.visit_expr_mut(&mut closure.body);
            }
            Expr::Match(choice) => {
                self.visit_expr_mut(&mut choice.expr);
                choice.arms.retain_mut(|arm| self.resolve(arm));
            }
            Expr::Struct(literal) => {
                self.retain(&mut literal.fields);
                literal.rest.iter_mut().for_each(|rest| self.visit_expr_mut(rest));
            }
            other => visit_mut::visit_expr_mut(self, other),
        }
    }

    fn visit_pat_struct_mut(&mut self, pattern: &mut syn::PatStruct) {
        self.retain(&mut pattern.fields);
    }

    /// An item within a body is passed on as it is.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// A member of a list that may have conditions.
trait Node {
    /// Whether a `cfg` that holds leaves `#[cfg(all())]` behind, to show that the node was conditional.
    const REMEMBERS: bool = false;

    fn attributes(&mut self) -> Option<&mut Vec<Attribute>>;

    fn descend(&mut self, visitor: &mut impl VisitMut);
}

macro_rules! nodes {
    ($($node:ty, $visit:ident, $(remembers: $remembers:literal,)? |$this:ident| $attributes:expr;)*) => {$(
        impl Node for $node {
            $(const REMEMBERS: bool = $remembers;)?

            fn attributes(&mut self) -> Option<&mut Vec<Attribute>> {
                let $this = self;
                $attributes
            }

            fn descend(&mut self, visitor: &mut impl VisitMut) {
                visitor.$visit(self);
            }
        }
    )*};
}

/// The attributes of those variants of an enum of syn.
macro_rules! of_variants {
    ($node:ident, $type:ident: $($variant:ident)*) => {
        match $node {
            $($type::$variant(inner) => Some(&mut inner.attrs),)*
            #[allow(unreachable_patterns, reason = "only some of the enums have further variants")]
            _ => None,
        }
    };
}

nodes! {
    syn::Arm, visit_arm_mut, |arm| Some(&mut arm.attrs);
    syn::Field, visit_field_mut, |field| Some(&mut field.attrs);
    syn::FieldPat, visit_field_pat_mut, |field| Some(&mut field.attrs);
    syn::FieldValue, visit_field_value_mut, |field| Some(&mut field.attrs);
    syn::Variant, visit_variant_mut, |variant| Some(&mut variant.attrs);
    FnArg, visit_fn_arg_mut, |input| of_variants!(input, FnArg: Receiver Typed);
    GenericParam, visit_generic_param_mut, |parameter| of_variants!(parameter, GenericParam: Const Lifetime Type);
    ImplItem, visit_impl_item_mut, remembers: true, |member| of_variants!(member, ImplItem: Fn);
    Pat, visit_pat_mut, |pattern| of_variants!(pattern, Pat: Ident Reference Slice Struct Tuple TupleStruct Type Wild);
    Expr, visit_expr_mut, |expr| of_variants!(expr, Expr: Array Block Break Call Closure Const Continue Field ForLoop
        If Index Lit Loop Macro Match MethodCall Paren Path Reference Repeat Return Struct Try Tuple Unary Unsafe While);
    Stmt, visit_stmt_mut, |statement| match statement {
        Stmt::Expr(expr, _) => expr.attributes(),
        other => of_variants!(other, Stmt: Local Macro),
    };
}
