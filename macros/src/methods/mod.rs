//! `#[protocol]` on an `impl` block.

mod calls;
mod marks;
mod model;
mod parse;
mod parties;
mod reads;
mod source;
mod twins;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericParam, ImplItem, ItemImpl};

use crate::errors::Errors;
use crate::lower::Members;
use crate::range::Owner;
use crate::{names, overflow};

pub fn expand(options: TokenStream, mut item: ItemImpl, as_written: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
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
        let model = model::write(&block, as_written, &ranges, owner, &mut members, &mut errors);
        quote! {
            use __sp::{Argument as _, Sequence as _, Undeclared as _, Unlowered as _};
            #markers
            #members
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
    let generated = names::hidden_scope(generated);
    quote!(#errors #item #generated)
}
