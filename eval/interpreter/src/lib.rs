//! Runs the Rust in a `rules` prompt, as far as the models use the language. Anything else is a panic.
//!
//! Tests compare its graph with the checker's. It is a crate of its own so that it can use nothing of statepack, and
//! so that it is optimised.

mod fields;
mod methods;
mod run;
mod types;
mod values;

use std::collections::HashMap;

use serde_json::Value;
use syn::parse::ParseStream;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Fields, FnArg, ImplItem, ImplItemFn, Item, Pat, PatType, Token, parse_quote};

pub use values::Data;

/// The code of one prompt.
#[derive(Default)]
pub struct Program {
    structs: HashMap<String, Fields>,
    enums: HashMap<String, Vec<(String, Fields)>>,
    constants: Vec<(syn::Ident, Data)>,
    methods: Vec<ImplItemFn>,
    /// Each rule's place among the methods, and its parameters.
    rules: Vec<(usize, Vec<Parameter>)>,
}

/// Where the values of a parameter come from.
enum Parameter {
    Type(Vec<Data>),
    Mark(Box<Expr>),
}

impl Program {
    /// Parses the code.
    pub fn new(code: &str) -> Self {
        let mut file = syn::parse_file(code).unwrap();
        ExpandMatches.visit_file_mut(&mut file);
        let mut program = Program::default();
        file.items.into_iter().for_each(|item| program.declare(item));
        let parameter = |input: &PatType| match input.attrs.first() {
            Some(mark) => Parameter::Mark(mark.parse_args().unwrap()),
            None => Parameter::Type(program.every_value(&input.ty)),
        };
        let rules = program.methods.iter().enumerate().filter(|(_, method)| is_marked(method, "rule"));
        program.rules = rules.map(|(at, rule)| (at, parameters(rule).map(parameter).collect())).collect();
        program
    }

    /// Reads a state as the prompt says that it is written.
    pub fn state(&self, json: &Value) -> Data {
        self.read_fields("Model", &self.structs["Model"], Some(json))
    }

    /// Whether the property is true.
    pub fn holds(&self, state: &Data) -> bool {
        self.call(self.property(), &mut state.clone(), Vec::new()).int() != 0
    }

    /// Sorted, with one for each enabled rule and choice of arguments.
    pub fn successors(&self, state: &Data) -> Vec<Data> {
        let mut successors: Vec<_> = (0..self.rules.len()).flat_map(|rule| self.successors_by(rule, state)).collect();
        successors.sort();
        successors
    }

    /// Those of one rule, counted from 0.
    pub fn successors_by(&self, rule: usize, state: &Data) -> Vec<Data> {
        let (method, parameters) = &self.rules[rule];
        let step = |arguments| {
            let mut next = state.clone();
            (self.call(&self.methods[*method], &mut next, arguments) != Data::unmet()).then_some(next)
        };
        self.choices(parameters, state).into_iter().filter_map(step).collect()
    }

    fn property(&self) -> &ImplItemFn {
        self.methods.iter().find(|method| is_marked(method, "property")).unwrap()
    }

    fn declare(&mut self, item: Item) {
        match item {
            Item::Const(item) => self.constants.push((item.ident, self.constant(&item.expr))),
            Item::Struct(item) => drop(self.structs.insert(item.ident.to_string(), item.fields)),
            Item::Enum(item) => {
                let variants = item.variants.into_iter().map(|variant| (variant.ident.to_string(), variant.fields));
                self.enums.insert(item.ident.to_string(), variants.collect());
            }
            Item::Impl(block) => {
                for item in block.items {
                    let ImplItem::Fn(method) = item else { panic!("an unknown item") };
                    assert!(self.method(&method.sig.ident).is_none());
                    self.methods.push(method);
                }
            }
            _ => panic!("an unknown item"),
        }
    }

    fn method(&self, name: &syn::Ident) -> Option<&ImplItemFn> {
        self.methods.iter().find(|method| method.sig.ident == *name)
    }

    fn choices(&self, parameters: &[Parameter], state: &Data) -> Vec<Vec<Data>> {
        parameters.iter().fold(vec![Vec::new()], |choices, parameter| {
            let mut values = match parameter {
                Parameter::Type(values) => values.clone(),
                Parameter::Mark(source) => self.value(source, &mut run::Scope::of(state.clone())).items(),
            };
            values.sort();
            values.dedup();
            let pairs = choices.iter().flat_map(|earlier| values.iter().map(move |value| (earlier, value)));
            pairs.map(|(earlier, value)| [earlier, std::slice::from_ref(value)].concat()).collect()
        })
    }
}

fn is_marked(method: &ImplItemFn, mark: &str) -> bool {
    method.attrs.iter().any(|attribute| attribute.path().is_ident(mark))
}

fn parameters(method: &ImplItemFn) -> impl Iterator<Item = &PatType> {
    method.sig.inputs.iter().filter_map(|input| if let FnArg::Typed(typed) = input { Some(typed) } else { None })
}

/// Turns `matches!` into the `match` that it stands for.
struct ExpandMatches;

impl VisitMut for ExpandMatches {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if let Expr::Macro(call) = expression
            && call.mac.path.is_ident("matches")
        {
            let expanded = call.mac.parse_body_with(|input: ParseStream| {
                let (subject, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
                let (pattern, guarded): (_, Option<Token![if]>) = (Pat::parse_multi(input)?, input.parse()?);
                let guard = guarded.map(|_| input.parse::<Expr>()).transpose()?;
                Ok(parse_quote!(match #subject { #pattern #guarded #guard => true, _ => false }))
            });
            *expression = expanded.unwrap();
        }
        visit_mut::visit_expr_mut(self, expression);
    }
}
