//! What downloads from the web and from registries share.

use std::error::Error;
use std::pin::pin;
use std::time::Duration;

use anyhow::{anyhow, ensure};
use bytes::Bytes;
use bytesize::ByteSize;
use futures_util::{Stream, StreamExt};

use crate::package::MAX_PACK_BYTES;
use crate::tls;

pub const USER_AGENT: &str = concat!("prompthost/", env!("CARGO_PKG_VERSION"));
/// How long a server may stay silent.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Is told the bytes received so far, and how many there will be if that is known.
pub type Progress<'a> = &'a mut dyn FnMut(u64, Option<u64>);

/// Collects a download, up to the size that a pack may have.
pub async fn receive<E>(
    chunks: impl Stream<Item = Result<Bytes, E>>,
    total: Option<u64>,
    progress: Progress<'_>,
) -> anyhow::Result<Vec<u8>> {
    let too_large = || format!("it is larger than {}, the limit for a pack", ByteSize(MAX_PACK_BYTES));
    ensure!(total.is_none_or(|total| total <= MAX_PACK_BYTES), too_large());
    let (mut chunks, mut bytes) = (pin!(chunks), Vec::new());
    while let Some(chunk) = chunks.next().await {
        let received = bytes.len() as u64;
        let chunk = chunk.map_err(|_| match total {
            Some(total) if received >= total => {
                anyhow!(
                    "the download does not match its digest, so it was changed on the server or on the way"
                )
            }
            _ => anyhow!("the download was cut short after {}; try again", ByteSize(received)),
        })?;
        ensure!(received + chunk.len() as u64 <= MAX_PACK_BYTES, too_large());
        bytes.extend_from_slice(&chunk);
        progress(bytes.len() as u64, total);
    }
    Ok(bytes)
}

/// Why a request got no answer.
pub fn explain(error: &reqwest::Error) -> anyhow::Error {
    let causes = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    match tls::fault(error) {
        Some(fault) => anyhow!(
            "the server cannot be verified: {fault}; check the address, or name your own CA in `SSL_CERT_FILE`"
        ),
        None if error.is_timeout() => anyhow!("the server did not answer in time; try again"),
        None if error.is_connect() => {
            anyhow!("the server cannot be reached ({cause}); check the address and the network")
        }
        None => anyhow!(cause),
    }
}
