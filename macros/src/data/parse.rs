//! Reads and checks a type's fields, and removes the attributes that only this macro understands.

use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, GenericArgument, GenericParam, Ident, Member, Path, PathArguments, Token, Type};
use syn::{Fields, parse_quote};

use crate::errors::Errors;
use crate::names::path_end;
use crate::range::Range;

const SUPPLIED: [&str; 7] = ["Clone", "Copy", "Debug", "Default", "PartialEq", "Eq", "Hash"];

pub struct Data {
    /// A struct has one, without a name.
    pub variants: Vec<Variant>,
    pub derives_order: bool,
}

pub struct Variant {
    pub name: Option<Ident>,
    pub named: bool,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub member: Member,
    pub ty: Type,
    pub range: Option<Range>,
}

pub fn parse(item: &mut DeriveInput, errors: &mut Errors) -> Data {
    for parameter in item.generics.params.iter().filter(|parameter| !matches!(parameter, GenericParam::Const(_))) {
        errors.at(
            parameter,
            "a #[protocol] type takes only const generics, such as `const N: usize`: name a concrete type",
        );
    }
    if let Some(range) = Range::take(&mut item.attrs, errors) {
        errors.at(range.source, "#[range] goes on a field, not on the type");
    }
    let derives_order = drop_supplied_derives(&mut item.attrs);
    let variants = match &mut item.data {
        syn::Data::Struct(data) => vec![variant(None, &mut data.fields, errors)],
        syn::Data::Enum(data) => {
            data.variants.iter_mut().enumerate().map(|(position, each)| enum_variant(position, each, errors)).collect()
        }
        syn::Data::Union(_) => vec![],
    };
    if variants.is_empty() {
        errors.at(&item.ident, "an enum needs a variant to be part of a state: add one");
    }
    Data { variants, derives_order }
}

/// Lets a user derive what the macro supplies anyway. Returns whether `PartialOrd` is derived.
fn drop_supplied_derives(attributes: &mut [Attribute]) -> bool {
    let mut derives_order = false;
    for attribute in attributes.iter_mut().filter(|attribute| attribute.path().is_ident("derive")) {
        if let Ok(derived) = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated) {
            derives_order |=
                derived.iter().any(|path| path_end(path).1 == "PartialOrd" && crate::surroundings::is_from_std(path));
            let kept = derived.iter().filter(|path| !SUPPLIED.iter().any(|name| path_end(path).1 == name));
            attribute.meta = parse_quote!(derive(#(#kept),*));
        }
    }
    derives_order
}

fn enum_variant(position: usize, each: &mut syn::Variant, errors: &mut Errors) -> Variant {
    for default in each.attrs.extract_if(.., |attribute| attribute.path().is_ident("default")) {
        if position > 0 {
            errors.at(default, "the default of a #[protocol] enum is its first variant: move this one first");
        }
    }
    if let Some(range) = Range::take(&mut each.attrs, errors) {
        errors.at(range.source, "#[range] goes on the field inside the variant, as in `Data(#[range(0..4)] u8)`");
    }
    refuse_cfg(&each.attrs, errors);
    variant(Some(each.ident.clone()), &mut each.fields, errors)
}

fn variant(name: Option<Ident>, fields: &mut Fields, errors: &mut Errors) -> Variant {
    let members: Vec<Member> = fields.members().collect();
    let named = !matches!(fields, Fields::Unnamed(_));
    let fields = fields.iter_mut().zip(members).map(|(field, member)| {
        refuse_cfg(&field.attrs, errors);
        check_type(&field.ty, errors);
        Field { member, ty: field.ty.clone(), range: Range::take(&mut field.attrs, errors) }
    });
    Variant { name, named, fields: fields.collect() }
}

fn refuse_cfg(attributes: &[Attribute], errors: &mut Errors) {
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")) {
        errors.at(
            attribute,
            "an encoding cannot depend on #[cfg]: use a `bool` const generic, or #[cfg] on the whole type",
        );
    }
}

/// Names the fix for the types that people try first. The compiler refuses any other that has no encoding.
pub fn check_type(ty: &Type, errors: &mut Errors) {
    match ty {
        Type::Array(array) => check_type(&array.elem, errors),
        Type::Group(inner) => check_type(&inner.elem, errors),
        Type::Paren(inner) => check_type(&inner.elem, errors),
        Type::Tuple(tuple) => tuple.elems.iter().for_each(|part| check_type(part, errors)),
        Type::Reference(_) | Type::Ptr(_) => errors.at(ty, "a state holds values, not references: use the type itself"),
        Type::Path(path) => {
            let Some(last) = path.path.segments.last() else { return };
            let generic = !last.arguments.is_empty();
            let fix = match last.ident.to_string().as_str() {
                "Vec" | "VecDeque" if generic => "use an array, or a `Fifo<T, CAP>` or `Bag<T, CAP>`",
                "HashSet" | "BTreeSet" if generic => "use a `Set<T>`",
                "HashMap" | "BTreeMap" if generic => "use a `ById<T, N>` or an array",
                "String" | "char" => "use a #[protocol] enum of the values that matter",
                "f32" | "f64" => "use an integer with a #[range(..)]",
                _ => "",
            };
            if !fix.is_empty() {
                return errors.at(ty, format!("`{}` has no packed encoding: {fix}", last.ident));
            }
            if let PathArguments::AngleBracketed(arguments) = &last.arguments {
                for argument in &arguments.args {
                    if let GenericArgument::Type(inner) = argument {
                        check_type(inner, errors);
                    }
                }
            }
        }
        _ => {}
    }
}
