//! The fields of the state that a rule or the property names, itself or through its helpers.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ImplItemFn, Member};

use crate::{Parameter, Program};

impl Program {
    /// For each rule, the fields that a state needs in order to run it.
    pub fn fields_of_rules(&self) -> impl Iterator<Item = Vec<String>> {
        self.rules.iter().map(|(rule, parameters)| self.fields_of(&self.methods[*rule], parameters))
    }

    /// The same, for the property.
    pub fn fields_of_property(&self) -> Vec<String> {
        self.fields_of(self.property(), &[])
    }

    fn fields_of(&self, method: &ImplItemFn, parameters: &[Parameter]) -> Vec<String> {
        let mut finder = Finder { program: self, names: Vec::new() };
        finder.visit_block_mut(&mut method.block.clone());
        for parameter in parameters {
            if let Parameter::Mark(source) = parameter {
                finder.visit_expr_mut(&mut source.clone());
            }
        }
        finder.names
    }
}

struct Finder<'a> {
    program: &'a Program,
    names: Vec<String>,
}

impl VisitMut for Finder<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let is_self = |it: &Expr| matches!(it, Expr::Path(name) if name.path.is_ident("self"));
        match expression {
            Expr::Field(syn::ExprField { base, member: Member::Named(name), .. }) if is_self(base) => {
                self.names.push(name.to_string());
            }
            Expr::MethodCall(call) if is_self(&call.receiver) => {
                self.names.extend(self.program.fields_of(self.program.method(&call.method).unwrap(), &[]));
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            _ if is_self(expression) => panic!("a use of the whole state"),
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }
}
