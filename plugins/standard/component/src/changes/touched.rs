//! The working tree's side of a diff: new files, and the code around each change.

use std::collections::BTreeSet;

use prompthost_sdk::format::{language_of, one_line};

use super::edits::{Edit, Hunks, edits, hunks};
use crate::bulk::Bulk;
use crate::order::{gathered, sorted};
use crate::outline;
use crate::project::related::{Subject, is_distinctive};
use crate::project::test_file::is_test;
use crate::project::{File, Paragraphs, Project, is_aside};

const MAX_NEW_FILES: usize = 100;
const MAX_NEW_BYTES: usize = 4 << 20;
const MAX_FILES: usize = 30;
const WHOLE_LINES: usize = 150;
const MAX_LINES: usize = 400;

/// A file of code that the diff changes.
pub struct Touched<'a> {
    file: File,
    hunks: Hunks<'a>,
}

/// Untracked files as git would show them once added.
pub fn as_diff(project: &Project, paths: &[String]) -> String {
    let (mut diff, filtered) = (String::new(), project.filtered(&paths[..paths.len().min(MAX_NEW_FILES)]));
    for (count, path) in paths.iter().enumerate() {
        let name = one_line(path);
        diff += &format!("diff --git a/{name} b/{name}\nnew file mode 100644\n");
        if filtered.contains(path) {
            diff += "[not shown: git will store it through a filter, which may encrypt it]\n";
            continue;
        }
        let has_room = count < MAX_NEW_FILES && diff.len() < MAX_NEW_BYTES && !project.is_late();
        match has_room.then(|| project.read(path)) {
            Some(Some(file)) => {
                diff +=
                    &format!("--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{} @@\n", file.text.lines().count());
                diff.extend(file.text.lines().flat_map(|line| ["+", line, "\n"]));
            }
            Some(None) => diff += "[not shown: empty, binary, too large or not readable]\n",
            None => diff += "[not shown: too many new files]\n",
        }
    }
    diff
}

/// The handwritten code that `diff` changes. It shows a new file whole already.
pub fn read<'a>(project: &Project, diff: &'a str) -> Vec<Touched<'a>> {
    let is_handwritten = |path: &str| outline::is_code(path) && Bulk::of_path(path).is_none();
    let files = hunks(diff).into_iter().filter(|(path, _)| is_handwritten(path));
    let files = sorted(files, |(path, _)| is_test(path)).into_iter().take(MAX_FILES);
    let read = files.take_while(|_| !project.is_late()).filter_map(|(path, mut hunks)| {
        let file = project.read(path).filter(|file| Bulk::of(path, file.text.as_bytes()).is_none())?;
        let lines = file.lines();
        // Under a clean filter the diff is of what git stores, and the working copy may be its plain text.
        if !hunks.agree_with(&lines) {
            return None;
        }
        let last = lines.len() - 1;
        hunks.changed.iter_mut().for_each(|at| *at = last.min(*at));
        hunks.changed.dedup();
        hunks.changed.truncate(MAX_LINES);
        Some(Touched { file, hunks })
    });
    read.collect()
}

/// The product's definitions that are gone, or whose first line or parameters changed.
pub fn redefined<'a>(diff: &'a str, touched: &'a [Touched], added: &BTreeSet<&str>) -> BTreeSet<&'a str> {
    let is_product = |path: &str| outline::is_code(path) && !is_aside(path);
    let removed = edits(diff).filter(|it| !it.is_added && is_product(it.path) && !added.contains(it.code));
    let mut names: BTreeSet<_> =
        gathered(removed.filter_map(|it| outline::defined_name(it.code, language_of(it.path))));
    for Touched { file, hunks } in touched.iter().filter(|it| is_product(&it.file.path)) {
        let lines = file.lines();
        names.extend(hunks.changed.iter().filter_map(|at| {
            let (start, name) = outline::enclosing(&lines, *at, file.language())?;
            let count =
                |bracket| lines[start..*at].iter().map(|line| line.matches(bracket).count()).sum::<usize>();
            (count('(') > count(')')).then_some(name)
        }));
    }
    names.retain(|name| is_distinctive(name));
    names
}

/// What the changed lines define and use, and the definitions that they lie in. Tests use a little of
/// everything, so they count only where nothing else changed.
pub fn subject<'a>(diff: &'a str, touched: &'a [Touched]) -> Subject<'a> {
    let has_product = touched.iter().any(|it| !is_test(&it.file.path));
    let counts = |path: &str| outline::is_code(path) && !(has_product && is_test(path));
    let mut subject = Subject::default();
    for Edit { path, code, .. } in edits(diff).filter(|edit| counts(edit.path)) {
        subject.add(code, language_of(path));
        let telling = outline::names(code).filter(|name| is_distinctive(name));
        subject.text.extend(telling.flat_map(|name| [name, " "]));
    }
    for Touched { file, hunks } in touched.iter().filter(|it| counts(&it.file.path)) {
        let lines = file.lines();
        let around = hunks.changed.iter().filter_map(|at| outline::enclosing(&lines, *at, file.language()));
        subject.defined.extend(around.map(|(_, name)| name));
        for line in lines {
            subject.add_import(line);
            subject.local.extend(outline::defined_name(line, file.language()));
        }
    }
    subject
}

impl Touched<'_> {
    /// Adds what the diff leaves out: a small file whole, and of a large one the definitions that changed.
    /// A test reads well enough from the diff.
    pub fn add_to(&self, context: &mut Paragraphs) {
        let (file, lines) = (&self.file, self.file.lines());
        let is_unseen = |at: &usize| self.hunks.shown.binary_search_by_key(at, |line| line.0).is_err();
        let is_small = lines.len() <= WHOLE_LINES;
        if is_test(&file.path) || !(0..lines.len()).any(|at| is_unseen(&at)) {
            return;
        }
        let mut chosen: BTreeSet<_> = gathered((0..lines.len()).filter(|_| is_small));
        for at in &self.hunks.changed {
            let is_covered = chosen.contains(at) && chosen.contains(&(at + 3));
            let is_inside = || outline::enclosing(&lines, *at, file.language()).is_some();
            if chosen.len() < MAX_LINES && !is_covered && is_inside() {
                let around = outline::surroundings(&lines, *at, file.language(), 100, 20);
                if around.iter().any(is_unseen) {
                    chosen.extend(around);
                }
            }
        }
        if !chosen.is_empty() {
            let part = if is_small { "" } else { ", around its changes" };
            context.add(format!("{} as it is now{part}:\n\n{}", file.mention(), file.numbered(&chosen, &[])));
        }
    }
}
