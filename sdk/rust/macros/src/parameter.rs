//! One parameter of a `#[prompt]` function.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Error, Expr, FnArg, Pat, Result, Type};

use crate::docs::{description, optional};

pub struct Parameter {
    pub name: String,
    pub completer: Option<Expr>,
    rust_type: Type,
    /// Statements that change `__argument`.
    edits: Vec<TokenStream>,
}

impl Parameter {
    /// Reads a parameter, and takes away the attributes that Rust does not allow on it.
    pub fn take(input: &mut FnArg) -> Result<Self> {
        let FnArg::Typed(input) = input else {
            return Err(Error::new_spanned(input, "a prompt cannot take `self`; make it a free function"));
        };
        let Pat::Ident(pattern) = &*input.pat else {
            return Err(Error::new_spanned(&input.pat, "this names an argument, so it must be a plain name"));
        };
        let description = optional(description(&input.attrs));
        let mut parameter = Self {
            name: pattern.ident.unraw().to_string(),
            completer: None,
            rust_type: (*input.ty).clone(),
            edits: vec![quote!(__argument.description = #description;)],
        };
        for attribute in input.attrs.iter().filter(|it| it.path().is_ident("arg")) {
            attribute.parse_nested_meta(|option| parameter.apply(&option))?;
        }
        input.attrs.retain(|it| !it.path().is_ident("arg") && !it.path().is_ident("doc"));
        Ok(parameter)
    }

    fn apply(&mut self, option: &ParseNestedMeta) -> Result<()> {
        let key = option.path.require_ident()?.to_string();
        let value: Expr = option.value()?.parse()?;
        let text = quote!(::std::string::ToString::to_string(&#value));
        let completion = quote!(__argument.completion = ::prompthost_sdk::wit::types::Completion);
        self.edits.push(match key.as_str() {
            "title" => quote!(__argument.title = Some(#text);),
            "default" => quote!(__argument.default = Some(#text); __argument.required = false;),
            "paths" => quote!(#completion::Paths(#text);),
            "tables" => quote!(#completion::Tables(#text);),
            "complete" => {
                self.completer = Some(value);
                quote!(#completion::Pack;)
            }
            _ => return Err(option.error("expected `default`, `title`, `complete`, `paths` or `tables`")),
        });
        Ok(())
    }

    /// A block that adds this argument to `__prompt`.
    pub fn declaration(&self) -> TokenStream {
        let Self { name, rust_type, edits, .. } = self;
        quote!({
            let mut __argument = ::prompthost_sdk::field::<#rust_type>(#name);
            #(#edits)*
            ::prompthost_sdk::declared::add_argument::<#rust_type>(__prompt, __argument);
        })
    }
}
