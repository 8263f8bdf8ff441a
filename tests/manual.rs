//! The manual's examples work as written, and its links lead somewhere.

use std::fs;
use std::path::PathBuf;

use crate::support::{Scratch, repository};

/// A Markdown file, taken apart into its code blocks and the rest.
struct Page {
    path: PathBuf,
    prose: Vec<String>,
    blocks: Vec<Block>,
}

struct Block {
    /// `FILE:LINE`
    place: String,
    language: String,
    code: String,
}

impl Page {
    fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let (mut prose, mut blocks) = (Vec::new(), Vec::new());
        let mut lines = text.lines().zip(1..);
        while let Some((line, number)) = lines.next() {
            let language = line.trim_start().trim_start_matches('`');
            let fence = &line[..line.len() - language.len()];
            if fence.ends_with("```") {
                let inside = lines.by_ref().take_while(|(line, _)| *line != fence);
                let code = inside.map(|(line, _)| line.to_owned() + "\n").collect();
                blocks.push(Block {
                    place: format!("{}:{number}", path.display()),
                    language: language.into(),
                    code,
                });
            } else {
                prose.push(line.to_owned());
            }
        }
        Self { path, prose, blocks }
    }

    fn all() -> Vec<Self> {
        let docs = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
        let docs = docs.filter(|path| path.extension().is_some_and(|suffix| suffix == "md"));
        docs.chain(Some(repository("README.md")).filter(|path| path.exists())).map(Self::read).collect()
    }

    fn relative_links(&self) -> Vec<String> {
        let outside_code: String = self.prose.join("\n").split('`').step_by(2).collect();
        let targets = outside_code.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        targets.filter(|target| !target.contains(':')).map(String::from).collect()
    }

    /// Whether a heading has this anchor. As on GitHub, a repeated one gets `-1`, `-2` and so on.
    fn has_anchor(&self, anchor: &str) -> bool {
        let mut seen: Vec<String> = Vec::new();
        self.prose.iter().filter(|line| line.starts_with('#')).any(|line| {
            let mut name = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            name.retain(|c| c.is_alphanumeric() || "-_".contains(c));
            let repeats = seen.iter().filter(|earlier| **earlier == name).count();
            seen.push(name.clone());
            anchor == if repeats == 0 { name } else { format!("{name}-{repeats}") }
        })
    }
}

fn blocks_in(language: &str) -> Vec<Block> {
    let blocks = Page::all().into_iter().flat_map(|page| page.blocks);
    let blocks: Vec<_> = blocks.filter(|block| block.language == language).collect();
    assert!(!blocks.is_empty(), "the manual has no {language} block");
    blocks
}

#[test]
fn every_config_and_test_case_is_accepted() {
    let scratch = Scratch::new();
    scratch.run(&["new", "team"]).ok();
    // The manual writes `…` for a key or a digest, and a key's digits can be either.
    let key = scratch.run(&["keygen"]).ok();
    let digits = &key.split_once("ed25519:").unwrap().1[..64];
    for Block { place, code, .. } in blocks_in("toml") {
        let run = if code.starts_with("prompt =") {
            scratch
                .config("")
                .write("project/team/_tests/review.toml", code)
                .run(&["test", "team", "--update"])
        } else {
            scratch.config(&code.replace('…', digits)).run(&["list", "--no-builtin"])
        };
        assert_eq!(run.code, Some(0), "{place}\n{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn every_prompt_file_loads() {
    let (scratch, blocks) = (Scratch::new(), blocks_in("handlebars"));
    for (number, block) in blocks.iter().enumerate() {
        scratch.plugin(&format!("example-{number}.prompt"), &block.code);
    }
    scratch.run(&["check", "--no-builtin"]).ok();
    let listed = scratch.run(&["list", "--no-builtin", "--json"]).json();
    assert_eq!(listed["prompts"].as_array().unwrap().len(), blocks.len());
}

#[test]
fn every_relative_link_resolves() {
    let (mut count, mut broken) = (0, Vec::new());
    for page in Page::all() {
        for link in page.relative_links() {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || Page::read(target).has_anchor(anchor)) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
            count += 1;
        }
    }
    assert!(count > 0 && broken.is_empty(), "of {count} links, these are broken: {broken:#?}");
}

#[cfg(unix)]
mod walks {
    use std::path::Path;
    use std::process::{Command, Stdio};

    use super::*;
    use crate::support::{Run, Text, guest};

    /// Runs a page's commands in order, but for those that need a registry or a toolchain. In a
    /// `console` block, what follows each `$ COMMAND` is what it must print.
    fn follow(page: &str, scratch: &Scratch) {
        for Block { place, language, code } in Page::read(repository(page)).blocks {
            let succeed = |script: &str| {
                let run = shell(scratch, script);
                assert_eq!(run.code, Some(0), "{place}\n{}{}", run.stdout, run.stderr);
                run.stdout
            };
            if language == "sh" && !code.contains("oci://") && !code.contains("/build") {
                succeed(&code);
            } else if language == "console" {
                for exchange in format!("\n{code}").split("\n$ ").skip(1) {
                    let (command, printed) = exchange.split_once('\n').unwrap_or((exchange, ""));
                    assert_eq!(succeed(command).trim_end(), printed.trim_end(), "{place}");
                }
            }
        }
    }

    fn shell(scratch: &Scratch, script: &str) -> Run {
        let model = scratch.command(&[]);
        let programs = Path::new(model.get_program()).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(scratch.path("project")).stdin(Stdio::null()).env_clear();
        shell.envs(model.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Run::of(shell.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap())))
    }

    #[test]
    fn a_client_that_passes_on_no_variable_still_finds_a_moved_config() {
        let scratch = Scratch::new();
        let entry = scratch.plugin("mine.prompt", "Mine.").run(&["setup", "claude-desktop"]).json();
        let entry = &entry["mcpServers"]["prompthost"];
        let variables = entry["env"].as_object().unwrap().iter();
        let mut server = Command::new(entry["command"].as_str().unwrap());
        server.env_clear().env("HOME", scratch.path("home"));
        server.envs(variables.map(|(name, value)| (name, value.as_str().unwrap())));
        Run::of(server.args(["render", "mine"])).ok().has("Mine.");
    }

    #[test]
    fn the_first_prompt_ends_in_a_pack_that_serves_it() {
        let scratch = Scratch::new();
        follow("docs/first-prompt.md", &scratch);
        scratch.run(&["inspect", "mine.wasm"]).ok().has("explain topic").has("summarize file");
    }

    #[test]
    fn after_the_first_prompt_the_authors_way_ends_in_a_signed_and_installed_pack() {
        let scratch = Scratch::new();
        follow("docs/first-prompt.md", &scratch);
        // This stands in for the step that needs a toolchain.
        scratch.write("project/helpdesk/helpdesk.wasm", guest("support"));
        follow("docs/authors.md", &scratch);
        scratch.read(Scratch::CONFIG).has("signer = \"ed25519:");
        scratch.render("greet", &["name=you"]).ok().has("Greet you");
        scratch.run(&["inspect", "helpdesk.wasm"]).ok().has("customer-support");
    }
}
