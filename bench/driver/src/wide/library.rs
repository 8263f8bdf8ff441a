//! Built-in prompts on large real data.

use anyhow::Result;
use serde_json::json;

use super::data;
use super::survey::Survey;
use crate::call::Call;
use crate::scratch::{CONFIG, Scratch};

pub fn table(survey: &mut Survey, scratch: &Scratch, scale: usize) -> Result<()> {
    let rows = 100_000 * scale;
    scratch.write(CONFIG, data::database(scratch, "standard", rows, 0)?)?;
    scratch.warm()?;
    let call = Call::holding("data-analysis", json!({"table": "orders"}), "customer-5");
    survey.call("`data-analysis`", &format!("{rows} rows"), scratch, &call);
    Ok(())
}

pub fn repository(survey: &mut Survey, scratch: &Scratch, scale: usize) -> Result<()> {
    let files = 5000 * scale;
    data::repository(scratch, files, 10)?;
    scratch.warm()?;
    let last = data::source_path(files - 1);
    let name = format!("file-{}", files - 1);
    let calls = [
        ("`write-commit-message`", Call::holding("write-commit-message", json!({}), "Edited since.")),
        ("`project-overview`", Call::holding("project-overview", json!({}), "area-0")),
        (
            "`code-review`",
            Call::holding("code-review", json!({"file": last}), &format!("File {}", files - 1)),
        ),
        (
            "Path completion, in a folder",
            Call::complete("code-review", "file", last.trim_end_matches("9.rs"), &last),
        ),
        ("Path completion, by name", Call::complete("code-review", "file", &name, &last)),
    ];
    for (work, call) in calls {
        survey.call(work, &format!("{files} files"), scratch, &call);
    }
    Ok(())
}
