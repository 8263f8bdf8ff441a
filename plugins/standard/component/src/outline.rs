//! Reads the structure of code in any common language, from its keywords and indentation.

use std::ops::Range;

use prompthost_sdk::format::language_of;

use crate::is_among;

const MODIFIERS: &str = "pub pub(crate) pub(super) export default declare async static public private \
    protected internal final abstract sealed open override virtual partial readonly unsafe extern inline \
    suspend data local";
pub const KEYWORDS: &str = "fn def defp defmodule func function fun class struct enum trait interface type \
    typealias module record object protocol union macro_rules";
/// These define something only at the top of a file, or after a modifier.
pub const VARIABLES: &str = "const let var val static";
const STATEMENTS: &str = "if else for foreach while do switch case catch try return throw new await yield \
    assert delete typeof void using lock synchronized import";
/// Languages whose methods start with no keyword.
const TYPED: &str = "java csharp c cpp dart groovy";
const SCRIPTS: &str = "javascript typescript jsx tsx vue svelte";
const NOT_CODE: &str = "markdown json yaml toml xml ini csv diff html css scss";

/// Whether a file's name is that of a program's source.
pub fn is_code(path: &str) -> bool {
    let language = language_of(path);
    !language.is_empty() && !is_among(NOT_CODE, language) || path.ends_with(".ipynb")
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// JavaScript's names may have a `$`.
fn ends_script_name(letter: char) -> bool {
    !is_in_name(letter) && letter != '$'
}

pub fn names(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter| !is_in_name(letter)).filter(|name| !name.is_empty())
}

/// In JavaScript `$name` and `name$` are other names, which a search for the word finds too.
pub fn has_only_namesakes(line: &str, name: &str, language: &str) -> bool {
    let mut names = line.split(ends_script_name);
    is_among(SCRIPTS, language) && name.chars().all(is_in_name) && names.all(|it| it != name)
}

pub fn is_comment(line: &str) -> bool {
    let line = line.trim();
    matches!(line, "*" | "#")
        || ["//", "/*", "* ", "*/", "# ", "#:", "-- "].iter().any(|it| line.starts_with(it))
}

/// The lines that are neither comments nor doc strings, each with its index.
pub fn code_lines<'a>(text: &'a str, language: &str) -> impl Iterator<Item = (usize, &'a str)> {
    let (has_doc_strings, mut is_inside) = (matches!(language, "python" | "elixir"), false);
    text.lines().enumerate().filter(move |(_, line)| {
        let is_prose = has_doc_strings && (is_inside || line.trim_start().starts_with("\"\"\""));
        is_inside ^= has_doc_strings && line.matches("\"\"\"").count() % 2 == 1;
        !is_prose && !is_comment(line)
    })
}

pub fn is_import(line: &str) -> bool {
    let line = line.trim_start();
    let starts =
        ["import ", "from ", "use ", "pub use ", "using ", "require ", "#include", "} from ", "export {"];
    starts.iter().any(|start| line.starts_with(start)) || line.contains("= require(")
}

/// The module that a line imports. In Go that is a string alone on its line.
pub fn imported(line: &str) -> Option<&str> {
    let line = line.trim();
    let is_bare = line.ends_with('"') && line.split(' ').count() <= 2;
    let module = || line.split(['"', '\'']).nth(1).or_else(|| line.split(' ').nth(1));
    (is_bare || is_import(line)).then(module)?
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// A name at the start of `text`, and what follows it.
fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(ends_script_name).unwrap_or(text.len()))
}

/// The name that a line defines: a function, a type, or a variable that is not local.
pub fn defined_name<'a>(line: &'a str, language: &str) -> Option<&'a str> {
    let mut rest = line.trim();
    let mut is_global = indent(line) == 0;
    while let Some((word, after)) = rest.split_once(' ')
        && (is_among(MODIFIERS, word)
            || is_among("const enum", word) && is_among(KEYWORDS, split_name(after).0))
    {
        (rest, is_global) = (after.trim_start(), true);
    }
    let (word, after) = split_name(rest);
    let is_keyword = after.starts_with([' ', '*', '!']);
    let name = if is_keyword && is_among(KEYWORDS, word) {
        after_keyword(word, after.trim_start_matches([' ', '*', '!']))?
    } else if is_keyword && is_among(VARIABLES, word) && !is_among(TYPED, language) {
        let is_function = rest.ends_with("=> {") && rest.contains("= (") || rest.contains("= async ");
        (is_global || is_function).then(|| split_name(after.trim_start()).0)?
    } else if let Some(name) = rest.strip_prefix("#define ") {
        split_name(name).0
    } else if is_global && (after.starts_with(" = ") || after.starts_with(": ") && after.contains(" = ")) {
        word
    } else if is_among(TYPED, language) || is_among(SCRIPTS, language) {
        member(rest, is_among(TYPED, language), rest.len() < line.trim().len())?
    } else {
        return None;
    };
    name.starts_with(|first: char| !first.is_numeric()).then_some(name)
}

fn after_keyword<'a>(keyword: &str, mut rest: &'a str) -> Option<&'a str> {
    // Go's receivers and Kotlin's type parameters come before the name.
    for (owner, open, close) in [("func", '(', ") "), ("fun", '<', "> ")] {
        if keyword == owner && rest.starts_with(open) {
            rest = rest.split_once(close)?.1;
        }
    }
    loop {
        match split_name(rest) {
            (_, after) if after.starts_with('.') => rest = &after[1..],
            // One of a list of imports, or a sentence in a doc string.
            (_, "," | ".") => return None,
            (_, after) if after.starts_with(' ') && is_prose(after) => return None,
            (name, _) => return Some(name),
        }
    }
}

fn is_prose(text: &str) -> bool {
    !text.contains(['(', '{', '=', '<', ':']) && text.split_whitespace().count() > 2
}

/// A method or a field that starts with its type or its name.
fn member(line: &str, is_typed: bool, has_modifier: bool) -> Option<&str> {
    let (head, tail) = line.split_at(line.find(['(', '=', ';', '{'])?);
    let is_signature = head.chars().all(|it| is_in_name(it) || " <>[]*&,?:.".contains(it));
    let first = split_name(head).0;
    if !is_signature || first.is_empty() || is_among(STATEMENTS, first) && !(is_typed && first == "void") {
        return None;
    }
    if !is_typed {
        let opens_body = tail.starts_with('(') && tail.ends_with('{') && tail.contains(')');
        let is_call = tail.contains(['\'', '"', '`']) || tail.contains("=> {") || tail.contains("function");
        let is_method = opens_body && !is_call || has_modifier && tail.starts_with('(');
        let head = head.split('<').next()?;
        return names(head).next_back().filter(|_| is_method && !head.contains(['.', ':']));
    }
    let (kind, name) = head.trim_end().rsplit_once([' ', '*', '&']).unwrap_or(("", head));
    let is_method = tail.starts_with('(') && !kind.is_empty() && !kind.ends_with([',', ':', '?', '<', '&']);
    names(name).next_back().filter(|_| !name.contains('.') && (is_method || has_modifier))
}

/// Whether the line `at` declares `name` as a field, a variant, or one of a group of Go's constants.
pub fn declares_member(lines: &[&str], at: usize, name: &str, language: &str) -> bool {
    let mut words = lines[at].trim().split(' ').skip_while(|word| is_among(MODIFIERS, word));
    let is_group = |line: &str| {
        matches!(line, "const (" | "var (" | "type (")
            || defined_name(line, language).is_some()
                && line.split(' ').any(|word| is_among("class struct interface enum type", word))
    };
    words.next().map(split_name).is_some_and(|(first, after)| first == name && !after.starts_with('.'))
        && parents(lines, at).next().is_some_and(|parent| is_group(lines[parent]))
}

/// The lines of the definition that starts at `at`, to the end of its body.
pub fn block(lines: &[&str], at: usize) -> Range<usize> {
    let mut end = at + 1;
    for (number, line) in lines.iter().enumerate().skip(end) {
        let text = line.trim();
        if text.is_empty() {
            continue;
        }
        if indent(line) > indent(lines[at]) || indent(line) == indent(lines[at]) && continues_signature(text)
        {
            end = number + 1;
            continue;
        }
        if indent(line) == indent(lines[at]) && (text.starts_with(['}', ']']) || text == "end") {
            end = number + 1;
            if text.ends_with('{') {
                continue;
            }
        }
        break;
    }
    at..end
}

fn continues_signature(text: &str) -> bool {
    text.starts_with([')', '{', '>']) || text == "where"
}

/// Where the comments and annotations above the definition at `at` start.
pub fn preamble(lines: &[&str], at: usize) -> usize {
    let belongs = |line: &&&str| is_comment(line) || line.trim_start().starts_with(['@', '#', '[']);
    at - lines[..at].iter().rev().take_while(belongs).count()
}

/// The lines that `at` is nested in, from the inside out.
pub fn parents(lines: &[&str], at: usize) -> impl Iterator<Item = usize> {
    let is_opener = |line: &str| {
        let text = line.trim();
        !text.is_empty() && !text.starts_with('}') && !continues_signature(text) && !is_comment(text)
    };
    let mut level = lines[at..].iter().find(|line| !line.trim().is_empty()).map_or(0, |line| indent(line));
    // A closing bracket is level with the line that opened it.
    level += usize::from(lines[at].trim_start().starts_with(['}', ')']));
    let mut above = (0..at).rev();
    std::iter::from_fn(move || {
        (level > 0).then_some(())?;
        let parent = above.find(|at| indent(lines[*at]) < level && is_opener(lines[*at]))?;
        level = indent(lines[parent]);
        Some(parent)
    })
}

/// The innermost definition that holds the line `at`: where it starts, and its name.
pub fn enclosing<'a>(lines: &[&'a str], at: usize, language: &str) -> Option<(usize, &'a str)> {
    let mut outwards = [at].into_iter().chain(parents(lines, at));
    outwards.find_map(|number| Some((number, defined_name(lines[number], language)?)))
}

/// The definition around `at` if it has `most` lines at most, else its first line and `margin` lines
/// on each side of `at`.
pub fn surroundings(lines: &[&str], at: usize, language: &str, most: usize, margin: usize) -> Vec<usize> {
    let start = enclosing(lines, at, language).map(|(start, _)| start);
    match start.map(|start| block(&lines[..lines.len().min(start + most + 1)], start)) {
        Some(block) if block.len() <= most && block.contains(&at) => block.collect(),
        _ => start.into_iter().chain(at.saturating_sub(margin)..lines.len().min(at + margin + 1)).collect(),
    }
}
