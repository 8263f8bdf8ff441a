//! How many of a real commit's files `related` finds, given only earlier history and one of them, the
//! commit's subject, or both.

use std::array::from_fn;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{check_given, cloned, git, is_source, name_of, rendered, serve};
use crate::report::{Report, print_header, print_row};
use crate::samples::Samples;
use crate::scratch::Scratch;

const TEMPLATE: &str = "---\ninput:\n  schema:\n    file?: string\n    words?: string\n---\n\
    found\n{{#each (related file text=words limit=10)}}{{path}}\n{{/each}}";
const CUTS: [usize; 2] = [5, 10];
const CLUES: [Clue; 3] = [
    Clue { name: "The file", has_file: true, has_subject: false },
    Clue { name: "The file and the subject", has_file: true, has_subject: true },
    Clue { name: "The subject", has_file: false, has_subject: true },
];

/// What `related` is told of a commit.
struct Clue {
    name: &'static str,
    has_file: bool,
    has_subject: bool,
}

struct Case {
    commit: String,
    subject: String,
    /// The most changed that is no test.
    main: String,
    files: Vec<String>,
}

/// For each clue and cut, the mean share of the files that were not given and came back.
type Recall = [[f64; CUTS.len()]; CLUES.len()];

pub fn run(repositories: &[String]) -> Result<()> {
    check_given(repositories)?;
    let count = std::env::var("BENCH_COMMITS").map_or(Ok(100), |count| count.parse());
    let (report, count) = (Report::begin(), count.context("BENCH_COMMITS is no number")?);
    print_header(
        &[&["Repository", "Files", "Commits"], &CLUES.map(|clue| clue.name)[..], &["Time"]].concat(),
    );
    let mut all = Vec::new();
    for repository in repositories {
        let scratch = cloned(repository, TEMPLATE)?;
        let (files, cases) = (git(&scratch, &["ls-files"])?.lines().count(), cases(&scratch, count)?);
        let (recalls, times) = score(&scratch, &cases)?;
        let (start, recall) =
            ([name_of(repository), files.to_string(), recalls.len().to_string()], mean(&recalls));
        print_row(&[&start[..], &percents(recall), &[times.to_string()]].concat());
        all.push(recall);
    }
    print_row(&[&["Mean", "", ""].map(String::from)[..], &percents(mean(&all)), &[String::new()]].concat());
    report.finish()
}

/// The newest commits that modify 2 to 8 source files, of which one at least is no test.
fn cases(scratch: &Scratch, count: usize) -> Result<Vec<Case>> {
    let depth = format!("--max-count={}", 20 * count);
    let log =
        ["log", &depth, "--no-merges", "--no-renames", "--diff-filter=M", "--numstat", "--format=%x00%H %s"];
    let cases: Vec<_> = git(scratch, &log)?.split('\0').filter_map(case).take(count).collect();
    ensure!(!cases.is_empty(), "no commit modifies 2 to 8 source files");
    Ok(cases)
}

fn case(entry: &str) -> Option<Case> {
    let (heading, changes) = entry.split_once('\n')?;
    let (commit, subject) = heading.split_once(' ')?;
    let sized = |line| {
        let [added, deleted, path] =
            <[&str; 3]>::try_from(str::split(line, '\t').collect::<Vec<_>>()).ok()?;
        let size = added.parse::<u64>().ok()? + deleted.parse::<u64>().ok()?;
        is_source(path).then_some((size, path))
    };
    let files: Vec<_> = changes.lines().filter_map(sized).collect();
    let (_, main) = *files.iter().filter(|(_, path)| !is_test(path)).max()?;
    let files: Vec<_> = files.into_iter().map(|(_, path)| path.into()).collect();
    let case = Case { commit: commit.into(), subject: subject.into(), main: main.into(), files };
    (2..=8).contains(&case.files.len()).then_some(case)
}

fn is_test(path: &str) -> bool {
    let is_telling = |word: &str| {
        matches!(word, "test" | "tests" | "spec" | "testdata")
            || word.ends_with("Test")
            || word.ends_with("Tests")
    };
    path.split(['/', '.', '_', '-']).any(is_telling)
}

/// The recall of each commit that could be tried, and the time of each render.
fn score(scratch: &Scratch, cases: &[Case]) -> Result<(Vec<Recall>, Samples)> {
    let branch = git(scratch, &["branch", "--show-current"])?;
    git(scratch, &["checkout", "--quiet", "--detach"])?;
    git(scratch, &["remote", "remove", "origin"])?;
    git(scratch, &["update-ref", "-d", &format!("refs/heads/{}", branch.trim())]).ok();
    let (mut recalls, mut times) = (Vec::new(), Samples::default());
    for Case { commit, subject, main, files } in cases {
        // A partial clone may lack a file of that commit.
        if git(scratch, &["checkout", "--quiet", "--force", &format!("{commit}^")]).is_err() {
            continue;
        }
        let mut recall = Recall::default();
        for (recall, clue) in recall.iter_mut().zip(CLUES) {
            let (file, words) = (clue.has_file.then_some(main), clue.has_subject.then_some(subject));
            let arguments = json!({"file": file.map_or("", |it| it), "words": words.map_or("", |it| it)});
            let (found, time) = rendered(&mut serve(scratch)?, arguments)?;
            let wanted: Vec<_> = files.iter().filter(|path| Some(*path) != file).collect();
            *recall = CUTS.map(|cut| {
                let hits = found.lines().take(cut).filter(|path| wanted.iter().any(|it| it == path));
                hits.count() as f64 / wanted.len() as f64
            });
            times.add_times(&[time]);
        }
        recalls.push(recall);
    }
    ensure!(!recalls.is_empty(), "no commit's parent could be checked out");
    Ok((recalls, times))
}

fn mean(all: &[Recall]) -> Recall {
    from_fn(|clue| from_fn(|cut| all.iter().map(|one| one[clue][cut]).sum::<f64>() / all.len() as f64))
}

/// In the first 5 and in the first 10.
fn percents(recall: Recall) -> [String; CLUES.len()] {
    recall.map(|[five, ten]| format!("{:.0}%, {:.0}%", 100.0 * five, 100.0 * ten))
}
