//! The `#[protocol]` attribute. Depend on `statepack`, which exports and documents it.
//!
//! Each folder is a stage, and imports only those before it. `syntax` has what they share. `parse` reads and checks an
//! item. `overflow` makes arithmetic panic in every build. `ir` is the intermediate form, and `desugar` builds it.
//! `analyse` finds what methods call and read. `lower` writes their branch-free twins, and `emit` writes the items.

mod analyse;
mod desugar;
mod emit;
mod ir;
mod lower;
mod overflow;
mod parse;
mod syntax;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Item};

use crate::emit::{crate_path, data, methods};
use crate::parse::options::{Options, Written};
use crate::syntax::errors::Errors;
use crate::syntax::{cfg, groups};

#[expect(missing_docs, reason = "rustdoc would append it to the page that statepack gives this macro")]
#[proc_macro_attribute]
pub fn protocol(options: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(options.into(), item.into()).into()
}

/// Says what is missing when `#[init]` is met outside `#[protocol]`, which would have removed it.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn init(_: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let message = "#[init] and #[rule] work only in an `impl` block that has #[protocol] on it, as its type has";
    [Error::new(Span::call_site(), message).into_compile_error().into(), item].into_iter().collect()
}

fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut item = match syn::parse2(groups::made_visible(tokens.clone())) {
        Ok(item @ (Item::Struct(_) | Item::Enum(_) | Item::Impl(_))) => item,
        Ok(other) => {
            let error = Error::new_spanned(&other, "#[protocol] goes on a struct, an enum or an `impl` block");
            return [error.into_compile_error(), quote!(#other)].into_iter().collect();
        }
        // The compiler has reported the syntax error already, and would find unknown attributes in the item.
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let mut options = Options::parse(options, &item, &mut errors);
    if options.written.is_some() {
        cfg::apply_answers(&mut item);
    }
    let questions = cfg::questions(&item);
    let expanded = match item {
        _ if !questions.is_empty() => {
            options.written.get_or_insert_with(|| match &item {
                Item::Impl(block) => methods::as_written(block, tokens),
                _ => Written::default(),
            });
            quote!(#errors #[::statepack::protocol(#options)] #(#questions)* #item)
        }
        Item::Struct(item) => data::expand(&options, item.into(), errors),
        Item::Enum(item) => data::expand(&options, item.into(), errors),
        Item::Impl(item) => methods::expand(&options, item, tokens, errors),
        _ => unreachable!("every other item has been refused"),
    };
    crate_path::apply(expanded, options.crate_path.as_ref())
}
