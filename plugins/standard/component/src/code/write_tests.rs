//! `write-tests`

use prompthost_sdk::format::language_of;
use prompthost_sdk::{Arguments, Reply, Result, prompt};

use super::source::Source;
use crate::project::test_file::{self, Tests};
use crate::project::{File, Paragraphs, Project, ecosystems, manifest};
use crate::starting_with;

const SAMPLE_BYTES: usize = 2500;

const REQUEST: &str = "

Cover:

1. Normal cases: each public behaviour, with realistic values.
2. Edge cases: empty and missing values, both sides of each boundary, large and unusual input.
3. Error cases: each way that it can fail, asserting which error results.

Test through the public interface, one behaviour to a test, named for what it shows. Work out each \
expected value by hand, so that the test fails if the code is wrong. Keep the tests independent of \
each other, the clock and the network, and fake only what is slow or external.

Give complete code with its imports, the path to save it at and the command that runs it. If the \
code seems to have a bug, test for the right behaviour and tell me which test will fail.";

/// Write tests for normal, edge and error cases, in the project's own framework.
#[prompt(
    title = "Write tests",
    rest = "code unless file",
    example(code = "def mean(values):\n    return sum(values) / len(values)", framework = "pytest"),
    needs(files = "project", reason = "to read the file, its tests, related files and manifests", optional)
)]
pub fn write_tests(
    /// Path in the project, such as src/cart.py
    #[arg(paths = "project")]
    file: Option<String>,
    /// The test framework, such as pytest; the project's own if left out
    #[arg(complete = frameworks)]
    framework: Option<String>,
    /// Code to test in place of a file, such as one pasted function
    code: Option<String>,
) -> Result<Reply> {
    let project = Project::open()?;
    let source = Source::either(file, code)?;
    let manifests = project.manifests(source.path.as_deref(), &source.language);
    let Tests { own, nearest } =
        source.path.as_deref().map(|path| project.tests_of(path)).unwrap_or_default();
    let is_inline = source.text.contains("#[cfg(test)]") && source.text.contains("#[test]");
    let sample = nearest.filter(|_| !is_inline).and_then(|path| project.read(&path));
    let related = source.related(&project, own.as_ref().or(sample.as_ref()));

    let names = |file: &File| ecosystems::framework(&source.language, &file.text);
    let declared = || manifests.iter().chain(&own).chain(&sample).find_map(names);
    let framework = framework.as_deref().map(str::trim).or_else(declared);

    let mut context = Paragraphs::default();
    let state = match (&own, &source.path) {
        (Some(own), _) => {
            context.add(format!("{}:\n\n{}", own.mention(), test_file::outline_of(own)));
            format!(
                "Going by its name, {} holds its tests. Follow their style, and add only what they lack. ",
                own.mention()
            )
        }
        _ if is_inline => {
            "It has tests of its own, above. Follow their style, and add only what they lack. ".into()
        }
        (None, None) => String::new(),
        _ if related.has_tests => {
            "No tests are named after it, though related ones may cover part of it. ".into()
        }
        _ if project.is_late() => String::new(),
        _ => "I found no tests for it. ".into(),
    };
    context.extend(sample.map(|file| file.start("For the style of the project's tests,", SAMPLE_BYTES)));
    context.extend(related.paragraphs);
    let is_about_tests = |key: &str, line: &str| {
        let is_setting = line.contains([':', '=']) && !line.ends_with(['[', '{']);
        is_setting && (key.starts_with("test") || key == "packageManager")
            || ecosystems::framework(&source.language, key).is_some()
    };
    context.extend(manifest::digests(&manifests, &source.text, is_about_tests));

    let with = framework.map(|name| format!(", with {name}")).unwrap_or_default();
    let reply = Reply::new()
        .describe(format!("Tests for {}{with}", source.name()))
        .text(format!("Write tests for {}.\n\n", source.mention()));
    let reply = context.show_as_context(source.show(reply)).text(state);
    let choice = match framework {
        Some(name) => format!("Use {name}."),
        None => {
            "Use the project's test framework. If nothing above shows one, use the language's standard one."
                .into()
        }
    };
    Ok(reply.text(choice).text(REQUEST))
}

fn frameworks(typed: &str, others: &Arguments) -> Result<Vec<String>> {
    let language = language_of(others.get("file").unwrap_or_default());
    Ok(starting_with(typed, ecosystems::frameworks(language)))
}
