//! What templates make of a repository's history and of the time.

use crate::support::{Run, Scratch, Text};

const SETUP: &str = r#"
now = 2025-03-31T01:30:00+02:00

[[git.commits]]
message = "Start"
time = 2025-01-01T12:00:00Z
write = { "src/a.rs" = "one\ntwo\n", "old.md" = "some\nwords\n", "gone.md" = "x\n" }
tags = ["v1"]

[[git.commits]]
branch = "topic"
message = "Change a\n\nAnd why."
author = "Grace"
time = 2025-03-01T12:00:00Z
write = { "src/a.rs" = "one\n2\n" }
annotated_tags = { "docs-1" = "For readers" }

[[git.commits]]
message = "Tidy"
time = 2025-03-30T12:00:00Z
write = { "new.md" = "some\nwords\n" }
delete = ["old.md", "gone.md"]

[git.unstaged]
write = { "src/a.rs" = "one\n2\nthree\n" }
"#;

fn run(scratch: &Scratch, template: &str) -> Run {
    scratch.write("project/team/p.prompt", format!("<{template}>"));
    scratch.write("project/team/_tests/case.toml", format!("prompt = 'p'\n{SETUP}"));
    scratch.run(&["test", "team", "--update"])
}

/// What the template gives, with `#` for each short hash.
fn shown(template: &str) -> String {
    let scratch = Scratch::new();
    run(&scratch, template).ok();
    let case: toml::Table = scratch.read("project/team/_tests/case.toml").parse().unwrap();
    let text = case["messages"][0]["text"].as_str().unwrap();
    let hashes = text.split(|it: char| !it.is_alphanumeric());
    let hashes = hashes.filter(|word| word.len() == 7 && word.bytes().all(|it| it.is_ascii_hexdigit()));
    hashes.fold(text[1..text.len() - 1].to_owned(), |text, hash| text.replace(hash, "#"))
}

fn expect(cases: &[(&str, &str)]) {
    let text = shown(&cases.iter().map(|(template, _)| *template).collect::<Vec<_>>().join("¶"));
    assert_eq!(text.split('¶').collect::<Vec<_>>(), cases.iter().map(|(_, text)| *text).collect::<Vec<_>>());
}

#[test]
fn changes_take_every_kind_of_range_and_a_choice_of_files() {
    expect(&[
        ("{{gitChanges}}", "modified: src/a.rs"),
        ("{{gitChanges 'staged'}}", "(no changes)"),
        ("{{gitChanges base='' exclude='src'}}", "deleted: gone.md\nrenamed: old.md -> new.md"),
        ("{{gitChanges (concat 'v1' '..' 'docs-1')}}", "modified: src/a.rs"),
        ("{{gitChanges 'topic...main'}}", "(no changes)"),
        ("{{gitChanges 'v1' paths=(glob '*.none')}}", "(no changes)"),
        (
            "{{#each (gitChanges 'HEAD~1')}}{{kind}},{{oldPath}},{{path}};{{/each}}",
            "deleted,,gone.md;renamed,old.md,new.md;modified,,src/a.rs;",
        ),
        ("{{codeFiles (gitChanges 'v1' paths='gone.md')}}", "[`gone.md` left out: it was deleted]"),
    ]);
    shown("{{gitDiff (gitForkPoint) paths=(list 'src' 'none')}}").has("-two\n+2\n+three").lacks("gone.md");
    for operands in ["paths='!*.md'", "paths=(list 'src' 'gone.md' '!gone.md')", "exclude='!gone.md'"] {
        shown(&["{{gitChanges 'v1' ", operands, "}}"].concat()).has("src/").lacks("gone.md");
    }
    shown("{{related (gitChanges 'v1' paths='gone.md')}}").has("new.md (changed with it once)");
    shown("{{gitDiff paths='src'}}").has(" 2\n+three");
    run(&Scratch::new(), "{{gitDiff 'staged' base='main'}}").stdout.has("not both");
}

#[test]
fn a_log_is_narrowed_by_range_files_and_time() {
    let (change, tidy) = ("# 2025-03-01 Grace: Change a", "# 2025-03-30 Ada Author: Tidy");
    expect(&[
        (
            "{{gitLog (concat (gitLastTag 'v*') '..') paths='src' bodies=true}}",
            &format!("{change}\n    And why."),
        ),
        ("{{gitLog base='' exclude='src'}}", tidy),
        ("{{gitLog since=(now ago='7 days') limit=2}}", tidy),
        ("{{gitLog since='2025-03-01' limit=1}}", &format!("{tidy}\n[truncated: older commits left out]")),
        ("{{gitLog 'HEAD..'}}", "(no commits)"),
    ]);
}

#[test]
fn commits_blame_and_tags_are_laid_out_or_walked() {
    shown("{{gitShow 'docs-1'}}").has("# 2025-03-01 Grace: Change a\n    And why.\n\ndiff --git").has("+2\n");
    expect(&[
        ("{{gitShow paths='src'}}", "# 2025-03-30 Ada Author: Tidy\n\n(no changes)"),
        (
            "{{gitBlame 'src/a.rs' lines='2-'}}",
            "# 2025-03-01 Grace: Change a\n  2:2\n(not committed)\n  3:three",
        ),
        (
            "{{#each (gitBlame 'src/a.rs' revision='v1')}}{{line}} {{author}} {{text}}{{/each}}",
            "1 Ada Author one\ntwo",
        ),
        ("{{gitTags}}", "docs-1 # 2025-03-01 For readers\nv1 # 2025-01-01"),
        ("{{gitTags limit=1}}", "docs-1 # 2025-03-01 For readers\n[truncated: older tags left out]"),
        ("{{#each (gitTags 'v*')}}{{name}}{{/each}} {{gitTags 'x*'}}", "v1 (no tags)"),
        ("{{gitLastTag}} {{gitLastTag revision='main'}} {{gitLastTag 'x*'}}", "docs-1 v1 (no tag)"),
    ]);
}

#[test]
fn now_is_moved_and_formatted() {
    expect(&[
        ("{{now}}", "2025-03-31T01:30:00+02:00"),
        ("{{now utc=true}}", "2025-03-30T23:30:00Z"),
        ("{{now ago='1 month' format='date'}}", "2025-02-28"),
        ("{{now ahead='36h' format='%A, %d %B %H:%M'}}", "Tuesday, 01 April 13:30"),
    ]);
    run(&Scratch::new(), "{{now ago='a while'}}").stdout.has("such as `7 days`");
    run(&Scratch::new(), "{{now format='YYYY'}}").stdout.has("%Y-%m-%d");
}
