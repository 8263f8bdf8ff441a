//! prompthost beside servers that have no sandbox: the same prompts, in the same run.

mod goal;
mod race;
mod rows;
mod servers;

use anyhow::{Result, ensure};

use self::rows::Row;
use self::servers::Server;
use crate::filter::Filter;
use crate::report::{BLANK, Report, print_header, print_row};
use crate::scratch::Scratch;
use crate::wire::Transport;

const TABLES: [(&str, &str, Transport); 3] = [
    ("sockets", "Stdio on sockets", Transport::Sockets),
    ("pipes", "Stdio on pipes", Transport::Pipes),
    ("http", "Streamable HTTP", Transport::Http),
];

const LEGEND: &str = "A cell holds the median, and in parentheses the 99th percentile of one request (of a \
    start: the slowest). A ratio above 1 means that prompthost is ahead. A goal is judged only when all \
    the servers that it names have run.";

/// Prints a table for each transport. `words` name the only rows, servers or transports to run.
pub fn run(words: &[String]) -> Result<()> {
    let mut filter = Filter::new(words);
    let rows = filter.pick(rows::all(), |row| row.key);
    let servers = filter.pick(Server::ALL, |server| server.key());
    let mut tables = filter.pick(TABLES, |table| table.0);
    filter.finish()?;
    tables.retain(|(.., transport)| rows.iter().any(|row| row.runs_on(*transport)));
    ensure!(!tables.is_empty(), "none of these rows runs on these transports");

    let machine = Scratch::new()?;
    let mut report = Report::begin();
    println!("{LEGEND}");
    for (_, title, transport) in tables {
        let servers: Vec<Server> = servers.iter().copied().filter(|it| it.speaks(transport)).collect();
        let ours = servers.iter().filter(|server| server.is_ours());
        let ratios: Vec<String> = ours.map(|server| format!("{}: ratio", server.title())).collect();
        let mut titles = vec!["Work"];
        titles.extend(servers.iter().map(|server| server.title()));
        titles.push("Goal");
        titles.extend(ratios.iter().map(String::as_str));
        println!("\n### {title}");
        print_header(&titles);
        for row in rows.iter().filter(|row| row.runs_on(transport)) {
            print_row(&cells(row, &servers, transport, &machine, &mut report));
        }
    }
    report.finish()
}

fn cells(
    row: &Row,
    servers: &[Server],
    transport: Transport,
    machine: &Scratch,
    report: &mut Report,
) -> Vec<String> {
    let field: Vec<Server> =
        Server::ALL.into_iter().filter(|it| it.speaks(transport) && row.admits(*it)).collect();
    let entrants = field.iter().copied().filter(|server| servers.contains(server));
    let outcomes = race::run(row, entrants, transport, machine);

    let mut cells = vec![row.title.to_owned()];
    for server in servers {
        let place = format!("{}, {}", row.title, server.title());
        let outcome = outcomes.get(server);
        cells.push(outcome.map_or_else(|| BLANK.into(), |outcome| report.cell(&place, outcome.as_ref())));
    }
    cells.push(row.goal.to_string());
    let costs =
        outcomes.iter().filter_map(|(server, outcome)| Some((*server, outcome.as_ref().ok()?.cost())));
    let costs = costs.collect();
    let ours = servers.iter().filter(|server| server.is_ours());
    cells.extend(ours.map(|server| row.goal.verdict(*server, &costs, &field)));
    cells
}
