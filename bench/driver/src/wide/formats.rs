//! The same long prompt in each file format.

use anyhow::Result;
use serde_json::json;

use super::survey::Survey;
use crate::call::Call;
use crate::inputs::source_text;
use crate::scratch::Scratch;

/// A format's title, file, argument, and placeholder for that argument.
const FORMATS: [(&str, &str, &str, &str); 5] = [
    ("`.prompt`", "dotprompt.prompt", "topic", "{{topic}}"),
    ("Markdown command", "command.md", "arguments", "$ARGUMENTS"),
    ("`SKILL.md`", "skill/SKILL.md", "arguments", "$ARGUMENTS"),
    ("Copilot", "copilot.prompt.md", "topic", "${input:topic}"),
    ("Gemini TOML", "gemini.toml", "args", "{{args}}"),
];

pub fn run(survey: &mut Survey, scratch: &Scratch, scale: usize) -> Result<()> {
    let parts = 10 * scale;
    for (_, file, _, placeholder) in FORMATS {
        let part = |number| format!("{}Part {number} is about {placeholder} too.\n", source_text(450));
        let body: String = (1..=parts).map(part).collect();
        let text = if file.ends_with(".toml") {
            format!("description = 'Study a topic'\nprompt = '''\nStudy this.\n{body}'''\n")
        } else {
            format!("---\ndescription: Study a topic\n---\nStudy this.\n{body}")
        };
        scratch.plugin(file, text)?;
    }
    scratch.warm()?;
    let size = format!("{} KB, {parts} placeholders", 5 * scale);
    for (title, file, argument, _) in FORMATS {
        let name = file.split(['.', '/']).next().unwrap_or(file);
        let call =
            Call::holding(name, json!({argument: "caching"}), &format!("Part {parts} is about caching too."));
        survey.call(title, &size, scratch, &call);
    }
    Ok(())
}
