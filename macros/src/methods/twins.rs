//! Writes the lowered twin of each method. One that cannot be lowered gets a twin that gives up, and says why.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, ReturnType, Type};

use super::calls;
use super::marks::Kind;
use super::parse::{Block, Method, Ranges};
use crate::errors::Errors;
use crate::lower::{self, Input, Members, Unsupported};
use crate::range::Owner;
use crate::{names, overflow};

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
        let Twin { arguments, result, body } = lowered(method, ranges, owner, members).unwrap_or_else(|unsupported| {
            if must_lower.contains(&method.name()) {
                errors.keep::<()>(Err(unsupported.forbidden()));
            }
            Twin {
                arguments: quote!(impl ::core::marker::Sized),
                result: quote!(__sp::Lost<__V>),
                body: unsupported.give_up(),
            }
        });
        let levels = method.lint_levels();
        twins.extend(twin_names(method, owner).into_iter().map(|name| {
            quote! {
                #levels
                #[inline(always)]
                pub fn #name<const __V: usize>(
                    &self,
                    __cx: &mut __sp::Cx<__V>,
                    __words: &mut [u64; __V],
                    __offset: __sp::Offset,
                    __arguments: #arguments,
                ) -> #result {
                    #body
                }
            }
        }));
    }
    twins
}

struct Twin {
    arguments: TokenStream,
    result: TokenStream,
    body: TokenStream,
}

fn twin_names(method: &Method, owner: Owner<'_>) -> Vec<Ident> {
    let signature = &method.function.sig;
    if signature.receiver().is_some() {
        return vec![names::method_twin(method.name())];
    }
    let mut twin_names = vec![names::function_twin(method.name())];
    if let (ReturnType::Type(_, result), Type::Path(self_type)) = (&signature.output, owner.self_type)
        && result.to_token_stream().to_string() == "Self"
    {
        twin_names.push(names::constructor_twin(names::path_end(&self_type.path).1, method.name()));
    }
    twin_names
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
    let erased_result = without_references(&result)?;
    let erased = method.parameters.iter().map(|p| without_references(&p.ty)).collect::<Result<Vec<_>, _>>()?;
    let inputs = method.parameters.iter().zip(ranges).enumerate().map(|(position, (parameter, range))| {
        let position = syn::Index::from(position);
        let narrowed = range.iter();
        let value = quote!(__arguments.#position.received() #(.narrowed::<#narrowed>(__cx))*);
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

/// A type as lowered code sees it, where a shared reference is a copy.
fn without_references(ty: &Type) -> Result<TokenStream, Unsupported> {
    match ty {
        Type::Reference(reference) if reference.mutability.is_none() => without_references(&reference.elem),
        Type::Reference(_) => Err(Unsupported::new(ty.span(), "a helper that takes or returns `&mut`")),
        Type::Paren(inner) => without_references(&inner.elem),
        Type::Group(inner) => without_references(&inner.elem),
        Type::Array(syn::TypeArray { elem, len, .. }) => without_references(elem).map(|item| quote!([#item; #len])),
        Type::Tuple(tuple) => {
            let parts = tuple.elems.iter().map(without_references).collect::<Result<Vec<_>, _>>()?;
            Ok(quote!((#(#parts,)*)))
        }
        Type::Path(path) => {
            let last = path.path.segments.last().expect("a path has a segment");
            if let syn::PathArguments::AngleBracketed(arguments) = &last.arguments
                && let (true, Some(syn::GenericArgument::Type(payload))) =
                    (last.ident == "Option", arguments.args.first())
            {
                return without_references(payload).map(|payload| quote!(::core::option::Option<#payload>));
            }
            let text = ty.to_token_stream().to_string();
            let mut errors = Errors::default();
            crate::data::check_type(ty, &mut errors);
            match errors.is_empty() && text != "str" && !text.contains(['\'', '&']) && !text.contains("impl ") {
                true => Ok(ty.to_token_stream()),
                false => Err(Unsupported::new(ty.span(), format!("a helper that takes or returns `{}`", last.ident))),
            }
        }
        _ => Err(Unsupported::new(ty.span(), "a helper that takes or returns a slice, a closure or an iterator")),
    }
}
