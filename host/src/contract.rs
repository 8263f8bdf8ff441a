//! The types of `wit/`, which every layer of the host speaks.

#[allow(missing_docs)]
mod generated {
    wasmtime::component::bindgen!({
        path: "wit",
        world: "engine",
        additional_derives: [serde::Serialize, serde::Deserialize, PartialEq],
        imports: {
            "prompthost:pack/files": async | trappable,
            "prompthost:pack/database": async | trappable,
            "prompthost:pack/git": async | trappable,
            "prompthost:pack/http": async | trappable,
            default: trappable,
        },
        with: {
            "prompthost:pack/files.folder": crate::capabilities::handle::FolderHandle,
            "prompthost:pack/database.connection": crate::capabilities::handle::DatabaseHandle,
            "prompthost:pack/git.repository": crate::capabilities::handle::RepositoryHandle,
            "prompthost:pack/http.endpoint": crate::capabilities::handle::EndpointHandle,
        },
    });
}

pub use generated::Engine as World;
pub use generated::exports::prompthost::pack::prompt_files::Report;
pub use generated::prompthost::pack::types::*;
pub use generated::prompthost::pack::{assets, client, database, files, git, http, log, settings};

/// The result of anything whose failure a pack or a user gets to read.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Argument {
    /// A default makes even a required argument optional for the user.
    pub fn must_be_given(&self) -> bool {
        self.required && self.default.is_none()
    }
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub fn denied(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Denied, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }
}
