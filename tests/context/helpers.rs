//! What templates make of files, lists, URLs and the budget.

use super::{GRANT, project, render, shown};
use crate::support::Text;
use crate::support::web::{Response, Web};

#[test]
fn a_search_is_printed_as_ripgrep_does_and_says_what_it_lacks() {
    let scratch = project(&[("a.txt", "hit\n\ttwo\nHit\n4\n5\n6\nhits\n"), ("b.rs", "a hit (1+1)\n")]);
    for (operands, printed) in [
        ("'hit'", "a.txt\n1:hit\n7:hits\n\nb.rs\n1:a hit (1+1)"),
        (
            "'hit' glob='*.txt' ignoreCase=true context=1",
            "a.txt\n1:hit\n2-\ttwo\n3:Hit\n4-4\n--\n6-6\n7:hits",
        ),
        ("'Hit' before=1 after=2", "a.txt\n2-\ttwo\n3:Hit\n4-4\n5-5"),
        ("'hit' word=true glob=(list '*.txt' '!b.*')", "a.txt\n1:hit"),
        ("'hit' limit=1", "a.txt\n1:hit\n\n[truncated: matches beyond these 1 left out]"),
        ("(concat (escapeRegex '(1+1)') '$') regex=true", "b.rs\n1:a hit (1+1)"),
        ("'h.t' regex='false'", "(no matches)"),
        ("'hit' glob=(glob '*.none')", "(no matches)"),
        ("'miss' glob='*.rs'", "(no matches)"),
        ("'hit' glob='srcc'", "(nothing was searched: no text file matches `srcc`)"),
    ] {
        assert_eq!(shown(&scratch, &["{{search ", operands, "}}"].concat()), printed, "{operands}");
    }
    assert_eq!(shown(&scratch, "{{fence (search 'Hit')}}"), "```\na.txt\n3:Hit\n```");
    assert_eq!(shown(&scratch, "{{fence (glob '*')}}"), "```\na.txt\nb.rs\n```");
    render(&scratch, "{{search 'a' word='maybe'}}").failure().has("`word` must be true or false");
}

#[test]
fn code_files_takes_paths_items_a_folder_or_a_pattern_and_names_what_it_cannot_show() {
    let scratch =
        project(&[("src/a.rs", "x\nx\n"), ("src/[id].py", "y\n"), ("b.bin", "\0"), (".env", "A=1")]);
    let (rust, python) = ("`src/a.rs`:\n```rust\nx\nx\n```", "`src/[id].py`:\n```python\ny\n```");
    for (operands, printed) in [
        ("'**/*.rs'", rust.to_owned()),
        ("'src/[id].py'", python.into()),
        ("(search 'x')", rust.into()),
        ("'src'", format!("{python}\n\n{rust}")),
        ("'src/*' limit=1", format!("{python}\n\n[truncated: files beyond these 1 left out]")),
        ("(list 'src/a.rs' (glob 'src/*'))", format!("{rust}\n\n{python}")),
        ("'src/a.rs' tail=1 numbered=true", "`src/a.rs`:\n```rust\n2:x\n```".into()),
        ("(list 'src/*.rs' 'src/[id].py')", format!("{rust}\n\n{python}")),
        ("(list 'none/*' 'src/a.rs')", format!("[`none/*` left out: it does not exist]\n\n{rust}")),
        ("'**/*.none'", "(no files)".into()),
        ("'*.rs'", "(no files at the top; `**/*.rs` looks in every folder)".into()),
        ("'gone.rs'", "[`gone.rs` left out: it does not exist]".into()),
    ] {
        assert_eq!(shown(&scratch, &["{{codeFiles ", operands, "}}"].concat()), printed, "{operands}");
    }
    assert_eq!(shown(&scratch, "{{concat (codeFiles '**/*.rs') '!'}}"), format!("{rust}!"));
    let text = shown(&scratch, "{{codeFiles (list '.env' 'b.bin' 'src/a.rs')}}");
    text.has("[`.env` left out: this pack may not read it]").has("[`b.bin` left out: ").has(rust);
    shown(&scratch, "{{codeFiles (list '../*' '!*.py' 'src/a.rs')}}")
        .has("`../*` left out")
        .has("`!` excludes nothing");
    render(&scratch, "{{related 'src/*.rs'}}").failure().has("a path is needed here, not a pattern");
    render(&scratch, r#"{{codeFiles [{"name": "a"}]}}"#).failure().has("the field `path`");
}

#[test]
fn a_range_of_lines_is_checked() {
    let scratch = project(&[("a.txt", "1\n2\n3\n")]);
    assert_eq!(shown(&scratch, "{{readFile 'a.txt' lines='2-'}}{{readFile 'a.txt' lines=1}}"), "2\n3\n1\n");
    for range in ["3-2", "0-2", "-2", "two"] {
        render(&scratch, &["{{codeFiles '*' lines='", range, "'}}"].concat())
            .failure()
            .has("such as `10-40`");
    }
    render(&scratch, "{{readFile 'a.txt' lines=1 tail=1}}").failure().has("not both");
}

#[test]
fn related_files_are_listed_with_their_reasons_and_need_no_git() {
    let caller = ("shop.py", "from cart import cart_total\ncart_total([])\n");
    let scratch = project(&[("cart.py", "def cart_total(items): pass\n"), caller, ("b.py", "pass\n")]);
    shown(&scratch, "{{related 'cart.py' limit=1}}").has("shop.py (").lacks("b.py");
    shown(&scratch, "{{codeFiles (related 'cart.py' limit=1)}}").has("`shop.py` (").has("cart_total([])");
    assert_eq!(shown(&scratch, "{{related text='zebra'}}"), "(no related files)");
}

#[test]
fn a_tail_keeps_its_end_and_optional_context_is_cut_first() {
    let lines = |word: &str| (1..=200).map(|at| format!("{word} {at}\n")).collect::<String>();
    let scratch = project(&[("a.txt", &lines("main")), ("b.txt", &lines("more").repeat(2))]);
    scratch.config(&format!("{GRANT}[limits]\ntokens = 800"));
    assert!(shown(&scratch, "{{readFile 'b.txt' tail=399}}").trim_end().ends_with("more 200"));
    shown(&scratch, "{{readFile 'a.txt'}}{{readFile 'b.txt'}}").lacks("main 200");
    for optional in ["{{readFile 'b.txt'}}", "{{attach 'b.txt'}}", "{{search 'more' limit=400}}"] {
        let template = ["{{readFile 'a.txt'}}{{#optional}}", optional, "{{/optional}}"].concat();
        render(&scratch, &template).ok().has(&lines("main")).has("left out");
    }
}

#[test]
fn an_optional_block_is_left_out_when_its_data_cannot_be_had() {
    let scratch = project(&[("a.txt", "text")]);
    for (body, printed) in [
        ("A {{readFile 'a.txt'}}", "A text"),
        ("A {{readFile 'gone'}}", "none"),
        ("A {{gitLog}}", "none"),
        ("A {{attach 'a.txt'}}{{role 'assistant'}}B {{#fence}}{{schema}}{{/fence}}", "none"),
    ] {
        assert_eq!(shown(&scratch, &["{{#optional}}", body, "{{else}}none{{/optional}}"].concat()), printed);
    }
    render(&scratch, "A{{#optional}}{{search '(' regex=true}}{{/optional}}").failure().has("unclosed group");
}

#[test]
fn a_value_joined_into_a_url_stays_one_segment() {
    let (scratch, web) = (project(&[]), Web::start(|request| Response::new(200, &request.target)));
    scratch.config(&format!("[packs.plugins.http.api]\nbase = '{}/api/'", web.url()));
    scratch.plugin("get.prompt", "{{http 'api' (concat 'v2/issue/' (concat key '/notes'))}}");
    let get = |key: &str| scratch.run(&["--no-builtin", "render", "get", &format!("key={key}")]);
    for (key, segment) in
        [("A-1", "A-1"), ("a/b?c#d", "a%2Fb%3Fc%23d"), ("a..b %2F é", "a..b%20%252F%20%C3%A9")]
    {
        assert_eq!(get(key).ok().trim_end(), format!("/api/v2/issue/{segment}/notes"));
    }
    for key in ["..", "../admin"] {
        get(key).failure().has("could leave the granted base");
    }
    render(&scratch, "{{http 'api' (concat 'issue/' (setting 'key'))}}").failure().has("lacks a segment");
    assert_eq!(web.requests().len(), 3);
}

#[test]
fn check_warns_of_a_tag_in_text_and_of_a_mistyped_helper() {
    let scratch = project(&[]);
    scratch.plugin("a.prompt", "{{search '{{name}}'}} {{gitChange}} {{#each gitTags}}{{/each}}");
    let run = scratch.run(&["check", "--no-builtin"]);
    assert_eq!(run.code, Some(0));
    (run.stdout + &run.stderr).has("`(concat name)`").has("the helper `gitChanges`?").has("`(gitTags)`");
    render(&scratch, "{{gitLog '{{from}}..{{to}}'}}").failure().has(r#"`(concat from ".." to)`"#);
}

#[test]
fn a_name_that_an_item_lacks_is_an_argument() {
    let scratch = project(&[("a.txt", "hit")]);
    scratch.plugin("a.prompt", "{{#each (search 'hit')}}{{path}} {{why}} {{related}} {{list}}{{/each}}");
    scratch.render("a", &["why=1", "related=2", "list=3"]).ok().has("a.txt 1 2 3");
}

#[test]
fn a_regex_keeps_its_backslashes_with_or_without_doubling() {
    let scratch = project(&[("a.py", "def escape(x):\ndef escaped(x):\n")]);
    for pattern in [r"\bdef\s+escape\b\(", r"\\bdef\\s+escape\\b\\("] {
        shown(&scratch, &["{{search '", pattern, "' regex=true}}"].concat())
            .has("escape(x)")
            .lacks("escaped");
    }
}

#[test]
fn an_item_whose_name_starts_with_an_exclamation_mark_is_selected() {
    let scratch = project(&[("!notes.md", "one two\n"), ("other.md", "two\n")]);
    shown(&scratch, "{{search 'two' glob=(search 'one')}}").has("!notes.md").lacks("other.md");
}
