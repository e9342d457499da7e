//! `#[protocol]` on a struct or enum.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use super::encoding;
use crate::parse::data;
use crate::parse::options::Options;
use crate::parse::traits::Supplied;
use crate::syntax::errors::Errors;

pub fn expand(options: &Options, mut item: DeriveInput, mut errors: Errors) -> TokenStream {
    let supplied = Supplied::new(&item.ident, &options.own, &mut errors);
    // The mistakes so far leave the encoding sound.
    let mut in_fields = Errors::default();
    let data = data::parse(&mut item, &supplied, &mut in_fields);
    if !in_fields.is_empty() {
        let stubs = encoding::stubs(&item, &supplied);
        return quote!(#errors #in_fields #item #stubs);
    }
    let (derive, encoding) = (supplied.derive(), encoding::encoding(&item, &data));
    quote!(#errors #derive #item #encoding)
}
