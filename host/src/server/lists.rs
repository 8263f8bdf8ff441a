//! The lists of prompts and resources. Several clients read the first page only, so there is just one.

use std::sync::{Arc, Mutex, Weak};

use rmcp::ErrorData;
use rmcp::model::{ListPromptsResult, ListResourcesResult, PaginatedRequestParams, Resource};
use serde_json::value::RawValue;

use super::wire;
use crate::catalog::Catalog;
use crate::render::fit::Profile;
use crate::render::resources;

pub fn refuse_cursor(request: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match request.and_then(|request| request.cursor) {
        Some(_) => {
            Err(ErrorData::invalid_params("this server gives no cursors; list again without one", None))
        }
        None => Ok(()),
    }
}

pub fn prompts(catalog: &Catalog, profile: Profile) -> ListPromptsResult {
    ListPromptsResult::with_all_items(catalog.listed().map(|entry| wire::prompt(entry, profile)).collect())
}

/// The last list of prompts as JSON, for a transport that can send it as it is.
#[derive(Default)]
pub struct Serialized(Mutex<Option<List>>);

struct List {
    catalog: Weak<Catalog>,
    profile: Profile,
    json: Arc<RawValue>,
}

impl Serialized {
    /// A result without its prompts, which [`Self::prompts`] then has.
    pub fn stand_in(&self, catalog: &Arc<Catalog>, profile: Profile) -> ListPromptsResult {
        let mut last = self.0.lock().unwrap();
        if !last
            .as_ref()
            .is_some_and(|last| last.catalog.as_ptr() == Arc::as_ptr(catalog) && last.profile == profile)
        {
            let json = serde_json::value::to_raw_value(&prompts(catalog, profile).prompts)
                .expect("prompts serialize");
            *last = Some(List { catalog: Arc::downgrade(catalog), profile, json: json.into() });
        }
        ListPromptsResult::with_all_items(Vec::new())
    }

    pub fn prompts(&self) -> Option<Arc<RawValue>> {
        Some(self.0.lock().unwrap().as_ref()?.json.clone())
    }
}

pub fn resources(catalog: &Catalog) -> ListResourcesResult {
    let resources = catalog.resources().filter_map(|(entry, path)| {
        let bytes = resources::bytes(entry, path)?;
        let resource = Resource::new(resources::uri(entry, path), format!("{}/{path}", entry.name));
        Some(resource.with_mime_type(resources::mime_type_of(path, bytes)).with_size(bytes.len() as u64))
    });
    ListResourcesResult::with_all_items(resources.collect())
}
