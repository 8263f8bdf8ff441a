//! Seeded properties of parsing, seen through what the engine renders.

use fastrand::Rng;
use prompthost_sdk::testing::Host;
use prompthost_sdk::wit::types::{Content, Problem};
use serde_json::{Value, json};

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
