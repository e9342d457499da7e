//! The init, helpers and properties of a model, each with what the naive search needs in order to call it.

use super::changes::Change;
use super::parameters::Parameters;
use super::types::Ty;
use super::writer::{Helper, Scope, Variable, Writer};

/// A method of the model.
pub struct Method {
    pub source: String,
    /// A rule's guard again, as a method that the naive search can call.
    pub guard: String,
    /// Loops that visit it with every choice of its arguments.
    pub visits: String,
}

impl Writer {
    /// Puts the fields of a struct in scope as those of `receiver`, or an enum as a whole.
    pub fn enter(&mut self, receiver: &str, owner: &Ty, is_state: bool) {
        let Ty::Named(declared) = owner else { unreachable!("only a declared type has methods") };
        let variable = |code, ty: &Ty, offset| Variable { code, ty: ty.clone(), is_writable: true, offset };
        self.scope.variables = if declared.is_enum {
            vec![variable(format!("(*{receiver})"), owner, None)]
        } else {
            let mut offset = owner.width();
            let fields = declared.variants[0].fields.iter().map(|field| {
                offset -= field.ty.width();
                variable(format!("{receiver}.{}", field.name), &field.ty, is_state.then_some(offset))
            });
            fields.collect()
        };
    }

    /// The default state after some changes, so that a search does not start with every field at its lowest.
    pub fn init(&mut self, state: &Ty) -> Method {
        self.without_faults(|this| {
            this.enter("state", state, true);
            let parameters = this.parameters(2, false);
            let changes: String = (0..10).filter_map(|_| this.change()).map(Change::statement).collect();
            let Parameters { marked, arguments, .. } = &parameters;
            Method {
                source: format!(
                    "#[init]\nfn start({marked}) -> Self {{\nlet mut state = Self::default();\n{changes}state\n}}\n"
                ),
                guard: String::new(),
                visits: parameters.around(&format!("states.push(Self::start({arguments}));")),
            }
        })
    }

    /// A helper of the type in scope, which later code may call. `owner` is that type, unless it is the state.
    pub fn helper(&mut self, owner: Option<&Ty>, changes: bool) -> String {
        let (name, parameter, ty) = (self.name("helper"), self.some_type(), self.some_type());
        let results = [Ty::Bool, Ty::option(&ty), ty].into_iter().filter(|ty| self.can_hold(ty)).collect::<Vec<_>>();
        let result = (!changes).then(|| self.pick(&results));
        let source = self.scoped(|this| {
            // Each call is inlined, so helpers that call helpers would be slow to compile.
            this.scope.helpers.retain(|helper| helper.owner.is_some() && owner.is_none());
            (this.scope.depth, this.scope.result) = (1, Some(result.clone().unwrap_or(Ty::Tuple(Vec::new()))));
            let parameter = format!("{}: {parameter}", this.bind(&parameter, 0, false));
            let Some(result) = &result else {
                return format!("fn {name}(&mut self, {parameter}) {{\n{}}}\n", this.block(1));
            };
            this.freeze(|_| true);
            format!(
                "fn {name}(&self, {parameter}) -> {result} {{\n{}{}\n}}\n",
                this.statements(1),
                this.operand(result)
            )
        });
        self.scope.helpers.push(Helper { name, owner: owner.cloned(), takes_self: true, parameter, result });
        source
    }

    /// A constructor of the type in scope, unless that is too wide.
    pub fn constructor_of(&mut self, owner: &Ty) -> String {
        if !self.can_hold(owner) {
            return String::new();
        }
        let (name, parameter) = (self.name("function"), self.some_type());
        let source = self.scoped(|this| {
            this.scope = Scope { depth: 1, ..Scope::default() };
            let variable = this.bind(&parameter, 0, false);
            format!("fn {name}({variable}: {parameter}) -> Self {{\n{}\n}}\n", this.operand(owner))
        });
        let owner = Some(owner.clone());
        self.scope.helpers.push(Helper { name, owner: owner.clone(), takes_self: false, parameter, result: owner });
        source
    }

    /// `kind` is the name of a `PropertyKind`.
    pub fn property(&mut self, number: usize, kind: &str) -> Method {
        self.scoped(|this| {
            this.freeze(|_| true);
            let parameters = this.parameters(3, false);
            (this.scope.depth, this.scope.result) = (2, Some(Ty::Bool));
            let count = usize::from(this.one_in(4));
            let (statements, first, second) = (this.statements(count), this.condition(), this.condition());
            // A property that is decided in the initial state would have no trace to speak of.
            let body = format!("{statements}{first} {} {second}", if kind == "Sometimes" { "&&" } else { "||" });
            let (mark, Parameters { marked, arguments, .. }) = (kind.to_lowercase(), &parameters);
            Method {
                source: format!("#[{mark}]\nfn property{number}(&self, {marked}) -> bool {{\n{body}\n}}\n"),
                guard: String::new(),
                visits: parameters.around(&format!("visit({number}, &|| self.property{number}({arguments}));")),
            }
        })
    }
}
