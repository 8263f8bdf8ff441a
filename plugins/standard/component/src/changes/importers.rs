//! The imports that a rename may have broken.

use std::collections::BTreeSet;

use prompthost_sdk::format::{escape_regex, one_line};
use prompthost_sdk::wit::files::{Found, Query};
use prompthost_sdk::wit::git::Change;
use prompthost_sdk::fence_as;

use crate::outline;
use crate::project::related::{imports, is_distinctive, may_import};
use crate::project::{self, Paragraphs, Project, module_name, split};

const MAX_RENAMES: usize = 30;
const MAX_MATCHES: u32 = 2000;
const MAX_LINES: usize = 30;

/// Adds the imports that the diff has not `added`, and that still name a file as it was called.
pub fn add_to(context: &mut Paragraphs, project: &Project, changes: &[Change], added: &BTreeSet<&str>) {
    let old_paths: Vec<_> = changes.iter().filter_map(former_module).take(MAX_RENAMES).collect();
    if old_paths.is_empty() || project.is_late() || project.is_huge() {
        return;
    }
    let pattern = old_paths.iter().map(|path| escape_regex(module_name(path))).collect::<Vec<_>>().join("|");
    let mut found =
        project.search(&Query { is_regex: true, whole_word: true, ..project::query(&pattern, MAX_MATCHES) });
    found.retain(|it| {
        let has_moved = changes.iter().any(|change| change.path == it.path && change.old_path.is_some());
        outline::is_code(&it.path)
            && !has_moved
            && !added.contains(it.text.as_str())
            && old_paths.iter().any(|path| means(it, path))
    });
    if found.is_empty() {
        return;
    }
    let line = |it: &Found| format!("{}:{}:{}\n", one_line(&it.path), it.line, it.text);
    let lines: String = found.iter().take(MAX_LINES).map(line).collect();
    let more = found.len().saturating_sub(MAX_LINES);
    let more = if more > 0 { format!(" ({more} more not shown)") } else { String::new() };
    context.add(format!(
        "These unchanged imports have the name of a file that was renamed or moved{more}:\n\n{}",
        fence_as(&lines, "")
    ));
}

/// The old path of a file that has to be imported in another way now. Go imports only folders.
fn former_module(change: &Change) -> Option<&str> {
    let old = change.old_path.as_deref().filter(|old| outline::is_code(old) && !old.ends_with(".go"))?;
    (split(old).0 != split(&change.path).0 || module_name(old) != module_name(&change.path)).then_some(old)
}

/// Many a folder has its `utils`, so for such a name the import must be in that folder or name it.
fn means(found: &Found, path: &str) -> bool {
    let folder = split(path).0;
    let is_near = || {
        folder.is_empty()
            || found.path.starts_with(&format!("{folder}/"))
            || outline::names(&found.text).any(|name| name == split(folder).1)
    };
    may_import(&found.text) && imports(&found.text, path) && (is_distinctive(module_name(path)) || is_near())
}
