//! One read-only transaction on either engine, and what is the same for both.

use std::sync::Arc;
use std::time::Duration;

use super::catalog::{Catalog, Relation, identifier};
use super::query::{Author, Query};
use super::survey::AllColumns;
use super::{postgres, sqlite};
use crate::capabilities::deadline::Deadline;
use crate::contract::database::{Column, RowCount, Rows};
use crate::contract::{Error, Result};
use crate::text::{one_line, quote, shorten};

/// How long an exact count may take before an estimate will do.
const COUNTING_TIME: Duration = Duration::from_secs(1);

pub enum Session {
    Sqlite(sqlite::Session),
    Postgres(postgres::Session),
}

impl Session {
    pub async fn relations(&mut self) -> Result<Vec<Relation>> {
        match self {
            Self::Sqlite(session) => session.relations().await,
            Self::Postgres(session) => session.relations().await,
        }
    }

    /// Also hides the columns through which hidden values could be read.
    pub async fn spread_hiding(&mut self, relations: &mut [Relation]) -> Result<()> {
        match self {
            // Its authorizer sees through views.
            Self::Sqlite(_) => Ok(()),
            Self::Postgres(session) => session.spread_hiding(relations).await,
        }
    }

    pub async fn columns(&mut self, relation: &Relation) -> Result<Vec<Column>> {
        let mut found = self.columns_of(&[relation]).await?;
        found.pop().unwrap_or(Ok(Vec::new())).map(|columns| relation.mark_hidden(columns))
    }

    /// Leaves out a table whose columns cannot be read, such as a broken view.
    pub async fn all_columns(&mut self, catalog: &Catalog) -> Result<AllColumns> {
        let relations: Vec<_> = catalog.granted().collect();
        let found = self.columns_of(&relations).await?;
        let named = relations.into_iter().zip(found).filter_map(|(relation, columns)| {
            Some((relation.name.clone(), relation.mark_hidden(columns.ok()?)))
        });
        Ok(named.collect())
    }

    async fn columns_of(&mut self, relations: &[&Relation]) -> Result<Vec<Result<Vec<Column>>>> {
        match self {
            Self::Sqlite(session) => session.columns(relations).await,
            Self::Postgres(session) => Ok(session.columns(relations).await?.into_iter().map(Ok).collect()),
        }
    }

    pub async fn count(&mut self, relation: &Relation, deadline: &Deadline) -> Result<RowCount> {
        let time = COUNTING_TIME.min(deadline.remaining() / 3);
        match self {
            Self::Sqlite(session) => session.count(relation, time).await,
            Self::Postgres(session) => session.count(relation, time).await,
        }
    }

    pub async fn sample(&mut self, relation: &Relation, limit: u32, catalog: &Arc<Catalog>) -> Result<Rows> {
        let columns = self.columns(relation).await?;
        let shown: Vec<_> =
            columns.iter().filter(|column| !column.hidden).map(|column| identifier(&column.name)).collect();
        if shown.is_empty() && !columns.is_empty() {
            return Err(Error::denied(format!(
                "all of {} is hidden by `hide` in {}, as is any view that reads a hidden column",
                quote(&relation.name),
                catalog.table
            )));
        }
        let sql = format!("select {} from {} limit {limit}", shown.join(", "), relation.sql);
        self.read(Query { sql, parameters: Vec::new(), author: Author::Operator }, catalog).await
    }

    pub async fn read(&mut self, query: Query, catalog: &Arc<Catalog>) -> Result<Rows> {
        match self {
            Self::Sqlite(session) => session.read(query, catalog.clone()).await,
            Self::Postgres(session) => session.read(&query, catalog).await,
        }
    }

    /// Ends the transaction and passes `result` on. Dropping a session also ends it, but loses
    /// its connection.
    pub async fn close<T>(self, result: Result<T>) -> Result<T> {
        if let Self::Postgres(session) = self {
            session.close().await;
        }
        result
    }
}

pub fn too_slow(table: &str) -> Error {
    unavailable(
        table,
        "did not answer in time; it is slow or down, or the query needs a higher `limits.timeout`",
    )
}

pub fn unavailable(table: &str, what: &str) -> Error {
    Error::unavailable(format!("the database of {table} {what}"))
}

pub fn not_one_select() -> Error {
    Error::denied("only one SELECT that changes nothing may run; remove the rest")
}

/// A database's own complaint about a statement, made safe to show.
pub fn complaint(message: &str) -> String {
    format!("the query failed: {}", one_line(&shorten(message, 500)))
}
