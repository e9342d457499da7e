//! Witnesses, which tell lowered code the types that the compiler infers for the plain method.
//!
//! Each expression whose type comes from its surroundings, such as `0` or `None`, is passed through a witness, as in
//! `__type3.of(0)`. A copy of the body in that form is compiled beside the lowered code and never run, so the variable
//! `__type3` carries exactly the type that the plain method has there.

use syn::{Expr, Ident};

use crate::syntax::walk::ungrouped;

/// The name of the variable.
pub type Witness = Ident;

/// How the name of every witness starts.
pub const PREFIX: &str = "__type";
/// The method of a witness for a value whose type lowering needs.
pub const OF: &str = "of";
/// The method of a witness for an operand whose type only a proof needs.
pub const THROUGH: &str = "through";

/// The witness that an expression is passed to by this method, if there is one, and the expression within.
pub fn split<'a>(expr: &'a Expr, method: &str) -> (Option<&'a Witness>, &'a Expr) {
    if let Expr::MethodCall(call) = ungrouped(expr)
        && call.method == method
        && let Expr::Path(receiver) = &*call.receiver
        && let Some(witness) = receiver.path.get_ident().filter(|name| name.to_string().starts_with(PREFIX))
    {
        return (Some(witness), ungrouped(&call.args[0]));
    }
    (None, ungrouped(expr))
}

/// An expression without its parentheses and the witness of its value.
pub fn unwitnessed(expr: &Expr) -> &Expr {
    split(expr, OF).1
}
