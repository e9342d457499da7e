//! Finds in an item's file the causes of mistakes that the compiler would also refuse, so as to explain them.
//! Wherever the file leaves a doubt, or cannot be read, the answer is the one that reports nothing.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, Item, Path, Stmt, Token, Type};

use crate::syntax::names::path_end;
use crate::syntax::source_file;

const STD: [&str; 3] = ["std", "core", "alloc"];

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
    let words = words(file.to_token_stream());
    let origin = |wanted: &str| {
        let is_it = |(path, origin): &&(Path, Origin)| {
            // The prelude has the derives of these two, but not the traits.
            let is_in_prelude = *origin == Origin::DeriveAbove || !["Debug", "Hash"].contains(&wanted);
            path_end(path).1 == wanted && is_of_std(path, is_in_prelude, &words)
        };
        let mut origins = namesakes.found.iter().map(|traits| traits.iter().find(is_it).map(|(_, origin)| *origin));
        origins.next()?.filter(|&first| origins.all(|other| other == Some(first)))
    };
    wanted.iter().filter_map(|&it| Some((it, origin(it)?))).collect()
}

/// Whether a path that is spelled as a type of std surely names that type.
pub fn is_type_of_std(path: &Path) -> bool {
    source_file::text().parse().is_ok_and(|tokens: TokenStream| {
        let words = words(tokens);
        let is_foreign_glob = |import: &[String]| {
            import.iter().any(|word| word == "*") && !STD.contains(&&*import[0]) && import[0] != "statepack"
        };
        !words.is_empty() && is_of_std(path, true, &words) && !imports(&words).any(is_foreign_glob)
    })
}

/// Whether a path starts in std, or with a name that the file has from there alone. With `is_in_prelude`, a single
/// name counts even if the file does not import it.
fn is_of_std(path: &Path, is_in_prelude: bool, words: &[String]) -> bool {
    let first = path.segments[0].ident.to_string();
    let declares = |pair: &[String]| {
        ["struct", "enum", "union", "type", "trait", "mod", "as"].contains(&&*pair[0]) && pair[1] == first
    };
    let mut naming = imports(words).filter(|import| import.contains(&first)).peekable();
    let needs_no_import = is_in_prelude && path.segments.len() == 1;
    STD.contains(&&*first)
        || (!words.windows(2).any(declares)
            && (needs_no_import || naming.peek().is_some())
            && naming.all(|import| STD.contains(&&*import[0])))
}

/// The words of each `use`.
fn imports(words: &[String]) -> impl Iterator<Item = &[String]> {
    let statements = words.split(|word| word == ";");
    statements.filter_map(|it| Some(&it[it.iter().rposition(|word| word == "use")? + 1..]).filter(|it| !it.is_empty()))
}

/// Every name, `*` and `;`, those in macros included.
fn words(tokens: TokenStream) -> Vec<String> {
    let of_token = |token| match token {
        TokenTree::Group(group) if group.delimiter() != Delimiter::Bracket => words(group.stream()),
        TokenTree::Ident(name) => vec![name.to_string()],
        TokenTree::Punct(mark) if "*;".contains(mark.as_char()) => vec![mark.to_string()],
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of_token).collect()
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
                let derived = derived_above(attrs).into_iter().map(|path| (path, Origin::DeriveAbove));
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
    let options = attributes.iter().find(|it| is_protocol(it)).map(|it| words(it.meta.to_token_stream()));
    options.is_some_and(|options| !options.contains(&path_end(name).1.to_string()))
}

fn derived_above(attributes: &[Attribute]) -> Vec<Path> {
    let derives = attributes.iter().take_while(|it| !is_protocol(it)).filter(|it| it.path().is_ident("derive"));
    derives
        .filter_map(|it| it.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated).ok())
        .flatten()
        .collect()
}

/// The trait, if an item implements one without arguments for the type, and in every build.
fn implemented(item: &Item, name: &Ident) -> Option<Path> {
    let Item::Impl(syn::ItemImpl { attrs, trait_: Some((None, path, _)), self_ty, .. }) = item else { return None };
    let is_for_it = matches!(&**self_ty, Type::Path(it) if it.path.segments.len() == 1 && path_end(&it.path).1 == name);
    let is_conditional = attrs.iter().any(|it| it.path().is_ident("cfg") || it.path().is_ident("cfg_attr"));
    (is_for_it && !is_conditional && path.segments.iter().all(|it| it.arguments.is_empty())).then(|| path.clone())
}
