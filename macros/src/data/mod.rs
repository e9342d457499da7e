//! `#[protocol]` on a struct or enum.

mod conflicts;
mod emit;
mod parse;
mod traits;

pub use parse::{check_encodable, check_type};

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use self::traits::Supplied;
use crate::errors::Errors;
use crate::options::Options;

pub fn expand(options: &Options, mut item: DeriveInput, mut errors: Errors) -> TokenStream {
    let supplied = Supplied::new(&item.ident, &options.own, &mut errors);
    // The mistakes so far leave the encoding sound.
    let mut in_fields = Errors::default();
    let data = parse::parse(&mut item, &supplied, &mut in_fields);
    if !in_fields.is_empty() {
        let stubs = emit::stubs(&item, &supplied);
        return quote!(#errors #in_fields #item #stubs);
    }
    let (derive, encoding) = (supplied.derive(), emit::encoding(&item, &data));
    quote!(#errors #derive #item #encoding)
}
