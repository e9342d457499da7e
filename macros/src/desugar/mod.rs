//! Turns methods into the intermediate form. Lowering sees only that form, so every question of spelling ends here.

mod call;
mod control;
mod expr;
mod guard;
mod iterate;
mod pattern;
mod prepare;
mod typing;

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::{Expr, ExprPath, Ident, Lifetime, Receiver, ReturnType, Type, parse_quote};

pub use guard::prefixes;

use crate::ir::erase::erased;
use crate::ir::{self, Unsupported, unsupported};
use crate::overflow;
use crate::parse::marks::Kind;
use crate::parse::methods::{Block, Method, Parameter, Role};
use crate::syntax::names;
use crate::syntax::range::Owner;

pub fn block<'a>(block: &'a Block, owner: Owner<'_>) -> ir::Impl<'a> {
    let mut markers = TokenStream::new();
    let mut marker_names = (0..).map(|number| names::temporary("Range", number));
    let method = |method: &'a Method| {
        let named = method.parameters.iter().enumerate().zip(&mut marker_names);
        let parameters = named.map(|((position, declared), name)| ir::Parameter {
            declared,
            range: declared.range.as_ref().map(|range| range.marker(owner, &name, &mut markers)),
            pool: method.mark().and(declared.pool()).map(|collection| pool(method, position, collection)),
        });
        ir::Method { declared: method, parameters: parameters.collect(), body: body(method, &method.function.block) }
    };
    ir::Impl { declared: block, methods: block.methods.iter().map(method).collect(), markers }
}

type Desugared<T> = Result<T, Unsupported>;

/// What is written before a body: the names that it can use, and the type of its result if it may `return`.
struct Header<'a> {
    receiver: Option<&'a Receiver>,
    parameters: &'a [Parameter],
    result: Option<&'a Type>,
}

#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Variable,
    Closure,
}

struct Desugarer {
    scope: Vec<(Ident, Binding)>,
    /// The label of each loop that a jump here can leave, from the outermost.
    loops: Vec<Option<Lifetime>>,
    /// Whether `return` leaves the method, as it does outside closures.
    can_return: bool,
    causes: Vec<Unsupported>,
}

fn body(method: &Method, block: &syn::Block) -> Desugared<(ir::Signature, ir::Function)> {
    let sig = &method.function.sig;
    if method.plain {
        return unsupported(&sig.ident, "a method marked `plain`");
    } else if let Some(rewriter) = &method.rewriter {
        return unsupported(rewriter, "an attribute that may rewrite the method");
    } else if method.is(Kind::Init) {
        return unsupported(&sig.ident, "a call of an init");
    } else if !sig.generics.params.is_empty() || sig.asyncness.is_some() || sig.unsafety.is_some() {
        return unsupported(&sig.ident, "a generic, async or unsafe helper");
    } else if overflow::is_unchecked(&method.function) {
        return unsupported(&sig.ident, "arithmetic in a `const fn`");
    }
    let result = if let ReturnType::Type(_, result) = &sig.output { result } else { &parse_quote!(()) };
    let types = method.parameters.iter().map(|parameter| erased(&parameter.ty));
    let signature = ir::Signature { result: erased(result)?, parameters: types.collect::<Desugared<_>>()? };
    let header = Header { receiver: sig.receiver(), parameters: &method.parameters, result: Some(result) };
    let body = Expr::Block(syn::ExprBlock { attrs: vec![], label: None, block: block.clone() });
    let mut function = function(&header, body)?;
    if let Role::Guard = method.role {
        guard::split(&mut function.body);
    }
    Ok((signature, function))
}

fn pool(rule: &Method, position: usize, collection: &Expr) -> Desugared<ir::Function> {
    let this = rule.function.sig.receiver().map(|receiver| receiver.self_token);
    let receiver = parse_quote!(&#this);
    let header = Header { receiver: Some(&receiver), parameters: &rule.parameters[..position], result: None };
    function(&header, parse_quote!(&(#collection)))
}

fn function(header: &Header<'_>, mut body: Expr) -> Desugared<ir::Function> {
    let witnesses = prepare::prepare(&mut body)?;
    if let Some(receiver) = header.receiver.filter(|receiver| receiver.colon_token.is_some()) {
        return unsupported(receiver, "a `self` with a type");
    }
    let this = header.receiver.map(|receiver| (names::renamed_self(receiver.self_token.span), Binding::Variable));
    let can_return = header.result.is_some();
    let mut desugarer = Desugarer { scope: Vec::from_iter(this), loops: vec![], can_return, causes: vec![] };
    Ok(ir::Function {
        receiver: header.receiver.cloned(),
        parameters: header.parameters.iter().map(|parameter| desugarer.irrefutable(&parameter.pattern)).collect(),
        body: desugarer.expr(&body),
        typing: typing::statements(header, &body, &witnesses),
        causes: desugarer.causes,
    })
}

impl Desugarer {
    /// Adds to the causes of the method's fallback.
    fn noted(&mut self, cause: Unsupported) -> Unsupported {
        self.causes.push(cause.clone());
        cause
    }

    /// Runs `desugar` with its own variables.
    fn scoped<T>(&mut self, desugar: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = desugar(self);
        self.scope.truncate(outer);
        result
    }

    /// What a path names, if the method itself has bound it.
    fn lookup(&self, path: &ExprPath) -> Option<Binding> {
        let name = path.path.get_ident().filter(|_| path.qself.is_none())?.unraw();
        self.scope.iter().rfind(|(bound, _)| bound.unraw() == name).map(|(_, binding)| *binding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Run it with `UPDATE_EXPECT=1` to rewrite the snapshots.
    #[test]
    fn each_construct_has_the_form_in_its_snapshot() {
        for name in ["methods", "expressions", "control", "patterns", "calls", "iterators", "opaque"] {
            let path = format!("{}/tests/ir/{name}", env!("CARGO_MANIFEST_DIR"));
            let mut item = syn::parse_str(&std::fs::read_to_string(format!("{path}.rs")).unwrap()).unwrap();
            let parsed = crate::parse::methods::parse(&Default::default(), &mut item, &mut Default::default());
            let desugared = block(&parsed, Owner { generics: &item.generics, self_type: &item.self_ty });
            let printed = Vec::from_iter(desugared.methods.iter().map(|method| format!("{method}\n")));
            expect_test::expect_file![format!("{path}.ir")].assert_eq(&printed.join("\n"));
        }
    }
}
