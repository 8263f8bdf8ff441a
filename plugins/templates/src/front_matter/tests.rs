use fastrand::Rng;
use serde_json::json;

use super::split;

fn text_of(front_matter: &str, key: &str) -> Option<String> {
    split(&format!("---\n{front_matter}\n---\nBody")).unwrap().text(key)
}

#[test]
fn values_are_taken_as_typed() {
    for value in [
        "Deploy: staging first",
        "[env] [--force]",
        "[file]",
        "<file> [line]",
        "{{name}}",
        "{{name}} and more",
        "\"Quoted\" and more",
        "'unclosed",
        "*bold* words",
        "!important words",
        "@user, `code`, %d",
        "Fix issue #12",
        "- dash",
        "| pipe | table",
        "1.10",
        "*.ts",
        "007",
        "True",
    ] {
        assert_eq!(text_of(&format!("key: {value}\nnext: 1"), "key").as_deref(), Some(value));
    }
}

#[test]
fn valid_yaml_keeps_its_meaning_beside_loose_yaml() {
    let text = "---\nloose: a: b\nquoted: \"a\\tb\" # note\nblock: |\n  x: y: z\nlist: [\n  a,\n]\nbase: &base\n  \
        kind(enum, as in: one): [a]\n  deep: string, such as: x\ncopy: *base\n---\nBody";
    let document = split(text).unwrap();
    let base = json!({"kind(enum, as in: one)": ["a"], "deep": "string, such as: x"});
    let expected = json!({"loose": "a: b", "quoted": "a\tb", "block": "x: y: z\n", "list": ["a"], "base": base, "copy": base});
    assert_eq!(json!(document.fields), expected);
    assert_eq!((document.line_at(&["base", "deep"]), document.body_line), (Some(11), 14));
}

#[test]
fn file_patterns_in_a_list_are_text() {
    let document = split("---\npaths:\n  - **/*.rs\n  - @a\n---\n").unwrap();
    assert_eq!(document.fields["paths"], json!(["**/*.rs", "@a"]));
}

#[test]
fn a_value_may_go_on_without_indentation() {
    assert_eq!(text_of("key: one\ntwo words\nnext: 1", "key").unwrap(), "one\ntwo words");
}

#[test]
fn markdown_rules_are_no_front_matter() {
    for text in
        ["---\nJust text\n---\nMore", "# Title\n---\nNote: this\n---\n", "# Title\n\n---\n\n- a\n", "---", ""]
    {
        let document = split(text).unwrap();
        assert_eq!((document.has_front_matter, document.body), (false, text));
    }
    assert_eq!(split("\n# Licence\n---\ntitle: T\n---\nBody").unwrap().line_of("title"), Some(4));
    assert_eq!(split("\n---\ntitle: T\nBody").err().unwrap().line, Some(2));
}

fn random_text(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

#[test]
fn no_line_of_text_costs_the_keys_around_it() {
    let pieces =
        [": ", "[", "]", "{", "}", "\"", "'", "*", "&", "!", "|", ">", " #", "a", "é", " ", ",", "- ", "\\"];
    let mut random = Rng::with_seed(1);
    for _ in 0..5000 {
        let value = random_text(&mut random, &pieces, 8);
        let text = format!("---\nbefore: 1\nkey: {value}\nloose: a: b\nafter: 2\n---\nBody");
        let document = split(&text).unwrap_or_else(|fault| panic!("{value:?}: {fault:?}"));
        assert_eq!(document.text("before").as_deref(), Some("1"), "{value:?}");
        assert_eq!((document.line_of("after"), document.body), (Some(5), "Body"), "{value:?}");
    }
}

#[test]
fn any_text_gives_a_body_on_its_line_or_a_fault_inside_the_file() {
    let pieces =
        ["---\n", "\n", "a: ", "  ", "- ", "[", "\"", "&x ", "*x", "é", "# ", "\t", "? ", "...\n", "(", "):"];
    let mut random = Rng::with_seed(2);
    for _ in 0..20_000 {
        let text = format!("---\na: {}\n---\nBody", random_text(&mut random, &pieces, 12));
        match split(&text) {
            Ok(document) => {
                let before = text.strip_suffix(document.body).unwrap();
                assert_eq!(document.body_line as usize, before.matches('\n').count() + 1, "{text:?}");
                document.fields.keys().for_each(|key| drop(document.text(key)));
            }
            Err(fault) => {
                assert!((1..=text.lines().count() as u32).contains(&fault.line.unwrap()), "{text:?}")
            }
        }
    }
}
