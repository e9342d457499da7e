//! What the file around a method declares and imports, for the names whose meaning no type can prove.
//!
//! A macro resolves no names, so a declaration anywhere in the file counts. The file is read as tokens, so that the
//! declarations within a `macro_rules!` count too.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Ident, ItemImpl, Type};

use super::names::path_end;
use super::source_file;

const STD: [&str; 3] = ["std", "core", "alloc"];

/// Whether a path surely names the macro or derive of std that it is spelled as.
pub fn is_macro_of_std(path: &syn::Path) -> bool {
    match path.get_ident() {
        Some(name) => !any_file(name, |file, name| file.macros.contains(name) || file.imports.contains(name)),
        None => STD.iter().any(|root| path.segments[0].ident == root),
    }
}

/// Whether a path that is spelled as a type of std surely names that type. In a file that cannot be read, none does.
pub fn is_type_of_std(path: &syn::Path) -> bool {
    own_file().is_some_and(|file| !file.has_foreign_glob) && is_item_of_std(path, true)
}

/// Whether a path starts in std, or with a name that the file has from there alone. With `is_in_prelude`, a single
/// name counts even if the file does not import it.
pub fn is_item_of_std(path: &syn::Path, is_in_prelude: bool) -> bool {
    let (first, needs_no_import) = (path.segments[0].ident.to_string(), is_in_prelude && path.segments.len() == 1);
    let is_imported =
        |file: Rc<File>| !file.foreign.contains(&first) && (needs_no_import || file.of_std.contains(&first));
    STD.contains(&&*first) || own_file().is_some_and(is_imported)
}

/// Whether a name that is spelled as a variant may be a constant, a function or another variant.
pub fn may_be_no_variant(name: &Ident) -> bool {
    any_file(name, |file, name| file.values.contains(name))
}

/// Whether the file has a method of this name, other than in an `impl` of another file's trait.
pub fn declares_method(name: &Ident) -> bool {
    any_file(name, |file, name| file.inherent.iter().chain(&file.declared).any(|method| method.name == name))
}

/// Whether a `#[protocol]` type of the file has a method of this name, and no `#[protocol]` block there has.
pub fn is_unmarked_method(name: &Ident) -> bool {
    any_file(name, File::has_unmarked_method)
}

/// Whether the file has a struct or an enum of this name.
pub fn declares_type(name: &Ident) -> bool {
    any_file(name, |file, name| file.types.contains(name))
}

/// Whether a trait's method of this name may be the one that Rust calls, in place of the one that is lowered.
pub fn has_rival(name: &Ident) -> bool {
    any_file(name, |file, name| file.rivals.contains(name))
}

/// The last name of the type that an alias in the file stands for, or else the name itself.
pub fn unaliased(name: &Ident) -> Ident {
    let target = files(name).find_map(|file| file.aliases.get(&name.to_string()).cloned());
    target.map_or(name.clone(), |target| Ident::new(&target, name.span()))
}

#[derive(Default)]
struct File {
    is_read: bool,
    macros: HashSet<String>,
    /// The names that an import gives a meaning other than std's, where it reaches a model.
    imports: HashSet<String>,
    /// Every name in an import from std.
    of_std: HashSet<String>,
    /// Every name in another import, and every name that may be a type, trait or module of the file's.
    foreign: HashSet<String>,
    /// Whether a `*` imports from anywhere but std and statepack.
    has_foreign_glob: bool,
    values: HashSet<String>,
    types: HashSet<String>,
    aliases: HashMap<String, String>,
    /// The methods of plain `impl` blocks, by type, and of traits, by trait.
    inherent: Vec<Method>,
    declared: Vec<Method>,
    /// The `#[protocol]` types, and the methods in `#[protocol]` blocks.
    marked_types: HashSet<String>,
    marked_methods: HashSet<String>,
    implementations: Vec<Implementation>,
    rivals: HashSet<String>,
}

struct Method {
    owner: String,
    name: String,
    /// `self`, `&self` or `&mut self`, which decides its turn in method lookup.
    receiver: String,
}

struct Implementation {
    of_trait: String,
    /// The last name of the type, if it has one.
    target: String,
    is_for_reference: bool,
    methods: Vec<Method>,
}

fn any_file(name: &Ident, test: impl Fn(&File, &str) -> bool) -> bool {
    files(name).any(|file| test(&file, &name.unraw().to_string()))
}

/// The file that has the attribute, if it can be read.
fn own_file() -> Option<Rc<File>> {
    source_file::path(Span::call_site()).map(cached).filter(|file| file.is_read)
}

/// The file that has the attribute, and the one that has the name. They differ where a `macro_rules!` is used.
fn files(name: &Ident) -> impl Iterator<Item = Rc<File>> {
    [Span::call_site(), name.span()].into_iter().filter_map(source_file::path).map(cached)
}

/// An editor keeps the macro loaded while files change, so the time of the last change is part of the key.
fn cached(path: PathBuf) -> Rc<File> {
    type Cache = HashMap<PathBuf, (Option<SystemTime>, Rc<File>)>;
    thread_local!(static FILES: RefCell<Cache> = RefCell::default());
    let changed = path.metadata().and_then(|metadata| metadata.modified()).ok();
    FILES.with_borrow_mut(|files| match files.get(&path) {
        Some((known, file)) if *known == changed => Rc::clone(file),
        _ => {
            let mut file = File::of(&std::fs::read_to_string(&path).unwrap_or_default());
            file.macros.extend(inherited_macros(&path));
            let file = Rc::new(file);
            files.insert(path, (changed, Rc::clone(&file)));
            file
        }
    })
}

/// The macros that a file can use with no import: those of the modules above it, and of `#[macro_use]` modules.
fn inherited_macros(path: &Path) -> Vec<String> {
    let read = |path: PathBuf| std::fs::read_to_string(path).unwrap_or_default();
    let folders = path.ancestors().skip(1).take_while(|folder| !folder.join("Cargo.toml").exists());
    let parents = folders.flat_map(|folder| {
        let files = ["lib.rs", "main.rs", "mod.rs"].map(|name| folder.join(name));
        files.into_iter().chain([folder.with_extension("rs")]).map(|file| (file, folder.to_owned()))
    });
    // The file's own modules lie beside it if it is the root of a crate, and else in a folder of its name.
    let own = [path.with_file_name(""), path.with_extension("")].map(|folder| (path.to_owned(), folder));
    let mut macros = Vec::new();
    for (file, folder) in parents.chain(own) {
        let text = read(file.clone());
        let words = text.split("#[macro_use]").skip(1).filter_map(|rest| rest.split_once(';'));
        let modules = words.filter_map(|(item, _)| item.split_whitespace().last());
        let files = modules.flat_map(|name| [format!("{name}.rs"), format!("{name}/mod.rs")]);
        for text in files.map(|name| read(folder.join(name))).chain((file != path).then(|| text.clone())) {
            let name =
                |rest: &str| rest.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
            macros.extend(text.split("macro_rules!").skip(1).map(name));
        }
    }
    macros
}

impl File {
    fn of(text: &str) -> File {
        let tokens: TokenStream = text.parse().unwrap_or_default();
        let mut file = File { is_read: !tokens.is_empty(), ..File::default() };
        file.scan(tokens, true);
        file.rivals = file.find_rivals();
        file
    }

    /// A private import reaches a model only from a module that holds one, which a module of tests seldom does.
    fn scan(&mut self, tokens: TokenStream, holds_a_model: bool) {
        let tokens = Vec::from_iter(tokens);
        for (position, token) in tokens.iter().enumerate() {
            let (before, rest) = (&tokens[..position], &tokens[position + 1..]);
            let is_before = |keyword: &str| before.iter().rev().take(2).any(|it| is_word(it, keyword));
            if ["struct", "enum", "union", "type", "trait", "mod", "as"].iter().any(|keyword| is_word(token, keyword)) {
                self.foreign.extend(word(rest.first()));
            }
            match token {
                TokenTree::Group(body) if is_before("mod") => {
                    self.scan(body.stream(), body.to_string().contains("protocol"));
                }
                TokenTree::Group(group) => self.scan(group.stream(), holds_a_model),
                TokenTree::Ident(keyword) => match keyword.to_string().as_str() {
                    "macro_rules" => self.macros.extend(word(rest.get(1))),
                    "const" | "static" | "fn" => self.values.extend(word(rest.first())),
                    "struct" | "enum" => {
                        self.types.extend(word(rest.first()));
                        self.marked_types.extend(word(rest.first()).filter(|_| is_marked(before)));
                    }
                    "type" => self.alias(statement(rest)),
                    "use" if !is_punct(rest.first(), "<") => {
                        let root = rest.iter().find_map(|token| word(Some(token))).unwrap_or_default();
                        self.import(statement(rest), &root, holds_a_model || is_before("pub"));
                    }
                    "trait" => self.declared.extend(methods(&word(rest.first()).unwrap_or_default(), split(rest).1)),
                    "impl" => self.implementation(rest, is_marked(before)),
                    _ => {}
                },
                _ => {}
            }
        }
    }

    fn alias(&mut self, tokens: &[TokenTree]) {
        if let Ok(syn::ItemType { ident, ty, .. }) = syn::parse2(quote!(type #(#tokens)*;))
            && let Type::Path(target) = *ty
        {
            self.aliases.insert(ident.to_string(), path_end(&target.path).1.unraw().to_string());
        }
    }

    /// `tokens` are the tree of a `use`, or a list within one, whose path starts with `root`.
    fn import(&mut self, tokens: &[TokenTree], root: &str, reaches_a_model: bool) {
        let is_std = STD.contains(&root);
        let names = if is_std { &mut self.of_std } else { &mut self.foreign };
        names.extend(tokens.iter().filter_map(|token| word(Some(token))));
        for leaf in tokens.split(|token| is_punct(Some(token), ",")) {
            self.has_foreign_glob |= is_punct(leaf.last(), "*") && !is_std && root != "statepack";
            match leaf {
                [.., TokenTree::Group(list)] => self.import(&Vec::from_iter(list.stream()), root, reaches_a_model),
                _ if !reaches_a_model => {}
                [.., keyword, name] if is_word(keyword, "as") => {
                    self.imports.extend(word(Some(name)));
                    self.values.extend(word(Some(name)));
                }
                _ if is_std => {}
                _ => self.imports.extend(word(leaf.last())),
            }
        }
    }

    fn implementation(&mut self, tokens: &[TokenTree], is_marked: bool) {
        let (header, body) = split(tokens);
        // The header of one that a `macro_rules!` writes may not parse. It may then be for any type.
        let item = syn::parse2::<ItemImpl>(quote!(impl #(#header)* {})).ok();
        let (target, is_for_reference) = match item.as_ref().map(|item| &*item.self_ty) {
            Some(Type::Reference(reference)) => (last_name(&reference.elem), true),
            other => (other.map(last_name).unwrap_or_default(), false),
        };
        let methods = methods(&target, body);
        if header.iter().any(|token| is_word(token, "for")) {
            let of_trait = item.and_then(|item| item.trait_).map(|(_, path, _)| path_end(&path).1.to_string());
            let of_trait = of_trait.unwrap_or_default();
            self.implementations.push(Implementation { of_trait, target, is_for_reference, methods });
        } else {
            self.marked_methods.extend(methods.iter().filter(|_| is_marked).map(|method| method.name.clone()));
            self.inherent.extend(methods);
        }
    }

    fn has_unmarked_method(&self, name: &str) -> bool {
        !self.marked_methods.contains(name)
            && self.inherent.iter().any(|method| method.name == name && self.marked_types.contains(&method.owner))
    }

    /// A trait's method loses to a helper that takes `self` in the same way. Only the file's types have known helpers.
    fn find_rivals(&self) -> HashSet<String> {
        let mut rivals = HashSet::new();
        for Implementation { of_trait, target, is_for_reference, methods } in &self.implementations {
            for method in methods.iter().chain(self.declared.iter().filter(|method| method.owner == *of_trait)) {
                let mut helpers = self.inherent.iter().filter(|it| it.owner == *target && it.name == method.name);
                if !self.types.contains(target) || helpers.any(|it| *is_for_reference || it.receiver != method.receiver)
                {
                    rivals.insert(method.name.clone());
                }
            }
        }
        let is_implemented_elsewhere =
            |method: &&Method| self.implementations.iter().all(|it| it.of_trait != method.owner);
        rivals.extend(self.declared.iter().filter(is_implemented_elsewhere).map(|method| method.name.clone()));
        rivals
    }
}

/// Whether `#[protocol]` is among the attributes of the item whose keyword follows these tokens.
fn is_marked(before: &[TokenTree]) -> bool {
    let visibility = before.iter().rev().take(2).position(|token| is_word(token, "pub")).map_or(0, |last| last + 1);
    let pairs = before[..before.len() - visibility].rchunks_exact(2);
    pairs.take_while(|pair| is_punct(pair.first(), "#")).any(|pair| match &pair[1] {
        TokenTree::Group(attribute) => attribute.stream().into_iter().any(|token| is_word(&token, "protocol")),
        _ => false,
    })
}

/// The functions in the body of a trait or `impl` that take `self`.
fn methods(owner: &str, body: TokenStream) -> Vec<Method> {
    let tokens = Vec::from_iter(body);
    let functions = tokens.split(|token| is_word(token, "fn")).skip(1);
    let method = |function: &[TokenTree]| {
        let receiver = function.iter().find_map(|token| match token {
            TokenTree::Group(list) if list.delimiter() == Delimiter::Parenthesis => {
                let first = list.stream().into_iter().take_while(|token| !is_punct(Some(token), ","));
                Some(first.map(|token| token.to_string()).collect::<String>()).filter(|first| first.contains("self"))
            }
            _ => None,
        })?;
        let receiver = receiver.strip_prefix("mut").unwrap_or(&receiver).to_owned();
        Some(Method { owner: owner.to_owned(), name: word(function.first())?, receiver })
    };
    functions.filter_map(method).collect()
}

/// The header of a trait or `impl`, and its body. Braces around a const argument are part of the header.
fn split(tokens: &[TokenTree]) -> (&[TokenTree], TokenStream) {
    let body = statement(tokens).iter().enumerate().find_map(|(position, token)| match token {
        TokenTree::Group(body) if body.delimiter() == Delimiter::Brace && !is_punct(tokens.get(position + 1), ">,") => {
            Some((&tokens[..position], body.stream()))
        }
        _ => None,
    });
    body.unwrap_or_default()
}

fn statement(tokens: &[TokenTree]) -> &[TokenTree] {
    tokens.split(|token| is_punct(Some(token), ";")).next().unwrap_or_default()
}

fn last_name(ty: &Type) -> String {
    if let Type::Path(path) = ty { path_end(&path.path).1.unraw().to_string() } else { String::new() }
}

fn word(token: Option<&TokenTree>) -> Option<String> {
    if let Some(TokenTree::Ident(name)) = token { Some(name.unraw().to_string()) } else { None }
}

fn is_word(token: &TokenTree, keyword: &str) -> bool {
    matches!(token, TokenTree::Ident(name) if name == keyword)
}

fn is_punct(token: Option<&TokenTree>, any_of: &str) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if any_of.contains(punct.as_char()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rival_is_a_trait_method_that_lookup_may_reach_first() {
        let helper = "struct A; struct B; impl A { fn len(&self) {} }";
        for (source, is_rival) in [
            ("impl T for A { fn len(&self) {} }", false),
            ("impl T for A { fn len(self) {} }", true),
            ("impl T for &A { fn len(&self) {} }", true),
            ("impl T for B { fn len(self) {} }", false),
            ("impl T for u8 { fn len() {} }", false),
            ("impl<const N: usize> T<{ N }> for [u8; N] { fn len(&self) {} }", true),
            ("trait T { fn len(mut self) {} } impl T for A {}", true),
            ("trait T { fn len(self) {} } impl T for B {}", false),
            ("trait T { fn len(&self); }", true),
            ("macro_rules! m { ($t:ty) => { impl T for $t { fn len(&self) {} } } }", true),
        ] {
            assert_eq!(File::of(&format!("{helper} {source}")).rivals.contains("len"), is_rival, "{source}");
        }
    }

    #[test]
    fn an_unmarked_method_is_of_a_marked_type_and_in_no_marked_block() {
        for (source, is_unmarked) in [
            ("#[protocol] struct A; impl A", true),
            ("#[statepack::protocol] #[derive(Ord)] pub(crate) enum A {} impl A", true),
            ("#[protocol] pub struct A; #[doc = \"Helpers of the protocol.\"] impl A", true),
            ("#[protocol] struct A; #[protocol(branch_free)] impl A", false),
            ("#[protocol] struct B; pub struct A; impl A", false),
        ] {
            let file = File::of(&format!("{source} {{ fn front(&self) {{}} }}"));
            assert_eq!(file.has_unmarked_method("front"), is_unmarked, "{source}");
        }
    }

    #[test]
    fn a_private_import_counts_only_in_a_module_that_holds_a_model() {
        let file = File::of(
            "mod tests { use a::assert_eq; pub(crate) use a::panic; } mod m { use a::assert; #[protocol] struct S; }",
        );
        assert_eq!(file.imports, ["panic", "assert"].map(String::from).into());
    }

    #[test]
    fn every_import_and_declaration_may_hide_a_type_of_std() {
        let file =
            File::of("use std::{fmt::Debug, *}; use statepack::*; struct String; mod tests { use a::{b::Vec}; }");
        assert_eq!(file.of_std, ["std", "fmt", "Debug"].map(String::from).into());
        assert_eq!(file.foreign, ["statepack", "String", "tests", "a", "b", "Vec"].map(String::from).into());
        assert!(!file.has_foreign_glob && File::of("mod tests { use a::{b::*}; }").has_foreign_glob);
    }

    #[test]
    fn imports_from_std_count_only_under_another_name() {
        let file = File::of("use std::{panic, assert_ne as assert_eq}; use other::{deep::{matches}, assert, *};");
        assert_eq!(file.imports, ["assert_eq", "matches", "assert"].map(String::from).into());
    }
}
