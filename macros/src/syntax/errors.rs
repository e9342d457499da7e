//! Collects mistakes, so that one compilation reports them all.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Error;

#[derive(Default)]
pub struct Errors(Vec<Error>);

impl Errors {
    /// Reports a mistake, underlining `culprit`.
    pub fn at(&mut self, culprit: impl ToTokens, message: impl Display) {
        self.0.push(Error::new_spanned(culprit, message));
    }

    pub fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    /// The value, or `None` with the error kept.
    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().map(Error::to_compile_error));
    }
}
