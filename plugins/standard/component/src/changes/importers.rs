//! The imports that a rename has broken.

use std::collections::BTreeSet;

use prompthost_sdk::fence_as;
use prompthost_sdk::format::{escape_regex, language_of, one_line};
use prompthost_sdk::wit::files::{Found, Query};
use prompthost_sdk::wit::git::Change;

use crate::order::gathered;
use crate::project::{self, Paragraphs, Project, folders_above, module_name, split, stands_for_folder, stem};
use crate::{is_among, outline};

const MAX_RENAMES: usize = 30;
const MAX_MATCHES: u32 = 2000;
const MAX_LINES: usize = 30;

/// Adds the imports that spell out a file's old path, and do not fit its new one.
pub fn add_to(context: &mut Paragraphs, project: &Project, changes: &[Change]) {
    let renames = changes.iter().filter_map(|it| Some((it.old_path.as_deref()?, it.path.as_str())));
    let (in_go, in_others): (Vec<_>, Vec<_>) =
        renames.clone().filter(|(old, _)| outline::is_code(old)).partition(|(old, _)| old.ends_with(".go"));
    if in_go.len() + in_others.len() == 0 || project.is_late() || project.is_huge() {
        return;
    }
    let of_modules = &in_others[..in_others.len().min(MAX_RENAMES)];
    let packages = emptied_packages(project, &in_go);
    let names = of_modules.iter().map(|(old, _)| module_name(old)).chain(packages.iter().map(String::as_str));
    let pattern = names.map(escape_regex).collect::<Vec<_>>().join("|");
    if pattern.is_empty() {
        return;
    }
    let mut found =
        project.search(&Query { is_regex: true, whole_word: true, ..project::query(&pattern, MAX_MATCHES) });
    found.retain(|Found { path, text, .. }| {
        if path.ends_with(".go") {
            let is_code = !outline::is_comment(text) && !text.trim_start().starts_with("return ");
            let imported = outline::imported(without_comment(text)).filter(|_| is_code);
            return packages.iter().any(|package| imported == Some(package));
        }
        let former = renames.clone().find(|(_, new)| new == path).map_or(path.as_str(), |(old, _)| old);
        let is_broken = |&(old, new): &(&str, &str)| {
            route(text, language_of(path), module_name(old))
                .is_some_and(|route| leads_to(&route, former, old) && !leads_to(&route, path, new))
        };
        outline::is_code(path) && of_modules.iter().any(is_broken)
    });
    if found.is_empty() {
        return;
    }
    let line = |it: &Found| format!("{}:{}:{}\n", one_line(&it.path), it.line, it.text);
    let lines: String = found.iter().take(MAX_LINES).map(line).collect();
    context.add(format!(
        "These imports still name a file by the path that it had. There may be more:\n\n{}",
        fence_as(&lines, "")
    ));
}

/// The import paths of the folders that these renames left without Go, which imports only folders.
fn emptied_packages(project: &Project, renames: &[(&str, &str)]) -> Vec<String> {
    let folders: BTreeSet<_> =
        gathered(renames.iter().map(|(old, _)| split(old).0).filter(|it| !it.is_empty()));
    let has_go = |folder| project.files_in(folder).iter().any(|path| path.ends_with(".go"));
    folders
        .into_iter()
        .take(MAX_RENAMES)
        .filter(|folder| !has_go(folder))
        .filter_map(|folder| import_path(project, folder))
        .collect()
}

/// The name of the nearest module above a folder, and the way down from there.
fn import_path(project: &Project, folder: &str) -> Option<String> {
    folders_above(folder).find_map(|top| {
        let manifest = project.read(format!("{top}/go.mod").trim_start_matches('/'))?;
        let module = manifest.text.lines().find_map(|line| line.strip_prefix("module "))?;
        Some(format!("{}/{}", without_comment(module).trim(), folder[top.len()..].trim_start_matches('/')))
    })
}

fn without_comment(line: &str) -> &str {
    [" # ", " //"].iter().fold(line, |line, mark| line.split_once(mark).map_or(line, |(code, _)| code))
}

/// The steps by which an import reaches `name`. A relative one starts with `.` or `..`, as a path does.
fn route(line: &str, language: &str, name: &str) -> Option<Vec<String>> {
    let is_keyword = |word| is_among("import from require include use mod", word);
    let line = without_comment(line);
    // In `mod tests { … }`, `super` is the file itself.
    let may_be_nested = line.starts_with([' ', '\t']) && line.contains("use super::");
    if outline::is_comment(line) || may_be_nested || !outline::names(line).any(is_keyword) {
        return None;
    }
    if let Some(quoted) = line.split(['"', '\'']).nth(1) {
        let mut steps: Vec<_> = steps_of(quoted).into_iter().map(String::from).collect();
        steps.retain(|step| step != "@" && step != "~");
        return Some(steps);
    }
    let word = dotted_name(line, name)?;
    let names = word.trim_start_matches('.');
    // Python's first dot is the importer's own folder.
    let dots = (0..word.len() - names.len()).map(|count| if count == 0 { "." } else { ".." });
    let mut steps: Vec<_> =
        dots.chain(names.split('.').take_while(|step| *step != name)).chain([name]).collect();
    match steps[0] {
        "crate" => steps[0] = "src",
        _ if language == "rust" => steps.insert(0, "."),
        _ => {}
    }
    let steps = steps.into_iter().filter(|step| *step != "self");
    Some(steps.map(|step| if step == "super" { ".." } else { step }.into()).collect())
}

/// The whole name that has the step `name`: `a.c` for `c` in `use a::{b, c}` or `from a import b, c`.
fn dotted_name(line: &str, name: &str) -> Option<String> {
    const BREAKS: [char; 7] = [' ', ',', ';', '(', ')', '{', '}'];
    let dotted = line.trim().replace(". import ", ".{").replace(" import ", ".{").replace("::", ".");
    let (mut groups, mut is_alias) = (Vec::new(), false);
    for piece in dotted.split_inclusive(BREAKS) {
        let word = piece.trim_end_matches(BREAKS);
        if !is_alias && word.split('.').any(|step| step == name) {
            return Some(groups.concat() + word);
        }
        is_alias = word == "as";
        if piece.ends_with('{') {
            groups.push(word);
        } else if piece.ends_with('}') {
            groups.pop();
        }
    }
    None
}

/// Whether `route`, in the file `from`, means the file `to`.
fn leads_to(route: &[String], from: &str, to: &str) -> bool {
    let (route, to): (Vec<_>, _) = (route.iter().map(String::as_str).collect(), steps_of(to));
    if !route.first().is_some_and(|first| matches!(*first, "." | "..")) {
        // A name alone, such as `types`, is more often a library's.
        return to.ends_with(&route) && (route.len() > 1 || route == to);
    }
    let is_own_module = from.ends_with(".rs") && !is_among("lib main", stem(from));
    let mut place =
        if is_own_module { steps_of(from) } else { split(from).0.split_terminator('/').collect() };
    for step in route {
        match step {
            "." => {}
            ".." => drop(place.pop()),
            name => place.push(name),
        }
    }
    place == to
}

/// A path's names, without the extension, and without a last one that stands for its folder.
fn steps_of(path: &str) -> Vec<&str> {
    let name = if outline::is_code(path) { stem(path) } else { split(path).1 };
    let last = Some(name).filter(|name| !stands_for_folder(name));
    split(path).0.split_terminator('/').chain(last).collect()
}
