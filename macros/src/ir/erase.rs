//! Types as lowered code sees them, where a shared reference is a copy.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;

use super::{Unsupported, unsupported};
use crate::syntax::errors::Errors;
use crate::syntax::walk::mentions;

/// The type without its references.
pub fn erased(ty: &Type) -> Result<TokenStream, Unsupported> {
    match ty {
        Type::Reference(reference) if reference.mutability.is_none() => erased(&reference.elem),
        Type::Reference(_) => unsupported(ty, "a helper that takes or returns `&mut`"),
        Type::Paren(inner) => erased(&inner.elem),
        Type::Group(inner) => erased(&inner.elem),
        Type::Array(syn::TypeArray { elem, len, .. }) => erased(elem).map(|item| quote!([#item; #len])),
        Type::Tuple(tuple) => {
            let parts = tuple.elems.iter().map(erased).collect::<Result<Vec<_>, _>>()?;
            Ok(quote!((#(#parts,)*)))
        }
        Type::Path(path) => {
            let last = path.path.segments.last().expect("a path has a segment");
            // Only std's `Option` can hold a reference and still be lowered.
            if let syn::PathArguments::AngleBracketed(arguments) = &last.arguments
                && let (true, Some(syn::GenericArgument::Type(payload))) =
                    (last.ident == "Option" && mentions(ty, &["&"]), arguments.args.first())
            {
                return erased(payload).map(|payload| quote!(::core::option::Option<#payload>));
            }
            let mut errors = Errors::default();
            crate::parse::data::check_type(ty, &mut errors);
            match errors.is_empty() && !mentions(ty, &["str", "'", "&", "impl"]) {
                true => Ok(ty.to_token_stream()),
                false => unsupported(ty, format!("a helper that takes or returns `{}`", last.ident)),
            }
        }
        _ => unsupported(ty, "a helper that takes or returns a slice, a closure or an iterator"),
    }
}
