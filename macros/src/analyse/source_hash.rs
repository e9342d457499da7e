//! A hash of a model's source, by which a checkpoint tells that the model has changed.
//!
//! It covers the `impl` block, and whatever in the same file the block names, directly or not. A macro resolves no
//! names, so anything with a matching name counts. Layout, comments and the order of items do not.

use std::collections::HashSet;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{ImplItem, Item, ItemImpl, Type};
use xxhash_rust::xxh64::xxh64;

use crate::syntax::names::path_end;

/// The hash of a block that is being expanded, from the tokens that the macro was given.
pub fn hash(block: TokenStream) -> u64 {
    // Checkpoints hold the hash of the block as syn prints it, which is without some invisible delimiters.
    let block = syn::parse2::<ItemImpl>(block.clone()).map_or(block, ToTokens::into_token_stream);
    hash_in(block, &crate::syntax::source_file::text())
}

fn hash_in(block: TokenStream, file: &str) -> u64 {
    let mut pending = Vec::new();
    collect(&syn::parse_file(file).map_or(Vec::new(), |file| file.items), &mut pending);
    let defined: HashSet<_> = pending.iter().filter(|it| it.owner.is_none()).filter_map(|it| it.name.clone()).collect();
    let (mut reached, mut named, mut hashes) = (vec![block], HashSet::new(), Vec::new());
    while let Some(tokens) = reached.pop() {
        let mut words = Vec::new();
        spell(tokens, &mut words);
        hashes.push(xxh64(words.join(" ").as_bytes(), 0));
        named.extend(words);
        let is_reached = |it: &mut Definition| {
            it.name.iter().chain(it.owner.iter().filter(|owner| defined.contains(*owner))).all(|it| named.contains(it))
        };
        reached.extend(pending.extract_if(.., is_reached).map(|definition| definition.tokens));
    }
    hashes.sort_unstable();
    hashes.iter().fold(0, |all, one| xxh64(&one.to_le_bytes(), all))
}

/// Code that counts once its name is used, and the type that it belongs to, if that is one of the file's.
struct Definition {
    name: Option<String>,
    owner: Option<String>,
    tokens: TokenStream,
}

fn collect(items: &[Item], found: &mut Vec<Definition>) {
    for item in items {
        let name = match item {
            Item::Const(it) => &it.ident,
            Item::Static(it) => &it.ident,
            Item::Fn(it) => &it.sig.ident,
            Item::Struct(it) => &it.ident,
            Item::Enum(it) => &it.ident,
            Item::Type(it) => &it.ident,
            Item::Macro(syn::ItemMacro { ident: Some(name), .. }) => name,
            Item::Trait(it) => {
                let methods = it.items.iter().filter_map(|member| match member {
                    syn::TraitItem::Fn(method) => Some((method.sig.ident.to_string(), method.to_token_stream())),
                    _ => None,
                });
                found.extend(methods.map(|(name, tokens)| Definition { name: Some(name), owner: None, tokens }));
                continue;
            }
            Item::Impl(it) => {
                collect_members(it, found);
                continue;
            }
            Item::Mod(syn::ItemMod { content: Some((_, inner)), .. }) => {
                collect(inner, found);
                continue;
            }
            _ => continue,
        };
        found.push(Definition { name: Some(name.to_string()), owner: None, tokens: item.to_token_stream() });
    }
}

fn collect_members(block: &ItemImpl, found: &mut Vec<Definition>) {
    let owner = if let Type::Path(ty) = &*block.self_ty { path_end(&ty.path).1.to_string() } else { String::new() };
    for member in &block.items {
        let name = match member {
            ImplItem::Const(it) => &it.ident,
            ImplItem::Fn(it) => &it.sig.ident,
            _ => continue,
        };
        // A trait's method may run unnamed, as an operator does.
        let name = block.trait_.is_none().then(|| name.to_string());
        found.push(Definition { name, owner: Some(owner.clone()), tokens: member.to_token_stream() });
    }
}

/// The tokens as words, less what a formatter or a comment would change.
fn spell(tokens: TokenStream, words: &mut Vec<String>) {
    for token in tokens {
        let TokenTree::Group(group) = token else {
            words.push(token.to_string());
            continue;
        };
        let is_doc = matches!(group.stream().into_iter().next(), Some(TokenTree::Ident(first)) if first == "doc");
        if is_doc && group.delimiter() == Delimiter::Bracket && words.pop_if(|last| last == "#").is_some() {
            continue;
        }
        let (open, close) = match group.delimiter() {
            Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
            Delimiter::Brace => ("{", "}"),
            Delimiter::Bracket => ("[", "]"),
        };
        words.push(open.into());
        spell(group.stream(), words);
        words.pop_if(|last| last == ",");
        words.push(close.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCK: &str =
        "impl Model { #[rule(when = self.n < LIMIT)] fn step(&mut self) { self.n += self.part.size(); } }";
    const FILE: &str = "
        const LIMIT: u8 = BASE + 1;
        mod inner { pub const BASE: u8 = 20; }
        struct Model { n: u8, part: Part }
        struct Part;
        impl Part { fn size(&self) -> u8 { double(3) } fn unused() -> u8 { 40 } }
        impl Add for Part { fn add(self, _: Part) -> u8 { 50 } }
        fn double(n: u8) -> u8 { n * 2 }
        struct Other;
        impl Other { fn size(&self) -> u8 { 60 } }
        fn main() { run(70) }";

    fn hash_after(old: &str, new: &str) -> u64 {
        assert!(BLOCK.contains(old) || FILE.contains(old));
        hash_in(BLOCK.replace(old, new).parse().unwrap(), &FILE.replace(old, new))
    }

    #[test]
    fn a_change_to_anything_that_the_block_can_reach_changes_the_hash() {
        for (old, new) in [
            ("< LIMIT", "<= LIMIT"),
            ("+=", "-="),
            ("+ 1", "+ 2"),
            ("20", "21"),
            ("(3)", "(4)"),
            ("* 2", "* 3"),
            ("50", "51"),
        ] {
            assert_ne!(hash_after(old, new), hash_after("", ""), "{old}");
        }
    }

    #[test]
    fn comments_layout_and_unrelated_code_do_not() {
        let comment = "/// Says more.\n // And more.\n fn";
        for (old, new) in [("fn", comment), ("(3)", "(\n3,\n)"), ("40", "41"), ("60", "61"), ("70", "71")] {
            assert_eq!(hash_after(old, new), hash_after("", ""), "{old}");
        }
    }
}
