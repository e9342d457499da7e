//! Writes the `Model` implementation: for each init, rule and property, its plain entry point and its lowered one.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Generics, Ident, ReturnType, parse_quote_spanned};

use super::parties;
use crate::analyse::{calls, filter, places, reads};
use crate::ir;
use crate::lower::{self, Lowering};
use crate::overflow;
use crate::parse::marks::{Kind, Mark};
use crate::parse::methods::{Block, Method, Role};
use crate::syntax::errors::Errors;
use crate::syntax::range::Owner;
use crate::syntax::walk::ungrouped;
use crate::syntax::{lints, names, usage};

/// In a model with more rules than this, those without parameters get no vector loop, which would nearly double the time
/// to compile them. Each is then likely to touch few bits, so that one call serves most of the lanes of a block.
const MANY_RULES: usize = 100;

pub fn write(model: &ir::Impl<'_>, source_hash: u64, lowering: &mut Lowering<'_>, errors: &mut Errors) -> TokenStream {
    let (block, owner) = (model.declared, lowering.owner);
    let has_many_rules = block.methods.iter().filter(|method| method.is(Kind::Rule)).count() > MANY_RULES;
    let (mut functions, mut declarations) = (TokenStream::new(), TokenStream::new());
    for &ir::Method { declared: method, ref parameters, .. } in &model.methods {
        match &method.role {
            Role::Helper => {}
            Role::Guard => {
                let mut guard = method.function.clone();
                overflow::check_block(&mut guard.block);
                let uses = usage::of_all(method.parameters.iter().map(|parameter| &parameter.pattern));
                guard.block.stmts.splice(..0, uses);
                functions.extend(lints::hidden_from_clippy(quote!(#guard)));
            }
            Role::Marked(mark) => {
                let has_after = matches!(mark.kind, Kind::Property(_)) && mark.options.when.is_some();
                for is_after in [false].into_iter().chain(has_after.then_some(true)) {
                    let reach = calls::reach(block, method);
                    let is_scalar = has_many_rules && parameters.is_empty();
                    let entry = Entry { method, mark, parameters, reach, is_scalar, is_after };
                    functions.extend(lints::hidden_from_clippy(entry.plain(block)));
                    if mark.kind != Kind::Init {
                        functions.extend(entry.lowered(block, lowering, block.branch_free.then_some(&mut *errors)));
                    }
                    declarations.extend(entry.declaration(block));
                }
                declarations.extend(parties::annotation(method, mark, errors));
            }
        }
    }
    let Owner { generics, self_type } = owner;
    let (parameters, _, bounds) = generics.split_for_impl();
    let forbid = block.branch_free.then(|| quote!(#[cfg(not(clippy))] __definition.forbid_fallbacks();));
    let packed = where_packed(generics);
    let model = model_impl(owner, quote!(__sp::program::<Self>()), quote!(__sp::unpack(__words)));
    quote! {
        impl #parameters #self_type #bounds { #functions }
        #[doc(hidden)]
        impl #parameters __sp::Defined for #self_type #packed {
            fn define<const __V: usize, const __SMALL: bool>(__definition: &mut __sp::Definition<Self, __SMALL>) {
                #forbid
                __definition.set_source_hash(#source_hash);
                #declarations
                __definition.warn_if_overflow_is_hidden(|__highest| __highest + 1);
            }
        }
        #model
    }
}

/// Keeps a model that has mistakes a model, so that its uses cause no further errors.
pub fn stub(owner: Owner<'_>) -> TokenStream {
    model_impl(owner, quote!(loop {}), quote!(loop {}))
}

/// With this bound, a type that lacks `#[protocol]` is one error, and not one for each declaration.
fn where_packed(generics: &Generics) -> TokenStream {
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    quote!(where for<'a> Self: __sp::Packed, #(#predicates),*)
}

fn model_impl(Owner { generics, self_type }: Owner<'_>, program: TokenStream, from_words: TokenStream) -> TokenStream {
    let (parameters, packed) = (generics.split_for_impl().0, where_packed(generics));
    quote! {
        impl #parameters ::statepack::Model for #self_type #packed {
            fn program() -> ::core::result::Result<::std::boxed::Box<dyn __sp::Program>, ::std::string::String> {
                #program
            }

            fn from_words(__words: &[u64]) -> Self {
                #from_words
            }
        }
    }
}

/// An init, rule or property.
struct Entry<'a> {
    method: &'a Method,
    mark: &'a Mark,
    parameters: &'a [ir::Parameter<'a>],
    reach: calls::Reach<'a>,
    /// Whether a rule gets no vector loop.
    is_scalar: bool,
    /// Whether it stands for the `after` of its property, which is declared like a second property.
    is_after: bool,
}

impl Entry<'_> {
    fn function_name(&self, purpose: &str) -> Ident {
        format_ident!("__{}{purpose}_{}", if self.is_after { "after_" } else { "" }, self.method.name())
    }

    /// The method that it calls.
    fn callee(&self) -> Ident {
        self.method.guard_name().filter(|_| self.is_after).unwrap_or_else(|| self.method.name().clone())
    }

    fn guard_name(&self) -> Option<Ident> {
        self.method.guard_name().filter(|_| !matches!(self.mark.kind, Kind::Property(_)))
    }

    fn arguments(&self) -> Vec<Ident> {
        (0..self.parameters.len()).map(|position| names::temporary("argument", position)).collect()
    }

    fn declaration(&self, block: &Block) -> TokenStream {
        let calls::Reach { calls_out, bias, .. } = self.reach;
        let bias =
            bias.map_or(quote!(::core::option::Option::None), |bias| quote!(::core::option::Option::Some(#bias)));
        let (name, label) = (self.method.name().unraw().to_string(), self.method.label());
        let places = places::of(block, self.method, self.is_after);
        let method = quote!(__sp::Method { name: #name, label: #label, calls_out: #calls_out, bias: #bias, places: [#(#places),*] });
        let (plain, lowered, arity) =
            (self.function_name("plain"), self.function_name("lowered"), self.parameters.len());
        // A function's own `Fn` impl is not always inlined.
        let in_lane = quote! {
            #[inline(always)] |__words, __codes| Self::#lowered::<__V, __V, __sp::Outermost>(__sp::Mode::Lane, __words, __codes)
        };
        let alone = quote!(Self::#lowered::<__V, { __sp::MAX_WORDS }, __sp::Rolled>);
        let lowered = match self.mark.kind {
            Kind::Rule if self.is_scalar => quote!(#alone, __sp::Vectorised::NONE),
            Kind::Rule => quote!(#alone, __definition.rule_loop::<__V, #arity>(#in_lane)),
            _ => quote!(#alone, __definition.property_loop::<__V, #arity>(#in_lane)),
        };
        let call = match self.mark.kind {
            Kind::Init => quote!(init(#method, Self::#plain)),
            Kind::Rule => {
                let fairness = format_ident!("{}", self.mark.options.fairness.unwrap_or("Unfair"));
                quote!(rule::<__V, #arity>(#method, ::statepack::Fairness::#fairness, Self::#plain, #lowered))
            }
            Kind::Property(_) if self.is_after => quote!(after::<__V, #arity>(#method, Self::#plain, #lowered)),
            Kind::Property(kind) => {
                let kind = format_ident!("{kind}");
                let (kind, reads) = (quote!(::statepack::PropertyKind::#kind), reads::paths(block, self.method));
                quote!(property::<__V, #arity>(#method, #kind, &[#(#reads),*], Self::#plain, #lowered))
            }
        };
        quote!(__definition.#call;)
    }

    /// The function that gets the arguments of an instance, and calls the guard and the method itself.
    fn plain(&self, block: &Block) -> TokenStream {
        let (name, arguments) = (self.callee(), self.arguments());
        let bindings = self.parameters.iter().zip(&arguments).map(|(parameter, argument)| {
            let (pattern, value) = (&parameter.declared.pattern, plain_argument(parameter));
            let uses = usage::of_all([pattern]);
            quote!(let #argument = #value; let (#pattern,) = (#argument,); #(#uses)*)
        });
        let receiver: Vec<_> =
            self.method.function.sig.receiver().map(|receiver| receiver.self_token).into_iter().collect();
        let guard = self.guard_name().map(|guard| quote!(Self::#guard(#(#receiver,)* #(#arguments),*).then_some(())?;));
        let call = quote!(Self::#name(#(#receiver,)* #(#arguments),*));
        let wanted = match self.mark.kind {
            Kind::Init => quote!(Self),
            Kind::Rule => quote!(()),
            Kind::Property(_) => quote!(bool),
        };
        let call = match &self.method.function.sig.output {
            ReturnType::Type(_, ty) => quote!(<#ty as __sp::Returned<#wanted>>::checked(#call)),
            ReturnType::Default => call,
        };
        let (result, tail) = match self.mark.kind {
            Kind::Init | Kind::Rule => (wanted, quote!(::core::option::Option::Some(#call))),
            Kind::Property(_) => (quote!(()), quote!(#call.then_some(()))),
        };
        let filter = filter::of(block, self.method).map(|mut filter| {
            overflow::check_expr(&mut filter);
            quote!(__call.filter(|| #filter);)
        });
        let (levels, function) = (self.method.lint_levels(), self.function_name("plain"));
        quote! {
            #levels
            fn #function(#(&mut #receiver,)* __call: &mut __sp::Call<'_>) -> ::core::option::Option<#result> {
                #(#bindings)*
                #filter
                __call.proceed()?;
                #guard
                #tail
            }
        }
    }

    /// The lowered twin of `plain`. With `forbidden`, code that cannot be lowered is reported there.
    fn lowered(&self, block: &Block, lowering: &mut Lowering<'_>, mut forbidden: Option<&mut Errors>) -> TokenStream {
        let arguments = self.arguments();
        let mut bindings = TokenStream::new();
        for (position, (parameter, argument)) in self.parameters.iter().zip(&arguments).enumerate() {
            let (ty, range) = (&parameter.declared.ty, range(parameter));
            let Some((from, pool)) = parameter.declared.from.as_ref().zip(parameter.pool.as_ref()) else {
                let value = quote!(__sp::Val::<#ty, #range, __V>::argument(__codes.code(#position)));
                bindings.extend(quote!(let #argument = #value;));
                continue;
            };
            let draw = |pool| lowering.draw(pool, &arguments, position, from.span());
            let drawn = pool.as_ref().map_err(Clone::clone).and_then(draw).unwrap_or_else(|unsupported| {
                forbidden.iter_mut().for_each(|errors| errors.push(unsupported.forbidden()));
                let lost = lower::give_up(&unsupported);
                quote!((false, #lost))
            });
            let rule_out = (!self.method.plain).then(|| quote!(__cx.rule_out_unless(__present);));
            bindings.extend(quote! {
                let (__present, #argument) = #drawn;
                #rule_out
                __cx.live &= __present;
            });
        }
        let self_type = lowering.owner.self_type;
        let call = |name: &Ident| {
            let twin = names::method_twin(name);
            quote!({
                let __arguments = (#(#arguments.widened(__cx),)*);
                Self::#twin(<#self_type as __sp::Declared>::probe(), __cx, __words, __offset, __nest, __arguments)
            })
        };
        let (guard, body) = match self.mark.kind {
            Kind::Rule => (self.method.guard_name(), Some(call(self.method.name()))),
            _ => (Some(self.callee()), None),
        };
        let guard = guard.map(|guard| call(&guard)).map_or(quote!(true), |guard| quote!(#guard.truth(__cx)));
        // Code that is sure to give up is compiled only for a survey, and not for a vector loop as well.
        let is_dead =
            calls::lowered_reach(block, self.method).iter().any(|method| lowering.given_up.contains(method.name()));
        let or_give_up =
            |code| quote!(if const { __W == __sp::MAX_WORDS } { #code } else { __cx.give_up("").truth(__cx) });
        let (guard, body) = match body {
            Some(body) if is_dead => (guard, Some(or_give_up(quote!(#body; true)))),
            None if is_dead && self.mark.options.when.is_none() => (or_give_up(guard), None),
            body => (guard, body),
        };
        let (levels, function, arity) = (self.method.lint_levels(), self.function_name("lowered"), arguments.len());
        quote! {
            #levels
            #[inline(always)]
            fn #function<const __V: usize, const __W: usize, __Nest: __sp::Nest>(
                __mode: __sp::Mode,
                __words: &mut [u64; __W],
                __codes: &mut __sp::Codes<#arity>,
            ) -> __sp::Cx<__V> {
                let mut __masks = __sp::Cx::<__V>::new(__mode);
                let __cx = &mut __masks;
                #[cfg(clippy)]
                {
                    let _ = __cx.give_up("a build by clippy");
                    __cx.end_guard(true);
                    let _ = __cx.give_up("a build by clippy");
                }
                #[cfg(not(clippy))]
                {
                    let (__offset, __nest) = (__codes.origin(), __Nest::NEW);
                    #bindings
                    let __enabled = #guard;
                    if __cx.end_guard(__cx.live & __enabled) {
                        #body;
                    }
                }
                __masks
            }
        }
    }
}

/// The code that gets the value of a parameter for the plain method.
fn plain_argument(parameter: &ir::Parameter<'_>) -> TokenStream {
    let (declared, call) = (parameter.declared, quote!(__call));
    let ty = &declared.ty;
    let Some((from, pool)) = declared.from.as_ref().zip(declared.pool()) else {
        let marker = range(parameter);
        let check = declared.range.as_ref().map(|range| {
            quote_spanned! {range.source.span()=>
                const { <#ty as __sp::Packed>::LAYOUT.validate_parameter(<#marker as __sp::Range>::BOUNDS) };
            }
        });
        return quote_spanned!(ty.span()=> { #check #call.given::<#ty, #marker>() });
    };
    let is_iterator = !std::ptr::eq(pool, ungrouped(from));
    let [mut pool, mut written] = [pool, ungrouped(from)].map(Expr::clone);
    [&mut pool, &mut written].into_iter().for_each(overflow::check_expr);
    pool = Expr::Reference(syn::ExprReference { expr: Box::new(pool), ..parse_quote_spanned!(from.span()=> &()) });
    if is_iterator {
        pool = parse_quote_spanned!(from.span()=> ::statepack::__private::confirm_items::<#ty, _, _>(#pool, #written));
    }
    let slot = quote!(__slot);
    quote_spanned!(from.span()=> #call.drawn::<#ty, _>(|#slot| #slot.of(#pool))?)
}

fn range(parameter: &ir::Parameter<'_>) -> TokenStream {
    parameter.range.clone().unwrap_or(quote!(__sp::Full))
}
