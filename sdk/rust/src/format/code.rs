//! Code fences, and what a file's name says about its contents.

use super::fence_for;
use super::mime::{binary_type, by_suffix, text_type};

/// What goes before and after `text` to make it a code block. `language` may be empty.
pub fn fence_parts(text: &str, language: &str) -> (String, String) {
    let ticks = fence_for(text);
    let language = language.replace(|it: char| it == '`' || it.is_whitespace(), "");
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    (format!("{ticks}{language}\n"), format!("{line_end}{ticks}"))
}

/// `text` as a code block. Put it at the start of a line.
pub fn fence(text: &str) -> String {
    fence_as(text, "")
}

/// `text` as a code block in a language.
pub fn fence_as(text: &str, language: &str) -> String {
    let (opening, closing) = fence_parts(text, language);
    [&opening, text, &closing].concat()
}

/// The language of a file, as fences name it; empty if it is unknown.
pub fn language_of(path: &str) -> &'static str {
    const LANGUAGES: &str = "bash:sh,bash,zsh c:c,h clojure:clj,cljs cmake:cmake cpp:cc,cpp,cxx,hh,hpp \
        csharp:cs css:css csv:csv dart:dart diff:diff,patch dockerfile:dockerfile,containerfile \
        elixir:ex,exs erlang:erl fsharp:fs go:go graphql:graphql,gql groovy:groovy,gradle haskell:hs \
        hcl:hcl,tf html:html,htm ini:ini,cfg java:java javascript:js,mjs,cjs json:json,jsonc jsx:jsx \
        julia:jl kotlin:kt,kts lua:lua makefile:makefile,mk markdown:md,markdown nix:nix ocaml:ml,mli \
        perl:pl,pm php:php powershell:ps1 protobuf:proto python:py,pyi r:r ruby:rb,gemfile,rakefile \
        rust:rs scala:scala scss:scss sql:sql svelte:svelte swift:swift toml:toml tsx:tsx \
        typescript:ts,mts,cts vue:vue wit:wit xml:xml,svg,csproj yaml:yaml,yml zig:zig";
    by_suffix(LANGUAGES, path).unwrap_or_default()
}

/// The MIME type of an image, a sound or a common document, by its name.
pub fn mime_type(path: &str) -> Option<&'static str> {
    text_type(path).or_else(|| binary_type(path))
}
