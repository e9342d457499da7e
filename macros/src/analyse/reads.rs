//! The parts of the state that a property may read, from its syntax. Whatever is not understood is read whole.
//!
//! They tell whether a property is vacuous. The runtime's footprints also say what code reads, but cannot serve here:
//! only lowered code has one, and a report must be the same whether or not a property is lowered. These paths cannot
//! replace footprints either, which are exact to the bit for each instance of a rule, and include what it writes.

use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Expr, ExprForLoop, ExprMethodCall, Ident, Local, Macro, Pat};

use super::calls;
use crate::parse::methods::{Block, Method};
use crate::syntax::names::member_name;
use crate::syntax::std_macros;
use crate::syntax::walk::ungrouped;

/// Steps from `self`, joined by dots: a field's name, `*` for any item, or last `#` for the mere presence of items.
type Path = String;

/// Adapters whose closure gets each item, and whether the items then pass on.
const ADAPTERS: [(&str, bool); 5] =
    [("all", false), ("any", false), ("map", false), ("position", false), ("filter", true)];

/// The paths, such as `.members.*.phase`. The empty one is the whole state.
pub fn paths(block: &Block, property: &Method) -> Vec<Path> {
    let mut found = Vec::new();
    for method in calls::reach(block, property).methods {
        let aliases = vec![("self".to_owned(), Path::new())];
        Reads { block, aliases, found: &mut found }.visit_block(&method.function.block);
    }
    found.sort();
    found.dedup();
    found
}

struct Reads<'a> {
    block: &'a Block,
    /// Variables that stand for parts of the state. None goes out of scope, which can only add reads.
    aliases: Vec<(String, Path)>,
    found: &'a mut Vec<Path>,
}

impl Reads<'_> {
    fn named(&self, name: &Ident) -> Vec<Path> {
        self.aliases.iter().filter(|(alias, _)| name.unraw() == alias).map(|(_, path)| path.clone()).collect()
    }

    /// The parts that an expression may name. They are not yet read, but the rest of the expression is.
    fn place(&mut self, expr: &Expr) -> Vec<Path> {
        match ungrouped(expr) {
            Expr::Path(path) => path.path.get_ident().map_or(Vec::new(), |name| self.named(name)),
            Expr::Reference(reference) => self.place(&reference.expr),
            Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => self.place(&unary.expr),
            Expr::Field(field) => below(self.place(&field.base), &member_name(&field.member)),
            Expr::Index(item) => {
                self.visit_expr(&item.index);
                self.items_of(&item.expr)
            }
            other => {
                visit::visit_expr(self, other);
                Vec::new()
            }
        }
    }

    fn items_of(&mut self, collection: &Expr) -> Vec<Path> {
        let items = below(self.place(collection), "*");
        self.found.extend(below(items.clone(), "#"));
        items
    }

    /// `place`, for the items that a chain of method calls passes on.
    fn chain(&mut self, call: &ExprMethodCall) -> Vec<Path> {
        let (name, receiver) = (call.method.to_string(), ungrouped(&call.receiver));
        let is_on_self = matches!(receiver, Expr::Path(path) if path.path.is_ident("self"));
        let items = match receiver {
            // The helper's own body is read in its turn.
            _ if is_on_self && self.block.methods.iter().any(|method| *method.name() == call.method) => Vec::new(),
            _ if name == "iter" && call.args.is_empty() => return self.items_of(receiver),
            Expr::MethodCall(inner) => self.chain(inner),
            _ => {
                self.visit_expr(receiver);
                Vec::new()
            }
        };
        let adapter = ADAPTERS.into_iter().find(|(known, _)| *known == name);
        match (adapter, call.args.first().map(ungrouped)) {
            (Some((_, passes_on)), Some(Expr::Closure(closure))) if closure.inputs.len() == 1 => {
                self.bind(&closure.inputs[0], items.clone());
                self.visit_expr(&closure.body);
                if passes_on { items } else { Vec::new() }
            }
            (_, None) if name == "count" => Vec::new(),
            (_, None) if name == "copied" || name == "cloned" => items,
            _ => {
                self.found.extend(items);
                call.args.iter().for_each(|argument| self.visit_expr(argument));
                Vec::new()
            }
        }
    }

    fn bind(&mut self, pattern: &Pat, paths: Vec<Path>) {
        match pattern {
            Pat::Reference(reference) => self.bind(&reference.pat, paths),
            Pat::Type(typed) => self.bind(&typed.pat, paths),
            // After a change, a `mut` variable could steer the code without being used again as a place.
            Pat::Ident(name) if name.subpat.is_none() && name.mutability.is_none() => {
                self.aliases.extend(paths.into_iter().map(|path| (name.ident.unraw().to_string(), path)));
            }
            _ => self.found.extend(paths),
        }
    }
}

fn below(paths: Vec<Path>, step: &str) -> Vec<Path> {
    paths.into_iter().map(|path| format!("{path}.{step}")).collect()
}

impl<'ast> Visit<'ast> for Reads<'_> {
    fn visit_expr(&mut self, expr: &'ast Expr) {
        let paths = self.place(expr);
        self.found.extend(paths);
    }

    fn visit_expr_method_call(&mut self, call: &'ast ExprMethodCall) {
        let items = self.chain(call);
        self.found.extend(items);
    }

    fn visit_local(&mut self, local: &'ast Local) {
        match &local.init {
            Some(init) if init.diverge.is_none() => {
                let paths = self.place(&init.expr);
                self.bind(&local.pat, paths);
            }
            _ => visit::visit_local(self, local),
        }
    }

    fn visit_expr_for_loop(&mut self, each: &'ast ExprForLoop) {
        let items = match ungrouped(&each.expr) {
            Expr::MethodCall(call) => self.chain(call),
            collection => self.items_of(collection),
        };
        self.bind(&each.pat, items);
        self.visit_block(&each.body);
    }

    fn visit_macro(&mut self, call: &'ast Macro) {
        // A format string may name a variable, where no expression shows it.
        match std_macros::operands(call).filter(|_| !call.path.is_ident("format")) {
            Some(operands) => operands.iter().for_each(|operand| self.visit_expr(operand)),
            None => self.found.push(Path::new()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::errors::Errors;

    #[test]
    fn reads_follow_helpers_variables_and_items() {
        for (body, expected) in [
            ("true", ""),
            ("!self.a.b || self.helper()", ".a.b .h"),
            ("self.rows[self.i].x", ".i .rows.*.# .rows.*.x"),
            ("self.rows.iter().filter(|r| r.x).count() < 2", ".rows.*.# .rows.*.x"),
            ("self.rows.iter().filter(|r| r.x).last().is_some()", ".rows.* .rows.*.# .rows.*.x"),
            ("self.rows.iter().any(|r| r.is_bad())", ".rows.* .rows.*.#"),
            ("let r = &self.a; for q in &r.b { assert!(q.c); } matches!(r.0, 1)", ".a.0 .a.b.*.# .a.b.*.c"),
            ("let Row { x, .. } = self.a; x", ".a"),
            ("if let Some(r) = self.a { r.x } else { self.b.len() > 0 }", ".a .b"),
            ("self.a || elsewhere(self)", " .a"),
            ("self.a || self.elsewhere()", " .a"),
            ("self.a || unknown!()", " .a"),
        ] {
            let source = format!("impl M {{ fn p(&self) -> bool {{ {body} }} fn helper(&self) -> bool {{ self.h }} }}");
            let mut item = syn::parse_str(&source).unwrap();
            let block = crate::parse::methods::parse(&Default::default(), &mut item, &mut Errors::default());
            assert_eq!(paths(&block, &block.methods[0]).join(" "), expected, "{body}");
        }
    }
}
