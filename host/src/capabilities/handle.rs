//! What a guest's resource handles stand for.

use super::{database, files, git, http};

/// Something granted, with the label under which the guest opened it.
pub struct Handle<T> {
    pub label: String,
    pub granted: T,
}

pub type FolderHandle = Handle<files::Folder>;
pub type DatabaseHandle = Handle<database::Database>;
pub type RepositoryHandle = Handle<git::Repository>;
pub type EndpointHandle = Handle<http::Endpoint>;
