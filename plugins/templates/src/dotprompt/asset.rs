//! Finds the files beside a prompt.

use prompthost_sdk::wit::assets;

use crate::Fault;

/// The asset that `path` names for a prompt in `folder`.
pub fn resolve(folder: &str, path: &str) -> Result<String, String> {
    let start = if path.starts_with('/') { "" } else { folder };
    let mut names = Vec::new();
    for name in start.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." if names.pop().is_none() => return Err(format!("`{path}` is outside the pack")),
            ".." => {}
            _ => names.push(name),
        }
    }
    Ok(names.join("/"))
}

/// The asset that `path` names, or all that is in the folder of that name.
pub fn expand(folder: &str, path: &str) -> Result<Vec<String>, Fault> {
    let top = resolve(folder, path).map_err(Fault::new)?;
    let mut found = assets::paths(&top);
    found.retain(|path| top.is_empty() || matches!(path.as_bytes().get(top.len()), None | Some(b'/')));
    if found.is_empty() {
        let help = "paths start at the prompt's folder, or at the pack's top with `/`";
        return Err(Fault::new(format!("the pack has no file `{top}`")).help(help));
    }
    Ok(found)
}

/// The file of the partial `name`: in `folder`, or in the nearest folder above that has one.
pub fn partial(mut folder: &str, name: &str) -> Option<String> {
    let (below, name) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
    loop {
        let stem = resolve(folder, &format!("{below}_{name}.")).ok()?;
        let found =
            assets::paths(&stem).into_iter().find(|path| path[stem.len()..].eq_ignore_ascii_case("prompt"));
        if found.is_some() || folder.is_empty() {
            return found;
        }
        folder = folder_of(&folder[..folder.len() - 1]);
    }
}

/// Empty, or ending in `/`.
pub fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// Whether `url` has a scheme, and so is no asset's path.
pub fn is_url(url: &str) -> bool {
    url.starts_with("data:") || url.contains("://")
}
