//! Real data sources: a SQLite file, a git repository and a web server on loopback.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;

use anyhow::Result;

use crate::inputs::source_text;
use crate::scratch::{Scratch, output};

/// Makes `shop.db` with `orders` of this many rows and `tables` empty ones, and returns its grant.
pub fn database(scratch: &Scratch, pack: &str, rows: usize, tables: usize) -> Result<String> {
    let path = scratch.path("shop.db");
    let columns = "(id integer primary key, customer text not null, total real, placed text)";
    let empty: Vec<String> =
        (0..tables).map(|number| format!("create table archive_{number} {columns};")).collect();
    rusqlite::Connection::open(&path)?.execute_batch(&format!(
        "begin;
         create table orders {columns};
         with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < {rows})
         insert into orders select n, 'customer-' || n, n % 997 / 4.0, date(1700000000 + n, 'unixepoch') from numbers;
         {}
         commit;",
        empty.concat()
    ))?;
    Ok(format!("[packs.{pack}.databases.main]\nurl = 'sqlite:{}'\ntables = ['*']\n", path.display()))
}

/// The path in the project of a numbered source file. A folder holds a hundred.
pub fn source_path(number: usize) -> String {
    format!("src/area-{}/part-{}/file-{number}.rs", number / 2000, number / 100)
}

/// Makes the project a repository of `files` sources in one commit, and stages edits to `edits` of them.
pub fn repository(scratch: &Scratch, files: usize, edits: usize) -> Result<()> {
    let text = source_text(400);
    let write = |number, ending: &str| {
        scratch
            .write(&format!("project/{}", source_path(number)), format!("// File {number}\n{text}{ending}"))
    };
    scratch.write("project/Cargo.toml", "[package]\nname = \"shop\"\nversion = \"1.0.0\"\n")?;
    scratch.write("project/.gitignore", "/target\n*.log\n")?;
    (0..files).try_for_each(|number| write(number, ""))?;
    git(scratch, &["init", "--initial-branch=main"])?;
    // The threshold sends every file into one packfile, as in a clone.
    git(scratch, &["-c", "core.bigFileThreshold=1", "add", "."])?;
    git(scratch, &["commit", "--quiet", "--message=Start the shop"])?;
    (0..edits).try_for_each(|edit| write(edit * files / edits, "// Edited since.\n"))?;
    git(scratch, &["add", "."])
}

pub fn git(scratch: &Scratch, arguments: &[&str]) -> Result<()> {
    let settings = ["user.name=Bench", "user.email=bench@example.com", "gc.auto=0", "maintenance.auto=false"];
    let mut command = scratch.command("git");
    command.env("GIT_CONFIG_NOSYSTEM", "1").args(settings.into_iter().flat_map(|setting| ["-c", setting]));
    output(command.args(arguments)).map(drop)
}

/// Answers every GET with `body`, for as long as the driver runs.
pub fn web_server(body: &str) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    let reply = format!(
        "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    thread::spawn(move || {
        for stream in listener.incoming().map_while(Result::ok) {
            let reply = reply.clone();
            thread::spawn(move || answer(&stream, &reply));
        }
    });
    Ok(address)
}

fn answer(mut stream: &TcpStream, reply: &str) -> io::Result<()> {
    stream.set_nodelay(true)?;
    for line in BufReader::new(stream).lines() {
        if line?.is_empty() {
            stream.write_all(reply.as_bytes())?;
        }
    }
    Ok(())
}
