//! What a path says about its file.

use super::words::{Key, key_of};

const SOURCE_EXTENSIONS: &[&str] = &[
    "asm", "astro", "bash", "c", "cc", "cjs", "clj", "cljs", "cpp", "cs", "cts", "cu", "cxx", "dart", "elm",
    "erl", "ex", "exs", "fs", "go", "gd", "groovy", "h", "hh", "hpp", "hs", "java", "jl", "js", "jsx", "kt",
    "kts", "lua", "m", "mjs", "ml", "mli", "mm", "mts", "nim", "php", "pl", "pm", "proto", "ps1", "py",
    "pyi", "pyx", "r", "rb", "rs", "scala", "sh", "sol", "sql", "svelte", "swift", "ts", "tsx", "vue", "zig",
];
const TEST_PREFIXES: &[&str] = &["test", "tests"];
const TEST_SUFFIXES: &[&str] = &["test", "tests", "spec", "specs", "unittest"];
const TEST_FOLDERS: &[&str] = &["test", "tests", "spec", "testing", "testdata", "unittests", "testsuite"];
/// A file of such a name stands for its folder.
const ENTRY_POINTS: &[&str] = &["mod", "index", "init", "lib", "main"];

/// Whether the extension is that of a programming language.
pub fn is_source(path: &str) -> bool {
    is_among(split(path).2, SOURCE_EXTENSIONS)
}

/// Whether a file is named as a test, or lies among tests.
pub fn is_test(path: &str) -> bool {
    let (folder, stem, _) = split(path);
    let holds_tests =
        |name: &str| name == "e2e" || parts(name).last().is_some_and(|last| is_among(last, TEST_FOLDERS));
    let name = parts(stem);
    without_test_affix(&name).len() < name.len() || stem == "conftest" || folder.split('/').any(holds_tests)
}

/// A path, taken apart.
pub struct Place {
    pub path: String,
    pub is_source: bool,
    pub is_test: bool,
    /// What the file is about: `json_tag` for both `test_json_tag.py` and `json_tag/mod.rs`.
    pub subject: Key,
    /// The name of the folder that holds it, by which Go and Java import it.
    pub folder: Key,
    pub subject_parts: Vec<Key>,
    /// The parts of the subject and of every folder.
    pub all_parts: Vec<Key>,
}

impl Place {
    pub fn of(path: &str) -> Self {
        let (folder, stem, _) = split(path);
        let mut subject = without_test_affix(&parts(stem)).to_vec();
        if subject.is_empty() || (subject.len() == 1 && is_among(subject[0], ENTRY_POINTS)) {
            let telling =
                folder.rsplit('/').find(|name| !matches!(*name, "src" | "test" | "tests" | "__tests__"));
            subject = parts(telling.unwrap_or_default());
        }
        let is_source = is_source(path);
        Self {
            path: path.to_owned(),
            is_source,
            is_test: is_source && is_test(path),
            subject: key_of(&subject),
            folder: key_of(&[last_name(folder)]),
            subject_parts: distinct_keys(&subject),
            all_parts: distinct_keys(&[parts(folder), subject].concat()),
        }
    }

    pub fn without_extension(&self) -> &str {
        &self.path[..self.path.len() - split(&self.path).2.len()]
    }

    pub fn file_name(&self) -> &str {
        last_name(&self.path)
    }
}

pub fn last_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder, the stem and the extension.
fn split(path: &str) -> (&str, &str, &str) {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, extension) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""));
    (folder, stem, extension)
}

fn parts(text: &str) -> Vec<&str> {
    super::parts::parts(text.as_bytes()).map(|part| &text[part]).collect()
}

fn without_test_affix<'a, 'b>(name: &'a [&'b str]) -> &'a [&'b str] {
    match name {
        [first, rest @ ..] if is_among(first, TEST_PREFIXES) => rest,
        [rest @ .., last] if !rest.is_empty() && is_among(last, TEST_SUFFIXES) => rest,
        _ => name,
    }
}

fn distinct_keys(parts: &[&str]) -> Vec<Key> {
    let mut keys: Vec<Key> = parts.iter().map(|&part| key_of(&[part])).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}
