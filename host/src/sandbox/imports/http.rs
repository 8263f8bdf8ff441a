//! `http`

use wasmtime::component::Resource;

use super::{Answer, State, bounded};
use crate::arguments::Values;
use crate::capabilities::Capability;
use crate::capabilities::handle::EndpointHandle;
use crate::capabilities::http::Endpoint;
use crate::contract::{Error, http};

const MAX_HTTP_REQUESTS: u32 = 200;

impl http::Host for State {
    async fn open(&mut self, label: String) -> Answer<Resource<EndpointHandle>> {
        let endpoint = self.tenant.grants.endpoint(&label);
        self.hand_out(Capability::Http, label, endpoint)
    }

    async fn locate(&mut self, url: String) -> Answer<http::Location> {
        bounded(&url)?;
        Ok(self.tenant.grants.locate(&url))
    }
}

impl http::HostEndpoint for State {
    async fn get(
        &mut self,
        endpoint: Resource<EndpointHandle>,
        path: String,
        query: Values,
        accept: Option<String>,
    ) -> Answer<http::Response> {
        self.http_requests = self.http_requests.saturating_add(1);
        if self.http_requests > MAX_HTTP_REQUESTS {
            return Ok(Err(Error::failed(format!(
                "one render may make {MAX_HTTP_REQUESTS} HTTP requests at most"
            ))));
        }
        let get =
            |endpoint: Endpoint, path, time| async move { endpoint.get(path, query, accept, &time).await };
        self.using(Capability::Http, endpoint, path, get).await
    }

    async fn drop(&mut self, endpoint: Resource<EndpointHandle>) -> wasmtime::Result<()> {
        self.release(endpoint)
    }
}
