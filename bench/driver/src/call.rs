//! A request, and what its reply must hold.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::texts;

#[derive(Clone)]
pub struct Call {
    pub method: &'static str,
    pub params: Value,
    pub expect: Expect,
}

#[derive(Clone)]
pub enum Expect {
    /// One message of the user, with exactly this text.
    Text(String),
    /// A result that has this somewhere in its JSON.
    Holds(String),
    /// A list with exactly this many numbered prompts.
    Tasks(usize),
    /// The request itself.
    Echo,
}

impl Call {
    pub fn get(prompt: &str, arguments: Value, expect: Expect) -> Self {
        Self { method: "prompts/get", params: json!({"name": prompt, "arguments": arguments}), expect }
    }

    /// Renders a prompt whose result must hold `part`.
    pub fn holding(prompt: &str, arguments: Value, part: &str) -> Self {
        Self::get(prompt, arguments, Expect::Holds(part.into()))
    }

    pub fn list(tasks: usize) -> Self {
        Self { method: "prompts/list", params: json!({}), expect: Expect::Tasks(tasks) }
    }

    pub fn complete(prompt: &str, argument: &str, typed: &str, suggestion: &str) -> Self {
        let params = json!({
            "ref": {"type": "ref/prompt", "name": prompt},
            "argument": {"name": argument, "value": typed},
        });
        Self { method: "completion/complete", params, expect: Expect::Holds(suggestion.into()) }
    }

    /// Checks a whole JSON-RPC reply.
    pub fn check(&self, reply: &Value) -> Result<()> {
        match &self.expect {
            Expect::Text(wanted) => same_text(text_of(reply)?, wanted),
            Expect::Holds(part) => {
                let result = result_of(reply)?.to_string();
                ensure!(result.contains(part), "no {part:?} in {result:.400}");
                Ok(())
            }
            Expect::Tasks(count) => has_tasks(&result_of(reply)?["prompts"], *count),
            Expect::Echo => {
                ensure!(reply["params"]["arguments"] == self.params["arguments"], "the echo differs");
                Ok(())
            }
        }
    }
}

pub fn result_of(reply: &Value) -> Result<&Value> {
    reply.get("result").with_context(|| format!("the reply has no result: {:.400}", reply.to_string()))
}

/// The text of a reply that must be one text message of the user.
pub fn text_of(reply: &Value) -> Result<&str> {
    let result = result_of(reply)?;
    if let Some([message]) = result["messages"].as_array().map(Vec::as_slice)
        && message["role"] == "user"
        && let Some(text) = message["content"]["text"].as_str()
    {
        return Ok(text);
    }
    bail!("expected one text message of the user, got {:.400}", result.to_string())
}

fn same_text(text: &str, wanted: &str) -> Result<()> {
    if text == wanted {
        return Ok(());
    }
    let same = text.chars().zip(wanted.chars()).take_while(|(left, right)| left == right).count();
    let near = |text: &str| text.chars().skip(same.saturating_sub(30)).take(80).collect::<String>();
    bail!("the text differs at character {same}: got {:?}, expected {:?}", near(text), near(wanted))
}

fn has_tasks(prompts: &Value, count: usize) -> Result<()> {
    let mut numbers = Vec::new();
    for prompt in prompts.as_array().context("the result lists no prompts")? {
        let Some(number) = prompt["name"].as_str().and_then(|name| name.strip_prefix("task-")) else {
            continue;
        };
        let (number, goal) = (number.parse::<usize>()?, &prompt["arguments"][0]);
        let is_described = prompt["description"] == texts::task_description(number);
        ensure!(is_described && goal["name"] == "goal" && goal["required"] == true, "wrong entry {prompt}");
        numbers.push(number);
    }
    numbers.sort_unstable();
    ensure!(numbers.iter().copied().eq(0..count), "expected {count} distinct tasks, got {}", numbers.len());
    Ok(())
}
