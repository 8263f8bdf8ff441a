//! The lists of prompts and resources. Several clients read the first page only, so there is just one.

use rmcp::ErrorData;
use rmcp::model::{ListPromptsResult, ListResourcesResult, PaginatedRequestParams, Resource};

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

pub fn resources(catalog: &Catalog) -> ListResourcesResult {
    let resources = catalog.resources().filter_map(|(entry, path)| {
        let bytes = resources::bytes(entry, path)?;
        let resource = Resource::new(resources::uri(entry, path), format!("{}/{path}", entry.name));
        Some(resource.with_mime_type(resources::mime_type_of(path, bytes)).with_size(bytes.len() as u64))
    });
    ListResourcesResult::with_all_items(resources.collect())
}
