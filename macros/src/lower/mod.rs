//! Turns the intermediate form into straight-line calls of the runtime's `lowered` operations.
//!
//! Every intermediate value gets a `let` of its own, and both sides of every branch run under a mask. Lowering stops at
//! the first opaque node that it reaches, and the method then runs as plain Rust. Types are the runtime's concern.

mod call;
mod control;
mod expr;
mod iterate;
mod members;
mod pattern;
mod place;
mod proofs;

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Ident, Receiver};

pub use members::Members;

use crate::ir::{Closure, Function, Op, Unsupported, unsupported};
use crate::syntax::names;
use crate::syntax::range::Owner;

/// Lowers the functions of one `impl` block. In each, `self` lies at `__offset` in `__words`, and `__nest`
/// stands for the loops around the code.
pub struct Lowering<'a> {
    pub owner: Owner<'a>,
    pub members: Members,
    /// The methods, other than inits, whose twins give up whatever the types are.
    pub given_up: Vec<Ident>,
}

impl Lowering<'_> {
    /// Statements that leave the function's value in `__result`. `arguments` is the code for its lowered arguments.
    pub fn statements(&mut self, function: &Function, arguments: &[impl ToTokens]) -> Lowered<TokenStream> {
        let mut lowerer = self.start(function, arguments)?;
        let value = lowerer.value(&function.body)?;
        let wanted = if lowerer.jumps == 0 { quote!(true) } else { quote!(__cx.live) };
        lowerer.set_result(value, wanted, function.body.span)?;
        Ok(lowerer.code)
    }

    /// A block that draws from the collection that the function borrows, for the parameter at a position.
    ///
    /// Its value is whether the instance has an argument, and that argument.
    pub fn draw(&mut self, pool: &Function, arguments: &[Ident], position: usize, span: Span) -> Lowered<TokenStream> {
        let mut lowerer = self.start(pool, arguments)?;
        let collection = if let Op::Borrow(collection) = &*pool.body.kind { collection } else { &pool.body };
        let Place { words, at, .. } = lowerer.place(collection)?;
        let operands = quote!(&#words, __nest, __codes.slot(#position, #at.universe()));
        let (drawn, code) = (lowerer.operation(at, "draw", operands, span), lowerer.code);
        Ok(quote!({ #code #drawn }))
    }

    /// Binds `self` and the parameters.
    fn start(&mut self, function: &Function, arguments: &[impl ToTokens]) -> Lowered<Lowerer<'_>> {
        let mut lowerer = Lowerer {
            owner: self.owner,
            members: &mut self.members,
            code: function.typing.clone(),
            scope: vec![],
            loops: vec![],
            temporaries: 0,
            jumps: 0,
            mutable_uses: vec![],
        };
        function.receiver.iter().for_each(|receiver| lowerer.bind_self(receiver));
        for (pattern, argument) in function.parameters.iter().zip(arguments) {
            let value = lowerer.temporary(quote!(#argument));
            lowerer.bind(pattern, Value::Val(value))?;
        }
        Ok(lowerer)
    }
}

/// Code that hands the method to plain Rust, and records why and where.
pub fn give_up(Unsupported { span, reason, .. }: &Unsupported) -> TokenStream {
    let cx = quote!(__cx);
    quote_spanned!(*span=> #cx.give_up(#reason))
}

/// A statement that records why and where a method gives up, and does nothing else.
pub fn note_cause(Unsupported { span, reason, .. }: &Unsupported) -> TokenStream {
    let cx = quote!(__cx);
    quote_spanned!(*span=> #cx.note_cause(#reason);)
}

type Lowered<T> = Result<T, Unsupported>;

/// What an expression lowers to.
#[derive(Clone)]
enum Value {
    /// The variable that holds a `Val`, which nothing changes afterwards.
    Val(Ident),
    /// A tuple that has not been packed, as most are taken apart at once. With no parts, `()`.
    Tuple(Vec<Value>),
    /// `&mut` of a place.
    Alias(Place),
    /// An item that cannot change while it is visited, so that only the parts in use need be read.
    Item(Place),
    /// No value, because control has left.
    Never,
}

impl Value {
    const UNIT: Value = Value::Tuple(Vec::new());
}

/// Bits within `words`, at the runtime `Place` in the variable `at`.
#[derive(Clone)]
struct Place {
    words: TokenStream,
    at: Ident,
    /// If not, the bits stay as they are for as long as any variable can name them.
    writable: bool,
}

impl Place {
    fn words_of_self() -> TokenStream {
        quote!((*__words))
    }

    fn is_in_self(&self) -> bool {
        self.words.to_string() == Self::words_of_self().to_string()
    }
}

#[derive(Clone)]
enum Binding {
    /// A variable that holds a value, or a shared reference.
    Variable(Place),
    /// A variable that holds `&mut` of a place.
    Alias(Place),
    /// A closure, which is written out at each call, with the variables that it can see.
    Closure(Rc<Closure>, Scope),
}

type Scope = Vec<(Ident, Binding)>;

struct Lowerer<'a> {
    owner: Owner<'a>,
    members: &'a mut Members,
    code: TokenStream,
    scope: Scope,
    loops: Vec<control::Loop>,
    temporaries: usize,
    /// How many `return`, `break` and `continue` have been written. Code without any leaves the mask as it was.
    jumps: usize,
    /// For each use so far of a variable that can be changed, its position in the scope.
    mutable_uses: Vec<usize>,
}

impl Lowerer<'_> {
    fn emit(&mut self, statement: TokenStream) {
        self.code.extend(statement);
    }

    fn fresh(&mut self) -> Ident {
        self.temporaries += 1;
        names::temporary("v", self.temporaries)
    }

    /// A new variable that holds `value`.
    fn temporary(&mut self, value: TokenStream) -> Ident {
        let name = self.fresh();
        self.emit(quote!(let mut #name = #value;));
        name
    }

    /// Calls a runtime operation. If it gives up, the report points at `span`.
    fn operation(&mut self, receiver: impl ToTokens, name: &str, arguments: TokenStream, span: Span) -> Ident {
        // The location of a method call runs from its name to its last parenthesis.
        let (name, cx) = (Ident::new(name, span), quote!(__cx));
        self.temporary(quote_spanned!(span=> #receiver.#name(#cx, #arguments)))
    }

    /// Calls a runtime operation that takes generic arguments and no others.
    fn generic(&mut self, receiver: impl ToTokens, name: &str, generics: TokenStream, span: Span) -> Ident {
        let (name, cx, generics) = (Ident::new(name, span), quote!(__cx), quote!(::<#generics>));
        self.temporary(quote_spanned!(span=> #receiver.#name #generics(#cx,)))
    }

    /// Calls a runtime operation on two operands.
    fn pair(&mut self, left: impl ToTokens, name: &str, right: &Ident, span: Span) -> Ident {
        self.operation(quote!(__sp::Pair(#left, #right)), name, quote!(), span)
    }

    /// The code that `lower` writes, which is kept apart from the rest.
    fn apart<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, TokenStream) {
        let outer = std::mem::take(&mut self.code);
        let result = lower(self);
        (result, std::mem::replace(&mut self.code, outer))
    }

    /// Runs `lower` with its own variables.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = lower(self);
        self.scope.truncate(outer);
        result
    }

    /// A name can be missing where a closure has more parameters than std would pass, as the method is then the user's.
    fn position(&self, name: &Ident) -> Lowered<usize> {
        let position = self.scope.iter().rposition(|(bound, _)| bound.unraw() == name.unraw());
        position.ok_or_else(|| Unsupported::new(name, "a function that is used as a value"))
    }

    /// A use of a variable. A `macro_rules!` can make two of one spelling, so the compiler must agree on which it is.
    fn variable(&mut self, name: &Ident) -> Lowered<Binding> {
        let position = self.position(name)?;
        let binding = self.scope[position].1.clone();
        if let Binding::Variable(Place { writable: true, .. }) | Binding::Alias(_) = binding {
            self.mutable_uses.push(position);
        }
        let namesakes: Vec<&Ident> = self.scope.iter().map(|(bound, _)| bound).filter(|bound| *bound == name).collect();
        if let [outer @ .., innermost] = &namesakes[..]
            && !outer.is_empty()
        {
            let give_up = give_up(&Unsupported::new(name, "two variables that only a macro tells apart"));
            let rebound = quote!(#(let #outer = true; let _ = &#outer;)* let #innermost = false; let _ = &#innermost;);
            self.emit(quote!(if { #rebound #name } { #give_up; }));
        }
        Ok(binding)
    }

    fn bind_self(&mut self, receiver: &Receiver) {
        let changeable = receiver.mutability.map(|_| quote!(.changeable()));
        let at = self.temporary(quote!(__sp::Place::<Self, __sp::Full>::at(__offset #changeable)));
        let place = |writable| Place { words: Place::words_of_self(), at, writable };
        let binding = match (&receiver.reference, receiver.mutability.is_some()) {
            (Some(_), true) => Binding::Alias(place(true)),
            (Some(_), false) => Binding::Variable(place(false)),
            (None, mutable) => {
                let copy = self.load(&place(false), receiver.span());
                Binding::Variable(self.hold(&copy, mutable))
            }
        };
        self.scope.push((names::renamed_self(receiver.self_token.span), binding));
    }
}
