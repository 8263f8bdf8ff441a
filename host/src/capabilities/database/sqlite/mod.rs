//! SQLite. Each session opens the file anew, so it keeps no state and sees a replaced file.

mod authorizer;
mod read;
mod schema;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use tokio::sync::OwnedSemaphorePermit;

use super::catalog::{Catalog, Relation};
use super::query::Query;
use super::rows::{MAX_VALUE_BYTES, value_too_large};
use super::session::{complaint, too_slow, unavailable};
use crate::capabilities::deadline::Deadline;
use crate::contract::database::{Column, RowCount, Rows};
use crate::contract::{Error, Result};
use crate::text::quote;

/// Sorts stay in memory, where this limit holds for the whole process, so that none fills the disk.
const SETUP: &str =
    "pragma hard_heap_limit = 268435456; pragma temp_store = memory; pragma query_only = on; begin";
/// Few, as one step can take long on a large value.
const STEPS_BETWEEN_CHECKS: i32 = 100;
/// Matching takes time in the product of the two lengths, and cannot be interrupted.
const MAX_PATTERN_BYTES: i32 = 1000;
const MAX_LOCK_WAIT: Duration = Duration::from_secs(60);

pub struct Session {
    file: Arc<Mutex<File>>,
    deadline: Deadline,
    dropped: Arc<AtomicBool>,
}

/// What the blocking thread holds. The turn is here so that it lasts until the work really stops.
struct File {
    connection: Connection,
    table: Arc<str>,
    deadline: Deadline,
    dropped: Arc<AtomicBool>,
    _turn: OwnedSemaphorePermit,
}

impl Session {
    pub async fn open(
        path: PathBuf,
        table: &Arc<str>,
        turn: OwnedSemaphorePermit,
        deadline: &Deadline,
    ) -> Result<Self> {
        let (table, dropped) = (table.clone(), Arc::<AtomicBool>::default());
        let flag = dropped.clone();
        let open = move |deadline: &Deadline| {
            if !path.is_file() {
                let name = quote(&path.file_name().unwrap_or_default().to_string_lossy());
                return Err(unavailable(
                    &table,
                    &format!("is missing: there is no file {name}; check its URL"),
                ));
            }
            let connection = connect(&path, deadline).map_err(|error| explain(&table, &error))?;
            let mut file = File { connection, table, deadline: deadline.clone(), dropped: flag, _turn: turn };
            file.stop_after(None).map_err(|error| explain(&file.table, &error))?;
            Ok(file)
        };
        Ok(Self {
            file: Arc::new(Mutex::new(deadline.blocking(open).await?)),
            deadline: deadline.clone(),
            dropped,
        })
    }

    pub async fn relations(&self) -> Result<Vec<Relation>> {
        self.run(|file| schema::relations(&file.connection)).await
    }

    pub async fn columns(&self, relations: &[&Relation]) -> Result<Vec<Result<Vec<Column>>>> {
        let names: Vec<_> = relations.iter().map(|relation| relation.name.clone()).collect();
        self.run(move |file| {
            let found = schema::columns(&file.connection, &names)?.into_iter();
            Ok(found.map(|columns| columns.map_err(|error| explain(&file.table, &error))).collect())
        })
        .await
    }

    pub async fn count(&self, relation: &Relation, time: Duration) -> Result<RowCount> {
        let (name, sql, is_view) = (relation.name.clone(), relation.sql.clone(), relation.is_view);
        self.run(move |file| {
            let estimate = if is_view { None } else { schema::estimate(&file.connection, &name, &sql) };
            file.stop_after(estimate.map(|_| Instant::now() + time))?;
            // With a condition, SQLite counts in steps that can be interrupted.
            let query = format!("select count(*) from {sql} where 1");
            match (file.connection.query_row(&query, [], |row| row.get::<_, i64>(0)), estimate) {
                (Err(error), Some(rows))
                    if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) =>
                {
                    Ok(RowCount { rows, estimated: true })
                }
                (rows, _) => Ok(RowCount { rows: rows?.unsigned_abs(), estimated: false }),
            }
        })
        .await
    }

    pub async fn read(&self, query: Query, catalog: Arc<Catalog>) -> Result<Rows> {
        self.run(move |file| Ok(read::read(&mut file.connection, &query, &catalog))).await?
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut File) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let file = self.file.clone();
        let work = move |_: &Deadline| {
            let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
            work(&mut file).map_err(|error| explain(&file.table, &error))
        };
        self.deadline.blocking(work).await
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.dropped.store(true, Ordering::Relaxed);
    }
}

impl File {
    /// Interrupts statements once nobody waits for them, or at `early`.
    fn stop_after(&mut self, early: Option<Instant>) -> rusqlite::Result<()> {
        let (deadline, dropped) = (self.deadline.clone(), self.dropped.clone());
        let should_stop = move || {
            dropped.load(Ordering::Relaxed)
                || deadline.has_passed()
                || early.is_some_and(|at| Instant::now() >= at)
        };
        self.connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(should_stop))
    }
}

fn connect(path: &Path, deadline: &Deadline) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(MAX_LOCK_WAIT.min(deadline.remaining() / 2))?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES as i32)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, MAX_PATTERN_BYTES)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    connection.execute_batch(SETUP)?;
    Ok(connection)
}

fn explain(table: &str, error: &rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::OperationInterrupted) => too_slow(table),
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            unavailable(table, "is locked by a writer; try again")
        }
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
            unavailable(table, "is damaged, encrypted or no SQLite file; check its URL")
        }
        // SQLite's words for these may hold the path.
        Some(
            ErrorCode::CannotOpen
            | ErrorCode::PermissionDenied
            | ErrorCode::ReadOnly
            | ErrorCode::SystemIoFailure,
        ) => unavailable(table, "cannot be read; check the permissions of the file and its folder"),
        Some(ErrorCode::TooBig) => value_too_large(),
        Some(ErrorCode::OutOfMemory) => {
            Error::failed("the query needs over 256 MiB of memory; sort or group fewer rows")
        }
        _ => Error::failed(complaint(&message_of(error))),
    }
}

/// Without the SQL, which may be the operator's.
fn message_of(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        error => error.to_string(),
    }
}
