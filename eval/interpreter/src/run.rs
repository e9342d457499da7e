//! Statements, expressions and patterns.

use std::rc::Rc;

use syn::{BinOp, Block, Expr, Ident, ImplItemFn, Lit, Member, Pat, RangeLimits, Stmt};

use crate::methods::{plain, with_closure};
use crate::{Data, Program, parameters};

/// What a method can name.
pub struct Scope<'code> {
    receiver: Data,
    /// The latest is last.
    variables: Vec<(&'code Ident, Data)>,
}

/// An `Err` is an early return.
type Flow = Result<Data, Data>;

impl Scope<'_> {
    pub fn of(receiver: Data) -> Self {
        Scope { receiver, variables: Vec::new() }
    }

    fn find(&mut self, path: &syn::Path) -> Option<&mut Data> {
        match path.get_ident()? {
            name if name == "self" => Some(&mut self.receiver),
            name => self.variables.iter_mut().rfind(|(known, _)| *known == name).map(|(_, value)| value),
        }
    }
}

fn last(path: &syn::Path) -> &Ident {
    &path.segments.last().unwrap().ident
}

fn key(member: &Member) -> Rc<str> {
    match member {
        Member::Named(name) => name.to_string().into(),
        Member::Unnamed(index) => index.index.to_string().into(),
    }
}

impl Program {
    pub(crate) fn constant(&self, expression: &Expr) -> Data {
        self.value(expression, &mut Scope::of(Data::UNIT))
    }

    /// A constant, or else a variant.
    pub(crate) fn named(&self, path: &syn::Path) -> Data {
        match self.constants.iter().find(|(name, _)| name == last(path)) {
            Some((_, value)) => value.clone(),
            None => Data::tuple(&last(path).to_string(), []),
        }
    }

    pub(crate) fn value<'c>(&self, expression: &'c Expr, scope: &mut Scope<'c>) -> Data {
        self.run(expression, scope).unwrap()
    }

    pub(crate) fn call(&self, method: &ImplItemFn, receiver: &mut Data, arguments: Vec<Data>) -> Data {
        let mut scope = Scope::of(std::mem::replace(receiver, Data::UNIT));
        for (parameter, value) in parameters(method).zip(arguments) {
            assert!(self.bind(&parameter.pat, &value, &mut scope));
        }
        let (Ok(result) | Err(result)) = self.block(&method.block, &mut scope);
        *receiver = scope.receiver;
        result
    }

    fn block<'c>(&self, block: &'c Block, scope: &mut Scope<'c>) -> Flow {
        let (outer, mut result) = (scope.variables.len(), Data::UNIT);
        for statement in &block.stmts {
            match statement {
                Stmt::Expr(expression, _) => result = self.run(expression, scope)?,
                Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                    if !self.bind(pat, &self.run(&init.expr, scope)?, scope) {
                        self.run(&init.diverge.as_ref().unwrap().1, scope)?;
                    }
                }
                _ => panic!("an unknown statement"),
            }
        }
        scope.variables.truncate(outer);
        Ok(result)
    }

    /// Runs `body` if the pattern matches and the guard is true.
    fn arm<'c>(
        &self,
        pattern: &'c Pat,
        guard: Option<&'c Expr>,
        value: &Data,
        scope: &mut Scope<'c>,
        body: &'c Expr,
    ) -> Option<Flow> {
        let outer = scope.variables.len();
        let is_taken =
            self.bind(pattern, value, scope) && guard.is_none_or(|guard| self.value(guard, scope).int() != 0);
        let result = is_taken.then(|| self.run(body, scope));
        scope.variables.truncate(outer);
        result
    }

    fn bind<'c>(&self, pattern: &'c Pat, value: &Data, scope: &mut Scope<'c>) -> bool {
        let is = |path| matches!(value, Data::Named(name, _) if last(path) == name);
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => true,
            Pat::Ident(name) if name.ident == "None" => *value == Data::option(None),
            Pat::Ident(name) => {
                scope.variables.push((&name.ident, value.clone()));
                true
            }
            Pat::Reference(inner) => self.bind(&inner.pat, value, scope),
            Pat::Or(cases) => cases.cases.iter().any(|case| self.bind(case, value, scope)),
            Pat::Path(variant) => is(&variant.path),
            Pat::Range(range) if range.end.is_none() => *value >= self.value(range.start.as_ref().unwrap(), scope),
            Pat::Tuple(parts) => parts.elems.iter().zip(value.items()).all(|(part, it)| self.bind(part, &it, scope)),
            Pat::TupleStruct(variant) => {
                is(&variant.path)
                    && variant.elems.iter().zip(value.items()).all(|(part, it)| self.bind(part, &it, scope))
            }
            Pat::Struct(record) => {
                is(&record.path) && record.fields.iter().all(|it| self.bind(&it.pat, value.field(&it.member), scope))
            }
            _ => panic!("an unknown pattern"),
        }
    }

    /// Where a variable, or a part of one, is kept.
    fn place<'a, 'c>(&self, expression: &'c Expr, scope: &'a mut Scope<'c>) -> Option<&'a mut Data> {
        match expression {
            Expr::Path(path) => scope.find(&path.path),
            Expr::Field(field) => Some(self.place(&field.base, scope)?.field_mut(&field.member)),
            Expr::Index(index) => {
                let at = self.value(&index.index, scope).int() as usize;
                if let Data::Items(_, _, items) = self.place(&index.expr, scope)? {
                    Some(&mut Rc::make_mut(items)[at])
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    fn run<'c>(&self, expression: &'c Expr, scope: &mut Scope<'c>) -> Flow {
        Ok(match expression {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => Data::Int(number.base10_parse().unwrap()),
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(truth), .. }) => truth.value.into(),
            Expr::Path(path) => scope.find(&path.path).cloned().unwrap_or_else(|| self.named(&path.path)),
            Expr::Field(field) => self.run(&field.base, scope)?.field(&field.member).clone(),
            Expr::Index(index) => {
                let Data::Items(_, _, items) = self.run(&index.expr, scope)? else { panic!("an unknown index") };
                items[self.run(&index.index, scope)?.int() as usize].clone()
            }
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. }) => self.run(expr, scope)?,
            Expr::Unary(unary) => match (unary.op, self.run(&unary.expr, scope)?) {
                (syn::UnOp::Not(_), truth) => (truth.int() == 0).into(),
                (syn::UnOp::Neg(_), number) => Data::Int(-number.int()),
                (_, pointee) => pointee,
            },
            Expr::Binary(binary) => self.binary(binary, scope)?,
            Expr::Assign(assignment) => {
                let value = self.run(&assignment.right, scope)?;
                *self.place(&assignment.left, scope).unwrap() = value;
                Data::UNIT
            }
            Expr::Range(range) => {
                let [start, end] = [&range.start, &range.end].map(|end| self.value(end.as_ref().unwrap(), scope).int());
                Data::list((start..end + i64::from(matches!(range.limits, RangeLimits::Closed(_)))).map(Data::Int))
            }
            Expr::Tuple(parts) => Data::tuple("", parts.elems.iter().map(|part| self.value(part, scope))),
            Expr::Struct(record) => {
                let fields = record.fields.iter().map(|field| (key(&field.member), self.value(&field.expr, scope)));
                Data::record(&last(&record.path).to_string(), fields.collect())
            }
            Expr::Block(block) => self.block(&block.block, scope)?,
            Expr::Return(result) => return Err(result.expr.as_ref().map_or(Data::UNIT, |it| self.value(it, scope))),
            Expr::Let(test) => self.bind(&test.pat, &self.run(&test.expr, scope)?, scope).into(),
            Expr::If(choice) => {
                let outer = scope.variables.len();
                let is_taken = self.run(&choice.cond, scope)?.int() != 0;
                let result = is_taken.then(|| self.block(&choice.then_branch, scope));
                scope.variables.truncate(outer);
                result
                    .or_else(|| choice.else_branch.as_ref().map(|it| self.run(&it.1, scope)))
                    .unwrap_or(Ok(Data::UNIT))?
            }
            Expr::Match(choice) => {
                let value = self.run(&choice.expr, scope)?;
                let mut arms = choice.arms.iter();
                arms.find_map(|arm| self.arm(&arm.pat, arm.guard.as_ref().map(|it| &*it.1), &value, scope, &arm.body))
                    .unwrap()?
            }
            Expr::ForLoop(repeat) => {
                for item in self.run(&repeat.expr, scope)?.items() {
                    let outer = scope.variables.len();
                    self.bind(&repeat.pat, &item, scope);
                    self.block(&repeat.body, scope)?;
                    scope.variables.truncate(outer);
                }
                Data::UNIT
            }
            Expr::Call(call) => self.function_call(call, scope)?,
            Expr::MethodCall(call) => self.method_call(call, scope)?,
            _ => panic!("an unknown expression"),
        })
    }

    fn function_call<'c>(&self, call: &'c syn::ExprCall, scope: &mut Scope<'c>) -> Flow {
        let Expr::Path(function) = &*call.func else { panic!("an unknown function") };
        let mut arguments: Vec<_> = call.args.iter().map(|argument| self.value(argument, scope)).collect();
        Ok(match last(&function.path) {
            name if name == "require" && arguments[0].int() == 0 => return Err(Data::unmet()),
            name if name == "require" || name == "from" => arguments.remove(0),
            name if name == "new" && function.path.segments[0].ident == "Set" => {
                Data::Items("Set", usize::MAX, Rc::default())
            }
            name => match self.method(name) {
                Some(method) => self.call(method, &mut { Data::UNIT }, arguments),
                None => Data::tuple(&name.to_string(), arguments),
            },
        })
    }

    fn method_call<'c>(&self, call: &'c syn::ExprMethodCall, scope: &mut Scope<'c>) -> Flow {
        let name = call.method.to_string();
        if let Some(Expr::Closure(closure)) = call.args.first() {
            let receiver = self.run(&call.receiver, scope)?;
            let apply = |item: &Data| self.arm(&closure.inputs[0], None, item, scope, &closure.body).unwrap().unwrap();
            return Ok(with_closure(&name, &receiver, apply));
        }
        let arguments: Vec<_> = call.args.iter().map(|argument| self.value(argument, scope)).collect();
        let apply = |receiver: &mut Data| match self.method(&call.method) {
            Some(method) => self.call(method, receiver, arguments),
            None => plain(&name, receiver, &arguments),
        };
        Ok(match self.place(&call.receiver, scope) {
            Some(kept) => apply(kept),
            None => apply(&mut self.run(&call.receiver, scope)?),
        })
    }

    fn binary<'c>(&self, binary: &'c syn::ExprBinary, scope: &mut Scope<'c>) -> Flow {
        let left = self.run(&binary.left, scope)?;
        if matches!((binary.op, &left), (BinOp::And(_), Data::Int(0)) | (BinOp::Or(_), Data::Int(1))) {
            return Ok(left);
        }
        let right = self.run(&binary.right, scope)?;
        let result = match binary.op {
            BinOp::And(_) | BinOp::Or(_) => right,
            BinOp::Eq(_) => (left == right).into(),
            BinOp::Ne(_) => (left != right).into(),
            BinOp::Lt(_) => (left.int() < right.int()).into(),
            BinOp::Le(_) => (left.int() <= right.int()).into(),
            BinOp::Gt(_) => (left.int() > right.int()).into(),
            BinOp::Ge(_) => (left.int() >= right.int()).into(),
            BinOp::Add(_) | BinOp::AddAssign(_) => Data::Int(left.int() + right.int()),
            BinOp::Sub(_) | BinOp::SubAssign(_) => Data::Int(left.int() - right.int()),
            BinOp::Mul(_) => Data::Int(left.int() * right.int()),
            BinOp::Div(_) => Data::Int(left.int() / right.int()),
            BinOp::Rem(_) => Data::Int(left.int() % right.int()),
            BinOp::BitOrAssign(_) => Data::Int(left.int() | right.int()),
            _ => panic!("an unknown operator"),
        };
        if matches!(binary.op, BinOp::AddAssign(_) | BinOp::SubAssign(_) | BinOp::BitOrAssign(_)) {
            *self.place(&binary.left, scope).unwrap() = result.clone();
        }
        Ok(result)
    }
}
