//! Suggestions from each source.

use anyhow::Result;

use super::data::{database, git, repository, source_path};
use super::survey::Survey;
use crate::call::Call;
use crate::scratch::{CONFIG, Scratch};

pub fn run(survey: &mut Survey, scratch: &Scratch, scale: usize) -> Result<()> {
    let (count, files) = (20 * scale, 200 * scale);
    repository(scratch, files, 1)?;
    (0..count).try_for_each(|number| git(scratch, &["branch", &format!("feature-{number}")]))?;
    let database = database(scratch, "plugins", 1, count)?;
    scratch.write(CONFIG, format!("[packs.plugins.files.project]\n[packs.plugins.git]\n{database}"))?;
    let regions: Vec<String> = (0..count).map(|number| format!("region-{number}")).collect();
    let prompt = format!(
        "---\ninput:\n  schema:\n    region(enum): [{}]\n    file: string\n    table: string\n    branch: string\n\
         complete:\n  file: files\n  table: tables\n  branch: branches\n---\n{}",
        regions.join(", "),
        "Compare {{file}} on {{branch}} with {{table}} in {{region}}.",
    );
    scratch.plugin("compare.prompt", prompt)?;
    scratch.warm()?;

    let path = source_path(199);
    let sources = [
        ("Choices", count, "region", "region-1", "region-10"),
        ("Paths", files, "file", path.trim_end_matches("9.rs"), path.as_str()),
        ("Tables", count, "table", "archive_1", "archive_10"),
        ("Branches", count, "branch", "feature-1", "feature-10"),
    ];
    for (work, size, argument, typed, suggestion) in sources {
        survey.call(
            work,
            &size.to_string(),
            scratch,
            &Call::complete("compare", argument, typed, suggestion),
        );
    }
    Ok(())
}
