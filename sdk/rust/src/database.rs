//! The host's databases, and their schemas as text.

use crate::Result;
use crate::format::{columns, identifier};
pub use crate::wit::database::{Column, Connection, RowCount, Rows, Table, Value, open};

/// One table, or all granted tables and views, as SQL below a comment that names the dialect.
pub fn schema(connection: &Connection, table: Option<&str>) -> Result<String> {
    let tables = connection.tables()?;
    let define = |name: &str| -> Result<String> {
        let found = tables.binary_search_by(|it| it.name.as_str().cmp(name));
        let kind = if found.is_ok_and(|at| tables[at].is_view) { "VIEW" } else { "TABLE" };
        let body = columns(&connection.columns(name)?).replace('\n', "\n  ");
        let name = name.splitn(2, '.').map(identifier).collect::<Vec<_>>().join(".");
        Ok(format!("CREATE {kind} {name} (\n  {body}\n);"))
    };
    let definitions = match table {
        Some(name) => define(name)?,
        None if tables.is_empty() => "-- The grant shows no tables.".into(),
        None => tables.iter().map(|it| define(&it.name)).collect::<Result<Vec<_>>>()?.join("\n\n"),
    };
    Ok(format!("-- {}\n{definitions}", connection.dialect()))
}
