//! Tells clients when a list has changed, and only then.

use std::sync::Arc;

use rmcp::model::{PromptListChangedNotification, ResourceListChangedNotification, ServerNotification};
use tokio::sync::watch;

use crate::catalog::{Catalog, LiveCatalog};

pub struct Changes {
    catalogs: watch::Receiver<Arc<Catalog>>,
    /// The versions of the menu and of the resources that the client may have seen.
    seen: (u64, u64),
}

impl Changes {
    /// From the catalog that a first list would show.
    pub async fn from_now(live: &LiveCatalog) -> Self {
        let catalog = live.current().await;
        Self { catalogs: live.versions.clone(), seen: (catalog.menu_version, catalog.resources_version) }
    }

    pub async fn next(&mut self) -> Option<ServerNotification> {
        let seen = &mut self.seen;
        let catalog =
            self.catalogs.wait_for(|it| (it.menu_version, it.resources_version) != *seen).await.ok()?;
        if std::mem::replace(&mut seen.0, catalog.menu_version) != catalog.menu_version {
            return Some(PromptListChangedNotification::default().into());
        }
        seen.1 = catalog.resources_version;
        Some(ResourceListChangedNotification::default().into())
    }
}
