//! Doc comments as descriptions.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, ExprLit, Lit};

/// A doc comment's text, with each paragraph on one line.
pub fn description(attributes: &[Attribute]) -> Option<String> {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
        _ => None,
    };
    let lines: Vec<_> = attributes.iter().filter(|it| it.path().is_ident("doc")).filter_map(line).collect();
    let paragraphs: Vec<_> =
        lines.split(String::is_empty).filter(|it| !it.is_empty()).map(|it| it.join(" ")).collect();
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))
}

/// An expression for an `Option` of a string.
pub fn optional(text: Option<impl ToTokens>) -> TokenStream {
    match text {
        Some(text) => quote!(::std::option::Option::Some(#text.into())),
        None => quote!(::std::option::Option::None),
    }
}
