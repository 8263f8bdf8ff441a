//! `git`

use wasmtime::component::Resource;

use super::{Answer, State};
use crate::capabilities::Capability;
use crate::capabilities::git::Repository;
use crate::capabilities::handle::RepositoryHandle;
use crate::contract::git;

impl git::Host for State {
    async fn open(&mut self) -> Answer<Resource<RepositoryHandle>> {
        let repository = match self.tenant.grants.repository(&mut self.conversation) {
            Ok(open) => self.deadline.blocking(|_| open()).await,
            Err(error) => Err(error),
        };
        self.hand_out(Capability::Git, String::new(), repository)
    }
}

impl git::HostRepository for State {
    async fn status(&mut self, repo: Resource<RepositoryHandle>) -> Answer<git::WorkTree> {
        self.blocking(Capability::Git, repo, "status".into(), |repo, _, time| repo.status(time)).await
    }

    async fn branch(&mut self, repo: Resource<RepositoryHandle>) -> Answer<Option<String>> {
        self.blocking(Capability::Git, repo, "branches".into(), |repo, _, time| repo.branch(time)).await
    }

    async fn branches(&mut self, repo: Resource<RepositoryHandle>) -> Answer<Vec<String>> {
        self.blocking(Capability::Git, repo, "branches".into(), |repo, _, time| repo.branches(time)).await
    }

    async fn default_branch(&mut self, repo: Resource<RepositoryHandle>) -> Answer<Option<String>> {
        self.blocking(Capability::Git, repo, "branches".into(), |repo, _, time| repo.default_branch(time))
            .await
    }

    async fn log(
        &mut self,
        repo: Resource<RepositoryHandle>,
        revision: String,
        excluding: Option<String>,
        limit: u32,
    ) -> Answer<git::History> {
        let log = move |repo: &Repository, _: &str, time: &_| {
            repo.log(&revision, excluding.as_deref(), limit, time)
        };
        self.blocking(Capability::Git, repo, "log".into(), log).await
    }

    async fn diff(&mut self, repo: Resource<RepositoryHandle>, what: git::Comparison) -> Answer<git::Patch> {
        self.blocking(Capability::Git, repo, "diff".into(), |repo, _, time| repo.diff(what, time)).await
    }

    async fn read(
        &mut self,
        repo: Resource<RepositoryHandle>,
        revision: String,
        path: String,
    ) -> Answer<Vec<u8>> {
        self.blocking(Capability::Git, repo, path, move |repo, path, time| repo.read(&revision, path, time))
            .await
    }

    async fn drop(&mut self, repo: Resource<RepositoryHandle>) -> wasmtime::Result<()> {
        self.release(repo)
    }
}
