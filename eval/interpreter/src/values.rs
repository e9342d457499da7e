//! The values of the Rust in a prompt.

use std::rc::Rc;

/// A value. Copies share their parts until one of them changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Data {
    /// A `bool` is 0 or 1.
    Int(i64),
    /// A struct, a variant or a tuple. Fields without names are numbered.
    Named(Rc<str>, Rc<Vec<(Rc<str>, Data)>>),
    /// An array, an iterator or a collection, with the name of its type and its capacity. Sets and bags are sorted.
    Items(&'static str, usize, Rc<Vec<Data>>),
}

impl Data {
    /// What a statement gives. No model looks at it.
    pub(crate) const UNIT: Data = Data::Int(0);

    /// A state, which may lack fields.
    pub fn model<'a>(fields: impl Iterator<Item = (&'a str, Data)>) -> Data {
        Data::record("Model", fields.map(|(name, value)| (name.into(), value)).collect())
    }

    /// A field of a state.
    pub fn get(&self, wanted: &str) -> &Data {
        let Data::Named(_, fields) = self else { panic!("{self:?} has no fields") };
        &fields.iter().find(|(name, _)| **name == *wanted).unwrap().1
    }

    /// What a rule gives if its `require` is not met.
    pub(crate) fn unmet() -> Data {
        Data::Int(i64::MIN)
    }

    pub(crate) fn tuple(name: &str, parts: impl IntoIterator<Item = Data>) -> Data {
        let numbered = parts.into_iter().enumerate().map(|(n, part)| ("01234567"[n..=n].into(), part));
        Data::Named(name.into(), Rc::new(numbered.collect()))
    }

    pub(crate) fn option(value: Option<Data>) -> Data {
        Data::tuple(if value.is_some() { "Some" } else { "None" }, value)
    }

    pub(crate) fn list(items: impl IntoIterator<Item = Data>) -> Data {
        Data::Items("", 0, Rc::new(items.into_iter().collect()))
    }

    pub(crate) fn record(name: &str, mut fields: Vec<(Rc<str>, Data)>) -> Data {
        fields.sort();
        Data::Named(name.into(), Rc::new(fields))
    }

    pub(crate) fn int(&self) -> i64 {
        if let Data::Int(number) = self { *number } else { panic!("{self:?} is not a number") }
    }

    /// What a collection or an `Option` holds.
    pub(crate) fn items(&self) -> Vec<Data> {
        match self {
            Data::Items(_, _, items) => items.to_vec(),
            Data::Named(_, fields) => fields.iter().map(|(_, value)| value.clone()).collect(),
            Data::Int(_) => panic!("{self:?} holds nothing"),
        }
    }

    pub(crate) fn field(&self, member: &syn::Member) -> &Data {
        let Data::Named(_, fields) = self else { panic!("{self:?} has no fields") };
        &fields[position(fields, member)].1
    }

    pub(crate) fn field_mut(&mut self, member: &syn::Member) -> &mut Data {
        let Data::Named(_, fields) = self else { panic!("{self:?} has no fields") };
        let at = position(fields, member);
        &mut Rc::make_mut(fields)[at].1
    }
}

fn position(fields: &[(Rc<str>, Data)], member: &syn::Member) -> usize {
    match member {
        syn::Member::Named(wanted) => fields.iter().position(|(name, _)| wanted == name).unwrap(),
        syn::Member::Unnamed(index) => index.index as usize,
    }
}

impl From<bool> for Data {
    fn from(truth: bool) -> Data {
        Data::Int(truth.into())
    }
}
