//! Writes the lowered twin of each method. One that cannot be lowered gets a twin that gives up, and says why.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Ident, Receiver, ReturnType, Type};

use crate::analyse::calls;
use crate::lower::{self, Input, Members, Unsupported};
use crate::overflow;
use crate::parse::marks::Kind;
use crate::parse::methods::{Block, Method, Ranges};
use crate::syntax::errors::Errors;
use crate::syntax::names;
use crate::syntax::range::Owner;

pub fn write(
    block: &Block,
    ranges: &Ranges,
    owner: Owner<'_>,
    members: &mut Members,
    errors: &mut Errors,
) -> TokenStream {
    let checked = |method: &&Method| method.mark().is_some_and(|mark| mark.kind != Kind::Init);
    let must_lower: Vec<&Ident> = (block.methods.iter().filter(checked).filter(|_| block.branch_free))
        .flat_map(|method| calls::reach(block, method).methods)
        .map(Method::name)
        .collect();
    let mut twins = TokenStream::new();
    for (method, ranges) in block.methods.iter().zip(ranges) {
        let twin = lowered(method, ranges, owner, members);
        let is_lowered = twin.is_ok();
        let twin = twin.unwrap_or_else(|unsupported| {
            if must_lower.contains(&method.name()) && unsupported.shows_in_syntax() {
                errors.keep::<()>(Err(unsupported.forbidden()));
            }
            Twin {
                arguments: quote!(impl ::core::marker::Sized),
                result: quote!(__sp::Lost<__V>),
                body: unsupported.give_up(),
            }
        });
        let (name, arity) = (method.name(), method.parameters.len());
        match method.function.sig.receiver() {
            Some(receiver) => {
                twins.extend(twin.written(method, &names::method_twin(name)));
                twins.extend(receiver_of(method, receiver));
            }
            None => {
                let function = names::function_twin(name, arity);
                twins.extend(twin.written(method, &function));
                if returns_self(method, owner) {
                    // The caller knows only the type of the result, which any function may return.
                    let proof = is_lowered.then(|| quote!(__arguments.0.prove_is(__cx, Self::#name);));
                    let arguments = &twin.arguments;
                    let constructor = Twin {
                        arguments: quote!((__sp::Witness<impl ::core::marker::Sized>, #arguments)),
                        body: quote!(#proof Self::#function(self, __cx, __words, __offset, __arguments.1)),
                        ..twin
                    };
                    let constructor = constructor.written(method, &names::constructor_twin(name, arity));
                    twins.extend(quote!(#[track_caller] #constructor));
                }
            }
        }
    }
    twins
}

struct Twin {
    arguments: TokenStream,
    result: TokenStream,
    body: TokenStream,
}

impl Twin {
    /// It is as visible as its method, since lookup passes over a private method to a trait's of the same name.
    fn written(&self, method: &Method, name: &Ident) -> TokenStream {
        let (Twin { arguments, result, body }, levels, visibility) = (self, method.lint_levels(), &method.function.vis);
        quote! {
            #levels
            #[inline(always)]
            #visibility fn #name<const __V: ::core::primitive::usize>(
                &self,
                __cx: &mut __sp::Cx<__V>,
                __words: &mut [::core::primitive::u64; __V],
                __offset: __sp::Offset,
                __arguments: #arguments,
            ) -> #result {
                #body
            }
        }
    }
}

/// For a helper that is named like a method in the prelude, how it takes `self`.
fn receiver_of(method: &Method, receiver: &Receiver) -> Option<TokenStream> {
    lower::in_prelude(method.name(), method.parameters.len())?;
    let by = match &*receiver.ty {
        Type::Reference(reference) if reference.mutability.is_some() => quote!(Unique),
        Type::Reference(_) => quote!(Shared),
        _ => quote!(Value),
    };
    let (levels, visibility, name) = (method.lint_levels(), &method.function.vis, names::receiver_of(method.name()));
    Some(quote! {
        #levels
        #[inline(always)]
        #visibility fn #name(&self) -> ::core::option::Option<__sp::Receiver> {
            ::core::option::Option::Some(__sp::Receiver::#by)
        }
    })
}

fn returns_self(method: &Method, owner: Owner<'_>) -> bool {
    let text = |ty: &Type| ty.to_token_stream().to_string();
    matches!(&method.function.sig.output, ReturnType::Type(_, result) if text(result) == "Self" || text(result) == text(owner.self_type))
}

fn lowered(
    method: &Method,
    ranges: &[Option<TokenStream>],
    owner: Owner<'_>,
    members: &mut Members,
) -> Result<Twin, Unsupported> {
    let signature = &method.function.sig;
    let refuse = |reason: &str| Err(Unsupported::new(signature.ident.span(), reason));
    if method.plain {
        return refuse("a method marked `plain`");
    } else if method.mark().is_some_and(|mark| mark.kind == Kind::Init) {
        return refuse("a call of an init");
    } else if !signature.generics.params.is_empty() || signature.asyncness.is_some() || signature.unsafety.is_some() {
        return refuse("a generic, async or unsafe helper");
    } else if overflow::is_unchecked(&method.function) {
        return refuse("arithmetic in a `const fn`");
    }
    let result = match &signature.output {
        ReturnType::Default => syn::parse_quote!(()),
        ReturnType::Type(_, result) => (**result).clone(),
    };
    let erased_result = lower::erased(&result)?;
    let erased = method.parameters.iter().map(|p| lower::erased(&p.ty)).collect::<Result<Vec<_>, _>>()?;
    let inputs = method.parameters.iter().zip(ranges).enumerate().map(|(position, (parameter, range))| {
        let position = syn::Index::from(position);
        let narrowed = range.iter();
        let value = quote!(__arguments.#position.received(__cx) #(.narrowed::<#narrowed>(__cx))*);
        Input { pattern: &parameter.pattern, ty: &parameter.ty, value }
    });
    let function = lower::Function { receiver: signature.receiver(), inputs: inputs.collect(), owner };
    let code = function.lower_body(&method.function.block, &result, members)?;
    let cx = quote!(__cx);
    let enter = quote_spanned!(signature.ident.span()=> #cx.enter());
    Ok(Twin {
        arguments: quote!((#(impl __sp::Argument<#erased, __V>,)*)),
        result: quote!(__sp::Val<#erased_result, __sp::Full, __V>),
        body: quote! {
            let (mut __result, __entered) = (__sp::Val::<#erased_result, __sp::Full, __V>::ZERO, __cx.live);
            if #enter {
                #code
                __cx.leave(__entered);
            }
            __result
        },
    })
}
