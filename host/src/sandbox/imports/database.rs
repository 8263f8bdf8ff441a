//! `database`

use wasmtime::component::Resource;

use super::{Answer, State};
use crate::capabilities::Capability;
use crate::capabilities::handle::DatabaseHandle;
use crate::contract::database;

impl database::Host for State {
    async fn open(&mut self, label: String) -> Answer<Resource<DatabaseHandle>> {
        let database = self.tenant.grants.database(&label);
        self.hand_out(Capability::Database, label, database)
    }
}

type Parameters = Vec<Option<String>>;

impl database::HostConnection for State {
    async fn dialect(&mut self, db: Resource<DatabaseHandle>) -> wasmtime::Result<String> {
        Ok(self.handles.get(&db)?.granted.dialect().into())
    }

    async fn tables(&mut self, db: Resource<DatabaseHandle>) -> Answer<Vec<database::Table>> {
        self.using(
            Capability::Database,
            db,
            String::new(),
            |db, _, time| async move { db.tables(&time).await },
        )
        .await
    }

    async fn columns(
        &mut self,
        db: Resource<DatabaseHandle>,
        table: String,
    ) -> Answer<Vec<database::Column>> {
        self.using(Capability::Database, db, table, |db, table, time| async move {
            db.columns(table, &time).await
        })
        .await
    }

    async fn count(&mut self, db: Resource<DatabaseHandle>, table: String) -> Answer<database::RowCount> {
        self.using(
            Capability::Database,
            db,
            table,
            |db, table, time| async move { db.count(table, &time).await },
        )
        .await
    }

    async fn sample(
        &mut self,
        db: Resource<DatabaseHandle>,
        table: String,
        limit: u32,
    ) -> Answer<database::Rows> {
        self.using(Capability::Database, db, table, |db, table, time| async move {
            db.sample(table, limit, &time).await
        })
        .await
    }

    async fn query(
        &mut self,
        db: Resource<DatabaseHandle>,
        name: String,
        values: Parameters,
    ) -> Answer<database::Rows> {
        self.using(Capability::Database, db, name, |db, name, time| async move {
            db.query(name, values, &time).await
        })
        .await
    }

    async fn select(
        &mut self,
        db: Resource<DatabaseHandle>,
        sql: String,
        values: Parameters,
    ) -> Answer<database::Rows> {
        self.using(Capability::Database, db, "(sql)".into(), |db, _, time| async move {
            db.select(sql, values, &time).await
        })
        .await
    }

    async fn drop(&mut self, db: Resource<DatabaseHandle>) -> wasmtime::Result<()> {
        self.release(db)
    }
}
