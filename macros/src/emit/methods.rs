//! `#[protocol]` on an `impl` block.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericParam, ImplItem, ImplItemFn, ItemImpl};

use super::{model, twins};
use crate::analyse::source_hash as source;
use crate::lower::Members;
use crate::overflow;
use crate::parse::methods as parse;
use crate::parse::options::{Options, Written};
use crate::syntax::errors::Errors;
use crate::syntax::names;
use crate::syntax::range::Owner;

/// What must be remembered of a block whose conditions are about to be resolved.
pub fn as_written(item: &ItemImpl, tokens: TokenStream) -> Written {
    let is_init = |method: &ImplItemFn| method.attrs.iter().any(|it| it.path().is_ident("init"));
    let has_init = item.items.iter().any(|member| matches!(member, ImplItem::Fn(method) if is_init(method)));
    Written { source_hash: source::hash(tokens), has_init }
}

/// `tokens` are those that the macro was given.
pub fn expand(options: &Options, mut item: ItemImpl, tokens: TokenStream, mut errors: Errors) -> TokenStream {
    let source_hash = || options.written.map_or_else(|| source::hash(tokens), |written| written.source_hash);
    let block = parse::parse(options, &mut item, &mut errors);
    let (parameters, _, bounds) = item.generics.split_for_impl();
    let self_type = &*item.self_ty;
    let owner = Owner { generics: &item.generics, self_type };

    let can_have_twins =
        item.trait_.is_none() && item.generics.params.iter().all(|p| matches!(p, GenericParam::Const(_)));
    let generated = if !errors.is_empty() {
        model::stub(&block, owner)
    } else if can_have_twins {
        let mut members = Members::default();
        let mut markers = TokenStream::new();
        let ranges = block.ranges(owner, &mut markers);
        let twins = twins::write(&block, &ranges, owner, &mut members, &mut errors);
        let model = model::write(&block, source_hash, &ranges, owner, &mut members, &mut errors);
        quote! {
            use ::core::convert::From as _;
            use __sp::{Argument as _, Sequence as _, Undeclared as _, Unlowered as _};
            #markers
            #members
            #[cfg(not(clippy))]
            #[doc(hidden)]
            impl #parameters #self_type #bounds { #twins }
            #model
        }
    } else {
        TokenStream::new()
    };

    for member in &mut item.items {
        if let ImplItem::Fn(method) = member
            && method.sig.constness.is_none()
        {
            overflow::check_block(&mut method.block);
        }
    }
    let generated = names::hidden_scope(&item.attrs, generated);
    quote!(#errors #item #generated)
}
