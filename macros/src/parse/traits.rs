//! The traits of std that the macro supplies, and those of them that a user may write instead.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Ident, Path, parse_quote};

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
pub struct Supplied(Vec<&'static str>);

impl Supplied {
    /// `own` is what the option of that name lists.
    pub fn new(type_name: &Ident, own: &[Ident], errors: &mut Errors) -> Supplied {
        let mut supplied = Supplied(SUPPLIED.map(|(name, _)| name).to_vec());
        for name in own {
            if !REPLACEABLE.iter().any(|it| name == it) {
                errors
                    .at(name, "`own` takes `Debug`, `Default` and `Hash`: a state is copied and compared as its bits");
            }
            supplied.0.retain(|it| name != it);
        }
        for (name, origin) in conflicts::traits_of(type_name, &supplied.0) {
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
            supplied.0.retain(|it| *it != name);
        }
        supplied
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(&name)
    }

    /// The attribute that derives them all but `Default`, which must know of ranges.
    pub fn derive(&self) -> TokenStream {
        let paths = SUPPLIED.iter().filter(|(name, _)| self.has(name) && *name != "Default").map(|(name, module)| {
            let (name, module) = (format_ident!("{name}"), format_ident!("{module}"));
            quote!(::core::#module::#name)
        });
        quote!(#[derive(#(#paths),*)])
    }

    /// Lets a user derive what the macro supplies anyway. Returns the derives that remain.
    pub fn drop_derives(&self, attributes: &mut [Attribute]) -> Vec<Path> {
        let mut remaining = Vec::new();
        for attribute in attributes {
            let Some(mut derived) = conflicts::derived(attribute) else { continue };
            derived.retain(|path| !self.has(&path_end(path).1.to_string()));
            attribute.meta = parse_quote!(derive(#(#derived),*));
            remaining.extend(derived);
        }
        remaining
    }
}
