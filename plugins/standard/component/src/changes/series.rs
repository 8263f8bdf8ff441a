//! Which tag a release follows. In a repository of several packages, each has a series of its own, such
//! as `cli-1.2`.

use prompthost_sdk::Result;
use prompthost_sdk::wit::git::Repository;

use super::commits;
use crate::is_among;
use crate::project::{Project, ecosystems};

const PATIENCE: u32 = 500;
const PLAIN: [&str; 2] = ["v", ""];
const PREVIEWS: &str = "a b m alpha beta rc pre preview dev next canary nightly snapshot";
const MAX_PREVIEWS: usize = 100;

/// The last tag before `to` of its own series. An untagged commit belongs to the series of the project's
/// package, or else to that of plain versions.
pub fn previous_tag(repository: &Repository, project: &Project, to: &str) -> Result<Option<String>> {
    let Some(nearest) = repository.last_tag(to, None)? else { return Ok(None) };
    let last =
        |revision: &str, prefix: &str| repository.last_tag(revision, Some(&pattern(prefix))).ok().flatten();
    let is_tag = |name: &str| repository.tags(Some(name), 1).is_ok_and(|tags| !tags.is_empty());
    let tag = if is_tag(to) {
        to.into()
    } else {
        let own = package_tags(project).into_iter().find(|name| is_tag(name));
        let plain =
            PLAIN.into_iter().filter(|it| !PLAIN.contains(&prefix(&nearest)) || *it == prefix(&nearest));
        let found = own.as_deref().map(prefix).into_iter().chain(plain).find_map(|prefix| last(to, prefix));
        let tag = found.unwrap_or(nearest);
        let since = commits::find(repository, to, Some(&tag), 1, PATIENCE);
        if !since.is_ok_and(|it| it.commits.is_empty() && !it.truncated) {
            return Ok(Some(tag));
        }
        tag
    };
    // Those who skipped the betas want to read of all that came with them.
    let before = |later: &str| last(&format!("{later}^"), prefix(&tag));
    let mut earlier = std::iter::successors(before(&tag), |it| before(it)).take(MAX_PREVIEWS);
    match earlier.next() {
        None => Ok(repository.last_tag(&format!("{tag}^"), None).ok().flatten()),
        Some(last) if is_preview(&tag) || !is_preview(&last) => Ok(Some(last)),
        Some(_) => {
            let release = earlier.find(|it| !is_preview(it));
            Ok(release.map(|release| merged_since(repository, &release, &tag).unwrap_or(release)))
        }
    }
}

/// The newest release after `earlier` that `tag` has. One that came out during its betas lies beside those.
fn merged_since(repository: &Repository, earlier: &str, tag: &str) -> Option<String> {
    let fork = |one: &str, other: &str| repository.fork_point(one, other).ok().flatten();
    let series = repository.tags(Some(&pattern(prefix(tag))), u32::MAX).ok()?;
    let older = series.into_iter().skip_while(|it| it.name != tag).skip(1);
    let between = older.take_while(|it| it.name != earlier).filter(|it| !is_preview(&it.name));
    let (start, parent) = (fork(earlier, earlier), format!("{tag}^"));
    between
        .take(MAX_PREVIEWS)
        .find(|it| fork(&it.id, &parent).as_ref() == Some(&it.id) && fork(&it.id, earlier) == start)
        .map(|it| it.name)
}

/// Whether `tag` is of the series of the project's package.
pub fn is_own(project: &Project, tag: &str) -> bool {
    package_tags(project).iter().any(|own| prefix(own) == prefix(tag))
}

/// What stands before the version, if that is more than a `v`.
pub fn package_prefix(tag: &str) -> Option<&str> {
    Some(prefix(tag)).filter(|prefix| prefix.len() < tag.len() && prefix.contains(['@', '-', '/', '_']))
}

fn prefix(tag: &str) -> &str {
    // A name may hold a digit too, as in `pcre2-0.1`.
    let is_number = |it: char| it.is_ascii_digit();
    let first = tag.split('.').next().filter(|it| it.len() < tag.len() && it.ends_with(is_number));
    first.map_or_else(|| tag.split(is_number).next().unwrap_or_default(), |it| it.trim_end_matches(is_number))
}

/// Matches the tags of the series that starts so.
fn pattern(prefix: &str) -> String {
    format!("{prefix}[0-9]*")
}

pub fn is_preview(tag: &str) -> bool {
    let version = tag[prefix(tag).len()..].to_ascii_lowercase();
    version.split(|it: char| !it.is_alphabetic()).any(|word| is_among(PREVIEWS, word))
}

/// What a tag of the name and version in the project's manifest may be called.
fn package_tags(project: &Project) -> Vec<String> {
    let mut tags = Vec::new();
    for manifest in project.read_named("", |name| ecosystems::is_manifest("", name)) {
        let value = |key: &str| {
            manifest.text.lines().find_map(|line| {
                let mut words = line.split(|it| " \t\"':=,{".contains(it)).filter(|word| !word.is_empty());
                (words.next() == Some(key)).then(|| words.next())?
            })
        };
        if let (Some(name), Some(version)) = (value("name"), value("version")) {
            tags.extend(["@", "-", "-v", "/v"].map(|joint| [name, joint, version].concat()));
        }
    }
    tags
}
