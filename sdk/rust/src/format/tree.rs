//! A folder's contents as an indented tree.

use super::one_line;
use crate::wit::files::Listing;

/// One entry a line, indented below its folder, with the sizes of files.
pub fn tree(listing: &Listing) -> String {
    // Sorted as plain text, `a.txt` would come between `a` and `a/b`.
    let mut entries: Vec<_> = listing.entries.iter().collect();
    entries.sort_by(|left, right| left.path.split('/').cmp(right.path.split('/')));
    let mut above: Vec<String> = Vec::new();
    let mut lines = Vec::new();
    for entry in entries {
        while above.pop_if(|folder| !entry.path.starts_with(folder.as_str())).is_some() {}
        let indent = "  ".repeat(above.len());
        let name = one_line(&entry.path[above.last().map_or(0, String::len)..]);
        if entry.is_folder {
            lines.push(format!("{indent}{name}/"));
            above.push(format!("{}/", entry.path));
        } else {
            lines.push(format!("{indent}{name} ({})", size(entry.size)));
        }
    }
    if listing.truncated {
        lines.push(format!("[truncated: entries beyond these {} left out]", lines.len()));
    }
    lines.join("\n")
}

/// A number of bytes, such as `512 B` or `1.5 KiB`.
pub fn size(bytes: u64) -> String {
    for (unit, name) in [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")] {
        if bytes >= unit {
            return format!("{}.{} {name}", bytes / unit, bytes % unit * 10 / unit);
        }
    }
    format!("{bytes} B")
}
