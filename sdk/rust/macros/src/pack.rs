//! `pack!`: the contract's exports, over a list of prompts.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Path, Result, Token};

use crate::prompt::constant_for;

pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let mut paths = Punctuated::<Path, Token![,]>::parse_terminated.parse2(input)?;
    for last in paths.iter_mut().filter_map(|path| path.segments.last_mut()) {
        last.ident = constant_for(&last.ident);
    }
    Ok(quote! {
        /// The prompts of this crate, as the host calls them.
        pub struct Pack;

        const _: () = {
            use ::prompthost_sdk::{
                Arguments as __Arguments, Result as __Result, declared as __declared, wit::types as __types,
            };

            const __PROMPTS: &[__declared::Declared] = &[#paths];

            impl ::prompthost_sdk::Guest for Pack {
                fn describe() -> __types::Manifest {
                    __types::Manifest {
                        name: env!("CARGO_PKG_NAME").into(),
                        version: env!("CARGO_PKG_VERSION").into(),
                        description: env!("CARGO_PKG_DESCRIPTION").into(),
                        prompts: __declared::describe(__PROMPTS),
                        problems: Vec::new(),
                    }
                }

                fn render(
                    prompt: String,
                    arguments: Vec<(String, String)>,
                    _prepared: Vec<u8>,
                    token_budget: u32,
                ) -> __Result<__types::Rendering> {
                    __declared::render(__PROMPTS, &prompt, __Arguments(arguments), token_budget)
                }

                fn complete(
                    prompt: String,
                    argument: String,
                    typed: String,
                    others: Vec<(String, String)>,
                    _prepared: Vec<u8>,
                ) -> __Result<Vec<String>> {
                    __declared::complete(__PROMPTS, &prompt, &argument, &typed, __Arguments(others))
                }
            }
        };

        ::prompthost_sdk::export!(Pack);
    })
}
