//! What a test case can set up: a git history, HTTP answers and the time.

use crate::support::{Scratch, Text};

const HISTORY: &str = r#"
[[git.commits]]
message = "Start"
write = { "a.txt" = "one\n", "old.txt" = "old\n" }
tags = ["v1"]

[[git.commits]]
message = "A colleague's work"
write = { "a.txt" = "theirs\n" }
annotated_tags = { v2 = "Second" }
remote_branches = ["origin/main"]

[[git.commits]]
branch = "topic"
from = "v1"
message = "Mine\n\nAnd why."
author = "Grace <grace@example.com>"
time = 2025-03-14T09:30:00+01:00
write = { "a.txt" = "ours\n" }
delete = ["old.txt"]
"#;

/// A pack whose one prompt is `template`, and whose one case sets up `setup`.
fn pack(template: &str, setup: &str) -> Scratch {
    let mut scratch = Scratch::new();
    scratch.env("PATH", "").env("TZ", "Asia/Tokyo");
    scratch.write("project/team/p.prompt", template);
    scratch.write("project/team/_tests/case.toml", format!("prompt = \"p\"\n{setup}"));
    scratch
}

/// What the case records. It must pass when it is run again.
#[track_caller]
fn recorded(scratch: &Scratch) -> String {
    scratch.run(&["test", "team", "--update"]).ok();
    scratch.run(&["test", "team"]).ok().has("1 passed");
    let case: toml::Table = scratch.read("project/team/_tests/case.toml").parse().unwrap();
    case["messages"][0]["text"].as_str().unwrap().into()
}

#[track_caller]
fn refusal(scratch: &Scratch) -> String {
    let run = scratch.run(&["test", "team", "--update"]);
    assert_eq!(run.code, Some(1), "{}{}", run.stdout, run.stderr);
    run.stdout
}

#[test]
fn commits_have_the_hashes_that_git_gives_them_whatever_the_users_settings() {
    let template = r#"{{gitBranch}}
{{#each (gitLog)}}{{id}} {{author}} {{time}} {{message}};{{/each}}
{{gitFile "v2" "a.txt"}} {{gitFile "v1" "src/kept.txt"}} {{gitStatus}} {{gitDiff base="origin/main"}}"#;
    let scratch = pack(template, HISTORY);
    scratch.write("project/team/_tests/project/src/kept.txt", "kept\r\n");
    scratch.write("home/.gitconfig", "[core]\nautocrlf = true\n[init]\ndefaultBranch = trunk\n");
    let text = recorded(&scratch);
    assert!(text.starts_with("topic\n"), "{text}");
    text.has("d8d7b01eeb735463c860aa8b37b0431be43dd3ff Grace 2025-03-14T09:30:00+01:00 Mine\n\nAnd why.")
        .has("fd81354ae1962b73c5b23ee5a24ae434e2a7d7b8 Ada Author 2025-01-01T12:00:00");
    text.has("theirs\n kept\r\n (no changes)").has("-one\n+ours").has("deleted file").lacks("colleague");
    assert!(!scratch.path("project/team/_tests/project/.git").exists());
}

#[test]
fn work_can_be_staged_unstaged_or_untracked() {
    let work = r#"
[git]
branches = { fresh = "v1" }
checkout = "fresh"
staged = { write = { "a.txt" = "two\n" } }
unstaged = { write = { "a.txt" = "six\n", "new.txt" = "" }, delete = ["old.txt"] }
"#;
    let template = r#"{{gitBranch}} {{gitStatus}}|{{gitDiff "staged"}}|{{gitDiff}}|{{readFile "a.txt"}}"#;
    let scratch = pack(template, &[work, HISTORY].concat());
    scratch.write("home/.config/git/ignore", "new.txt\n");
    let text = recorded(&scratch);
    let parts: Vec<_> = text.split('|').map(String::from).collect();
    parts[0].has("fresh").has("new.txt");
    parts[1].has("-one\n+two\n").lacks("old.txt");
    parts[2].has("-two\n+six\n").has("-old\n").lacks("new.txt");
    assert_eq!(parts[3].trim(), "six");

    let unborn = pack("{{gitBranch}} {{gitStatus}}", "[git.staged]\nwrite = { \"b.txt\" = \"b\" }");
    recorded(unborn.write("project/team/_tests/project/loose.txt", ""))
        .has("main")
        .has("b.txt")
        .has("loose.txt");
}

#[test]
fn a_merge_brings_both_sides_once_its_conflicts_are_settled() {
    let merge =
        format!("{HISTORY}[[git.commits]]\nbranch = \"main\"\nmerge = \"topic\"\nmessage = \"Merge\"\n");
    let template = r#"{{gitLog}} {{glob "*"}} {{readFile "a.txt"}}"#;
    refusal(&pack(template, &merge)).has("commit 4 of `git.commits`").has("conflict in `a.txt`");
    let text = recorded(&pack(template, &(merge + r#"write = { "a.txt" = "both" }"#)));
    text.has("Mine").has("A colleague's work").has("both").lacks("old.txt");
}

#[test]
fn a_case_without_a_history_has_none() {
    refusal(&pack("{{gitLog}}", "")).has("not granted");
    let scratch = pack("", HISTORY);
    git2::Repository::init(scratch.path("project")).unwrap();
    let case = "prompt = \"write-commit-message\"\nerror = \"not a git repository\"";
    scratch.write("project/team/_tests/case.toml", case).write("project/team/_tests/project/a.txt", "a");
    scratch.run(&["test", "team", "--pack", "standard"]).ok();
}

#[test]
fn a_mistake_in_the_setup_is_named() {
    let commit = |lines| format!("[[git.commits]]\nmessage = \"m\"\n{lines}");
    let answer = |lines| format!("[[http.api.answers]]\npath = \"a\"\n{lines}");
    for (setup, message) in [
        (commit(r#"write = { "../a" = "" }"#), "`../a` cannot be a file of the project"),
        (commit(r#"write = { ".GIT/config" = "" }"#), "`.GIT/config` cannot be a file"),
        (commit(r#"delete = ["a"]"#), "`delete` names `a`, which is no file"),
        (commit(r#"from = "v9""#), "`v9` is no branch, tag or revision"),
        (commit(r#"remote_branches = ["main"]"#), "`origin/main`"),
        (commit(r#"author = "<a@b>""#), "write `author` as"),
        (commit("time = 1960-01-01"), "from 1970"),
        (commit("[git]\ncheckout = \"mian\""), "`git.checkout`: `mian` is no branch"),
        (commit("mesage = 1"), "did you mean `message`"),
        ("[[git.commits]]".into(), "needs a `message`"),
        ("now = \"yesterday\"".into(), "write a time as"),
        (answer("status = 99"), "from 200 to 599"),
        (answer("file = \"../p.prompt\""), "not below _tests/"),
        (answer("").repeat(2), "the same request"),
    ] {
        refusal(&pack("Hello", &setup)).has(message);
    }
}

#[test]
fn requests_get_the_answer_for_their_path_query_and_accept() {
    let template =
        r#"{{http "api" "find" q="a b" page=2}} {{http "api" "old"}} {{http "api" "new" accept="text/csv"}}"#;
    let answers = r#"[http.api]
answers = [
    { path = "/find?page=2&q=a b", file = "found.txt" },
    { path = "old", status = 301, headers = { Location = "new" } },
    { path = "new", body = "moved" },
    { path = "new", accept = "text/csv", body = "rows" },
]"#;
    assert_eq!(
        recorded(pack(template, answers).write("project/team/_tests/found.txt", "found")),
        "found moved rows"
    );
    let missing = "error = \"answered 404\"\n[[http.api.answers]]\npath = \"a\"\nstatus = 404";
    pack(r#"{{http "api" "a"}}"#, missing).run(&["test", "team"]).ok();
}

#[test]
fn a_request_with_no_answer_fails_the_case_and_reaches_no_server() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let setup = format!("error = \"a\"\n[http.api]\nbase = \"http://{}/v1/\"", server.local_addr().unwrap());
    let report = refusal(&pack(r#"{{http "api" "issues" state="open"}}"#, &setup));
    report.has("[[http.api.answers]]\n    path = \"issues?state=open\"");
    assert!(server.accept().is_err());
    refusal(&pack(r#"{{http "api" "a"}}"#, "")).has("Put the table in the case itself");
}

#[test]
fn the_time_is_the_cases_own() {
    for (setup, time) in [
        ("now = 2024-02-29T23:59:58-03:30", "2024-02-29T23:59:58-03:30"),
        ("now = \"2024-02-29\"", "2024-02-29T00:00:00Z"),
        ("", "2025-06-01T12:00:00Z"),
    ] {
        assert_eq!(recorded(&pack("{{now}}", setup)), time);
    }
}
