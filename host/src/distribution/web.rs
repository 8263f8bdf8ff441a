//! Downloads a pack from a URL.

use anyhow::{anyhow, bail};
use reqwest::Client;
use reqwest::redirect::Policy;
use url::Url;

use super::transfer::{self, PATIENCE, Progress, USER_AGENT};
use crate::tls;

const MAX_REDIRECTS: usize = 10;

/// Whether `url` is plain HTTP that stays on this machine.
pub fn is_local_http(url: &Url) -> bool {
    url.scheme() == "http" && url.host_str().is_some_and(tls::is_this_machine)
}

pub async fn download(url: &Url, progress: Progress<'_>) -> anyhow::Result<Vec<u8>> {
    let response = client(url)?.get(url.clone()).send().await.map_err(|error| transfer::explain(&error))?;
    match response.status().as_u16() {
        200 => {}
        401 | 403 => bail!("the server wants a login; download the file yourself, and install that"),
        404 | 410 => bail!("the server has no such file; check the URL"),
        _ => bail!("the server answered {}; check the URL, or try again", response.status()),
    }
    let total = response.content_length();
    transfer::receive(response.bytes_stream(), total, progress).await
}

fn client(url: &Url) -> anyhow::Result<Client> {
    let began_local = is_local_http(url);
    let redirects = Policy::custom(move |attempt| {
        if attempt.previous().len() > MAX_REDIRECTS {
            attempt.error("the server redirects more than 10 times; check the URL")
        } else if attempt.url().scheme() == "https" || (began_local && is_local_http(attempt.url())) {
            attempt.follow()
        } else {
            attempt.error(
                "the server redirects to a URL that is not https://, where anyone could change the pack",
            )
        }
    });
    let trust = match tls::trusting_system() {
        Err(_) if began_local => tls::trusting(rustls::RootCertStore::empty()),
        trust => trust.map_err(|error| anyhow!(error.message))?,
    };
    let builder = Client::builder().tls_backend_preconfigured(trust).user_agent(USER_AGENT);
    let builder = builder.redirect(redirects).connect_timeout(PATIENCE).read_timeout(PATIENCE);
    let builder = if url.host_str().is_some_and(tls::is_this_machine) { builder.no_proxy() } else { builder };
    builder.build().map_err(|error| transfer::explain(&error))
}
