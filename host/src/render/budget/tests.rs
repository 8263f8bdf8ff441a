use super::*;
use crate::capabilities::notes::CUT;
use crate::contract::{Message, Role, Span};

/// The texts of `spans` after the budget. An empty source is text that may not be cut.
fn fitted(spans: &[(&str, &str)], notes: &[(&str, &str, &str)], tokens: u32) -> Result<Vec<String>> {
    let span = |(source, text): &(&str, &str)| Span {
        text: text.to_string(),
        source: (!source.is_empty()).then(|| source.to_string()),
    };
    let message = Message { role: Role::User, content: Content::Text(spans.iter().map(span).collect()) };
    let (mut rendering, mut all) =
        (Rendering { description: None, messages: vec![message] }, Notes::default());
    notes.iter().for_each(|&(source, key, value)| all.set(source.into(), key.into(), value.into()));
    enforce(&mut rendering, &all, tokens)?;
    let content = rendering.messages.remove(0).content;
    assert!(size_of(&content) <= tokens as usize * BYTES_PER_TOKEN, "{spans:?} became {content:?}");
    let Content::Text(spans) = content else { unreachable!() };
    Ok(spans.into_iter().map(|span| span.text).collect())
}

fn one(source: &str, text: &str, tokens: u32) -> String {
    fitted(&[(source, text)], &[], tokens).unwrap().remove(0)
}

fn numbered(prefix: &str, count: usize) -> String {
    (1..=count).map(|number| format!("{prefix}line {number}\n")).collect()
}

fn changed(path: &str, hunks: usize, lines: usize) -> String {
    let hunk = |at| format!("@@ -{at}0,1 +{at}0,{lines} @@\n-old\n{}", numbered("+", lines));
    format!(
        "diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n{}",
        (1..=hunks).map(hunk).collect::<String>()
    )
}

#[test]
fn cuts_fit_the_budget_keep_the_instructions_and_leave_fences_as_they_were() {
    let mut random = fastrand::Rng::with_seed(1);
    let (long, data) = ("é".repeat(300), format!("data:a;base64,{}", "A".repeat(300)));
    let lines = [
        "text",
        "",
        "```",
        "````rust",
        "~~~",
        "é日本語",
        "a much longer line of ordinary text",
        &long,
        &data,
        "+added",
        " ```",
        "@@ -1 +1 @@",
        "diff --git a/é b/é",
        "diff --git a/a.lock b/a.lock\n@@ -1 +1 @@",
        "[remark]",
    ];
    let (mut cut, mut refused) = (0, 0);
    for _ in 0..5000 {
        let texts = [2, 90, 3, 25, 1, 9].map(|count| {
            (0..count).map(|_| format!("{}\n", random.choice(lines).unwrap())).collect::<String>()
        });
        let before: Vec<_> =
            ["", "a", "", "b", "", "a"].into_iter().zip(texts.iter().map(String::as_str)).collect();
        let notes = [
            ("a", CUT, random.choice(["end", "start", "diff"]).unwrap()),
            ("b", PRIORITY, random.choice(["low", ""]).unwrap()),
        ];
        let Ok(after) = fitted(&before, &notes, random.u32(1..3000)) else {
            refused += 1;
            continue;
        };
        let mut fences = (Fence::default(), Fence::default());
        for ((source, old), new) in before.iter().zip(&after) {
            fences = (old.lines().fold(fences.0, Fence::after), new.lines().fold(fences.1, Fence::after));
            assert!(fences.0 == fences.1, "{old:?} became {new:?}");
            if old != new {
                cut += 1;
                assert!(!source.is_empty() && new.contains(" left out"), "{old:?} became {new:?}");
            }
        }
    }
    assert!(cut > 1000 && refused > 100, "{cut} cut, {refused} refused");
}

#[test]
fn a_notice_counts_exactly_what_is_missing() {
    let text = numbered("", 1000);
    let start = one("a.txt", &text, 100);
    let kept = start.lines().count() - 1;
    let notice = format!("[a.txt: lines {}-1000 of 1000 left out to fit the token budget]\n", kept + 1);
    assert!(kept > 20 && start == numbered("", kept) + &notice, "{start}");

    let end = one("logs/app.log", &text, 100);
    let lost = 1001 - end.lines().count();
    let notice =
        format!("[logs/app.log: all but the last {} lines left out to fit the token budget]\n", 1000 - lost);
    assert!(lost < 980 && end == notice + &text[numbered("", lost).len()..], "{end}");
}

#[test]
fn a_note_outranks_the_name() {
    let text = numbered("", 1000);
    let notes = [("app.log", CUT, "end"), ("output", CUT, "start")];
    let after = fitted(&[("app.log", &text), ("output", &text)], &notes, 200).unwrap();
    assert!(after[0].starts_with("line 1\n") && after[1].ends_with("line 1000\n"), "{after:?}");
}

#[test]
fn sources_share_equally_however_many_spans_they_have() {
    let text = numbered("", 5000);
    let after =
        fitted(&[("a", &text), ("a", &text), ("a", &text), ("b", &text), ("c", "small\n")], &[], 4000)
            .unwrap();
    assert!(after[..3].concat().len().abs_diff(after[3].len()) < 200 && after[3].len() > 5800);
    assert_eq!(after[4], "small\n");
}

#[test]
fn low_sources_get_what_is_left_and_are_named_where_that_is_of_no_use() {
    let (main, other) = (numbered("", 300), numbered("", 1000));
    let spans = [("first", &*other), ("main", &main), ("second", &other)];
    let notes = [("first", PRIORITY, "low"), ("second", PRIORITY, "low")];
    let named = |source| format!("[{source}: lines 1-1000 of 1000 left out to fit the token budget]\n");

    let after = fitted(&spans, &notes, 1400).unwrap();
    assert!(after[0].len() > 1400 && after[1] == main && after[2] == named("second"), "{after:?}");
    let after = fitted(&spans, &notes, 500).unwrap();
    assert!(after[0] == named("first") && after[1].len() > 1300 && after[2] == named("second"), "{after:?}");
}

#[test]
fn a_long_line_does_not_take_what_follows() {
    let text = format!("before\n{}\nafter\n", "f(é);".repeat(9000));
    for source in ["a.js", "a.log"] {
        let after = one(source, &text, 1000);
        assert!(
            after.starts_with("before\nf(é);") && after.ends_with(" bytes of this line left out]\nafter\n")
        );
        assert!(after.len() > 2900);
    }
    assert!(one("a.js", &(text + &numbered("", 9000)), 1000).contains("after\nline 1\n"));
    let image = format!("![logo](data:image/png;base64,{}) and more\n", "A".repeat(9016));
    let expected = "![logo](data:image/png;base64,AAAAAAAAAAAAAAAA…[9000 bytes of data left out]) and more\n";
    assert_eq!(one("a.md", &image, 1000), expected);
    assert_eq!(one("a.md", &image, 9000), image);
}

#[test]
fn bulky_files_shrink_under_the_budget_unless_they_are_small_or_alone() {
    let (lock, source) = (changed("Cargo.lock", 2, 500), changed("src/a.rs", 1, 1));
    let hidden = "[1 changed file hidden from this pack]\n";
    assert_eq!(
        one("the diff", &format!("{hidden}{lock}commit 1a2b\n{source}"), 100_000),
        format!("{hidden}[Cargo.lock: lock file, +1000 -2 lines left out]\ncommit 1a2b\n{source}")
    );
    let header = "diff --git a/a.go b/a.go\n--- /dev/null\n+++ b/a.go\n@@ -0,0 +1,901 @@\n";
    let generated = format!("{source}{header}+// Code generated by a. DO NOT EDIT.\n{}", numbered("+", 900));
    assert_eq!(
        one("d", &generated, 100_000),
        format!("{source}[a.go: generated file, new, +901 -0 lines left out]\n")
    );
    for text in [lock, changed("Cargo.lock", 1, 9) + &source] {
        assert_eq!(one("the diff", &text, 100_000), text);
    }
}

#[test]
fn a_diffs_files_share_its_room_and_end_with_a_hunk() {
    let small = changed("z.rs", 1, 1);
    let after =
        one("the diff", &[changed("a.rs", 99, 9), changed("b.rs", 1, 5000), small.clone()].concat(), 2000);
    let (first, second) = after.split_once("diff --git a/b.rs").unwrap();
    let lost = 99 - first.matches("\n@@").count();
    let notice = format!(
        "+line 9\n[a.rs: the remaining +{} -{lost} lines left out to fit the token budget]\n",
        lost * 9
    );
    assert!(first.len() > 2500 && first.ends_with(&notice), "{first}");
    assert!(second.len() > 2500 && second.ends_with(&small), "{second}");
}

#[test]
fn every_changed_file_is_named_before_another_source_gets_room() {
    let text: String = (0..100).map(|number| changed(&format!("f{number}.rs"), 1, 300)).collect();
    for tokens in [400, 2000, 20_000] {
        let after = fitted(&[("other", &numbered("", 9000)), ("the diff", &text)], &[], tokens).unwrap();
        assert!((0..100).all(|number| after[1].contains(&format!("f{number}.rs"))), "{}", after[1]);
    }
}

#[test]
fn where_even_the_names_do_not_fit_the_source_is_kept_and_the_rest_is_counted() {
    let vendored: String = (0..1000).map(|number| changed(&format!("vendor/{number}.go"), 1, 500)).collect();
    let source = changed("z.go", 1, 1);
    let after = one("the diff", &(vendored + &source), 1000);
    let rest = 1000 - after.matches("vendor/").count();
    assert!(
        after.contains(&source) && after.ends_with(&format!(".go, {rest} more changed files]\n")),
        "{after}"
    );
}

#[test]
fn a_diff_that_git_did_not_write_needs_the_note() {
    let file =
        |path, lines| format!("--- {path}\t2025\n+++ {path}\t2025\n@@ -5 +5 @@\n{}", numbered("+", lines));
    let text = file("yarn.lock", 900) + &file("a.js", 1);
    let after = fitted(&[("patch", &text)], &[("patch", CUT, "diff")], 100_000).unwrap();
    assert_eq!(after[0], "[yarn.lock: lock file, +900 -0 lines left out]\n".to_owned() + &file("a.js", 1));
}

#[test]
fn a_long_line_leaves_room_for_low_sources() {
    let (main, context) = (format!("{}\nafter\n", "f(x);".repeat(9000)), numbered("", 300));
    let spans = [("main", &*main), ("context", &context)];
    let after = fitted(&spans, &[("context", PRIORITY, "low")], 4000).unwrap();
    assert!(after[0].len() > 9000 && after[0].ends_with("after\n") && after[1] == context, "{after:?}");
}

#[test]
fn tests_and_docs_give_way_only_where_not_every_file_can_be_shown() {
    let paths = ["README.md", "__tests__/a.ts.snap", "a_test.go", "src/a.go", "src/b.css"];
    let text: String = paths.map(|path| changed(path, 1, 900)).concat();
    let shown = |text: &str, tokens| {
        let after = one("the diff", text, tokens);
        paths.map(|path| after.contains(&format!("+++ b/{path}")))
    };
    assert_eq!(shown(&text, 1200), [false, false, false, true, true]);
    assert_eq!(shown(&text, 2400), [true; 5]);

    let pages: String = (0..40).map(|number| changed(&format!("{number}.md"), 1, 900)).collect();
    let after = one("the diff", &(pages + &changed("data.json", 1, 9000)), 10_000);
    assert!(after.matches(".md\n@@").count() > 15 && after.contains("+++ b/data.json"), "{after}");
}
