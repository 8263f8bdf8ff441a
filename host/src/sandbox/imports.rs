//! The functions that guests import: each finds its capability, calls it, and notes the access.

use wasmtime::component::Resource;

use super::state::{Exceeded, State};
use crate::arguments::Values;
use crate::capabilities::assets::Look;
use crate::capabilities::files::Folder;
use crate::capabilities::git::Repository;
use crate::capabilities::handle::{DatabaseHandle, EndpointHandle, FolderHandle, Handle, RepositoryHandle};
use crate::capabilities::http::Endpoint;
use crate::capabilities::{Capability, Deadline};
use crate::contract::{Argument, Error, Result, assets, client, database, files, git, http, log, settings};
use crate::text;

const MAX_NAME_BYTES: usize = 16 << 10;
const MAX_OBSERVATIONS: usize = 10_000;
const MAX_OBSERVED_BYTES: usize = 2 << 20;
const MAX_HTTP_REQUESTS: u32 = 200;

/// The outer error stops the guest; the inner one is the guest's to handle.
type Answer<T> = wasmtime::Result<Result<T>>;

fn bounded(name: &str) -> wasmtime::Result<()> {
    if name.len() > MAX_NAME_BYTES {
        return Err(
            Exceeded("it passed the host a path or name that is over the limit of 16 KiB".into()).into()
        );
    }
    Ok(())
}

impl State {
    fn look(&mut self, look: impl FnOnce(String) -> Look, path: &str) -> wasmtime::Result<()> {
        bounded(path)?;
        if !self.observes_assets {
            return Ok(());
        }
        let observed = &mut self.trace.observed;
        let before = observed.count();
        observed.note(look(path.into()), &self.assets);
        self.observed_bytes += (observed.count() - before) * path.len();
        if observed.count() > MAX_OBSERVATIONS || self.observed_bytes > MAX_OBSERVED_BYTES {
            let message = format!("it looked at more than {MAX_OBSERVATIONS} files, or 2 MiB of paths");
            return Err(Exceeded(message).into());
        }
        Ok(())
    }

    /// The host copies an asset before the guest has to make room for it, so its size is checked first.
    fn asset(&mut self, path: &str) -> Answer<&[u8]> {
        self.look(Look::Read, path)?;
        let bytes = self.assets.read(path).map(|bytes| &bytes[..]);
        self.check_memory(bytes.as_ref().map_or(0, |bytes| bytes.len() as u64))?;
        Ok(bytes)
    }

    fn hand_out<T: Send + 'static>(
        &mut self,
        capability: Capability,
        label: String,
        granted: Result<T>,
    ) -> Answer<Resource<Handle<T>>> {
        match granted {
            Ok(granted) => Ok(Ok(self.handles.push(Handle { label, granted })?)),
            Err(error) => {
                let failed = Err(error);
                self.trace.note(capability, &label, "", &failed);
                Ok(failed)
            }
        }
    }

    /// Runs `call` on what `handle` stands for, and notes the access to `target`.
    async fn using<T: Clone + 'static, R, F: Future<Output = Result<R>>>(
        &mut self,
        capability: Capability,
        handle: Resource<Handle<T>>,
        target: String,
        call: impl FnOnce(T, String, Deadline) -> F,
    ) -> Answer<R> {
        bounded(&target)?;
        let granted = self.handles.get(&handle)?.granted.clone();
        let result = call(granted, target.clone(), self.deadline.clone()).await;
        self.trace.note(capability, &self.handles.get(&handle)?.label, &target, &result);
        Ok(result)
    }

    /// Like [`Self::using`], for a call that blocks its thread.
    async fn blocking<T: Clone + Send + 'static, R: Send + 'static>(
        &mut self,
        capability: Capability,
        handle: Resource<Handle<T>>,
        target: String,
        call: impl FnOnce(&T, &str, &Deadline) -> Result<R> + Send + 'static,
    ) -> Answer<R> {
        self.using(capability, handle, target, |granted, target, deadline| async move {
            deadline.blocking(move |deadline| call(&granted, &target, deadline)).await
        })
        .await
    }

    fn release<T: 'static>(&mut self, handle: Resource<T>) -> wasmtime::Result<()> {
        Ok(self.handles.delete(handle).map(drop)?)
    }
}

impl crate::contract::Host for State {}

impl assets::Host for State {
    fn read(&mut self, path: String) -> Answer<Vec<u8>> {
        Ok(self.asset(&path)?.map(<[u8]>::to_vec))
    }

    fn read_text(&mut self, path: String) -> Answer<String> {
        Ok(self.asset(&path)?.and_then(|bytes| text::decode(&path, bytes)).map(String::from))
    }

    fn paths(&mut self, prefix: String) -> wasmtime::Result<Vec<String>> {
        self.look(Look::Paths, &prefix)?;
        Ok(self.assets.paths(&prefix).map(String::from).collect())
    }
}

impl settings::Host for State {
    fn get(&mut self, key: String) -> wasmtime::Result<Option<String>> {
        bounded(&key)?;
        Ok(self.tenant.settings.get(&key).cloned())
    }
}

impl log::Host for State {
    fn write(&mut self, level: log::Level, message: String) -> wasmtime::Result<()> {
        self.log.write(&self.tenant, level, &message)
    }
}

impl client::Host for State {
    fn ask_user(&mut self, key: String, message: String, fields: Vec<Argument>) -> Answer<Option<Values>> {
        Ok(self.conversation.ask_user(key, message, fields))
    }

    fn ask_model(&mut self, key: String, prompt: String, max_tokens: u32) -> Answer<String> {
        let granted = self.tenant.grants.require_sampling();
        self.trace.note(Capability::Sampling, "", "", &granted);
        Ok(granted.and_then(|()| self.conversation.ask_model(key, prompt, max_tokens)))
    }
}

impl files::Host for State {
    async fn open(&mut self, label: String) -> Answer<Resource<FolderHandle>> {
        let folder = self.tenant.grants.folder(&label, &mut self.conversation);
        self.hand_out(Capability::Files, label, folder)
    }
}

/// A small file is read where the call is, as that is quicker than waking another thread.
async fn read_file<R: Send + 'static>(
    state: &mut State,
    folder: Resource<FolderHandle>,
    path: String,
    convert: fn(&str, Vec<u8>) -> Result<R>,
) -> Answer<R> {
    let read = |folder: Folder, path: String, deadline: Deadline| async move {
        match folder.read_small(&path)? {
            Some(bytes) => convert(&path, bytes),
            None => deadline.blocking(move |_| convert(&path, folder.read(&path)?)).await,
        }
    };
    state.using(Capability::Files, folder, path, read).await
}

impl files::HostFolder for State {
    async fn read(&mut self, folder: Resource<FolderHandle>, path: String) -> Answer<Vec<u8>> {
        read_file(self, folder, path, |_, bytes| Ok(bytes)).await
    }

    async fn read_text(&mut self, folder: Resource<FolderHandle>, path: String) -> Answer<String> {
        read_file(self, folder, path, |path, bytes| text::decode(path, &bytes).map(String::from)).await
    }

    async fn stat(&mut self, folder: Resource<FolderHandle>, path: String) -> Answer<files::Entry> {
        bounded(&path)?;
        let folder = self.handles.get(&folder)?;
        let entry = folder.granted.stat(&path);
        if entry.is_err() {
            self.trace.note(Capability::Files, &folder.label, &path, &entry);
        }
        Ok(entry)
    }

    async fn children(&mut self, folder: Resource<FolderHandle>, path: String) -> Answer<files::Listing> {
        self.blocking(Capability::Files, folder, path, Folder::children).await
    }

    async fn walk(
        &mut self,
        folder: Resource<FolderHandle>,
        path: String,
        depth: u32,
        limit: u32,
    ) -> Answer<files::Listing> {
        self.blocking(Capability::Files, folder, path, move |it, path, time| {
            it.walk(path, depth, limit, time)
        })
        .await
    }

    async fn glob(
        &mut self,
        folder: Resource<FolderHandle>,
        pattern: String,
        limit: u32,
    ) -> Answer<files::Listing> {
        self.blocking(Capability::Files, folder, pattern, move |it, pattern, time| {
            it.glob(pattern, limit, time)
        })
        .await
    }

    async fn drop(&mut self, folder: Resource<FolderHandle>) -> wasmtime::Result<()> {
        self.release(folder)
    }
}

impl database::Host for State {
    async fn open(&mut self, label: String) -> Answer<Resource<DatabaseHandle>> {
        let database = self.tenant.grants.database(&label);
        self.hand_out(Capability::Database, label, database)
    }
}

type Parameters = Vec<Option<String>>;

impl database::HostConnection for State {
    async fn dialect(&mut self, db: Resource<DatabaseHandle>) -> wasmtime::Result<String> {
        Ok(self.handles.get(&db)?.granted.dialect().into())
    }

    async fn tables(&mut self, db: Resource<DatabaseHandle>) -> Answer<Vec<database::Table>> {
        self.using(
            Capability::Database,
            db,
            String::new(),
            |db, _, time| async move { db.tables(&time).await },
        )
        .await
    }

    async fn columns(
        &mut self,
        db: Resource<DatabaseHandle>,
        table: String,
    ) -> Answer<Vec<database::Column>> {
        self.using(Capability::Database, db, table, |db, table, time| async move {
            db.columns(table, &time).await
        })
        .await
    }

    async fn count(&mut self, db: Resource<DatabaseHandle>, table: String) -> Answer<database::RowCount> {
        self.using(
            Capability::Database,
            db,
            table,
            |db, table, time| async move { db.count(table, &time).await },
        )
        .await
    }

    async fn sample(
        &mut self,
        db: Resource<DatabaseHandle>,
        table: String,
        limit: u32,
    ) -> Answer<database::Rows> {
        self.using(Capability::Database, db, table, |db, table, time| async move {
            db.sample(table, limit, &time).await
        })
        .await
    }

    async fn query(
        &mut self,
        db: Resource<DatabaseHandle>,
        name: String,
        values: Parameters,
    ) -> Answer<database::Rows> {
        self.using(Capability::Database, db, name, |db, name, time| async move {
            db.query(name, values, &time).await
        })
        .await
    }

    async fn select(
        &mut self,
        db: Resource<DatabaseHandle>,
        sql: String,
        values: Parameters,
    ) -> Answer<database::Rows> {
        self.using(Capability::Database, db, "(sql)".into(), |db, _, time| async move {
            db.select(sql, values, &time).await
        })
        .await
    }

    async fn drop(&mut self, db: Resource<DatabaseHandle>) -> wasmtime::Result<()> {
        self.release(db)
    }
}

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
