//! A render that lists the tables mostly goes on to ask for the columns of each. Reading those all at
//! once keeps its time linear in the size of the schema.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::OnceCell;

use crate::capabilities::deadline::Deadline;
use crate::contract::database::Column;

/// By the name of their table.
pub type AllColumns = HashMap<String, Vec<Column>>;

/// Room for all columns, with the deadline of the last render that listed the tables.
#[derive(Default)]
pub struct Survey(Mutex<Option<(Deadline, Arc<OnceCell<AllColumns>>)>>);

impl Survey {
    pub fn begin(&self, render: &Deadline) {
        if self.columns_for(render).is_none() {
            *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((render.clone(), Arc::default()));
        }
    }

    /// Nothing for a render that began after the one that listed, as the schema may have changed between.
    pub fn columns_for(&self, render: &Deadline) -> Option<Arc<OnceCell<AllColumns>>> {
        let (lister, columns) = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()?;
        (lister.remaining() >= render.remaining() && !lister.has_passed()).then_some(columns)
    }
}
