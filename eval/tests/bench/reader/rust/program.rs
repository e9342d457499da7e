//! Compiles the Rust in prompts. Each keeps its code as it is, less the attributes, and gains the traits of `runtime`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, Fields, FnArg, ImplItem, ImplItemFn, Item, ItemEnum, ItemImpl, PatType, Stmt};

/// An executable that holds several prompts.
pub struct Program(PathBuf);

impl Program {
    /// `name` must differ from that of any other test's program.
    pub fn compile(name: &str, prompts: &[String]) -> Self {
        let modules: Vec<_> = (0..prompts.len()).map(|number| format_ident!("prompt_{number}")).collect();
        let bodies = prompts.iter().map(|prompt| module_body(prompt));
        let source = quote! {
            #(mod #modules { use crate::runtime::*; #bodies })*

            fn main() {
                let number: usize = std::env::args().nth(1).unwrap().parse().unwrap();
                [#(#modules::compare_model),*][number]();
            }
        };
        let source = prettyplease::unparse(&syn::parse2(source).unwrap());

        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("prompts").join(name);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("runtime.rs"), include_str!("runtime.rs")).unwrap();
        fs::write(folder.join("main.rs"), format!("mod runtime;\n{source}")).unwrap();
        let executable = folder.join("main").with_extension(env::consts::EXE_EXTENSION);
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.args(["--edition=2024", "--cap-lints=allow", "-o"]).arg(&executable).arg(folder.join("main.rs"));
        let output = rustc.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Program(executable)
    }

    /// Runs `runtime::compare` for the prompt with this number. An error is the first difference.
    pub fn compare(&self, number: usize, graph: &str) -> Result<(), String> {
        let mut command = Command::new(&self.0);
        let mut child = command.arg(number.to_string()).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The program stops reading at a difference, which explains more than the broken pipe does.
        let written = child.stdin.take().unwrap().write_all(graph.as_bytes());
        let output = child.wait_with_output().unwrap();
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into_owned());
        }
        written.map_err(|error| error.to_string())
    }
}

fn module_body(prompt: &str) -> TokenStream {
    let code = prompt.split("```").nth(1).unwrap().trim_start_matches("rust");
    let derives = quote!(#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]);
    let items = syn::parse_file(code).unwrap().items.into_iter().map(|mut item| {
        let additions = match &item {
            Item::Struct(item) => {
                let (name, fields) = (&item.ident, read_fields(&item.fields));
                quote!(impl Data for #name { fn read(json: &mut Json) -> Self { Self #fields } } #derives)
            }
            Item::Enum(item) => TokenStream::from_iter([impl_data_for_enum(item), derives.clone()]),
            Item::Impl(block) if marked(block, "rule").next().is_some() => impl_prompt(block),
            _ => TokenStream::new(),
        };
        StripAttributes.visit_item_mut(&mut item);
        quote!(#additions #item)
    });
    quote!(#(#items)* pub fn compare_model() { compare::<Model>() })
}

fn impl_data_for_enum(item: &ItemEnum) -> TokenStream {
    let name = &item.ident;
    let variants: Vec<_> = item.variants.iter().map(|variant| &variant.ident).collect();
    let fields = item.variants.iter().map(|variant| read_fields(&variant.fields));
    let has_no_data = item.variants.iter().all(|variant| variant.fields.is_empty());
    let values = has_no_data.then(|| {
        quote!(
            fn values() -> Vec<Self> {
                vec![#(Self::#variants),*]
            }
        )
    });
    quote! {
        impl Data for #name {
            fn read(json: &mut Json) -> Self {
                match json.token() {
                    #(stringify!(#variants) => Self::#variants #fields,)*
                    other => panic!("the variants lack {other}"),
                }
            }
            #values
        }
    }
}

/// The braces of an expression that builds a struct or a variant from `json`.
fn read_fields(fields: &Fields) -> TokenStream {
    let values = fields.iter().map(|field| {
        let key = field.ident.as_ref().map(|name| quote!(json.expect(stringify!(#name));));
        let is_in_range = match argument(&field.attrs, "range") {
            Some(range) => quote!(|number| (#range).any(|allowed| allowed as i128 == number)),
            None => quote!(|_| true),
        };
        quote!({ #key json.is_in_range = #is_in_range; Data::read(json) })
    });
    let members = fields.members();
    quote!({ #(#members: #values),* })
}

fn impl_prompt(block: &ItemImpl) -> TokenStream {
    let rules = marked(block, "rule").map(push_successors);
    let property = &marked(block, "property").next().unwrap().sig.ident;
    quote! {
        impl Prompt for Model {
            fn successors(&self) -> Vec<Self> {
                let mut successors = Vec::new();
                #(#rules)*
                successors
            }

            fn satisfies_property(&self) -> bool {
                self.#property()
            }
        }
    }
}

/// Loops over a rule's arguments, and calls it with those that meet its `require`.
fn push_successors(rule: &ImplItemFn) -> TokenStream {
    let parameters = rule.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(parameter) => Some(parameter),
        FnArg::Receiver(_) => None,
    });
    let guard = match rule.block.stmts.first() {
        Some(Stmt::Expr(Expr::Call(call), _)) if quote!(#call).to_string().starts_with("require ") => &call.args[0],
        _ => &syn::parse_quote!(true),
    };
    let (name, arguments) = (&rule.sig.ident, parameters.clone().map(|parameter| &parameter.pat));
    let step = quote! {
        if (#guard) {
            let mut successor = *self;
            successor.#name(#(#arguments),*);
            successors.push(successor);
        }
    };
    parameters.rev().fold(step, |body, PatType { attrs, pat, ty, .. }| {
        let values = match (argument(attrs, "range"), argument(attrs, "from")) {
            (Some(range), _) => quote!((#range).map(|number| number as #ty)),
            (_, Some(collection)) => quote!(distinct(#collection)),
            _ => quote!(<#ty>::values()),
        };
        quote!(for #pat in #values { #body })
    })
}

fn marked<'a>(block: &'a ItemImpl, name: &'a str) -> impl Iterator<Item = &'a ImplItemFn> {
    block.items.iter().filter_map(move |item| match item {
        ImplItem::Fn(method) if method.attrs.iter().any(|attribute| attribute.path().is_ident(name)) => Some(method),
        _ => None,
    })
}

fn argument(attributes: &[Attribute], name: &str) -> Option<Expr> {
    attributes.iter().find(|attribute| attribute.path().is_ident(name)).map(|found| found.parse_args().unwrap())
}

struct StripAttributes;

impl VisitMut for StripAttributes {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.clear();
    }
}
