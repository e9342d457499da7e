//! Finds in an item's file the causes of mistakes that the compiler would also refuse, so as to explain them.
//! Wherever the file leaves a doubt, or cannot be read, the answer is the one that reports nothing.

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, Item, Path, Stmt, Token, Type};

use crate::syntax::names::path_end;
use crate::syntax::walk::mentions;
use crate::syntax::{source_file, surroundings};

/// How a user has given a type a trait.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// A derive above `#[protocol]`, which the macro is not shown.
    DeriveAbove,
    Impl,
}

/// The traits of std, among `wanted`, that the file surely gives the type of this name.
pub fn traits_of(name: &Ident, wanted: &[&'static str]) -> Vec<(&'static str, Origin)> {
    let text = source_file::text();
    // Parsing is slow, and few files have either spelling.
    let derives_above = |rest: &str| rest.split([';', '{']).next().is_some_and(|head| head.contains("protocol"));
    if !wanted.iter().any(|it| text.contains(&format!("{it} for ")))
        && !text.split("derive(").skip(1).any(derives_above)
    {
        return Vec::new();
    }
    let Ok(file) = syn::parse_file(&text) else { return Vec::new() };
    let mut namesakes = Namesakes { name, found: Vec::new() };
    namesakes.visit_file(&file);
    let origin = |wanted: &str| {
        let is_it = |(path, origin): &&(Path, Origin)| {
            // The prelude has the derives of these two, but not the traits.
            let is_in_prelude = *origin == Origin::DeriveAbove || !["Debug", "Hash"].contains(&wanted);
            path_end(path).1 == wanted && surroundings::is_item_of_std(path, is_in_prelude)
        };
        let mut origins = namesakes.found.iter().map(|traits| traits.iter().find(is_it).map(|(_, origin)| *origin));
        origins.next()?.filter(|&first| origins.all(|other| other == Some(first)))
    };
    wanted.iter().filter_map(|&it| Some((it, origin(it)?))).collect()
}

/// Finds the traits of each type of one name. Which of them is being expanded is not known, so all must agree.
struct Namesakes<'a> {
    name: &'a Ident,
    found: Vec<Vec<(Path, Origin)>>,
}

impl Namesakes<'_> {
    fn scope<'a>(&mut self, items: impl Iterator<Item = &'a Item> + Clone) {
        for item in items.clone() {
            if let Item::Struct(syn::ItemStruct { ident, attrs, .. }) | Item::Enum(syn::ItemEnum { ident, attrs, .. }) =
                item
                && ident == self.name
            {
                let above = attrs.iter().take_while(|it| !is_protocol(it));
                let derived = above.filter_map(derived).flatten().map(|path| (path, Origin::DeriveAbove));
                let written = items.clone().filter_map(|it| implemented(it, ident)).map(|path| (path, Origin::Impl));
                let traits = derived.chain(written).filter(|(path, _)| leaves_to_the_macro(attrs, path));
                self.found.push(traits.collect());
            }
        }
    }
}

impl<'a> Visit<'a> for Namesakes<'_> {
    fn visit_file(&mut self, file: &'a syn::File) {
        self.scope(file.items.iter());
        visit::visit_file(self, file);
    }

    fn visit_item_mod(&mut self, module: &'a syn::ItemMod) {
        self.scope(module.content.iter().flat_map(|(_, items)| items));
        visit::visit_item_mod(self, module);
    }

    fn visit_block(&mut self, block: &'a syn::Block) {
        self.scope(block.stmts.iter().filter_map(|it| if let Stmt::Item(item) = it { Some(item) } else { None }));
        visit::visit_block(self, block);
    }
}

fn is_protocol(attribute: &Attribute) -> bool {
    path_end(attribute.path()).1 == "protocol"
}

fn leaves_to_the_macro(attributes: &[Attribute], name: &Path) -> bool {
    let name = path_end(name).1.to_string();
    attributes.iter().find(|it| is_protocol(it)).is_some_and(|protocol| !mentions(protocol, &[&name]))
}

/// The traits that an attribute lists, if it is a `#[derive]`.
pub fn derived(attribute: &Attribute) -> Option<Vec<Path>> {
    let list = attribute.meta.require_list().ok().filter(|list| list.path.is_ident("derive"))?;
    list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated).ok().map(Vec::from_iter)
}

/// The trait, if an item implements one without arguments for the type, and in every build.
fn implemented(item: &Item, name: &Ident) -> Option<Path> {
    let Item::Impl(syn::ItemImpl { attrs, trait_: Some((None, path, _)), self_ty, .. }) = item else { return None };
    let is_for_it = matches!(&**self_ty, Type::Path(it) if it.path.segments.len() == 1 && path_end(&it.path).1 == name);
    let is_conditional = attrs.iter().any(|it| it.path().is_ident("cfg") || it.path().is_ident("cfg_attr"));
    (is_for_it && !is_conditional && path.segments.iter().all(|it| it.arguments.is_empty())).then(|| path.clone())
}
