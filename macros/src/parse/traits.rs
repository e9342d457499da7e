//! The traits of std that the macro supplies, and those of them that a user may write instead.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, Path, Token, parse_quote};

use super::conflicts::{self, Origin};
use crate::syntax::errors::Errors;
use crate::syntax::names::path_end;

/// Each with its module in `core`.
const SUPPLIED: [(&str, &str); 7] = [
    ("Clone", "clone"),
    ("Copy", "marker"),
    ("Debug", "fmt"),
    ("Default", "default"),
    ("PartialEq", "cmp"),
    ("Eq", "cmp"),
    ("Hash", "hash"),
];

/// Lowered code copies and compares bits, so the other traits must do just that.
const REPLACEABLE: [&str; 3] = ["Debug", "Default", "Hash"];

/// The traits that are left to the macro.
pub struct Supplied(Vec<(&'static str, &'static str)>);

impl Supplied {
    /// `own` is what the option of that name lists.
    pub fn new(type_name: &Ident, own: &[Ident], errors: &mut Errors) -> Supplied {
        let mut supplied = Supplied(SUPPLIED.to_vec());
        for name in own {
            if !REPLACEABLE.iter().any(|it| name == it) {
                errors
                    .at(name, "`own` takes `Debug`, `Default` and `Hash`: a state is copied and compared as its bits");
            }
            supplied.0.retain(|(it, _)| name != it);
        }
        for (name, origin) in conflicts::traits_of(type_name, &Vec::from_iter(supplied.0.iter().map(|it| it.0))) {
            let fix = match origin {
                Origin::DeriveAbove => "remove it from the #[derive], or move the #[derive] below #[protocol]".into(),
                Origin::Impl if REPLACEABLE.contains(&name) => {
                    format!("to use your own, write #[protocol(own({name}))]")
                }
                Origin::Impl => "a state is copied and compared as its bits, so remove your `impl`, or make it a \
                                 method with another name"
                    .into(),
            };
            errors.at(type_name, format!("#[protocol] implements `{name}` for `{type_name}`: {fix}"));
            supplied.0.retain(|(it, _)| *it != name);
        }
        supplied
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(it, _)| *it == name)
    }

    /// The attribute that derives them all but `Default`, which must know of ranges.
    pub fn derive(&self) -> TokenStream {
        let paths = self.0.iter().filter(|(name, _)| *name != "Default").map(|(name, module)| {
            let (name, module) = (format_ident!("{name}"), format_ident!("{module}"));
            quote!(::core::#module::#name)
        });
        quote!(#[derive(#(#paths),*)])
    }

    /// Lets a user derive what the macro supplies anyway. Returns the derives that remain.
    pub fn drop_derives(&self, attributes: &mut [Attribute]) -> Vec<Path> {
        let mut remaining = Vec::new();
        for attribute in attributes.iter_mut().filter(|attribute| attribute.path().is_ident("derive")) {
            if let Ok(derived) = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated) {
                let kept: Vec<_> =
                    derived.into_iter().filter(|path| !self.has(&path_end(path).1.to_string())).collect();
                attribute.meta = parse_quote!(derive(#(#kept),*));
                remaining.extend(kept);
            }
        }
        remaining
    }
}
