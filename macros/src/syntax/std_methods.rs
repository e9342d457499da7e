//! Methods of std by name, above all those that lookup may reach in place of a lowered one, or the other way round.

use syn::Ident;

/// The methods of the prelude's traits that a `#[protocol]` type may have: the runtime's test for the trait, unless
/// every type has it, how they take `self`, how many arguments follow, and their names.
const PRELUDE: [(Option<&str>, &str, usize, &str); 14] = [
    (None, "Shared", 0, "clone to_owned"),
    (None, "Shared", 1, "eq ne clone_into"),
    (None, "Unique", 1, "clone_from"),
    (None, "Value", 0, "try_into"),
    (Some("is_ord"), "Value", 1, "max min"),
    (Some("is_ord"), "Value", 2, "clamp"),
    (Some("is_ord"), "Shared", 1, "cmp"),
    (Some("is_partial_ord"), "Shared", 1, "partial_cmp lt le gt ge"),
    (Some("is_displayed"), "Shared", 0, "to_string"),
    (Some("is_iterator"), "Unique", 0, "next by_ref next_back"),
    (Some("is_iterator"), "Unique", 1, "nth nth_back"),
    (Some("is_iterator"), "Shared", 0, "len size_hint"),
    (Some("is_iterator"), "Value", 0, "count last max min sum product collect rev cycle fuse enumerate peekable"),
    (Some("is_iterator"), "Value", 1, "take skip step_by chain zip"),
];

/// The methods that an array has only as a slice, which any trait on the array comes before.
const OF_SLICES: [(&str, usize, &str); 6] = [
    ("len", 0, "Shared"),
    ("is_empty", 0, "Shared"),
    ("iter", 0, "Shared"),
    ("contains", 1, "Shared"),
    ("iter_mut", 0, "Unique"),
    ("fill", 1, "Unique"),
];

/// Common methods of std and statepack. The warning of overflow trusts this list, so none may be able to hide one.
const FAMILIAR: &str = "abs abs_diff all and_then any as_mut as_ref as_slice clear clone cloned collect contains \
    contains_key copied count count_ones enumerate expect extend fill filter filter_map find first flatten fold \
    for_each get get_mut get_or_insert index insert into_iter is_disjoint is_empty is_full is_none is_some is_subset \
    is_superset iter iter_mut keys last len map map_or max min next or peek pop position pow product push rem_euclid \
    remove replace retain rev reverse rotate_left rotate_right skip sort sum swap take then then_some to_vec truncate \
    values zip";

pub fn is_familiar(name: &str) -> bool {
    FAMILIAR.split(' ').any(|known| name == known)
}

/// The test for the prelude's trait that has such a method, and how that takes `self`.
pub fn in_prelude(name: &Ident, arguments: usize) -> Option<(Option<&'static str>, &'static str)> {
    let has = |names: &str| names.split(' ').any(|known| name == known);
    PRELUDE.into_iter().find(|&(.., count, names)| count == arguments && has(names)).map(|(test, by, ..)| (test, by))
}

/// How the method of slices that a call may be of takes `self`.
pub fn of_slices(name: &Ident, arguments: usize) -> Option<&'static str> {
    OF_SLICES.into_iter().find(|&(known, count, _)| name == known && count == arguments).map(|(.., by)| by)
}
