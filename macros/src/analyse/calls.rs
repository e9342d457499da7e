//! Which methods of a block a method reaches, and whether it calls code elsewhere. Names alone decide, cautiously.

use syn::visit::{self, Visit};
use syn::{Expr, ExprCall, ExprMethodCall, Ident, Macro};

use crate::overflow;
use crate::parse::marks::Kind;
use crate::parse::methods::{Block, Method};
use crate::syntax::names::{is_capitalised, is_integer_type, path_end};
use crate::syntax::std_macros::{self, Matches};
use crate::syntax::std_methods::is_familiar;
use crate::syntax::surroundings::{declares_type, unaliased};
use crate::syntax::walk::ungrouped;

/// Methods that start so cannot hide an overflow, like the familiar ones.
const HARMLESS_PREFIXES: [&str; 5] = ["checked_", "is_", "saturating_", "unwrap", "wrapping_"];
/// Methods whose result depends on the order of an iterator's items.
const ORDERED: &str = "enumerate find find_map last max max_by_key min min_by_key next nth position skip take zip";

/// A method, with every method of its block that it may come to call.
pub struct Reach<'a> {
    pub methods: Vec<&'a Method>,
    /// Whether any of them calls code whose overflow the build may hide.
    pub calls_out: bool,
    /// Syntax in any of them that tells parties apart. Lowered code knows better, as it has the types.
    pub bias: Option<&'static str>,
}

pub fn reach<'a>(block: &'a Block, start: &'a Method) -> Reach<'a> {
    search(block, start, true)
}

/// The methods that its lowered code calls, which has no messages for its panics.
pub fn lowered_reach<'a>(block: &'a Block, start: &'a Method) -> Vec<&'a Method> {
    search(block, start, false).methods
}

fn search<'a>(block: &'a Block, start: &'a Method, has_messages: bool) -> Reach<'a> {
    let mut calls = Calls {
        block,
        has_messages,
        trusts_methods: start.is(Kind::Init),
        variables: vec![],
        reach: Reach { methods: vec![start], calls_out: false, bias: None },
    };
    calls.visit_signature(&start.function.sig);
    start.guard_name().inspect(|guard| _ = calls.add(guard));
    start.parameters.iter().filter_map(|parameter| parameter.from.as_ref()).for_each(|from| calls.visit_expr(from));
    let mut visited = 0;
    while let Some(&method) = calls.reach.methods.get(visited) {
        calls.reach.calls_out |= overflow::is_unchecked(&method.function);
        calls.visit_signature(&method.function.sig);
        calls.visit_block(&method.function.block);
        visited += 1;
    }
    calls.reach
}

struct Calls<'a> {
    block: &'a Block,
    /// An init is never lowered, so nothing tells its helpers on field types from other methods.
    trusts_methods: bool,
    has_messages: bool,
    /// Every name that a pattern has bound so far.
    variables: Vec<Ident>,
    reach: Reach<'a>,
}

impl Calls<'_> {
    /// Returns whether the block has such a method.
    fn add(&mut self, name: &Ident) -> bool {
        let Some(method) = self.block.methods.iter().find(|method| method.name() == name) else { return false };
        if !self.reach.methods.iter().any(|known| known.name() == name) {
            self.reach.methods.push(method);
        }
        true
    }

    /// Notes a path that may name a function. `abs` and `pow` get their checks only where they are called.
    fn name_function(&mut self, path: &syn::Path, is_called: bool) {
        let (owner, name) = path_end(path);
        let owner = owner.map(unaliased);
        let owner = owner.as_ref();
        let is_library = |owner| match is_integer_type(owner) {
            true if name == "abs" || name == "pow" => is_called,
            true => name == "from" || name == "try_from" || is_harmless(name),
            // These names are common enough to be the user's.
            false if ["Seq", "SparseSet", "Map"].iter().any(|known| owner == known) => {
                !declares_type(owner) && (name == "new" || name == "from" || name == "from_iter" || is_harmless(name))
            }
            false => {
                ["Id", "ById", "Set", "Fifo", "Bag", "Vec", "Option", "array", "mem"].iter().any(|known| owner == known)
            }
        };
        if name == "new" && owner.is_some_and(|owner| owner == "Id") {
            self.reach.bias.get_or_insert("a call of `Id::new`");
        }
        let is_own = owner.is_some_and(|owner| owner == "Self") && self.add(name);
        self.reach.calls_out |= !(is_own || is_capitalised(name) || name == "default" || owner.is_some_and(is_library));
    }
}

fn is_harmless(method: &Ident) -> bool {
    let name = method.to_string();
    is_familiar(&name) || HARMLESS_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn yields_ids(items: &Expr) -> bool {
    match ungrouped(items) {
        Expr::Call(call) => {
            let Expr::Path(callee) = ungrouped(&call.func) else { return false };
            matches!(path_end(&callee.path), (Some(owner), name) if unaliased(owner) == "Id" && name == "all")
        }
        Expr::MethodCall(call) => (call.method == "filter" || call.method == "rev") && yields_ids(&call.receiver),
        _ => false,
    }
}

impl<'a> Visit<'a> for Calls<'_> {
    fn visit_expr_method_call(&mut self, call: &'a ExprMethodCall) {
        let name = call.method.to_string();
        let is_unchecked = (name == "sum" || name == "product") && !overflow::is_total(call);
        if matches!(ungrouped(&call.receiver), Expr::Path(path) if path.path.is_ident("self")) {
            self.reach.calls_out |= !self.add(&call.method);
        } else {
            self.reach.calls_out |= is_unchecked || !(is_harmless(&call.method) || self.trusts_methods);
        }
        if name == "index" && call.args.is_empty() {
            self.reach.bias.get_or_insert("a call of `index`");
        } else if ORDERED.split(' ').any(|known| known == name) && yields_ids(&call.receiver) {
            self.reach.bias.get_or_insert("the order of `Id::all()`");
        }
        visit::visit_expr_method_call(self, call);
    }

    fn visit_expr_call(&mut self, call: &'a ExprCall) {
        match ungrouped(&call.func) {
            Expr::Path(callee) => self.name_function(&callee.path, true),
            other => self.visit_expr(other),
        }
        call.args.iter().for_each(|argument| self.visit_expr(argument));
    }

    /// A function may be passed by name, as in `map(next)`.
    fn visit_expr_path(&mut self, value: &'a syn::ExprPath) {
        if !value.path.get_ident().is_some_and(|name| name == "self" || self.variables.contains(name)) {
            self.name_function(&value.path, false);
        }
    }

    fn visit_pat_ident(&mut self, binding: &'a syn::PatIdent) {
        self.variables.push(binding.ident.clone());
        visit::visit_pat_ident(self, binding);
    }

    fn visit_macro(&mut self, call: &'a Macro) {
        if let Some(expanded) = std_macros::expanded(call).filter(|_| !self.has_messages) {
            // A panic expands to a bare one, which has nothing to visit.
            return [&expanded].into_iter().filter(|_| !call.tokens.is_empty()).for_each(|it| self.visit_expr(it));
        }
        if let Ok(Matches { pattern, .. }) = call.parse_body()
            && path_end(&call.path).1 == "matches"
        {
            self.visit_pat(&pattern);
        }
        match std_macros::operands(call) {
            Some(operands) => operands.iter().for_each(|operand| self.visit_expr(operand)),
            None => self.reach.calls_out = true,
        }
    }
}
