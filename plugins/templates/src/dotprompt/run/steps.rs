//! Chains of `#step` blocks.

use prompthost_sdk::{Error, Result};

use crate::dotprompt::program::Program;

/// The step that `typed` names or numbers, counted from 1.
pub fn step_number(steps: &[&str], typed: &str) -> Result<usize> {
    let typed = typed.trim();
    let exact = steps.iter().position(|name| *name == typed);
    let named =
        exact.or_else(|| steps.iter().position(|name| name.eq_ignore_ascii_case(typed))).map(|at| at + 1);
    named.or(typed.parse().ok()).filter(|number| (1..=steps.len()).contains(number)).ok_or_else(|| {
        let (count, names) = (steps.len(), steps.join(", "));
        Error::invalid_argument(format!(
            "`step` must be from 1 to {count}, or one of {names}; not `{typed:.40}`"
        ))
    })
}

/// The steps that `typed` starts: by number, until it starts a name.
pub fn complete_step(program: &Program, typed: &str) -> Vec<String> {
    let is_number = typed.bytes().all(|byte| byte.is_ascii_digit());
    let steps = program.steps.iter().zip(1_usize..);
    let values = steps.map(|(name, number)| if is_number { number.to_string() } else { name.to_owned() });
    values
        .filter(|value| value.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed)))
        .collect()
}

/// Such as "1 of 3: gather".
pub fn place(steps: &[&str], number: usize) -> String {
    format!("{number} of {}: {}", steps.len(), steps[number - 1])
}

pub fn notice(prompt: &str, steps: &[&str], number: usize) -> String {
    let next = match steps.get(number) {
        Some(name) => format!("To go on to {name}, ask for `{prompt}` again with step={}.", number + 1),
        None => "This is the last step.".into(),
    };
    format!("Step {}. {next}", place(steps, number))
}
