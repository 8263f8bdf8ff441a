//! The prompts of this pack.

use prompthost_sdk::{Choice, ProjectPath, Result, fence, pack, prompt};

pack!(review);

#[derive(Choice)]
enum Focus {
    Security,
    Performance,
    Readability,
}

/// Review one file of the project.
#[prompt]
fn review(
    /// Path in the project
    file: ProjectPath,
    /// What to look for
    #[arg(default = Focus::Readability)]
    focus: Focus,
) -> Result<String> {
    Ok(format!("Review `{file}` for {focus}.\n\n{}", fence(&file.read()?)))
}

#[cfg(test)]
mod tests {
    use prompthost_sdk::testing::Host;

    #[test]
    fn reviews_for_readability_by_default() {
        let host = Host::empty().file("a.txt", "one\n");
        let text = host.text::<super::Pack>("review", &[("file", "a.txt")]).unwrap();
        assert_eq!(text, "Review `a.txt` for readability.\n\n```\none\n```");
    }
}
