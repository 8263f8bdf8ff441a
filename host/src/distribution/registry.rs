//! Packs in OCI registries, in the standard layout for WebAssembly artifacts.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError, OciErrorCode};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use oci_wasm::{WASM_LAYER_MEDIA_TYPE, WasmClient, WasmConfig};

use super::transfer::{self, PATIENCE, Progress, USER_AGENT};
use crate::digest::Digest;
use crate::text::{quote, shorten};
use crate::tls;

/// A registry says nothing while it receives an upload.
const UPLOAD_PATIENCE: Duration = Duration::from_secs(1800);

/// A place in a registry: `oci://HOST/REPOSITORY[:TAG]`.
#[derive(Clone)]
pub struct Artifact(Reference);

impl FromStr for Artifact {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let text = text.strip_prefix("oci://").unwrap_or(text);
        // Without a host, the library would choose a public registry.
        let has_host =
            text.split_once('/').is_some_and(|(host, _)| host.contains(['.', ':']) || host == "localhost");
        let reference = text.parse().ok().filter(|_| has_host);
        reference.map(Self).context("expected oci://HOST/REPOSITORY:TAG, with the repository in lower case")
    }
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "oci://{}", self.0.whole())
    }
}

impl Artifact {
    /// Its host and repository, without the version.
    pub fn repository(&self) -> (&str, &str) {
        (self.0.registry(), self.0.repository())
    }

    /// The digest of the pack that is there now.
    pub async fn digest(&self) -> anyhow::Result<Digest> {
        self.connect(PATIENCE).await?.digest().await
    }

    /// Downloads the pack. A registry keeps files by digest, so it finds a `pinned` one after its tag has moved.
    pub async fn pull(&self, pinned: Option<Digest>, progress: Progress<'_>) -> anyhow::Result<Vec<u8>> {
        let session = self.connect(PATIENCE).await?;
        let blob = async |digest: Digest| {
            session.client.pull_blob_stream(&self.0, format!("sha256:{digest}").as_str()).await
        };
        let mut found = None;
        if let Some(pinned) = pinned {
            found = blob(pinned).await.ok();
        }
        let found = match found {
            Some(found) => found,
            None => blob(session.digest().await?).await.map_err(|error| session.explain(&error))?,
        };
        transfer::receive(found.stream, found.content_length, progress).await
    }

    pub async fn push(&self, pack: Vec<u8>) -> anyhow::Result<()> {
        let (config, layer) = WasmConfig::from_raw_component(pack, None)?;
        let session = self.connect(UPLOAD_PATIENCE).await?;
        let pushed = session.client.push(&self.0, &session.auth, layer, config, None).await;
        pushed.map(drop).map_err(|error| match error.downcast_ref() {
            Some(error) => session.explain(error),
            None => error,
        })
    }

    async fn connect(&self, patience: Duration) -> anyhow::Result<Session<'_>> {
        let registry = self.0.registry();
        let host = registry.split(':').next().unwrap_or(registry);
        let mut config = ClientConfig {
            user_agent: USER_AGENT,
            connect_timeout: Some(PATIENCE),
            read_timeout: Some(patience),
            use_monolithic_push: true,
            ..ClientConfig::default()
        };
        if tls::is_this_machine(host) {
            config.protocol = ClientProtocol::Http;
            // Naming a proxy, and exempting the host from it, is the only way to switch off the system's.
            (config.http_proxy, config.no_proxy) = (Some(format!("http://{registry}")), Some(host.into()));
        }
        tls::install_provider();
        let client = Client::try_from(config).context("the registry's client cannot start")?;
        let (auth, login) = match stored_login(registry) {
            Ok(auth) => (auth, "it refused the one that Docker has stored"),
            Err(why) => (RegistryAuth::Anonymous, why),
        };
        client.store_auth_if_needed(self.0.resolve_registry(), &auth).await;
        Ok(Session { reference: &self.0, client: client.into(), auth, login })
    }
}

fn stored_login(registry: &str) -> Result<RegistryAuth, &'static str> {
    use CredentialRetrievalError::{ConfigNotFound, ConfigReadError, NoCredentialConfigured};
    let key = if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry };
    match docker_credential::get_credential(key) {
        Ok(DockerCredential::UsernamePassword(user, password)) => Ok(RegistryAuth::Basic(user, password)),
        Ok(DockerCredential::IdentityToken(_)) => {
            Err("Docker has an identity token where a password is needed")
        }
        Err(ConfigNotFound | ConfigReadError | NoCredentialConfigured) => Err("Docker has none stored"),
        Err(_) => Err("Docker's credential store gave none"),
    }
}

struct Session<'a> {
    reference: &'a Reference,
    client: WasmClient,
    auth: RegistryAuth,
    /// What to say of the login if the registry wants one.
    login: &'static str,
}

impl Session<'_> {
    async fn digest(&self) -> anyhow::Result<Digest> {
        let manifest =
            tokio::time::timeout(PATIENCE, self.client.pull_image_manifest(self.reference, &self.auth));
        let manifest =
            manifest.await.map_err(|_| anyhow!("the registry did not answer in time; try again"))?;
        let (manifest, _) = manifest.map_err(|error| self.explain(&error))?;
        match &manifest.layers[..] {
            [layer] if layer.media_type == WASM_LAYER_MEDIA_TYPE => {
                layer.digest.parse().map_err(|_| anyhow!("its digest {} is no sha256", quote(&layer.digest)))
            }
            _ => bail!(
                "it is no WebAssembly artifact; check the address, or publish it with `prompthost push`"
            ),
        }
    }

    fn explain(&self, error: &OciDistributionError) -> anyhow::Error {
        use OciDistributionError as Oci;
        use OciErrorCode::{Denied, ManifestUnknown, NameUnknown, NotFound, Unauthorized};
        let status = match error {
            Oci::RequestError(error) => match error.status() {
                Some(status) => status.as_u16(),
                None => return transfer::explain(error),
            },
            Oci::UnauthorizedError { .. } | Oci::AuthenticationFailure(_) => 401,
            Oci::ServerError { code, .. } => *code,
            Oci::RegistryError { envelope, .. } => match envelope.errors.first().map(|error| &error.code) {
                Some(Unauthorized | Denied) => 401,
                Some(ManifestUnknown | NameUnknown | NotFound) => 404,
                _ => 0,
            },
            _ => 0,
        };
        let registry = self.reference.registry();
        match status {
            401 | 403 => {
                anyhow!("the registry wants a login, and {}; run `docker login {registry}`", self.login)
            }
            404 => anyhow!("the registry has no such repository or tag; check the address"),
            _ => anyhow!("the registry failed: {}", shorten(&error.to_string(), 500)),
        }
    }
}
