//! One prompt for each thing that a pack can reach.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::data::{database, git, repository, web_server};
use super::survey::{Survey, round_trips};
use crate::call::{Call, result_of};
use crate::inputs::source_text;
use crate::report::print_row;
use crate::scratch::{CONFIG, Scratch};
use crate::session::{Era, Session};

/// Names a database for the PostgreSQL row, which needs no table and writes nothing.
const POSTGRES_VARIABLE: &str = "BENCH_POSTGRES_URL";
const END: &str = "The last line.";

pub fn run(survey: &mut Survey, scratch: &Scratch, scale: usize) -> Result<()> {
    let (few, many) = (10 * scale, 100 * scale);
    let text = source_text(20_000 * scale) + END;
    repository(scratch, many, few)?;
    for number in 1..=few {
        // `--only` with no path leaves the staged edits staged.
        git(scratch, &["commit", "--quiet", "--allow-empty", "--only", &format!("--message=Step {number}")])?;
    }
    scratch.write("documents/guide.txt", &text)?;
    scratch.write("documents/huge.txt", source_text(400_000 * scale))?;
    scratch.plugin("_guide.txt", &text)?;

    let mut config = format!(
        "[packs.plugins]\nsettings.product = 'Shop'\n[packs.plugins.files.project]\n[packs.plugins.git]\n\
         [packs.plugins.files.documents]\npath = '{}'\n[packs.plugins.http.web]\nbase = 'http://{}/'\n\
         {}queries.orders = 'select * from orders'\n",
        scratch.path("documents").display(),
        web_server(&text)?,
        database(scratch, "plugins", many, few)?,
    );
    let (kilobytes, files, rows) =
        (format!("{} KB", 20 * scale), format!("{many} files"), format!("{many} rows"));
    let (last_row, log) = (format!("customer-{many}"), format!("gitLog limit={few}"));
    let mut prompts = vec![
        ("Setting", "1 value".into(), r#"setting "product""#, "Shop"),
        ("Asset", kilobytes.clone(), r#"asset "_guide.txt""#, END),
        ("Files: read", kilobytes.clone(), r#"codeFile "guide.txt" label="documents""#, END),
        ("Files: attach", kilobytes.clone(), r#"attach "guide.txt" label="documents""#, END),
        (
            "Files: cut to the budget",
            format!("{} KB", 400 * scale),
            r#"readFile "huge.txt" label="documents""#,
            "left out",
        ),
        ("Files: glob", files.clone(), r#"glob "src/**/*.rs""#, "file-99.rs"),
        ("Files: tree", files, "tree depth=4", "part-0"),
        ("SQLite: schema", format!("{few} tables"), "(schema)", "archive_9"),
        ("SQLite: named query", rows.clone(), r#"query "orders""#, last_row.as_str()),
        ("Git: status", format!("{few} changes"), "gitStatus", "file-0.rs"),
        ("Git: diff", format!("{few} changes"), r#"gitDiff "staged""#, "Edited since."),
        ("Git: log", format!("{few} commits"), log.as_str(), "Step 1"),
        ("HTTP: GET on loopback", kilobytes, r#"http "web" "guide""#, END),
    ];
    let postgres = std::env::var(POSTGRES_VARIABLE).ok();
    if let Some(url) = &postgres {
        scratch.write("home/postgres-url", url)?;
        config += &format!(
            "[packs.plugins.databases.server]\nurl_file = '{}'\n\
             queries.orders = \"select n, 'customer-' || n, n / 4.0 from generate_series(1, {many}) n\"\n",
            scratch.path("home/postgres-url").display()
        );
        prompts.push(("PostgreSQL: named query", rows, r#"query "orders" db="server""#, last_row.as_str()));
    }
    scratch.write(CONFIG, config)?;
    for (number, (_, _, helper, _)) in prompts.iter().enumerate() {
        scratch.plugin(&format!("use-{number}.prompt"), format!("Look at this.\n{{{{{helper}}}}}\n"))?;
    }
    scratch.plugin("question.prompt", r#"Work on {{ask "topic" "On what?"}}."#)?;
    scratch.warm()?;

    for (number, (work, size, _, part)) in prompts.iter().enumerate() {
        survey.call(work, size, scratch, &Call::holding(&format!("use-{number}"), json!({}), part));
    }
    if scale == 1 {
        survey.served("Client: render with the user's answer", "1 question", |transport| {
            let mut session = Session::start(scratch.server(transport)?, transport, Era::Stateless)?;
            let call =
                answered(&mut session, Call::holding("question", json!({}), "Work on caching."), "caching")?;
            round_trips(&mut session, &call)
        });
        if postgres.is_none() {
            print_row(&["PostgreSQL", &format!("left out; set `{POSTGRES_VARIABLE}`")]);
        }
    }
    Ok(())
}

/// The second round of a call that asks the user, with `answer` in every field.
fn answered(session: &mut Session, mut call: Call, answer: &str) -> Result<Call> {
    let reply = session.reply(&call)?;
    let result = result_of(&reply)?;
    for (key, question) in result["inputRequests"].as_object().context("the prompt asked nothing")? {
        let fields = question["params"]["requestedSchema"]["properties"].as_object().context("no form")?;
        let content: Map<String, Value> = fields.keys().map(|name| (name.clone(), answer.into())).collect();
        call.params["inputResponses"][key] = json!({"action": "accept", "content": content});
    }
    if let Some(state) = result.get("requestState") {
        call.params["requestState"] = state.clone();
    }
    Ok(call)
}
