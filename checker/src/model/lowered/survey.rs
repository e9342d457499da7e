//! What a survey finds: why code cannot be lowered, and where it tells parties apart.

use std::any::type_name;
use std::cell::RefCell;
use std::panic::Location;

use super::Unknown;

/// Why and where code could not be lowered, or tells parties apart.
#[derive(Clone, Copy)]
pub(crate) struct Finding {
    pub reason: &'static str,
    pub location: &'static Location<'static>,
}

/// All that one run of a rule or property finds.
#[derive(Default)]
pub(crate) struct Findings {
    /// What the guard and the body gave up on, in the order that it was met.
    pub causes: [Vec<Finding>; 2],
    /// The first code that is certain to tell parties apart.
    pub bias: Option<Finding>,
    /// The first constant that singles out an `Id`.
    constant: Option<Finding>,
    has_struct_update: bool,
    is_in_body: bool,
}

thread_local! {
    /// A global, because every operation would otherwise carry it, in the vector loops too.
    static FOUND: RefCell<Findings> = RefCell::default();
}

impl Finding {
    /// Its `file:line`.
    pub fn line(&self) -> String {
        format!("{}:{}", self.location.file(), self.location.line())
    }
}

impl Findings {
    /// What `run` finds, and its result.
    pub fn of<T>(run: impl FnOnce() -> T) -> (Self, T) {
        FOUND.take();
        let result = run();
        let found = FOUND.take();
        (Findings { bias: found.bias.or(found.constant.filter(|_| !found.has_struct_update)), ..found }, result)
    }

    /// Whether it has a constant that singles out an `Id`, unless a struct update replaces that part.
    pub fn may_be_biased(&self) -> bool {
        self.constant.is_some() && self.has_struct_update
    }
}

/// `operands` names the types that the operation was tried on. One on a lost value only follows from an earlier cause.
#[cold]
#[inline(never)]
#[track_caller]
pub(super) fn note_cause(reason: &'static str, operands: &str) {
    let location = Location::caller();
    FOUND.with_borrow_mut(|found| {
        let causes = &mut found.causes[usize::from(found.is_in_body)];
        let place = |location: &'static Location| (location.file(), location.line());
        let is_known = causes.iter().any(|it| it.reason == reason && place(it.location) == place(location));
        if causes.is_empty() || !(is_known || operands.contains(type_name::<Unknown>())) {
            causes.push(Finding { reason, location });
        }
    });
}

#[cold]
#[inline(never)]
#[track_caller]
pub(super) fn note_bias(reason: &'static str) {
    let location = Location::caller();
    FOUND.with_borrow_mut(|found| _ = found.bias.get_or_insert(Finding { reason, location }));
}

#[cold]
#[inline(never)]
#[track_caller]
pub(super) fn note_constant() {
    let finding = Finding { reason: "a constant or default that singles out an `Id`", location: Location::caller() };
    FOUND.with_borrow_mut(|found| _ = found.constant.get_or_insert(finding));
}

#[cold]
#[inline(never)]
pub(super) fn note_struct_update() {
    FOUND.with_borrow_mut(|found| found.has_struct_update = true);
}

#[cold]
#[inline(never)]
pub(super) fn note_end_of_guard() {
    FOUND.with_borrow_mut(|found| found.is_in_body = true);
    crate::program::footprint::note_end_of_guard();
}
