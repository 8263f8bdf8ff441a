//! What PostgreSQL knows of its own tables.

use std::collections::HashMap;
use std::time::Duration;

use tokio_postgres::Row;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};

use super::{Session, set_timeout};
use crate::capabilities::database::catalog::Relation;
use crate::capabilities::database::session::too_slow;
use crate::contract::Result;
use crate::contract::database::{Column, RowCount};

/// A table that the statistics put above this is not even tried.
const MAX_COUNTED_ROWS: u64 = 5_000_000;

const RELATIONS: &str = "
    select n.nspname::text, c.relname::text, n.nspname is not distinct from current_schema(),
        c.relkind in ('v', 'm'), c.oid
    from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where c.relkind in ('r', 'p', 'v', 'm', 'f') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'";

const COLUMNS: &str = "
    select a.attname::text, format_type(a.atttypid, a.atttypmod), not a.attnotnull,
        exists (select from pg_constraint k
            where k.conrelid = a.attrelid and k.contype = 'p' and a.attnum = any(k.conkey)),
        (select pg_get_expr(d.adbin, d.adrelid) from pg_attrdef d
            where d.adrelid = a.attrelid and d.adnum = a.attnum),
        (select k.confrelid::regclass || '(' || f.attname || ')'
            from pg_constraint k join pg_attribute f
                on f.attrelid = k.confrelid and f.attnum = k.confkey[array_position(k.conkey, a.attnum)]
            where k.conrelid = a.attrelid and k.contype = 'f' order by k.oid limit 1),
        asked.place
    from unnest($1) with ordinality asked(rel, place) join pg_attribute a on a.attrelid = asked.rel
    where a.attnum > 0 and not a.attisdropped order by a.attnum";

/// The columns `$2` of the relations `$1` in their parents and partitions too, and every column of
/// each view that reads one. A view that takes a whole row (`varattno 0`) records no column for it.
const EXPOSING: &str = "
    with recursive family(rel, col) as (
        select * from unnest($1, $2)
        union select case f.rel when i.inhrelid then i.inhparent else i.inhrelid end, f.col
            from family f join pg_inherits i on f.rel in (i.inhrelid, i.inhparent)
    ), uses as not materialized (
        select w.ev_class as reader, d.refobjid as rel, d.refobjsubid as num, w.ev_action as tree
        from pg_depend d join pg_rewrite w on w.oid = d.objid
        where d.classid = 'pg_rewrite'::regclass and d.refclassid = 'pg_class'::regclass
            and w.ev_type = '1' and w.ev_class <> d.refobjid
    ), hidden as (
        select a.attrelid, a.attname, a.attnum from family f join pg_attribute a on a.attrelid = f.rel and a.attname = f.col
    ), views(rel) as (
        select u.reader from hidden h join uses u on u.rel = h.attrelid
            where u.num = h.attnum or u.tree::text like '%:varattno 0 %'
        union select u.reader from views v join uses u on u.rel = v.rel
    )
    select attrelid, attname::text from hidden
    union select a.attrelid, a.attname::text from views v join pg_attribute a on a.attrelid = v.rel where a.attnum > 0";

/// Each hidden column, as its relation's number and its name.
pub fn hidden_columns(relations: &[Relation]) -> (Vec<u32>, Vec<String>) {
    relations
        .iter()
        .flat_map(|relation| relation.hidden.iter().map(|column| (relation.oid, column.clone())))
        .unzip()
}

impl Session {
    pub async fn relations(&self) -> Result<Vec<Relation>> {
        let relation = |row: &Row| {
            let mut relation = Relation::new(row.get(0), row.get(1), row.get(2), row.get(3));
            relation.oid = row.get(4);
            relation
        };
        Ok(self.ask(RELATIONS, &[]).await?.iter().map(relation).collect())
    }

    /// The columns of each of `relations`.
    pub async fn columns(&self, relations: &[&Relation]) -> Result<Vec<Vec<Column>>> {
        let column = |row: &Row| Column {
            name: row.get(0),
            data_type: row.get(1),
            nullable: row.get(2),
            primary_key: row.get(3),
            default: row.get(4),
            references: row.get(5),
            hidden: false,
        };
        let numbers: Vec<u32> = relations.iter().map(|relation| relation.oid).collect();
        let mut columns = vec![Vec::new(); relations.len()];
        for row in self.ask(COLUMNS, &[(&numbers, Type::OID_ARRAY)]).await? {
            columns[row.get::<_, i64>(6) as usize - 1].push(column(&row));
        }
        Ok(columns)
    }

    pub async fn spread_hiding(&self, relations: &mut [Relation]) -> Result<()> {
        let (owners, columns) = hidden_columns(relations);
        let parameters: [(&(dyn ToSql + Sync), Type); 2] =
            [(&owners, Type::OID_ARRAY), (&columns, Type::TEXT_ARRAY)];
        let rows = self.ask(EXPOSING, &parameters).await?;
        let mut by_oid: HashMap<u32, &mut Relation> =
            relations.iter_mut().map(|relation| (relation.oid, relation)).collect();
        for row in rows {
            let column: String = row.get(1);
            if let Some(relation) = by_oid.get_mut(&row.get::<_, u32>(0))
                && !relation.hidden.contains(&column)
            {
                relation.hidden.push(column);
            }
        }
        Ok(())
    }

    pub async fn count(&self, relation: &Relation, time: Duration) -> Result<RowCount> {
        let plan = self.ask(&format!("explain select from {}", relation.sql), &[]).await?;
        let estimate = plan.first().and_then(planned_rows).map(|rows| RowCount { rows, estimated: true });
        let client = &self.connection.client;
        match estimate {
            // The planner's guess for a view can be far off, so that is always tried.
            Some(count) if count.rows > MAX_COUNTED_ROWS && !relation.is_view => return Ok(count),
            Some(_) => {
                client.batch_execute(&set_timeout(time)).await.map_err(|error| self.explain(&error))?
            }
            None => {}
        }
        match client.query_typed_one(&format!("select count(*) from {}", relation.sql), &[]).await {
            Ok(row) => Ok(RowCount { rows: row.get::<_, i64>(0).unsigned_abs(), estimated: false }),
            Err(error) if error.code() == Some(&SqlState::QUERY_CANCELED) => {
                estimate.ok_or_else(|| too_slow(&self.table))
            }
            Err(error) => Err(self.explain(&error)),
        }
    }
}

/// The number in a line such as `Seq Scan on t  (cost=0.00..35.50 rows=2550 width=0)`.
fn planned_rows(line: &Row) -> Option<u64> {
    line.get::<_, &str>(0).rsplit_once(" rows=")?.1.split(' ').next()?.parse().ok()
}
