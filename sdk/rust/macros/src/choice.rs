//! `#[derive(Choice)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, ItemEnum, LitStr, Result, Variant};

pub fn expand(item: &ItemEnum) -> Result<TokenStream> {
    let choice = &item.ident;
    let variants: Vec<_> = item.variants.iter().map(|variant| &variant.ident).collect();
    let names = item.variants.iter().map(name_of).collect::<Result<Vec<_>>>()?;
    let rule = format!("one of {}", names.join(", "));
    Ok(quote! {
        impl ::prompthost_sdk::FromArgument for #choice {
            fn parse(text: &str) -> ::std::result::Result<Self, ::std::string::String> {
                match text {
                    #(#names => Ok(Self::#variants),)*
                    _ => Err(#rule.into()),
                }
            }

            fn declare(argument: &mut ::prompthost_sdk::wit::types::Argument) {
                argument.choices = vec![#(#names.into()),*];
            }
        }

        impl ::std::fmt::Display for #choice {
            fn fmt(&self, formatter: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                formatter.pad(match self {
                    #(Self::#variants => #names,)*
                })
            }
        }
    })
}

fn name_of(variant: &Variant) -> Result<String> {
    if !variant.fields.is_empty() {
        return Err(Error::new_spanned(&variant.fields, "a choice is only a name, so it cannot have fields"));
    }
    let mut name = String::new();
    let mut previous = 'A';
    for letter in variant.ident.to_string().chars() {
        if letter.is_uppercase() && !previous.is_uppercase() {
            name.push('-');
        }
        name.extend(letter.to_lowercase());
        previous = letter;
    }
    for attribute in variant.attrs.iter().filter(|it| it.path().is_ident("choice")) {
        attribute.parse_nested_meta(|option| {
            if !option.path.is_ident("name") {
                return Err(option.error("expected `name`"));
            }
            name = option.value()?.parse::<LitStr>()?.value();
            Ok(())
        })?;
    }
    Ok(name)
}
