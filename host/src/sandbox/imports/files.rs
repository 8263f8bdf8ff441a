//! `files`

use wasmtime::component::Resource;

use super::{Answer, State, bounded};
use crate::capabilities::files::Folder;
use crate::capabilities::handle::FolderHandle;
use crate::capabilities::{Capability, Deadline};
use crate::contract::{Result, files};
use crate::text;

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
