//! `release-notes`

use prompthost_sdk::format::one_line;
use prompthost_sdk::wit::git::{self, Repository};
use prompthost_sdk::{Arguments, Error, ErrorKind, Reply, Result, fence_as, prompt};

use super::{commits, series};
use crate::project::{Paragraphs, Project, is_changelog};
use crate::{excerpt, starting_with};

const MAX_COMMITS: u32 = 1000;
/// The commits are all that the prompt is about, so they get as much time as the host allows.
const PATIENCE: u32 = u32::MAX;
const CHANGELOG_BYTES: usize = 2500;

const REQUEST: &str = "\
Write for the people who use this project, in Markdown:

1. Open with one or two sentences on what matters most in this release.
2. **Breaking changes**, each with what to do when upgrading. Then **New**, **Changed** and **Fixed**, \
with security fixes first. Leave out a heading that has nothing under it.
3. Give each change one line that says what a user will notice, with its issue or pull request number \
if the commit has one. Merge the commits of one change, and drop a change that was reverted.

Leave out what users cannot notice, such as refactoring, tests, CI and routine updates of dependencies. \
Claim only what the commits say, and invent no version number. After the notes, list any commit that was \
too unclear to place, and say if commits were left out above.";

/// Write release notes from the commits since the last tag, or between two revisions.
#[prompt(
    title = "Write release notes",
    rest = false,
    example,
    needs(git, reason = "to read the tags and the commits between them"),
    needs(files = "project", reason = "to follow the style of the changelog", optional)
)]
pub fn release_notes(
    /// The previous release, such as v1.4.0; the last tag before `to` if left out
    #[arg(complete = tags)]
    from: Option<String>,
    /// The new release, such as v1.5.0 or a branch
    #[arg(default = "HEAD", complete = tags)]
    to: String,
) -> Result<Reply> {
    let project = Project::open()?;
    let repository = git::open()?;
    let to = to.trim();
    let is_chosen = from.is_some() || to != "HEAD";
    let (from, to, why) = match from.as_deref().map(str::trim) {
        Some(range) if let Some((from, end)) = range.split_once("..").filter(|_| to == "HEAD") => (
            Some(from.to_owned()),
            Some(end.trim_start_matches('.')).filter(|it| !it.is_empty()).unwrap_or(to),
            "",
        ),
        Some(from) => (Some(from.to_owned()), to, ""),
        None => {
            require(&repository, to)?;
            let tag = series::previous_tag(&repository, &project, to)?;
            let is_preview = tag.as_deref().is_some_and(series::is_preview);
            (tag, to, if is_preview { ", the tag before it" } else { ", the release before it" })
        }
    };
    from.as_deref().into_iter().chain([to]).try_for_each(|end| require(&repository, end))?;
    let history = commits::find(&repository, to, from.as_deref(), MAX_COMMITS, PATIENCE)?;
    if history.commits.is_empty() {
        return Err(no_commits(&repository, from.as_deref(), to, history.truncated));
    }
    // The tag of some other package is only a date to start from.
    let series = from.as_deref().filter(|tag| is_chosen || series::is_own(&project, tag));
    let scope = series.and_then(series::package_prefix).map(one_line).map(|prefix| {
        format!(" If `{prefix}` marks the tags of one package, leave out what concerns only the others.")
    });
    let (from, to) = (from.as_deref().map(one_line), one_line(to));
    let (description, range) = match from {
        Some(from) => (format!("from {from} to {to}"), format!("what `{to}` adds to `{from}`{why}")),
        None => (format!("up to {to}"), format!("the history up to `{to}`, as no tag comes before it")),
    };
    let reply = Reply::new()
        .describe(format!("Release notes {description}"))
        .text(format!("Write release notes for {range}.{}\n\n", scope.unwrap_or_default()));

    let mut context = Paragraphs::default();
    if let Some(file) = project.read_named("", is_changelog).first() {
        let start = fence_as(excerpt::head(&file.text, CHANGELOG_BYTES), file.language());
        context.add(format!(
            "The start of {}. Prefer its headings and style to those below:\n\n{start}",
            file.mention()
        ));
    }
    Ok(context.show_as_context(commits::show(reply, &history)).text(REQUEST))
}

/// Fails for a name that is no revision. It is often that of the release to come, which has no tag yet.
fn require(repository: &Repository, name: &str) -> Result<()> {
    match repository.fork_point(name, name) {
        Err(error) if error.kind == ErrorKind::NotFound && name != "HEAD" => {
            let newest =
                repository.tags(None, 3)?.into_iter().map(|tag| format!("`{}`", one_line(&tag.name)));
            let newest = excerpt::list(newest, 3);
            let hint = if newest.is_empty() {
                "It has no tags".into()
            } else {
                format!("Its newest tags: {newest}")
            };
            let stop = if error.message.ends_with('?') { "" } else { "." };
            Err(Error::not_found(format!(
                "{}{stop} {hint}. For a release that is not tagged yet, leave its name out",
                error.message
            )))
        }
        _ => Ok(()),
    }
}

fn no_commits(repository: &Repository, from: Option<&str>, to: &str, is_late: bool) -> Error {
    if is_late {
        return Error::unavailable(
            "this folder's last commit lies too far back to be found in time; raise `limits.timeout`",
        );
    }
    let Some(from) = from else {
        return Error::not_found("the project has no commits yet; make one with `git commit`");
    };
    let fork = |one| repository.fork_point(one, to).ok().flatten();
    let is_behind = fork(from) == fork(to);
    let (from, to) = (one_line(from), one_line(to));
    Error::invalid_argument(match is_behind {
        true => format!(
            "`{to}` has no commits that `{from}` lacks; `from` is the older release and `to` the newer"
        ),
        false => format!("no commit from `{from}` to `{to}` changes this folder; name an earlier `from`"),
    })
}

/// Also `typed` itself if it is another revision, a range or a version, so that it counts as one on a typed
/// line. As a remark, a mistyped tag would give the notes of another release.
fn tags(typed: &str, _: &Arguments) -> Result<Vec<String>> {
    let repository = git::open()?;
    let mut names = starting_with(typed, repository.tags(None, 1000)?.iter().map(|tag| tag.name.as_str()));
    let is_revision = |end: &str| repository.fork_point(end, end).is_ok();
    let is_range = typed.split_once("..").is_some_and(|(from, _)| !from.is_empty() && is_revision(from));
    let is_version = !typed.contains(' ')
        && typed.as_bytes().windows(3).any(|it| matches!(it, [b'0'..=b'9', b'.', b'0'..=b'9']));
    if !typed.is_empty()
        && !names.iter().any(|it| it == typed)
        && (is_version || is_range || is_revision(typed))
    {
        names.push(typed.into());
    }
    Ok(names)
}
