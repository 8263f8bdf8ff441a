//! Seeded properties of parsing, with the handlebars crate as the reference.

use fastrand::Rng;
use handlebars::template::{BlockParam, HelperTemplate, Parameter, TemplateElement};
use handlebars::{PathSeg, Template};
use prompthost_sdk::testing::Host;
use prompthost_sdk::wit::types::{Content, Problem};
use serde_json::{Value, json};

use super::{Operands, Term, operands};

/// The messages of `template`, given those of `values` that are its arguments.
fn render(template: &str, values: &Value) -> Result<Vec<String>, Vec<Problem>> {
    Host::empty().asset("it.prompt", template);
    let (prompt, problems) = crate::describe_file("it.prompt", "it");
    let prompt = prompt.ok_or(problems)?;
    let given = |name: String| crate::common::as_typed(&values[&name]).map(|value| (name, value));
    let arguments = prompt.arguments.into_iter().filter_map(|it| given(it.name)).collect();
    let messages = crate::render("it", arguments, &prompt.prepared).map_or(Vec::new(), |it| it.messages);
    let text = |content| match content {
        Content::Text(spans) => spans.into_iter().map(|span| span.text).collect(),
        other => panic!("{other:?} is no text"),
    };
    Ok(messages.into_iter().map(|message| text(message.content)).collect())
}

fn random_text(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

const NOISE: [&str; 30] = [
    "{{", "{{", "}}", "}}", "{", "}", "~", "#if ", "/if", "#each ", "/each", "else", "!--", "--", "\\", "|",
    "\"", "'", "(", ")", "[", "]", "> ", "a", "é", " ", "\n", "../", "@", "^",
];

#[test]
fn any_text_is_a_template_or_has_an_error_on_one_of_its_lines() {
    let mut random = Rng::with_seed(1);
    for _ in 0..20_000 {
        let template = format!("x{}", random_text(&mut random, &NOISE, 14));
        if let Err(problems) = render(&template, &json!({"a": "1"})) {
            let line = problems[0].line.unwrap_or_else(|| panic!("{template:?}: {problems:?}"));
            assert!((1..=template.lines().count()).contains(&(line as usize)), "{template:?}: {problems:?}");
        }
    }
}

#[test]
fn values_and_escaped_text_stay_as_they_are() {
    let mut random = Rng::with_seed(2);
    for _ in 0..2000 {
        let text = format!("<{}>", random_text(&mut random, &NOISE, 14));
        assert_eq!(render("{{a}}", &json!({"a": text})).unwrap(), [text.as_str()]);
        assert_eq!(render(&format!("{{{{{}}}}}", json!(text)), &json!({})).unwrap(), [text.as_str()]);
        let text = text.replace('\\', "");
        assert_eq!(render(&text.replace("{{", "\\{{"), &json!({})).unwrap(), [text.as_str()]);
    }
}

/// Text, values, comments and nested blocks.
fn random_template(random: &mut Rng, depth: usize) -> String {
    let mut template = String::new();
    for _ in 0..random.usize(1..5) {
        template += &random_text(random, &["x", " ", "\n", "\n", "\t"], 4);
        let name = ["a", "empty"][random.usize(..2)];
        template += &match random.usize(..if depth == 0 { 4 } else { 7 }) {
            0 => format!("{{{{@root.{name}}}}}"),
            1 => format!("{{{{{{ @root.{name} }}}}}}x"),
            2 => "{{! note }}".into(),
            3 => "{{!-- }} --}}".into(),
            4 => format!("{{{{#each @root.list}}}}{}{{{{/each}}}}", random_template(random, depth - 1)),
            _ => {
                let (body, otherwise) =
                    (random_template(random, depth - 1), random_template(random, depth - 1));
                format!("{{{{#if @root.{name}}}}}{body}{{{{else}}}}{otherwise}{{{{/if}}}}")
            }
        };
    }
    template + &random_text(random, &["x", " ", "\n"], 3)
}

#[test]
fn blocks_and_white_space_come_out_as_the_handlebars_crate_renders_them() {
    let (mut random, reference) = (Rng::with_seed(3), handlebars::Handlebars::new());
    let values = json!({"a": "A", "empty": "", "list": [1, 2]});
    for _ in 0..500 {
        let template = format!("<{}>", random_template(&mut random, 2));
        let expected = reference.render_template(&template, &values).unwrap();
        assert_eq!(render(&template, &values).unwrap(), [expected], "{template:?}");
    }
}

/// A tag's operands as JSON, in which the two parsers can be compared.
fn ours(operands: &Operands) -> Value {
    let term = |term: &Term| match term {
        Term::Literal(value) => json!({"literal": value}),
        Term::Path(path) => json!({"path": path.written, "names": path.names}),
        Term::Call(name, operands) => json!({"call": name, "with": ours(operands)}),
    };
    let options: Value = operands.options.iter().map(|(key, value)| (key, term(value))).collect();
    json!([operands.positional.iter().map(term).collect::<Value>(), options, operands.aliases])
}

fn theirs(tag: &HelperTemplate) -> Value {
    let named = |part: &PathSeg| if let PathSeg::Named(name) = part { Some(name.clone()) } else { None };
    let term = |parameter: &Parameter| match parameter {
        Parameter::Literal(value) => json!({"literal": value}),
        Parameter::Path(handlebars::Path::Local((_, name, written))) => {
            json!({"path": written, "names": if name == "root" { vec![] } else { vec![name] }})
        }
        Parameter::Path(handlebars::Path::Relative((parts, written))) => {
            json!({"path": written, "names": parts.iter().filter_map(named).collect::<Value>()})
        }
        Parameter::Subexpression(call) => match call.as_element() {
            TemplateElement::Expression(call) => json!({"call": call.name.as_name(), "with": theirs(call)}),
            other => panic!("{other:?}"),
        },
        other => panic!("{other:?}"),
    };
    let aliases = match &tag.block_param {
        Some(BlockParam::Single(item)) => json!([item.as_name()]),
        Some(BlockParam::Pair((item, index))) => json!([item.as_name(), index.as_name()]),
        _ => json!([]),
    };
    let options: Value = tag.hash.iter().map(|(key, value)| (key, term(value))).collect();
    json!([tag.params.iter().map(term).collect::<Value>(), options, aliases])
}

#[test]
fn operands_are_read_or_refused_as_the_handlebars_crate_does() {
    let terms = r#"a é語 $b-c_d:e ask elsewhere nullable 2nd 2024-01 a.b a/b.0 a.[b_c).d] [x=y] [else] this this.a
        ./a ../a ../../this.a @index @../key @root @root.a.b @auth.email 0 -12 1.5 2E-3 true false null "" '' "a)'\"\\"
        'é"\'\n' "\u00e9" [] [0] [1,"a",[null]] {} {"a":{"b":[1]}} (f) (f(g"x")k=1)"#;
    // A lone `as` or `else` is not among these: the crate takes it for a name if a word follows.
    let parts =
        r#"(f (f ) ) k= k= é= as|x| as|x| else|x| |x| || = , a. .a ../ @ 007 1.2.3 "\u" ['a'] {a:1} () #"#;
    let [terms, parts] = [terms, parts].map(|list| list.split_whitespace().collect::<Vec<_>>());
    let (mut random, mut accepted) = (Rng::with_seed(4), 0);
    for _ in 0..5000 {
        let mut text = String::new();
        for _ in 0..random.usize(..6) {
            let list = if random.u8(..3) == 0 { &parts } else { &terms };
            text.extend([list[random.usize(..list.len())], [" ", " ", "\n\t"][random.usize(..3)]]);
        }
        if random.u8(..8) == 0 {
            text += " as | item\nindex |";
        }
        let template = Template::compile(&["{{#tag ", &text, " }}{{/tag}}"].concat());
        let expected = template.ok().map(|template| match &template.elements[..] {
            [TemplateElement::HelperBlock(tag)] => theirs(tag),
            other => panic!("{other:?}"),
        });
        assert_eq!(operands::parse(&text).ok().as_ref().map(ours), expected, "{text:?}");
        accepted += usize::from(expected.is_some());
    }
    assert!((1000..4000).contains(&accepted), "{accepted} of the tags are valid");
}

#[test]
fn a_path_starts_where_it_says() {
    let template = "{{#each @root.list}}{{#with @root.one}}\
        {{a}} {{this.a}} {{./a}} {{../a}} {{../this.a}} {{@root.one.a}} {{@index}} {{json .}};{{/with}}{{/each}}";
    let values = json!({"list": [{"a": "item"}], "one": {"a": 1}});
    assert_eq!(render(template, &values).unwrap(), [r#"1 1 1 item item 1 0 {"a":1};"#]);
}

#[test]
fn a_tag_that_cannot_be_read_says_why() {
    let deep = "(not [)] ".repeat(1000);
    for (inside, cause) in [
        ("a, b", "`a, b` is not valid in a tag: `,` is out of place"),
        ("not (len a", "`(len` has no `)`"),
        ("not a)", "`)` is out of place"),
        ("json a indent=", "a name or a value is missing"),
        ("a.", "a name or a value is missing"),
        ("a.[b", "a `[` is never closed"),
        ("a.b c", "only a helper takes operands"),
        ("eq a 007", "`007` is no number"),
        ("not else", "write `[else]`"),
        (r#"readFile "src\util.rs""#, r"write `\\` for a backslash"),
        ("#each ['a', 'b']", "must be JSON"),
        ("#each list as item", "such as `as |item index|`"),
        (&deep, "nested more than 32 levels"),
    ] {
        let message = &render(&["{{", inside, "}}"].concat(), &json!({})).unwrap_err()[0].message;
        assert!(message.contains(cause), "{inside}: {message}");
    }
}
