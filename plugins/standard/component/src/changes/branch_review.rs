//! `review-changes`

use prompthost_sdk::format::one_line;
use prompthost_sdk::wit::git::{self, ChangeKind, Comparison};
use prompthost_sdk::{Arguments, Branch, Error, Reply, Result, prompt};

use super::base::Base;
use super::{callers, commits, edits, importers, show_patch, touched};
use crate::code::review::{CHECKLIST, Focus};
use crate::project::{Paragraphs, Project};
use crate::{excerpt, starting_with};

const MAX_COMMITS: u32 = 50;
const COMMITS_PATIENCE: u32 = 500;
const MAX_PATHS: usize = 50;

const REQUEST: &str = "
1. Say in two sentences what the changes do.
2. List the findings, the most serious first. For each, give its severity (critical, major or minor), \
the file and line, what goes wrong and when, and the fix as code. Keep to what these changes add or break.
3. Name what should have changed with them and did not: callers, tests, docs. Point out anything left in \
by accident, such as debugging output.
4. End with a verdict: ready, ready after small fixes, or not ready. If part of the diff was left out, say \
that the verdict does not cover it.

Say so when a finding depends on code that you cannot see. Skip what a formatter would settle. If the \
changes are sound, say that rather than pad the list.";

/// Review this branch and its uncommitted work, with the code around the changes and related files.
#[prompt(
    title = "Review my changes",
    example,
    needs(git, reason = "to compare the working tree with the base"),
    needs(files = "project", reason = "to read new, changed and related files", optional)
)]
pub fn review_changes(
    /// The branch to compare with, or HEAD for only uncommitted work; the default branch if left out
    base: Option<Branch>,
    /// What to look for, such as security or "error handling"; everything if left out
    #[arg(complete = topics)]
    focus: Option<String>,
) -> Result<Reply> {
    let project = Project::open()?;
    let repository = git::open()?;
    let branch = repository.branch()?.unwrap_or_else(|| "HEAD".into());
    let base =
        Base::find(&repository, base, &branch)?.filter(|base| base.name != "HEAD" && base.name != branch);
    let (start, scope) = match &base {
        Some(Base { name, reason }) => {
            let fork = repository.fork_point(name, "HEAD")?.ok_or_else(|| {
                Error::not_found(format!(
                    "`{branch}` shares no history with `{name}`; name another `base`, or in a shallow clone run \
                     `git fetch --unshallow`"
                ))
            })?;
            let scope = format!(
                "my changes on `{branch}` since it left `{name}` at {fork:.7}, committed or not.{reason}"
            );
            (fork, scope)
        }
        None => ("HEAD".into(), format!("my uncommitted changes on `{branch}`.")),
    };
    let mut patch = repository.diff(&Comparison::Since(start.clone()))?;
    let status = repository.status()?;
    let untracked: Vec<_> =
        status.unstaged.into_iter().filter(|it| it.kind == ChangeKind::Untracked).collect();
    let new_paths: Vec<_> = untracked.iter().map(|change| change.path.clone()).collect();
    patch.text += &touched::as_diff(&project, &new_paths);
    patch.truncated |= status.truncated;
    patch.changes.extend(untracked);

    let against = base.as_ref().map_or("HEAD", |base| &base.name);
    let mut reply = Reply::new()
        .describe(format!("Review of {branch} against {against}"))
        .text(format!("Review {scope}\n\n"));
    if base.is_some()
        && let Ok(history) = commits::find(&repository, "HEAD", Some(&start), MAX_COMMITS, COMMITS_PATIENCE)
    {
        reply = commits::show(reply, &history);
    }
    if !new_paths.is_empty() {
        let names = excerpt::list(new_paths.iter().map(|path| format!("`{}`", one_line(path))), 10);
        reply = reply.text(format!("The diff includes files that are not added to git yet: {names}.\n\n"));
    }
    let if_empty = format!(
        "nothing has changed against `{against}`; name another `base`, such as HEAD~1 for the last commit"
    );
    reply = show_patch(reply, &patch, &if_empty)?;

    let mut context = Paragraphs::default();
    let files = touched::read(&project, &patch.text);
    files.iter().for_each(|file| file.add_to(&mut context));
    let added = edits::added_lines(&patch.text);
    let callers =
        callers::add_to(&mut context, &project, &touched::redefined(&patch.text, &files, &added), &added);
    importers::add_to(&mut context, &project, &patch.changes);
    let present = patch.changes.iter().filter(|change| change.kind != ChangeKind::Deleted);
    let mut subject = touched::subject(&patch.text, &files);
    subject.paths = present.take(MAX_PATHS).map(|change| change.path.clone()).collect();
    let is_unseen = |path: &str| patch.changes.iter().map(|it| &it.path).chain(&callers).all(|it| it != path);
    context.extend(project.related(&subject, is_unseen).paragraphs);
    Ok(context.show_as_context(reply).text(aim(focus.as_deref())).text(REQUEST))
}

fn aim(focus: Option<&str>) -> String {
    let focus = focus.map_or("all", str::trim);
    match CHECKLIST.iter().find(|(topic, _)| topic.to_string().eq_ignore_ascii_case(focus)) {
        Some((Focus::All, _)) => {
            "Look at correctness first, then security, compatibility, performance and clarity.\n".into()
        }
        Some((_, item)) => {
            format!("Focus on this, and on anything else only if it is a serious bug. {item}\n")
        }
        None => format!("Focus on this, and on anything else only if it is a serious bug: {focus}\n"),
    }
}

fn topics(typed: &str, _: &Arguments) -> Result<Vec<String>> {
    Ok(starting_with(typed, ["security", "performance", "readability", "all"]))
}
