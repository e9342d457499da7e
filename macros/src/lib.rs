//! The `#[protocol]` attribute. Depend on `statepack`, which exports and documents it.
//!
//! `data` gives a struct or enum its encoding. `methods` turns an `impl` block into a model or helpers, and asks
//! `lower` for a branch-free twin of each method.

mod constants;
mod data;
mod errors;
mod groups;
mod lower;
mod methods;
mod names;
mod overflow;
mod range;
mod spans;
mod surroundings;

use proc_macro2::{Span, TokenStream};
use syn::{Error, Item};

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
    let error = match syn::parse2(groups::made_visible(tokens.clone())) {
        Ok(Item::Struct(item)) => return data::expand(options, item.into()),
        Ok(Item::Enum(item)) => return data::expand(options, item.into()),
        Ok(Item::Impl(item)) => return methods::expand(options, item, tokens),
        Ok(other) => Error::new_spanned(other, "#[protocol] goes on a struct, an enum or an `impl` block"),
        // The compiler has reported the syntax error already, and would find unknown attributes in the item.
        Err(error) => return error.into_compile_error(),
    };
    [error.into_compile_error(), tokens].into_iter().collect()
}
