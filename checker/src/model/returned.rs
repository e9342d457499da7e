//! Checks the return type of a marked method, which the macro cannot do if it is an alias.

/// Implemented only for `Wanted` itself.
#[diagnostic::on_unimplemented(message = "this method must return `{Wanted}`, and not `{Self}`", label = "wrong type")]
pub trait Returned<Wanted> {
    /// The value itself.
    fn checked(self) -> Wanted;
}

impl<Wanted> Returned<Wanted> for Wanted {
    #[inline(always)]
    fn checked(self) -> Wanted {
        self
    }
}
