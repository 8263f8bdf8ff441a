//! The prompts that read a branch, the working tree or a release.

use std::fs::File;
use std::process::Command;

use serde_json::json;

use super::{git, numbered, project, refused};
use crate::support::{Run, Scratch, Text, text_of};

fn commit(scratch: &Scratch, path: &str, text: &str, message: &str) {
    scratch.write(&format!("project/{path}"), text);
    git(scratch, &["add", "."]);
    git(scratch, &["commit", "-m", message]);
}

fn started(files: &[(&str, &str)]) -> Scratch {
    let scratch = project(files);
    git(&scratch, &["init", "-b", "main"]);
    commit(&scratch, "README.md", "Shop\n", "Start");
    scratch
}

#[test]
fn a_review_has_committed_uncommitted_and_new_files_with_their_callers() {
    let pay = |tries: u32| {
        let steps = numbered("    # Step", 12);
        format!("{}def charge_card(card):\n{steps}    return send(card, {tries})\n", numbered("# Far", 200))
    };
    let caller = numbered("# Unrelated", 200) + "def buy(cart):\n    return charge_card(cart.card)\n";
    let scratch = started(&[
        ("pay.py", &pay(1)),
        ("checkout.py", &caller),
        ("limits.py", "most = 1\n"),
        (".gitignore", "local.py\n"),
    ]);
    let mut client = scratch.serve(&[]);
    refused(&mut client, "review-changes", json!({})).has("nothing has changed").has("HEAD~1");

    git(&scratch, &["switch", "-c", "retry"]);
    commit(&scratch, "pay.py", &pay(3), "Try three times\n\nThe bank drops one call in ten.");
    scratch.write("project/limits.py", "most = 2\n").write("project/refund.py", "refunds = True\n");
    scratch.write("project/local.py", "charge_card(IGNORED)\n").write("project/.env", "KEY=hunter2\n");
    let review = client.get("review-changes", json!({"focus": "error handling"}));
    assert_eq!(review["result"]["description"], "Review of retry against main");
    let text = text_of(&review);
    text.has("+    return send(card, 3)").has("+most = 2").has("+refunds = True").has("one call in ten");
    text.has("202:     # Step 1.").has("202:     return charge_card(cart.card)").has(": error handling");
    text.lacks("Far 100.").lacks("Unrelated 100.").lacks("IGNORED").lacks("hunter2");

    let text = client.text("review-changes", json!({"base": "HEAD", "focus": "security"}));
    text.has("uncommitted changes").has("+most = 2").has("untrusted input").lacks("+    return send");
    refused(&mut client, "review-changes", json!({"base": "maim"})).has("did you mean `main`");
}

#[test]
fn a_review_works_before_the_first_commit() {
    let scratch = project(&[("staged.py", "one = 1\n")]);
    git(&scratch, &["init", "-b", "main"]);
    git(&scratch, &["add", "."]);
    scratch.write("project/new.py", "two = 2\n");
    scratch.render("review-changes", &[]).ok().has("+one = 1").has("+two = 2");
}

#[test]
fn a_stale_base_never_passes_colleagues_commits_off_as_this_branchs() {
    let scratch = started(&[]);
    git(&scratch, &["switch", "-c", "retry"]);
    commit(&scratch, "theirs.py", "colleague = 1\n", "Merged by a colleague");
    git(&scratch, &["update-ref", "refs/remotes/origin/main", "HEAD"]);
    commit(&scratch, "ours.py", "mine = 1\n", "Retry\n\nCards time out.\n\nSigned-off-by: Tests");
    let mut client = scratch.serve(&[]);
    for prompt in ["summarize-pr", "review-changes"] {
        for arguments in [json!({}), json!({"base": "main"})] {
            let text = client.text(prompt, arguments);
            text.has("`origin/main`").has("+mine = 1").has("Retry\n    Cards time out.");
            text.lacks("colleague").lacks("Signed-off-by");
        }
    }

    // Now the remote branch is the stale one.
    git(&scratch, &["update-ref", "refs/remotes/origin/main", "HEAD~2"]);
    git(&scratch, &["branch", "-f", "main", "HEAD~1"]);
    client.text("summarize-pr", json!({"base": "main"})).has("left `main`").lacks("colleague");
    git(&scratch, &["switch", "main"]);
    client.text("review-changes", json!({})).has("`origin/main`").has("+colleague = 1");
}

#[test]
fn a_lock_file_leaves_room_for_the_change_itself() {
    let scratch = started(&[]);
    scratch
        .write("project/Cargo.lock", numbered("checksum", 30_000))
        .write("project/main.rs", "fn fix() {}\n");
    scratch.render("review-changes", &[]).ok().has("+fn fix").has("Cargo.lock").lacks("checksum 500.");
    git(&scratch, &["add", "."]);
    scratch.render("write-commit-message", &[]).ok().has("+fn fix").has("Cargo.lock").lacks("checksum 500.");
}

#[test]
fn release_notes_start_at_the_last_tag_of_the_same_series() {
    let scratch = started(&[("CHANGELOG.md", "## 1.0\n\n### Shiny\n")]);
    let mut client = scratch.serve(&[]);
    client.text("release-notes", json!({})).has("no tag comes before it").has("Start").has("### Shiny");

    git(&scratch, &["tag", "v1.0"]);
    commit(&scratch, "a", "1", "Add coupons");
    git(&scratch, &["tag", "cli-3.0"]);
    let long = format!("Drop exports\n\n{}\nBREAKING CHANGE: use the API.", numbered("Reason", 400));
    commit(&scratch, "a", "2", &long);
    let notes = client.text("release-notes", json!({}));
    notes.has("adds to `v1.0`").has("Add coupons").has("Reason 1.").has("BREAKING CHANGE: use the API.");
    notes.lacks("Tests: Start").lacks("Reason 400.");

    git(&scratch, &["tag", "v1.1"]);
    client.text("release-notes", json!({})).has("adds to `v1.0`").has("Drop exports");
    commit(&scratch, "a", "3", "Fix rounding");
    client.text("release-notes", json!({})).has("Fix rounding").lacks("Drop exports");
    for range in [json!({"to": "v1.1"}), json!({"from": "v1.0", "to": "v1.1"}), json!({"from": "v1.0..v1.1"})]
    {
        client.text("release-notes", range).has("Add coupons").has("Drop exports").lacks("Fix rounding");
    }
    refused(&mut client, "release-notes", json!({"from": "v1.1", "to": "v1.0"})).has("`from` is the older");
    refused(&mut client, "release-notes", json!({"from": "v9"})).has("no revision");
    assert_eq!(client.complete("release-notes", "from", "cl"), ["cli-3.0"]);
}

#[test]
fn a_release_follows_the_last_that_was_no_preview_of_its_own_package() {
    let manifest = "{\n  \"name\": \"pcre2\",\n  \"version\": \"0.1.0\"\n}\n";
    let scratch = started(&[("packages/pcre2/package.json", manifest)]);
    for tag in ["pcre2@0.1.0", "v1.0.0", "v2.0.0-beta.1", "v2.0.0-rc.1", "v2.0.0"] {
        commit(&scratch, "packages/pcre2/index.js", tag, &format!("Work for {tag}"));
        git(&scratch, &["tag", tag]);
    }
    scratch.render("release-notes", &[]).ok().has("adds to `v1.0.0`").has("Work for v2.0.0-beta.1");
    scratch.render("release-notes", &["to=v2.0.0-rc.1"]).ok().has("adds to `v2.0.0-beta.1`, the tag before");

    let package = scratch.path("project/packages/pcre2");
    let mut command = scratch.command(&["render", "release-notes"]);
    Run::of(command.current_dir(package)).ok().has("adds to `pcre2@0.1.0`").has("If `pcre2@` marks");
}

#[test]
fn a_review_repeats_nothing_that_its_diff_shows_whole() {
    let (filler, steps) = (numbered("# Filler", 200), numbered("    # Step", 12));
    let test = |word: &str| format!("def test_pay():\n{steps}    assert {word}\n");
    let scratch = started(&[("pay.py", &filler), ("test_pay.py", &test("old"))]);
    scratch.write("project/pay.py", format!("{filler}def refund():\n{steps}    return ADDED\n"));
    scratch.write("project/test_pay.py", test("new"));
    scratch
        .render("review-changes", &[])
        .ok()
        .has("+    return ADDED")
        .has("+    assert new")
        .lacks("as it is now");
}

#[test]
fn merges_are_no_examples_of_a_subject() {
    let scratch = started(&[]);
    commit(&scratch, "a", "1", "Merge branch 'stable'");
    scratch.write("project/a", "2");
    git(&scratch, &["add", "."]);
    scratch.render("write-commit-message", &[]).ok().has("```\nStart\n```").lacks("stable");
}

#[test]
fn a_long_history_elsewhere_does_not_fail_a_commit_message() {
    let scratch = started(&[("quiet/a", "1\n")]);
    let busy = |number: u32| {
        let parent = if number == 0 { "from refs/heads/main^0\n" } else { "" };
        format!(
            "commit refs/heads/main\ncommitter A <a@example.com> {} +0000\ndata 4\nBusy\n{parent}\
             M 644 inline busy\ndata <<.\n{number}\n.\n",
            1_900_000_000 + number
        )
    };
    scratch.write("history", (0..50_000).map(busy).collect::<String>());
    let mut import = Command::new("git");
    import.args(["fast-import", "--quiet"]).current_dir(scratch.path("project"));
    Run::of(import.stdin(File::open(scratch.path("history")).unwrap())).ok();
    scratch.write("project/quiet/a", "2\n");
    git(&scratch, &["add", "quiet"]);
    let mut command = scratch.command(&["render", "write-commit-message"]);
    Run::of(command.current_dir(scratch.path("project/quiet"))).ok().has("-1\n+2").lacks("Busy");
}

#[test]
fn a_changed_signature_brings_its_callers_before_any_test() {
    let api = |first: &str, more: &str| {
        format!("def all_tags({first}):\n    pass\n\ndef last_tag(\n    cwd,\n{more}):\n    pass\n")
    };
    let scratch = started(&[
        ("api.py", &api("cwd", "")),
        ("one.py", "def a():\n    all_tags(FORGOTTEN)\n"),
        ("two.py", "def b():\n    last_tag(OVERLOOKED)\n"),
        ("three.py", "def c():\n    all_tags(1)\n"),
        ("tests/test_api.py", "def test_it():\n    all_tags(TESTED)\n"),
    ]);
    scratch.write("project/api.py", api("cwd, remote", "    remote,\n"));
    scratch.write("project/three.py", "def c():\n    all_tags(1, MENDED)\n");
    let text = scratch.render("review-changes", &[]).ok();
    text.has("2>     all_tags(FORGOTTEN)").has("2>     last_tag(OVERLOOKED)");
    text.lacks(">     all_tags(1, MENDED)").lacks(">     all_tags(TESTED)").lacks("Related: `one.py`");
}

#[cfg(unix)]
#[test]
fn a_review_shows_no_plain_text_of_what_git_stores_through_a_filter() {
    let scratch = started(&[]);
    git(&scratch, &["config", "filter.cipher.clean", "tr A-Z N-ZA-M"]);
    commit(&scratch, ".gitattributes", "*.py filter=cipher\n", "Encrypt");
    let code = |last: &str| format!("def plan():\n{}    return {last}\n", numbered("    # PLAIN", 12));
    commit(&scratch, "plan.py", &code("OLD"), "Plan");
    scratch.write("project/plan.py", code("NEW"));
    git(&scratch, &["add", "."]);
    scratch.write("project/new/draft.py", code("NEW"));
    scratch
        .render("review-changes", &[])
        .ok()
        .has("+    return ARJ")
        .has("new/draft.py")
        .lacks("PLAIN")
        .lacks("return NEW");
}

#[test]
fn release_notes_say_why_a_range_gives_nothing() {
    let scratch = started(&[("quiet/a", "1")]);
    for tag in ["v1.0", "v1.1"] {
        commit(&scratch, "busy", tag, "Work");
        git(&scratch, &["tag", tag]);
    }
    for line in ["v9.9", "v1.0 v9.9", "v9.9..HEAD"] {
        let error = scratch.run(&["render", "release-notes", "--line", line]).failure();
        error.has("no revision `v9.9`").has("newest tags: `v1.1`, `v1.0`");
    }
    let mut command = scratch.command(&["render", "release-notes"]);
    let error = Run::of(command.current_dir(scratch.path("project/quiet"))).failure();
    error.has("no commit from `v1.0` to `HEAD` changes this folder");
}

#[test]
fn release_notes_keep_to_one_package_only_if_it_is_meant() {
    let scratch = started(&[]);
    git(&scratch, &["tag", "ui@1.0.0"]);
    commit(&scratch, "api/a", "1", "Add coupons");
    scratch.render("release-notes", &[]).ok().has("Add coupons").lacks("If `ui@` marks");
    scratch.render("release-notes", &["from=ui@1.0.0"]).ok().has("If `ui@` marks");
}

#[test]
fn a_release_follows_the_last_one_that_was_merged_during_its_betas() {
    let scratch = started(&[]);
    let release = |tag: &str| {
        commit(&scratch, tag, tag, &format!("Work for {tag}"));
        git(&scratch, &["tag", tag]);
    };
    release("v1.0.0");
    git(&scratch, &["branch", "fixes"]);
    commit(&scratch, "a", "a", "Prepare");
    commit(&scratch, "b", "b", "Prepare more");
    release("v2.0.0-beta.1");
    git(&scratch, &["switch", "fixes"]);
    release("v1.0.1");
    release("v1.0.2");
    git(&scratch, &["switch", "main"]);
    git(&scratch, &["merge", "--no-edit", "v1.0.1"]);
    release("v2.0.0");
    let notes = scratch.render("release-notes", &["to=v2.0.0"]).ok();
    notes.has("adds to `v1.0.1`").has("Work for v2.0.0-beta.1").lacks("Work for v1.0.1");
}

#[test]
fn a_review_of_renames_shows_the_imports_that_they_broke_and_no_others() {
    let broken = [
        ("web/a.ts", "import { one } from './util'"),
        ("web/deep/b.js", "const { one } = require('../util.js')"),
        ("web/c.ts", "} from '@/web/util'"),
        ("shop/a.py", "from shop.types import Price"),
        ("shop/deep/b.py", "from .. import types"),
        ("shop/moved_too.py", "from .types import Price"),
        ("src/html/mod.rs", "mod hide;"),
        ("src/html/tree.rs", "use super::hide::lines;"),
        ("src/lib.rs", "pub(crate) use crate::html::hide::lines;"),
        ("src/html/page.rs", "use super::{wrap, hide};"),
        ("src/main.rs", "use crate::{text::{cut, fit}, html::{wrap, hide::lines}};"),
        ("shop/b.py", "from shop import (cart, types)  # don't sort"),
        ("tool/main.go", "import \"tool/flags\" // for tests"),
        ("api/App.java", "import shop.Logger;"),
        ("cmd/main.go", "\tpost \"example.com/shop/pkg/mail\""),
    ];
    let sound = [
        ("other/own.ts", "import { two } from './util'"),
        ("web/d.ts", "import { menu } from './menu'"),
        ("shop/c.py", "import types"),
        ("shop/d.py", "from shop.deep.types import Cost"),
        ("src/html/own.rs", "use crate::{text::{wrap, hide}, html::wrap as hide};"),
        ("shop/e.py", "def load():\n    import types"),
        ("shop/f.py", "from shop import cart  # for the types only"),
        ("src/html/inner.rs", "    use super::{hide, wrap};"),
        ("go.mod", "module example.com/shop"),
        ("tool/go.mod", "module tool"),
        ("cmd/mended.go", "import \"example.com/shop/internal/pkg/mail\""),
        ("cmd/library.go", "import \"example.org/pkg/mail\""),
        ("cmd/retired.go", "\t// \"example.com/shop/pkg/mail\""),
        ("cmd/own.go", "import \"example.com/shop/pkg/kept\""),
        ("cmd/other.go", "import \"example.com/shop/mypkg/mail\""),
        ("api/Own.java", "import java.util.logging.Logger;"),
        ("api/Same.java", "import shop.Cart;"),
        ("pkg/kept/stays.go", "package kept"),
    ];
    let renames = [
        ("web/util.ts", "web/numbers.ts"),
        ("web/menu.ts", "web/menu/index.ts"),
        ("shop/types.py", "shop/kinds.py"),
        ("shop/moved_too.py", "shop/moved.py"),
        ("src/html/hide.rs", "src/html/hiding.rs"),
        ("core/shop/Logger.java", "core/shop/Log.java"),
        ("core/shop/Cart.java", "api/shop/Cart.java"),
        ("pkg/mail/send.go", "internal/pkg/mail/send.go"),
        ("tool/flags/all.go", "tool/options/all.go"),
        ("pkg/kept/goes.go", "pkg/post/goes.go"),
    ];
    let scratch = started(&[&renames.map(|(old, _)| (old, old))[..], &broken, &sound].concat());
    for (old, new) in renames {
        let text = scratch.read(&format!("project/{old}"));
        git(&scratch, &["rm", old]);
        scratch.write(&format!("project/{new}"), text);
    }
    git(&scratch, &["add", "."]);
    let review = scratch.render("review-changes", &[]).ok();
    for (path, line) in broken {
        review.has(&format!("{}:1:{line}", path.replace("_too", "")));
    }
    for (path, _) in sound {
        review.lacks(&format!("{path}:1:"));
    }
}
