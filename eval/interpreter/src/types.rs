//! The types in a prompt: their values, and how those are written in JSON.

use serde_json::Value;
use syn::{Attribute, Fields, GenericArgument, PathArguments, Type};

use crate::{Data, Program};

fn parts(ty: &Type) -> (String, Vec<&GenericArgument>) {
    let Type::Path(path) = ty else { panic!("an unknown kind of type") };
    let last = path.path.segments.last().unwrap();
    let PathArguments::AngleBracketed(list) = &last.arguments else { return (last.ident.to_string(), Vec::new()) };
    (last.ident.to_string(), list.args.iter().collect())
}

impl Program {
    fn size(&self, argument: &GenericArgument) -> usize {
        let size = match argument {
            GenericArgument::Type(Type::Path(name)) => self.named(&name.path),
            GenericArgument::Const(size) => self.constant(size),
            _ => panic!("an unknown kind of size"),
        };
        size.int() as usize
    }

    pub(crate) fn every_value(&self, ty: &Type) -> Vec<Data> {
        match parts(ty) {
            (name, _) if name == "bool" => vec![false.into(), true.into()],
            (name, size) if name == "Id" => (0..self.size(size[0]) as i64).map(Data::Int).collect(),
            (name, _) => self.enums[&name].iter().map(|(variant, _)| Data::tuple(variant, [])).collect(),
        }
    }

    /// Reads JSON as the prompt says that a value of this type is written. Without JSON, gives the default.
    fn read(&self, ty: &Type, marks: &[Attribute], json: Option<&Value>) -> Data {
        let all = |item: &Type, default: usize| match json {
            Some(items) => items.as_array().unwrap().iter().map(|it| self.read(item, marks, Some(it))).collect(),
            None => vec![self.read(item, marks, None); default],
        };
        if let Type::Array(array) = ty {
            return Data::list(all(&array.elem, self.constant(&array.len).int() as usize));
        }
        let (name, arguments) = parts(ty);
        let item = || if let GenericArgument::Type(item) = arguments[0] { item } else { panic!("{name} of what?") };
        if let Some(kind) = ["Set", "Bag", "Fifo"].into_iter().find(|kind| *kind == name) {
            let mut items: Vec<Data> = all(item(), 0);
            if kind != "Fifo" {
                items.sort();
            }
            return Data::Items(kind, arguments.get(1).map_or(usize::MAX, |size| self.size(size)), items.into());
        }
        match (self.structs.get(&name), self.enums.get(&name), json) {
            (Some(fields), _, _) => self.read_fields(&name, fields, json),
            (_, Some(variants), None) => self.read_fields(&variants[0].0, &variants[0].1, None),
            (_, Some(_), Some(Value::String(variant))) => Data::tuple(variant, []),
            (_, Some(variants), Some(json)) => {
                let (variant, fields) = variants.iter().find(|(variant, _)| json.get(variant).is_some()).unwrap();
                self.read_fields(variant, fields, json.get(variant))
            }
            _ if name == "ById" => Data::list(all(item(), self.size(arguments[1]))),
            _ if name == "Option" => {
                Data::option(json.filter(|json| !json.is_null()).map(|json| self.read(item(), marks, Some(json))))
            }
            (.., Some(json)) => json.as_bool().map_or_else(|| Data::Int(json.as_i64().unwrap()), Data::from),
            (.., None) => marks
                .first()
                .map_or(Data::Int(0), |range| self.constant(&range.parse_args().unwrap()).items().remove(0)),
        }
    }

    pub(crate) fn read_fields(&self, name: &str, fields: &Fields, json: Option<&Value>) -> Data {
        let fields = fields.iter().map(|field| match field.ident.as_ref().map(ToString::to_string) {
            Some(key) => (key.as_str().into(), self.read(&field.ty, &field.attrs, json.map(|json| &json[key]))),
            None => ("0".into(), self.read(&field.ty, &field.attrs, json)),
        });
        Data::record(name, fields.collect())
    }
}
