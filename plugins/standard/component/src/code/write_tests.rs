//! `write-tests`

use prompthost_sdk::format::language_of;
use prompthost_sdk::{Arguments, Reply, Result, prompt};

use super::source::Source;
use crate::project::{Project, ecosystems};
use crate::starting_with;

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
    example(code = "def mean(values):\n    return sum(values) / len(values)", framework = "pytest"),
    needs(files = "project", reason = "to read the file, its tests and the project's manifest", optional)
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
    let mut source = Source::either(file, code)?;
    let framework = source.unless_remark(framework, ecosystems::frameworks(""));
    let project = Project::open()?;
    let manifests = project.manifests(source.path.as_deref(), &source.language);
    let declared = || manifests.iter().find_map(|file| ecosystems::framework(&source.language, &file.text));
    let framework = framework.as_deref().map(str::trim).or_else(declared);

    let with = framework.map(|name| format!(", with {name}")).unwrap_or_default();
    let mut reply = Reply::new()
        .describe(format!("Tests for {}{with}", source.name()))
        .text(format!("Write tests for {}.\n\n", source.mention()));
    reply = source.show(reply);
    for manifest in &manifests {
        reply = manifest.show(reply, "For context, the project's");
    }
    if let Some(tests) = source.path.as_deref().and_then(|path| project.test_file(path)) {
        reply = reply
            .text(format!(
                "It has tests in `{}`. Follow their style, and add only what they lack:\n\n",
                tests.path
            ))
            .fenced(&tests.path, tests.text)
            .text("\n\n");
    }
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
