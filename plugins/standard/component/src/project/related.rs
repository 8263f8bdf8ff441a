//! The files that the host finds related to some code, each cut down to the lines that tie them.

use std::collections::{BTreeMap, BTreeSet};

use prompthost_sdk::format::{language_of, one_line};
use prompthost_sdk::wit::related::{self, Relative};

use super::test_file::{is_named_as_test, is_test};
use super::{File, Project, ecosystems, is_changelog, module_name, split, stem};
use crate::order::{gathered, sorted};
use crate::{excerpt, is_among, outline};

const MAX_FILES: usize = 5;
const MAX_CANDIDATES: u32 = 12;
/// So many of the best are named even if none of their lines is shown.
const MAX_NAMED: usize = 3;
const WHOLE_BYTES: usize = 2000;
const MAX_LINES: usize = 40;
const DEFINITION_LINES: usize = 14;
const PLACES_PER_NAME: usize = 2;
const COMMON_METHODS: &str = "toString ToString to_string hashCode valueOf from_str as_ref as_str is_empty \
    is_none is_some is_ok is_err into_iter to_owned";
const PROSE: &str = "md markdown mdx rst txt adoc";
/// How much of a diff or an error the host is given to go by.
const TEXT_BYTES: usize = 64 << 10;

/// The code that files are related to.
#[derive(Default)]
pub struct Subject<'a> {
    pub paths: Vec<String>,
    /// The words of a diff or an error.
    pub text: String,
    pub defined: BTreeSet<&'a str>,
    /// What its own files define besides, and so no other file does for it.
    pub local: BTreeSet<&'a str>,
    used: BTreeSet<&'a str>,
    /// The lines that may name other files.
    imports: Vec<&'a str>,
}

#[derive(Default)]
pub struct Related {
    /// Whether tests are among them, wanted or not.
    pub has_tests: bool,
    pub paragraphs: Vec<String>,
}

impl<'a> Subject<'a> {
    pub fn add(&mut self, code: &'a str, language: &str) {
        for (_, line) in outline::code_lines(code, language) {
            self.defined.extend(outline::defined_name(line, language));
            self.used.extend(outline::names(line));
            self.add_import(line);
        }
    }

    /// Keeps the line if it may name another file.
    pub fn add_import(&mut self, line: &'a str) {
        self.imports.extend(Some(line).filter(|line| may_import(line)));
    }

    /// Whether one imports the other, or sees it without that.
    fn is_linked_to(&self, file: &File) -> bool {
        let is_package = matches!(file.language(), "go" | "java" | "kotlin" | "csharp");
        let sees = |path: &String| {
            is_package && split(path).0 == split(&file.path).0
                || file.text.lines().any(|line| may_import(line) && imports(line, path))
        };
        self.paths.iter().any(sees) || self.imports.iter().any(|it| imports(it, &file.path))
    }
}

fn may_import(line: &str) -> bool {
    outline::imported(line).is_some() || line.contains("import(") || line.contains("require(")
}

/// Whether a line of imports names the module at `path`.
fn imports(line: &str, path: &str) -> bool {
    let name = if path.ends_with(".go") { split(split(path).0).1 } else { module_name(path) };
    // Neither `eslint/config` nor `@config/lint` is the project's `config.ts`.
    let module = outline::imported(line).filter(|_| ecosystems::are_related("javascript", language_of(path)));
    let top = module.and_then(|it| it.split('/').next()).filter(|it| it.starts_with(char::is_alphabetic));
    let unscoped = module
        .map_or(line, |it| it.strip_prefix('@').and_then(|it| it.split_once('/')).map_or(it, |it| it.1));
    let mut words = unscoped.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it));
    words.any(|word| word == name) && top.is_none_or(|top| path.split(['/', '.']).any(|it| it == top))
}

impl Project {
    /// A small file comes whole, and a large one by its ties to `subject`. One with none is at most named.
    pub fn related(&self, subject: &Subject, is_wanted: impl Fn(&str) -> bool) -> Related {
        let mut related = Related::default();
        if self.folder.is_none() || self.is_late() {
            return related;
        }
        let text = excerpt::head(&subject.text, TEXT_BYTES);
        let mut found = related::find(&subject.paths, text, MAX_CANDIDATES).unwrap_or_default();
        related.has_tests = found.iter().take(MAX_NAMED).any(|it| is_named_as_test(&it.path));
        // Prompts bring the lines of a manifest that matter, and a changelog has a word on everything.
        found.retain(|it| {
            is_wanted(&it.path) && !ecosystems::is_manifest("", split(&it.path).1) && !is_changelog(&it.path)
        });
        let mut only_named = Vec::new();
        for (rank, Relative { path, reason }) in found.into_iter().enumerate() {
            let Some(file) = self.read(&path) else { continue };
            let heading = format!("{} ({})", file.mention(), one_line(&reason));
            let is_prose = path.rsplit('.').next().is_some_and(|ending| is_among(PROSE, ending));
            let is_linked = reason.starts_with("tests ") || subject.is_linked_to(&file);
            let lines = if is_prose { BTreeSet::new() } else { ties(&file, &reason, subject, is_linked) };
            let is_close = is_linked && rank < MAX_FILES || rank == 0 && !subject.paths.is_empty();
            if file.text.len() <= WHOLE_BYTES && !is_prose && (!lines.is_empty() || is_close) {
                related.paragraphs.push(format!("Related: {heading}:\n\n{}", file.whole()));
            } else if !lines.is_empty() {
                related
                    .paragraphs
                    .push(format!("Related, in part: {heading}:\n\n{}", file.numbered(&lines, &[])));
            } else if rank < MAX_NAMED && (is_linked || is_prose && reason.contains(" commits")) {
                only_named.push(heading);
            } else {
                continue;
            }
            related.has_tests |= is_named_as_test(&path);
            if related.paragraphs.len() == MAX_FILES {
                break;
            }
        }
        if !only_named.is_empty() {
            related.paragraphs.push(format!("Related, and not shown: {}.", only_named.join(", ")));
        }
        related
    }
}

/// The lines of `file` that define what the subject uses, or use what it defines.
fn ties(file: &File, reason: &str, subject: &Subject, is_linked: bool) -> BTreeSet<usize> {
    let cited: Vec<_> = reason.split('`').skip(1).step_by(2).collect();
    let is_type = |name: &str| {
        name.starts_with(char::is_uppercase)
            && subject.paths.iter().chain([&file.path]).any(|it| stem(it) == name)
    };
    let tells = |name: &str| {
        is_distinctive(name) && (is_linked || cited.contains(&name) || subject.paths.is_empty())
            || is_linked && (cited.contains(&name) || is_type(name))
    };
    let (lines, language) = (file.lines(), file.language());
    let defined = |line| outline::defined_name(line, language).filter(|_| outline::is_code(&file.path));
    let own: BTreeSet<_> = gathered(lines.iter().copied().filter_map(defined));
    let may_serve = !is_test(&file.path) || subject.paths.iter().all(|path| is_test(path));
    let is_needed = |name: &&str| {
        let is_own = subject.defined.contains(name) || subject.local.contains(name);
        may_serve && subject.used.contains(name) && !is_own && tells(name)
    };
    let is_used = |name: &&str| {
        subject.defined.contains(name) && tells(name) && (!own.contains(name) || cited.contains(name))
    };
    let mut seen = BTreeMap::<&str, usize>::new();
    let mut places = Vec::new();
    for (at, line) in outline::code_lines(&file.text, language) {
        if outline::is_import(line) || is_listed_name(line) {
            continue;
        }
        let definition = defined(line).filter(is_needed);
        let Some(name) = definition.or_else(|| names_in_use(line).find(is_used)) else { continue };
        let count = seen.entry(name).or_default();
        *count += 1;
        if *count <= PLACES_PER_NAME {
            // Each name gets one place before any gets a second.
            places.push((*count, !cited.contains(&name), at, definition.is_some()));
        }
    }
    let mut chosen = BTreeSet::new();
    for (.., at, is_definition) in sorted(places, |place| *place) {
        if chosen.len() >= MAX_LINES {
            break;
        }
        match is_definition {
            true => chosen.extend(outline::block(&lines, at).take(DEFINITION_LINES)),
            false => chosen.extend(outline::surroundings(&lines, at, language, 8, 2)),
        }
    }
    chosen
}

/// Whether two files are unlikely to share a name by chance, as they may `get` or `__init__`.
pub fn is_distinctive(name: &str) -> bool {
    let has_hump =
        name.as_bytes().windows(2).any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    (has_hump || name.trim_matches('_').contains('_'))
        && !name.ends_with("__")
        && !is_among(COMMON_METHODS, name)
}

/// The names of a line, but for plain words in quotes, which are part of a sentence.
pub fn names_in_use(line: &str) -> impl Iterator<Item = &str> {
    let parts = line.split('"').enumerate();
    parts.flat_map(|(at, part)| outline::names(part).filter(move |name| at % 2 == 0 || is_distinctive(name)))
}

/// Such as a line of a long import.
pub fn is_listed_name(line: &str) -> bool {
    let name = line.trim().trim_start_matches("type ").strip_suffix(',');
    name.is_some_and(|name| outline::names(name).next() == Some(name))
}
