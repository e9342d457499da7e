//! The intermediate form: what each method means to lowering, with every question of spelling settled.
//!
//! Names are resolved, std's macros are gone, and each call is known as the construct that it is. Code that cannot be
//! lowered is an `Opaque` node, which makes its method fall back to plain Rust if lowering reaches it. A macro sees no
//! types, so types and constants stay as syntax. `macros/tests/ir/` shows every construct as it is printed.

#[cfg(test)]
mod display;
pub mod erase;
pub mod witness;

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use syn::spanned::Spanned;
use syn::{Ident, Member, Path, Type};

use self::witness::Witness;
use crate::parse::methods as parsed;

/// An `impl` block.
pub struct Impl<'a> {
    pub declared: &'a parsed::Block,
    pub methods: Vec<Method<'a>>,
    /// The declarations of the marker types that the parameters' ranges need.
    pub markers: TokenStream,
}

/// An init, rule, property, guard or helper.
pub struct Method<'a> {
    pub declared: &'a parsed::Method,
    pub parameters: Vec<Parameter<'a>>,
    /// It is an error if the method is refused as a whole.
    pub body: Result<(Signature, Function), Unsupported>,
}

pub struct Parameter<'a> {
    pub declared: &'a parsed::Parameter,
    /// The marker type of its `#[range]`.
    pub range: Option<TokenStream>,
    /// The collection in its `#[from]`, as a function of the parameters before it.
    pub pool: Option<Result<Function, Unsupported>>,
}

/// A method's types, without their references.
pub struct Signature {
    pub parameters: Vec<TokenStream>,
    pub result: TokenStream,
}

pub struct Function {
    pub receiver: Option<syn::Receiver>,
    pub parameters: Vec<Pattern>,
    pub body: Expr,
    /// Statements that declare the body's witnesses, and have the compiler infer their types.
    pub typing: TokenStream,
    /// The reason for each opaque node that was met in it.
    pub causes: Vec<Unsupported>,
}

/// Why some code cannot be lowered.
#[derive(Clone)]
pub struct Unsupported {
    pub span: Span,
    /// It names the syntax, as in "an empty array".
    pub reason: String,
    /// Whether the cause is only that the code around the method may give a name another meaning.
    pub is_doubt: bool,
}

/// A piece of code, with the two places that a report or an error may point at.
pub struct Node<Kind> {
    pub kind: Box<Kind>,
    /// Its operator, keyword or method name, or else its start.
    pub span: Span,
    /// Its start, with any parentheses.
    pub outer: Span,
}

pub type Expr = Node<Op>;
pub type Pattern = Node<PatternKind>;
pub type Callee = Node<CalleeKind>;

/// The name of an operation of the runtime, such as "plus".
pub type Operation = &'static str;

pub enum Op {
    Opaque(Unsupported),
    /// A literal, or a `cfg!`.
    Boolean(TokenStream),
    /// An expression that names no variable, and is worked out at compile time.
    Constant(syn::Expr),
    /// An integer whose range is just the given constant, which bounds a loop or shows that an index cannot fault.
    Exactly(Expr, syn::Expr),
    Variable(Ident),
    Field(Expr, Member),
    Index {
        base: Expr,
        index: Expr,
        brackets: Span,
    },
    /// An item whose index is a literal.
    Item {
        base: Expr,
        position: usize,
        brackets: Span,
    },
    /// An item of a constant array.
    LookUp {
        table: syn::Expr,
        index: Expr,
    },
    Deref {
        reference: Expr,
        witness: Witness,
        star: Span,
    },
    Borrow(Expr),
    BorrowMut(Expr),

    Unary(Operation, Expr),
    Binary(Operation, Expr, Expr),
    Compare(Comparison, Expr, Expr),
    Convert(Operation, Expr, Witness),
    And(Expr, Expr),
    Or(Expr, Expr),
    /// The operands of the outermost `&&`s of a guard. One that is false disables the rule, whatever follows it.
    Guard(Vec<Expr>),
    /// A `let` in a condition.
    Matches(Expr, Pattern),
    InRange(Expr, Range),

    Assign {
        target: Expr,
        value: Expr,
    },
    /// `_` as the target of an assignment.
    Discard,
    /// `+=` and the like.
    Update {
        operation: Operation,
        target: Expr,
        operand: Expr,
        /// Whether working out either side may change something.
        has_effects: bool,
    },

    Tuple(Vec<Expr>),
    /// It has at least one item.
    Array(Vec<Expr>),
    Repeat {
        item: Expr,
        len: syn::Expr,
    },
    Construct(Record<Expr>, Witness),
    /// A struct whose other fields are those of the second part.
    StructUpdate(Record<Expr>, Expr),
    None(Witness),
    Some(Path, Expr),
    ThenSome {
        condition: Expr,
        payload: Expr,
    },

    Clone(Expr),
    Expect(Expr),
    Combine(Expr, Combinator, Callee),
    Consume(Chain, Consumer),
    CallClosure(Callee, Vec<Expr>),
    CallFunction(FunctionCall),
    CallMethod(MethodCall),

    Block(Block),
    If {
        condition: Expr,
        then: Block,
        otherwise: Option<Expr>,
    },
    Match(Expr, Vec<Arm>),
    For(Pattern, Chain, Block),
    /// A `break` or `continue` of the loop that lies this many loops out from the innermost.
    Jump {
        is_break: bool,
        levels: usize,
    },
    Return(Option<Expr>),
    Try(Expr),
    Panic,
}

/// Every comparison is "equal" or "less", so `a <= b` is `!(b < a)`.
pub struct Comparison {
    pub operation: Operation,
    pub is_swapped: bool,
    pub is_negated: bool,
}

pub struct Range {
    pub ends: [Option<Expr>; 2],
    pub limits: syn::RangeLimits,
}

/// A struct or variant, as a value or as a pattern.
pub struct Record<Part> {
    pub path: Path,
    pub variant: Option<Ident>,
    pub fields: Vec<(Member, Part)>,
}

/// A call of a function of a type.
pub struct FunctionCall {
    pub name: Ident,
    pub is_through_self: bool,
    pub arguments: Vec<Expr>,
    /// The witness of the function itself, unless it is surely the type's own.
    pub identity: Option<Witness>,
    pub result: Witness,
}

/// A call of a method whose twin the runtime or another use of the macro supplies.
pub struct MethodCall {
    pub receiver: Expr,
    pub name: Ident,
    pub arguments: Vec<Expr>,
    pub arguments_have_effects: bool,
    /// The call has these where a trait's method of the same name must be ruled out.
    pub receiver_witness: Option<Witness>,
    pub argument_witnesses: Vec<Witness>,
}

pub enum CalleeKind {
    Opaque(Unsupported),
    Closure(Rc<Closure>),
    /// A variable that holds a closure.
    Variable(Ident),
}

pub struct Closure {
    pub is_move: bool,
    pub parameters: Vec<Pattern>,
    pub result: Option<Type>,
    pub body: Expr,
}

/// A method of `Option` whose last argument is a closure.
pub enum Combinator {
    IsSomeAnd,
    IsNoneOr,
    Filter,
    Map,
    AndThen,
    MapOr(Expr),
}

/// An iterator: where its items come from, and what happens to them on the way.
pub struct Chain {
    pub source: Source,
    pub is_backward: bool,
    pub steps: Vec<Step>,
    pub span: Span,
}

pub enum Source {
    Range {
        start: Expr,
        end: Expr,
        is_inclusive: bool,
    },
    Iter(MethodCall),
    IterMut(MethodCall),
    /// A call of `keys` or `values`.
    OfMap(Expr),
    /// `Id::all()`, or what a `for` loop names without saying how to iterate over it.
    Bare(Expr),
}

pub enum Step {
    Filter(Callee),
    Map(Callee),
    Enumerate,
    Skip(Expr),
    Take(Expr),
}

/// A method that ends a chain. A witness is that of the result.
pub enum Consumer {
    Any(Callee),
    All(Callee),
    Count,
    ForEach(Callee),
    Sum(Witness),
    Find(Callee, Witness),
    Position(Callee, Witness),
    /// The first item. With a last `Skip`, it stands for `nth`.
    First(Witness),
    Min(Witness),
    Max(Witness),
    /// Replaces this collection by the items that arrive, which are its own.
    Retain(Expr),
}

pub struct Block {
    pub statements: Vec<Statement>,
    pub tail: Option<Expr>,
}

pub enum Statement {
    Let { pattern: Pattern, value: Expr, otherwise: Option<Expr> },
    LetClosure(Ident, Rc<Closure>),
    Expr(Expr),
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    /// Whether Rust may run the guard once for each of several alternatives, and the guard may change something.
    pub may_repeat_effects: bool,
    pub body: Expr,
}

pub enum PatternKind {
    Opaque(Unsupported),
    /// Syntax that is not lowered, for a reason that depends on what it is matched against.
    Unknown,
    Wildcard,
    Variable(Variable),
    Typed(Pattern, Type),
    Reference(Pattern),
    Or(Vec<Pattern>),
    Constant(Expr),
    Range(Range),
    Record(Record<Pattern>),
    /// These two hold the patterns before a last `..`.
    Tuple(Vec<Pattern>),
    Slice(Vec<Pattern>),
}

pub struct Variable {
    pub name: Ident,
    pub is_ref: bool,
    pub is_mut: bool,
    /// The pattern after its `@`.
    pub inner: Option<Pattern>,
}

impl Unsupported {
    pub fn new(culprit: &impl Spanned, reason: impl Into<String>) -> Self {
        Unsupported { span: culprit.span(), reason: reason.into(), is_doubt: false }
    }

    pub fn unknown_call(name: &Ident) -> Self {
        Self::new(
            name,
            format!("a call of `{name}`, which is neither a lowered method of std nor in a #[protocol] impl"),
        )
    }

    pub fn doubt(name: &Ident, reason: String) -> Self {
        Unsupported { span: name.span(), reason, is_doubt: true }
    }

    /// The error for a model that allows no fallback.
    pub fn forbidden(&self) -> syn::Error {
        let fix = "rewrite it, or remove `branch_free` to let it run as plain Rust";
        syn::Error::new(self.span, format!("{} cannot be lowered: {fix}", self.reason))
    }
}

pub fn unsupported<T>(culprit: &impl Spanned, reason: impl Into<String>) -> Result<T, Unsupported> {
    Err(Unsupported::new(culprit, reason))
}
