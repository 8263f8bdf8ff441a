//! The benchmark's prompts as a Rust pack. The setting `tasks` adds that many numbered prompts,
//! which is why the exports are written out here, as `pack!` would write them.

mod texts;

use prompthost_sdk::declared::{self, Declared};
use prompthost_sdk::wit::settings;
use prompthost_sdk::wit::types::{Manifest, Prompt, Rendering};
use prompthost_sdk::{Arguments, Guest, ProjectPath, Result, export, prompt};

/// Greet someone
#[prompt]
fn greet(
    /// Who to greet
    name: String,
) -> String {
    texts::greet(&name)
}

/// Summarize a text
#[prompt]
fn summarize(
    /// The text
    text: String,
) -> String {
    texts::summarize(&text)
}

/// Review a file
#[prompt]
fn review(
    /// A file in the project
    file: ProjectPath,
) -> Result<String> {
    Ok(texts::review(&file, &file.read()?))
}

/// Plan a release
#[prompt]
fn plan(
    /// What is released
    service: String,
    /// Its new version
    version: String,
    /// Who reads the plan
    #[arg(default = "operators")]
    audience: String,
    /// Known risks
    risks: Option<Vec<String>>,
    /// When it must be out
    deadline: Option<String>,
) -> String {
    let risks: Vec<&str> = risks.iter().flatten().map(String::as_str).collect();
    texts::plan(&service, &version, &audience, &risks, deadline.as_deref())
}

const PROMPTS: &[Declared] = &[__PROMPT_GREET, __PROMPT_SUMMARIZE, __PROMPT_REVIEW, __PROMPT_PLAN];

fn task(number: usize) -> Prompt {
    let mut goal = prompthost_sdk::field::<String>("goal");
    goal.description = Some("What to achieve".into());
    Prompt {
        name: format!("task-{number}"),
        title: None,
        description: Some(texts::task_description(number)),
        icons: Vec::new(),
        arguments: vec![goal],
        example: None,
        resources: Vec::new(),
        needs: Vec::new(),
        queries: Vec::new(),
        prepared: Vec::new(),
    }
}

struct Pack;

impl Guest for Pack {
    fn describe() -> Manifest {
        let tasks = settings::get("tasks").and_then(|count| count.parse().ok()).unwrap_or(0);
        Manifest {
            name: env!("CARGO_PKG_NAME").into(),
            version: env!("CARGO_PKG_VERSION").into(),
            description: env!("CARGO_PKG_DESCRIPTION").into(),
            prompts: declared::describe(PROMPTS).into_iter().chain((0..tasks).map(task)).collect(),
            problems: Vec::new(),
        }
    }

    fn render(
        prompt: String,
        arguments: Vec<(String, String)>,
        _: Vec<u8>,
        budget: u32,
    ) -> Result<Rendering> {
        let arguments = Arguments(arguments);
        let Some(number) = prompt.strip_prefix("task-") else {
            return declared::render(PROMPTS, &prompt, arguments, budget);
        };
        prompthost_sdk::IntoRendering::into_rendering(texts::task(
            number,
            &arguments.parse::<String>("goal")?,
        ))
    }

    fn complete(
        prompt: String,
        argument: String,
        typed: String,
        others: Vec<(String, String)>,
        _: Vec<u8>,
    ) -> Result<Vec<String>> {
        declared::complete(PROMPTS, &prompt, &argument, &typed, Arguments(others))
    }
}

export!(Pack);
