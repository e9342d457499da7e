//! The methods of integers, options, iterators and the collections.

use std::rc::Rc;

use crate::Data;

/// A method that takes a closure.
pub fn with_closure(name: &str, receiver: &Data, mut closure: impl FnMut(&Data) -> Data) -> Data {
    let items = receiver.items();
    let mut test = |item: &Data| closure(item).int() != 0;
    match name {
        "all" | "is_none_or" => items.iter().all(test).into(),
        "any" | "is_some_and" => items.iter().any(test).into(),
        "filter" => Data::list(items.into_iter().filter(|item| test(item))),
        "find" => Data::option(items.into_iter().find(|item| test(item))),
        "position" => Data::option(items.iter().position(test).map(|at| Data::Int(at as i64))),
        _ => panic!("an unknown method, {name}"),
    }
}

/// Any other method, which may change its receiver.
pub fn plain(name: &str, receiver: &mut Data, arguments: &[Data]) -> Data {
    let argument = || arguments[0].clone();
    match (name, &mut *receiver) {
        ("iter" | "copied", _) => receiver.clone(),
        ("max", Data::Int(number)) => Data::Int(argument().int().max(*number)),
        ("saturating_sub", Data::Int(number)) => Data::Int((*number - argument().int()).max(0)),
        ("then_some", Data::Int(truth)) => Data::option((*truth != 0).then(argument)),
        ("is_some" | "is_none", Data::Named(_, held)) => (held.is_empty() == (name == "is_none")).into(),
        ("unwrap" | "unwrap_or", Data::Named(..)) => receiver.items().pop().unwrap_or_else(argument),
        ("or", Data::Named(_, held)) if held.is_empty() => argument(),
        ("or", Data::Named(..)) => receiver.clone(),
        ("take", Data::Named(..)) => std::mem::replace(receiver, Data::option(None)),
        (_, Data::Items(kind, capacity, items)) => match name {
            "len" | "count" => Data::Int(items.len() as i64),
            "is_empty" => items.is_empty().into(),
            "is_full" => (items.len() == *capacity).into(),
            "contains" => items.contains(&arguments[0]).into(),
            "rev" => Data::list(items.iter().rev().cloned()),
            "take" => Data::list(items.iter().take(argument().int() as usize).cloned()),
            "peek" => Data::option(items.first().cloned()),
            "pop" => Data::option((!items.is_empty()).then(|| Rc::make_mut(items).remove(0))),
            "remove" => items
                .iter()
                .position(|item| *item == arguments[0])
                .map(|at| Rc::make_mut(items).remove(at))
                .is_some()
                .into(),
            "insert" if *kind == "Set" && items.contains(&arguments[0]) => false.into(),
            _ => {
                let items = Rc::make_mut(items);
                match name {
                    "insert" => items.insert(items.partition_point(|item| *item < arguments[0]), argument()),
                    "push" => items.push(argument()),
                    "fill" => items.fill(argument()),
                    "clear" => items.clear(),
                    _ => panic!("an unknown method, {name}"),
                }
                true.into()
            }
        },
        _ => panic!("an unknown method, {name}"),
    }
}
