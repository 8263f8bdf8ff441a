//! Finds the tests of a file, by the naming conventions of the common ecosystems.

use std::collections::BTreeSet;

use prompthost_sdk::format::language_of;

use super::{File, Project, ecosystems, folders_above, module_name, split, stem};
use crate::order::{gathered, sorted};
use crate::{is_among, outline};

const PREFIXES: &str = "test_ test- Test";
const SUFFIXES: &str = "_test _tests _spec _unittest .test .spec -test -spec Test Tests Spec";
const MAX_ENTRIES: u32 = 10_000;
const WHOLE_BYTES: usize = 16 << 10;
const OPENING_LINES: usize = 60;
const MAX_TITLES: usize = 150;

/// What the search for a file's tests found.
#[derive(Default)]
pub struct Tests {
    /// The file that is named after it.
    pub own: Option<File>,
    /// Failing that, the path of the nearest other tests.
    pub nearest: Option<String>,
}

impl Project {
    /// Looks beside `path`, then in the test folders at each level above it.
    pub fn tests_of(&self, path: &str) -> Tests {
        let mut nearest = None;
        for (level, folder) in folders_above(path).enumerate() {
            let mut found = if level == 0 { self.files_in(folder) } else { Vec::new() };
            found.retain(|it| unmarked(stem(it)).is_some());
            found.extend(self.test_folders(folder).flat_map(|tests| self.files_below(&tests, MAX_ENTRIES)));
            found.retain(|it| it != path && ecosystems::are_related(language_of(path), language_of(it)));
            let named = found.iter().filter_map(|it| Some((likeness(path, it)?, distance(path, it), it)));
            let named = sorted(named, |it| *it);
            if let Some(own) =
                named.iter().find_map(|(.., tests)| self.read(tests).filter(|it| !is_helper(it)))
            {
                return Tests { own: Some(own), nearest: None };
            }
            let marked = found.into_iter().filter(|it| is_named_as_test(it));
            nearest = nearest.or_else(|| marked.min_by_key(|it| distance(path, it)));
            // A crate's tests are inside it.
            if path.ends_with(".rs") && self.listed(&format!("{folder}/Cargo.toml")).is_some() {
                break;
            }
        }
        Tests { own: None, nearest }
    }

    fn test_folders(&self, folder: &str) -> impl Iterator<Item = String> {
        let project = self.folder.as_ref().filter(|_| !self.is_late());
        let listing = project.and_then(|project| project.walk(folder, 1, MAX_ENTRIES).ok());
        let entries = listing.into_iter().flat_map(|listing| listing.entries);
        entries.filter(|it| it.is_folder && is_test_folder(split(&it.path).1)).map(|it| it.path)
    }
}

pub fn is_named_as_test(path: &str) -> bool {
    unmarked(stem(path)).is_some() || path.ends_with(".rs") && is_test(path)
}

/// Such as `__tests__/utils.ts`: it has no mark of a test in its name, exports something, and runs no test.
fn is_helper(file: &File) -> bool {
    let starts_with = |words: &str| {
        file.text.lines().any(|line| outline::names(line).next().is_some_and(|it| is_among(words, it)))
    };
    !is_named_as_test(&file.path) && starts_with("export exports") && !starts_with("describe it test")
}

/// Whether a file holds tests or serves them.
pub fn is_test(path: &str) -> bool {
    unmarked(stem(path)).is_some() || split(path).0.split('/').any(is_test_folder)
}

/// A code block of a file of tests. A long one shows how it opens, and then the name of each test.
pub fn outline_of(tests: &File) -> String {
    if tests.text.len() <= WHOLE_BYTES {
        return tests.whole();
    }
    let is_title = |line: &str| {
        let call = line.trim_start().split(['(', '.', ' ']).next().unwrap_or_default();
        outline::defined_name(line, tests.language()).is_some() || is_among("describe context it test", call)
    };
    let titles: Vec<_> =
        tests.text.lines().enumerate().skip(OPENING_LINES).filter(|it| is_title(it.1)).collect();
    let chosen: BTreeSet<_> =
        gathered((0..OPENING_LINES).chain(titles.iter().take(MAX_TITLES).map(|it| it.0)));
    let which =
        if titles.len() > MAX_TITLES { format!("{MAX_TITLES} of its tests") } else { "its tests".into() };
    format!(
        "{}\n\n[of this long file, only the start and the names of {which}]",
        tests.numbered(&chosen, &[])
    )
}

/// How well the name of `tests` fits `path`; less is better.
fn likeness(path: &str, tests: &str) -> Option<u8> {
    let folder = split(split(path).0).1;
    let parent = split(split(tests).0).1;
    let (own, is_mirrored) = (stem(path), parent == folder);
    let is_module = module_name(path) != own;
    // A weak name needs the right place too: `tests/support/client.rs` tests no `client.rs`.
    let subject = match unmarked(stem(tests)) {
        Some(subject) => subject,
        None if is_mirrored && !is_module || is_test_folder(parent) => stem(tests),
        None => return None,
    };
    let after_folder = subject.strip_prefix(folder).and_then(|rest| rest.strip_prefix(['_', '-', '.']));
    if is_module {
        let is_near = is_mirrored || is_test_folder(parent) && distance(path, tests) <= 2;
        let is_namesake = subject == own && subject != stem(tests) && is_near;
        return if is_namesake { Some(0) } else { (subject == folder).then_some(1) };
    }
    let is_own = |name: &str| name == own || name == own.trim_start_matches('_');
    if after_folder.is_some_and(is_own) { Some(0) } else { is_own(subject).then_some(1) }
}

/// What a test file's name is left with, without its mark of a test.
fn unmarked(stem: &str) -> Option<&str> {
    let suffixed = SUFFIXES.split(' ').find_map(|suffix| stem.strip_suffix(suffix));
    let prefixed = |prefix: &str| {
        stem.strip_prefix(prefix).filter(|rest| prefix != "Test" || rest.starts_with(char::is_uppercase))
    };
    suffixed.or_else(|| PREFIXES.split(' ').find_map(prefixed))
}

/// How many folder names only one of the two paths has. Test folders often mirror the sources.
fn distance(one: &str, other: &str) -> usize {
    let (one, other) = (split(one).0, split(other).0);
    let lacking =
        |from: &str, to: &str| from.split('/').filter(|name| to.split('/').all(|it| it != *name)).count();
    lacking(one, other) + lacking(other, one)
}

fn is_test_folder(name: &str) -> bool {
    is_among("test tests Tests testing testsuite unittests spec __tests__", name) || name.ends_with(".Tests")
}
