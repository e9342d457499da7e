//! The names by which lowered code finds what another use of the macro generated, and what spelling tells of a name.

use proc_macro2::Span;
use quote::format_ident;
use syn::ext::IdentExt;
use syn::{Ident, Member, Path};

/// The method that gives a field's offset. `variant` is `None` for a struct or tuple.
pub fn field(variant: Option<&Ident>, member: &Member) -> Ident {
    let prefix = variant.map_or(String::new(), |variant| format!("{}__", variant.unraw()));
    format_ident!("__field_{prefix}{}", member_name(member))
}

/// The method that gives a variant's tag.
pub fn tag(variant: Option<&Ident>) -> Ident {
    variant.map_or(format_ident!("__tag"), |variant| format_ident!("__tag_{}", variant.unraw()))
}

/// The lowered twin of a method. With a short prefix, the compiler would offer it as the fix for an unknown method.
pub fn method_twin(name: &Ident) -> Ident {
    Ident::new(&format!("__lowered_twin_of_{}", name.unraw()), name.span())
}

/// The lowered twin of a function without `self`, for calls through `Self`.
pub fn function_twin(name: &Ident, arguments: usize) -> Ident {
    Ident::new(&format!("__function_{}_{arguments}", name.unraw()), name.span())
}

/// The lowered twin of a function that returns `Self`, for calls through any other name.
pub fn constructor_twin(name: &Ident, arguments: usize) -> Ident {
    Ident::new(&format!("__constructor_{}_{arguments}", name.unraw()), name.span())
}

/// The method that tells how a helper takes `self`.
pub fn receiver_of(name: &Ident) -> Ident {
    format_ident!("__receiver_of_{}", name.unraw())
}

/// A variable that no code of the user's can see.
pub fn temporary(purpose: &str, number: usize) -> Ident {
    Ident::new(&format!("__{purpose}{number}"), Span::call_site())
}

/// What `self` is called in lowered code.
pub fn renamed_self(span: Span) -> Ident {
    Ident::new("__self", span)
}

/// The fields of a tuple, each with its name.
pub fn numbered<T>(fields: Vec<T>) -> Vec<(Member, T)> {
    (0..).map(Member::from).zip(fields).collect()
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// Whether a name is spelled as types, variants and constants are.
pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

/// Whether a name is spelled as constants are. So is a variant of one letter.
pub fn is_all_capitals(name: &Ident) -> bool {
    is_capitalised(name) && !name.to_string().contains(char::is_lowercase)
}

pub fn is_integer_type(name: &Ident) -> bool {
    let name = name.to_string();
    name.strip_prefix(['u', 'i']).is_some_and(|bits| ["8", "16", "32", "64", "128", "size"].contains(&bits))
}

/// Whether a path is spelled as `Option`'s `Some`, and not as a namesake in another enum.
pub fn is_some(path: &Path) -> bool {
    matches!(path_end(path), (owner, name) if name == "Some" && owner.is_none_or(|owner| owner == "Option"))
}

/// The last name of a path, and the one before it.
pub fn path_end(path: &Path) -> (Option<&Ident>, &Ident) {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    let last = names.next().expect("a path has a segment");
    (names.next(), last)
}
