//! What is known of each language's tools.

struct Ecosystem {
    /// As fences name them.
    languages: &'static str,
    /// File names; one that starts with a dot is a suffix.
    manifests: &'static str,
    /// Test frameworks as a manifest names them, those that build on others first.
    frameworks: &'static str,
}

const fn ecosystem(languages: &'static str, manifests: &'static str, frameworks: &'static str) -> Ecosystem {
    Ecosystem { languages, manifests, frameworks }
}

const ECOSYSTEMS: [Ecosystem; 12] = [
    ecosystem("rust", "Cargo.toml", "rstest"),
    ecosystem("python", "pyproject.toml setup.cfg setup.py requirements.txt Pipfile", "pytest unittest"),
    ecosystem(
        "javascript typescript jsx tsx vue svelte",
        "package.json deno.json",
        "vitest jest mocha jasmine",
    ),
    ecosystem("go", "go.mod", "ginkgo testify"),
    ecosystem(
        "java kotlin scala",
        "pom.xml build.gradle build.gradle.kts build.sbt",
        "kotest scalatest testng junit",
    ),
    ecosystem("csharp fsharp", ".csproj .fsproj", "xunit nunit mstest"),
    ecosystem("ruby", "Gemfile", "rspec minitest"),
    ecosystem("php", "composer.json", "pest phpunit"),
    ecosystem("c cpp", "CMakeLists.txt meson.build", "gtest catch2 doctest"),
    ecosystem("swift", "Package.swift", ""),
    ecosystem("elixir", "mix.exs", ""),
    ecosystem("dart", "pubspec.yaml", ""),
];

fn words(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.split_ascii_whitespace()
}

/// The ecosystem of `language`, or all of them if it is empty.
fn of(language: &str) -> impl Iterator<Item = &'static Ecosystem> {
    ECOSYSTEMS
        .iter()
        .filter(move |it| language.is_empty() || words(it.languages).any(|name| name == language))
}

pub fn languages() -> impl Iterator<Item = &'static str> {
    of("").flat_map(|it| words(it.languages))
}

/// Whether code in one language can be tested in the other, as TypeScript can in JavaScript.
pub fn are_related(one: &str, other: &str) -> bool {
    one == other || !one.is_empty() && of(one).any(|it| words(it.languages).any(|name| name == other))
}

/// Whether a file's name is that of a manifest for `language`, or for any if it is empty.
pub fn is_manifest(language: &str, name: &str) -> bool {
    let mut known = of(language).flat_map(|it| words(it.manifests));
    known.any(|known| name == known || known.starts_with('.') && name.ends_with(known))
}

pub fn frameworks(language: &str) -> impl Iterator<Item = &'static str> {
    of(language).flat_map(|it| words(it.frameworks))
}

/// The test framework for `language` that a manifest names. Code of no known language has none.
pub fn framework(language: &str, manifest: &str) -> Option<&'static str> {
    let named = || manifest.split(|letter: char| !letter.is_ascii_alphanumeric());
    frameworks(language).find(|name| !language.is_empty() && named().any(|it| it.eq_ignore_ascii_case(name)))
}
