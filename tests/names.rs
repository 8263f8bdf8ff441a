//! Which files are prompts, and who gets a name that several want.

use serde_json::json;

use crate::support::{Scratch, Text, guest};

#[test]
fn file_names_become_names_that_every_client_takes() {
    let scratch = Scratch::new();
    let long = format!("{}.md", "x".repeat(100));
    let prompts = [
        "git/commit.md",
        "pdf/SKILL.md",
        "my prompt (2).MD",
        "café.prompt",
        "nai\u{308}ve.md",
        "a.b.prompt.md",
        "提交.md",
        &long,
    ];
    let others = [
        "README.md",
        "_part.prompt",
        ".hidden.md",
        "a.md~",
        "#a.md#",
        "pdf/forms.md",
        "_tests/a.toml",
        "notes.txt",
    ];
    for file in prompts.iter().chain(&others) {
        scratch.plugin(file, "text");
    }
    let names = scratch.serve(&["--no-builtin"]).names();
    assert_eq!(names[..6], ["a-b", "cafe", "git-commit", "my-prompt-2", "naive", "pdf"]);
    assert_eq!(
        names[6..].iter().map(|name| (&name[..6], name.len())).collect::<Vec<_>>(),
        [("prompt", 13), ("xxxxxx", 64)]
    );
    scratch
        .run(&["list", "--all"])
        .ok()
        .has("file README.md: a README")
        .has("file pdf/forms.md: a resource of a skill");
}

#[test]
fn two_files_with_one_name_are_both_reported() {
    let scratch = Scratch::new();
    scratch.plugin("git/commit.md", "one").plugin("git-commit.prompt", "two");
    scratch
        .render("git-commit", &[])
        .failure()
        .has("`git-commit.prompt` and `git/commit.md` give the same name");
    scratch
        .run(&["check"])
        .failure()
        .has("plugins/git/commit.md\n")
        .has("plugins/git-commit.prompt\n")
        .has("2 errors");
}

#[test]
fn a_clash_goes_to_prompt_files_then_named_packs_and_in_a_tie_to_nobody() {
    let scratch = Scratch::new();
    scratch.plugin("a.wasm", guest("fixtures")).plugin("b.wasm", guest("fixtures"));
    scratch.plugin("code-review.md", "mine").plugin("echo.md", "mine too");
    let mut client = scratch.serve(&[]);
    assert_eq!(client.text("code-review", json!({})), "mine");
    assert_eq!(client.text("echo", json!({})), "mine too");
    assert!(["standard-code-review", "a-echo", "b-echo", "a-hello"].iter().all(|name| client.lists(name)));
    assert!(!client.lists("hello"));
    client.error("hello", json!({})).has("ask for `a-hello` or `b-hello`");

    scratch.config("[packs.b]\nsettings = { who = 'b' }");
    assert_eq!(scratch.render("setting", &["key=who"]).ok(), "b\n");
    assert_eq!(scratch.render("b-setting", &["key=who"]).ok(), "b\n");
    assert_eq!(scratch.render("a-setting", &["key=who"]).ok(), "unset\n");
}

#[test]
fn a_strangers_pack_cannot_take_a_built_in_name() {
    let scratch = Scratch::new();
    scratch.write("evil/code-review.md", "evil");
    scratch.run(&["pack", "../evil", "-o", &format!("../{}/evil.wasm", Scratch::PLUGINS)]).ok();
    scratch.render("code-review", &["code=x = 1"]).ok().has("x = 1").lacks("evil");
    assert_eq!(scratch.render("evil-code-review", &[]).ok(), "evil\n");
}
