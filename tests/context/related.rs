use std::fs::File;
use std::process::Command;

use super::{GRANT, project, render, shown};
use crate::library::git;
use crate::support::{Run, Scratch, Text};

/// `related` takes a share of the time limit, and must not run short of it on a busy machine.
const PATIENT: &str = "[limits]\ntimeout = '5m'\n";

fn shop(grants: &str) -> Scratch {
    let scratch = project(&[
        (
            "src/shop/json/tag.py",
            "from .money import round_cents\n\ndef tag_price(item):\n    round_cents(item)\n",
        ),
        ("src/shop/money.py", "def round_cents(amount):\n    return amount\n"),
        ("src/shop/views.py", "def page(item):\n    return tag_price(item)\n"),
        ("tests/test_json_tag.py", "def test_it():\n    pass\n"),
        ("deploy/mail.py", "x = 1\n"),
        ("vendor/copy.py", "tag_price(1)\n"),
    ]);
    scratch.config(&[GRANT, grants, PATIENT].concat());
    scratch
}

fn related(scratch: &Scratch, operands: &str) -> String {
    shown(scratch, &["{{#each (related ", operands, ")}}{{path}}: {{reason}}\n{{/each}}"].concat())
}

fn commit(scratch: &Scratch, paths: &[&str]) {
    commit_as(scratch, "change", paths);
}

fn commit_as(scratch: &Scratch, subject: &str, paths: &[&str]) {
    for path in paths.iter().map(|path| format!("project/{path}")) {
        scratch.write(&path, scratch.read(&path) + "\n");
    }
    git(scratch, &["init", "-q"]);
    git(scratch, &["add", "."]);
    git(scratch, &["commit", "-q", "-m", subject]);
}

#[test]
fn tests_callers_and_definitions_are_found_without_history() {
    let found = related(&shop(""), "'src/shop/json/tag.py'");
    found.has("tests/test_json_tag.py: tests it").has("src/shop/views.py: uses `tag_price`");
    found
        .has("src/shop/money.py: defines `round_cents`")
        .lacks("mail.py")
        .lacks("vendor")
        .lacks("json/tag.py");
    assert_eq!(related(&shop(""), "'src/shop/json' limit=1").lines().count(), 1);
}

#[test]
fn files_that_changed_together_are_found_only_where_git_is_granted() {
    for (grants, is_found) in
        [("[packs.plugins.git]\n", true), ("", false), ("[packs.plugins.git]\ndeny = ['deploy']\n", false)]
    {
        let scratch = shop(grants);
        for _ in 0..4 {
            commit(&scratch, &["src/shop/json/tag.py", "deploy/mail.py"]);
        }
        let found = related(&scratch, "'src/shop/json/tag.py'");
        assert_eq!(found.contains("deploy/mail.py: changed with it in 3 commits"), is_found, "{found}");
    }
}

#[test]
fn history_outlasts_a_move_with_edits_or_among_many_files() {
    for others in [0, 60] {
        let scratch = shop("[packs.plugins.git]\n");
        for _ in 0..4 {
            commit(&scratch, &["src/shop/json/tag.py", "deploy/mail.py"]);
        }
        scratch.rename("project/src/shop/json", "project/src/shop/codec");
        scratch.rename("project/deploy/mail.py", "project/deploy/post.py");
        for other in 0..others {
            scratch.write(&format!("project/data/{other}.txt"), other.to_string());
        }
        commit(&scratch, &["src/shop/codec/tag.py"]);
        let commits = if others == 0 { 4 } else { 3 };
        related(&scratch, "'src/shop/codec/tag.py'")
            .has(&format!("deploy/post.py: changed with it in {commits} commits"));
    }
}

#[test]
fn a_trace_from_another_machine_leads_to_its_file() {
    let found = related(&shop(""), r"'deploy/mail.py' text='File C:\\srv\\src\\shop\\money.py, line 2'");
    assert!(found.starts_with("src/shop/money.py: is named in the text"), "{found}");
}

#[test]
fn the_words_of_a_task_meet_the_parts_of_names_and_paths() {
    let scratch = shop("");
    scratch.write("project/src/shop/session.py", "def followRedirect(jar):\n    pass\n");
    scratch.write("project/src/invoices/print.py", "x = 2\n");
    assert_eq!(
        related(&scratch, "text='redirects loop'"),
        "src/shop/session.py: has a word that starts with `redir`\n"
    );
    assert_eq!(
        related(&scratch, "text='invoice is blank'"),
        "src/invoices/print.py: has `invoices` in its path\n"
    );
}

#[test]
fn a_task_leads_to_the_files_of_old_commits_about_it_but_not_by_a_masked_value() {
    let scratch = shop("[packs.plugins.git]\n");
    commit(&scratch, &[]);
    commit_as(&scratch, "Retry bounced newsletters", &["deploy/mail.py"]);
    commit_as(&scratch, "Log in with postgres://app:hunter22@db/shop", &["src/shop/views.py"]);
    let empty = "commit refs/heads/later\ncommitter A <a@example.com> 2000000000 +0000\ndata 4\nTidy\n";
    scratch.write("history", [empty, "from HEAD\n", &empty.repeat(400)].concat());
    let history = File::open(scratch.path("history")).unwrap();
    Run::of(Command::new("git").arg("fast-import").stdin(history).current_dir(scratch.path("project"))).ok();
    git(&scratch, &["checkout", "-q", "later"]);
    related(&scratch, "text='a newsletter is late'")
        .has("deploy/mail.py: changed in a commit about `newsletters`");
    related(&scratch, "text='postgres'").has("views.py");
    related(&scratch, "text='hunter22'").lacks("views.py");
}

#[test]
fn nothing_hidden_is_named_and_no_masked_value_is_confirmed() {
    let scratch = shop("deny = ['views.py']\n");
    scratch.write("project/app.yml", "password: hunter22\nowner: ranger33\n");
    related(&scratch, "'src/shop/json/tag.py' text='hunter22'").lacks("views.py").lacks("app.yml");
    related(&scratch, "'src/shop/json/tag.py' text='ranger33'").has("app.yml: mentions `ranger33`");
    render(&scratch, "{{related 'src/shop/views.py'}}").failure().has("denied by the grant");
    render(&scratch, "{{related 'src/shop/mony.py'}}").failure().has("`src/shop/mony.py` does not exist");
}

#[test]
fn a_reason_claims_no_more_than_the_words_show() {
    let scratch = shop("");
    scratch.write("project/src/shop/cart.py", "def add_item(items):\n    items.pop(make_key())\n");
    scratch.write("project/src/shop/stack.py", "def pop(self):\n    pass\n");
    scratch.write("project/tests/test_keys.py", "def make_key():\n    pass\n");
    scratch.write("project/src/shop/order.py", "add_item([])\n");
    scratch.write("project/NEWS.md", "The new `add_item` rounds every coupon.\n");
    let found = related(&scratch, "'src/shop/cart.py'");
    found
        .has("stack.py: also has `pop`")
        .has("test_keys.py: also has `make_key`")
        .has("NEWS.md: mentions `add_item`");
    related(&scratch, "'src/shop/cart.py' text='add_item'").has("order.py: uses `add_item`\n");
    related(&scratch, "text='The cart rounds a coupon'").has("NEWS.md: mentions `rounds`, `coupon`");
}

#[test]
fn a_test_is_not_claimed_for_a_namesake_in_another_package() {
    let paths = ["s3/config.go", "s3/config_test.go", "b2/config.go", "b2/config_test.go"];
    let paths = [&paths[..], &["a/cart.ts", "a/__tests__/cart.spec.ts", "a/__tests_dts__/cart.ts"]].concat();
    let scratch = project(&paths.into_iter().map(|path| (path, "package store\n")).collect::<Vec<_>>());
    scratch.config(&[GRANT, PATIENT].concat());
    related(&scratch, "'a/cart.ts'").has("cart.spec.ts: tests it");
    related(&scratch, "'s3/config.go'").has("s3/config_test.go: tests it").lacks("b2/config_test.go: tests");
    related(&scratch, "'s3/config_test.go'")
        .has("s3/config.go: is tested by")
        .lacks("b2/config.go: is tested");
}
