//! Who may reach the server: Host, Origin and bearer token.

use std::net::IpAddr;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::{Options, probe};
use crate::digest::Digest;
use crate::server::peer::User;
use crate::storage;
use crate::text::{self, quote};

const TOKEN_VARIABLE: &str = "PROMPTHOST_TOKEN";

/// Marks a health probe that came without a token to a server that has some.
#[derive(Clone)]
pub struct Anonymous;

pub struct Guard {
    options: Options,
    /// As digests, so that comparing them takes the same time whatever their length.
    tokens: Vec<(Digest, User)>,
}

impl Guard {
    pub fn new(options: Options, is_loopback: bool) -> anyhow::Result<Self> {
        let mut tokens = options.token_file.as_deref().map(read_tokens).transpose()?.unwrap_or_default();
        if let Some(token) = std::env::var_os(TOKEN_VARIABLE) {
            let token = token.to_str().map(str::trim).filter(|token| !token.is_empty());
            let token =
                token.with_context(|| format!("{TOKEN_VARIABLE} is empty; give it a token, or unset it"))?;
            tokens.push((Digest::of(token), User("default".into())));
        }
        ensure!(
            is_loopback || !tokens.is_empty(),
            "other machines can reach this address, so it needs a bearer token; set {TOKEN_VARIABLE} or --token-file"
        );
        Ok(Self { options, tokens })
    }

    /// The answer for a request that may not pass. One that may is marked with its user.
    pub fn refusal<B>(&self, request: &mut Request<B>) -> Option<Response> {
        let value =
            |name: HeaderName| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = value(header::HOST).unwrap_or_default();
        if !self.is_own_host(host) {
            let cure = "if clients reach it by that name, start it with --allow-host NAME";
            return Some(
                (StatusCode::FORBIDDEN, format!("the Host {} is not this server's; {cure}\n", quote(host)))
                    .into_response(),
            );
        }
        if let Some(origin) = value(header::ORIGIN).filter(|origin| !self.accepts_origin(origin, host)) {
            let cure = "to accept it, start the server with --allow-origin ORIGIN";
            return Some(
                (StatusCode::FORBIDDEN, format!("the Origin {} is refused; {cure}\n", quote(origin)))
                    .into_response(),
            );
        }
        if self.tokens.is_empty() {
            return None;
        }
        let authorization = value(header::AUTHORIZATION);
        if let Some(user) = authorization.and_then(|value| self.user_of(value)) {
            request.extensions_mut().insert(user);
        } else if authorization.is_none() && request.uri().path() == probe::PATH {
            request.extensions_mut().insert(Anonymous);
        } else {
            let challenge = if authorization.is_some() { "Bearer error=\"invalid_token\"" } else { "Bearer" };
            let cure = "send a valid token as `Authorization: Bearer TOKEN`\n";
            return Some(
                (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, challenge)], cure).into_response(),
            );
        }
        None
    }

    /// DNS rebinding needs a name, so an address is always fine.
    fn is_own_host(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host();
        let is_named =
            |allowed: &str| allowed.eq_ignore_ascii_case(name) || allowed.eq_ignore_ascii_case(host);
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || is_named("localhost")
            || self.options.allow_host.iter().any(|allowed| is_named(allowed))
    }

    fn accepts_origin(&self, origin: &str, host: &str) -> bool {
        origin.split_once("://").is_some_and(|(_, authority)| authority.eq_ignore_ascii_case(host))
            || self
                .options
                .allow_origin
                .iter()
                .any(|allowed| allowed.trim_end_matches('/').eq_ignore_ascii_case(origin))
    }

    fn user_of(&self, authorization: &str) -> Option<User> {
        let (_, token) =
            authorization.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))?;
        let given = Digest::of(token.trim());
        self.tokens
            .iter()
            .find(|(token, _)| token.as_bytes().ct_eq(given.as_bytes()).into())
            .map(|(_, user)| user.clone())
    }
}

fn read_tokens(path: &Path) -> anyhow::Result<Vec<(Digest, User)>> {
    let name = path.display().to_string();
    let bytes = storage::read(path, 1 << 20).with_context(|| format!("cannot read the token file {name}"))?;
    let mut tokens = Vec::new();
    let text = text::decode(&name, &bytes).map_err(|it| anyhow::anyhow!(it.message))?.replace("\r\n", "\n");
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        match line.split_whitespace().take_while(|word| !word.starts_with('#')).collect::<Vec<_>>()[..] {
            [] => {}
            [user, token] => tokens.push((Digest::of(token), User(user.into()))),
            _ => bail!("{name}, line {number}: expected a name, a space and a token"),
        }
    }
    ensure!(!tokens.is_empty(), "{name} holds no token; write one `NAME TOKEN` on each line");
    Ok(tokens)
}
