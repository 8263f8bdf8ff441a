//! What each prompt says. The pack and the native peer serve this, and the driver expects it.

const CHECKLIST: &str = include_str!("../../prompts/_checklist.prompt");

/// The small prompt.
pub fn greet(name: &str) -> String {
    format!("Say hello to {name} and ask what they are working on.")
}

/// The prompt with a large argument.
pub fn summarize(text: &str) -> String {
    format!("Summarize this text.\n\n{text}\n\nKeep it under 200 words.")
}

/// The prompt with a file in it.
pub fn review(file: &str, text: &str) -> String {
    format!("Review {file}.\n\n{text}\n\nList its problems, worst first.")
}

/// The template of 5 KB.
pub fn plan(service: &str, version: &str, audience: &str, risks: &[&str], deadline: Option<&str>) -> String {
    let line = |risk| format!("- {risk}: say how we would notice it in {service} {version}, and who acts.\n");
    let named = if risks.is_empty() {
        "The team has named no risks. Name the likeliest three.".into()
    } else {
        let lines: String = risks.iter().map(line).collect();
        format!("The team has named these risks:\n{lines}Rank them by harm.")
    };
    let due =
        deadline.map_or_else(|| "There is no deadline.".into(), |day| format!("It must be out by {day}."));
    format!(
        "You manage the releases of {service}. Plan version {version}, and write for {audience}.\n\n\
         {named}\n\n{due} {}\n\nEnd with a note to {audience} that announces {service} {version}.",
        CHECKLIST.trim_end()
    )
}

/// One of the numbered prompts that fill a catalog.
pub fn task(number: &str, goal: &str) -> String {
    format!("Task {number}: {goal}")
}

/// How the menu describes a numbered prompt.
pub fn task_description(number: usize) -> String {
    format!("Work on task {number} of the backlog")
}
