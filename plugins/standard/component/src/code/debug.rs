//! `debug-help`

use prompthost_sdk::{Reply, Result, prompt};

use super::source::Source;
use crate::project::Project;

const REQUEST: &str = "\
1. **Cause.** Trace the error back to where things first go wrong, which may be well before where it \
is reported. Quote the lines that show it. Consider versions and configuration as well as the code.
2. **Check.** One quick way to confirm that cause before I change anything.
3. **Fix.** The smallest change that removes the cause, as a diff or a command. Do not just silence \
the error.
4. **If that is not it.** The next most likely cause, and how to tell the two apart.

If the cause lies in something that is not shown here, name the file or output that you need instead \
of guessing at it.";

/// Find the cause of an error, from its source file and the project's configuration.
#[prompt(
    title = "Debug an error",
    example(error = "ModuleNotFoundError: No module named 'yaml'"),
    needs(files = "project", reason = "to read the file and the project's config files", optional)
)]
pub fn debug_help(
    /// The message or stack trace, such as "No module named 'yaml'"
    error: String,
    /// The file in which it happens, such as src/app.py
    #[arg(paths = "project")]
    file: Option<String>,
) -> Result<Reply> {
    let source = file.map(Source::open).transpose()?;
    let place = source.as_ref().map(|source| format!(" in {}", source.name())).unwrap_or_default();
    let mut reply = Reply::new()
        .describe(format!("Debugging an error{place}"))
        .text("Help me find and fix the cause of this error.\n\n")
        .fenced_as("the error", error, "")
        .text("\n\n");
    if let Some(source) = &source {
        reply = source.show(reply.text(format!("It happens in {}:\n\n", source.mention())));
    }
    for config in Project::open()?.config_files(source.as_ref().and_then(|source| source.path.as_deref())) {
        reply = config.show(reply, "The project's");
    }
    Ok(reply.text("Answer in this order:\n\n").text(REQUEST))
}
